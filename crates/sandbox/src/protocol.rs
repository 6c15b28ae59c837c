//! How each service words its replies and refusals.

use anyhow::Result;
use http::{Response, StatusCode, header::CONTENT_TYPE};
use http_body_util::Full;
use hyper::body::Bytes;
use serde::Serialize;
use serde_json::{Value, json};

use crate::ids::uuid;

pub type Reply = Response<Full<Bytes>>;

#[derive(Clone, Copy)]
pub enum Service {
    Sqs,
    Lambda,
    CloudWatch,
    Logs,
    Sts,
    S3,
}

#[derive(Debug, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Refusal {
    status: StatusCode,
    code: &'static str,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Refusal {
        Refusal {
            status,
            code,
            message: message.into(),
        }
    }

    pub fn bad_request(code: &'static str, message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::BAD_REQUEST, code, message)
    }

    pub fn invalid(message: impl Into<String>) -> Refusal {
        Refusal::bad_request("InvalidParameterValue", message)
    }

    pub fn not_found(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::NOT_FOUND, "ResourceNotFoundException", message)
    }

    pub fn bad_gateway(code: &'static str) -> Refusal {
        Refusal::new(StatusCode::BAD_GATEWAY, code, "The function cannot start.")
    }

    pub fn throttled(service: Service) -> Refusal {
        let (status, code) = match service {
            Service::Sqs => (StatusCode::BAD_REQUEST, "RequestThrottled"),
            Service::Lambda => (StatusCode::TOO_MANY_REQUESTS, "TooManyRequestsException"),
            Service::CloudWatch | Service::Sts => (StatusCode::BAD_REQUEST, "Throttling"),
            Service::Logs => (StatusCode::BAD_REQUEST, "ThrottlingException"),
            Service::S3 => (StatusCode::SERVICE_UNAVAILABLE, "SlowDown"),
        };
        Refusal::new(status, code, "Rate exceeded.")
    }

    pub fn denied(service: Service) -> Refusal {
        let code = match service {
            Service::Sqs | Service::CloudWatch | Service::Sts | Service::S3 => "AccessDenied",
            Service::Lambda | Service::Logs => "AccessDeniedException",
        };
        Refusal::new(
            StatusCode::FORBIDDEN,
            code,
            "Access to the resource is denied.",
        )
    }

    pub fn internal(service: Service, message: impl Into<String>) -> Refusal {
        let code = match service {
            Service::Sqs | Service::Sts | Service::S3 => "InternalError",
            Service::Lambda => "ServiceException",
            Service::CloudWatch => "InternalServiceError",
            Service::Logs => "ServiceUnavailableException",
        };
        Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, code, message)
    }
}

impl Service {
    pub fn reply(self, body: &impl Serialize) -> Result<Reply> {
        let reply = Response::builder().header("x-amzn-requestid", uuid());
        let mut bytes = Vec::new();
        let reply = match self {
            Service::Sqs => {
                serde_json::to_writer(&mut bytes, body)?;
                reply.header(CONTENT_TYPE, "application/x-amz-json-1.0")
            }
            Service::Logs => {
                serde_json::to_writer(&mut bytes, body)?;
                reply.header(CONTENT_TYPE, "application/x-amz-json-1.1")
            }
            Service::Lambda => {
                serde_json::to_writer(&mut bytes, body)?;
                reply.header(CONTENT_TYPE, "application/json")
            }
            Service::Sts | Service::S3 => {
                bytes = xml(&serde_json::to_value(body)?).into();
                reply.header(CONTENT_TYPE, "text/xml")
            }
            Service::CloudWatch => {
                ciborium::into_writer(body, &mut bytes)?;
                reply
                    .header(CONTENT_TYPE, "application/cbor")
                    .header("smithy-protocol", "rpc-v2-cbor")
            }
        };
        Ok(reply.body(bytes.into())?)
    }

    pub fn refuse(self, refusal: Refusal) -> Result<Reply> {
        let Refusal {
            status,
            code,
            message,
        } = refusal;
        let blame = if status.is_client_error() {
            "Sender"
        } else {
            "Receiver"
        };
        let query_error = ("x-amzn-query-error", format!("{code};{blame}"));
        let (namespace, (header, value)) = match self {
            Service::Sqs => ("sqs", query_error),
            Service::Lambda => ("lambda", ("x-amzn-errortype", code.into())),
            Service::Logs => ("logs", ("x-amzn-errortype", code.into())),
            Service::CloudWatch => ("cloudwatch", query_error),
            Service::Sts => ("sts", query_error),
            Service::S3 => ("s3", ("x-amz-request-id", uuid())),
        };
        let kind = format!("com.amazonaws.{namespace}#{code}");
        let mut reply = self.reply(&match self {
            Service::Sts => json!({ "ErrorResponse": { "Error": { "Type": blame, "Code": code, "Message": message } } }),
            Service::S3 => json!({ "Error": { "Code": code, "Message": message } }),
            _ => json!({ "__type": kind, "message": message }),
        })?;
        *reply.status_mut() = status;
        reply.headers_mut().insert(header, value.parse()?);
        Ok(reply)
    }
}

/// Each member is an element. No text of the sandbox's needs escaping.
fn xml(value: &Value) -> String {
    match value.as_object() {
        Some(members) => members
            .iter()
            .map(|(name, value)| format!("<{name}>{}</{name}>", xml(value)))
            .collect(),
        None => value.as_str().unwrap_or_default().into(),
    }
}
