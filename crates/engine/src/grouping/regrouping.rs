//! Reading stored messages again, after a rule, a pointer or a reported failure has changed what they mean.

use std::time::{Duration, Instant};

use nixie_domain::{Action, Actor, Deed, Regrouping};
use sqlx::PgConnection;
use tokio_util::sync::CancellationToken;

use super::{
    Filing, Scheme, class_ids, moving, scheme_of,
    store::{
        arrivals::{self, Kept},
        classes, regroupings,
    },
};
use crate::{Engine, Error, Keyring, Result, alerts, audit, chore, failures, queues};

pub(super) const BATCH: i64 = 500;
/// How long one batch may keep intake waiting for the queue's lock.
const TURN: Duration = Duration::from_millis(250);

pub struct Refiled {
    /// How many of the given messages there was time for. At least one.
    pub messages: usize,
    pub moved: i64,
}

pub async fn run(engine: Engine, stop: CancellationToken) {
    chore::repeat("regroup", &stop, || engine.regroup_some()).await;
}

impl Engine {
    /// Starts over, if a regrouping is under way.
    pub async fn regroup(&self, actor: &Actor, name: &str) -> Result<Regrouping> {
        let subject = format!("queue/{name}");
        self.db
            .authorize(actor, Action::ManageRules, &subject)
            .await?;
        let mut tx = self.db.write().await?;
        let queue = queues::id_of(&mut tx, name).await?;
        queues::lock(&mut tx, queue).await?;
        let started = regroupings::start(&mut tx, queue).await?;
        audit::record(&mut tx, actor, Deed::Regroup {}, &subject, None).await?;
        tx.commit().await?;
        Ok(started)
    }

    /// None if the queue has never been regrouped.
    pub async fn regrouping(&self, actor: &Actor, name: &str) -> Result<Option<Regrouping>> {
        self.db
            .authorize(actor, Action::Read, &format!("queue/{name}"))
            .await?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_of(&mut tx, name).await?;
        regroupings::latest(&mut tx, queue).await
    }

    /// One batch for each queue that is being regrouped. False if there is none.
    async fn regroup_some(&self) -> Result<bool> {
        let unfinished = regroupings::unfinished(&mut *self.db.read().await?).await?;
        for &queue in &unfinished {
            let mut tx = self.db.write().await?;
            queues::lock(&mut tx, queue).await?;
            let Some(before) = regroupings::reached(&mut tx, queue).await? else {
                continue;
            };
            let messages = arrivals::newest_messages(&mut tx, queue, before, BATCH).await?;
            if messages.is_empty() {
                classes::wipe_outdated_titles(&mut tx, queue).await?;
                if regroupings::finish(&mut tx, queue).await? {
                    alerts::forget_titles(&mut tx, queue).await?;
                }
            } else {
                let refiled = refile(&mut tx, &self.keys, queue, &messages).await?;
                regroupings::advance(&mut tx, queue, &messages[..refiled.messages], refiled.moved)
                    .await?;
            }
            tx.commit().await?;
        }
        Ok(!unfinished.is_empty())
    }
}

/// Files the first of these messages again, and moves those whose class has changed. The queue must be locked.
pub async fn refile(
    db: &mut PgConnection,
    keys: &Keyring,
    queue: i32,
    messages: &[i64],
) -> Result<Refiled> {
    failures::hold_still(db).await?;
    let scheme = scheme_of(db, queue).await?;
    let (done, filed) = read_again(db, keys, &scheme, messages).await?;
    // A return that tells of no error stays in its message's class.
    let has_own_class =
        |(kept, filing): &(Kept, Filing)| kept.id == kept.message || filing.cause.has_error;
    let causes = filed
        .iter()
        .map(|one| has_own_class(one).then_some((queue, &one.1.cause, one.0.arrived_at)));
    let classes = class_ids(db, &causes.collect::<Vec<_>>()).await?;
    arrivals::update(db, &filed, &classes).await?;
    failures::mark_matched(
        db,
        filed
            .iter()
            .filter_map(|(_, filing)| filing.failure.as_ref()),
    )
    .await?;
    let moved = moving::follow_arrivals(db, &messages[..done]).await?;
    Ok(Refiled {
        messages: done,
        moved,
    })
}

/// Every arrival of as many of the messages as fit into one turn, and how many messages that is.
pub(super) async fn read_again(
    db: &mut PgConnection,
    keys: &Keyring,
    scheme: &Scheme,
    messages: &[i64],
) -> Result<(usize, Vec<(Kept, Filing)>)> {
    let kept = arrivals::of_messages(db, messages).await?;
    let names: Vec<_> = kept
        .iter()
        .map(|(kept, sealed)| {
            (
                kept.queue,
                sealed.sqs_message_id.as_str(),
                &kept.aliases[..],
            )
        })
        .collect();
    let mut failures = failures::of_arrivals(db, &names).await?.into_iter();
    let (started, mut done, mut filed) = (Instant::now(), 0, vec![]);
    for (kept, sealed) in kept {
        if kept.id == kept.message {
            if done > 0 && started.elapsed() > TURN {
                break;
            }
            done += 1;
        }
        let (id, failure) = (sealed.sqs_message_id.clone(), failures.next().flatten());
        // What could not be stored once would stop every later batch.
        if sealed.is_removed() || kept.is_raw {
            continue;
        }
        match keys.open(sealed) {
            Ok(letter) => {
                let original = nixie_letters::original(&letter);
                let filing = scheme.file(keys, &id, &letter, original.as_ref(), failure.as_ref());
                filed.push((kept, filing));
            }
            Err(Error::Damaged(why)) => tracing::error!(why, "a message cannot be read again"),
            Err(error) => return Err(error),
        }
    }
    Ok((done, filed))
}
