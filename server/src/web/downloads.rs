//! The routes behind the pages' downloads.

use axum::{Extension, Router, extract::Path, http::Uri, response::Response, routing::get};
use nixie_domain::{Actor, ExportLayout, Paging, Problem, Selection};
use nixie_engine::Engine;

use super::{pages::error_page, sessions::SignedIn};
use crate::{api::parameters, transfer::Download};

pub fn routes() -> Router {
    let handler = async |Extension(engine): Extension<Engine>,
                         SignedIn(actor),
                         Path(file): Path<String>,
                         uri: Uri| {
        export(&engine, &actor, &file, &uri)
            .await
            .unwrap_or_else(|problem| error_page(problem, "/"))
    };
    Router::new().route("/files/{file}", get(handler))
}

async fn export(
    engine: &Engine,
    actor: &Actor,
    file: &str,
    uri: &Uri,
) -> Result<Response, Problem> {
    let query = uri.query().unwrap_or_default();
    let selection = Selection::from_query(query)?;
    let download = Download::begin().await?;
    Ok(match file {
        "messages.csv" | "messages.jsonl" => {
            let layout = ExportLayout::from_query(query, file == "messages.csv")?;
            download.of(
                file,
                engine.exports().messages(actor, &selection, layout).await?,
            )
        }
        "keys.csv" | "keys.jsonl" => download.of(
            file,
            engine
                .exports()
                .affected(actor, &selection, file == "keys.csv")
                .await?,
        ),
        "failures.jsonl" => download.of(
            file,
            engine.failures().export(actor, selection.queue).await?,
        ),
        "audit.jsonl" => download.of(file, engine.audit().export(actor, parameters(uri)?).await?),
        "evidence.zip" => download.of(
            file,
            engine
                .evidence()
                .export(actor, &parameters(uri)?, nixie_app::evidence_summary)
                .await?,
        ),
        "checkpoint.json" => {
            let latest = engine
                .audit()
                .checkpoints(actor, &Paging::new(1, None))
                .await?
                .items
                .pop();
            let latest = latest.ok_or_else(|| {
                Problem::NotFound("The audit trail has not been signed yet.".into())
            })?;
            download.of(
                file,
                futures::stream::iter([Ok(format!("{:#}\n", serde_json::json!(latest)))]),
            )
        }
        _ => return Err(Problem::not_found("file", file)),
    })
}
