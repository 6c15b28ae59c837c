//! Which classes take the place of which, when stored messages are read in a new way.

use nixie_domain::ClassId;
use sqlx::{PgConnection, query_file, query_file_scalar, query_scalar};
use time::OffsetDateTime;

use super::{arrivals::StoredArrival, class_rows, regroupings};
use crate::{
    Result,
    classes::grouping::Classification,
    foundation::queues::{LockedQueue, QueueId},
};

#[derive(sqlx::Type)]
#[sqlx(type_name = "reread_arrival")]
struct RereadArrival {
    id: i64,
    /// As it would be without rules.
    fingerprint: String,
    rule_id: Option<i64>,
    format: String,
    has_error: bool,
}

/// Arrivals whose causes are what they were, so that only a new reading can have changed their fingerprints.
pub struct Rereading {
    queue: QueueId,
    /// When the reading changed.
    pub since: OffsetDateTime,
    arrivals: Vec<RereadArrival>,
}

pub struct Succession {
    pub class: ClassId,
    pub successor: ClassId,
    /// Whether `class` is merged into another, or another into it.
    pub is_in_a_merge: bool,
}

impl Rereading {
    /// None unless some of the queue's messages are as an earlier edition read them.
    pub async fn of(
        db: &mut PgConnection,
        queue: QueueId,
        classified: &[(StoredArrival, Classification)],
    ) -> Result<Option<Self>> {
        let Some(since) = regroupings::outdated_since(db, queue).await? else {
            return Ok(None);
        };
        let reported = Vec::from_iter(classified.iter().filter_map(|one| deciding_report(&one.1)));
        let just_reported = query_scalar!(
            "SELECT id FROM failures WHERE id = ANY($1) AND pending",
            &reported
        );
        let just_reported = just_reported.fetch_all(db).await?;

        let mut arrivals = vec![];
        for (arrival, classification) in classified {
            let has_new_cause =
                deciding_report(classification).is_some_and(|id| just_reported.contains(&id));
            if has_new_cause || !arrival.has_own_class(classification) {
                continue;
            }
            let cause = &classification.cause;
            let fingerprint = cause.ruled_out.as_ref().unwrap_or(&cause.fingerprint);
            arrivals.push(RereadArrival {
                id: arrival.id,
                fingerprint: fingerprint.clone(),
                rule_id: cause.rule.map(|rule| rule.0),
                format: cause.format.into(),
                has_error: cause.has_error,
            });
        }
        Ok(Some(Self {
            queue,
            since,
            arrivals,
        }))
    }

    /// Gives whether a rule has gained a fingerprint, so that these arrivals must be classified again.
    pub async fn extend_rules(&self, db: &mut LockedQueue) -> Result<bool> {
        let arrivals = self.arrivals.as_slice();
        let extended = query_file!(
            "src/classes/grouping/sql/successions_extend_rules.sql",
            arrivals as _,
        );
        let has_gained = extended.execute(&mut **db).await?.rows_affected() > 0;
        if has_gained {
            regroupings::ask_for_another_pass(db, self.queue).await?;
        }
        Ok(has_gained)
    }

    /// Comes before `rename_classes`, which drops the old fingerprints.
    pub async fn extend_holds(&self, db: &mut LockedQueue) -> Result<()> {
        let arrivals = self.arrivals.as_slice();
        let extended = query_file!(
            "src/classes/grouping/sql/successions_extend_holds.sql",
            self.queue.0,
            arrivals as _,
            self.since,
        );
        if extended.execute(&mut **db).await?.rows_affected() > 0 {
            regroupings::ask_for_another_pass(db, self.queue).await?;
        }
        Ok(())
    }

    /// A class that takes its messages' new fingerprint keeps its id, and with that all that was said of it.
    pub async fn rename_classes(&self, db: &mut LockedQueue) -> Result<()> {
        let arrivals = self.arrivals.as_slice();
        let renamed = query_file_scalar!(
            "src/classes/grouping/sql/successions_rename.sql",
            self.queue.0,
            arrivals as _,
        );
        let renamed = renamed.fetch_all(&mut **db).await?;
        class_rows::give_neutral_titles(db, &renamed).await
    }

    /// Gives the successions that this regrouping had not met. The arrivals must still be in their old classes.
    pub async fn record(&self, db: &mut LockedQueue) -> Result<Vec<Succession>> {
        let arrivals = self.arrivals.as_slice();
        let rows = query_file!(
            "src/classes/grouping/sql/successions_record.sql",
            self.queue.0,
            arrivals as _,
            self.since,
        );
        let successions = rows.map(|row| Succession {
            class: ClassId(row.class),
            successor: ClassId(row.successor),
            is_in_a_merge: row.is_in_a_merge,
        });
        Ok(successions.fetch_all(&mut **db).await?)
    }
}

/// The reported failure that gives an arrival its cause.
fn deciding_report(classification: &Classification) -> Option<i64> {
    let failure = classification.failure.as_ref()?;
    (!classification.reading.names_its_cause()).then_some(failure.id)
}

/// An alert or a note may still name a class that is empty now, and a merge may have made it another's root.
pub async fn take_titles(db: &mut LockedQueue, queue: QueueId) -> Result<()> {
    query_file!(
        "src/classes/grouping/sql/successions_take_titles.sql",
        queue.0
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}
