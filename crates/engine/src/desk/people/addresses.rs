//! Where an account's mail goes, and which kinds it wants.

use nixie_domain::{Actor, AuditAction, MailChoices, MailKind, Problem, Subject};
use sqlx::PgConnection;

use super::People;
use crate::{
    Result,
    foundation::{
        accounts::{self, StoredAccount},
        audit, mailer,
    },
};

impl People {
    /// Changes one's own choices, or as an admin anyone's.
    pub async fn set_mail(&self, actor: &Actor, name: &str, choices: &MailChoices) -> Result<()> {
        self.own_or_managed(actor, name).await?;
        self.check_not_narrowed(actor).await?;
        let mut tx = self.db.write().await?;
        let mut account = accounts::lock(&mut tx, name).await?;
        if let Some(typed) = choices.email.as_deref() {
            let (email, from_issuer) = (checked_address(typed)?, account.shown.email_from_issuer);
            if from_issuer && email != account.shown.email {
                let why = "This address comes from single sign-on. Change it there.";
                return Err(Problem::Conflict(why.into()).into());
            }
            set_address(&mut tx, actor, &mut account, email, from_issuer).await?;
        }
        if let Some(unwanted) = &choices.mail_off {
            let mut off = MailKind::ALL.to_vec();
            off.retain(|kind| unwanted.contains(kind));
            if off != account.shown.mail_off {
                account.shown.mail_off = off.clone();
                accounts::save_mail(&mut tx, &account).await?;
                let subject = Subject::Account(account.shown.name.clone());
                audit::record(&mut tx, actor, AuditAction::SetMail { off }, &subject, None).await?;
            }
        }
        Ok(tx.commit().await?)
    }
}

/// The trail records the change and not the address, because nothing can be taken out of it.
pub(super) async fn set_address(
    db: &mut PgConnection,
    actor: &Actor,
    account: &mut StoredAccount,
    email: Option<String>,
    from_issuer: bool,
) -> Result<()> {
    let is_new = account.shown.email != email;
    (account.shown.email, account.shown.email_from_issuer) = (email, from_issuer);
    accounts::save_mail(db, account).await?;
    if is_new {
        let subject = Subject::Account(account.shown.name.clone());
        audit::record(db, actor, AuditAction::SetEmail {}, &subject, None).await?;
    }
    Ok(())
}

/// None if nothing was typed.
pub(super) fn checked_address(typed: &str) -> Result<Option<String>, Problem> {
    match typed.trim() {
        "" => Ok(None),
        typed if mailer::address(typed).is_some() => Ok(Some(typed.into())),
        _ => Err(Problem::invalid(
            "That is not an e-mail address. Write one alone, such as name@example.com.",
        )),
    }
}

/// The address of a new account that was given none: its name, if that is one on a public domain.
pub(super) fn address_in_name(name: &str) -> Option<String> {
    let address = mailer::address(name)?;
    let (_, ending) = address.domain().rsplit_once('.')?;
    let is_public = ending.len() >= 2 && ending.chars().all(char::is_alphabetic);
    is_public.then(|| name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_is_a_whole_address_gets_mail() {
        for (name, is_one) in [
            ("on-call@example.com", true),
            ("on-call", false),
            ("on-call@checkout", false),
            ("on-call@example.com-2", false),
        ] {
            assert_eq!(address_in_name(name).is_some(), is_one, "{name}");
        }
    }
}
