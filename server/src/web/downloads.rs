//! The routes behind the pages' downloads.

use axum::{
    Extension, Router,
    extract::{Path, Query},
    http::Uri,
    response::Response,
    routing::get,
};
use nixie_domain::{Actor, Problem, Selection};
use nixie_engine::Engine;

use super::{pages::trouble, sessions::SignedIn};
use crate::transfer::download;

pub fn routes() -> Router {
    let handler = async |Extension(engine): Extension<Engine>,
                         SignedIn(actor),
                         Path(file): Path<String>,
                         uri: Uri| {
        export(&engine, &actor, &file, &uri)
            .await
            .unwrap_or_else(|problem| trouble(problem, "/"))
    };
    Router::new().route("/files/{file}", get(handler))
}

async fn export(
    engine: &Engine,
    actor: &Actor,
    file: &str,
    uri: &Uri,
) -> Result<Response, Problem> {
    let selection = Selection::from_query(uri.query().unwrap_or_default())?;
    Ok(match file {
        "messages.jsonl" => download(file, engine.export(actor, &selection).await?),
        "keys.csv" | "keys.jsonl" => download(
            file,
            engine
                .export_affected(actor, &selection, file == "keys.csv")
                .await?,
        ),
        "failures.jsonl" => download(file, engine.export_failures(actor, selection.queue).await?),
        "audit.jsonl" => {
            let Query(filter) =
                Query::try_from_uri(uri).map_err(|error| Problem::Invalid(error.body_text()))?;
            download(file, engine.database().audit().export(actor, filter).await?)
        }
        _ => return Err(Problem::not_found("file", file)),
    })
}
