//! Who works on a class, and whether it needs attention.

use nixie_domain::{
    Action, Actor, AuditAction, Class, ClassId, ClassStatus, NewStatus, Problem, Subject,
};
use time::OffsetDateTime;
use tokio_util::sync::CancellationToken;

use super::{Triage, store::statuses, versions::is_older};
use crate::{
    Result,
    classes::grouping,
    foundation::{accounts, audit, periodic, text},
};

const MAX_VERSION_BYTES: usize = 200;
const MAX_SNOOZE_MESSAGES: i64 = 1_000_000_000;

impl Triage {
    /// Assigns the class to the named account, or to nobody.
    pub async fn assign(&self, actor: &Actor, id: ClassId, name: Option<&str>) -> Result<Class> {
        let subject = Subject::Class(id);
        self.db.authorize(actor, Action::Assign, &subject).await?;
        let mut tx = grouping::lock_unmerged(&self.db, id).await?;
        let (account, assignee) = match name {
            Some(name) => {
                let queue = audit::queue_of(&mut tx, &subject)
                    .await?
                    .unwrap_or_default();
                Some(accounts::active_in(&mut tx, name, &queue).await?).unzip()
            }
            None => (None, None),
        };
        statuses::assign(&mut tx, id, account).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Assign { assignee },
            &subject,
            None,
        )
        .await?;
        tx.commit().await?;
        self.class(actor, id).await
    }

    pub async fn set_status(&self, actor: &Actor, id: ClassId, new: &NewStatus) -> Result<Class> {
        let subject = Subject::Class(id);
        self.db
            .authorize(actor, Action::SetStatus, &subject)
            .await?;
        let fixed_in = text::optional("version", new.fixed_in.as_deref().unwrap_or_default())?;
        let (action, reason) = (
            action_of(new, fixed_in.as_deref())?,
            text::optional("reason", &new.reason)?,
        );
        let mut tx = grouping::lock_unmerged(&self.db, id).await?;
        statuses::set(
            &mut tx,
            id,
            new.status,
            (new.until, new.messages),
            fixed_in.as_deref(),
        )
        .await?;
        let reason = with_version(fixed_in, reason);
        audit::record(&mut tx, actor, action, &subject, reason.as_deref()).await?;
        tx.commit().await?;
        self.class(actor, id).await
    }

    /// Reopens snoozed and resolved classes. Intake cannot do this, since messages also join a class in other ways.
    pub(crate) async fn reopen_in_time(self, stop: CancellationToken) {
        periodic::repeat("reopen classes", &stop, || self.reopen_due()).await;
    }

    async fn reopen_due(&self) -> Result<bool> {
        let due = statuses::due(&mut *self.db.read().await?).await?;
        for id in due {
            let (mut tx, _) = grouping::lock_class(&self.db, id).await?;
            let since = statuses::check(&mut tx, id).await?;
            let fix = since.fixed_in.as_ref().map(|fix| fix.0.as_str());
            let is_excused = |version: &Option<String>| {
                version
                    .as_ref()
                    .zip(fix)
                    .is_some_and(|(version, fix)| is_older(version, fix))
            };
            let reopening = match since.status {
                ClassStatus::Snoozed if since.snooze_is_over => {
                    Some((ClassStatus::Open, AuditAction::Wake {}))
                }
                ClassStatus::Resolved if !since.versions.iter().all(is_excused) => {
                    Some((ClassStatus::CameBack, AuditAction::CameBack {}))
                }
                _ => None,
            };
            if let Some((status, action)) = reopening {
                statuses::reopen(&mut tx, id, status).await?;
                audit::record(&mut tx, &Actor::worker(), action, &Subject::Class(id), None).await?;
            }
            tx.commit().await?;
        }
        // Late messages from an old version would keep this worker busy, so it always waits before its next step.
        Ok(false)
    }
}

/// A version is typed text, so it goes in the event's reason, which is sealed and can be erased.
fn with_version(fixed_in: Option<String>, reason: Option<String>) -> Option<String> {
    match (fixed_in, reason) {
        (Some(version), Some(reason)) => Some(format!("Fixed in {version}: {reason}")),
        (Some(version), None) => Some(format!("Fixed in {version}")),
        (None, reason) => reason,
    }
}

fn action_of(new: &NewStatus, fixed_in: Option<&str>) -> Result<AuditAction, Problem> {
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
        _ if fixed_in.is_some_and(|version| version.len() > MAX_VERSION_BYTES) => {
            "A version is at most 200 bytes long."
        }
        ClassStatus::Open => return Ok(AuditAction::Reopen {}),
        ClassStatus::Snoozed => return Ok(AuditAction::Snooze { until, messages }),
        ClassStatus::Resolved => return Ok(AuditAction::Resolve { fixed_in: None }),
    }))
}
