use std::io;

use anyhow::Result;
use clap::Subcommand;
use nixie_domain::{Actor, Role};
use nixie_engine::Database;
use secrecy::ExposeSecret;

#[derive(Subcommand)]
pub enum User {
    /// Add a local account
    Add {
        name: String,
        /// Give it once for each role
        #[arg(long = "role", value_name = "ROLE", required = true, value_parser = super::keyword(Role::ALL))]
        roles: Vec<Role>,
        /// Read the password from the first line of standard input
        #[arg(long, required = true)]
        password_stdin: bool,
    },
    /// End an account's sessions at once, and stop its tokens
    Disable { name: String },
    /// Let a disabled account sign in again
    Enable { name: String },
}

#[derive(Subcommand)]
pub enum Token {
    /// Print a new API token, which acts as the account NAME
    Create { name: String },
}

impl User {
    pub async fn run(&self, db: &Database) -> Result<()> {
        let (accounts, operator) = (db.accounts(), Actor::operator());
        match self {
            Self::Add { name, roles, .. } => {
                let password = io::stdin().lines().next().transpose()?.unwrap_or_default();
                accounts
                    .add(&operator, name, roles, password.into())
                    .await?;
                println!("Added {name}.");
            }
            Self::Disable { name } => {
                accounts.set_disabled(&operator, name, true).await?;
                println!("Disabled {name}.");
            }
            Self::Enable { name } => {
                accounts.set_disabled(&operator, name, false).await?;
                println!("Enabled {name}.");
            }
        }
        Ok(())
    }
}

impl Token {
    pub async fn run(&self, db: &Database) -> Result<()> {
        let Self::Create { name } = self;
        println!(
            "{}",
            db.accounts()
                .create_token(&Actor::operator(), name)
                .await?
                .expose_secret()
        );
        Ok(())
    }
}
