//! What answers while Nixie starts. An upgrade can take minutes, and a silent liveness probe would have it killed.

use std::sync::Arc;

use axum::{Router, extract::Request, http::StatusCode, response::IntoResponse};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use tokio::sync::SetOnce;

/// Passes each request on to the site. All but the probes wait for there to be one.
pub fn until(site: Arc<SetOnce<Router>>) -> Router {
    Router::new().fallback(async move |request: Request| {
        match (site.initialized(), request.uri().path()) {
            (false, "/healthz") => "ok\n".into_response(),
            (false, "/readyz") => {
                (StatusCode::SERVICE_UNAVAILABLE, "Nixie is starting\n").into_response()
            }
            _ => {
                let site = TowerToHyperService::new(site.wait().await.clone());
                site.call(request).await.into_response()
            }
        }
    })
}
