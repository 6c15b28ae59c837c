//! The choices that have good defaults, folded away until someone wants them.

use leptos::prelude::*;
use nixie_domain::{
    DEFAULT_REHEARSAL, Omission, Preview, ReplayRequest, STAGE_GROWTH, SendMode, TypedRequest,
    count, ramp, span,
};

use crate::{
    replays::forms,
    ui::{ServerFn, TextBox},
};

const PATCH_EXAMPLE: &str = r#"[{"op": "add", "path": "/customerId", "value": "guest"}]"#;

/// The form as it first shows: the request, with the defaults that are worth seeing written out.
pub fn defaults(request: &ReplayRequest, preview: &Preview) -> TypedRequest {
    let plan = &preview.plan;
    // The canary takes one message of each kind, so that it tries them all.
    let canary = preview
        .kinds
        .clamp(1, STAGE_GROWTH)
        .min(preview.policy.max_canary.unwrap_or(STAGE_GROWTH));
    let usual_stages = if plan.native {
        vec![]
    } else {
        ramp(canary, plan.total() + plan.left_out_by_warnings())
    };
    let [workers, seconds_per_message, live_per_day] = preview
        .capacity
        .map(|it| {
            [it.workers, it.seconds_per_message, it.live_per_day].map(|figure| figure.to_string())
        })
        .unwrap_or_default();
    let request = ReplayRequest {
        stages: request.stages.clone().or(Some(usual_stages)),
        rate_per_second: Some(plan.rate_per_second),
        max_backlog: plan.max_backlog,
        ..request.clone()
    };
    TypedRequest {
        workers,
        seconds_per_message,
        live_per_day,
        ..TypedRequest::from(&request)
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

pub fn options(preview: &Preview, initial: &TypedRequest, editing: bool) -> AnyView {
    let plan = &preview.plan;
    let rate = field(
        "Messages a second",
        "rate_per_second",
        &initial.rate_per_second,
        plan.rate_per_second,
    );
    let watch = field(
        "Seconds to watch each stage",
        "observe_seconds",
        &initial.observe_seconds,
        "Until the consumer is done",
    );
    let choice =
        (preview.forms.as_ref()).map(|example| forms::choice(example, &initial.send, plan.native));
    if plan.native {
        return view! {
            {hidden("native", true)}
            {choice}
            {destination(preview, initial)}
            <div class="fields">{rate} {watch}</div>
        }
        .into_any();
    }
    let (required, total) = (preview.policy.require_rehearsal, plan.total());
    let copies = initial.rehearsal.parse().unwrap_or(DEFAULT_REHEARSAL);
    let rehearse = preview
        .staging
        .as_ref()
        .filter(|_| !required)
        .map(|staging| {
            view! {
                <label class="tick">
                    <input type="checkbox" name="form[rehearsal]" value=copies checked=!initial.rehearsal.is_empty() />
                    {format!("Rehearse first, with copies on {staging}")}
                </label>
            }
        });
    let lists = initial.already_applied.split_whitespace().enumerate().map(|(index, id)| {
        view! { {if index == 0 { " " } else { " and " }} <a href=format!("/key-lists/{id}")>{format!("key list {id}")}</a> }
    });
    let lists = Vec::from_iter(lists);
    view! {
        {hidden("already_applied", &initial.already_applied)}
        {choice}
        {rehearse}
        {content(preview, initial, editing)}
        <details>
            <summary>"Stages and pace"</summary>
            <div class="stack">
                <div class="fields">
                    {field("Stages before the rest", "stages", &initial.stages, "All at once")}
                    {rate}
                    {watch}
                    {field("Percent that may come back", "tolerance_percent", &initial.tolerance_percent, 0)}
                    {field(
                        "Wait while the destination holds",
                        "max_backlog",
                        &initial.max_backlog,
                        "Any number of messages"
                    )}
                </div>
                <label class="tick">
                    <input
                        type="checkbox"
                        name="form[pause_between_stages]"
                        value="true"
                        checked=plan.pause_between_stages
                        disabled=preview.policy.pause_between_stages
                    />
                    "Wait for a person between stages"
                </label>
                <h3>"What can the consumer take?"</h3>
                <div class="fields thirds">
                    {field("Workers", "workers", &initial.workers, 20)}
                    {field(
                        "Seconds a message",
                        "seconds_per_message",
                        &initial.seconds_per_message,
                        1.2
                    )}
                    {field("Live messages a day", "live_per_day", &initial.live_per_day, 100_000)}
                </div>
                {advice(initial, total)}
            </div>
        </details>
        <p>
            // Enter in a field presses a form's first button, so the first has to request the replay.
            <button hidden></button>
            <button class="small" formaction=super::SaveDraft::PATH formnovalidate>"Did some of these take effect already?"</button>
            {(!lists.is_empty()).then_some((" Those in", lists, " stay parked."))}
        </p>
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

fn destination(preview: &Preview, initial: &TypedRequest) -> Option<AnyView> {
    let others = preview
        .other_destinations
        .iter()
        .map(|name| view! { <option value=name.clone() selected=*name == initial.destination>{name.clone()}</option> })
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

fn content(preview: &Preview, initial: &TypedRequest, editing: bool) -> AnyView {
    let (plan, send) = (&preview.plan, preview.plan.send);
    // Where there are two forms to choose between, that choice is the field `send`.
    let is_sure = preview.forms.is_none();
    let laid_out = |text: String| nixie_domain::indent_json(&text).unwrap_or(text);
    let editable = preview.editable.clone().filter(|_| editing).map(laid_out);
    if let Some(text) = initial.body.clone().or(editable) {
        return view! {
            {is_sure.then(|| hidden("send", &initial.send))}
            <TextBox label="Payload" name="form[body]" text code=true />
            <p class="quiet">"Leave each [masked:N] where it is, and its real secret is sent. The original is kept."</p>
            {destination(preview, initial)}
        }
        .into_any();
    }
    let choice = |mode: SendMode, words: String| {
        // The default is an empty field, so that it is never taken for a choice of form.
        let value = match mode {
            SendMode::Original => String::new(),
            other => other.to_string(),
        };
        view! {
            <label class="tick">
                <input type="radio" name="form[send]" value=value checked=send == mode />
                {words}
            </label>
        }
    };
    let edited = (preview.edited_before > 0).then(|| {
        choice(
            SendMode::Edited,
            format!(
                "Edited: the edit that {} came back from",
                count(preview.edited_before, "message")
            ),
        )
    });
    let original = is_sure.then(|| {
        choice(
            SendMode::Original,
            "Original: what the consumer first received".into(),
        )
    });
    let verbatim = is_sure.then(|| {
        choice(
            SendMode::Verbatim,
            "Verbatim: the dead letter as it arrived, envelope and all".into(),
        )
    });
    let stuck = plan
        .left_out
        .iter()
        .any(|out| matches!(out.why, Omission::NoOriginal | Omission::NoDestination));
    let is_set =
        send != SendMode::Original || !initial.patch.is_empty() || !initial.destination.is_empty();
    let earlier = (!initial.based_on.is_empty()).then(|| view! {
        {hidden("based_on", &initial.based_on)}
        <label class="tick">
            <input type="checkbox" name="form[drop_edit]" value="true" checked=initial.drop_edit />
            {format!("Send without the edit of replay {}", initial.based_on)}
        </label>
    });
    let patch = initial.patch.clone();
    view! {
        {earlier}
        <details open=stuck || preview.edited_before != 0 || is_set>
            <summary>"What is sent, and where"</summary>
            <div class="stack">
                {original}
                {edited}
                {verbatim}
                {destination(preview, initial)}
                <TextBox label="JSON Patch for every message" name="form[patch]" text=patch placeholder=PATCH_EXAMPLE code=true />
            </div>
        </details>
    }
    .into_any()
}
