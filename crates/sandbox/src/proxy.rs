//! A proxy that makes AWS fail in the ways that no emulator does.

mod fault;

use std::{
    collections::{HashMap, VecDeque},
    future::pending,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::{Result, bail};
use http::Request;
use http_body_util::BodyExt;
use hyper::{body::Incoming, service::service_fn};
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    exchange::{Call, Upstream},
    loopback,
    protocol::{Reply, Service},
};
pub use fault::Fault;

/// Passes calls on unchanged until told otherwise, and stops when dropped.
pub struct Proxy {
    endpoint: String,
    relay: Arc<Relay>,
    _server: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn start(upstream: &str) -> Result<Proxy> {
        let relay = Arc::new(Relay {
            upstream: Upstream::new(upstream)?,
            script: Mutex::default(),
        });
        let service = service_fn({
            let relay = relay.clone();
            move |request| relay.clone().answer(request)
        });
        let (listener, address) = loopback::bind().await?;
        Ok(Proxy {
            endpoint: format!("http://{address}"),
            relay,
            _server: loopback::serve(listener, service),
        })
    }

    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// Spoils the next `times` calls of an action such as `SendMessageBatch`, `Invoke` or
    /// `GetMetricStatistics`, after any faults already waiting for it. `usize::MAX` means always.
    ///
    /// # Panics
    /// If the fault is about batch entries and the action has none.
    pub fn inject(&self, action: &str, fault: Fault, times: usize) {
        let needs_batch = matches!(fault, Fault::FailFirstEntry { .. } | Fault::PretendSuccess);
        assert!(
            !needs_batch || action.ends_with("Batch"),
            "{fault:?} needs a batch action, not {action}"
        );
        if times > 0 {
            let mut script = self.relay.script();
            script
                .faults
                .entry(action.into())
                .or_default()
                .push_back((fault, times));
        }
    }

    /// Adds this round trip to every call from now on.
    pub fn delay(&self, round_trip: Duration) {
        self.relay.script().round_trip = round_trip;
    }

    /// Makes these messages look as if they had been sent, and first received, this much earlier.
    pub fn backdate(&self, ids: &[String], by: Duration) {
        let ages = ids.iter().map(|id| (id.clone(), by));
        self.relay.script().backdated.extend(ages);
    }

    /// Forgets the waiting faults. Held calls stay held, and the counts stay as they are.
    pub fn clear(&self) {
        self.relay.script().faults.clear();
    }

    /// How many faults have fired. One that forwards its call counts once the upstream has answered.
    pub fn hits(&self) -> usize {
        self.relay.script().hits
    }

    /// How many calls of an action have arrived, spoilt or not.
    pub fn calls(&self, action: &str) -> usize {
        self.relay.script().calls.get(action).copied().unwrap_or(0)
    }

    pub fn all_calls(&self) -> usize {
        self.relay.script().calls.values().sum()
    }
}

#[derive(Default)]
struct Script {
    faults: HashMap<String, VecDeque<(Fault, usize)>>,
    calls: HashMap<String, usize>,
    hits: usize,
    round_trip: Duration,
    backdated: HashMap<String, Duration>,
}

impl Script {
    fn backdate(&self, received: &mut Value) {
        for message in received
            .get_mut("Messages")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            let id = message["MessageId"].as_str();
            let Some(by) = id.and_then(|id| self.backdated.get(id)) else {
                continue;
            };
            for name in ["SentTimestamp", "ApproximateFirstReceiveTimestamp"] {
                let at = message["Attributes"][name].as_str();
                if let Some(at) = at.and_then(|at| at.parse::<u128>().ok()) {
                    message["Attributes"][name] = (at - by.as_millis()).to_string().into();
                }
            }
        }
    }

    fn admit(&mut self, action: &str) -> Option<Fault> {
        *self.calls.entry(action.into()).or_default() += 1;
        let waiting = self.faults.get_mut(action)?;
        let (fault, times) = waiting.pop_front()?;
        if times > 1 {
            waiting.push_front((fault, times - 1));
        }
        Some(fault)
    }
}

struct Relay {
    upstream: Upstream,
    script: Mutex<Script>,
}

impl Relay {
    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn pass_on(&self, call: Call) -> Result<Reply> {
        let is_receive = call.action() == "ReceiveMessage";
        let reply = self.upstream.forward(call).await?;
        if !is_receive || !reply.status().is_success() || self.script().backdated.is_empty() {
            return Ok(reply);
        }
        let mut received = serde_json::from_slice(&reply.into_body().collect().await?.to_bytes())?;
        self.script().backdate(&mut received);
        Service::Sqs.reply(&received)
    }

    /// On an error, hyper drops the connection without a reply.
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply> {
        let call = Call::read(request).await?;
        let round_trip = self.script().round_trip;
        if !round_trip.is_zero() {
            tokio::time::sleep(round_trip).await;
        }
        let Some(fault) = self.script().admit(call.action()) else {
            return self.pass_on(call).await;
        };
        let reply = fault.apply(call, &self.upstream).await?;
        self.script().hits += 1;
        match (reply, fault) {
            (Some(reply), _) => Ok(reply),
            (None, Fault::LoseReply) => bail!("the reply is lost"),
            (None, _) => pending().await,
        }
    }
}
