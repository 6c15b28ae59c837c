//! The conditions that call for an alert, and the words of each.

use std::time::Duration;

use nixie_domain::{
    AlertKind::{self, *},
    count, number, span,
};
use time::OffsetDateTime;
use url::form_urlencoded::byte_serialize;

use super::store::{
    causes::Causes,
    states::{NeedsPerson, QueueState},
};
use crate::foundation::{
    queues::{QueueHandle, QueueId, STALLED_AFTER},
    text::excerpt,
};

pub struct AlertCondition {
    pub queue: Option<QueueId>,
    pub kind: AlertKind,
    /// The class, replay or incident that it is about, or 0.
    pub subject: i64,
    /// This holds only Nixie's own words, numbers and names from the config, and never text from a message.
    pub summary: String,
    pub detail: Option<String>,
    /// An incident has these, and its detail is worded from them when it is shown or sent.
    pub causes: Option<Causes>,
    pub path: String,
}

impl QueueHandle {
    pub(super) fn condition(&self, kind: AlertKind, words: String, path: String) -> AlertCondition {
        let summary = format!("{}: {words}", self.settings.name);
        AlertCondition {
            queue: Some(self.id),
            kind,
            subject: 0,
            summary,
            detail: None,
            causes: None,
            path,
        }
    }

    /// SQS resets a message's `SentTimestamp` when it moves it to a FIFO queue.
    pub(super) fn resets_ages(&self) -> bool {
        self.settings.url.ends_with(".fifo")
    }

    pub(super) fn inbox(&self) -> String {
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
    // One that is firing with no limit set stays true for as long as a dead letter is a day old.
    let oldest_age = limits
        .oldest_age
        .or(state.has_age_alert.then_some(Duration::from_hours(24)));
    let age = state
        .oldest
        .filter(|&oldest| oldest_age.is_some_and(|limit| now - oldest >= limit))
        .map(|oldest| {
            let at_least = if queue.resets_ages() { "at least " } else { "" };
            in_inbox(
                OldestAge,
                format!("a dead letter has waited for {at_least}{}", ago(oldest)),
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
    [depth, age, expiry, stalled]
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
        detail: subject.text.as_ref().map(|text| excerpt(&text.0)),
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
        causes: None,
        path: "/alerts".into(),
    }
}
