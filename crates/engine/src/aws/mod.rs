//! The only code that names an AWS SDK.

mod error;
mod queues;
mod receive;
mod send;

use std::time::Duration;

use aws_sdk_sqs::{
    Client,
    config::{
        BehaviorVersion, Builder, Credentials, Region, retry::RetryConfig, timeout::TimeoutConfig,
    },
};
use md5::{Digest, Md5};

pub(crate) use self::{
    error::{Fault, SqsError},
    queues::{Depth, QueueFacts},
    receive::{LONGEST_POLL, Received, VISIBILITY},
    send::{Delivery, MAX_ATTRIBUTES, Outgoing, batches},
};
use crate::{Error, Result};

/// Two sends in a row must fit inside a replay's lease.
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub struct Sqs {
    client: Client,
    /// Waits out a long poll.
    receiver: Client,
    /// Never retries: only the caller knows whether a second send is safe.
    sender: Client,
}

impl Sqs {
    /// Finds the region, credentials and endpoint as any AWS tool does.
    pub async fn from_env() -> Result<Self> {
        let shared = aws_config::load_defaults(BehaviorVersion::latest()).await;
        if shared.region().is_none() {
            return Err(Error::Setup(
                "no AWS region is set; set AWS_REGION to the queues' region".into(),
            ));
        }
        Ok(Self::new(Builder::from(&shared)))
    }

    /// For an emulator. Reads nothing from the environment, so it cannot reach a real account.
    pub fn emulated(endpoint: &str, region: &'static str) -> Self {
        Self::new(
            Builder::new()
                .behavior_version_latest()
                .endpoint_url(endpoint)
                .region(Region::from_static(region))
                .credentials_provider(Credentials::new("dummy", "dummy", None, None, "emulator")),
        )
    }

    fn new(config: Builder) -> Self {
        let client = |patience: Duration, retry: RetryConfig| {
            let timeouts = TimeoutConfig::builder()
                .connect_timeout(Duration::from_secs(3))
                .operation_timeout(patience);
            Client::from_conf(
                config
                    .clone()
                    .timeout_config(timeouts.build())
                    .retry_config(retry)
                    .build(),
            )
        };
        Self {
            client: client(PATIENCE, RetryConfig::standard()),
            receiver: client(LONGEST_POLL + PATIENCE, RetryConfig::disabled()),
            sender: client(PATIENCE, RetryConfig::disabled()),
        }
    }
}

/// The SDK does not check the digests that SQS sends.
fn is_md5_of(digest: &str, body: &str) -> bool {
    digest.eq_ignore_ascii_case(&hex::encode(Md5::digest(body)))
}
