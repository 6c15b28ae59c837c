//! `nixie drill`. It knows only the API.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Result, bail};
use clap::{ArgGroup, Args};
use nixie_domain::{Drill, DrillState, NewDrill, Proof, span};

use super::{
    client::{Client, Remote},
    print,
};

#[derive(Args)]
#[command(after_help = "The API token comes from NIXIE_TOKEN, and has to be an approver's.", group = ArgGroup::new("message").required(true))]
pub struct Arguments {
    /// The dead-letter queue's name in the config
    queue: String,
    /// A message that the consumer should handle. It will really be handled
    #[arg(long, value_name = "BODY", group = "message")]
    valid: Option<String>,
    /// The same, from a file
    #[arg(long, value_name = "FILE", group = "message")]
    valid_file: Option<PathBuf>,
    /// A String attribute of the valid message. Can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = attribute)]
    attribute: Vec<(String, String)>,
    /// The SQS name of the queue to send to, where there are several
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// How long to watch [default: long enough for a message to fail every receive]
    #[arg(long, value_name = "SECONDS")]
    observe_seconds: Option<i64>,
    /// For the audit trail
    #[arg(long, default_value = "")]
    reason: String,
    /// Print the drill as the API gives it
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    remote: Remote,
}

fn attribute(text: &str) -> Result<(String, String), &'static str> {
    let pair = text
        .split_once('=')
        .filter(|(name, value)| !name.is_empty() && !value.is_empty());
    pair.map(|(name, value)| (name.into(), value.into()))
        .ok_or("write it as NAME=VALUE")
}

impl Arguments {
    pub async fn run(&self) -> Result<()> {
        let client = Client::new(&self.remote, "drills")?;
        let mut drill: Drill = client.post(&[], &self.to_api()?).await?;
        let watch = span((drill.watch_until.0 - drill.started_at.0).whole_seconds());
        eprintln!(
            "Drill {} of {} is watching for {watch}. It goes on if this command stops.",
            drill.id, drill.source
        );
        while drill.state == DrillState::Running {
            drill = client
                .poll(&drill.id.to_string(), Duration::from_secs(1))
                .await?;
        }
        print(if self.json {
            serde_json::to_string_pretty(&drill)?
        } else {
            report(&drill)
        })?;
        match drill.state {
            DrillState::Passed => Ok(()),
            DrillState::Failed => bail!("drill {} failed", drill.id),
            _ => bail!(
                "drill {} is inconclusive: nothing failed, but not all was observed",
                drill.id
            ),
        }
    }

    fn to_api(&self) -> Result<NewDrill> {
        let read = |path: &PathBuf| fs::read_to_string(path).map_err(super::unreadable(path));
        Ok(NewDrill {
            queue: self.queue.clone(),
            valid_message: self
                .valid_file
                .as_ref()
                .map(read)
                .transpose()?
                .or(self.valid.clone())
                .unwrap_or_default(),
            attributes: self.attribute.iter().cloned().collect(),
            source: self.source.clone(),
            observe_seconds: self.observe_seconds,
            reason: self.reason.clone(),
        })
    }
}

fn report(drill: &Drill) -> String {
    let lines = drill.observations.iter().map(|observation| {
        let result = match observation.result {
            Proof::Passed => "passed",
            Proof::NotObserved => "not observed",
            Proof::Failed => "FAILED",
        };
        format!("{result:<14}{:<18}{}", observation.claim, observation.words)
    });
    Vec::from_iter(lines).join("\n")
}
