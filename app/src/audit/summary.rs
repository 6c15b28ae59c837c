//! The printable page inside an evidence file. It stands alone, with no link, script or relative time.

use leptos::prelude::*;
use nixie_domain::{AuditEvent, EvidenceSummary, Replay, ReplayedMessage, Stage, count, number};

use crate::{messages::name_of, ui::*};

const STYLE: &str = include_str!("../../../style/print/evidence.css");

pub fn evidence_summary(summary: EvidenceSummary) -> String {
    let messages = summary
        .replays
        .first()
        .map_or(0, |replay| replay.counts.total);
    let sends = (!summary.sends.is_empty()).then(|| {
        view! {
            <h2>"Outcomes, as they stand now"</h2>
            {first_of(
                summary.sends.len(),
                messages,
                "outcomes.jsonl has each as its stage recorded it"
            )}
            {table(
                &[("Message", ""), ("Stage", ""), ("Outcome", ""), ("Tried", ""), ("SQS id", "")],
                summary.sends.into_iter().map(send)
            )}
        }
    });
    let page = view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <title>"Evidence from Nixie"</title>
                <style inner_html=STYLE></style>
            </head>
            <body>
                <h1>"Evidence of " {summary.about}</h1>
                <dl>
                    {fact(
                        "Exported",
                        format!("{} by {}", summary.exported_at.utc(), summary.exported_by)
                    )}
                    {fact(
                        "Covers",
                        format!(
                            "{} and {}",
                            count(summary.event_count, "event"),
                            count(summary.replay_count, "replay")
                        )
                    )}
                    {fact("Public key", view! { <code>{summary.public_key}</code> })}
                </dl>
                <p>
                    "This page is one file of a signed archive. It counts only once the archive has been verified, with a public key that you got from elsewhere."
                </p>
                {first_of(
                    summary.replays.len(),
                    summary.replay_count,
                    "events.jsonl has the events of all"
                )}
                {summary.replays.into_iter().map(replay).collect_view()}
                {sends}
                <h2>"Events"</h2>
                {first_of(summary.events.len(), summary.event_count, "events.jsonl has all")}
                {table(
                    &[("No.", ""), ("Time", ""), ("Event", "")],
                    summary.events.into_iter().map(event)
                )}
            </body>
        </html>
    };
    page.to_html()
}

fn first_of(shown: usize, all: i64, rest: &str) -> Option<AnyView> {
    ((shown as i64) < all).then(|| {
        view! { <p>{format!("These are the first {shown} of {}; {rest}.", number(all))}</p> }
            .into_any()
    })
}

fn replay(replay: Replay) -> AnyView {
    let plan = &replay.plan;
    let approved_as = replay.approved_as();
    let approvals = replay
        .void_approvals
        .iter()
        .map(|void| ("Void approval", void))
        .chain(
            replay
                .approvals
                .iter()
                .map(|approval| (approved_as, approval)),
        );
    let approvals = approvals.map(|(name, approval)| {
        fact(
            name,
            format!(
                "{}, {}{}",
                approval.approver,
                approval.at.utc(),
                approval
                    .flag
                    .as_ref()
                    .map(|flag| format!(". Flagged: {flag}"))
                    .unwrap_or_default()
            ),
        )
    });
    let glass = replay.break_glass.clone().map(|glass| {
        (
            fact("Because", glass.reason),
            fact("Reviewed by", glass.reviewer.unwrap_or("Nobody yet".into())),
        )
    });
    let destinations = plan.destinations.iter().map(|to| {
        fact(
            "Destination",
            format!("{} to {}", count(to.messages, "message"), to.arn),
        )
    });
    let edit = plan.edit.as_ref().map(|edit| {
        fact(
            "Edit",
            format!(
                "{}: {}",
                count(edit.messages, "message"),
                edit.steps.join("; ")
            ),
        )
    });
    let warnings = plan
        .notices()
        .into_iter()
        .chain(plan.warnings.iter().map(|warning| warning.words()));
    let stage = |stage: &Stage| {
        view! {
            <tr>
                <td>{replay.name_of(stage)}</td><td>{stage.counts.words()}</td>
                <td>{stage.verdict.map_or("None", Labelled::words)}</td><td>{stage.verdict_reason.clone()}</td>
            </tr>
        }
    };
    view! {
        <h2>{replay.title()}</h2>
        <dl>
            {fact("State", format!("{}. {}", replay.state.words(), replay.counts.words()))}
            {fact("Requested by", format!("{}, {}", replay.requester, replay.requested_at.utc()))}
            {fact("Reason", replay.reason.clone())}
            {approvals.collect_view()} {glass} {destinations.collect_view()} {edit}
            {plan.terms(replay.rate_per_second).into_iter().map(|(name, value)| fact(name, value)).collect_view()}
            {warnings.map(|words| fact("Warning", words)).collect_view()}
            {fact("Digest", view! { <code>{replay.digest.clone()}</code> })}
        </dl>
        {table(&[("Stage", ""), ("Outcomes", ""), ("Verdict", ""), ("Why", "")], replay.all_stages().map(stage))}
    }
    .into_any()
}

fn send(send: ReplayedMessage) -> AnyView {
    view! {
        <tr>
            <td>{name_of(send.message, &send.business_keys)}</td><td>{send.stage}</td><td>{send.outcome.words()}</td>
            <td>{send.tried_at.map(|at| at.utc())}</td><td><code>{send.sqs_message_id}</code></td>
        </tr>
    }
    .into_any()
}

fn event(event: AuditEvent) -> AnyView {
    let reason = event
        .reason
        .or(event
            .reason_erased
            .then(|| "Its reason has been erased.".into()))
        .map(|reason| view! { <blockquote>{reason}</blockquote> });
    view! {
        <tr>
            <td>{event.seq}</td>
            <td class="time">{event.at.utc()}</td>
            <td><strong>{event.actor}</strong> " " {event.summary} {reason}</td>
        </tr>
    }
    .into_any()
}
