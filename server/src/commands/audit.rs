//! `nixie audit`.

use std::{
    fs::File,
    io::{self, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use clap::Subcommand;
use encoding_rs_io::DecodeReaderBytes;
use nixie_domain::{Actor, Checkpoint, MessageState, QueuePeriod, count, number};
use nixie_engine::{AuditReview, AuditorInput, Error, read_checkpoints, verify_evidence};

use super::{Cli, print};
use crate::usage_error;

#[derive(Subcommand)]
pub enum Audit {
    /// Exit with 1 and name the first bad event if the trail was changed
    Verify {
        /// A checkpoint that was kept outside, or a log or mail with some. Only that shows a cut tail or a full rewrite. Can be repeated
        #[arg(long, value_name = "FILE")]
        checkpoint: Vec<PathBuf>,
        /// Accept only what this key signed. Can be repeated [default: the keys of this database, if NIXIE_SECRET_KEY is set]
        #[arg(long, value_name = "HEX", value_parser = public_key)]
        public_key: Vec<String>,
        /// Check this export in place of the database
        #[arg(long, value_name = "FILE", requires = "public_key")]
        evidence: Option<PathBuf>,
    },
    /// Verify the trail, sign it as it is now, and print that checkpoint
    Checkpoint,
    /// Account for every message that a queue took in. Exits with 1 if anything differs
    Reconcile {
        queue: String,
        /// A day in UTC, or a time
        #[arg(long)]
        from: Option<String>,
        /// A day, which is included, or a time, which is not
        #[arg(long)]
        until: Option<String>,
    },
}

impl Audit {
    pub async fn run(&self, cli: &Cli) -> Result<()> {
        match self {
            Self::Verify {
                checkpoint,
                public_key,
                evidence,
            } => {
                let checkpoints = checkpoint
                    .iter()
                    .map(|path| checkpoints_in(path))
                    .collect::<Result<Vec<_>>>()?
                    .concat();
                let trust = AuditorInput {
                    checkpoints,
                    public_keys: public_key.clone(),
                };
                match evidence {
                    Some(path) => print(
                        verify_evidence(BufReader::new(open(path)?), &trust)
                            .map_err(Error::from)?,
                    )?,
                    None => verify(cli, &trust).await?,
                }
            }
            Self::Checkpoint => {
                let opened = cli.database().await?;
                print(serde_json::to_string(
                    &AuditReview::new(opened.db, opened.keys.map(Into::into))
                        .checkpoint(&Actor::operator())
                        .await?,
                )?)?;
            }
            Self::Reconcile { queue, from, until } => {
                reconcile(
                    cli,
                    &QueuePeriod {
                        queue: queue.clone(),
                        from: from.clone(),
                        until: until.clone(),
                    },
                )
                .await?
            }
        }
        Ok(())
    }
}

async fn verify(cli: &Cli, trust: &AuditorInput) -> Result<()> {
    let opened = cli.database().await?;
    let has_keys = opened.keys.is_some();
    let knows_the_signer = has_keys || !trust.public_keys.is_empty();
    let verification = AuditReview::new(opened.db, opened.keys.map(Into::into))
        .verify(&Actor::operator(), trust)
        .await?;
    if let Some(flaw) = verification.flaw {
        bail!(
            "the audit trail was changed at event {}: it {}",
            flaw.seq,
            flaw.why
        );
    }
    print(format!(
        "The audit trail is whole: {}. Last hash: {}",
        count(verification.events, "event"),
        verification.head
    ))?;
    if !has_keys {
        print(
            "Not checked: that reasons and replays' plans are unchanged. They are sealed, and NIXIE_SECRET_KEY is not set.",
        )?;
    }
    match trust
        .checkpoints
        .iter()
        .max_by_key(|checkpoint| checkpoint.seq)
    {
        None => print(
            "Not checked: a cut tail or a full rewrite. Those show only against a --checkpoint.",
        )?,
        Some(Checkpoint {
            seq,
            signed_at,
            public_key,
            ..
        }) => {
            print(format!(
                "Up to event {seq}, it is what was signed on {signed_at}."
            ))?;
            if !knows_the_signer {
                print(format!(
                    "Not checked: that the key {public_key} is Nixie's. Give the one that you know as --public-key."
                ))?;
            }
        }
    }
    Ok(())
}

async fn reconcile(cli: &Cli, inquiry: &QueuePeriod) -> Result<()> {
    let opened = cli.database().await?;
    let found = AuditReview::new(opened.db, None)
        .reconcile(&Actor::operator(), inquiry)
        .await?;
    let parts = MessageState::ALL.iter().map(|&state| {
        format!(
            "{} {}",
            number(found.counts.of(state)),
            state.to_string().replace('_', " ")
        )
    });
    let sign = if found.taken_in == found.counts.total() {
        '='
    } else {
        '≠'
    };
    print(format!(
        "{} taken in {sign} {}",
        number(found.taken_in),
        Vec::from_iter(parts).join(" + ")
    ))?;
    for difference in found.differences {
        print(format!(
            "{}{}",
            difference
                .message
                .map(|id| format!("Message {id}: "))
                .unwrap_or_default(),
            difference.why
        ))?;
    }
    if found.differing > 0 {
        bail!("the records have {}", count(found.differing, "difference"));
    }
    Ok(())
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(super::unreadable(path))
}

fn checkpoints_in(path: &Path) -> Result<Vec<Checkpoint>> {
    let mut bytes = vec![];
    io::copy(&mut DecodeReaderBytes::new(open(path)?), &mut bytes)
        .map_err(super::unreadable(path))?;
    read_checkpoints(&String::from_utf8_lossy(&bytes))
        .map_err(|why| usage_error(format!("{}: {why}", path.display())))
}

fn public_key(text: &str) -> Result<String, &'static str> {
    let key = text.trim().to_lowercase();
    (key.len() == 64 && key.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then_some(key)
        .ok_or("a public key is 64 hex digits")
}
