//! The routes behind the pages' uploads. Each reads a chosen file, pasted text, or both.

use std::collections::HashMap;

use aws_lc_rs::digest::{Context, SHA256};
use axum::{
    Extension, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Request},
    http::{HeaderMap, Method},
    middleware::{Next, from_fn},
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use nixie_domain::{ClassId, KeyListOptions, MAX_UPLOAD_BYTES, Problem, Reported};
use nixie_engine::Engine;

use super::{
    forms::refuse,
    idempotency::run_once,
    multipart::{Form, Part, in_slices},
    sessions::SignedIn,
};
use crate::{
    bodies::{self, Growth},
    transfer,
};

const MAX_OPTIONS: usize = 16;
const MAX_OPTION_BYTES: usize = 4096;
/// Detecting a repeat needs the whole body in memory, so a larger upload is streamed and never deduplicated.
const MAX_HELD_BYTES: usize = 32 << 20;

pub fn routes() -> Router {
    Router::new()
        .route("/files/keys", post(upload_keys))
        .route("/files/logs", post(upload_log))
        .route_layer(from_fn(upload_once))
        // The file has a limit of its own, with a clearer error. This one is for everything else in the form.
        .layer(DefaultBodyLimit::max(2 * MAX_UPLOAD_BYTES))
}

async fn upload_once(
    Extension(engine): Extension<Engine>,
    SignedIn(actor): SignedIn,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers().clone();
    if bodies::declared_length(&headers).is_none_or(|length| length > MAX_HELD_BYTES) {
        return next.run(request).await;
    }
    let upload = async {
        let (parts, body) = request.into_parts();
        let too_large = Problem::unreadable_form();
        let (body, share) =
            bodies::read(&headers, body, MAX_HELD_BYTES, Growth::Streamed, too_large).await?;
        let copy = Request::from_parts(parts.clone(), in_slices(body.clone()));
        let request = Request::from_parts(parts, in_slices(body));
        let handler = async move {
            let _share = share;
            Ok(next.run(request).await)
        };
        match request_key(copy).await {
            Some(request_key) => run_once(engine, actor, request_key, handler).await,
            None => handler.await,
        }
    };
    let uploaded: Result<Response, Problem> = upload.await;
    uploaded.unwrap_or_else(|problem| refuse(&Method::POST, &headers, problem))
}

/// The path and fields of a form that has a `once`. The raw body will not do, because its multipart boundary changes.
async fn request_key(request: Request) -> Option<Vec<Vec<u8>>> {
    let path = request.uri().path().as_bytes().to_vec();
    let (mut fields, mut has_once) = (Context::new(&SHA256), false);
    let mut form = Form::of(request).await.ok()?;
    while let Some(Part { name, mut chunks }) = form.next_part().await.ok()? {
        has_once |= name == "once";
        let mut value = Context::new(&SHA256);
        while let Some(chunk) = chunks.try_next().await.ok()? {
            value.update(&chunk);
        }
        fields.update(&bodies::fingerprint(name.as_bytes()));
        fields.update(value.finish().as_ref());
    }
    has_once.then(|| vec![path, fields.finish().as_ref().to_vec()])
}

/// Gives the part if it is a file or pasted text, and not blank. Other parts go into `options`.
async fn contents<'a>(
    part: Part<'a>,
    options: &mut HashMap<String, String>,
) -> Result<Option<impl Stream<Item = Result<Bytes, Problem>> + use<'a>>, Problem> {
    let Part { name, mut chunks } = part;
    let mut start = vec![];
    while start.len() < MAX_OPTION_BYTES {
        let Some(chunk) = chunks.try_next().await? else {
            break;
        };
        start.extend_from_slice(&chunk);
    }
    if start.len() < MAX_OPTION_BYTES && start.trim_ascii().is_empty() {
        Ok(None)
    } else if name == "file" || name == "pasted" {
        Ok(Some(stream::iter([Ok(Bytes::from(start))]).chain(chunks)))
    } else if options.len() < MAX_OPTIONS {
        options.insert(name, String::from_utf8_lossy(&start).trim().to_owned());
        Ok(None)
    } else {
        Err(Problem::unreadable_form())
    }
}

fn nothing_to_read() -> Problem {
    Problem::invalid("Choose a file, or paste its text.")
}

async fn upload_keys(
    Extension(engine): Extension<Engine>,
    SignedIn(actor): SignedIn,
    headers: HeaderMap,
    request: Request,
) -> Response {
    let upload = async {
        let (mut given, mut lists) = (HashMap::new(), vec![]);
        transfer::check_length(&headers)?;
        let mut form = Form::of(request).await?;
        while let Some(part) = form.next_part().await? {
            let Some(file) = contents(part, &mut given).await? else {
                continue;
            };
            let options = KeyListOptions {
                queue: given.get("queue").cloned().unwrap_or_default(),
                key: given.get("key").cloned(),
                column: given.get("column").cloned(),
            };
            let list = transfer::upload(file, async |file| {
                engine.key_lists().add(&actor, &options, file).await
            })
            .await?;
            lists.push(list.id);
        }
        let last = lists.pop().ok_or_else(nothing_to_read)?;
        let class: Option<ClassId> = given.get("class").map(|id| id.parse()).transpose()?;
        let draft = given.get("draft").map(|id| id.parse::<i64>()).transpose();
        let draft = draft.map_err(|_| Problem::unreadable_form())?;
        let parameters = [
            lists.first().map(|first| format!("also={first}")),
            class.map(|class| format!("class={class}")),
            draft.map(|draft| format!("draft={draft}")),
        ];
        let query = Vec::from_iter(parameters.into_iter().flatten()).join("&");
        let page = format!("/key-lists/{last}?{query}");
        Ok(Redirect::to(page.trim_end_matches('?')))
    };
    upload
        .await
        .map_err(|problem| refuse(&Method::POST, &headers, problem))
        .into_response()
}

async fn upload_log(
    Extension(engine): Extension<Engine>,
    SignedIn(actor): SignedIn,
    headers: HeaderMap,
    request: Request,
) -> Response {
    let upload = async {
        let (mut given, mut total) = (HashMap::new(), None::<Reported>);
        transfer::check_length(&headers)?;
        let mut form = Form::of(request).await?;
        while let Some(part) = form.next_part().await? {
            let Some(file) = contents(part, &mut given).await? else {
                continue;
            };
            let queue = given.get("queue").map(String::as_str);
            let read = transfer::upload(file, async |file| {
                engine.failures().add_log(&actor, queue, file).await
            })
            .await?;
            total.get_or_insert_default().include(read);
        }
        let query = total.ok_or_else(nothing_to_read)?.into_query();
        Ok(Redirect::to(&format!("/failures?{query}")))
    };
    upload
        .await
        .map_err(|problem| refuse(&Method::POST, &headers, problem))
        .into_response()
}
