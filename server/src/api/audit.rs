use axum::{Json, http::StatusCode, response::Response};
use nixie_domain::{
    AuditEvent, AuditFilter, Authority, ChainStatus, Checkpoint, EvidenceScope, Page, Paging,
    QueuePeriod, Reconciliation, Trace, Verification,
};
use nixie_engine::AuditorInput;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Caller, Params},
    problem::{ApiError, ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_audit_events))
        .routes(routes!(verify_audit))
        .routes(routes!(export_audit))
        .routes(routes!(get_standing))
        .routes(routes!(list_checkpoints, sign_checkpoint))
        .routes(routes!(export_evidence))
        .routes(routes!(trace_messages))
        .routes(routes!(get_authority))
        .routes(routes!(reconcile))
}

/// List the audit trail
#[utoipa::path(get, path = "/audit", params(AuditFilter, Paging), responses((status = OK, body = Page<AuditEvent>)))]
async fn list_audit_events(
    Caller(engine, actor): Caller,
    Params(filter): Params<AuditFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<AuditEvent>> {
    Ok(Json(engine.audit().events(&actor, &filter, &paging).await?))
}

/// Check the whole chain, and each stage's outcomes
#[utoipa::path(get, path = "/audit/verify", responses((status = OK, body = Verification)))]
async fn verify_audit(Caller(engine, actor): Caller) -> ApiResult<Verification> {
    Ok(Json(
        engine
            .audit()
            .verify(&actor, &AuditorInput::default())
            .await?,
    ))
}

/// Download audit events as JSON Lines
#[utoipa::path(get, path = "/audit/export", params(AuditFilter), responses((status = OK, body = AuditEvent, content_type = "application/jsonl")))]
async fn export_audit(
    Caller(engine, actor): Caller,
    Params(filter): Params<AuditFilter>,
) -> Result<Response, ApiError> {
    Ok(crate::transfer::Download::begin()
        .await?
        .of("audit.jsonl", engine.audit().export(&actor, filter).await?))
}

/// Read what is known of the chain without checking all of it, and the public key
#[utoipa::path(get, path = "/audit/standing", responses((status = OK, body = ChainStatus)))]
async fn get_standing(Caller(engine, actor): Caller) -> ApiResult<ChainStatus> {
    Ok(Json(engine.audit().standing(&actor).await?))
}

/// List the signed checkpoints, newest first
#[utoipa::path(get, path = "/audit/checkpoints", params(Paging), responses((status = OK, body = Page<Checkpoint>)))]
async fn list_checkpoints(
    Caller(engine, actor): Caller,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Checkpoint>> {
    Ok(Json(engine.audit().checkpoints(&actor, &paging).await?))
}

/// Verify the trail, and sign it as it is now
#[utoipa::path(post, path = "/audit/checkpoints", responses((status = CREATED, body = Checkpoint)))]
async fn sign_checkpoint(Caller(engine, actor): Caller) -> Created<Checkpoint> {
    Ok((
        StatusCode::CREATED,
        Json(engine.audit().checkpoint(&actor).await?),
    ))
}

/// Download signed evidence of a replay or a period
#[utoipa::path(get, path = "/audit/evidence", params(EvidenceScope), responses((status = OK, content_type = "application/zip")))]
async fn export_evidence(
    Caller(engine, actor): Caller,
    Params(scope): Params<EvidenceScope>,
) -> Result<Response, ApiError> {
    Ok(crate::transfer::Download::begin().await?.of(
        "evidence.zip",
        engine
            .evidence()
            .export(&actor, &scope, nixie_app::evidence_summary)
            .await?,
    ))
}

/// See who replayed the messages of a `key` or a `message`, who agreed, and what was sent
#[utoipa::path(get, path = "/audit/trace", params(AuditFilter, ("cursor" = Option<String>, Query)), responses((status = OK, body = Page<Trace>)))]
async fn trace_messages(
    Caller(engine, actor): Caller,
    Params(filter): Params<AuditFilter>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Trace>> {
    Ok(Json(
        engine
            .evidence()
            .trace(&actor, &filter, paging.cursor)
            .await?,
    ))
}

/// See who could approve in a queue during a period, and under which policy
#[utoipa::path(get, path = "/audit/authority", params(QueuePeriod), responses((status = OK, body = Authority)))]
async fn get_authority(
    Caller(engine, actor): Caller,
    Params(inquiry): Params<QueuePeriod>,
) -> ApiResult<Authority> {
    Ok(Json(engine.audit().authority(&actor, &inquiry).await?))
}

/// Account for every message that a queue took in during a period
#[utoipa::path(get, path = "/audit/reconciliation", params(QueuePeriod), responses((status = OK, body = Reconciliation)))]
async fn reconcile(
    Caller(engine, actor): Caller,
    Params(inquiry): Params<QueuePeriod>,
) -> ApiResult<Reconciliation> {
    Ok(Json(engine.audit().reconcile(&actor, &inquiry).await?))
}
