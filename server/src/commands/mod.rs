mod accounts;
mod audit;
mod classify;
mod client;
mod demo;
mod doctor;
mod drill;
mod init;
mod keys;
mod replay;
mod serve;

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::{
    CommandFactory, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use clap_complete::Shell;
use nixie_domain::count;
use nixie_engine::{Database, Keyring};
use nixie_postgres::Postgres;

use crate::environment;

/// Triage and safely replay Amazon SQS dead letters.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    /// The config file
    #[arg(long, global = true, env = "NIXIE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use a private Postgres with its data in DIR, in place of DATABASE_URL
    #[arg(long, global = true, value_name = "DIR")]
    local_db: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the pages, the API and the workers
    Serve,
    /// Try Nixie on a private Postgres, an embedded SQS and a small failing shop
    Demo {
        /// The port on 127.0.0.1 [default: 8080, or any free port]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Find the account's dead-letter queues, and write a commented config and the least IAM policy for it
    Init(init::Arguments),
    /// Check every queue for settings that lose messages or hide them. Exits with 1 if any can lose one
    Doctor(doctor::Arguments),
    /// Prove a queue's policy against its running consumer, with two real messages. Exits with 1 unless all of it passes
    Drill(Box<drill::Arguments>),
    /// Group a dump of SQS messages by cause, with no config, database or AWS
    Classify(classify::Arguments),
    /// Request, approve and watch replays through a running Nixie's API
    Replay(Box<replay::Arguments>),
    /// Manage accounts
    #[command(subcommand)]
    User(accounts::User),
    /// Manage API tokens
    #[command(subcommand)]
    Token(accounts::Token),
    /// Check the audit trail
    #[command(subcommand)]
    Audit(audit::Audit),
    /// Show what each secret key seals, which is how far a rotation has come, and its public key
    Keys,
    /// Cancel a restored backup's unfinished replays, which may have sent more since. Run it before `serve`
    AfterRestore,
    /// Print a shell's completion script
    Completions { shell: Shell },
}

struct Opened {
    db: Database,
    keys: Option<Keyring>,
    /// A private server, which lasts as long as this does.
    _postgres: Option<Postgres>,
}

impl Cli {
    pub async fn run(self) -> Result<()> {
        let config = self.config.as_deref();
        match &self.command {
            Command::Serve => serve::run(config, self.local_db.as_deref()).await,
            Command::Demo { port } => demo::run(*port).await,
            Command::Init(arguments) => arguments.run(config).await,
            Command::Doctor(arguments) => arguments.run(config).await,
            Command::Drill(arguments) => arguments.run().await,
            Command::Classify(arguments) => arguments.run(),
            Command::Replay(arguments) => arguments.run().await,
            Command::User(command) => command.run(&self.database().await?.db, config).await,
            Command::Token(command) => command.run(&self.database().await?.db, config).await,
            Command::Audit(command) => command.run(&self).await,
            Command::Keys => keys::run(&self.database().await?.db).await,
            Command::AfterRestore => after_restore(&self.database().await?.db).await,
            Command::Completions { shell } => completions(*shell),
        }
    }

    /// For commands that read no payload. They need no key, but refuse a wrong one.
    async fn database(&self) -> Result<Opened> {
        let keys = environment::secret_keys()?;
        let (db, postgres) = match self.local_db.as_deref().and_then(Postgres::url_in_use) {
            Some(url) => (Database::open(&url).await?, None),
            None => environment::database(self.local_db.as_deref()).await?,
        };
        let keys = match keys {
            Some((current, old)) => Some(Keyring::unlock(&db, current, old).await?),
            None => None,
        };
        Ok(Opened {
            db,
            keys,
            _postgres: postgres,
        })
    }
}

async fn after_restore(db: &Database) -> Result<()> {
    let cancelled = count(nixie_engine::after_restore(db).await?, "unfinished replay");
    print(format!(
        "Cancelled {cancelled}. Any parked message may have been sent since the backup, so plans leave them out. Let intake catch up, and replay with a list of the keys that are already applied, including `restored` and leaving out `duplicate_key`."
    ))?;
    Ok(())
}

fn completions(shell: Shell) -> Result<()> {
    let mut script = vec![];
    clap_complete::generate(shell, &mut Cli::command(), "nixie", &mut script);
    Ok(print(String::from_utf8(script)?)?)
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> anyhow::Error {
    move |cause| crate::usage_error(format!("cannot read {} ({cause})", path.display()))
}

/// Unlike `println!`, this does not panic when its reader stops early, as `head` does.
fn print(text: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Takes one of an enum's spellings, and lists them in the help.
fn keyword<T: Copy + Into<&'static str> + Send + Sync>(
    all: &'static [T],
) -> impl TypedValueParser<Value = T> {
    let named = |name: String| {
        *all.iter()
            .find(|&&each| each.into() == name)
            .expect("clap has checked it")
    };
    PossibleValuesParser::new(all.iter().map(|&each| each.into())).map(named)
}
