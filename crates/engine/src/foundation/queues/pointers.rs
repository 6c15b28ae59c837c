//! How a queue's payloads are read: by its config's pointers, and then by those that it was taught.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use nixie_domain::FieldRole;
use nixie_letters::Pointers;
use sqlx::{PgConnection, query_file};

use super::{QueueId, protobuf};
use crate::{
    Result,
    foundation::keys::{self, SealedText},
};

pub async fn pointers_of(db: &mut PgConnection, queue: QueueId) -> Result<Pointers> {
    let mut found = pointers_by_queue(db, Some([queue.0].as_slice())).await?;
    Ok(found.remove(&queue).ok_or(sqlx::Error::RowNotFound)?)
}

/// Of these queues, or of all.
pub async fn pointers_by_queue(
    db: &mut PgConnection,
    queues: Option<&[i32]>,
) -> Result<BTreeMap<QueueId, Pointers>> {
    let rows = query_file!("src/foundation/queues/sql/pointers.sql", queues);
    let rows = rows.fetch_all(&mut *db).await?;
    // A process with no keys can open no letter or text to use a taught pointer on.
    let (has_keys, mut found) = (keys::unlocked().is_ok(), BTreeMap::new());
    for row in rows {
        let pointers = match found.entry(QueueId(row.id)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let schema = protobuf::schema(db, row.protobuf).await?;
                unknown.insert(Pointers {
                    business_keys: row.business_keys,
                    masked: row.masked,
                    errors: row.errors,
                    kinds: row.kinds,
                    schema,
                })
            }
        };
        if let Some((role, sealed)) = row.role.zip(row.pointer).filter(|_| has_keys) {
            add_pointer(pointers, role, &SealedText::open(&sealed)?);
        }
    }
    Ok(found)
}

/// Puts it last, unless it is there already.
pub fn add_pointer(pointers: &mut Pointers, role: FieldRole, pointer: &str) {
    let list = match role {
        FieldRole::BusinessKey => &mut pointers.business_keys,
        FieldRole::Mask => &mut pointers.masked,
        FieldRole::Error => &mut pointers.errors,
        FieldRole::Kind => &mut pointers.kinds,
    };
    if !list.iter().any(|known| known == pointer) {
        list.push(pointer.into());
    }
}

/// The pointers to this queue's secrets, or to any queue's if none is given.
pub async fn masked_pointers(db: &mut PgConnection, queue: Option<QueueId>) -> Result<Vec<String>> {
    let ids = queue.map(|queue| vec![queue.0]);
    let all = pointers_by_queue(db, ids.as_deref()).await?;
    Ok(distinct(all.into_values().flat_map(|of| of.masked)))
}

/// Where these queues, or all, have their business keys.
pub async fn key_pointers(db: &mut PgConnection, queues: Option<&[i32]>) -> Result<Vec<String>> {
    let all = pointers_by_queue(db, queues).await?;
    Ok(distinct(all.into_values().flat_map(|of| of.business_keys)))
}

fn distinct(pointers: impl Iterator<Item = String>) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(pointers))
}
