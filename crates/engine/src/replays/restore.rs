//! A restored database does not know what its replays sent after the backup.

use nixie_domain::Actor;

use super::store::runs;
use crate::{Database, Result};

const RESTORED: &str = "The database was restored from a backup, and this replay may have sent more since then. \
                        Request it again, without the messages that are already applied.";

impl Database {
    /// For the command line alone, before any worker starts. Cancels every unfinished replay, and says how many.
    pub async fn after_restore(&self) -> Result<i64> {
        let mut tx = self.write().await?;
        runs::skip_ids(&mut tx).await?;
        let replays = runs::unfinished(&mut tx).await?;
        for &id in &replays {
            let mut run = runs::lock(&mut tx, id).await?;
            run.cancel(&mut tx, &Actor::operator(), RESTORED, Some(RESTORED))
                .await?;
        }
        tx.commit().await?;
        Ok(replays.len() as i64)
    }
}
