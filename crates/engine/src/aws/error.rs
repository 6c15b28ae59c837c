use std::{error::Error, iter::successors};

use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_sqs::{
    error::{ProvideErrorMetadata, SdkError},
    types::BatchResultErrorEntry,
};

use crate::text::storable;

/// What a failure means for a send.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Certainly not carried out, and worth trying again.
    Transient,
    /// SQS failed this entry of a batch through its own fault. Worth trying again, but not for ever.
    Stumbled,
    /// Certainly not carried out, because of the message itself.
    BadMessage,
    /// Certainly not carried out, and a person has to mend something first.
    Denied,
    /// It may or may not have been carried out.
    Unknown,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct AwsError {
    pub fault: Fault,
    text: String,
}

impl AwsError {
    pub(super) fn new(fault: Fault, text: &str) -> Self {
        // SQS can quote a parameter's value back.
        Self {
            fault,
            text: storable(&nixie_letters::mask(text.trim_end_matches('.'))),
        }
    }

    pub(crate) fn held_up() -> Self {
        Self::new(Fault::Transient, "Nixie was held up for too long to send")
    }

    pub(crate) fn about(self, queue: &str) -> Self {
        Self {
            text: format!("{queue}: {}", self.text),
            ..self
        }
    }

    fn answered(code: &str, message: Option<&str>, otherwise: Fault) -> Self {
        let fault = match code {
            _ if code.contains("Throttl")
                || ["OverLimit", "TooManyRequestsException"].contains(&code) =>
            {
                Fault::Transient
            }
            _ if code.to_uppercase().starts_with("KMS") || code.starts_with("AccessDenied") => {
                Fault::Denied
            }
            "InvalidMessageContents" | "InvalidParameterValue" | "MissingParameter" => {
                Fault::BadMessage
            }
            "InvalidRequestContentException" | "RequestTooLargeException" => Fault::BadMessage,
            _ if code.ends_with("BatchRequestTooLong") => Fault::BadMessage,
            _ => otherwise,
        };
        let message = message
            .map(|message| format!(": {message}"))
            .unwrap_or_default();
        Self::new(fault, &format!("AWS answered {code}{message}"))
    }
}

impl From<&BatchResultErrorEntry> for AwsError {
    fn from(entry: &BatchResultErrorEntry) -> Self {
        let otherwise = if entry.sender_fault {
            Fault::BadMessage
        } else {
            Fault::Stumbled
        };
        Self::answered(&entry.code, entry.message(), otherwise)
    }
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E>> for AwsError {
    fn from(error: SdkError<E>) -> Self {
        let status = error.raw_response().map(|response| response.status());
        if let (Some(code), Some(status)) = (error.code(), status) {
            let answer = Self::answered(code, error.message(), Fault::Denied);
            // Only a 4xx proves that nothing happened, and a timeout's does not. SQS also throttles with a 503.
            let refused = status.is_client_error() && status.as_u16() != 408
                || answer.fault == Fault::Transient;
            return if refused {
                answer
            } else {
                Self {
                    fault: Fault::Unknown,
                    ..answer
                }
            };
        }
        let causes: Vec<_> = successors(Some(&error as &(dyn Error + 'static)), |&cause| {
            cause.source()
        })
        .collect();
        let root = causes.last().expect("the error itself is a cause");
        let never_connected = |cause: &&(dyn Error + 'static)| {
            cause
                .downcast_ref::<hyper_util::client::legacy::Error>()
                .is_some_and(|error| error.is_connect())
        };
        if causes.iter().any(|cause| cause.is::<CredentialsError>()) {
            Self::new(
                Fault::Denied,
                &format!("Nixie has no AWS credentials ({root})"),
            )
        } else if causes.iter().any(never_connected) {
            Self::new(Fault::Transient, &format!("AWS cannot be reached ({root})"))
        } else if let Some(status) = status {
            Self::new(
                Fault::Unknown,
                &format!("AWS's answer (HTTP {status}) could not be read"),
            )
        } else {
            Self::new(Fault::Unknown, &format!("AWS did not answer ({root})"))
        }
    }
}
