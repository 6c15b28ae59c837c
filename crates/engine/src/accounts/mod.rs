//! Accounts, their API tokens, and recognising who is asking.

mod passwords;
mod sign_in;
mod store;

use aws_lc_rs::digest::{SHA256, digest};
use nixie_domain::{AccountId, Action, Actor, Deed, Problem, Role};
use secrecy::SecretString;

pub use self::sign_in::Pass;
pub(crate) use self::store::approvers;
use crate::{Database, Result, audit, keys::random};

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
        store::set_disabled(&mut tx, account.id, disabled).await?;
        let deed = if disabled {
            Deed::DisableAccount {}
        } else {
            Deed::EnableAccount {}
        };
        audit::record(&mut tx, actor, deed, &subject(&account.name), None).await?;
        Ok(tx.commit().await?)
    }

    /// Only the token's hash is kept, so this is the one time it can be read.
    pub async fn create_token(&self, actor: &Actor, name: &str) -> Result<SecretString> {
        self.db
            .authorize(actor, Action::ManageAccounts, &subject(name))
            .await?;
        let token = format!("nixie_{}", hex::encode(random::<32>()));
        let mut tx = self.db.write().await?;
        let account = store::named(&mut tx, name)
            .await?
            .ok_or_else(|| Problem::not_found("account", name))?;
        let id = store::add_token(&mut tx, account.id, &sha256(&token)).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::CreateToken { token: id },
            &subject(&account.name),
            None,
        )
        .await?;
        tx.commit().await?;
        Ok(token.into())
    }

    pub async fn bearer_of(&self, token: &str) -> Result<Option<Actor>> {
        store::bearer_of(&mut *self.db.pool().acquire().await?, &sha256(token)).await
    }
}

/// The account behind an actor whom the policy has let change something.
pub(crate) fn id_of(actor: &Actor) -> Result<AccountId, Problem> {
    actor
        .id
        .ok_or_else(|| Problem::Forbidden("This needs an account.".into()))
}

fn subject(name: &str) -> String {
    format!("account/{name}")
}

fn sha256(text: &str) -> Vec<u8> {
    digest(&SHA256, text.as_bytes()).as_ref().to_vec()
}
