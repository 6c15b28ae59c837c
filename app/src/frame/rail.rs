use leptos::prelude::*;
use nixie_domain::{Action, Actor, IntakeState, Queue, WaitingCounts, number};

use crate::ui::{Icon, Labelled, brand, link_to_queue, notice, path, query, when};

pub fn rail(actor: &Actor, queues: &[Queue], waiting: WaitingCounts, undelivered: i64) -> AnyView {
    let look_up = section(Icon::LOOK_UP, "Look up an order", "/lookup", NO_COUNT);
    let requests = section(
        Icon::REQUESTS,
        "My requests",
        "/requests",
        (waiting.new_outcomes, "busy"),
    );
    let settings = section(Icon::SETTINGS, "Settings", "/settings", NO_COUNT);
    if actor.is_only_support() {
        return view! {
            <aside class="rail" aria-label="Navigation">
                {brand()}
                <nav aria-label="Sections">{look_up} {requests} {settings}</nav>
            </aside>
        }
        .into_any();
    }
    let in_doubt = queues.iter().map(|queue| queue.counts.in_doubt).sum();
    let unreviewed = (waiting.review > 0).then(|| {
        section(
            Icon::ALARM,
            "Break glass",
            "/replays?state=unreviewed",
            (waiting.review, "bad"),
        )
    });
    let audit = match actor.may(Action::ReadAudit) {
        Ok(()) => section(Icon::AUDIT, "Audit trail", "/audit", NO_COUNT),
        Err(why) => view! {
            <a role="link" aria-disabled="true" title=why.to_string()>
                {Icon::AUDIT.view()} "Audit trail"
            </a>
        }
        .into_any(),
    };
    view! {
        <aside class="rail" aria-label="Navigation">
            {brand()}
            <nav aria-label="Sections">
                {section(Icon::INBOX, "Inbox", "/", NO_COUNT)}
                {look_up}
                {section(Icon::APPROVALS, "Approvals", "/approvals", (waiting.approval, "warn"))}
                {requests}
                {section(Icon::REPLAYS, "Replays", "/replays", NO_COUNT)}
                {unreviewed}
                {section(Icon::DOUBT, "In doubt", "/in-doubt", (in_doubt, "warn"))}
                {section(Icon::QUEUES, "Queues", "/queues", NO_COUNT)}
                {section(Icon::ALERTS, "Alerts", "/alerts", (undelivered, "bad"))}
                {section(Icon::LOGS, "Failure logs", "/failures", NO_COUNT)}
                {audit}
                {settings}
            </nav>
            <nav aria-label="Parked by queue"><h2>"Parked by queue"</h2>{queues.iter().map(queue).collect_view()}</nav>
        </aside>
    }
    .into_any()
}

const NO_COUNT: (i64, &str) = (0, "");

fn section(
    icon: Icon,
    words: &'static str,
    href: &'static str,
    (count, tone): (i64, &str),
) -> AnyView {
    let here = match path().split('/').nth(1).unwrap_or_default() {
        "classes" | "messages" => "/".into(),
        "rules" => "/settings".into(),
        first => format!("/{first}"),
    };
    let count = (count > 0).then(|| (" ", crate::ui::badge(number(count), tone)));
    view! { <a href=href aria-current=(here == href).then_some("page")>{icon.view()} {words} {count}</a> }.into_any()
}

fn queue(queue: &Queue) -> AnyView {
    let ((health, tone), chosen) = (
        queue.intake.state.label(),
        query("queue").as_ref() == Some(&queue.name),
    );
    view! {
        <a href=link_to_queue("/", &queue.name) aria-current=chosen.then_some("true")>
            <span class=format!("dot {tone}") role="img" aria-label=health title=health></span>
            <span class="name">{queue.name.clone()}</span>
            <span class="count">{number(queue.counts.parked)}</span>
        </a>
    }
    .into_any()
}

const PROBLEMS_SHOWN: usize = 3;

pub fn intake_problems(queues: &[Queue]) -> Vec<AnyView> {
    let problem = |queue: &Queue| {
        let why = match queue.intake.state {
            IntakeState::Failing => {
                format!("{}. Nixie keeps trying.", queue.intake.problem.as_ref()?).into_any()
            }
            IntakeState::Stalled => (
                "A Nixie process last polled it ",
                when(queue.intake.checked_at),
                ". New dead letters wait in SQS.",
            )
                .into_any(),
            IntakeState::Watching | IntakeState::Unconfigured => return None,
        };
        Some(notice(
            "bad",
            view! { <strong>{format!("Intake of {} is not working. ", queue.name)}</strong>{why} },
        ))
    };
    let problems: Vec<_> = queues.iter().filter_map(problem).collect();
    if problems.len() <= PROBLEMS_SHOWN {
        return problems;
    }
    // One expired credential fails every queue, and the page must stay in view.
    let words = format!("Intake of {} queues is not working. ", problems.len());
    vec![notice(
        "bad",
        view! { <strong>{words}</strong><a href="/queues?tab=intake">"See which, and why"</a> },
    )]
}
