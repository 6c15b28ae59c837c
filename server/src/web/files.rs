//! The routes behind the pages' uploads and downloads.

use axum::{
    Extension, Router,
    extract::{DefaultBodyLimit, Multipart, Query},
    http::{HeaderMap, Method},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use nixie_domain::{Actor, ClassId, KeyListOptions, MessageId, Problem, Selection};
use nixie_engine::Engine;
use serde::Deserialize;

use super::forms::refuse;
use crate::transfer;

pub fn routes() -> Router {
    // An upload has its own limit.
    Router::new()
        .route(
            "/files/keys",
            post(upload_keys).layer(DefaultBodyLimit::disable()),
        )
        .route("/files/messages.jsonl", get(export))
}

fn signed_in(actor: Option<Extension<Actor>>) -> Result<Actor, Problem> {
    Ok(actor.ok_or_else(Problem::session_ended)?.0)
}

/// The form's options come before its keys, of which the pasted ones count if there is no file.
async fn upload_keys(
    Extension(engine): Extension<Engine>,
    actor: Option<Extension<Actor>>,
    headers: HeaderMap,
    mut form: Multipart,
) -> Response {
    let upload = async {
        let actor = signed_in(actor)?;
        transfer::check_length(&headers)?;
        let unreadable =
            |_| Problem::invalid("That form could not be read. Reload the page and try again.");
        let (mut options, mut class) = (KeyListOptions::default(), None);
        while let Some(mut field) = form.next_field().await.map_err(unreadable)? {
            let name = field.name().unwrap_or_default().to_owned();
            if name == "pasted"
                || name == "file" && field.file_name().is_some_and(|name| !name.is_empty())
            {
                let list = transfer::upload_keys(&engine, &actor, &options, field).await?;
                let class = class
                    .map(|class: ClassId| format!("?class={class}"))
                    .unwrap_or_default();
                return Ok(Redirect::to(&format!("/key-lists/{}{class}", list.id)));
            }
            let mut bytes = vec![];
            while let Some(chunk) = field
                .chunk()
                .await
                .map_err(unreadable)?
                .filter(|_| bytes.len() < 4096)
            {
                bytes.extend(chunk);
            }
            let text = Some(String::from_utf8_lossy(&bytes).trim().to_owned())
                .filter(|text| !text.is_empty());
            match name.as_str() {
                "queue" => options.queue = text.unwrap_or_default(),
                "key" => options.key = text,
                "column" => options.column = text,
                "class" => class = text.map(|id| id.parse()).transpose()?,
                _ => {}
            }
        }
        Err(Problem::invalid("Choose a file, or paste the keys."))
    };
    upload
        .await
        .map_err(|problem| refuse(&Method::POST, &headers, problem))
        .into_response()
}

#[derive(Deserialize)]
struct Exported {
    class: Option<ClassId>,
    message: Option<MessageId>,
}

async fn export(
    Extension(engine): Extension<Engine>,
    actor: Option<Extension<Actor>>,
    headers: HeaderMap,
    Query(what): Query<Exported>,
) -> Response {
    let selection = Selection {
        class: what.class,
        messages: what.message.map(|id| vec![id]),
        ..Selection::default()
    };
    let export = async { transfer::export(&engine, &signed_in(actor)?, &selection).await };
    export
        .await
        .map_err(|problem| refuse(&Method::GET, &headers, problem))
        .into_response()
}
