use nixie_domain::{AccountId, Actor, Deed, Problem};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use super::{Accounts, passwords, sha256, store, subject};
use crate::{Result, audit};

/// What a session holds. It is checked against the account on every request.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pass {
    account: AccountId,
    epoch: i32,
}

impl Accounts {
    pub async fn sign_in(&self, name: &str, password: SecretString) -> Result<Pass> {
        let mut db = self.db.pool().acquire().await?;
        let account = store::named(&mut db, name.trim()).await?;
        // Counted before the password is checked, so that guesses made at once gain nothing.
        let attempts = match &account {
            Some(account) => sha256(&account.name),
            // An unknown name is sometimes a password, so too little is kept to guess it from.
            None => sha256(&name.trim().to_lowercase())[..2].into(),
        };
        if !store::count_attempt(&mut db, &attempts).await? {
            let why = "Too many failed sign-ins for this name. Wait a few minutes, then try again.";
            return Err(Problem::Throttled(why.into()).into());
        }
        drop(db);

        let hash = account
            .as_ref()
            .filter(|account| !account.disabled)
            .map(|account| account.password_hash.clone());
        let matches = passwords::matches(password, hash).await;
        let wrong = || {
            Problem::Unauthenticated(
                "That name and password do not match an active account.".into(),
            )
        };
        let account = account.ok_or_else(wrong)?;

        let mut tx = self.db.write().await?;
        let (actor, deed) = if matches {
            store::forget_attempts(&mut tx, &attempts).await?;
            (account.actor("password"), Deed::SignIn {})
        } else {
            (Actor::stranger(), Deed::FailSignIn {})
        };
        audit::record(&mut tx, &actor, deed, &subject(&account.name), None).await?;
        tx.commit().await?;
        let pass = Pass {
            account: AccountId(account.id),
            epoch: account.session_epoch,
        };
        Ok(matches.then_some(pass).ok_or_else(wrong)?)
    }

    pub async fn holder_of(&self, pass: Pass) -> Result<Option<Actor>> {
        store::holder_of(
            &mut *self.db.pool().acquire().await?,
            pass.account,
            pass.epoch,
        )
        .await
    }

    pub async fn sign_out(&self, actor: &Actor) -> Result<()> {
        let mut tx = self.db.write().await?;
        audit::record(
            &mut tx,
            actor,
            Deed::SignOut {},
            &subject(&actor.name),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }

    /// Clears away failed attempts that no longer slow anyone down.
    pub async fn tidy(&self) -> Result<()> {
        store::forget_old_attempts(&mut *self.db.pool().acquire().await?).await
    }
}
