//! A repeated request acts once, whether it is a form, an upload or an API call.

use axum::{
    body::{Body, to_bytes},
    http::{HeaderName, HeaderValue, StatusCode},
    response::Response,
};
use nixie_domain::{Actor, Problem};
use nixie_engine::{Engine, Submission, SubmissionOutcome};
use serde::{Deserialize, Serialize};
use tracing::Instrument;

/// Runs `handler`, unless the actor has already made a request with this key. A repeat gets the first response.
pub async fn run_once(
    engine: Engine,
    actor: Actor,
    request_key: Vec<Vec<u8>>,
    handler: impl Future<Output = Result<Response, Problem>> + Send + 'static,
) -> Result<Response, Problem> {
    let submit = async move {
        let claim = match engine.submissions().begin(&actor, &request_key).await? {
            Submission::First(claim) => claim,
            Submission::Repeat(stored) => return StoredResponse::restore(&stored),
        };
        let mut outcome = handler.await;
        let status = outcome
            .as_ref()
            .map_or_else(Problem::status, |response| response.status().as_u16());
        let conclusion = match (&mut outcome, status) {
            (Ok(response), ..400) => StoredResponse::capture(response)
                .await
                .map_or(SubmissionOutcome::Failed, SubmissionOutcome::Answered),
            (_, ..500) => SubmissionOutcome::Refused,
            _ => SubmissionOutcome::Failed,
        };
        if let Err(error) = engine.submissions().conclude(claim, conclusion).await {
            tracing::warn!(%error, "cannot keep an answer for its repeats");
        }
        outcome
    };
    // On a task of its own, because a browser hangs up on the first of two clicks.
    let submitted = tokio::spawn(submit.in_current_span()).await;
    submitted.unwrap_or(Err(Problem::Internal))
}

#[derive(Serialize, Deserialize)]
struct StoredResponse {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
}

impl StoredResponse {
    async fn capture(response: &mut Response) -> Option<String> {
        let body = std::mem::take(response.body_mut());
        let body = to_bytes(body, usize::MAX).await.ok()?;
        *response.body_mut() = body.clone().into();
        let headers = response
            .headers()
            .iter()
            .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
        let stored = Self {
            status: response.status().as_u16(),
            headers: headers.collect(),
            body: String::from_utf8(body.to_vec()).ok()?,
        };
        serde_json::to_string(&stored).ok()
    }

    fn restore(json: &str) -> Result<Response, Problem> {
        let restore = || {
            let stored: Self = serde_json::from_str(json).ok()?;
            let mut response = Response::new(Body::from(stored.body));
            *response.status_mut() = StatusCode::from_u16(stored.status).ok()?;
            for (name, value) in stored.headers {
                response.headers_mut().append(
                    HeaderName::try_from(name).ok()?,
                    HeaderValue::try_from(value).ok()?,
                );
            }
            Some(response)
        };
        restore().ok_or(Problem::Internal)
    }
}
