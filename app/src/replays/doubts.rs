//! Sends whose outcome nobody knows yet.

use std::collections::BTreeMap;

use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Action, Actor, Page, Paging, Replay, ReplayId, ReplayedMessage, count};

use crate::{
    error::Answer,
    messages::name_of,
    ui::{Empty, Mutation, PageTitle, Pager, TextBox, When, loaded, query},
};

const EXPLANATION: &str = "AWS may or may not have taken these, so Nixie will not send them again by itself. Look for them in the consumer's log or database, then say which it was.";

#[server(prefix = "/forms", endpoint = "doubts", input = Json)]
async fn load_doubts(paging: Paging) -> Answer<(Actor, Page<ReplayedMessage>)> {
    let (engine, actor) = crate::request::asker()?;
    let sends = engine.sends_in_doubt(&actor, &paging).await?;
    Ok((actor, sends))
}

/// Settles all of the replay `whole`, or else the `chosen` messages, each given with its replay.
#[server(prefix = "/forms", endpoint = "settle")]
pub async fn settle(
    whole: Option<ReplayId>,
    #[server(default)] chosen: BTreeMap<String, ReplayId>,
    sent: bool,
    reason: String,
) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    let mut replays: BTreeMap<_, Option<Vec<_>>> = whole.map(|id| (id, None)).into_iter().collect();
    for (message, replay) in chosen {
        replays
            .entry(replay)
            .or_default()
            .get_or_insert_default()
            .push(message.trim_start_matches('m').parse()?);
    }
    if replays.is_empty() {
        return Err(nixie_domain::Problem::invalid("Tick the sends to settle.").into());
    }
    for (id, messages) in replays {
        engine
            .settle(
                &actor,
                id,
                &nixie_domain::Settlement {
                    messages,
                    sent,
                    reason: reason.clone(),
                },
            )
            .await?;
    }
    Ok(())
}

fn verdict_fields(form: Mutation<Settle>, actor: &Actor, words: String) -> AnyView {
    view! {
        <label class="tick"><input type="radio" name="sent" value="true" required /> "They arrived: count them as replayed"</label>
        <label class="tick"><input type="radio" name="sent" value="false" /> "They did not arrive: park them again"</label>
        <TextBox label="How you know" name="reason" required=true />
        {form.outcome()}
        {form.button(words, "", actor.may(Action::Settle))}
    }
    .into_any()
}

/// For a replay's own page.
pub fn settle_all(form: Mutation<Settle>, actor: &Actor, replay: &Replay) -> Option<AnyView> {
    let (id, in_doubt) = (replay.id, count(replay.counts.in_doubt, "send"));
    let fields = verdict_fields(form, actor, format!("Settle {in_doubt}"));
    (replay.counts.in_doubt > 0).then(|| view! {
        <section class="card" aria-label="Sends in doubt">
            <h2>{format!("{in_doubt} in doubt")}</h2>
            <p>{EXPLANATION} " " <a href="/in-doubt">"Settle them one by one"</a> ", or all at once:"</p>
            <ActionForm action=form.action node_ref=form.form attr:class="stack"><input type="hidden" name="whole" value=id.to_string() />{fields}</ActionForm>
        </section>
    }.into_any())
}

#[component]
pub fn DoubtsPage() -> impl IntoView {
    let (form, cursor) = (Mutation::<Settle>::new(), query("cursor"));
    // Not on the page's timer: a row that moved would take another's tick.
    let settled = Memo::new(move |count: Option<&u32>| {
        count.unwrap_or(&0) + u32::from(matches!(form.action.value().get(), Some(Ok(()))))
    });
    let page = Resource::new(
        move || (cursor.get(), settled.get()),
        |(cursor, _)| load_doubts(Paging::new(100, cursor)),
    );
    loaded(page, move |(actor, sends)| {
        let fields = verdict_fields(form, &actor, "Settle the ticked sends".into());
        let body = match sends.items.is_empty() {
            true => view! { <Empty title="Nothing is in doubt">"Nixie knows the outcome of every send."</Empty> }.into_any(),
            false => view! {
                <ActionForm action=form.action node_ref=form.form attr:class="columns">
                    <table class="list">
                        <thead><tr><th class="pick">"Pick"</th><th>"What is known"</th><th class="time">"Tried"</th></tr></thead>
                        <tbody>{sends.items.into_iter().map(row).collect_view()}</tbody>
                    </table>
                    <section class="card" aria-label="Settle"><h2>"Settle"</h2>{fields}</section>
                </ActionForm>
            }
            .into_any(),
        };
        view! {
            <PageTitle text="In doubt" />
            <header class="heading"><h1>"In doubt"</h1><p class="quiet">{EXPLANATION}</p></header>
            {body}
            <Pager next=sends.next />
        }
    })
}

fn row(send: ReplayedMessage) -> impl IntoView {
    let name = name_of(send.message, &send.business_keys);
    view! {
        <tr>
            <td class="pick"><input type="checkbox" name=format!("chosen[m{}]", send.message) value=send.replay.to_string() aria-label=name.clone() /></td>
            <td>
                <a class="subject" href=format!("/messages/{}", send.message)>{name.clone()}</a>
                <div>{format!("Sent to {} by ", send.destination)} <a href=format!("/replays/{}", send.replay)>{format!("replay {}", send.replay)}</a> ". It has not come back."</div>
                <div class="meta">{send.detail}</div>
            </td>
            <td class="time">{send.tried_at.map(|at| view! { <When at /> })}</td>
        </tr>
    }
}
