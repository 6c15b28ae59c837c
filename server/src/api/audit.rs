use axum::{Json, response::Response};
use nixie_domain::{AuditEvent, AuditFilter, Page, Paging, Verification};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Asker, Params},
    problem::{Answer, ApiError},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_audit_events))
        .routes(routes!(verify_audit))
        .routes(routes!(export_audit))
}

/// List the audit trail
#[utoipa::path(get, path = "/audit", params(AuditFilter, Paging), responses((status = OK, body = Page<AuditEvent>)))]
async fn list_audit_events(
    Asker(engine, actor): Asker,
    Params(filter): Params<AuditFilter>,
    Params(paging): Params<Paging>,
) -> Answer<Page<AuditEvent>> {
    Ok(Json(
        engine
            .database()
            .audit()
            .events(&actor, &filter, &paging)
            .await?,
    ))
}

/// Check the whole chain
#[utoipa::path(get, path = "/audit/verify", responses((status = OK, body = Verification)))]
async fn verify_audit(Asker(engine, actor): Asker) -> Answer<Verification> {
    Ok(Json(engine.database().audit().verify(&actor).await?))
}

/// Download audit events as JSON Lines
#[utoipa::path(get, path = "/audit/export", params(AuditFilter), responses((status = OK, body = AuditEvent, content_type = "application/jsonl")))]
async fn export_audit(
    Asker(engine, actor): Asker,
    Params(filter): Params<AuditFilter>,
) -> Result<Response, ApiError> {
    Ok(crate::transfer::download(
        "audit.jsonl",
        engine.database().audit().export(&actor, filter).await?,
    ))
}
