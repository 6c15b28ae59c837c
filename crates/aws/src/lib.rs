//! The only code that names an AWS SDK. It knows nothing of Postgres, and sorts every failure into a [`Fault`].

mod alarms;
mod connections;
mod consumers;
mod error;
mod functions;
mod location;
mod logs;
mod memory;
mod metrics;
mod move_tasks;
mod objects;
mod payload_bucket;
mod queues;
mod receive;
mod reply_gate;
mod send;
mod sweep;

use std::{sync::Arc, time::Duration};

use aws_config::{BehaviorVersion, Region, SdkConfig, retry::RetryConfig, timeout::TimeoutConfig};
use aws_credential_types::{Credentials, provider::SharedCredentialsProvider};
use aws_sdk_sqs::Client;
use md5::{Digest, Md5};
use tokio::sync::RwLock;

pub use self::{
    alarms::{AGE, Alarm, VISIBLE},
    consumers::Consumer,
    error::{AwsError, Fault},
    functions::{MAX_EVENT_BYTES, default_log_group, function_name},
    location::AwsLocation,
    logs::LogEvent,
    memory::{Reservation, polls_that_fit},
    metrics::MetricPoint,
    move_tasks::MoveTask,
    payload_bucket::PayloadBucket,
    queues::{Arn, Depth, QueueFacts, queue_name},
    receive::{LONGEST_POLL, Received, VISIBILITY},
    send::{Accepted, MAX_ATTRIBUTES, Outgoing, SendOutcome, batches},
    sweep::Sweep,
};

const CALL_TIMEOUT: Duration = Duration::from_secs(8);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Aws {
    client: Client,
    /// Waits out a long poll.
    receiver: Client,
    /// Never retries: only the caller knows whether a second send is safe.
    sender: Client,
    /// Never retries either.
    invoker: aws_sdk_lambda::Client,
    /// Each invocation holds it for reading, in every location.
    invocations: Arc<RwLock<()>>,
    /// Tries once and briefly, since a person waits for a plan.
    mappings: aws_sdk_lambda::Client,
    cloudwatch: aws_sdk_cloudwatch::Client,
    logs: aws_sdk_cloudwatchlogs::Client,
    buckets: objects::Buckets,
    /// For the clients of rare calls.
    patient: SdkConfig,
    /// The process's own region and credentials, from which every other location is reached.
    home: SdkConfig,
}

impl Aws {
    /// Finds the region, credentials and endpoint as any AWS tool does. None if no region is set.
    pub async fn from_env() -> Option<Self> {
        let shared = aws_config::load_defaults(BehaviorVersion::latest()).await;
        shared.region().map(|_| Self::new(&shared, &shared))
    }

    /// For an emulator. Reads nothing from the environment, so it cannot reach a real account.
    pub fn emulated(endpoint: &str, region: &'static str) -> Self {
        let dummy = Credentials::new("dummy", "dummy", None, None, "emulator");
        let config = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .endpoint_url(endpoint)
            .region(Region::from_static(region))
            .credentials_provider(SharedCredentialsProvider::new(dummy))
            .build();
        Self::new(&config, &config)
    }

    fn new(home: &SdkConfig, shared: &SdkConfig) -> Self {
        let connections = connections::http_client();
        let config = |timeout: Duration, retry: RetryConfig| {
            let timeouts = TimeoutConfig::builder()
                .connect_timeout(CONNECT_TIMEOUT)
                .operation_timeout(timeout);
            shared
                .to_builder()
                .http_client(connections.clone())
                .timeout_config(timeouts.build())
                .retry_config(retry)
                .build()
        };
        Self {
            home: home.clone(),
            patient: config(
                CALL_TIMEOUT * 3,
                RetryConfig::standard().with_max_attempts(5),
            ),
            client: Client::new(&config(CALL_TIMEOUT, RetryConfig::standard())),
            receiver: Client::new(&config(
                LONGEST_POLL + CALL_TIMEOUT,
                RetryConfig::disabled(),
            )),
            sender: Client::new(&config(CALL_TIMEOUT, RetryConfig::disabled())),
            invoker: functions::invoker(shared),
            invocations: Arc::default(),
            mappings: aws_sdk_lambda::Client::new(&config(
                CALL_TIMEOUT / 4,
                RetryConfig::disabled(),
            )),
            logs: aws_sdk_cloudwatchlogs::Client::new(&config(
                CALL_TIMEOUT * 3,
                RetryConfig::disabled(),
            )),
            buckets: objects::Buckets::new(&config(CALL_TIMEOUT / 2, RetryConfig::standard())),
            cloudwatch: aws_sdk_cloudwatch::Client::new(&config(
                CALL_TIMEOUT / 4,
                RetryConfig::disabled(),
            )),
        }
    }
}

/// The SDK does not check the digests that SQS sends.
fn is_md5_of(digest: &str, body: &str) -> bool {
    digest.eq_ignore_ascii_case(&hex::encode(Md5::digest(body)))
}
