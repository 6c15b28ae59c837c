use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{
    DEFAULT_RATE, DEFAULT_STAGES, Omission, Plan, Preview, Problem, ReplayRequest, Selection,
    SendMode, TypedPace, count,
};

use super::plan::{PlanFacts, Warnings};
use crate::{
    error::Answer,
    ui::{Hidden, Mutation, PageTitle, TextBox, link, loaded, query},
};

#[server(prefix = "/forms", endpoint = "preview-replay", input = Json)]
async fn preview_replay(
    class: Option<String>,
    message: Option<String>,
    through: Option<String>,
    send: SendMode,
) -> Answer<(Selection, Preview)> {
    let (engine, actor) = crate::request::asker()?;
    if class.is_none() && message.is_none() {
        return Err(Problem::invalid(
            "Start a replay from the page of an error class or a message.",
        )
        .into());
    }
    let selection = Selection {
        class: class.map(|id| id.parse()).transpose()?,
        messages: message.map(|id| id.parse()).transpose()?.map(|id| vec![id]),
        through: through.map(|id| id.parse()).transpose()?,
        ..Selection::default()
    };
    let request = ReplayRequest {
        selection,
        send: Some(send),
        ..ReplayRequest::default()
    };
    let preview = engine.preview_replay(&actor, &request).await?;
    Ok((
        Selection {
            through: Some(preview.through),
            ..request.selection
        },
        preview,
    ))
}

#[server(prefix = "/forms", endpoint = "request-replay")]
async fn request_replay(
    selection: String,
    send: SendMode,
    pace: TypedPace,
    reason: String,
    #[server(default)] cause_fixed: bool,
    #[server(default)] consumer_idempotent: bool,
) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    let selection = crate::ui::hidden(&selection)?;
    let request = ReplayRequest {
        selection,
        send: Some(send),
        reason,
        cause_fixed,
        consumer_idempotent,
        ..pace.parse()?
    };
    let replay = engine.request_replay(&actor, &request).await?;
    leptos_axum::redirect(&format!("/replays/{}", replay.id));
    Ok(())
}

pub fn new_replay_link(selection: &Selection) -> String {
    let message = selection.messages.iter().flatten().next();
    link(
        "/replays/new",
        &[
            ("class", selection.class.map(String::from)),
            ("message", message.copied().map(String::from)),
            ("through", selection.through.map(String::from)),
        ],
    )
}

#[component]
pub fn NewReplayPage() -> impl IntoView {
    let chosen =
        StoredValue::new(["class", "message", "through"].map(|name| query(name).get_untracked()));
    let send = RwSignal::new(SendMode::default());
    let preview = Resource::new(
        move || send.get(),
        move |send| {
            let [class, message, through] = chosen.get_value();
            preview_replay(class, message, through, send)
        },
    );
    let pace = RwSignal::new(TypedPace {
        stages: DEFAULT_STAGES.map(|size| size.to_string()).join(", "),
        tolerance_percent: "0".into(),
        observe_seconds: String::new(),
        rate_per_second: DEFAULT_RATE.to_string(),
    });
    let request = Mutation::<RequestReplay>::new();
    Effect::watch(
        move || send.get(),
        move |_, _, _| request.action.value().set(None),
        false,
    );
    loaded(preview, move |(selection, preview)| {
        let (total, watch) = (preview.plan.total(), preview.plan.observe_seconds);
        let needs_choice = preview.plan.send == SendMode::Verbatim
            || preview
                .plan
                .left_out
                .iter()
                .any(|out| out.why == Omission::NoOriginal);
        let approvers = match preview.approvers.join(", ") {
            names if names.is_empty() => {
                "No other account has the approver role, so nobody can approve this yet.".into()
            }
            names => format!("Nothing is sent without approval. Who can approve: {names}."),
        };
        let title = format!("Replay {} from {}", count(total, "message"), preview.queue);
        view! {
            <PageTitle text="New replay" />
            <header class="heading"><p class="crumbs"><a href="/replays">"Replays"</a> " / New"</p><h1>{title}</h1></header>
            <div class="columns even">
                <section class="card" aria-label="What will happen">
                    <h2>"What will happen"</h2>
                    {move || summary(&preview, &pace.read())}
                </section>
                <section class="card" aria-label="Request">
                    <h2>"Your request"</h2>
                    <ActionForm action=request.action attr:class="stack">
                        <Hidden name="selection" value=selection />
                        <TextBox label="Reason" name="reason" placeholder="What was wrong, and what has changed" required=true />
                        <label class="tick"><input type="checkbox" name="cause_fixed" value="true" required /> "The cause is fixed"</label>
                        <label class="tick">
                            <input type="checkbox" name="consumer_idempotent" value="true" required />
                            "The consumer is idempotent: handling a message twice does no harm"
                        </label>
                        <details open=needs_choice><summary>"What is sent"</summary><SendChoice send /></details>
                        <details><summary>"Stages and pace"</summary><PaceFields pace watch /></details>
                        {request.outcome()}
                        <p class="quiet">{approvers}</p>
                        {request.button("Request replay", "primary", Ok(()))}
                    </ActionForm>
                </section>
            </div>
        }
    })
}

fn summary(preview: &Preview, pace: &TypedPace) -> AnyView {
    let paced = |request: ReplayRequest| Plan {
        stages: request.stage_sizes(preview.plan.total()),
        tolerance: request.tolerance.unwrap_or(preview.plan.tolerance),
        observe_seconds: request
            .observe_seconds
            .unwrap_or(preview.plan.observe_seconds),
        rate_per_second: request
            .rate_per_second
            .unwrap_or(preview.plan.rate_per_second),
        ..preview.plan.clone()
    };
    match pace.parse().map(paced) {
        Ok(plan) if plan.total() == 0 => view! { <Warnings plan /> <p>"Nothing is left to replay."</p> }.into_any(),
        Ok(plan) => view! { <Warnings plan=plan.clone() /> <PlanFacts plan classes=preview.classes.clone() /> }.into_any(),
        Err(problem) => view! { <p class="notice bad">{Problem::to_string(&problem)}</p> }.into_any(),
    }
}

#[component]
fn SendChoice(send: RwSignal<SendMode>) -> impl IntoView {
    let choice = move |mode: SendMode, words: &'static str| {
        view! {
            <label class="tick">
                <input type="radio" name="send" value=mode.to_string() checked=send.get_untracked() == mode on:change=move |_| send.set(mode) />
                {words}
            </label>
        }
    };
    view! {
        <div class="stack">
            {choice(SendMode::Original, "Original: what the consumer first received")}
            {choice(SendMode::Verbatim, "Verbatim: the dead letter as it arrived, envelope and all")}
        </div>
    }
}

#[component]
fn PaceFields(pace: RwSignal<TypedPace>, watch: i64) -> impl IntoView {
    let field = move |label: &'static str,
                      name: &'static str,
                      placeholder: String,
                      part: fn(&mut TypedPace) -> &mut String| {
        view! {
            <label>
                {label}
                <input
                    name=format!("pace[{name}]")
                    placeholder=placeholder
                    value=part(&mut pace.get_untracked()).clone()
                    on:input=move |event| pace.update(|pace| *part(pace) = event_target_value(&event))
                />
            </label>
        }
    };
    view! {
        <div class="fields">
            {field("Stages before the rest", "stages", "All at once".into(), |pace| &mut pace.stages)}
            {field("Messages a second", "rate_per_second", DEFAULT_RATE.to_string(), |pace| &mut pace.rate_per_second)}
            {field("Seconds to watch each stage", "observe_seconds", watch.to_string(), |pace| &mut pace.observe_seconds)}
            {field("Percent that may come back", "tolerance_percent", "0".into(), |pace| &mut pace.tolerance_percent)}
        </div>
    }
}
