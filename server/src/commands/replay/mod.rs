//! `nixie replay`, for deploy pipelines. It knows only the API.

mod request;
mod show;

use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use nixie_domain::{Forms, NewApproval, Preview, Replay, ReplayRequest, ReplayState};
use nixie_engine::Error;
use serde_json::json;

use super::{
    client::{Client, Remote},
    print,
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Args)]
#[command(after_help = "The API token comes from NIXIE_TOKEN.")]
pub struct Arguments {
    #[command(flatten)]
    remote: Remote,
    /// Print the replay as the API gives it
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Ask for a replay, which then waits for approval
    Request(Box<request::Request>),
    /// Print a replay's plan and progress
    Show { id: String },
    /// Approve the plan that has this digest
    Approve {
        id: String,
        /// As `show` prints it
        #[arg(long)]
        digest: String,
        /// Approve your own request for this reason, where the queue allows it
        #[arg(long, value_name = "REASON")]
        break_glass: Option<String>,
    },
    /// Skip the watch of the stage in hand
    Promote {
        id: String,
        #[arg(long)]
        reason: String,
    },
    /// End a replay, and park its unsent messages again
    Cancel {
        id: String,
        #[arg(long, default_value = "")]
        reason: String,
    },
    /// Follow a replay to its end. Exits with 1 unless it completes with nothing in doubt
    Watch { id: String },
}

impl Arguments {
    pub async fn run(&self) -> Result<()> {
        let client = Client::new(&self.remote, "replays")?;
        let replay: Replay = match &self.command {
            Command::Request(request) => ask(&client, &request.to_api()?).await?,
            Command::Show { id } => client.get(id).await?,
            Command::Approve {
                id,
                digest,
                break_glass,
            } => {
                let consent = NewApproval {
                    digest: digest.clone(),
                    break_glass: break_glass.is_some(),
                    reason: break_glass.clone().unwrap_or_default(),
                };
                client.post(&[id, "approve"], &consent).await?
            }
            Command::Promote { id, reason } => {
                client
                    .post(&[id, "promote"], &json!({ "reason": reason }))
                    .await?
            }
            Command::Cancel { id, reason } => {
                client
                    .post(&[id, "cancel"], &json!({ "reason": reason }))
                    .await?
            }
            Command::Watch { id } => watch(&client, id).await?,
        };
        print(if self.json {
            serde_json::to_string_pretty(&replay)?
        } else {
            let forms: Option<Forms> = match replay.plan.unsure {
                Some(_) => client.get_at(&[&replay.id.to_string(), "forms"]).await?,
                None => None,
            };
            show::describe(&replay, forms.as_ref(), &self.remote.url)
        })?;
        match (&self.command, replay.state, replay.counts.in_doubt) {
            (Command::Watch { .. }, ReplayState::Completed, doubts @ 1..) => {
                bail!("replay {} completed with {doubts} in doubt", replay.id)
            }
            (Command::Watch { .. }, state, _) if state != ReplayState::Completed => {
                bail!("replay {} is {state}", replay.id)
            }
            _ => Ok(()),
        }
    }
}

/// A request that is refused for want of a choice of form is shown both.
async fn ask(client: &Client, request: &ReplayRequest) -> Result<Replay> {
    let answer: Result<Replay> = client.post(&[], request).await;
    if let Err(error) = &answer
        && matches!(error.downcast_ref::<Error>(), Some(Error::Setup(_)))
        && let Ok(preview) = client.post::<Preview>(&["preview"], request).await
        && preview.plan.missing_choice().is_some()
        && let Some(forms) = &preview.forms
    {
        eprintln!("{}", show::choices(forms));
    }
    answer
}

/// Waits through approval and pauses. A halted replay has ended, as far as a pipeline can tell.
async fn watch(client: &Client, id: &str) -> Result<Replay> {
    let mut replay: Replay = client.get(id).await?;
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(
        "{bar:30} {human_pos}/{human_len} {wide_msg}",
    )?);
    while replay.state.is_live() && replay.state != ReplayState::Halted {
        let status_line = show::status_line(&replay);
        // A log has no use for a bar, and gets a line for each change.
        if bar.is_hidden() && bar.message() != status_line {
            eprintln!(
                "{}/{} {status_line}",
                replay.counts.sent, replay.counts.total
            );
        }
        bar.set_length(replay.counts.total as u64);
        bar.set_position(replay.counts.sent as u64);
        bar.set_message(status_line);
        replay = client.poll(id, POLL_INTERVAL).await?;
    }
    bar.finish_and_clear();
    Ok(replay)
}
