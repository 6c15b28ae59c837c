//! What an action is done to. Authorization asks about a subject, and an audit event names one.

use crate::{ClassId, DrillId, KeyListId, MessageId, NoteId, Problem, ReplayId, RuleId};

/// Its text, such as `replay/7`, is under the audit chain's hashes, so a spelling never changes.
#[derive(Clone, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Subject {
    #[strum(to_string = "queue/{0}")]
    Queue(String),
    #[strum(to_string = "class/{0}")]
    Class(ClassId),
    #[strum(to_string = "drill/{0}")]
    Drill(DrillId),
    #[strum(to_string = "key_list/{0}")]
    KeyList(KeyListId),
    #[strum(to_string = "message/{0}")]
    Message(MessageId),
    #[strum(to_string = "note/{0}")]
    Note(NoteId),
    #[strum(to_string = "replay/{0}")]
    Replay(ReplayId),
    #[strum(to_string = "rule/{0}")]
    Rule(RuleId),
    #[strum(to_string = "account/{0}")]
    Account(String),
    #[strum(to_string = "identity/{0}")]
    SsoIdentity(String),
    #[strum(to_string = "key/{0}")]
    SecretKey(i16),
    #[strum(to_string = "route/{0}")]
    AlertRoute(String),
    Accounts,
    Alerts,
    Api,
    Audit,
    Classes,
    Configuration,
    Database,
    Drills,
    Events,
    Failures,
    Findings,
    KeyLists,
    Keys,
    LogGroups,
    Messages,
    Queues,
    Replays,
    Rules,
    Tasks,
    Tokens,
}

impl Subject {
    /// The error for an actor who cannot see this subject's queue, or None if it has no queue.
    ///
    /// Every kind is listed, so that a new one cannot slip past the check of its queue. The SQL function
    /// `queue_of` finds the queue, and a kind that it does not know is hidden from whoever has only some queues.
    pub fn hidden(&self) -> Option<Problem> {
        use Subject::*;
        match self {
            Queue(name) => Some(Problem::not_found("queue", name)),
            Class(id) => Some(id.not_found()),
            Drill(id) => Some(id.not_found()),
            KeyList(id) => Some(id.not_found()),
            Message(id) => Some(id.not_found()),
            Note(id) => Some(id.not_found()),
            Replay(id) => Some(id.not_found()),
            Rule(id) => Some(id.not_found()),
            Account(_) | SsoIdentity(_) | SecretKey(_) | AlertRoute(_) => None,
            // These span queues, so their lists apply a scope instead.
            Accounts | Alerts | Api | Audit | Classes | Configuration | Database | Drills
            | Events | Failures | Findings | KeyLists | Keys | LogGroups | Messages | Queues
            | Replays | Rules | Tasks | Tokens => None,
        }
    }
}
