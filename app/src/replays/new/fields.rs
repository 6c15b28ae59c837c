//! The choices that have good defaults, folded away until someone wants them.

use leptos::prelude::*;
use nixie_domain::{
    DEFAULT_REHEARSAL, DEFAULT_STAGES, Omission, Preview, ReplayRequest, SendMode, TypedRequest,
    span,
};

use crate::ui::{TextBox, link};

const PATCH_EXAMPLE: &str = r#"[{"op": "add", "path": "/customerId", "value": "guest"}]"#;

/// The form as it first shows.
pub fn defaults(request: &ReplayRequest, preview: &Preview) -> TypedRequest {
    let (plan, [canary, ramp]) = (&preview.plan, DEFAULT_STAGES);
    // One of each kind, so that the canary tries them all.
    let canary = preview
        .kinds
        .clamp(canary, ramp)
        .min(preview.policy.max_canary.unwrap_or(ramp));
    let suggested = preview
        .capacity
        .and_then(|capacity| capacity.suggested_rate())
        .filter(|_| !plan.native);
    let rate = suggested
        .unwrap_or(plan.rate_per_second)
        .min(preview.policy.max_rate_per_second.unwrap_or(f64::MAX));
    let [workers, seconds_per_message, live_per_day] = preview
        .capacity
        .map(|it| {
            [it.workers, it.seconds_per_message, it.live_per_day].map(|figure| figure.to_string())
        })
        .unwrap_or_default();
    TypedRequest {
        selection: serde_json::to_string(&request.selection).unwrap_or_default(),
        already_applied: request
            .already_applied
            .map(String::from)
            .unwrap_or_default(),
        native: plan.native,
        send: plan.send,
        stages: if plan.native {
            String::new()
        } else {
            format!("{canary}, {ramp}")
        },
        rate_per_second: rate.to_string(),
        max_backlog: plan
            .max_backlog
            .map(|bound| bound.to_string())
            .unwrap_or_default(),
        workers,
        seconds_per_message,
        live_per_day,
        ..TypedRequest::default()
    }
}

fn field(
    label: &'static str,
    name: &'static str,
    value: &str,
    placeholder: impl ToString,
) -> AnyView {
    let (value, placeholder) = (value.to_owned(), placeholder.to_string());
    view! {
        <label>
            {label} <input name=format!("form[{name}]") value=value placeholder=placeholder />
        </label>
    }
    .into_any()
}

fn hidden(name: &str, value: impl ToString) -> AnyView {
    crate::ui::hidden(&format!("form[{name}]"), value)
}

pub fn options(
    request: &ReplayRequest,
    preview: &Preview,
    first: &TypedRequest,
    editing: bool,
) -> AnyView {
    let plan = &preview.plan;
    let rate = field(
        "Messages a second",
        "rate_per_second",
        &first.rate_per_second,
        plan.rate_per_second,
    );
    let watch = field(
        "Seconds to watch each stage",
        "observe_seconds",
        "",
        plan.observe_seconds,
    );
    if plan.native {
        return view! {
            {hidden("native", true)}
            {hidden("send", plan.send)}
            {destination(preview)}
            <div class="fields">{rate} {watch}</div>
        }
        .into_any();
    }
    let (required, total) = (preview.policy.require_rehearsal, plan.total());
    let rehearse = preview
        .staging
        .as_ref()
        .filter(|_| !required)
        .map(|staging| {
            view! {
                <label class="tick">
                    <input type="checkbox" name="form[rehearsal]" value=DEFAULT_REHEARSAL />
                    {format!("Rehearse first, with copies on {staging}")}
                </label>
            }
        });
    let applied = link(
        "/key-lists/new",
        &[
            ("queue", Some(preview.queue.clone())),
            ("class", request.selection.class.map(String::from)),
        ],
    );
    let many = request.selection.messages.is_none() && request.already_applied.is_none();
    view! {
        {hidden("already_applied", &first.already_applied)}
        {rehearse}
        {content(preview, editing)}
        <details>
            <summary>"Stages and pace"</summary>
            <div class="stack">
                <div class="fields">
                    {field("Stages before the rest", "stages", &first.stages, "All at once")}
                    {rate}
                    {watch}
                    {field("Percent that may come back", "tolerance_percent", "", 0)}
                    {field(
                        "Wait while the destination holds",
                        "max_backlog",
                        &first.max_backlog,
                        "Any number of messages"
                    )}
                </div>
                <label class="tick">
                    <input
                        type="checkbox"
                        name="form[pause_between_stages]"
                        value="true"
                        checked=plan.pause_between_stages
                        disabled=plan.pause_between_stages
                    />
                    "Wait for a person between stages"
                </label>
                <h3>"What can the consumer take?"</h3>
                <div class="fields thirds">
                    {field("Workers", "workers", &first.workers, 20)}
                    {field(
                        "Seconds a message",
                        "seconds_per_message",
                        &first.seconds_per_message,
                        1.2
                    )}
                    {field("Live messages a day", "live_per_day", &first.live_per_day, 100_000)}
                </div>
                {advice(first, total)}
            </div>
        </details>
        {many.then(|| view! {
            <p><a href=applied>"Did some of these take effect already?"</a></p>
        })}
    }
    .into_any()
}

pub fn advice(typed: &TypedRequest, messages: i64) -> AnyView {
    view! { <p id="advice" class="quiet" role="status">{advice_in_words(typed, messages)}</p> }
        .into_any()
}

fn advice_in_words(typed: &TypedRequest, messages: i64) -> String {
    let Some(capacity) = typed.capacity() else {
        return "Fill these in for a suggested rate.".into();
    };
    let delay = format!(
        "Sent all at once, these would delay new work by {}.",
        span(capacity.delay_at_full_speed(messages))
    );
    match capacity.suggested_rate() {
        None => format!("Live traffic leaves nothing spare, so any rate builds a backlog. {delay}"),
        Some(rate) => format!(
            "{:.1} a second are spare. The suggested rate is {rate} a second, which sends these in {}. {delay}",
            capacity.spare_per_second(),
            span((messages as f64 / rate).ceil() as i64),
        ),
    }
}

fn destination(preview: &Preview) -> Option<AnyView> {
    let others = preview
        .other_destinations
        .iter()
        .map(|name| view! { <option value=name.clone()>{name.clone()}</option> })
        .collect_view();
    (!preview.other_destinations.is_empty()).then(|| {
        view! {
            <label>
                "Destination"
                <select name="form[destination]">
                    <option value="">"Each message's own source"</option>{others}
                </select>
            </label>
        }
        .into_any()
    })
}

fn content(preview: &Preview, editing: bool) -> AnyView {
    let (plan, send) = (&preview.plan, preview.plan.send);
    if let Some(text) = preview.editable.clone().filter(|_| editing) {
        let text = nixie_domain::indent_json(&text).unwrap_or(text);
        return view! {
            {hidden("send", send)}
            <TextBox label="Payload" name="form[body]" text code=true />
            <p class="quiet">"Leave each [masked:N] where it is, and its real secret is sent. The original is kept."</p>
            {destination(preview)}
        }
        .into_any();
    }
    let choice = |mode: SendMode, words: String| {
        view! {
            <label class="tick">
                <input type="radio" name="form[send]" value=mode.to_string() checked=send == mode />
                {words}
            </label>
        }
    };
    let edited = (preview.edited_before > 0).then(|| {
        choice(
            SendMode::Edited,
            format!(
                "Edited: the edit that {} came back from",
                nixie_domain::count(preview.edited_before, "message")
            ),
        )
    });
    let stuck = plan
        .left_out
        .iter()
        .any(|out| matches!(out.why, Omission::NoOriginal | Omission::NoDestination));
    view! {
        <details open=stuck || preview.edited_before != 0 || send != SendMode::Original>
            <summary>"What is sent, and where"</summary>
            <div class="stack">
                {choice(SendMode::Original, "Original: what the consumer first received".into())}
                {edited}
                {choice(SendMode::Verbatim, "Verbatim: the dead letter as it arrived, envelope and all".into())}
                {destination(preview)}
                <TextBox label="JSON Patch for every message" name="form[patch]" placeholder=PATCH_EXAMPLE code=true />
            </div>
        </details>
    }
    .into_any()
}
