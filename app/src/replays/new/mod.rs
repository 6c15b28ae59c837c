//! The form that says exactly what will happen.

mod fields;
mod summary;

use leptos::{form::FromFormData, prelude::*, server_fn::codec::Json, web_sys::FormData};
use nixie_domain::{Preview, ReplayRequest, Selection, SendMode, TypedRequest, count};
use serde::{Deserialize, Serialize};

use self::{fields::Options, summary::summary};
use crate::{
    error::Answer,
    ui::{Hidden, Mutation, PageTitle, TextBox, link, loaded, query},
};

/// What a link to the form says, as its query parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    queue: Option<String>,
    class: Option<String>,
    message: Option<String>,
    replay: Option<String>,
    through: Option<String>,
    applied: Option<String>,
    send: Option<String>,
    native: bool,
}

#[server(prefix = "/forms", endpoint = "start-replay", input = Json)]
async fn start_replay(start: Start) -> Answer<(ReplayRequest, Preview)> {
    let (engine, actor) = crate::request::asker()?;
    let mut request = ReplayRequest {
        selection: Selection {
            queue: start.queue,
            class: start.class.map(|id| id.parse()).transpose()?,
            messages: start
                .message
                .map(|id| id.parse())
                .transpose()?
                .map(|id| vec![id]),
            replay: start.replay.map(|id| id.parse()).transpose()?,
            through: start.through.map(|id| id.parse()).transpose()?,
            ..Selection::default()
        },
        already_applied: start.applied.map(|id| id.parse()).transpose()?,
        send: start.send.and_then(|send| send.parse().ok()),
        native: start.native,
        ..ReplayRequest::default()
    };
    let preview = engine.preview_replay(&actor, &request).await?;
    request.selection.through = Some(preview.through).filter(|_| !start.native);
    Ok((request, preview))
}

#[server(prefix = "/forms", endpoint = "preview-replay", input = Json)]
async fn preview_replay(request: ReplayRequest) -> Answer<Preview> {
    let (engine, actor) = crate::request::asker()?;
    Ok(engine.preview_replay(&actor, &request).await?)
}

#[server(prefix = "/forms", endpoint = "request-replay")]
async fn request_replay(form: TypedRequest) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine
        .database()
        .authorize(&actor, nixie_domain::Action::RequestReplay, "replays")
        .await?;
    let replay = engine.request_replay(&actor, &form.parse()?).await?;
    leptos_axum::redirect(&format!("/replays/{}", replay.id));
    Ok(())
}

pub fn new_replay_link(selection: &Selection, more: &[(&str, Option<String>)]) -> String {
    let chosen = [
        ("queue", selection.queue.clone()),
        ("class", selection.class.map(String::from)),
        (
            "message",
            selection
                .messages
                .iter()
                .flatten()
                .next()
                .copied()
                .map(String::from),
        ),
        ("replay", selection.replay.map(String::from)),
        ("through", selection.through.map(String::from)),
    ];
    link("/replays/new", &[&chosen, more].concat())
}

#[component]
pub fn NewReplayPage() -> impl IntoView {
    let [
        queue,
        class,
        message,
        replay,
        through,
        applied,
        send,
        native,
        edit,
    ] = [
        "queue", "class", "message", "replay", "through", "applied", "send", "native", "edit",
    ]
    .map(|name| query(name).get_untracked());
    let start = Start {
        queue,
        class,
        message,
        replay,
        through,
        applied,
        send,
        native: native.is_some(),
    };
    let first = Resource::new(|| (), move |()| start_replay(start.clone()));

    // Each key press redoes the sums here. Only a finished change of what is sent asks the server again.
    let (typed, settled) = (
        RwSignal::new(None::<TypedRequest>),
        RwSignal::new(None::<ReplayRequest>),
    );
    let latest = Resource::new(
        move || settled.get(),
        async |request| Some(preview_replay(request?).await),
    );
    let mutation = Mutation::<RequestReplay>::new();
    let read = move || {
        let data = FormData::new_with_form(&mutation.form.get_untracked()?).ok();
        typed.set(
            RequestReplay::from_form_data(&data?)
                .ok()
                .map(|request| request.form),
        );
        typed.get_untracked()?.parse().ok()
    };
    let editing = edit.is_some();

    loaded(first, move |(request, preview)| {
        let asked_first = choices(request.clone());
        let settle = move |_| {
            mutation.action.value().set(None);
            if let Some(request) = read().map(choices).filter(|request| {
                Some(request) != settled.read_untracked().as_ref().or(Some(&asked_first))
            }) {
                settled.set(Some(request));
            }
        };
        let first_typed = fields::defaults(&request, &preview);
        let approvers = match preview.approvers.join(", ") {
            names if names.is_empty() => "No other account has the approver role yet.".into(),
            names => format!("Nothing is sent without approval. Who can approve: {names}."),
        };
        let (native, queue, first_total) =
            (request.native, preview.queue.clone(), preview.plan.total());
        let title = move || {
            let total = latest
                .get()
                .flatten()
                .and_then(Result::ok)
                .map_or(first_total, |preview| preview.plan.total());
            match native {
                true => format!("Have AWS redrive all of {queue}"),
                false => format!("Replay {} from {queue}", count(total, "message")),
            }
        };
        let options = view! { <Options request=request.clone() preview=preview.clone() first=first_typed.clone() typed editing /> };
        let summary = move || {
            let preview = latest
                .get()
                .flatten()
                .unwrap_or_else(|| Ok(preview.clone()));
            summary(preview, &typed.get().unwrap_or_else(|| first_typed.clone()))
        };
        view! {
            <PageTitle text="New replay" />
            <header class="heading"><p class="crumbs"><a href="/replays">"Replays"</a> " / New"</p><h1><Transition>{title}</Transition></h1></header>
            <ActionForm action=mutation.action node_ref=mutation.form attr:class="columns even" on:input=move |_| _ = read() on:change=settle>
                <section class="card" aria-label="What will happen"><h2>"What will happen"</h2><Transition>{summary}</Transition></section>
                <section class="card" aria-label="Request">
                    <h2>"Your request"</h2>
                    <Hidden name="form[selection]" value=request.selection />
                    <TextBox label="Reason" name="form[reason]" placeholder="What was wrong, and what has changed" required=true />
                    <label class="tick"><input type="checkbox" name="form[cause_fixed]" value="true" required /> "The cause is fixed"</label>
                    <label class="tick">
                        <input type="checkbox" name="form[consumer_idempotent]" value="true" required />
                        "The consumer is idempotent: handling a message twice does no harm"
                    </label>
                    {options}
                    {mutation.outcome()}
                    <p class="quiet">{approvers}</p>
                    {mutation.button("Request replay", "primary", Ok(()))}
                </section>
            </ActionForm>
        }
    })
}

/// The parts of a request that decide which bytes go where.
fn choices(request: ReplayRequest) -> ReplayRequest {
    let ReplayRequest {
        selection,
        already_applied,
        native,
        send,
        destination,
        leave_out,
        patch,
        body,
        rehearsal,
        ..
    } = request;
    let send = send.or(Some(if native {
        SendMode::Verbatim
    } else {
        SendMode::Original
    }));
    ReplayRequest {
        selection,
        already_applied,
        native,
        send,
        destination,
        leave_out,
        patch,
        body,
        rehearsal,
        ..ReplayRequest::default()
    }
}
