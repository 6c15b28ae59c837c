use std::{io, path::Path, time::Duration};

use anyhow::Result;
use clap::Subcommand;
use nixie_domain::{Actor, Grant, MailChoices, NewToken, Timestamp, TokenId};
use nixie_engine::{Database, People};
use secrecy::{ExposeSecret, SecretString};
use time::OffsetDateTime;

use super::print;
use crate::{config::PartialConfig, usage_error};

const ROLE_HELP: &str = "viewer, support, triager, approver, auditor, admin or reporter, or one for a queue as in approver:payments. Give it once for each";

#[derive(Subcommand)]
pub enum User {
    /// Add a local account
    Add {
        name: String,
        #[arg(long = "role", value_name = "ROLE", required = true, help = ROLE_HELP)]
        roles: Vec<Grant>,
        /// Where its mail goes [default: NAME, if that is an address]
        #[arg(long, value_name = "ADDRESS")]
        email: Option<String>,
        /// Read the password from the first line of standard input
        #[arg(long, required = true)]
        password_stdin: bool,
    },
    /// List the accounts
    List,
    /// Replace an account's roles
    Roles {
        name: String,
        #[arg(long = "role", value_name = "ROLE", required = true, help = ROLE_HELP)]
        roles: Vec<Grant>,
    },
    /// Set where an account's mail goes. An empty ADDRESS removes it
    Email { name: String, address: String },
    /// Set an account's password, and end its sessions
    Password {
        name: String,
        /// Read it from the first line of standard input
        #[arg(long, required = true)]
        password_stdin: bool,
    },
    /// End an account's sessions
    SignOut { name: String },
    /// End an account's sessions at once, and stop its tokens
    Disable { name: String },
    /// Let a disabled account sign in again
    Enable { name: String },
}

#[derive(Subcommand)]
pub enum Token {
    /// Print a new API token, which acts as the account NAME
    Create {
        name: String,
        /// Give it only this role of the account's. Can be repeated. A reporter only reports failures
        #[arg(long = "role", value_name = "ROLE")]
        roles: Vec<Grant>,
        /// Such as 90d [default: never]
        #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
        expires_in: Option<Duration>,
        /// What it is for
        #[arg(long)]
        label: Option<String>,
    },
    /// List the tokens of the account NAME
    List { name: String },
    /// Revoke a token, and those that were made with it
    Revoke { id: TokenId },
}

/// The service that gives these roles. The config knows the queues before the database does.
async fn people(db: &Database, config: Option<&Path>, roles: &[Grant]) -> Result<People> {
    let mut people = People::new(db.clone());
    let Some(role) = roles.iter().find(|role| role.queue.is_some()) else {
        return Ok(people);
    };
    if let Some(path) = config {
        let queues = PartialConfig::load(path)?.queues.into_iter();
        people = people.with_configured_queues(queues.map(|queue| queue.name).collect());
    }
    if !people.can_check_queues().await? {
        eprintln!(
            "nixie: the queue of {role} is not checked, because no queue is known yet; pass --config FILE to check it"
        );
    }
    Ok(people)
}

impl User {
    pub async fn run(&self, db: &Database, config: Option<&Path>) -> Result<()> {
        let given: &[Grant] = match self {
            Self::Add { roles, .. } | Self::Roles { roles, .. } => roles,
            _ => &[],
        };
        let (accounts, operator) = (people(db, config, given).await?, Actor::operator());
        match self {
            Self::Add {
                name, roles, email, ..
            } => {
                accounts
                    .add(&operator, name, roles, email.as_deref(), password()?)
                    .await?;
                print(format!("Added {name}."))?;
            }
            Self::List => {
                for account in accounts.list(&operator).await? {
                    let (sign_in_method, status) = (
                        account.issuer.unwrap_or("password".into()),
                        if account.disabled { "\tdisabled" } else { "" },
                    );
                    print(format!(
                        "{}\t{}\t{sign_in_method}{status}",
                        account.name,
                        Grant::words(&account.roles)
                    ))?;
                }
            }
            Self::Roles { name, roles } => {
                accounts.set_roles(&operator, name, roles).await?;
                print(format!("{name} is now {}.", Grant::words(roles)))?;
            }
            Self::Email { name, address } => {
                let choices = MailChoices {
                    email: Some(address.clone()),
                    mail_off: None,
                };
                accounts.set_mail(&operator, name, &choices).await?;
                print(format!("Set the e-mail address of {name}."))?;
            }
            Self::Password { name, .. } => {
                accounts
                    .reset_password(&operator, name, password()?)
                    .await?;
                print(format!("Set the password of {name}."))?;
            }
            Self::SignOut { name } => {
                accounts.end_sessions(&operator, name, None).await?;
                print(format!("Signed {name} out everywhere."))?;
            }
            Self::Disable { name } => {
                accounts.set_disabled(&operator, name, true).await?;
                print(format!("Disabled {name}."))?;
            }
            Self::Enable { name } => {
                accounts.set_disabled(&operator, name, false).await?;
                print(format!("Enabled {name}."))?;
            }
        }
        Ok(())
    }
}

fn password() -> Result<SecretString> {
    Ok(io::stdin()
        .lines()
        .next()
        .transpose()?
        .unwrap_or_default()
        .into())
}

impl Token {
    pub async fn run(&self, db: &Database, config: Option<&Path>) -> Result<()> {
        let given: &[Grant] = match self {
            Self::Create { roles, .. } => roles,
            _ => &[],
        };
        let (accounts, operator) = (people(db, config, given).await?, Actor::operator());
        match self {
            Self::Create {
                name,
                roles,
                expires_in,
                label,
            } => {
                let after = |time: Duration| {
                    Some(Timestamp(
                        OffsetDateTime::now_utc().checked_add(time.try_into().ok()?)?,
                    ))
                };
                let new = NewToken {
                    label: label.clone(),
                    roles: Some(roles.clone()).filter(|roles| !roles.is_empty()),
                    expires_at: expires_in
                        .map(|time| {
                            after(time).ok_or_else(|| {
                                usage_error("--expires-in is too long; leave it out for never")
                            })
                        })
                        .transpose()?,
                };
                print(
                    accounts
                        .create_token(&operator, name, &new)
                        .await?
                        .expose_secret(),
                )?;
            }
            Self::List { name } => {
                let when = |at: Option<Timestamp>| at.map_or("never".into(), Timestamp::utc);
                for token in accounts.detail(&operator, name).await?.tokens {
                    let (roles, label) = (
                        token
                            .roles
                            .map_or("all roles".into(), |roles| Grant::words(&roles)),
                        token.label.unwrap_or_default(),
                    );
                    print(format!(
                        "{}\t{roles}\texpires {}\tused {}\t{}",
                        token.id,
                        when(token.expires_at),
                        when(token.used_at),
                        label.replace(char::is_control, " ")
                    ))?;
                }
            }
            Self::Revoke { id } => {
                accounts.revoke_token(&operator, *id).await?;
                print(format!("Revoked token {id}."))?;
            }
        }
        Ok(())
    }
}
