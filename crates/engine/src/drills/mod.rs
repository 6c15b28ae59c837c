//! A drill sends a malformed message and a valid one to a real source, and reports what became of them.

mod judging;
mod starting;
mod store;
mod watching;

use nixie_domain::{Action, Actor, Drill, DrillId, Page, Paging};
use serde::{Deserialize, Serialize};

pub(crate) use self::watching::run;
use crate::{Engine, Result, queues};

/// The attribute that both messages carry, with the drill's mark and `poison` or `valid`.
const ATTRIBUTE: &str = "nixie.drill";

/// Fixed before anything is sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Plan {
    source_url: String,
    source_arn: String,
    /// None where the source's redrive policy does not name this queue.
    max_receive_count: Option<i64>,
    /// Whether a message that names no source is replayed to this one.
    is_default_source: bool,
    mark: String,
    valid_digest: Vec<u8>,
}

impl Plan {
    fn poison(&self) -> String {
        format!(
            "{{ Nixie drill {}: this message is malformed on purpose",
            self.mark
        )
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Sent {
    poison: Sending,
    valid: Sending,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Sending {
    /// With its SQS id.
    Taken(String),
    Refused(String),
    #[default]
    Unknown,
}

impl Sending {
    fn id(&self) -> Option<&str> {
        match self {
            Self::Taken(id) => Some(id),
            _ => None,
        }
    }
}

/// What has arrived in the dead-letter queue since the start.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Seen {
    /// The last arrival that was looked at.
    through: i64,
    poison: Option<Parked>,
    valid: Option<Parked>,
    /// Arrivals that hold no original, and so could be either.
    nameless: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Parked {
    message: i64,
    after_seconds: i64,
    /// Set where SQS moved it.
    source_arn: Option<String>,
    claimed_destination: Option<String>,
    has_original: bool,
    /// As its envelope says.
    attempts: Option<u32>,
    receive_count: Option<i64>,
}

fn subject(id: DrillId) -> String {
    format!("drill/{id}")
}

impl Engine {
    pub async fn drill(&self, actor: &Actor, id: DrillId) -> Result<Drill> {
        self.db.authorize(actor, Action::Read, &subject(id)).await?;
        let drills = store::list(&mut *self.db.read().await?, None, id.0, 1).await?;
        Ok(drills
            .into_iter()
            .find(|drill| drill.id == id)
            .ok_or_else(|| id.not_found())?)
    }

    /// Newest first.
    pub async fn drills(&self, actor: &Actor, paging: &Paging) -> Result<Page<Drill>> {
        self.db.authorize(actor, Action::Read, "drills").await?;
        let newest = paging
            .after_id()?
            .map_or(i64::MAX, |last| last.saturating_sub(1));
        let mut tx = self.db.read().await?;
        let scope = queues::seen_by(&mut tx, actor).await?;
        let drills = store::list(&mut tx, scope.as_deref(), newest, paging.rows()?).await?;
        Ok(paging.page(drills, |drill| [drill.id.0]))
    }
}
