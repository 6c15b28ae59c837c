use axum::{Json, http::Uri, response::Response};
use nixie_domain::{
    Affected, AffectedKey, ClassId, ExportLayout, KeyListId, Message, MessageDetail, MessageId,
    MessageState, Page, Paging, ParsedSearch, Problem, ReplayId, Selection, Tally,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Params, required_action},
    problem::{ApiError, ApiResult},
};
use crate::transfer::Download;

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_messages))
        .routes(routes!(export_messages))
        .routes(routes!(count_messages))
        .routes(routes!(understand, understand_long))
        .routes(routes!(list_affected))
        .routes(routes!(export_affected))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MessageFilter {
    queue: Option<String>,
    class: Option<ClassId>,
    state: Option<MessageState>,
    /// Whole words and values of the masked text in any letter case, business keys, SQS ids, and filters such as `version:1.8.2`. A `-` negates a word or a filter.
    q: Option<String>,
    /// The messages that were in this replay.
    replay: Option<ReplayId>,
    /// The messages whose business key is in this list.
    key_list: Option<KeyListId>,
    /// Message ids, separated by commas.
    messages: Option<String>,
    /// Leaves out whatever first arrived after this message.
    through: Option<MessageId>,
}

impl TryFrom<MessageFilter> for Selection {
    type Error = Problem;

    fn try_from(filter: MessageFilter) -> Result<Self, Problem> {
        let messages = filter
            .messages
            .map(|ids| ids.split(',').map(str::parse).collect());
        Ok(Self {
            queue: filter.queue,
            class: filter.class,
            state: filter.state,
            q: filter.q,
            messages: messages.transpose()?,
            replay: filter.replay,
            key_list: filter.key_list,
            through: filter.through,
        })
    }
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
struct SearchText {
    q: String,
}

required_action!(SearchText => nixie_domain::Action::Read);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Format {
    /// JSON Lines unless true.
    #[serde(default)]
    csv: bool,
}

/// List or search messages, oldest first
#[utoipa::path(get, path = "/messages", params(MessageFilter, Paging), responses((status = OK, body = Page<Message>)))]
async fn list_messages(
    Caller(engine, actor): Caller,
    Params(filter): Params<MessageFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Message>> {
    Ok(Json(
        engine
            .search()
            .messages(&actor, &filter.try_into()?, &paging)
            .await?,
    ))
}

/// Download masked messages, whole or as chosen columns
#[utoipa::path(get, path = "/messages/export", params(MessageFilter, Format, ("column" = Option<Vec<String>>, Query, description = "Repeat it for each column: one of Nixie's own, such as `sent_at`, or a JSON Pointer into the payload. A line then has only these, and `problem`.")), responses((status = OK, content((MessageDetail = "application/jsonl"), (String = "text/csv")))))]
async fn export_messages(
    Caller(engine, actor): Caller,
    Params(filter): Params<MessageFilter>,
    Params(Format { csv }): Params<Format>,
    uri: Uri,
) -> Result<Response, ApiError> {
    let name = if csv {
        "messages.csv"
    } else {
        "messages.jsonl"
    };
    let layout = ExportLayout::from_query(uri.query().unwrap_or_default(), csv)?;
    Ok(Download::begin().await?.of(
        name,
        engine
            .exports()
            .messages(&actor, &filter.try_into()?, layout)
            .await?,
    ))
}

/// Count messages exactly, by queue and state
#[utoipa::path(get, path = "/messages/count", params(MessageFilter), responses((status = OK, body = Page<Tally>)))]
async fn count_messages(
    Caller(engine, actor): Caller,
    Params(filter): Params<MessageFilter>,
) -> ApiResult<Page<Tally>> {
    Ok(Json(
        engine
            .search()
            .tally(&actor, &filter.try_into()?, None)
            .await?
            .into(),
    ))
}

/// Read text as the search box does, and name the keys in it that no message has
#[utoipa::path(get, path = "/search", params(SearchText), responses((status = OK, body = ParsedSearch)))]
async fn understand(
    Caller(engine, actor): Caller,
    Params(typed): Params<SearchText>,
) -> ApiResult<ParsedSearch> {
    Ok(Json(engine.lookup().search(&actor, &typed.q).await?))
}

/// Read text that is too long for a URL, such as 10,000 keys, and give a short `q` for it
#[utoipa::path(post, path = "/search", request_body = SearchText, responses((status = OK, body = ParsedSearch)))]
async fn understand_long(
    Caller(engine, actor): Caller,
    Body(typed): Body<SearchText>,
) -> ApiResult<ParsedSearch> {
    let q = engine.search().linkable(&actor, &typed.q).await?;
    Ok(Json(engine.lookup().search(&actor, &q).await?))
}

/// List the distinct business keys of messages
#[utoipa::path(get, path = "/affected", params(MessageFilter, Paging), responses((status = OK, body = Affected)))]
async fn list_affected(
    Caller(engine, actor): Caller,
    Params(filter): Params<MessageFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Affected> {
    Ok(Json(
        engine
            .search()
            .affected(&actor, &filter.try_into()?, &paging)
            .await?,
    ))
}

/// Download the distinct business keys of messages
#[utoipa::path(get, path = "/affected/export", params(MessageFilter, Format), responses((status = OK, content((AffectedKey = "application/jsonl"), (String = "text/csv")))))]
async fn export_affected(
    Caller(engine, actor): Caller,
    Params(filter): Params<MessageFilter>,
    Params(Format { csv }): Params<Format>,
) -> Result<Response, ApiError> {
    let name = if csv { "keys.csv" } else { "keys.jsonl" };
    Ok(Download::begin().await?.of(
        name,
        engine
            .exports()
            .affected(&actor, &filter.try_into()?, csv)
            .await?,
    ))
}
