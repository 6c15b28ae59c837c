//! Signing in and out, by password or single sign-on.

use nixie_domain::{Actor, AuditAction, Grant, Problem, SessionId, Subject};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use super::{
    People,
    addresses::{address_in_name, checked_address, set_address},
    managing::{MAX_NAME_CHARS, fits_a_name, save},
    passwords, sha256,
    store::{attempts, sessions},
};
use crate::{
    Result,
    foundation::{
        accounts::{self, StoredAccount},
        audit,
        database::Tx,
        text,
    },
};

/// How long a session lasts, counted from the sign-in.
pub const SESSION_LIFETIME: time::Duration = time::Duration::hours(12);

/// What a browser's session holds. It is checked against the account on every request.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SessionPass(SessionId);

/// Someone whom the single sign-on provider has vouched for.
pub struct SsoIdentity {
    pub issuer: String,
    pub subject: String,
    /// Used only to name a new account.
    pub name: String,
    /// Only one that the provider has verified.
    pub email: Option<String>,
    pub roles: Vec<Grant>,
}

impl People {
    pub async fn sign_in(
        &self,
        name: &str,
        password: SecretString,
        browser: &str,
    ) -> Result<SessionPass> {
        if !self.sign_on.passwords {
            return Err(Problem::Forbidden(
                "Passwords are turned off here. Use single sign-on.".into(),
            )
            .into());
        }
        let account = accounts::named(&mut *self.db.read().await?, name.trim()).await?;
        let matches = self.try_password(name, account.as_ref(), password).await?;
        let wrong = || {
            Problem::Unauthenticated(
                "That name and password do not match an active account.".into(),
            )
        };
        let account = account.ok_or_else(wrong)?;
        let mut tx = self.db.write_at_once().await?;
        // A reset or a disabling that came while the password was checked must win.
        let latest = accounts::lock(&mut tx, &account.shown.name).await?;
        let is_admitted =
            matches && !latest.shown.disabled && latest.password_hash == account.password_hash;
        admit(
            tx,
            &latest,
            "password",
            browser,
            is_admitted.then_some(()).ok_or_else(wrong),
        )
        .await
    }

    /// Takes as long, and is slowed down alike, whether or not there is an account.
    pub(super) async fn try_password(
        &self,
        name: &str,
        account: Option<&StoredAccount>,
        password: SecretString,
    ) -> Result<bool> {
        let tried = match account {
            Some(account) => sha256(&account.shown.name),
            // An unknown name is sometimes a password, so too little is kept to guess it from.
            None => sha256(&name.trim().to_lowercase())[..2].into(),
        };
        // Counted before the password is checked, so that guesses made at once gain nothing.
        if !attempts::count(&mut *self.db.pool().acquire().await?, &tried).await? {
            let why = "Too many failed sign-ins for this name. Wait a few minutes, then try again.";
            return Err(Problem::Throttled(why.into()).into());
        }
        let hash = account
            .filter(|account| !account.shown.disabled)
            .and_then(|account| account.password_hash.clone());
        let matches = passwords::matches(password, hash).await;
        if matches {
            attempts::forget(&mut *self.db.pool().acquire().await?, &tried).await?;
        }
        Ok(matches)
    }

    /// Signs in by single sign-on. The account takes the identity's roles, even if that removes the last admin.
    pub async fn sign_in_as(&self, identity: &SsoIdentity, browser: &str) -> Result<SessionPass> {
        let roleless = || {
            Problem::Forbidden(
                "None of your groups has a role in Nixie. Ask its admin for access.".into(),
            )
        };
        let (provider, roles) = (
            Actor {
                name: "system:sso".into(),
                credential: "sso".into(),
                ..Actor::worker()
            },
            Grant::tidied(identity.roles.clone()),
        );
        let verified = checked_address(identity.email.as_deref().unwrap_or_default());
        let verified = verified.unwrap_or_default();
        let mut tx = self.db.write_at_once().await?;
        let name =
            match accounts::lock_by_sso_identity(&mut tx, &identity.issuer, &identity.subject)
                .await?
            {
                Some(name) => name,
                None if roles.is_empty() => {
                    let subject = Subject::SsoIdentity(identity.subject.clone());
                    audit::record(
                        &mut tx,
                        &Actor::anonymous(),
                        AuditAction::FailSignIn {},
                        &subject,
                        None,
                    )
                    .await?;
                    tx.commit().await?;
                    return Err(roleless().into());
                }
                None => enrol(&mut tx, &provider, identity, &roles, verified.clone()).await?,
            };
        let mut account = accounts::lock(&mut tx, &name).await?;
        if account.shown.roles != roles {
            account.shown.roles = roles.clone();
            save(
                &mut tx,
                &provider,
                &account,
                AuditAction::SetRoles { roles },
            )
            .await?;
        }
        let from_issuer = verified.is_some();
        let email = verified.or(account.shown.email.clone());
        set_address(&mut tx, &provider, &mut account, email, from_issuer).await?;
        let admission = match &account.shown {
            shown if shown.disabled => Err(Problem::Forbidden(
                "Your account in Nixie is disabled. Ask its admin.".into(),
            )),
            shown if shown.roles.is_empty() => Err(roleless()),
            _ => Ok(()),
        };
        admit(tx, &account, "sso", browser, admission).await
    }

    pub async fn actor_of_session(
        &self,
        SessionPass(session): SessionPass,
    ) -> Result<Option<Actor>> {
        let mut db = self.db.pool().acquire().await?;
        let Some(id) = sessions::touch(&mut db, session).await? else {
            return Ok(None);
        };
        let actor = accounts::with_id(&mut db, id)
            .await?
            .actor(&format!("session/{session}"));
        Ok(Some(actor).filter(|actor| !actor.roles.is_empty()))
    }

    /// Ends a session whose browser has signed in again.
    pub async fn end_replaced_session(&self, SessionPass(session): SessionPass) -> Result<()> {
        sessions::remove(&mut *self.db.pool().acquire().await?, session).await
    }

    pub async fn sign_out(&self, actor: &Actor) -> Result<()> {
        let mut tx = self.db.write().await?;
        sessions::end(&mut tx, accounts::id_of(actor)?, actor.session(), None).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::SignOut {},
            &Subject::Account(actor.name.clone()),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }

    /// Ends one session of an account, or all. Its tokens go on.
    pub async fn end_sessions(
        &self,
        actor: &Actor,
        name: &str,
        only: Option<SessionId>,
    ) -> Result<()> {
        let account = self.own_or_managed(actor, name).await?;
        self.check_not_narrowed(actor).await?;
        let mut tx = self.db.write().await?;
        let sessions = sessions::end(&mut tx, account.id, only, None).await?;
        if let Some(id) = only.filter(|_| sessions.is_empty()) {
            return Err(id.not_found().into());
        }
        audit::record(
            &mut tx,
            actor,
            AuditAction::EndSessions { sessions },
            &Subject::Account(account.shown.name.clone()),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }
}

/// Lets the account try a password again at once.
pub(super) async fn forget_wrong_passwords(
    db: &mut PgConnection,
    account: &StoredAccount,
) -> Result<()> {
    attempts::forget(db, &sha256(&account.shown.name)).await
}

/// Records the sign-in, whichever way it goes.
async fn admit(
    mut tx: Tx,
    account: &StoredAccount,
    credential: &str,
    browser: &str,
    admission: Result<(), Problem>,
) -> Result<SessionPass> {
    let (pass, actor, action) = match admission {
        Ok(()) => {
            let session = sessions::begin(
                &mut tx,
                account.id,
                &text::masked_start(browser, 200),
                SESSION_LIFETIME,
            )
            .await?;
            (
                Ok(SessionPass(session)),
                account.actor(credential),
                AuditAction::SignIn {},
            )
        }
        Err(refusal) => (
            Err(refusal.into()),
            Actor::anonymous(),
            AuditAction::FailSignIn {},
        ),
    };
    audit::record(
        &mut tx,
        &actor,
        action,
        &Subject::Account(account.shown.name.clone()),
        None,
    )
    .await?;
    tx.commit().await?;
    pass
}

/// A name that is taken gets a number, so that nobody can come into another's account by its name.
async fn enrol(
    tx: &mut Tx,
    provider: &Actor,
    identity: &SsoIdentity,
    roles: &[Grant],
    verified: Option<String>,
) -> Result<String> {
    let email = verified.or_else(|| address_in_name(&identity.name));
    let fitted = identity.name.chars().map(|character| {
        if fits_a_name(character) {
            character
        } else {
            '-'
        }
    });
    let stem = String::from_iter(fitted.take(MAX_NAME_CHARS - 8));
    let (mut name, mut number) = (stem.clone(), 1);
    while accounts::add(
        tx,
        &name,
        roles,
        email.as_deref(),
        None,
        Some((&identity.issuer, &identity.subject)),
    )
    .await?
    .is_none()
    {
        number += 1;
        name = format!("{stem}-{number}");
    }
    let action = AuditAction::AddAccount {
        roles: roles.to_vec(),
        issuer: Some(identity.issuer.clone()),
        subject: Some(identity.subject.clone()),
    };
    audit::record(tx, provider, action, &Subject::Account(name.clone()), None).await?;
    Ok(name)
}
