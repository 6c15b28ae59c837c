//! The shop's producers: a backlog that mostly fails, then a trickle that mostly does not.

use std::{iter::repeat_n, ops::Range, time::Duration};

use anyhow::Result;
use aws_sdk_sqs::Client;
use fastrand::Rng;

use super::{
    emails,
    message::send,
    order::{Order, Snag},
    orders, payments,
};

const BACKLOG: Range<u32> = 48_000..48_340;
const TRICKLE: Range<u32> = BACKLOG.end..48_600;
const TRICKLE_PAUSE: Duration = Duration::from_secs(2);
const TRICKLE_FAILS_ONE_IN: u32 = 4;
/// The order that the demo's story follows.
const FEATURED_ORDER: u32 = 48_113;

/// How many orders in the backlog have each snag.
const SNAGS: [(Snag, usize); 7] = [
    (Snag::NeedsSalesTax, 120),
    (Snag::GuestCheckout, 40),
    (Snag::Truncated, 6),
    (Snag::Refunded, 36),
    (Snag::Disputed, 18),
    (Snag::Untracked, 52),
    (Snag::WantsInvoice, 28),
];

/// Holds the URLs of the source queues.
pub struct Traffic {
    pub client: Client,
    pub orders: String,
    pub payments: String,
    pub emails: String,
}

impl Traffic {
    pub async fn run(self) {
        if let Err(error) = self.produce().await {
            tracing::warn!("the shop stopped taking orders: {error:#}");
        }
    }

    async fn produce(&self) -> Result<()> {
        let mut rng = Rng::with_seed(FEATURED_ORDER.into());
        self.publish(&backlog(&mut rng)).await?;
        let snags: Vec<_> = snags().collect();
        for id in TRICKLE {
            tokio::time::sleep(TRICKLE_PAUSE).await;
            let snag = rng
                .choice(&snags)
                .filter(|_| id.is_multiple_of(TRICKLE_FAILS_ONE_IN));
            self.publish(&[Order::new(id, snag.copied())]).await?;
        }
        Ok(())
    }

    async fn publish(&self, placed: &[Order]) -> Result<()> {
        let accepted = || placed.iter().filter(|order| order.passes_checkout());
        let payments: Vec<_> = accepted().flat_map(payments::events).collect();
        let orders: Vec<_> = placed.iter().map(orders::placed).collect();
        let emails: Vec<_> = accepted().map(emails::requested).collect();
        // Payments go first because their failures are retried for some seconds before they are moved.
        send(&self.client, &self.payments, &payments).await?;
        send(&self.client, &self.orders, &orders).await?;
        send(&self.client, &self.emails, &emails).await
    }
}

fn snags() -> impl Iterator<Item = Snag> {
    SNAGS
        .into_iter()
        .flat_map(|(snag, count)| repeat_n(snag, count))
}

fn backlog(rng: &mut Rng) -> Vec<Order> {
    let mut snags: Vec<_> = snags().map(Some).collect();
    snags.resize(BACKLOG.len(), None);
    // The first snag is the tax outage, which is kept back for the featured order.
    rng.shuffle(&mut snags[1..]);
    snags.swap(0, (FEATURED_ORDER - BACKLOG.start) as usize);
    BACKLOG
        .zip(snags)
        .map(|(id, snag)| Order::new(id, snag))
        .collect()
}
