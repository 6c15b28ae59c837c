//! Managing accounts, their sessions and API tokens, and recognising who is asking.

mod addresses;
mod managing;
mod passwords;
mod role_checks;
mod sign_in;
pub mod store;
mod tokens;

use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use nixie_domain::{Action, Actor, Problem, Subject};

pub use self::sign_in::{SESSION_LIFETIME, SessionPass, SsoIdentity};
use crate::{
    Result,
    foundation::{
        accounts::{self, StoredAccount},
        database::Database,
    },
};

#[derive(Clone)]
pub struct People {
    db: Database,
    pub sign_on: SignOn,
    /// Queues that a role may name although Nixie has not been started with them yet.
    configured_queues: Vec<String>,
}

/// How people can sign in.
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

impl People {
    /// For CLI commands, which sign nobody in and so need no sign-on settings.
    pub fn new(db: Database) -> Self {
        Self::with(db, SignOn::default())
    }

    pub(crate) fn with(db: Database, sign_on: SignOn) -> Self {
        Self {
            db,
            sign_on,
            configured_queues: vec![],
        }
    }

    pub fn with_configured_queues(self, configured_queues: Vec<String>) -> Self {
        Self {
            configured_queues,
            ..self
        }
    }

    /// Authorizes a change to an account's sessions, tokens or mail, and finds the account.
    async fn own_or_managed(&self, actor: &Actor, name: &str) -> Result<StoredAccount> {
        let account = accounts::named(&mut *self.db.read().await?, name).await?;
        let is_own = account
            .as_ref()
            .is_some_and(|account| Some(account.id) == actor.id);
        let action = if is_own {
            Action::ManageOwnAccount
        } else {
            Action::ManageAccounts
        };
        self.db
            .authorize(actor, action, &Subject::Account(name.into()))
            .await?;
        Ok(account.ok_or_else(|| Problem::not_found("account", name))?)
    }

    /// A token that was given less than its account has must not lock its owner out, or take their mail.
    async fn check_not_narrowed(&self, actor: &Actor) -> Result<()> {
        if actor.may(Action::ManageAccounts).is_err()
            && accounts::with_id(&mut *self.db.read().await?, accounts::id_of(actor)?)
                .await?
                .shown
                .roles
                != actor.roles
        {
            let why = "A token with narrower rights cannot end sessions, change mail or revoke other tokens.";
            return Err(Problem::Forbidden(why.into()).into());
        }
        Ok(())
    }
}

fn sha256(text: &str) -> Vec<u8> {
    digest(&SHA256, text.as_bytes()).as_ref().to_vec()
}
