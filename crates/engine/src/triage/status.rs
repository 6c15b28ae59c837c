//! Who works on a class, and whether it needs attention.

use nixie_domain::{Action, Actor, Class, ClassId, ClassStatus, Deed, NewStatus, Problem};
use time::OffsetDateTime;
use tokio_util::sync::CancellationToken;

use super::{
    store::{classes, status},
    versions::is_older,
};
use crate::{Engine, Result, accounts, audit, chore, grouping, text};

const MAX_VERSION_BYTES: usize = 200;
const MAX_SNOOZE_MESSAGES: i64 = 1_000_000_000;

/// Apart from intake, so that it sees every way in which a message joins a class.
pub async fn reopen_in_time(engine: Engine, stop: CancellationToken) {
    chore::repeat("reopen classes", &stop, || engine.reopen_due()).await;
}

impl Engine {
    /// None takes the class from whoever has it.
    pub async fn assign(&self, actor: &Actor, id: ClassId, name: Option<&str>) -> Result<Class> {
        let subject = format!("class/{id}");
        self.db.authorize(actor, Action::Assign, &subject).await?;
        let mut tx = self.db.write().await?;
        classes::lock_unmerged(&mut tx, id).await?;
        let (account, assignee) = match name {
            Some(name) => {
                let queue = audit::queue_of(&mut tx, &subject)
                    .await?
                    .unwrap_or_default();
                Some(accounts::active_in(&mut tx, name, &queue).await?).unzip()
            }
            None => (None, None),
        };
        status::assign(&mut tx, id, account).await?;
        audit::record(&mut tx, actor, Deed::Assign { assignee }, &subject, None).await?;
        tx.commit().await?;
        self.class(actor, id).await
    }

    pub async fn set_status(&self, actor: &Actor, id: ClassId, new: &NewStatus) -> Result<Class> {
        let subject = format!("class/{id}");
        self.db
            .authorize(actor, Action::SetStatus, &subject)
            .await?;
        let fixed_in = text::optional("version", new.fixed_in.as_deref().unwrap_or_default())?;
        let (deed, reason) = (
            deed_of(new, fixed_in.clone())?,
            text::optional("reason", &new.reason)?,
        );
        let mut tx = self.db.write().await?;
        classes::lock_unmerged(&mut tx, id).await?;
        status::set(
            &mut tx,
            id,
            new.status,
            (new.until, new.messages),
            fixed_in.as_deref(),
        )
        .await?;
        audit::record(&mut tx, actor, deed, &subject, reason.as_deref()).await?;
        tx.commit().await?;
        self.class(actor, id).await
    }

    async fn reopen_due(&self) -> Result<bool> {
        let candidates = status::due(&mut *self.db.read().await?, None).await?;
        for id in candidates.into_iter().map(|due| due.id) {
            let mut tx = self.db.write().await?;
            grouping::lock_class(&mut tx, id).await?;
            let Some(due) = status::due(&mut tx, Some(id)).await?.pop() else {
                continue;
            };
            let is_excused = |version: &Option<String>| {
                version
                    .as_ref()
                    .zip(due.fixed_in.as_ref())
                    .is_some_and(|(version, fix)| is_older(version, fix))
            };
            let (reopened, deed) = match due.status {
                ClassStatus::Snoozed => (ClassStatus::Open, Deed::Wake {}),
                _ if status::versions_since(&mut tx, &due)
                    .await?
                    .iter()
                    .all(is_excused) =>
                {
                    status::excuse(&mut tx, id).await?;
                    tx.commit().await?;
                    continue;
                }
                _ => (ClassStatus::CameBack, Deed::CameBack {}),
            };
            status::set(&mut tx, id, reopened, (None, None), due.fixed_in.as_deref()).await?;
            audit::record(
                &mut tx,
                &Actor::worker(),
                deed,
                &format!("class/{id}"),
                None,
            )
            .await?;
            tx.commit().await?;
        }
        // Stragglers of an old version would keep this busy, so it always rests.
        Ok(false)
    }
}

fn deed_of(new: &NewStatus, fixed_in: Option<String>) -> Result<Deed, Problem> {
    let NewStatus {
        until, messages, ..
    } = *new;
    let snoozes = until.is_some() || messages.is_some();
    Err(Problem::invalid(match new.status {
        ClassStatus::CameBack => {
            "Only a new failure makes a class come back. Choose open, snoozed or resolved."
        }
        ClassStatus::Snoozed if !snoozes => {
            "A snooze needs a time or a number of messages to end at."
        }
        ClassStatus::Open | ClassStatus::Resolved if snoozes => {
            "Only a snooze takes a time or a number of messages."
        }
        ClassStatus::Open | ClassStatus::Snoozed if fixed_in.is_some() => {
            "Only a resolved class is fixed in a version."
        }
        _ if until.is_some_and(|until| until.0 <= OffsetDateTime::now_utc()) => {
            "That time has passed. A snooze ends in the future."
        }
        _ if messages.is_some_and(|more| !(1..=MAX_SNOOZE_MESSAGES).contains(&more)) => {
            "A snooze ends after 1 to 1,000,000,000 more messages."
        }
        _ if fixed_in
            .as_ref()
            .is_some_and(|version| version.len() > MAX_VERSION_BYTES) =>
        {
            "A version is at most 200 bytes long."
        }
        ClassStatus::Open => return Ok(Deed::Reopen {}),
        ClassStatus::Snoozed => return Ok(Deed::Snooze { until, messages }),
        ClassStatus::Resolved => return Ok(Deed::Resolve { fixed_in }),
    }))
}
