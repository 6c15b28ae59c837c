use aws_sdk_lambda::{primitives::Blob, types::InvocationType};
use nixie_letters::Mask;
use serde_json::Value;

use super::{Aws, Delivery, Taken};
use crate::text::excerpt;

/// Lambda's limit for a synchronous invoke.
pub const MAX_EVENT_BYTES: i32 = 6 << 20;

/// From a name or an ARN.
pub fn function_name(function: &str) -> &str {
    function
        .split_once(":function:")
        .map_or(function, |(_, name)| name)
}

impl Aws {
    /// Waits for the function's answer, so that its failure is known at once.
    pub(crate) async fn invoke(
        &self,
        function: &str,
        event: &str,
        mask: impl FnOnce() -> Mask,
    ) -> Delivery {
        let request = self
            .lambda
            .invoke()
            .function_name(function)
            .invocation_type(InvocationType::RequestResponse);
        let reply = request.payload(Blob::new(event)).send().await?;
        let Some(kind) = reply.function_error() else {
            return Ok(Taken::Handled);
        };
        let error: Value = reply
            .payload()
            .and_then(|json| serde_json::from_slice(json.as_ref()).ok())
            .unwrap_or_default();
        let (kind, text) = (
            error["errorType"].as_str().unwrap_or(kind),
            error["errorMessage"].as_str().unwrap_or("no message"),
        );
        Ok(Taken::Failed(excerpt(
            &mask().text(&format!("The function failed. {kind}: {text}")),
        )))
    }
}
