use nixie_domain::{Action, Actor, Deed, Problem, Token, TokenId};
use secrecy::SecretString;

use super::{Accounts, id_of, sha256, store, subject};
use crate::{Result, audit, keys::random};

impl Accounts {
    /// Only the token's hash is kept, so this is the one time it can be read.
    pub async fn create_token(&self, actor: &Actor, name: &str) -> Result<SecretString> {
        let action = if name == actor.name {
            Action::ManageOwnTokens
        } else {
            Action::ManageAccounts
        };
        self.db.authorize(actor, action, &subject(name)).await?;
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

    pub async fn own_tokens(&self, actor: &Actor) -> Result<Vec<Token>> {
        self.db
            .authorize(actor, Action::ManageOwnTokens, "tokens")
            .await?;
        store::tokens_of(&mut *self.db.read().await?, id_of(actor)?).await
    }

    pub async fn revoke_own_token(&self, actor: &Actor, id: TokenId) -> Result<()> {
        self.db
            .authorize(actor, Action::ManageOwnTokens, "tokens")
            .await?;
        let mut tx = self.db.write().await?;
        if !store::remove_token(&mut tx, id_of(actor)?, id).await? {
            return Err(id.not_found().into());
        }
        audit::record(
            &mut tx,
            actor,
            Deed::RevokeToken { token: id.0 },
            &subject(&actor.name),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }
}
