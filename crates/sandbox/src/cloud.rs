//! One endpoint for SQS, Lambda, S3, STS, CloudWatch and its Logs, which answers what the emulator cannot.

mod accounts;
mod alarms;
mod buckets;
mod counts;
mod functions;
mod logs;
mod mappings;
mod metrics;
mod move_task;
mod moves;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime},
};

use anyhow::Result;
use http::Request;
use hyper::{body::Incoming, service::service_fn};
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Sqs,
    exchange::{Call, Upstream},
    loopback,
    protocol::{Refusal, Reply, Service},
};
use accounts::Accounts;
use alarms::Alarms;
use buckets::Buckets;
pub use counts::Counts;
use counts::PinnedCounts;
use functions::Functions;
use logs::Logs;
use mappings::Mappings;
use metrics::Metrics;
use moves::Moves;

/// Passes ordinary SQS calls on. It stops, and its move tasks with it, when dropped.
pub struct Cloud {
    endpoint: String,
    services: Arc<Services>,
    _server: AbortOnDropHandle<()>,
}

impl Cloud {
    pub async fn start(sqs: &Sqs) -> Result<Cloud> {
        let services = Arc::new(Services {
            sqs: Upstream::new(sqs.endpoint())?,
            moves: Moves::new(sqs.client().clone()),
            accounts: Accounts::default(),
            alarms: Alarms::default(),
            buckets: Buckets::default(),
            counts: PinnedCounts::default(),
            functions: Functions::default(),
            mappings: Mappings::default(),
            metrics: Metrics::default(),
            logs: Logs::default(),
        });
        let service = service_fn({
            let services = services.clone();
            move |request| services.clone().answer(request)
        });
        let (listener, address) = loopback::bind().await?;
        Ok(Cloud {
            endpoint: format!("http://{address}"),
            services,
            _server: loopback::serve(listener, service),
        })
    }

    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// An `Err` from the handler is a function error. Adding a name again replaces only its handler.
    pub fn add_function(
        &self,
        name: &str,
        handler: impl Fn(&str) -> Result<String, String> + Send + Sync + 'static,
    ) {
        self.services.functions.add(name, Arc::new(handler));
    }

    /// The exact payloads, oldest first. One counts from the moment that the function starts.
    pub fn invocations(&self, name: &str) -> Vec<String> {
        self.services.functions.invocations(name)
    }

    /// How long later invocations wait before their handler runs.
    pub fn set_function_time(&self, name: &str, time: Duration) {
        self.services.functions.set_time(name, time);
    }

    /// Sets the datapoint of `ApproximateAgeOfOldestMessage` at one time. Those at other times stay.
    pub fn set_oldest_age(&self, queue_name: &str, at: SystemTime, seconds: f64) {
        let metric = "ApproximateAgeOfOldestMessage";
        self.services.metrics.set(queue_name, metric, at, seconds);
    }

    /// The same for `NumberOfMessagesDeleted`.
    pub fn set_deleted(&self, queue_name: &str, at: SystemTime, messages: u32) {
        let metric = "NumberOfMessagesDeleted";
        self.services
            .metrics
            .set(queue_name, metric, at, messages.into());
    }

    /// The queue shows these counts, whatever it holds, until they are unpinned.
    pub fn pin_counts(&self, queue_name: &str, counts: Counts) {
        self.services.counts.pin(queue_name, counts);
    }

    pub fn unpin_counts(&self, queue_name: &str) {
        self.services.counts.unpin(queue_name);
    }

    /// Move tasks are listed as having moved this many fewer than they have.
    pub fn undercount_moves(&self, messages: u64) {
        self.services.moves.undercount(messages);
    }

    /// A metric or composite alarm, with the fields that `DescribeAlarms` gives it.
    pub fn add_alarm(&self, alarm: Value) {
        self.services.alarms.add(alarm);
    }

    /// An alarm that tells an SNS topic when a queue's metric rises.
    pub fn add_queue_alarm(&self, queue_name: &str, metric: &str) {
        self.add_alarm(alarms::on_queue(queue_name, metric));
    }

    /// Each datum of `PutMetricData` as its namespace, name and dimensions joined by `/`, with its value.
    pub fn published(&self) -> Vec<(String, f64)> {
        self.services.metrics.published()
    }

    /// An event source mapping, with the fields that `ListEventSourceMappings` gives it, and its function's timeout.
    pub fn add_mapping(&self, mapping: Value, timeout_seconds: u32) {
        self.services.mappings.add(mapping, timeout_seconds);
    }

    /// The `LoggingConfig.LogGroup` of a function that has a mapping.
    pub fn set_log_group(&self, function: &str, group: &str) {
        self.services.mappings.set_log_group(function, group);
    }

    /// Another emulator, which answers the SQS calls that are made in this region under this role, and no others.
    pub fn add_account(
        &self,
        role: &str,
        external_id: &str,
        region: &str,
        sqs: &Sqs,
    ) -> Result<()> {
        self.services
            .accounts
            .add(role, external_id, region, Upstream::new(sqs.endpoint())?);
        Ok(())
    }

    /// Adds an event, and its log group if that is new.
    pub fn log(&self, group: &str, stream: &str, at: SystemTime, text: &str) {
        self.services.logs.add(group, stream, at, text);
    }

    /// How many events have been handed out, repeats included.
    pub fn log_events_served(&self) -> usize {
        self.services.logs.served()
    }

    /// Every paging token given so far is refused from now on, as after 24 hours.
    pub fn expire_log_tokens(&self) {
        self.services.logs.expire_tokens();
    }

    /// An empty bucket, which redirects a call that is signed for another region.
    pub fn add_bucket(&self, name: &str, region: &str) {
        self.services.buckets.add(name, region);
    }

    pub fn put_object(&self, bucket: &str, key: &str, bytes: impl Into<Vec<u8>>) {
        let bytes: Vec<u8> = bytes.into();
        self.services.buckets.change(bucket, |bucket| {
            bucket.objects.insert(key.into(), bytes.into());
        });
    }

    pub fn delete_object(&self, bucket: &str, key: &str) {
        self.services.buckets.change(bucket, |bucket| {
            bucket.objects.remove(key);
        });
    }

    /// From now on a missing object is a 403, as for a caller without `s3:ListBucket`.
    pub fn forbid_listing(&self, bucket: &str) {
        self.services.buckets.change(bucket, |bucket| {
            bucket.may_be_listed = false;
        });
    }
}

struct Services {
    sqs: Upstream,
    moves: Moves,
    accounts: Accounts,
    alarms: Alarms,
    buckets: Buckets,
    counts: PinnedCounts,
    functions: Functions,
    mappings: Mappings,
    metrics: Metrics,
    logs: Logs,
}

impl Services {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply> {
        let call = Call::read(request).await?;
        let service = call.service();
        self.route(call).await.or_else(|error| {
            let internal = |error| Refusal::internal(service, format!("{error:#}"));
            service.refuse(error.downcast().unwrap_or_else(internal))
        })
    }

    async fn route(&self, call: Call) -> Result<Reply> {
        match (call.service(), call.action()) {
            (Service::Sqs, "StartMessageMoveTask") => self.moves.start(&call).await,
            (Service::Sqs, "ListMessageMoveTasks") => self.moves.list(&call).await,
            (Service::Sqs, "CancelMessageMoveTask") => self.moves.cancel(&call),
            (Service::Sqs, action) => {
                let account = self.accounts.of(&call);
                let sqs = account.as_deref().unwrap_or(&self.sqs);
                match action {
                    "GetQueueAttributes" => self.counts.attributes(call, sqs).await,
                    _ => sqs.forward(call).await,
                }
            }
            (Service::Sts, _) => self.accounts.assume(&call),
            (Service::Lambda, "Invoke") => self.functions.invoke(&call).await,
            (Service::Lambda, "ListEventSourceMappings") => self.mappings.list(&call),
            (Service::Lambda, "GetFunctionConfiguration") => self.mappings.configuration(&call),
            (Service::CloudWatch, "DescribeAlarms") => self.alarms.describe(&call),
            (Service::CloudWatch, "PutMetricData") => self.metrics.put(&call),
            (Service::CloudWatch, "GetMetricStatistics") => self.metrics.statistics(&call),
            (Service::Logs, "FilterLogEvents") => self.logs.filter(&call),
            (Service::S3, "GetObject" | "HeadObject") => self.buckets.get(&call),
            (Service::CloudWatch | Service::Lambda | Service::Logs | Service::S3, action) => {
                let message = format!("The sandbox does not implement {action}.");
                Err(Refusal::bad_request("InvalidAction", message).into())
            }
        }
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
