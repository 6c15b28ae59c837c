//! Accounts, their sessions and API tokens, and recognising who is asking.

mod passwords;
mod people;
mod sign_in;
mod store;
mod tokens;

use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use nixie_domain::{AccountId, Action, Actor, Problem};
use sqlx::PgConnection;

pub use self::sign_in::{Identity, Pass, SESSION_LIFETIME};
use self::store::accounts::{self, Account};
use crate::{Database, Result};

pub struct Accounts {
    pub(crate) db: Database,
    pub sign_on: SignOn,
}

/// The ways in.
#[derive(Clone)]
pub struct SignOn {
    /// What people call the single sign-on provider, if there is one.
    pub provider: Option<String>,
    pub passwords: bool,
    /// How long the tokens of a provider's account work after it last signed in.
    pub tokens_lapse_after: Duration,
}

impl Default for SignOn {
    fn default() -> Self {
        Self {
            provider: None,
            passwords: true,
            tokens_lapse_after: Duration::from_hours(30 * 24),
        }
    }
}

impl Accounts {
    /// Authorizes a change to an account's sessions or tokens, and finds the account.
    async fn own_or_managed(&self, actor: &Actor, name: &str) -> Result<Account> {
        let account = accounts::named(&mut *self.db.read().await?, name).await?;
        let is_own = account
            .as_ref()
            .is_some_and(|account| Some(account.id) == actor.id);
        let action = if is_own {
            Action::ManageOwnAccount
        } else {
            Action::ManageAccounts
        };
        self.db.authorize(actor, action, &subject(name)).await?;
        Ok(account.ok_or_else(|| Problem::not_found("account", name))?)
    }

    /// A token that was given less than its account has must not lock its owner out.
    async fn check_not_narrowed(&self, actor: &Actor) -> Result<()> {
        if actor.may(Action::ManageAccounts).is_err()
            && accounts::with_id(&mut *self.db.read().await?, id_of(actor)?)
                .await?
                .shown
                .roles
                != actor.roles
        {
            let why = "A token with narrower rights cannot end sessions or revoke other tokens.";
            return Err(Problem::Forbidden(why.into()).into());
        }
        Ok(())
    }
}

/// The account behind an actor whom the policy has let change something.
pub(crate) fn id_of(actor: &Actor) -> Result<AccountId, Problem> {
    actor
        .id
        .ok_or_else(|| Problem::Forbidden("This needs an account.".into()))
}

/// The id and the exact name of an account that can see this queue.
pub(crate) async fn active_in(
    db: &mut PgConnection,
    name: &str,
    queue: &str,
) -> Result<(AccountId, String)> {
    let account = accounts::named(db, name.trim())
        .await?
        .filter(|account| account.actor("none").sees(queue));
    let account = account.ok_or_else(|| {
        Problem::Invalid(format!(
            "No active account that sees {queue} is named “{name}”."
        ))
    })?;
    Ok((account.id, account.shown.name))
}

/// The names of those who may do this in a queue.
pub(crate) async fn allowed_in(
    db: &mut PgConnection,
    action: Action,
    queue: &str,
) -> Result<Vec<String>> {
    let everyone = accounts::list(db)
        .await?
        .into_iter()
        .map(|account| account.actor("none"));
    Ok(everyone
        .filter(|actor| actor.within(queue).may(action).is_ok())
        .map(|actor| actor.name)
        .collect())
}

/// The actor with the roles that they have now, which cannot change until the transaction ends.
pub(crate) async fn hold_still(db: &mut PgConnection, actor: &Actor) -> Result<Actor> {
    Ok(accounts::share(db, id_of(actor)?)
        .await?
        .actor(&actor.credential))
}

fn subject(name: &str) -> String {
    format!("account/{name}")
}

fn sha256(text: &str) -> Vec<u8> {
    digest(&SHA256, text.as_bytes()).as_ref().to_vec()
}
