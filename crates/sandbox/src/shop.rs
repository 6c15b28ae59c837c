//! The demo's shop: producers, and consumers that fail until their causes are fixed.

mod account;
mod causes;
mod consumer;
mod emails;
mod message;
mod order;
mod orders;
mod payments;
mod traffic;

use std::sync::Arc;

use anyhow::Result;
use tokio_util::task::AbortOnDropHandle;

use crate::{QueuePair, Sqs};
pub use causes::Cause;
use causes::Fixes;
use consumer::Consumer;
use traffic::Traffic;

/// As small as AWS advises, since on a busy queue Nixie watches a stage for at least these two multiplied.
const VISIBILITY_SECONDS: u32 = 1;
const MAX_RECEIVE_COUNT: u32 = 5;

/// Runs until it is closed or its last clone is dropped.
#[derive(Clone)]
pub struct Shop {
    queues: Arc<[ShopQueue]>,
    fixes: Arc<Fixes>,
    tasks: Arc<[AbortOnDropHandle<()>]>,
}

#[derive(Clone, Debug)]
pub struct ShopQueue {
    pub name: String,
    pub owner: String,
    pub pair: QueuePair,
    /// Has a consumer of its own, with the same handler and fixes, and no live traffic.
    pub staging: Option<QueuePair>,
    /// JSON Pointers into the payload.
    pub business_keys: Vec<String>,
}

impl Shop {
    /// Returns at once. About 300 dead letters follow within seconds, then a trickle.
    pub async fn open(sqs: &Sqs) -> Result<Shop> {
        let staging = create_pair(sqs, "orders-staging").await?;
        let orders = ShopQueue {
            staging: Some(staging.clone()),
            ..ShopQueue::create(sqs, "orders", "checkout").await?
        };
        let payments = ShopQueue::create(sqs, "payments.fifo", "payments").await?;
        let emails = ShopQueue::create(sqs, "emails", "growth").await?;

        let fixes = Arc::<Fixes>::default();
        let consumer = |pair: &QueuePair, handler| Consumer {
            client: sqs.client().clone(),
            pair: pair.clone(),
            fixes: fixes.clone(),
            handler,
            switched: false,
        };
        let checkout = Consumer {
            switched: true,
            ..consumer(&orders.pair, orders::HANDLER)
        };
        let traffic = Traffic {
            client: sqs.client().clone(),
            orders: orders.pair.source.clone(),
            payments: payments.pair.source.clone(),
            emails: emails.pair.source.clone(),
        };
        let tasks = [
            tokio::spawn(checkout.run()),
            tokio::spawn(consumer(&staging, orders::HANDLER).run()),
            tokio::spawn(consumer(&payments.pair, payments::HANDLER).run()),
            tokio::spawn(consumer(&emails.pair, emails::HANDLER).run()),
            tokio::spawn(traffic.run()),
        ];
        Ok(Shop {
            queues: [orders, payments, emails].into(),
            fixes,
            tasks: tasks.map(AbortOnDropHandle::new).into(),
        })
    }

    pub fn close(&self) {
        self.tasks.iter().for_each(AbortOnDropHandle::abort);
    }

    pub fn queues(&self) -> Vec<ShopQueue> {
        self.queues.to_vec()
    }

    /// The failures that can be fixed. The shop has others that cannot.
    pub fn causes(&self) -> Vec<Cause> {
        self.fixes.causes()
    }

    /// Returns false if no cause has this id.
    pub fn set_fixed(&self, id: &str, fixed: bool) -> bool {
        self.fixes.set(id, fixed)
    }
}

impl ShopQueue {
    async fn create(sqs: &Sqs, name: &str, owner: &str) -> Result<ShopQueue> {
        Ok(ShopQueue {
            name: name.trim_end_matches(".fifo").into(),
            owner: owner.into(),
            pair: create_pair(sqs, name).await?,
            staging: None,
            business_keys: vec!["/orderId".into()],
        })
    }
}

async fn create_pair(sqs: &Sqs, name: &str) -> Result<QueuePair> {
    sqs.create_pair(name, VISIBILITY_SECONDS, MAX_RECEIVE_COUNT)
        .await
}
