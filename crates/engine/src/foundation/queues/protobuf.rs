//! The Protobuf types of queues. They are stored, so that every process reads a queue alike.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use aws_lc_rs::digest::{Context, SHA256};
use nixie_letters::Schema;
use sqlx::{PgConnection, query};

use crate::{Error, Result};

/// By digest. Two schemas are equal only if one is the other's clone, and intake reads a message again whenever
/// they differ, so none is ever dropped or replaced.
static PARSED: Mutex<BTreeMap<Vec<u8>, Schema>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct ProtobufType {
    /// The descriptor set's path, as the config has it.
    pub file: String,
    pub descriptor_set: Arc<[u8]>,
    pub message: String,
}

/// Gives the digest under which it is stored.
pub async fn store(db: &mut PgConnection, protobuf: &ProtobufType) -> Result<Vec<u8>> {
    let digest = digest_of(protobuf);
    query!(
        "INSERT INTO protobuf_types (digest, message, descriptor_set) VALUES ($1, $2, $3)
         ON CONFLICT DO NOTHING",
        digest.as_slice(),
        protobuf.message.as_str(),
        &protobuf.descriptor_set[..],
    )
    .execute(db)
    .await?;
    Ok(digest)
}

fn digest_of(protobuf: &ProtobufType) -> Vec<u8> {
    let mut context = Context::new(&SHA256);
    context.update(protobuf.message.as_bytes());
    context.update(b"\0");
    context.update(&protobuf.descriptor_set);
    context.finish().as_ref().to_vec()
}

pub async fn schema(db: &mut PgConnection, digest: Option<Vec<u8>>) -> Result<Option<Schema>> {
    let Some(digest) = digest else {
        return Ok(None);
    };
    let known = parsed().get(&digest).cloned();
    if known.is_some() {
        return Ok(known);
    }
    let row = query!(
        "SELECT message, descriptor_set FROM protobuf_types WHERE digest = $1",
        digest.as_slice()
    );
    let row = row.fetch_one(db).await?;
    let schema = Schema::new(&row.descriptor_set, &row.message).map_err(Error::Damaged)?;
    Ok(Some(parsed().entry(digest).or_insert(schema).clone()))
}

fn parsed() -> MutexGuard<'static, BTreeMap<Vec<u8>, Schema>> {
    PARSED.lock().unwrap_or_else(PoisonError::into_inner)
}
