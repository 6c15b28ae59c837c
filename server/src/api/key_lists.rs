use axum::{Json, extract::Request, http::StatusCode};
use nixie_domain::{Action, KeyList, KeyListId, KeyListOptions, Page, Paging, Subject};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Caller, Id, Params},
    problem::{ApiError, ApiResult, Created},
};
use crate::transfer;

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(add_key_list))
        .routes(routes!(get_key_list))
        .routes(routes!(list_unmatched_keys))
}

/// Upload the business keys that have already taken effect, as CSV or a plain list
#[utoipa::path(post, path = "/key-lists", params(KeyListOptions), request_body(content = String, content_type = "text/csv"), responses((status = CREATED, body = KeyList)))]
async fn add_key_list(
    Caller(engine, actor): Caller,
    options: Result<Params<KeyListOptions>, ApiError>,
    request: Request,
) -> Created<KeyList> {
    engine
        .database()
        .authorize(&actor, Action::RequestReplay, &Subject::KeyLists)
        .await?;
    transfer::check_length(request.headers())?;
    let (Params(options), file) = (options?, request.into_body().into_data_stream());
    let list = transfer::upload(file, async |file| {
        engine.key_lists().add(&actor, &options, file).await
    })
    .await?;
    Ok((StatusCode::CREATED, Json(list)))
}

/// Read what a key list matched
#[utoipa::path(get, path = "/key-lists/{id}", params(("id" = String, Path)), responses((status = OK, body = KeyList)))]
async fn get_key_list(Caller(engine, actor): Caller, Id(id): Id<KeyListId>) -> ApiResult<KeyList> {
    Ok(Json(engine.key_lists().get(&actor, id).await?))
}

/// List the keys that matched nothing
#[utoipa::path(get, path = "/key-lists/{id}/unmatched", params(("id" = String, Path), Paging), responses((status = OK, body = Page<String>)))]
async fn list_unmatched_keys(
    Caller(engine, actor): Caller,
    Id(id): Id<KeyListId>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<String>> {
    Ok(Json(
        engine
            .key_lists()
            .unmatched_keys(&actor, id, &paging)
            .await?,
    ))
}
