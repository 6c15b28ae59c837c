//! Invoking a Lambda function as a replay's destination.

use std::time::Duration;

use aws_config::{
    SdkConfig, retry::RetryConfig, stalled_stream_protection::StalledStreamProtectionConfig,
    timeout::TimeoutConfig,
};
use aws_sdk_lambda::{Client, error::SdkError, primitives::Blob, types::InvocationType};
use aws_smithy_http_client::{
    pool::{self, ConnectionPool, DriverSpawner, Partition, PartitionId},
    proxy::ProxyConfig,
    tls::{Provider, rustls_provider::CryptoMode},
};
use aws_smithy_runtime_api::client::http::telemetry::CaptureHttpAttemptTelemetry;
use nixie_letters::Mask;
use serde_json::Value;

use crate::{Accepted, Aws, AwsError, CALL_TIMEOUT, CONNECT_TIMEOUT, SendOutcome};

/// Lambda's limit for a synchronous invoke.
pub const MAX_EVENT_BYTES: i32 = 6 << 20;
const LONGEST_INVOCATION: Duration = Duration::from_mins(30);
/// Far under the 350 idle seconds after which a NAT gateway forgets a connection.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// The function's name, given that or its ARN.
pub fn function_name(function: &str) -> &str {
    function
        .split_once(":function:")
        .map_or(function, |(_, name)| name)
}

/// Where a function logs unless it is set otherwise. Its aliases and versions share the group.
pub fn default_log_group(function: &str) -> String {
    let name = function_name(function).split(':').next();
    format!("/aws/lambda/{}", name.unwrap_or_default())
}

/// Never retries, and waits in silence for as long as a function can run.
pub(crate) fn invoker(shared: &SdkConfig) -> Client {
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .disable_read_timeout()
        .operation_timeout(LONGEST_INVOCATION + CALL_TIMEOUT);
    let config = shared
        .to_builder()
        .http_client(with_keepalive())
        .timeout_config(timeouts.build())
        .retry_config(RetryConfig::disabled())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
    Client::new(&config.build())
}

/// The SDK's default client cannot set TCP keepalive. This one has the same TLS and proxies.
fn with_keepalive() -> pool::Client {
    let id = PartitionId::from_index(0);
    let spawner = DriverSpawner::from_fn(|task| drop(tokio::spawn(task)));
    let connections = ConnectionPool::builder()
        .partitions([Partition::new(id, spawner)])
        .tcp_keepalive(KEEPALIVE)
        .proxy_config(ProxyConfig::from_env())
        .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
        .build_https()
        .expect("the pool's settings are fixed");
    pool::Client::from_partition(&connections, id).expect("the pool has this partition")
}

/// The pool's errors do not say whether a connection took the request, but its telemetry does.
/// A read timeout would look the same, so the client has none.
fn found_no_connection(attempt: &CaptureHttpAttemptTelemetry) -> bool {
    let attempt = attempt.get();
    attempt.connector_call_duration().is_some() && attempt.connection().is_none()
}

impl Aws {
    /// Whether a function's answer is being waited for, here or in any location reached from here.
    pub fn is_invoking(&self) -> bool {
        self.invocations.try_write().is_err()
    }

    /// Waits for the function's answer, so that its failure is known at once.
    pub async fn invoke(
        &self,
        function: &str,
        event: &str,
        mask: impl FnOnce() -> Mask,
    ) -> SendOutcome {
        let _invoking = self.invocations.read().await;
        let attempt = CaptureHttpAttemptTelemetry::new();
        let capture = attempt.clone();
        let request = self
            .invoker
            .invoke()
            .function_name(function)
            .invocation_type(InvocationType::RequestResponse)
            .payload(Blob::new(event))
            .customize()
            .mutate_request(move |request| request.add_extension(capture.clone()));
        let reply = request.send().await.map_err(|error| match error {
            SdkError::DispatchFailure(_) if found_no_connection(&attempt) => {
                AwsError::unreachable(&error)
            }
            _ => error.into(),
        })?;
        let Some(kind) = reply.function_error() else {
            return Ok(Accepted::Handled);
        };
        let error: Value = reply
            .payload()
            .and_then(|json| serde_json::from_slice(json.as_ref()).ok())
            .unwrap_or_default();
        let (kind, text) = (
            error["errorType"].as_str().unwrap_or(kind),
            error["errorMessage"].as_str().unwrap_or("no message"),
        );
        Ok(Accepted::Failed(
            mask()
                .text(&format!("The function failed. {kind}: {text}"))
                .into_owned(),
        ))
    }
}
