//! The routes behind the pages' uploads.

use std::collections::HashMap;

use axum::{
    Extension, Router,
    extract::{DefaultBodyLimit, Multipart, multipart::Field},
    http::{HeaderMap, Method},
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use nixie_domain::{ClassId, KeyListOptions, MAX_UPLOAD_BYTES, Problem, Reported};
use nixie_engine::Engine;

use super::{forms::refuse, sessions::SignedIn};
use crate::transfer;

const MAX_OPTIONS: usize = 8;
const MAX_OPTION_BYTES: usize = 4096;

pub fn routes() -> Router {
    Router::new()
        .route("/files/keys", post(upload_keys))
        .route("/files/logs", post(upload_log))
        // The file has a limit of its own, with a clearer error. This one is for everything else in the form.
        .layer(DefaultBodyLimit::max(2 * MAX_UPLOAD_BYTES))
}

/// Gives the form's file or, if none was chosen, its pasted text. The parts before that go into `options`.
async fn next_part<'a>(
    form: &'a mut Multipart,
    options: &mut HashMap<String, String>,
) -> Result<Option<Field<'a>>, Problem> {
    let unreadable =
        |_| Problem::invalid("That form could not be read. Reload the page and try again.");
    let field = form
        .next_field()
        .await
        .map_err(unreadable)?
        .filter(|_| options.len() < MAX_OPTIONS);
    let mut field = field.ok_or_else(|| Problem::invalid("Choose a file, or paste its text."))?;
    let name = field.name().unwrap_or_default().to_owned();
    if name == "pasted" || name == "file" && field.file_name().is_some_and(|name| !name.is_empty())
    {
        return Ok(Some(field));
    }
    let mut bytes = vec![];
    while let Some(chunk) = field
        .chunk()
        .await
        .map_err(unreadable)?
        .filter(|_| bytes.len() < MAX_OPTION_BYTES)
    {
        bytes.extend(chunk);
    }
    let text = String::from_utf8_lossy(&bytes).trim().to_owned();
    options.extend((!text.is_empty()).then_some((name, text)));
    Ok(None)
}

async fn upload_keys(
    Extension(engine): Extension<Engine>,
    SignedIn(actor): SignedIn,
    headers: HeaderMap,
    mut form: Multipart,
) -> Response {
    let upload = async {
        let mut given = HashMap::new();
        transfer::check_length(&headers)?;
        loop {
            let Some(file) = next_part(&mut form, &mut given).await? else {
                continue;
            };
            let class: Option<ClassId> = given.remove("class").map(|id| id.parse()).transpose()?;
            let options = KeyListOptions {
                queue: given.remove("queue").unwrap_or_default(),
                key: given.remove("key"),
                column: given.remove("column"),
            };
            let list =
                transfer::upload(file, |file| engine.add_key_list(&actor, &options, file)).await?;
            let class = class
                .map(|class| format!("?class={class}"))
                .unwrap_or_default();
            return Ok(Redirect::to(&format!("/key-lists/{}{class}", list.id)));
        }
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
    mut form: Multipart,
) -> Response {
    let upload = async {
        let mut given = HashMap::new();
        transfer::check_length(&headers)?;
        loop {
            let Some(file) = next_part(&mut form, &mut given).await? else {
                continue;
            };
            let queue = given.get("queue").map(String::as_str);
            let Reported {
                failures,
                moved,
                without_id,
                without_error,
            } = transfer::upload(file, |file| engine.add_log(&actor, queue, file)).await?;
            return Ok(Redirect::to(&format!(
                "/failures?read={failures}&moved={moved}&without_id={without_id}&without_error={without_error}"
            )));
        }
    };
    upload
        .await
        .map_err(|problem| refuse(&Method::POST, &headers, problem))
        .into_response()
}
