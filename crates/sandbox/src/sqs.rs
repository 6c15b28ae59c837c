//! An SQS emulator inside this process.

use std::sync::Arc;

use anyhow::{Context, Result};
use aws_sdk_sqs::{
    Client, Config,
    config::{BehaviorVersion, Credentials, Region, retry::RetryConfig},
    operation::create_queue::builders::CreateQueueFluentBuilder,
    types::{Message, QueueAttributeName as Attribute},
};
use rustack_sqs_core::{config::SqsConfig, handler::RustackSqsHandler, provider::RustackSqs};
use rustack_sqs_http::service::{SqsHttpConfig, SqsHttpService};
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::loopback;

pub const REGION: &str = "us-east-1";
pub(crate) const ACCOUNT: &str = "000000000000";

/// Holds its messages in memory, takes bodies of up to 256 KiB, and stops when dropped.
pub struct Sqs {
    endpoint: String,
    client: Client,
    _server: AbortOnDropHandle<()>,
}

/// The URLs of a queue and of the dead-letter queue that its redrive policy names.
#[derive(Clone, Debug)]
pub struct QueuePair {
    pub source: String,
    pub dlq: String,
}

/// A plain-HTTP client with dummy credentials. It never retries, so one call is one request.
pub fn client_for(endpoint: &str) -> Client {
    let config = Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .endpoint_url(endpoint)
        .region(Region::from_static(REGION))
        .credentials_provider(Credentials::new("dummy", "dummy", None, None, "sandbox"))
        .retry_config(RetryConfig::disabled())
        // The default client loads the system's TLS roots and follows HTTP_PROXY.
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .build();
    Client::from_conf(config)
}

impl Sqs {
    pub const REGION: &str = REGION;

    pub async fn start() -> Result<Sqs> {
        let (listener, address) = loopback::bind().await?;
        let queues = RustackSqs::new(SqsConfig {
            skip_signature_validation: true,
            default_region: REGION.into(),
            account_id: ACCOUNT.into(),
            host: address.ip().to_string(),
            port: address.port(),
        });
        let handler = Arc::new(RustackSqsHandler::new(Arc::new(queues)));
        let service = SqsHttpService::new(handler, SqsHttpConfig::default());
        let endpoint = format!("http://{address}");
        Ok(Sqs {
            client: client_for(&endpoint),
            endpoint,
            _server: loopback::serve(listener, service),
        })
    }

    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Creates `NAME` and `NAME-dlq`, or for a FIFO pair `NAME.fifo` and `NAME-dlq.fifo`.
    pub async fn create_pair(
        &self,
        name: &str,
        visibility_seconds: u32,
        max_receive_count: u32,
    ) -> Result<QueuePair> {
        let dlq_name = match name.strip_suffix(".fifo") {
            Some(stem) => format!("{stem}-dlq.fifo"),
            None => format!("{name}-dlq"),
        };
        let redrive_policy = json!({
            "deadLetterTargetArn": format!("arn:aws:sqs:{REGION}:{ACCOUNT}:{dlq_name}"),
            "maxReceiveCount": max_receive_count,
        });
        let source = self
            .client
            .create_queue()
            .attributes(Attribute::VisibilityTimeout, visibility_seconds.to_string())
            .attributes(Attribute::RedrivePolicy, redrive_policy.to_string());
        Ok(QueuePair {
            dlq: create(self.client.create_queue(), &dlq_name).await?,
            source: create(source, name).await?,
        })
    }

    /// Counts visible, in-flight and delayed messages.
    pub async fn depth(&self, url: &str) -> Result<u64> {
        depth(&self.client, url).await
    }
}

pub(crate) async fn depth(client: &Client, url: &str) -> Result<u64> {
    let reply = client
        .get_queue_attributes()
        .queue_url(url)
        .attribute_names(Attribute::ApproximateNumberOfMessages)
        .attribute_names(Attribute::ApproximateNumberOfMessagesNotVisible)
        .attribute_names(Attribute::ApproximateNumberOfMessagesDelayed)
        .send()
        .await
        .with_context(|| format!("cannot read the depth of {url}"))?;
    let counts = reply.attributes.unwrap_or_default().into_values();
    counts.map(|count| Ok(count.parse::<u64>()?)).sum()
}

pub(crate) async fn url_of(client: &Client, arn: &str) -> Result<String> {
    let name = arn
        .strip_prefix(&format!("arn:aws:sqs:{REGION}:{ACCOUNT}:"))
        .with_context(|| format!("{arn} is no queue of the sandbox"))?;
    let reply = client.get_queue_url().queue_name(name).send().await?;
    reply.queue_url.context("the emulator named no queue URL")
}

/// Makes a received message visible again.
pub(crate) async fn release(client: &Client, url: &str, message: &Message) -> Result<()> {
    client
        .change_message_visibility()
        .queue_url(url)
        .set_receipt_handle(message.receipt_handle.clone())
        .visibility_timeout(0)
        .send()
        .await?;
    Ok(())
}

async fn create(mut request: CreateQueueFluentBuilder, name: &str) -> Result<String> {
    if name.ends_with(".fifo") {
        request = request.attributes(Attribute::FifoQueue, "true");
    }
    let reply = request.queue_name(name).send().await;
    let reply = reply.with_context(|| format!("cannot create the queue {name}"))?;
    reply.queue_url.context("the emulator named no queue URL")
}
