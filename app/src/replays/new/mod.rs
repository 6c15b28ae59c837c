//! The form that requests a replay, with a preview of its plan.

mod fields;
mod single;
mod summary;

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FormReply, Preview, Problem, ReplayRequest, Selection, Subject, TypedRequest,
    count,
};
use nixie_engine::Engine;

use self::summary::summary;
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    request::caller,
    ui::*,
};

/// Checks the role before the form is parsed, so that a refusal comes before any complaint about a field.
async fn requester(at_least: Action) -> PageResult<(Engine, Actor)> {
    let (engine, actor) = caller()?;
    engine
        .database()
        .authorize(&actor, at_least, &Subject::Replays)
        .await?;
    Ok((engine, actor))
}

/// Renders the parts of the page that depend on the fields. An invalid field is reported in the summary.
#[server(prefix = "/forms", endpoint = "preview-replay")]
async fn preview_replay(form: TypedRequest) -> PageResult<FormReply> {
    let (engine, actor) = requester(Action::RequestSingleReplay).await?;
    let preview =
        async { Ok::<_, Problem>(engine.plans().preview(&actor, &form.parse()?).await?) }.await;
    if let Err(refusal @ Problem::Forbidden(_)) = &preview {
        return Err(refusal.clone().into());
    }
    let dependent_parts = |preview: &Preview| {
        (
            title(preview),
            (!form.native).then(|| fields::advice(&form, preview.plan.total())),
        )
    };
    Ok(FormReply::Show(
        (
            preview.as_ref().ok().map(dependent_parts),
            summary(preview, &form),
        )
            .to_html(),
    ))
}

#[server(prefix = "/forms", endpoint = "request-replay")]
async fn request_replay(form: TypedRequest) -> PageResult<FormReply> {
    let (engine, actor) = requester(Action::RequestSingleReplay).await?;
    let replay = engine.plans().request(&actor, &form.parse()?).await?;
    Ok(FormReply::GoTo(format!("/replays/{}", replay.id)))
}

/// Keeps the whole form while its author adds a key list.
#[server(prefix = "/forms", endpoint = "save-draft")]
async fn save_draft(form: TypedRequest) -> PageResult<FormReply> {
    let (engine, actor) = requester(Action::RequestReplay).await?;
    let queue = engine.plans().preview(&actor, &form.parse()?).await?.queue;
    let draft = engine.plans().save_draft(&actor, &form).await?;
    Ok(FormReply::GoTo(link(
        "/key-lists/new",
        &[("queue", Some(queue)), ("draft", Some(draft.into()))],
    )))
}

pub fn new_replay_link(selection: &Selection, more: &[(&str, Option<String>)]) -> String {
    link("/replays/new", &[&selection.parameters(), more].concat())
}

/// Restores the draft that was saved before a key list upload, or else starts from a selection or an earlier replay.
async fn initial_form(engine: &Engine, actor: &Actor) -> PageResult<(TypedRequest, Preview)> {
    let lists = query("applied").unwrap_or_default();
    if let Some(draft) = query("draft") {
        let mut typed = engine.plans().saved_draft(actor, draft.parse()?).await?;
        typed.already_applied = format!("{} {lists}", typed.already_applied).trim().into();
        let preview = engine.plans().preview(actor, &typed.parse()?).await?;
        return Ok((typed, preview));
    }
    let mut request = match query("again") {
        Some(replay) => engine.plans().request_like(actor, replay.parse()?).await?,
        None => ReplayRequest {
            selection: selection()?,
            already_applied: lists
                .split_whitespace()
                .map(str::parse)
                .collect::<Result<_, Problem>>()?,
            send: query_as("send"),
            native: query("native").is_some(),
            ..ReplayRequest::default()
        },
    };
    let mut preview = engine.plans().preview(actor, &request).await?;
    request.selection.through = Some(preview.through).filter(|_| !request.native);
    let typed = fields::defaults(&request, &preview);
    // The form's defaults change only the stages, which needs no second look at the messages.
    preview.plan.stages = typed.parse()?.stage_sizes(preview.plan.total());
    Ok((typed, preview))
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let (typed, preview) = initial_form(&engine, &actor).await?;
    let approvers = match preview.approvers.join(", ") {
        names if names.is_empty() => {
            "Nobody can approve this yet. It needs an approver who wrote no part of it.".into()
        }
        names => format!("Nothing is sent without approval. Who can approve: {names}."),
    };
    let title = title(&preview);
    let form = match actor.within(&preview.queue).may(Action::RequestReplay) {
        Ok(()) => full_form(preview, &typed, approvers),
        Err(_) => single::form(&preview, statements(&typed), approvers),
    };
    screen(
        "New replay",
        view! { <header class="heading">{crumbs([("Replays", "/replays".into())])} {title}</header> {form} },
    )
}

fn full_form(preview: Preview, typed: &TypedRequest, approvers: String) -> AnyView {
    let options = fields::options(&preview, typed, query("edit").is_some());
    let (summary, statements) = (summary(Ok(preview), typed), statements(typed));
    view! {
        <Form to=RequestReplay::PATH class="columns even">
            {summary}
            <Card title="Your request">
                {statements}
                <div class="stack" data-previewed>{options}</div>
                <p class="quiet">{approvers}</p>
                <div class="actions">
                    <button class="primary">"Request replay"</button>
                    <button formaction=PreviewReplay::PATH formnovalidate data-preview>"Preview"</button>
                </div>
            </Card>
        </Form>
    }
    .into_any()
}

/// What every request has: its selection, a reason, and the requester's word on the cause and the consumer.
fn statements(typed: &TypedRequest) -> AnyView {
    let TypedRequest {
        selection,
        reason,
        cause_fixed,
        consumer_idempotent,
        ..
    } = typed.clone();
    view! {
        {hidden("form[selection]", selection)}
        <TextBox
            label="Reason"
            name="form[reason]"
            text=reason
            placeholder="What was wrong, and what has changed"
            required=true
        />
        <label class="tick">
            <input type="checkbox" name="form[cause_fixed]" value="true" checked=cause_fixed required />
            "The cause is fixed"
        </label>
        <label class="tick">
            <input type="checkbox" name="form[consumer_idempotent]" value="true" checked=consumer_idempotent required />
            "The consumer is idempotent: handling a message twice does no harm"
        </label>
    }
    .into_any()
}

fn title(preview: &Preview) -> AnyView {
    let words = match preview.plan.native {
        true => format!("Have AWS redrive all of {}", preview.queue),
        false => format!(
            "Replay {} from {}",
            count(preview.plan.total(), "message"),
            preview.queue
        ),
    };
    view! { <h1 id="title">{words}</h1> }.into_any()
}
