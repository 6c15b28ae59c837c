//! Two reports on one queue over a period: who could approve, and the reconciliation.

use leptos::prelude::*;
use nixie_domain::{
    Actor, ApproverPeriod, Authority, Discrepancy, MessageState, QueuePeriod, Reconciliation,
    count, number,
};
use nixie_engine::Engine;

use super::{day_fields, events, queue_field};
use crate::ui::*;

fn requested_period() -> Option<QueuePeriod> {
    Some(QueuePeriod {
        queue: query("queue")?,
        from: query("from"),
        until: query("until"),
    })
}

fn with_form(
    tab: &str,
    verb: &'static str,
    about: &'static str,
    queues: &[String],
    report: Option<AnyView>,
) -> AnyView {
    view! {
        <form class="filters" action="/audit">
            {hidden("tab", tab)}
            {queue_field(queues, false)}
            {day_fields(false)}
            <button class="primary">{verb}</button>
        </form>
        {report.unwrap_or_else(|| view! {
            <Empty title="Choose a queue">{about}</Empty>
        }.into_any())}
    }
    .into_any()
}

pub async fn approvers(engine: &Engine, actor: &Actor, queues: &[String]) -> AnyView {
    let report = match requested_period() {
        Some(inquiry) => Some(or_problem(
            engine
                .audit()
                .authority(actor, &inquiry)
                .await
                .map(authority)
                .map_err(Into::into),
        )),
        None => None,
    };
    with_form(
        "approvers",
        "Show",
        "This lists everyone who could approve its replays at any time of the period, and its policy, from the events alone.",
        queues,
        report,
    )
}

fn authority(
    Authority {
        approvers,
        policies,
    }: Authority,
) -> AnyView {
    let row = |ApproverPeriod {
                   name,
                   from,
                   granted_by,
                   until,
               }| {
        view! {
            <tr>
                <td>
                    <a class="subject" href=link("/audit", &[("actor", Some(name.clone()))])>
                        {name.clone()}
                    </a>
                    <div class="meta">"Granted by " {granted_by}</div>
                </td>
                <td>{from.utc()}</td>
                <td>{until.map_or("Still can".into(), |at| at.utc())}</td>
            </tr>
        }
    };
    let list = match approvers.is_empty() {
        true => view! {
            <Empty title="Nobody">
                "No active account had the approver role for this queue then."
            </Empty>
        }
        .into_any(),
        false => table(
            &[("Approver", ""), ("From", ""), ("Until", "")],
            approvers.into_iter().map(row),
        ),
    };
    (
        list,
        (!policies.is_empty())
            .then(|| view! { <h2>"The policy then"</h2> {events::list(policies)} }),
    )
        .into_any()
}

pub async fn reconciliation(engine: &Engine, actor: &Actor, queues: &[String]) -> AnyView {
    let report = match requested_period() {
        Some(inquiry) => Some(or_problem(
            engine
                .audit()
                .reconcile(actor, &inquiry)
                .await
                .map(sums)
                .map_err(Into::into),
        )),
        None => None,
    };
    with_form(
        "reconciliation",
        "Reconcile",
        "This counts what it took in during the period, and checks each message's state against its sends and events.",
        queues,
        report,
    )
}

fn sums(found: Reconciliation) -> AnyView {
    let figure = |sign: &'static str, value: i64, words: &'static str| {
        view! {
            {(!sign.is_empty()).then(|| view! { <span>{sign}</span> })}
            <div><strong>{number(value)}</strong> " " <span class="quiet">{words}</span></div>
        }
    };
    let equals = if found.taken_in == found.counts.total() {
        "="
    } else {
        "≠"
    };
    let parts = MessageState::ALL
        .iter()
        .map(|&state| {
            figure(
                if state == MessageState::Parked {
                    equals
                } else {
                    "+"
                },
                found.counts.of(state),
                state.words(),
            )
        })
        .collect_view();
    let row = |Discrepancy { message, why }| {
        let what = message.map_or("The queue".into_any(), |id| {
            view! { <a href=format!("/audit?message={id}")>{format!("Message {id}")}</a> }
                .into_any()
        });
        view! { <tr><td>{what}</td><td>{why}</td></tr> }
    };
    let verdict = match found.differing {
        0 => notice("good", "Every message is accounted for."),
        differing => (
            notice(
                "bad",
                format!("The records have {}.", count(differing, "difference")),
            ),
            table(
                &[("What", ""), ("Difference", "")],
                found.differences.into_iter().map(row),
            ),
        )
            .into_any(),
    };
    view! {
        <section class="card" aria-label="The sum">
            <div class="sum">{figure("", found.taken_in, "Taken in")} {parts}</div>
        </section>
        {verdict}
    }
    .into_any()
}
