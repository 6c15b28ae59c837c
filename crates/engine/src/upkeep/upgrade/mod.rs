//! Sealing a database that an earlier release left readable. Migrations have no key, so this does what they cannot.
//! Each batch commits on its own, and a restart goes on with what is left.

mod ids;
mod store;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use sqlx::{Connection, PgConnection};

use crate::{
    Result,
    classes::grouping::keyed_fingerprint,
    foundation::{
        access::Scope,
        database::{Database, column},
        keys::Keyring,
        queues::{self, LockedQueue},
    },
    messages::{business_keys, index, key_lists},
    upkeep::{key_rotation, regrouping::Regrouper},
};

const REPORT_EVERY: Duration = Duration::from_secs(5);

pub struct Upgrade {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl Upgrade {
    /// Search would miss the messages that this has yet to read, so nothing is served before it is over.
    pub async fn run(&self) -> Result<()> {
        if !store::is_due(&mut *self.db.pool().acquire().await?).await? {
            return Ok(());
        }
        let mut own = self.db.connect_alone().await?;
        while store::is_due(&mut own).await? {
            if store::try_lock(&mut own).await? {
                self.convert(&mut own).await?;
            } else {
                tracing::info!("upgrade: waiting for another process to finish it");
                tokio::time::sleep(REPORT_EVERY).await;
            }
        }
        Ok(own.close().await?)
    }

    async fn convert(&self, own: &mut PgConnection) -> Result<()> {
        tracing::info!("upgrade: sealing what is stored");
        while self.key_some_fingerprints().await? {}
        self.key_ids().await?;
        self.read_messages_again().await?;
        let mut reached = Some(0);
        while let Some(after) = reached {
            reached = self.index_unreadable_arrivals(after).await?;
        }
        while key_lists::upgrade_some(&self.db).await? {}
        key_rotation::seal_unsealed_text(&self.db).await?;
        store::until_open_transactions_end(own).await?;
        let mut tables = key_rotation::tables_with_sealed_text(own).await?;
        tables.push(ids::UNKEYED_ALIASES.into());
        for table in tables {
            tracing::info!(table, "upgrade: clearing old rows off the disk");
            store::rewrite(own, &table).await?;
        }
        store::finish(own).await?;
        tracing::info!("upgrade: finished");
        Ok(())
    }

    async fn lock_queues(&self) -> Result<LockedQueue> {
        queues::lock_all(self.db.write().await?, &Scope::everything()).await
    }

    async fn key_some_fingerprints(&self) -> Result<bool> {
        let mut tx = self.lock_queues().await?;
        let (ids, plain) = store::unkeyed_fingerprints(&mut tx).await?;
        let keyed = plain.iter().map(|it| keyed_fingerprint(&self.keys, it));
        store::set_fingerprints(&mut tx, &ids, &Vec::from_iter(keyed)).await?;
        tx.commit().await?;
        Ok(!ids.is_empty())
    }

    async fn key_ids(&self) -> Result<()> {
        let (mut failure, mut arrival, mut send) = (Some(0), Some(0), Some((0, 0)));
        while failure.is_some() || arrival.is_some() || send.is_some() {
            let mut tx = self.lock_queues().await?;
            if let Some(after) = failure {
                failure = ids::key_failures(&mut tx, &self.keys, after).await?;
            }
            if let Some(after) = arrival {
                arrival = ids::key_aliases(&mut tx, &self.keys, after).await?;
            }
            if let Some(after) = send {
                send = ids::key_sends(&mut tx, &self.keys, after).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    async fn read_messages_again(&self) -> Result<()> {
        let regrouper = Regrouper {
            db: self.db.clone(),
            keys: self.keys.clone(),
        };
        let mut reported = Instant::now();
        while regrouper.regroup_some().await? {
            if reported.elapsed() > REPORT_EVERY {
                let (done, total) = store::progress(&mut *self.db.read().await?).await?;
                tracing::info!(done, total, "upgrade: reading messages");
                reported = Instant::now();
            }
        }
        Ok(())
    }

    /// An expired, erased or damaged arrival is found by its SQS id, and by the keys that it has kept.
    /// Gives the last one that this batch reached.
    async fn index_unreadable_arrivals(&self, after: i64) -> Result<Option<i64>> {
        let mut tx = self.lock_queues().await?;
        let arrivals = store::unindexed(&mut tx, after).await?;
        let (mut terms, mut key_digests) = (vec![], vec![]);
        for arrival in &arrivals {
            let kept = business_keys::open(arrival.business_keys.as_deref());
            let kept = Vec::from_iter(kept.into_iter().map(|key| (key.pointer, key.value)));
            key_digests.push(business_keys::digests(&self.keys, &kept));
            let values = kept.iter().map(|(_, value)| value.as_str());
            terms.push(index::identifying_terms(&arrival.sqs_message_id, values));
        }
        let entries = arrivals.iter().zip(&terms);
        let entries = entries.map(|(arrival, terms)| index::Entry {
            arrival: arrival.id,
            message: arrival.message_id,
            terms,
        });
        let blocks = index::add(&mut tx, &Vec::from_iter(entries)).await?;
        let ids = column(&arrivals, |arrival| arrival.id);
        let id_digests = column(&arrivals, |arrival| {
            self.keys.id_digest(&arrival.sqs_message_id)
        });
        store::set_indexed(&mut tx, &ids, &blocks, &id_digests, &key_digests).await?;
        tx.commit().await?;
        Ok(arrivals.last().map(|arrival| arrival.id))
    }
}
