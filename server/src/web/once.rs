//! A repeated request acts once, whether it is a form, an upload or an API call.

use axum::{
    body::{Body, to_bytes},
    http::{HeaderName, HeaderValue, StatusCode},
    response::Response,
};
use nixie_domain::{Actor, Problem};
use nixie_engine::{Conclusion, Engine, Submission};
use serde::{Deserialize, Serialize};
use tracing::Instrument;

/// Carries `act` out, unless the actor has already made a request with these `parts`.
pub async fn act_once(
    engine: Engine,
    actor: Actor,
    parts: Vec<Vec<u8>>,
    act: impl Future<Output = Result<Response, Problem>> + Send + 'static,
) -> Result<Response, Problem> {
    let submit = async move {
        let claim = match engine.submissions().begin(&actor, &parts).await? {
            Submission::First(claim) => claim,
            Submission::Repeat(answer) => return Answer::revive(&answer),
        };
        let mut outcome = act.await;
        let status = outcome
            .as_ref()
            .map_or_else(Problem::status, |response| response.status().as_u16());
        let conclusion = match (&mut outcome, status) {
            (Ok(response), ..400) => Answer::copy(response)
                .await
                .map_or(Conclusion::Failed, Conclusion::Answered),
            (_, ..500) => Conclusion::Refused,
            _ => Conclusion::Failed,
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
struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
}

impl Answer {
    async fn copy(response: &mut Response) -> Option<String> {
        let body = std::mem::take(response.body_mut());
        let body = to_bytes(body, usize::MAX).await.ok()?;
        *response.body_mut() = body.clone().into();
        let headers = response
            .headers()
            .iter()
            .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
        let answer = Self {
            status: response.status().as_u16(),
            headers: headers.collect(),
            body: String::from_utf8(body.to_vec()).ok()?,
        };
        serde_json::to_string(&answer).ok()
    }

    fn revive(copy: &str) -> Result<Response, Problem> {
        let revive = || {
            let answer: Self = serde_json::from_str(copy).ok()?;
            let mut response = Response::new(Body::from(answer.body));
            *response.status_mut() = StatusCode::from_u16(answer.status).ok()?;
            for (name, value) in answer.headers {
                response.headers_mut().append(
                    HeaderName::try_from(name).ok()?,
                    HeaderValue::try_from(value).ok()?,
                );
            }
            Some(response)
        };
        revive().ok_or(Problem::Internal)
    }
}
