//! Teaching a queue what the fields of its payloads are, beyond what its config says.

mod moves;
mod preview;
mod values;

use std::sync::Arc;

use nixie_domain::{
    Action, Actor, AuditAction, FieldChange, FieldPreview, FieldRole, MAX_POINTER_CHARS, Page,
    Paging, PayloadField, Problem, Subject,
};
use nixie_letters::MASKED;

use super::registration;
use crate::{
    Result,
    foundation::{
        accounts, audit,
        database::Database,
        keys::Keyring,
        queues::{self, fields},
    },
};

const MAX_FIELDS: usize = 100;

/// Lists, tries, adds and removes taught fields.
#[derive(Clone)]
pub struct Teaching {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl Teaching {
    /// By queue and role, in the order in which they are tried: the config's, and then what was taught.
    pub async fn list(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<PayloadField>> {
        let scope = self
            .db
            .authorize(actor, Action::ReadConfiguration, &Subject::Configuration)
            .await?;
        let mut tx = self.db.read().await?;
        let scope = scope.narrowed_to(&mut tx, queue).await?;
        let mut all = fields::configured(&mut tx, scope.ids()).await?;
        let taught = fields::taught(&mut tx, scope.ids()).await?;
        all.extend(taught.into_iter().map(|(_, field)| field));
        all.sort_by_cached_key(|field| (field.queue.clone(), field.role));

        let (after, rows) = (paging.after_id()?.unwrap_or(0), paging.rows()?);
        let later = (1_i64..).zip(all).filter(|(number, _)| *number > after);
        Ok(paging.page_numbered(later.take(rows as usize).collect()))
    }

    pub async fn preview(&self, actor: &Actor, new: &FieldChange) -> Result<FieldPreview> {
        self.authorize(actor, &new.queue).await?;
        check_pointer(new)?;
        let mut db = self.db.pool().acquire().await?;
        let queue = queues::id_of(&mut db, &new.queue).await?;
        preview::on_newest(&mut db, &self.keys, queue, new).await
    }

    /// It applies to pages and new arrivals at once, and a regrouping applies it to the stored messages. Adding a
    /// field that the queue has already changes nothing.
    pub async fn add(&self, actor: &Actor, new: &FieldChange) -> Result<PayloadField> {
        let subject = self.authorize(actor, &new.queue).await?;
        check_pointer(new)?;
        let is_key = new.role == FieldRole::BusinessKey;
        let warning = match is_key && !new.unmask {
            true => self.preview(actor, new).await?.warning,
            false => None,
        };
        let mut tx = self.db.write().await?;
        let queue = queues::id_of(&mut tx, &new.queue).await?;
        let (mut tx, ids) = (queues::lock_each(tx, [queue]).await?, [queue.0]);
        let taught = fields::taught(&mut tx, Some(ids.as_slice())).await?;
        let is_full = taught.len() >= MAX_FIELDS;
        let mut known = fields::configured(&mut tx, Some(ids.as_slice())).await?;
        known.extend(taught.into_iter().map(|(_, field)| field));
        if let Some(same) = known.into_iter().find(|it| it.is(new.role, &new.pointer)) {
            return Ok(same);
        }
        if let Some(why) = warning {
            return Err(needs_unmask(&why).into());
        }
        if is_full {
            return Err(Problem::Invalid(format!(
                "A queue is taught at most {MAX_FIELDS} fields. Remove one, or move some into the config file."
            ))
            .into());
        }
        let taught_at = fields::add(&mut tx, queue, new, accounts::id_of(actor)?).await?;
        registration::follow_new_edition(&mut tx, queue, new.role == FieldRole::Mask).await?;
        let action = AuditAction::AddField {
            role: new.role,
            unmask: is_key && new.unmask,
        };
        audit::record(&mut tx, actor, action, &subject, Some(&new.pointer)).await?;
        tx.commit().await?;
        Ok(PayloadField {
            queue: new.queue.clone(),
            role: new.role,
            pointer: new.pointer.clone(),
            taught_by: Some(actor.name.clone()),
            taught_at: Some(taught_at),
        })
    }

    pub async fn remove(&self, actor: &Actor, removal: &FieldChange) -> Result<PayloadField> {
        let subject = self.authorize(actor, &removal.queue).await?;
        let mut tx = self.db.write().await?;
        let queue = queues::id_of(&mut tx, &removal.queue).await?;
        let (mut tx, ids) = (queues::lock_each(tx, [queue]).await?, [queue.0]);
        let taught = fields::taught(&mut tx, Some(ids.as_slice())).await?;
        let found = (taught.into_iter()).find(|(_, it)| it.is(removal.role, &removal.pointer));
        let Some((id, field)) = found else {
            let why =
                "This queue was not taught that field. One that its config names is removed there.";
            return Err(Problem::NotFound(why.into()).into());
        };
        if field.role == FieldRole::Mask && !removal.unmask {
            let why = "Removing a mask shows its values to everyone who reads this queue.";
            return Err(needs_unmask(why).into());
        }
        fields::remove(&mut tx, queue, id).await?;
        registration::follow_new_edition(&mut tx, queue, false).await?;
        let action = AuditAction::RemoveField { role: field.role };
        audit::record(&mut tx, actor, action, &subject, Some(&field.pointer)).await?;
        tx.commit().await?;
        Ok(field)
    }

    async fn authorize(&self, actor: &Actor, queue: &str) -> Result<Subject> {
        let subject = Subject::Queue(queue.into());
        self.db
            .authorize(actor, Action::TeachFields, &subject)
            .await?;
        Ok(subject)
    }
}

fn needs_unmask(why: &str) -> Problem {
    Problem::Invalid(format!("{why} Agree to that with `unmask`."))
}

fn check_pointer(FieldChange { role, pointer, .. }: &FieldChange) -> Result<(), Problem> {
    if pointer.chars().count() > MAX_POINTER_CHARS {
        return Err(Problem::Invalid(format!(
            "The pointer is longer than the limit of {MAX_POINTER_CHARS} characters."
        )));
    }
    let is_secret = |step: &str| step.contains(MASKED) || nixie_letters::mask(step) != step;
    let fault = if !pointer.starts_with('/') || pointer.contains(char::is_control) {
        "A field is named by a JSON Pointer, which starts with a slash and has no control character, such as /order/id."
    } else if pointer.split('/').any(is_secret) {
        "A name in this pointer is masked, or looks like a secret. Write * in its place."
    } else if *role == FieldRole::BusinessKey && pointer.split('/').any(|step| step == "*") {
        "A business key is one value, so its pointer cannot have a *. Write the key or the index."
    } else {
        return Ok(());
    };
    Err(Problem::invalid(fault))
}
