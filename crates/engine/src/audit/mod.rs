//! The append-only, hash-chained record of every decision.

mod chain;
mod store;

use futures::Stream;
use nixie_domain::{
    Action, Actor, AuditEvent, AuditFilter, Deed, Page, Paging, Timestamp, Verification,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::PgConnection;

pub(crate) use self::chain::{Digester, ids_digest};
use self::chain::{Event, Link};
use crate::{Database, Result, export, keys::random, text::storable};

const VERIFY_CHUNK: i64 = 2000;
const EXPORT_BATCH: i64 = 200;

/// Appends an event in the transaction of the change that it describes. Every other append then
/// waits for that transaction, so this comes after the change's own locks are taken.
pub(crate) async fn record(
    db: &mut PgConnection,
    actor: &Actor,
    deed: Deed,
    subject: &str,
    reason: Option<&str>,
) -> Result<i64> {
    #[derive(Deserialize)]
    struct Parts {
        action: String,
        detail: Box<RawValue>,
    }
    let Parts { action, detail } = serde_json::to_string(&deed)
        .and_then(|json| serde_json::from_str(&json))
        .expect("a deed has both parts");
    let (previous, at) = store::lock_head(db).await?;
    let salt = reason.map(|_| random::<16>().to_vec());
    let mut event = Event {
        seq: previous.seq + 1,
        at,
        actor: actor.name.clone(),
        credential: actor.credential.clone(),
        action,
        subject: storable(subject),
        detail: detail.get().into(),
        reason_digest: salt
            .as_deref()
            .zip(reason)
            .map(|(salt, text)| chain::reason_digest(salt, text)),
        hash: vec![],
        salt,
        reason: reason.map(String::from),
    };
    event.hash = event.hash_after(&previous);
    store::append(db, &event).await?;
    Ok(event.seq)
}

pub struct Audit {
    pub(crate) db: Database,
}

impl Audit {
    pub async fn events(
        &self,
        actor: &Actor,
        filter: &AuditFilter,
        paging: &Paging,
    ) -> Result<Page<AuditEvent>> {
        self.db.authorize(actor, Action::ReadAudit, "audit").await?;
        let mut tx = self.db.read().await?;
        let events = store::events(&mut tx, filter, paging.after_id()?, paging.rows()?).await?;
        Ok(paging.page(events.into_iter().map(shown).collect(), |event| [event.seq]))
    }

    /// The events that match, as JSON Lines.
    pub async fn export(
        &self,
        actor: &Actor,
        filter: AuditFilter,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        self.db.authorize(actor, Action::ReadAudit, "audit").await?;
        let mut tx = self.db.write().await?;
        record(&mut tx, actor, Deed::ExportAudit {}, "audit", None).await?;
        tx.commit().await?;
        let (db, actor) = (self.db.clone(), actor.clone());
        Ok(export::json_lines(EXPORT_BATCH, move |paging| {
            let (audit, actor, filter) = (db.audit(), actor.clone(), filter.clone());
            async move { audit.events(&actor, &filter, &paging).await }
        }))
    }

    /// Walks the whole chain, and stops at the first event that is not as it was written.
    pub async fn verify(&self, actor: &Actor) -> Result<Verification> {
        self.db.authorize(actor, Action::ReadAudit, "audit").await?;
        let mut tx = self.db.read().await?;
        let head = store::head(&mut tx).await?;
        let (mut whole, mut after) = (Link::default(), None);
        let flaw = loop {
            let events =
                store::events(&mut tx, &AuditFilter::default(), after, VERIFY_CHUNK).await?;
            let Some(last) = events.last() else {
                break whole.check_is(&head).err();
            };
            after = Some(last.seq);
            if let Err(flaw) = events.iter().try_for_each(|event| whole.extend(event)) {
                break Some(flaw);
            }
        };
        Ok(Verification {
            events: whole.seq,
            head: hex::encode(whole.hash),
            flaw,
        })
    }
}

/// What an event's actor did to the subject, which is called `it`.
pub(crate) fn summary(action: &str, detail: &str, subject: &str, it: &str) -> String {
    let deed = serde_json::from_str::<serde_json::Value>(detail).and_then(|detail| {
        serde_json::from_value::<Deed>(serde_json::json!({ "action": action, "detail": detail }))
    });
    // A newer Nixie on the same database may have written an action that this one lacks.
    deed.map_or_else(
        |_| format!("did {action} to {it}"),
        |deed| deed.summary(subject, it),
    )
}

fn shown(event: Event) -> AuditEvent {
    AuditEvent {
        summary: summary(
            &event.action,
            &event.detail,
            &event.subject,
            &event.subject.replacen('/', " ", 1),
        ),
        seq: event.seq,
        at: Timestamp(event.at),
        actor: event.actor,
        credential: event.credential,
        action: event.action,
        subject: event.subject,
        detail: event.detail,
        reason: event.reason,
        hash: hex::encode(event.hash),
    }
}
