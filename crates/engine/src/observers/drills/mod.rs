//! A drill sends a malformed message and a valid one to a real source, and reports what became of them.

mod judging;
mod starting;
mod store;
mod watching;

use std::sync::Arc;

use nixie_domain::{Action, Actor, Drill, DrillId, Page, Paging, Subject};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    foundation::{database::Database, keys::Keyring, queues::Queues},
};

/// The attribute that both messages carry, with the drill's mark and `poison` or `valid`.
const ATTRIBUTE: &str = "nixie.drill";

/// What a drill sends and where, fixed before anything is sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct DrillPlan {
    source_url: String,
    source_arn: String,
    /// None where the source's redrive policy does not name this queue.
    max_receive_count: Option<i64>,
    /// Whether a message that names no source is replayed to this one.
    is_default_source: bool,
    mark: String,
    valid_digest: Vec<u8>,
}

impl DrillPlan {
    fn poison(&self) -> String {
        format!(
            "{{ Nixie drill {}: this message is malformed on purpose",
            self.mark
        )
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct SendResults {
    poison: SendResult,
    valid: SendResult,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum SendResult {
    /// SQS took the message, and gave it this id.
    Taken(String),
    Refused(String),
    #[default]
    Unknown,
}

impl SendResult {
    fn id(&self) -> Option<&str> {
        match self {
            Self::Taken(id) => Some(id),
            _ => None,
        }
    }
}

/// What has arrived in the dead-letter queue since the start.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct SeenArrivals {
    /// The last arrival that was looked at.
    through: i64,
    poison: Option<ParkedMessage>,
    valid: Option<ParkedMessage>,
    /// Arrivals that hold no original, and so could be either.
    nameless: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct ParkedMessage {
    message: i64,
    after_seconds: i64,
    /// Set where SQS moved it.
    source_arn: Option<String>,
    claimed_destination: Option<String>,
    has_original: bool,
    /// How often its consumer tried it, as its envelope says.
    attempts: Option<u32>,
    receive_count: Option<i64>,
}

/// Starts drills, and follows them to their reports.
#[derive(Clone)]
pub struct Drills {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
    pub(crate) count_lag: time::Duration,
}

impl Drills {
    pub async fn get(&self, actor: &Actor, id: DrillId) -> Result<Drill> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Drill(id))
            .await?;
        let drills = store::list(&mut *self.db.read().await?, &scope, id.0, 1).await?;
        Ok(drills
            .into_iter()
            .find(|drill| drill.id == id)
            .ok_or_else(|| id.not_found())?)
    }

    /// Newest first.
    pub async fn list(&self, actor: &Actor, paging: &Paging) -> Result<Page<Drill>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Drills)
            .await?;
        let newest = paging
            .after_id()?
            .map_or(i64::MAX, |last| last.saturating_sub(1));
        let mut tx = self.db.read().await?;
        let drills = store::list(&mut tx, &scope, newest, paging.rows()?).await?;
        Ok(paging.page(drills, |drill| [drill.id.0]))
    }
}
