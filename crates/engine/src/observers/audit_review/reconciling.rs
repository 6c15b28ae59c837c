//! Showing that what was taken in is all accounted for.

use std::pin::pin;

use futures::TryStreamExt;
use nixie_domain::{
    Action, Actor, Counts, Discrepancy, Interval, MessageId, MessageState, QueuePeriod,
    Reconciliation, Subject, number,
};

use super::{
    AuditReview,
    store::ledger::{self, LedgerEntry},
};
use crate::{Result, foundation::queues};

const LISTED: usize = 1000;

impl AuditReview {
    pub async fn reconcile(&self, actor: &Actor, inquiry: &QueuePeriod) -> Result<Reconciliation> {
        self.db
            .authorize(
                actor,
                Action::ReadAudit,
                &Subject::Queue(inquiry.queue.clone()),
            )
            .await?;
        let interval = Interval::parse(inquiry.from.as_deref(), inquiry.until.as_deref())?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_of(&mut tx, &inquiry.queue).await?;
        let mut found = Reconciliation {
            taken_in: 0,
            counts: Counts::default(),
            differing: 0,
            differences: vec![],
        };

        // A message that has gone without a trace shows only here.
        let (counters, rows) = ledger::counters_and_rows(&mut tx, queue).await?;
        for &state in MessageState::ALL {
            let stored = rows
                .iter()
                .find(|(each, _)| *each == state)
                .map_or(0, |(_, rows)| *rows);
            if stored != counters.of(state) {
                let why = format!(
                    "Over all time, the queue's counter says {} {state}, and it has {}.",
                    number(counters.of(state)),
                    number(stored)
                );
                note(&mut found, None, why);
            }
        }

        let mut entries = pin!(ledger::entries(&mut tx, queue, interval));
        while let Some(entry) = entries.try_next().await? {
            found.taken_in += i64::from(entry.has_arrival);
            entry
                .state
                .into_iter()
                .for_each(|state| found.counts.add(state));
            if let Some(why) = difference(&entry) {
                note(&mut found, Some(MessageId(entry.id)), why);
            }
        }
        found
            .differences
            .sort_by_key(|difference| difference.message);
        Ok(found)
    }
}

fn note(found: &mut Reconciliation, message: Option<MessageId>, why: String) {
    found.differing += 1;
    if found.differences.len() < LISTED {
        found.differences.push(Discrepancy { message, why });
    }
}

fn difference(entry: &LedgerEntry) -> Option<String> {
    Some(match entry.state {
        None => "It was taken in, and is in no state.".into(),
        Some(state) if !entry.has_arrival => {
            format!("It is {state}, and its arrival is not stored.")
        }
        Some(state) if state != entry.by_records => format!(
            "It is marked {state}, and its sends and events make it {}.",
            entry.by_records
        ),
        Some(_) if entry.is_sent_off_record => {
            "It is marked as sent, and no stage in the audit trail sent it.".into()
        }
        Some(_) if entry.lacks_bytes => {
            "Its bytes are gone, and it has neither expired nor been erased.".into()
        }
        Some(_) => return None,
    })
}
