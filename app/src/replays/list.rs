use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Page, Paging, Replay, ReplayState, count, number};

use crate::{
    error::Answer,
    ui::{
        Changes, Empty, Labelled, PageTitle, Pager, When, here_with, loaded, query, query_as, tab,
    },
};

#[server(prefix = "/forms", endpoint = "replays", input = Json)]
async fn load_replays(state: Option<ReplayState>, paging: Paging) -> Answer<Page<Replay>> {
    let (engine, actor) = crate::request::asker()?;
    Ok(engine.replays(&actor, state, &paging).await?)
}

#[component]
pub fn ReplaysPage() -> impl IntoView {
    let (changes, state, cursor) = (
        expect_context::<Changes>(),
        query_as::<ReplayState>("state"),
        query("cursor"),
    );
    let page = Resource::new(
        move || (state.get(), cursor.get(), changes.get()),
        |(state, cursor, _)| load_replays(state, Paging::new(50, cursor)),
    );
    loaded(page, move |page| {
        let state = state.get_untracked();
        let tabs = ReplayState::ALL
            .iter()
            .filter(|each| each.is_live() || **each == ReplayState::Completed);
        let tabs = tabs.map(|&each| {
            tab(
                here_with("state", Some(each.to_string())),
                each.words(),
                None,
                state == Some(each),
            )
        });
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
            <nav class="tabs" aria-label="Replay states">{tab(here_with("state", None), "All", None, state.is_none())} {tabs.collect_view()}</nav>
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
                {replay.state.badge()}
                {(counts.returned > 0).then(|| view! { <div class="meta">{number(counts.returned)} " came back"</div> })}
                {(counts.in_doubt > 0).then(|| view! { <div class="meta">{number(counts.in_doubt)} " in doubt"</div> })}
            </td>
            <td class="figure">{number(counts.sent)}</td>
            <td class="time"><When at=replay.requested_at /></td>
        </tr>
    }
}
