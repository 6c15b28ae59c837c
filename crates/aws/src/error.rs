//! Sorting AWS's errors by whether the call may have been carried out.

use std::{error::Error, iter::successors};

use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_sqs::{
    error::{ProvideErrorMetadata, SdkError},
    types::BatchResultErrorEntry,
};

/// What a failure means for a send.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Certainly not carried out, and worth trying again.
    Transient,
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
    pub(crate) fn new(fault: Fault, text: &str) -> Self {
        // SQS can quote a parameter's value back.
        Self {
            fault,
            text: nixie_letters::mask(text.trim_end_matches('.')).replace('\0', "\u{fffd}"),
        }
    }

    pub fn held_up() -> Self {
        Self::new(Fault::Transient, "Nixie was held up for too long to send")
    }

    pub fn about(self, queue: &str) -> Self {
        Self {
            text: format!("{queue}: {}", self.text),
            ..self
        }
    }

    /// For a call that is known to have reached no connection.
    pub(crate) fn unreachable(error: &(dyn Error + 'static)) -> Self {
        let text = format!("AWS cannot be reached ({})", root_cause(error));
        Self::new(Fault::Transient, &text)
    }

    fn answered(code: &str, message: Option<&str>, otherwise: Fault) -> Self {
        let message = message
            .map(|message| format!(": {message}"))
            .unwrap_or_default();
        Self::new(
            Fault::of_code(code).unwrap_or(otherwise),
            &format!("AWS answered {code}{message}"),
        )
    }
}

/// How the codes begin with which Lambda says that it could not start a function. Most come as a 502.
const CANNOT_START: &[&str] = &[
    "CodeArtifactUser",
    "EC2",
    "EFSMount",
    "ENILimitReached",
    "InvalidRuntime",
    "InvalidSecurityGroupID",
    "InvalidSubnetID",
    "InvalidZipFile",
    "RuntimeAliasDeleted",
    "RuntimeVersionDeleted",
    "S3FilesMount",
    "SnapStart",
    "SubnetIPAddressLimitReached",
];

impl Fault {
    /// What a code says, whatever HTTP status comes with it.
    fn of_code(code: &str) -> Option<Self> {
        Some(match code.trim_end_matches("Exception") {
            // Lambda stopped the instance, which may have begun this invocation.
            "EFSIO" => Self::Unknown,
            "InternalError" | "InternalFailure" | "RequestAborted" | "RequestTimeout" => {
                Self::Unknown
            }
            "OverLimit" | "TooManyRequests" => Self::Transient,
            "CodeArtifactUserPending" | "ENINotReady" | "ResourceNotReady" => Self::Transient,
            "SnapStartNotReady" => Self::Transient,
            "InvalidMessageContents" | "MissingParameter" | "InvalidRequestContent" => {
                Self::BadMessage
            }
            "RequestTooLarge" | "SerializedRequestEntityTooLarge" => Self::BadMessage,
            // Lambda's code of this name, with the suffix, is about the function and not the event.
            _ if code == "InvalidParameterValue" => Self::BadMessage,
            code if code.ends_with("BatchRequestTooLong") => Self::BadMessage,
            code if code.contains("Throttl") => Self::Transient,
            code if code.to_uppercase().starts_with("KMS") => Self::Denied,
            code if code.starts_with("AccessDenied") => Self::Denied,
            code if CANNOT_START.iter().any(|start| code.starts_with(start)) => Self::Denied,
            _ => return None,
        })
    }

    /// Only a 4xx proves that nothing happened, and a timeout's does not.
    /// Without a code it may be a proxy's, and then only one that refuses the request unread does.
    fn of_status(status: u16, has_code: bool) -> Self {
        match status {
            407 => Self::Denied,
            408 => Self::Unknown,
            413 => Self::BadMessage,
            429 => Self::Transient,
            400..500 if has_code => Self::Denied,
            _ => Self::Unknown,
        }
    }
}

impl From<&BatchResultErrorEntry> for AwsError {
    fn from(entry: &BatchResultErrorEntry) -> Self {
        let otherwise = if entry.sender_fault {
            Fault::BadMessage
        } else {
            Fault::Unknown
        };
        Self::answered(&entry.code, entry.message(), otherwise)
    }
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E>> for AwsError {
    fn from(error: SdkError<E>) -> Self {
        if let Some(response) = error.raw_response() {
            let status = response.status().as_u16();
            let fault = Fault::of_status(status, error.code().is_some());
            return match error.code() {
                Some(code) => Self::answered(code, error.message(), fault),
                None => Self::new(
                    fault,
                    &format!("AWS's answer (HTTP {status}) could not be read"),
                ),
            };
        }
        let root = root_cause(&error);
        let never_connected = |cause: &(dyn Error + 'static)| {
            cause
                .downcast_ref::<hyper_util::client::legacy::Error>()
                .is_some_and(|error| error.is_connect())
        };
        if causes(&error).any(|cause| cause.is::<CredentialsError>()) {
            Self::new(
                Fault::Denied,
                &format!("Nixie has no AWS credentials ({root})"),
            )
        } else if matches!(error, SdkError::ConstructionFailure(_)) {
            Self::new(
                Fault::Denied,
                &format!("The call to AWS could not be made ({root})"),
            )
        } else if causes(&error).any(never_connected) {
            Self::unreachable(&error)
        } else {
            Self::new(Fault::Unknown, &format!("AWS did not answer ({root})"))
        }
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    successors(Some(error), |&cause| cause.source())
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

#[cfg(test)]
mod tests {
    use aws_sdk_lambda::{config::http::HttpResponse, operation::invoke::InvokeError};
    use aws_sdk_sqs::error::ErrorMetadata;

    use super::{Fault::*, *};

    #[test]
    fn only_a_definite_refusal_is_out_of_doubt() {
        for (status, code, fault) in [
            (502, Some("KMSAccessDeniedException"), Denied),
            (502, Some("EC2UnexpectedException"), Denied),
            (502, Some("InvalidSubnetIDException"), Denied),
            (502, Some("SubnetIPAddressLimitReachedException"), Denied),
            (408, Some("EFSMountTimeoutException"), Denied),
            (408, Some("SnapStartTimeoutException"), Denied),
            (400, Some("InvalidParameterValueException"), Denied),
            (404, Some("ResourceNotFoundException"), Denied),
            (502, Some("EC2ThrottledException"), Transient),
            (502, Some("ResourceNotReadyException"), Transient),
            (409, Some("SnapStartNotReadyException"), Transient),
            (400, Some("KMS.ThrottlingException"), Transient),
            (503, Some("RequestThrottled"), Transient),
            (429, None, Transient),
            (400, Some("InvalidParameterValue"), BadMessage),
            (413, Some("RequestTooLargeException"), BadMessage),
            (413, None, BadMessage),
            (500, Some("ServiceException"), Unknown),
            (503, Some("ServiceUnavailable"), Unknown),
            (410, Some("EFSIOException"), Unknown),
            (400, Some("RequestAbortedException"), Unknown),
            (408, Some("RequestTimeoutException"), Unknown),
            (403, None, Unknown),
            (502, None, Unknown),
        ] {
            let metadata = code
                .into_iter()
                .fold(ErrorMetadata::builder(), |metadata, code| {
                    metadata.code(code)
                });
            let error = SdkError::service_error(
                InvokeError::generic(metadata.build()),
                HttpResponse::new(status.try_into().unwrap(), "".into()),
            );
            assert_eq!(AwsError::from(error).fault, fault, "{status} {code:?}");
        }
    }

    #[test]
    fn an_entry_that_sqs_itself_failed_is_in_doubt() {
        for (code, sender_fault, fault) in [
            ("InternalError", false, Unknown),
            ("ServiceUnavailable", false, Unknown),
            ("RequestThrottled", false, Transient),
            ("KMS.DisabledException", false, Denied),
            ("InvalidAttributeValue", true, BadMessage),
        ] {
            let entry = BatchResultErrorEntry::builder().id("0").code(code);
            let entry = entry.sender_fault(sender_fault).build().unwrap();
            assert_eq!(AwsError::from(&entry).fault, fault, "{code}");
        }
    }
}
