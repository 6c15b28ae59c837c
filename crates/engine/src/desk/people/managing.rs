//! Adding people, and changing what they may do.

use nixie_domain::{
    AccountDetail, Action, Actor, AuditAction, Grant, Problem, ReplayId, Role, Subject,
};
use secrecy::SecretString;
use sqlx::PgConnection;

use super::{
    People,
    addresses::{address_in_name, checked_address},
    passwords,
    sign_in::forget_wrong_passwords,
    store::{sessions, tokens},
};
use crate::{
    Result,
    foundation::{
        accounts::{self, StoredAccount},
        audit,
    },
    replays::store::approvals,
};

pub(super) const MAX_NAME_CHARS: usize = 128;

pub(super) fn fits_a_name(character: char) -> bool {
    character.is_alphanumeric() || "._-@+".contains(character)
}

impl People {
    /// Without `email`, a name that is an address serves as one.
    pub async fn add(
        &self,
        actor: &Actor,
        name: &str,
        roles: &[Grant],
        email: Option<&str>,
        password: SecretString,
    ) -> Result<()> {
        self.db
            .authorize(
                actor,
                Action::ManageAccounts,
                &Subject::Account(name.into()),
            )
            .await?;
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || !name.chars().all(fits_a_name) {
            return Err(Problem::invalid(
                "An account name has 1 to 128 letters, digits or any of . _ - @ +",
            )
            .into());
        }
        let roles = self.checked(&mut *self.db.read().await?, roles).await?;
        let email = checked_address(email.unwrap_or_default())?.or_else(|| address_in_name(name));
        let hash = passwords::hash(password).await?;
        let mut tx = self.db.write().await?;
        if accounts::add(&mut tx, name, &roles, email.as_deref(), Some(&hash), None)
            .await?
            .is_none()
        {
            return Err(
                Problem::Conflict(format!("An account named “{name}” already exists.")).into(),
            );
        }
        audit::record(
            &mut tx,
            actor,
            AuditAction::AddAccount {
                roles,
                issuer: None,
                subject: None,
            },
            &Subject::Account(name.into()),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }

    /// Disabling ends the account's sessions for good, and stops its tokens until it is enabled.
    pub async fn set_disabled(&self, actor: &Actor, name: &str, disabled: bool) -> Result<()> {
        self.db
            .authorize(
                actor,
                Action::ManageAccounts,
                &Subject::Account(name.into()),
            )
            .await?;
        let mut tx = self.db.write().await?;
        let mut account = accounts::lock(&mut tx, name).await?;
        if actor.id == Some(account.id) {
            return Err(Problem::Conflict(
                "You cannot disable your own account. Ask another admin.".into(),
            )
            .into());
        }
        let was_admin = is_admin(&account);
        account.shown.disabled = disabled;
        if disabled {
            sessions::end(&mut tx, account.id, None, None).await?;
        } else {
            forget_wrong_passwords(&mut tx, &account).await?;
        }
        save(
            &mut tx,
            actor,
            &account,
            if disabled {
                AuditAction::DisableAccount {}
            } else {
                AuditAction::EnableAccount {}
            },
        )
        .await?;
        check_an_admin_is_left(&mut tx, was_admin).await?;
        Ok(tx.commit().await?)
    }

    pub async fn set_roles(&self, actor: &Actor, name: &str, roles: &[Grant]) -> Result<()> {
        let found = accounts::named(&mut *self.db.read().await?, name).await?;
        let own = found.is_some_and(|account| Some(account.id) == actor.id);
        self.db
            .authorize(
                actor,
                Action::ChangeRoles { own },
                &Subject::Account(name.into()),
            )
            .await?;
        let mut tx = self.db.write().await?;
        let mut account = accounts::lock(&mut tx, name).await?;
        if account.shown.issuer.is_some() {
            let why = "This person's roles come from their groups at each sign-in. Change those, \
                or disable the account.";
            return Err(Problem::Conflict(why.into()).into());
        }
        let (was_admin, roles) = (is_admin(&account), self.checked(&mut tx, roles).await?);
        if account.shown.roles != roles {
            account.shown.roles = roles.clone();
            save(&mut tx, actor, &account, AuditAction::SetRoles { roles }).await?;
            check_an_admin_is_left(&mut tx, was_admin).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Sets someone else's password, ends their sessions, and lifts the wait that wrong passwords caused.
    pub async fn reset_password(
        &self,
        actor: &Actor,
        name: &str,
        password: SecretString,
    ) -> Result<()> {
        self.db
            .authorize(
                actor,
                Action::ManageAccounts,
                &Subject::Account(name.into()),
            )
            .await?;
        let account = self.own_or_managed(actor, name).await?;
        if actor.id == Some(account.id) {
            return Err(Problem::Conflict(
                "Change your own password by giving the current one.".into(),
            )
            .into());
        }
        self.set_password(actor, &account, password).await
    }

    /// Ends the actor's other sessions.
    pub async fn change_password(
        &self,
        actor: &Actor,
        current: SecretString,
        new: SecretString,
    ) -> Result<()> {
        let account = self.own_or_managed(actor, &actor.name).await?;
        if account.shown.issuer.is_none()
            && !self
                .try_password(&actor.name, Some(&account), current)
                .await?
        {
            return Err(Problem::invalid("That is not your current password.").into());
        }
        self.set_password(actor, &account, new).await
    }

    async fn set_password(
        &self,
        actor: &Actor,
        account: &StoredAccount,
        password: SecretString,
    ) -> Result<()> {
        if account.shown.issuer.is_some() {
            return Err(Problem::Conflict(
                "This account uses single sign-on, and has no password here.".into(),
            )
            .into());
        }
        let hash = passwords::hash(password).await?;
        let mut tx = self.db.write().await?;
        accounts::set_password(&mut tx, account.id, &hash).await?;
        sessions::end(&mut tx, account.id, None, actor.session()).await?;
        forget_wrong_passwords(&mut tx, account).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::SetPassword {},
            &Subject::Account(account.shown.name.clone()),
            None,
        )
        .await?;
        Ok(tx.commit().await?)
    }

    pub async fn list(&self, actor: &Actor) -> Result<Vec<nixie_domain::Account>> {
        self.db
            .authorize(actor, Action::ManageAccounts, &Subject::Accounts)
            .await?;
        Ok(accounts::list(&mut *self.db.read().await?)
            .await?
            .into_iter()
            .map(|account| account.shown)
            .collect())
    }

    pub async fn detail(&self, actor: &Actor, name: &str) -> Result<AccountDetail> {
        let account = self.own_or_managed(actor, name).await?;
        let mut tx = self.db.read().await?;
        Ok(AccountDetail {
            sessions: sessions::of(&mut tx, account.id).await?,
            tokens: tokens::of(&mut tx, account.id).await?,
            account: account.shown,
        })
    }

    /// The names of those who triage or approve in a queue.
    pub async fn colleagues(&self, actor: &Actor, queue: &str) -> Result<Vec<String>> {
        self.db
            .authorize(actor, Action::Read, &Subject::Queue(queue.into()))
            .await?;
        accounts::allowed_in(&mut *self.db.read().await?, Action::SetStatus, queue).await
    }

    pub async fn has_no_accounts(&self) -> Result<bool> {
        accounts::has_no_accounts(&mut *self.db.read().await?).await
    }
}

/// Writes a change of roles or status, and voids the approvals that the account may no longer give.
pub(super) async fn save(
    db: &mut PgConnection,
    actor: &Actor,
    account: &StoredAccount,
    action: AuditAction,
) -> Result<()> {
    accounts::save(db, account).await?;
    let void = approvals::make_void(
        db,
        account.id,
        account.actor("none").scope(Action::Approve { own: false }),
    )
    .await?;
    let name = &account.shown.name;
    audit::record(db, actor, action, &Subject::Account(name.into()), None).await?;
    for replay in void {
        audit::record(
            db,
            actor,
            AuditAction::VoidApproval {
                approver: name.clone(),
            },
            &Subject::Replay(ReplayId(replay)),
            None,
        )
        .await?;
    }
    Ok(())
}

fn is_admin(account: &StoredAccount) -> bool {
    account.actor("none").roles.contains(&Role::Admin.into())
}

async fn check_an_admin_is_left(db: &mut PgConnection, was_admin: bool) -> Result<()> {
    if was_admin && !accounts::list(db).await?.iter().any(is_admin) {
        return Err(Problem::Conflict("This is the last admin. Add another first.".into()).into());
    }
    Ok(())
}
