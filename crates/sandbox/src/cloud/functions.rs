//! Lambda's synchronous `Invoke`.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::Result;
use http::{Response, header::CONTENT_TYPE};
use serde::de::IgnoredAny;
use serde_json::json;

use super::lock;
use crate::{
    exchange::Call,
    ids::uuid,
    protocol::{Refusal, Reply},
    sqs::{ACCOUNT, REGION},
};

type Handler = Arc<dyn Fn(&str) -> Result<String, String> + Send + Sync>;

#[derive(Default)]
pub struct Functions(Mutex<HashMap<String, Function>>);

#[derive(Default)]
struct Function {
    handler: Option<Handler>,
    time: Duration,
    invocations: Vec<String>,
}

impl Functions {
    pub fn add(&self, name: &str, handler: Handler) {
        self.with(name, |function| function.handler = Some(handler));
    }

    pub fn set_time(&self, name: &str, time: Duration) {
        self.with(name, |function| function.time = time);
    }

    pub fn invocations(&self, name: &str) -> Vec<String> {
        self.with(name, |function| function.invocations.clone())
    }

    pub async fn invoke(&self, call: &Call) -> Result<Reply> {
        let name = bare_name(call.function().unwrap_or_default());
        let payload = payload(call)?;
        let started = self.with(name, |function| {
            let handler = function.handler.clone()?;
            function.invocations.push(payload.clone());
            Some((handler, function.time))
        });
        let (handler, time) = started.ok_or_else(|| {
            Refusal::not_found(format!(
                "Function not found: arn:aws:lambda:{REGION}:{ACCOUNT}:function:{name}"
            ))
        })?;
        // A task of its own, because a function runs to its end even if the caller hangs up.
        let run = tokio::spawn(async move {
            tokio::time::sleep(time).await;
            tokio::task::spawn_blocking(move || handler(&payload)).await
        });

        let reply = Response::builder()
            .header(CONTENT_TYPE, "application/json")
            .header("x-amzn-requestid", uuid())
            .header("x-amz-executed-version", "$LATEST");
        Ok(match run.await?? {
            Ok(result) => reply.body(result.into())?,
            Err(message) => {
                let error = json!({ "errorType": "Error", "errorMessage": message });
                reply
                    .header("x-amz-function-error", "Unhandled")
                    .body(error.to_string().into())?
            }
        })
    }

    fn with<T>(&self, name: &str, act: impl FnOnce(&mut Function) -> T) -> T {
        act(lock(&self.0).entry(name.into()).or_default())
    }
}

/// Takes the name out of `[ARN-PREFIX:function:]NAME[:QUALIFIER]`, whose colons are encoded.
pub fn bare_name(address: &str) -> &str {
    let qualified = address
        .split_once("%3Afunction%3A")
        .map_or(address, |(_, rest)| rest);
    qualified
        .split_once("%3A")
        .map_or(qualified, |(name, _)| name)
}

fn payload(call: &Call) -> Result<String, Refusal> {
    if !matches!(
        call.header("x-amz-invocation-type"),
        None | Some("RequestResponse")
    ) {
        return Err(Refusal::bad_request(
            "InvalidParameterValueException",
            "The sandbox implements only RequestResponse invocations.",
        ));
    }
    String::from_utf8(call.body.to_vec())
        .ok()
        .filter(|text| serde_json::from_str::<IgnoredAny>(text).is_ok())
        .ok_or_else(|| {
            Refusal::bad_request(
                "InvalidRequestContentException",
                "Could not parse request body into json.",
            )
        })
}
