use std::{fs, path::PathBuf};

use anyhow::Result;
use clap::{ArgGroup, Args};
use nixie_domain::{
    ClassId, JsonText, KeyListId, MessageId, ReplayId, ReplayRequest, Selection, SendMode,
    WarningKind,
};

use crate::{commands::keyword, usage_error};

#[derive(Args)]
#[command(group(ArgGroup::new("selection").required(true).multiple(true)))]
pub struct Request {
    /// The parked messages of this queue
    #[arg(long, group = "selection")]
    queue: Option<String>,
    /// The parked messages of this error class
    #[arg(long, group = "selection", value_name = "ID")]
    class: Option<ClassId>,
    /// The parked messages that this search finds
    #[arg(long, group = "selection", value_name = "WORDS")]
    search: Option<String>,
    /// These messages
    #[arg(long, group = "selection", value_name = "ID", value_delimiter = ',')]
    message: Option<Vec<MessageId>>,
    /// Only messages up to this id. Ids rise in the order of first arrival
    #[arg(long, value_name = "ID")]
    through: Option<MessageId>,

    /// What was wrong, and what has changed
    #[arg(long)]
    reason: String,
    /// Your word that the cause is fixed
    #[arg(long, required = true)]
    cause_fixed: bool,
    /// Your word that handling a message twice does no harm
    #[arg(long, required = true)]
    consumer_idempotent: bool,

    /// What is sent. Needed where Nixie cannot tell a message's original [default: original]
    #[arg(long, value_parser = keyword(SendMode::ALL))]
    send: Option<SendMode>,
    /// A configured queue or function, in place of each message's source
    #[arg(long, value_name = "NAME")]
    destination: Option<String>,
    /// The sizes of the stages before the rest; none for one stage [default: 1,10,100,...]
    #[arg(long, value_name = "SIZES", value_delimiter = ',', num_args = 0..=1)]
    stages: Option<Vec<i64>>,
    /// Messages a second
    #[arg(long)]
    rate: Option<f64>,
    /// The share of sent messages that may come back, from 0 to 1
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<f64>,
    #[arg(long, value_name = "SECONDS")]
    observe_seconds: Option<i64>,
    /// Wait while the destination holds this many messages
    #[arg(long, value_name = "MESSAGES")]
    max_backlog: Option<i64>,
    /// Send this many copies to the staging queue first
    #[arg(long, value_name = "COPIES")]
    rehearsal: Option<i64>,
    #[arg(long)]
    pause_between_stages: bool,
    /// Leave the messages of these warnings parked
    #[arg(long, value_name = "WARNINGS", value_delimiter = ',', value_parser = keyword(WarningKind::ALL))]
    leave_out: Vec<WarningKind>,
    /// Send the messages of these warnings, which by default stay parked
    #[arg(long, value_name = "WARNINGS", value_delimiter = ',', value_parser = keyword(WarningKind::ALL))]
    include: Vec<WarningKind>,
    /// Leave the messages of these key lists parked
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    already_applied: Vec<KeyListId>,
    /// Keep the key lists and the edit of this earlier replay
    #[arg(long, value_name = "ID")]
    based_on: Option<ReplayId>,
    /// Leave the edit of that replay behind
    #[arg(long, requires = "based_on")]
    drop_edit: bool,
    /// A JSON Patch to apply to every message
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Have AWS redrive the whole queue, unstaged
    #[arg(long)]
    native: bool,
}

impl Request {
    pub fn to_api(&self) -> Result<ReplayRequest> {
        let patch = self.patch.as_ref().map(|path| {
            let read = || {
                anyhow::Ok(JsonText::parse(
                    fs::read_to_string(path)?.trim_start_matches('\u{feff}'),
                )?)
            };
            read().map_err(|cause| {
                usage_error(format!(
                    "cannot read a JSON Patch from {}: {cause}",
                    path.display()
                ))
            })
        });
        Ok(ReplayRequest {
            selection: Selection {
                queue: self.queue.clone(),
                class: self.class,
                q: self.search.clone(),
                messages: self.message.clone(),
                through: self.through,
                ..Selection::default()
            },
            reason: self.reason.clone(),
            cause_fixed: self.cause_fixed,
            consumer_idempotent: self.consumer_idempotent,
            send: self.send,
            tolerance: self.tolerance,
            stages: self.stages.clone(),
            observe_seconds: self.observe_seconds,
            rate_per_second: self.rate,
            destination: self.destination.clone(),
            rehearsal: self.rehearsal,
            max_backlog: self.max_backlog,
            pause_between_stages: self.pause_between_stages,
            leave_out: self.leave_out.clone(),
            include: self.include.clone(),
            already_applied: self.already_applied.clone(),
            based_on: self.based_on,
            drop_edit: self.drop_edit,
            patch: patch.transpose()?,
            body: None,
            at_most: None,
            native: self.native,
        })
    }
}
