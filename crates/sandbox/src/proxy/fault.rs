//! What each fault does to a call.

use anyhow::{Context, Result};
use http::StatusCode;
use http_body_util::BodyExt;
use rustack_sqs_core::message::{md5_of_body, md5_of_message_attributes};
use serde_json::{Value, json};

use super::exchange::{Call, Reply, Upstream, refusal, success};
use crate::ids::uuid;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// 400 `RequestThrottled`, not forwarded.
    Throttle,
    /// 403 `AccessDenied`, not forwarded.
    Deny,
    /// 500 `InternalError`, not forwarded.
    ServerError,
    /// Forwarded, then the connection is dropped.
    LoseReply,
    /// Never forwarded or answered.
    HoldRequest,
    /// Forwarded, never answered.
    HoldReply,
    /// A batch's first entry is not forwarded, and fails with `InvalidMessageContents` if it is
    /// the sender's fault, else `InternalError`. The rest go through.
    FailFirstEntry { sender_fault: bool },
    /// A batch is not forwarded, but every entry is reported successful. On `DeleteMessageBatch`
    /// this makes redelivery after a delete.
    PretendSuccess,
}

impl Fault {
    /// Returns the reply that the caller gets, if any.
    pub(super) async fn apply(self, call: Call, upstream: &Upstream) -> Result<Option<Reply>> {
        let reply = match self {
            Fault::Throttle => refusal(
                StatusCode::BAD_REQUEST,
                "RequestThrottled",
                "Rate exceeded.",
            ),
            Fault::Deny => refusal(
                StatusCode::FORBIDDEN,
                "AccessDenied",
                "Access to the resource is denied.",
            ),
            Fault::ServerError => refusal(
                StatusCode::INTERNAL_SERVER_ERROR,
                "InternalError",
                "Internal error.",
            ),
            Fault::LoseReply | Fault::HoldReply => {
                return upstream.forward(call).await.map(|_| None);
            }
            Fault::HoldRequest => return Ok(None),
            Fault::FailFirstEntry { sender_fault } => {
                fail_first_entry(call, upstream, sender_fault).await
            }
            Fault::PretendSuccess => pretend_success(&call),
        };
        reply.map(Some)
    }
}

async fn fail_first_entry(
    mut call: Call,
    upstream: &Upstream,
    sender_fault: bool,
) -> Result<Reply> {
    let mut batch: Value = serde_json::from_slice(&call.body)?;
    let entries = batch.get_mut("Entries").and_then(Value::as_array_mut);
    let Some(entries) = entries.filter(|entries| !entries.is_empty()) else {
        return upstream.forward(call).await;
    };
    let mut failed = vec![json!({
        "Id": entries.remove(0)["Id"],
        "Code": if sender_fault { "InvalidMessageContents" } else { "InternalError" },
        "SenderFault": sender_fault,
        "Message": "The fault proxy failed this entry.",
    })];
    let mut outcome = json!({ "Successful": [] });
    if !entries.is_empty() {
        call.body = batch.to_string().into();
        let reply = upstream.forward(call).await?;
        if !reply.status().is_success() {
            return Ok(reply);
        }
        outcome = serde_json::from_slice(&reply.into_body().collect().await?.to_bytes())?;
        failed.extend(outcome["Failed"].as_array().into_iter().flatten().cloned());
    }
    outcome["Failed"] = failed.into();
    success(&outcome)
}

fn pretend_success(call: &Call) -> Result<Reply> {
    let batch: Value = serde_json::from_slice(&call.body)?;
    let entries = batch["Entries"]
        .as_array()
        .context("the batch has no entries")?;
    let successful: Vec<_> = entries.iter().map(receipt).collect();
    success(&json!({ "Successful": successful, "Failed": [] }))
}

/// A send's receipt has true digests, so that a caller who checks them is fooled too.
fn receipt(entry: &Value) -> Value {
    let Some(body) = entry["MessageBody"].as_str() else {
        return json!({ "Id": entry["Id"] });
    };
    let attributes = serde_json::from_value(entry["MessageAttributes"].clone()).unwrap_or_default();
    json!({
        "Id": entry["Id"],
        "MessageId": uuid(),
        "MD5OfMessageBody": md5_of_body(body),
        "MD5OfMessageAttributes": md5_of_message_attributes(&attributes),
    })
}
