//! Accounts as the other features need them. Managing them and signing in is `people`.

mod store;

use nixie_domain::{AccountId, Action, Actor, Problem};
use sqlx::{PgConnection, query_scalar};

pub use self::store::{
    StoredAccount, add, grants, has_no_accounts, list, lock, lock_by_sso_identity, named,
    note_mail_problem, save, save_mail, set_password, stored_grants, with_id,
};
use crate::Result;

/// The actor's account, for changes that record who made them.
pub fn id_of(actor: &Actor) -> Result<AccountId, Problem> {
    actor
        .id
        .ok_or_else(|| Problem::Forbidden("This needs an account.".into()))
}

/// The id and the exact name of an account that can see this queue.
pub async fn active_in(
    db: &mut PgConnection,
    name: &str,
    queue: &str,
) -> Result<(AccountId, String)> {
    let account = store::named(db, name.trim())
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
pub async fn allowed_in(db: &mut PgConnection, action: Action, queue: &str) -> Result<Vec<String>> {
    let everyone = store::list(db)
        .await?
        .into_iter()
        .map(|account| account.actor("none"));
    Ok(everyone
        .filter(|actor| actor.within(queue).may(action).is_ok())
        .map(|actor| actor.name)
        .collect())
}

/// The actor with the roles that they have now, which cannot change until the transaction ends.
pub async fn lock_roles(db: &mut PgConnection, actor: &Actor) -> Result<Actor> {
    Ok(store::lock_shared(db, id_of(actor)?)
        .await?
        .actor(&actor.credential))
}

pub async fn names_of(db: &mut PgConnection, accounts: &[i64]) -> Result<Vec<String>> {
    Ok(
        query_scalar!("SELECT name FROM accounts WHERE id = ANY($1)", accounts)
            .fetch_all(db)
            .await?,
    )
}
