use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Action, Actor, Page, Paging, Replay, ReplayFilter, ReplayState, count, number};

use crate::{
    error::Answer,
    ui::{
        Changes, Empty, Labelled, Mutation, PageTitle, Pager, TextBox, When, break_glass_badge,
        here_with, loaded, query, tab,
    },
};

#[server(prefix = "/forms", endpoint = "replays", input = Json)]
async fn load_replays(filter: ReplayFilter, paging: Paging) -> Answer<(Actor, Page<Replay>)> {
    let (engine, actor) = crate::request::asker()?;
    let replays = engine.replays(&actor, filter, &paging).await?;
    Ok((actor, replays))
}

#[server(prefix = "/forms", endpoint = "pause-all")]
async fn pause_all(reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.pause_all_replays(&actor, &reason).await?;
    Ok(())
}

fn filter_named(state: Option<String>) -> ReplayFilter {
    let state = state.unwrap_or_default();
    ReplayFilter {
        state: state.parse().ok(),
        unreviewed: state == "unreviewed",
    }
}

#[component]
pub fn ReplaysPage() -> impl IntoView {
    let (changes, state, cursor) = (expect_context::<Changes>(), query("state"), query("cursor"));
    let page = Resource::new(
        move || (filter_named(state.get()), cursor.get(), changes.get()),
        |(filter, cursor, _)| load_replays(filter, Paging::new(50, cursor)),
    );
    let brake = Mutation::<PauseAll>::new();
    loaded(page, move |(actor, page)| {
        let states = ReplayState::ALL
            .iter()
            .filter(|each| each.is_live() || **each == ReplayState::Completed);
        let states = states.map(|&each| (Some(each.to_string()), each.words()));
        let tabs = [(None, "All")]
            .into_iter()
            .chain(states)
            .chain([(Some("unreviewed".into()), "Awaiting review")]);
        let tabs = tabs.map(|(name, words)| {
            tab(
                here_with("state", name.clone()),
                words,
                None,
                state.get_untracked() == name,
            )
        });
        let allowed = actor.may(Action::Pause);
        let list = match page.items.is_empty() {
            true => view! { <Empty title="No replays here">"To ask for one, open an error class in the " <a href="/">"inbox"</a> "."</Empty> }.into_any(),
            false => view! {
                <table class="list">
                    <thead><tr><th>"Replay"</th><th class="state">"State"</th><th class="figure">"Sent"</th><th class="time">"Requested"</th></tr></thead>
                    <tbody>{page.items.into_iter().map(row).collect_view()}</tbody>
                </table>
            }
            .into_any(),
        };
        view! {
            <PageTitle text="Replays" />
            <header class="heading"><h1>"Replays"</h1><p class="quiet">"Each is requested by one person, approved by another, and sent in stages."</p></header>
            <details class="narrow">
                <summary>"Pause every replay…"</summary>
                <ActionForm action=brake.action node_ref=brake.form attr:class="stack">
                    <TextBox label="Reason" name="reason" placeholder="Each is then resumed on its own" />
                    {brake.outcome()}
                    {brake.button("Pause every replay", "danger", allowed)}
                </ActionForm>
            </details>
            <nav class="tabs" aria-label="Replay states">{tabs.collect_view()}</nav>
            {list}
            <Pager next=page.next />
        }
    })
}

fn row(replay: Replay) -> impl IntoView {
    let counts = replay.counts;
    view! {
        <tr>
            <td>
                <a class="subject" href=format!("/replays/{}", replay.id)>{format!("Replay {}: {}", replay.id, count(counts.total, "message"))}</a>
                <div class="meta"><span class="tag">{replay.queue}</span><span class="clipped">{format!("{}: {}", replay.requester, replay.reason)}</span></div>
            </td>
            <td class="state">
                {replay.state.badge()} {break_glass_badge(replay.break_glass.is_some())}
                {(counts.returned > 0).then(|| view! { <div class="meta">{number(counts.returned)} " came back"</div> })}
                {(counts.in_doubt > 0).then(|| view! { <div class="meta">{number(counts.in_doubt)} " in doubt"</div> })}
            </td>
            <td class="figure">{number(counts.sent)}</td>
            <td class="time"><When at=replay.requested_at /></td>
        </tr>
    }
}
