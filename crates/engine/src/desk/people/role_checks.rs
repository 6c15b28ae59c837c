//! Checking the queues that roles name, because a misspelt one would silently allow nothing.

use nixie_domain::{Grant, Problem};
use sqlx::PgConnection;

use super::People;
use crate::{
    Result,
    foundation::{access::Scope, queues},
};

impl People {
    /// False before the first start, if no config names the queues either. Any name then passes.
    pub async fn can_check_queues(&self) -> Result<bool> {
        let known = self.known_queues(&mut *self.db.read().await?).await?;
        Ok(!known.is_empty())
    }

    /// The roles as an account holds them.
    pub(super) async fn checked(
        &self,
        db: &mut PgConnection,
        roles: &[Grant],
    ) -> Result<Vec<Grant>> {
        if roles.is_empty() {
            return Err(Problem::invalid("An account needs at least one role.").into());
        }
        self.check_queues(db, roles).await?;
        Ok(Grant::tidied(roles.to_vec()))
    }

    pub(super) async fn check_queues(&self, db: &mut PgConnection, roles: &[Grant]) -> Result<()> {
        let known = self.known_queues(db).await?;
        let mut named = roles.iter().filter_map(|grant| grant.queue.as_ref());
        match named.find(|queue| !known.is_empty() && !known.contains(queue)) {
            Some(queue) => {
                Err(Problem::Invalid(format!("Nixie knows no queue named “{queue}”.")).into())
            }
            None => Ok(()),
        }
    }

    async fn known_queues(&self, db: &mut PgConnection) -> Result<Vec<String>> {
        let mut known = queues::names(db, &Scope::everything()).await?;
        known.extend_from_slice(&self.configured_queues);
        Ok(known)
    }
}
