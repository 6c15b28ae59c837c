//! What each fault does to a call.

use anyhow::{Context, Result};
use http_body_util::BodyExt;
use rustack_sqs_core::message::{md5_of_body, md5_of_message_attributes};
use serde_json::{Value, json};

use crate::{
    exchange::{Call, Upstream},
    ids::uuid,
    protocol::{Refusal, Reply, Service},
};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Not forwarded. 400 `RequestThrottled` from SQS, 429 `TooManyRequestsException` from Lambda,
    /// 400 `Throttling` from CloudWatch.
    Throttle,
    /// Not forwarded. 403 `AccessDenied`, or from Lambda `AccessDeniedException`.
    Deny,
    /// Not forwarded. 500 `InternalError` from SQS, `ServiceException` from Lambda,
    /// `InternalServiceError` from CloudWatch.
    ServerError,
    /// Not forwarded. 502 with this code, as from Lambda when it cannot start a function.
    BadGateway(&'static str),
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
        let service = call.service();
        let reply = match self {
            Fault::Throttle => service.refuse(Refusal::throttled(service)),
            Fault::Deny => service.refuse(Refusal::denied(service)),
            Fault::ServerError => service.refuse(Refusal::internal(service, "Internal error.")),
            Fault::BadGateway(code) => service.refuse(Refusal::bad_gateway(code)),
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
    Service::Sqs.reply(&outcome)
}

fn pretend_success(call: &Call) -> Result<Reply> {
    let batch: Value = serde_json::from_slice(&call.body)?;
    let entries = batch["Entries"]
        .as_array()
        .context("the batch has no entries")?;
    let successful: Vec<_> = entries.iter().map(receipt).collect();
    Service::Sqs.reply(&json!({ "Successful": successful, "Failed": [] }))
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
