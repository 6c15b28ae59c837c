//! Lists of business keys that have already taken effect, so that their messages are not sent again.

mod entries;
mod store;
mod upgrade;

use std::{io::Read, sync::Arc};

use nixie_domain::{
    Action, Actor, AuditAction, KeyList, KeyListId, KeyListOptions, Page, Paging, Problem, Subject,
};
use nixie_letters::Columns;
use sqlx::PgConnection;
use tokio::sync::mpsc;

use self::entries::ListedField;
pub use self::{entries::is_secret_field, upgrade::upgrade_some};
use super::business_keys::pointer_digest;
use crate::{
    Result,
    foundation::{
        access::Scope,
        audit,
        database::Database,
        keys::Keyring,
        queues::{self, QueueId},
    },
};

const CHUNK: usize = 10_000;

/// Reads uploaded lists, and matches them with stored messages.
#[derive(Clone)]
pub struct KeyLists {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl KeyLists {
    /// Reads a CSV file or a plain list, on a thread of its own.
    pub async fn add(
        &self,
        actor: &Actor,
        options: &KeyListOptions,
        file: impl Read + Send + 'static,
    ) -> Result<KeyList> {
        self.db
            .authorize(
                actor,
                Action::RequestReplay,
                &Subject::Queue(options.queue.clone()),
            )
            .await?;
        let mut db = self.db.pool().acquire().await?;
        let queue = queues::id_of(&mut db, &options.queue).await?;
        let pointers = queues::pointers_of(&mut db, queue).await?;
        let pointer = choose_key(&pointers.business_keys, options.key.as_deref())?;
        let field = ListedField::new(&pointer, pointers);
        let digest = pointer_digest(&self.keys, &pointer);
        let id = store::add(&mut db, queue, digest).await?;
        drop(db);

        let filled = async {
            let columns = self.fill(id, field, options.column.clone(), file).await?;
            let mut tx = self.db.write().await?;
            let list = store::match_and_finish(&mut tx, id, pointer, columns).await?;
            let action = AuditAction::AddKeyList {
                queue: list.queue.clone(),
                keys: list.keys,
            };
            audit::record(&mut tx, actor, action, &Subject::KeyList(id), None).await?;
            tx.commit().await?;
            Ok(list)
        };
        let list = filled.await;
        if list.is_err() {
            store::remove(&mut *self.db.pool().acquire().await?, id).await?;
        }
        list
    }

    async fn fill(
        &self,
        id: KeyListId,
        field: ListedField,
        column: Option<String>,
        file: impl Read + Send + 'static,
    ) -> Result<Columns> {
        let pointer = field.pointer();
        // `/order/id` may be headed "id" or "order id".
        let names = [
            pointer.rsplit('/').next().unwrap_or_default().into(),
            pointer.replace('/', " ").trim().into(),
        ];
        let (sender, mut chunks) = mpsc::channel(1);
        let keys = self.keys.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let mut chunk = vec![];
            let columns = nixie_letters::read_keys(file, column.as_deref(), &names, |key| {
                chunk.push(field.entry(&keys, &key));
                chunk.len() < CHUNK || sender.blocking_send(std::mem::take(&mut chunk)).is_ok()
            });
            _ = sender.blocking_send(chunk);
            columns
        });
        let mut position = 0;
        while let Some(keys) = chunks.recv().await {
            store::add_keys(&mut *self.db.pool().acquire().await?, id, position, &keys).await?;
            position += keys.len() as i64;
        }
        Ok(reading
            .await
            .expect("reading does not panic")
            .map_err(Problem::Invalid)?)
    }

    pub async fn get(&self, actor: &Actor, id: KeyListId) -> Result<KeyList> {
        self.db
            .authorize(actor, Action::Read, &Subject::KeyList(id))
            .await?;
        Ok(store::find(&mut *self.db.read().await?, id).await?.1)
    }

    /// The keys that match no message, in the order of the file.
    pub async fn unmatched_keys(
        &self,
        actor: &Actor,
        id: KeyListId,
        paging: &Paging,
    ) -> Result<Page<String>> {
        self.db
            .authorize(actor, Action::Read, &Subject::KeyList(id))
            .await?;
        let mut tx = self.db.read().await?;
        let (queue, list) = store::find(&mut tx, id).await?;
        let pointers = queues::pointers_of(&mut tx, queue).await?;
        let rows = store::unmatched(
            &mut tx,
            id,
            is_secret_field(&list.key, &pointers),
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page_numbered(rows))
    }
}

/// The queue that a list is for, if it is in the scope.
pub async fn queue_of(db: &mut PgConnection, scope: &Scope, id: KeyListId) -> Result<QueueId> {
    let (queue, list) = store::find(db, id).await?;
    Ok(scope
        .includes(&list.queue)
        .then_some(queue)
        .ok_or_else(|| id.not_found())?)
}

pub async fn check_is_for(
    db: &mut PgConnection,
    scope: &Scope,
    id: KeyListId,
    queue: QueueId,
) -> Result<()> {
    let fits = queue_of(db, scope, id).await? == queue;
    Ok(fits
        .then_some(())
        .ok_or_else(|| Problem::Invalid(format!("Key list {id} is for another queue.")))?)
}

/// An order number must never match a customer number that happens to equal it.
fn choose_key(configured: &[String], asked: Option<&str>) -> Result<String, Problem> {
    match (configured, asked) {
        ([], _) => Err(Problem::invalid(
            "This queue has no `business_keys`, configured or taught, so there is nothing to match.",
        )),
        ([only], None) => Ok(only.clone()),
        (_, Some(asked)) if configured.iter().any(|key| key == asked) => Ok(asked.into()),
        _ => Err(Problem::Invalid(format!(
            "Say which `key` the list is of: {}.",
            configured.join(" or ")
        ))),
    }
}
