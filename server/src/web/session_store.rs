//! Sessions are stored under a digest of their id, so that a copy of the database signs nobody in.

use async_trait::async_trait;
use aws_lc_rs::digest::{SHA256, digest};
use nixie_engine::Database;
use tower_sessions::{
    SessionStore,
    session::{Id, Record},
    session_store::Result,
};
use tower_sessions_sqlx_store::PostgresStore;

#[derive(Clone, Debug)]
pub struct Store(pub PostgresStore);

impl Store {
    pub fn new(db: &Database) -> Self {
        Self(PostgresStore::new(db.pool().clone()))
    }
}

fn hashed(id: &Id) -> Id {
    Id(i128::from_be_bytes(
        *digest(&SHA256, &id.0.to_be_bytes())
            .as_ref()
            .first_chunk()
            .expect("a digest has 32 bytes"),
    ))
}

#[async_trait]
impl SessionStore for Store {
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.save(record).await
    }

    async fn save(&self, record: &Record) -> Result<()> {
        self.0
            .save(&Record {
                id: hashed(&record.id),
                ..record.clone()
            })
            .await
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        Ok(self
            .0
            .load(&hashed(id))
            .await?
            .map(|record| Record { id: *id, ..record }))
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        self.0.delete(&hashed(id)).await
    }
}
