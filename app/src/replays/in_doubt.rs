//! Sends whose outcome nobody knows yet.

use std::collections::BTreeMap;

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FormReply, Problem, Replay, ReplayId, ReplayedMessage, Settlement, count,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    messages::name_of,
    request::caller,
    ui::*,
};

const EXPLANATION: &str = "AWS may or may not have taken these, so Nixie will not send them again by itself. Look for them in the consumer's log or database, then say which it was.";

/// Settles all of the replay `whole`, or else the `chosen` messages, each given with its replay.
#[server(prefix = "/forms", endpoint = "settle")]
async fn settle(
    whole: Option<ReplayId>,
    expected: Option<i64>,
    #[server(default)] chosen: BTreeMap<String, ReplayId>,
    sent: bool,
    reason: String,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let mut replays: BTreeMap<_, Option<Vec<_>>> = whole.map(|id| (id, None)).into_iter().collect();
    for (message, replay) in chosen {
        replays
            .entry(replay)
            .or_default()
            .get_or_insert_default()
            .push(message.trim_start_matches('m').parse()?);
    }
    if replays.is_empty() {
        return Err(Problem::invalid("Tick the sends to settle.").into());
    }
    let (several, mut settled, mut refused) = (replays.len() > 1, vec![], vec![]);
    for (id, messages) in replays {
        let sends = messages
            .as_ref()
            .map(|ticked| count(ticked.len() as i64, "ticked send"));
        let settlement = Settlement {
            messages,
            expected,
            sent,
            reason: reason.clone(),
        };
        match (engine.replays().settle(&actor, id, &settlement).await.map_err(Problem::from), sends) {
            (Ok(_), sends) => settled.extend(sends.map(|sends| format!("Settled {sends} of replay {id}. "))),
            (Err(Problem::Conflict(_)), Some(sends)) => refused.push(format!(
                "Did not settle {sends} of replay {id}: someone has just settled one of those, or it came back."
            )),
            (Err(why), Some(sends)) if several && !matches!(why, Problem::Invalid(_)) => {
                refused.push(format!("Did not settle {sends} of replay {id}. {why}"))
            }
            (Err(why), _) => return Err(why.into()),
        }
    }
    match refused.is_empty() {
        true => Ok(FormReply::Done),
        false => Err(Problem::Conflict(settled.concat() + &refused.join(" ")).into()),
    }
}

/// The radio buttons' id includes the count, so a live refresh clears the choice when the count changes.
fn settlement_fields(actor: &Actor, sends: Option<i64>) -> AnyView {
    let words = sends.map_or("Settle the ticked sends".into(), |sends| {
        format!("Settle {}", count(sends, "send"))
    });
    view! {
        <div class="stack" id=sends.map(|sends| format!("choice-for-{sends}"))>
            {sends.map(|sends| hidden("expected", sends))}
            <label class="tick">
                <input type="radio" name="sent" value="true" required />
                "They arrived: count them as replayed"
            </label>
            <label class="tick">
                <input type="radio" name="sent" value="false" />
                "They did not arrive: park them again"
            </label>
        </div>
        <TextBox label="How you know" name="reason" required=true />
        {submit(words, "", &actor.may(Action::Settle))}
    }
    .into_any()
}

/// The form on a replay's page that settles all of its sends in doubt.
pub fn settle_all(actor: &Actor, replay: &Replay) -> Option<AnyView> {
    let (id, in_doubt) = (replay.id, count(replay.counts.in_doubt, "send"));
    let fields = settlement_fields(actor, Some(replay.counts.in_doubt));
    (replay.counts.in_doubt > 0).then(|| view! {
        <section class="card" aria-label="Sends in doubt">
            <h2>{format!("{in_doubt} in doubt")}</h2>
            <p>{EXPLANATION} " " <a href="/in-doubt">"Settle them one by one"</a> ", or all at once:"</p>
            <Form to=Settle::PATH>{hidden("whole", id)} {fields}</Form>
        </section>
    }.into_any())
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let sends = engine
        .replays()
        .sends_in_doubt(&actor, &paging(100))
        .await?;
    let per_page = sends.next.is_some().then(|| {
        view! { <p class="quiet">"Ticks stay on this page, so settle them before you go to the next."</p> }
    });
    let body = match sends.items.is_empty() {
        true => view! {
            <Empty title="Nothing is in doubt">"Nixie knows the outcome of every send."</Empty>
        }
        .into_any(),
        false => view! {
            <Form to=Settle::PATH class="columns">
                {table(
                    &[("Select", "pick"), ("What is known", ""), ("Tried", "time")],
                    sends.items.into_iter().map(row)
                )}
                <Card title="Settle">{settlement_fields(&actor, None)}</Card>
            </Form>
        }
        .into_any(),
    };
    screen(
        "In doubt",
        view! { <Heading title="In doubt" about=EXPLANATION /> {body} {per_page} <Pager next=sends.next /> },
    )
}

fn row(send: ReplayedMessage) -> impl IntoView {
    let name = name_of(send.message, &send.business_keys);
    view! {
        <tr id=format!("send-{}-{}", send.replay, send.message)>
            <td class="pick">
                <input
                    type="checkbox"
                    name=format!("chosen[m{}]", send.message)
                    value=send.replay.to_string()
                    aria-label=name.clone()
                />
            </td>
            <td>
                <a class="subject" href=format!("/messages/{}", send.message)>{name.clone()}</a>
                <div>
                    {format!("May have been sent to {} by ", send.destination)}
                    <a href=format!("/replays/{}", send.replay)>
                        {format!("replay {}", send.replay)}
                    </a>
                    ". It has not come back."
                </div>
                <div class="meta">{send.detail}</div>
            </td>
            <td class="time">{send.tried_at.map(when)}</td>
        </tr>
    }
}
