//! Accounts, their API tokens, and recognising who is asking.

mod passwords;
mod sign_in;
mod store;
mod tokens;

use aws_lc_rs::digest::{SHA256, digest};
use nixie_domain::{Account, AccountId, Action, Actor, Deed, Problem, Role};
use secrecy::SecretString;

pub use self::sign_in::Pass;
pub(crate) use self::store::approvers;
use crate::{Database, Result, audit};

pub struct Accounts {
    pub(crate) db: Database,
}

impl Accounts {
    pub async fn add(
        &self,
        actor: &Actor,
        name: &str,
        roles: &[Role],
        password: SecretString,
    ) -> Result<()> {
        self.db
            .authorize(actor, Action::ManageAccounts, &subject(name))
            .await?;
        let fits = |character: char| character.is_alphanumeric() || "._-@+".contains(character);
        if !(1..=128).contains(&name.chars().count()) || !name.chars().all(fits) {
            return Err(Problem::invalid(
                "An account name has 1 to 128 letters, digits or any of . _ - @ +",
            )
            .into());
        }
        let roles: Vec<_> = Role::ALL
            .iter()
            .copied()
            .filter(|role| roles.contains(role))
            .collect();
        if roles.is_empty() {
            return Err(Problem::invalid("An account needs at least one role.").into());
        }
        let hash = passwords::hash(password).await?;
        let mut tx = self.db.write().await?;
        store::add(&mut tx, name, &hash, &roles)
            .await
            .map_err(|error| {
                let taken =
                    || Problem::Conflict(format!("An account named “{name}” already exists."));
                error.on_constraint("account_name_is_unique", taken)
            })?;
        audit::record(
            &mut tx,
            actor,
            Deed::AddAccount { roles },
            &subject(name),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }

    /// Disabling ends the account's sessions for good, and stops its tokens until it is enabled.
    pub async fn set_disabled(&self, actor: &Actor, name: &str, disabled: bool) -> Result<()> {
        self.db
            .authorize(actor, Action::ManageAccounts, &subject(name))
            .await?;
        let mut tx = self.db.write().await?;
        let account = store::named(&mut tx, name)
            .await?
            .ok_or_else(|| Problem::not_found("account", name))?;
        if actor.id == Some(AccountId(account.id)) {
            return Err(Problem::Conflict(
                "You cannot disable your own account. Ask another admin.".into(),
            )
            .into());
        }
        store::set_disabled(&mut tx, account.id, disabled).await?;
        let deed = if disabled {
            Deed::DisableAccount {}
        } else {
            Deed::EnableAccount {}
        };
        audit::record(&mut tx, actor, deed, &subject(&account.name), None).await?;
        Ok(tx.commit().await?)
    }

    pub async fn list(&self, actor: &Actor) -> Result<Vec<Account>> {
        self.db
            .authorize(actor, Action::ManageAccounts, "accounts")
            .await?;
        store::list(&mut *self.db.read().await?).await
    }

    /// The names of those who triage or approve.
    pub async fn colleagues(&self, actor: &Actor) -> Result<Vec<String>> {
        self.db.authorize(actor, Action::Read, "accounts").await?;
        let works = |account: &Account| {
            !account.disabled
                && account
                    .roles
                    .iter()
                    .any(|role| matches!(role, Role::Triager | Role::Approver))
        };
        let accounts = store::list(&mut *self.db.read().await?).await?;
        Ok(accounts
            .into_iter()
            .filter(works)
            .map(|account| account.name)
            .collect())
    }

    pub async fn are_none(&self) -> Result<bool> {
        store::are_none(&mut *self.db.read().await?).await
    }
}

/// The account behind an actor whom the policy has let change something.
pub(crate) fn id_of(actor: &Actor) -> Result<AccountId, Problem> {
    actor
        .id
        .ok_or_else(|| Problem::Forbidden("This needs an account.".into()))
}

/// The id and the exact name of an account that can sign in.
pub(crate) async fn active(db: &mut sqlx::PgConnection, name: &str) -> Result<(AccountId, String)> {
    let account = store::named(db, name.trim())
        .await?
        .filter(|account| !account.disabled);
    let account =
        account.ok_or_else(|| Problem::Invalid(format!("No active account is named “{name}”.")))?;
    Ok((AccountId(account.id), account.name))
}

fn subject(name: &str) -> String {
    format!("account/{name}")
}

fn sha256(text: &str) -> Vec<u8> {
    digest(&SHA256, text.as_bytes()).as_ref().to_vec()
}
