//! The conditions that call for an alert, and the words of each.

use nixie_domain::{
    AlertKind::{self, *},
    count, number, span,
};
use time::OffsetDateTime;
use url::form_urlencoded::byte_serialize;

use super::store::{
    announcements::FailingClass,
    states::{NeedsPerson, QueueState},
};
use crate::foundation::{
    queues::{QueueHandle, QueueId, STALLED_AFTER},
    text::excerpt,
};

const CLASSES_NAMED: usize = 5;
const FLOOD: i64 = 1000;

pub struct AlertCondition {
    pub queue: Option<QueueId>,
    pub kind: AlertKind,
    pub subject: i64,
    /// This holds only Nixie's own words, numbers and names from the config, and never text from a message.
    pub summary: String,
    pub detail: Option<String>,
    pub path: String,
}

impl QueueHandle {
    fn condition(&self, kind: AlertKind, words: String, path: String) -> AlertCondition {
        let summary = format!("{}: {words}", self.settings.name);
        AlertCondition {
            queue: Some(self.id),
            kind,
            subject: 0,
            summary,
            detail: None,
            path,
        }
    }

    fn inbox(&self) -> String {
        format!(
            "/?queue={}",
            String::from_iter(byte_serialize(self.settings.name.as_bytes()))
        )
    }
}

/// `since` is when this process started. Before that, nobody may have been there to poll.
pub fn of_queue(
    queue: &QueueHandle,
    state: &QueueState,
    since: OffsetDateTime,
) -> Vec<AlertCondition> {
    let (limits, now) = (queue.settings.alerts, state.now);
    let ago = |at: OffsetDateTime| span((now - at).whole_seconds());
    let in_inbox = |kind, words| queue.condition(kind, words, queue.inbox());

    let depth = limits
        .depth
        .filter(|&depth| state.open >= depth)
        .map(|depth| {
            in_inbox(
                Depth,
                format!(
                    "{} waiting, and the limit is {}",
                    count(state.open, "dead letter"),
                    number(depth)
                ),
            )
        });
    let flood = state
        .untold
        .filter(|&arrivals| arrivals >= FLOOD && limits.depth.is_none());
    let flood = flood.map(|arrivals| {
        in_inbox(
            Depth,
            format!(
                "{} more dead letters arrived within an hour",
                number(arrivals)
            ),
        )
    });
    let age = state
        .oldest
        .filter(|&oldest| now - oldest >= limits.oldest_age)
        .map(|oldest| {
            in_inbox(
                OldestAge,
                format!("a dead letter has waited for {}", ago(oldest)),
            )
        });
    let expiry = state
        .expires_at
        .filter(|&at| at - now <= limits.near_expiry)
        .map(|at| {
            in_inbox(
                NearExpiry,
                format!(
                    "SQS can drop its copy of a dead letter in {}; Nixie keeps its own",
                    span((at - now).whole_seconds())
                ),
            )
        });
    let unpolled = Some(state.checked_at.max(since)).filter(|&at| now - at > STALLED_AFTER);
    let stalled = state
        .failing_since
        .or(unpolled)
        .filter(|&at| now - at >= limits.stalled_after)
        .map(|at| AlertCondition {
            detail: state.problem.as_deref().map(excerpt),
            ..queue.condition(
                StalledIntake,
                format!(
                    "intake has not worked for {}, so dead letters wait unseen in SQS",
                    ago(at)
                ),
                "/queues".into(),
            )
        });
    [depth, flood, age, expiry, stalled]
        .into_iter()
        .flatten()
        .collect()
}

pub fn of_subject(queue: &QueueHandle, subject: &NeedsPerson) -> AlertCondition {
    let NeedsPerson {
        kind, id, messages, ..
    } = *subject;
    let (messages, replay) = (count(messages, "message"), format!("/replays/{id}"));
    let (words, path) = match kind {
        CameBack => (
            "a resolved error came back".into(),
            format!("/classes/{id}"),
        ),
        StoredRaw => (
            format!("Nixie could not file {messages}, and stored them as they came"),
            format!("/classes/{id}"),
        ),
        Restored => (
            "the database was restored, so its dead letters may have been sent since the backup"
                .into(),
            "/replays".into(),
        ),
        ApprovalWaiting => (
            format!("replay {id} of {messages} waits for approval"),
            replay,
        ),
        ReplayHalted => (format!("replay {id} has halted"), replay),
        ReplayPaused => (
            format!("replay {id} is paused, and waits for a person"),
            replay,
        ),
        InDoubt => (
            format!("replay {id} has {messages} in doubt"),
            "/in-doubt".into(),
        ),
        _ => (
            format!("replay {id} was approved by its own requester, and needs a review"),
            replay,
        ),
    };
    AlertCondition {
        subject: id,
        detail: subject.text.as_deref().map(excerpt),
        ..queue.condition(kind, words, path)
    }
}

/// `classes` has the largest first.
pub fn of_classes(
    queue: &QueueHandle,
    kind: AlertKind,
    classes: &[FailingClass],
) -> AlertCondition {
    let parked = count(classes.iter().map(|class| class.open).sum(), "dead letter");
    let words = match kind {
        FirstMessage => format!("{parked} arrived"),
        _ => format!(
            "{parked} arrived with {}",
            count(classes.len() as i64, "new error")
        ),
    };
    let path = match classes {
        [only] => format!("/classes/{}", only.id),
        _ => queue.inbox(),
    };
    let line = |class: &FailingClass| format!("{} × {}", number(class.open), excerpt(&class.title));
    let more = classes
        .len()
        .checked_sub(CLASSES_NAMED + 1)
        .map(|more| format!("and {} more", number(more as i64 + 1)));
    let lines = Vec::from_iter(classes.iter().take(CLASSES_NAMED).map(line).chain(more));
    AlertCondition {
        detail: Some(lines.join("\n")),
        ..queue.condition(kind, words, path)
    }
}

pub fn test(route: &str, sender: &str) -> AlertCondition {
    AlertCondition {
        queue: None,
        kind: Test,
        subject: 0,
        summary: format!("This is a test of Nixie's alert route {route}"),
        detail: Some(format!("Sent by {sender}. It resolves in a minute.")),
        path: "/alerts".into(),
    }
}
