//! Making, checking and revoking API tokens.

use nixie_domain::{Action, Actor, AuditAction, Grant, NewToken, Problem, Subject, TokenId};
use secrecy::SecretString;
use time::OffsetDateTime;

use super::{People, sha256, store::tokens};
use crate::{
    Result,
    foundation::{accounts, audit, keys::random, text},
};

const MAX_LABEL_CHARS: usize = 80;

impl People {
    /// Only the token's hash is kept, so this is the one time it can be read. One that is made with a token has
    /// no more rights than that, and ends with it.
    pub async fn create_token(
        &self,
        actor: &Actor,
        name: &str,
        new: &NewToken,
    ) -> Result<SecretString> {
        let account = self.own_or_managed(actor, name).await?;
        let held = if actor.token().is_some() {
            &actor.roles
        } else {
            &account.shown.roles
        };
        let label = text::optional("label", new.label.as_deref().unwrap_or_default())?;
        check(new, held, label.as_deref())?;
        // Asked through a narrower token, `viewer` means no more queues than that token has.
        let roles = new.roles.as_ref().map(|wanted| {
            if actor.token().is_some() {
                Grant::narrowed(wanted, held)
            } else {
                Grant::tidied(wanted.clone())
            }
        });
        let token = format!("nixie_{}", hex::encode(random::<32>()));
        let mut tx = self.db.write().await?;
        self.check_queues(&mut tx, new.roles.as_deref().unwrap_or_default())
            .await?;
        let made = tokens::add(
            &mut tx,
            account.id,
            &sha256(&token),
            &NewToken {
                label,
                roles,
                expires_at: new.expires_at,
            },
            actor.token(),
        )
        .await?;
        let action = AuditAction::CreateToken {
            token: made.id.0,
            roles: made.roles,
            expires_at: made.expires_at,
        };
        audit::record(
            &mut tx,
            actor,
            action,
            &Subject::Account(account.shown.name.clone()),
            None,
        )
        .await?;
        tx.commit().await?;
        Ok(token.into())
    }

    /// The actor behind a token: its account, with no more roles than the token was made with.
    pub async fn actor_of_token(&self, token: &str) -> Result<Actor> {
        let refused = |why: &str| Err(Problem::Unauthenticated(why.into()).into());
        let mut db = self.db.pool().acquire().await?;
        let Some((id, token)) = tokens::with_hash(&mut db, &sha256(token)).await? else {
            return refused("That token is not known.");
        };
        let (account, now) = (
            accounts::with_id(&mut db, id).await?,
            OffsetDateTime::now_utc(),
        );
        let is_vouched_for = account
            .shown
            .signed_in_at
            .is_some_and(|at| now - at.0 < self.sign_on.tokens_lapse_after);
        if account.shown.disabled {
            return refused("That token's account is disabled.");
        } else if token.expires_at.is_some_and(|at| at.0 <= now) {
            return refused("That token has expired.");
        } else if account.shown.issuer.is_some() && !is_vouched_for {
            return refused("That token has lapsed. It works again once its owner signs in.");
        }
        if token
            .used_at
            .is_none_or(|at| now - at.0 > time::Duration::MINUTE)
        {
            let noted = tokens::note_use(&mut db, token.id).await;
            noted.or_else(|error| error.unless_read_only())?;
        }
        let mut actor = account.actor(&format!("token/{}", token.id));
        if let Some(wanted) = token.roles {
            actor.roles = Grant::narrowed(&wanted, &actor.roles);
        }
        Ok(actor)
    }

    /// Revokes one's own token, or as an admin anyone's. The tokens that were made with it go too.
    pub async fn revoke_token(&self, actor: &Actor, id: TokenId) -> Result<()> {
        let only_of = actor
            .id
            .filter(|_| actor.may(Action::ManageAccounts).is_err());
        self.db
            .authorize(actor, Action::ManageOwnAccount, &Subject::Tokens)
            .await?;
        if actor.token() != Some(id) {
            self.check_not_narrowed(actor).await?;
        }
        let mut tx = self.db.write().await?;
        let owner = tokens::remove(&mut tx, id, only_of)
            .await?
            .ok_or_else(|| id.not_found())?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::RevokeToken { token: id.0 },
            &Subject::Account(owner.clone()),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }
}

fn check(new: &NewToken, held: &[Grant], label: Option<&str>) -> Result<(), Problem> {
    let lacking = new
        .roles
        .iter()
        .flatten()
        .find(|&wanted| Grant::narrowed(std::slice::from_ref(wanted), held).is_empty());
    Err(Problem::Invalid(match lacking {
        Some(role) => {
            format!("A token can have only what its maker has, and that does not include {role}.")
        }
        None if new.roles.as_ref().is_some_and(Vec::is_empty) => {
            "A token needs at least one role.".into()
        }
        None if new
            .expires_at
            .is_some_and(|at| at.0 <= OffsetDateTime::now_utc()) =>
        {
            "That time has passed. A token expires in the future.".into()
        }
        None if label.is_some_and(|label| label.chars().count() > MAX_LABEL_CHARS) => {
            "A label has at most 80 characters.".into()
        }
        None => return Ok(()),
    }))
}
