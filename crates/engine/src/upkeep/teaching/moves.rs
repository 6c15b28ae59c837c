//! Where messages would go, if they were read another way.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use nixie_domain::ResultingClass;
use sqlx::{PgConnection, query};

use crate::{
    Result,
    classes::grouping::{Classification, store::arrivals::StoredArrival},
    foundation::queues::QueueId,
};

/// For each fingerprint, its title and the present class of each message that would have it.
#[derive(Default)]
pub struct Moves(BTreeMap<String, (String, Vec<i64>)>);

impl Moves {
    pub fn add(&mut self, classified: Vec<(StoredArrival, Classification)>) {
        for (arrival, classification) in classified {
            if arrival.is_deciding && !arrival.is_raw {
                let cause = classification.cause;
                let entry = self.0.entry(cause.fingerprint);
                let (_, classes) = entry.or_insert((cause.title, vec![]));
                classes.push(arrival.class);
            }
        }
    }

    /// The classes that would gain messages, with how many. The largest is first.
    pub async fn classes(
        self,
        db: &mut PgConnection,
        queue: QueueId,
    ) -> Result<Vec<ResultingClass>> {
        let fingerprints = Vec::from_iter(self.0.keys().cloned());
        let rows = query!(
            r#"SELECT fingerprint, coalesce(root_id, id) AS "class!" FROM classes
               WHERE queue_id = $1 AND fingerprint = ANY($2)"#,
            queue.0,
            &fingerprints,
        );
        let rows = rows.fetch_all(db).await?.into_iter();
        let known: HashMap<_, _> = rows.map(|row| (row.fingerprint, row.class)).collect();
        let gains = self.0.into_iter().map(|(fingerprint, (title, present))| {
            let own = known.get(&fingerprint);
            let moving = present.iter().filter(|&class| Some(class) != own);
            ResultingClass {
                title,
                messages: moving.count() as i64,
            }
        });
        let mut classes = Vec::from_iter(gains.filter(|class| class.messages > 0));
        classes.sort_by_key(|class| Reverse(class.messages));
        Ok(classes)
    }
}
