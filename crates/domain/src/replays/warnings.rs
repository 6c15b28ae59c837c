//! What a plan tells about the messages that it should not, or cannot, send.

use crate::{count, keyword, wire};

keyword! {
    /// A reason to think twice. The requester decides.
    #[cfg_attr(feature = "server", schema(as = Caution))]
    pub enum WarningKind { Stale, ReplayedBefore, DuplicateKey, Permanent, StillFailing, OrderChanges, Vanished, Unchecked, BehindGroup, Restored, Filtered, KnownEnvelope, ObjectGone, UnfamiliarShape }
}

keyword! {
    /// Why a selected message cannot be in a plan.
    pub enum Omission { Held, MayBeHeld, AlreadyApplied, NoOriginal, EditFails, NoDestination, TooLarge, NoGroup, NotInSqs }
}

wire! {
    pub struct Warning {
        #[serde(rename = "caution")]
        pub kind: WarningKind,
        pub messages: i64,
        /// Whether the request left these messages out.
        pub left_out: bool,
        /// For `unfamiliar_shape`, the fields that are sent and those that the queue's other messages have.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub detail: Option<String>,
    }

    /// A change to some of a plan's messages, or something to watch for in them.
    pub struct Remark {
        pub text: String,
        pub messages: i64,
    }

    pub struct LeftOut {
        pub why: Omission,
        pub messages: i64,
        /// The cause in detail. For edits, that of the first such message.
        pub example: Option<String>,
    }
}

impl WarningKind {
    /// Those whose messages may be sent twice, out of order, into nothing or wrapped by accident.
    pub fn is_left_out_by_default(self) -> bool {
        use WarningKind::*;
        matches!(
            self,
            Vanished | Unchecked | BehindGroup | Restored | Filtered | KnownEnvelope | ObjectGone
        )
    }
}

impl Warning {
    pub fn words(&self) -> String {
        let what = match self.kind {
            WarningKind::Stale => {
                "older than this queue's limit, so the work may no longer be wanted."
            }
            WarningKind::ReplayedBefore => "replayed before, and came back.",
            WarningKind::DuplicateKey => {
                "the same business key as an earlier message in this plan, or as one in another unfinished replay."
            }
            WarningKind::Permanent => "an error that retrying does not cure, and no sign of a fix.",
            WarningKind::StillFailing => {
                "in a class that had a new failure in the last five minutes."
            }
            WarningKind::OrderChanges => {
                "order will change. These follow whatever their FIFO group has handled since."
            }
            WarningKind::Unchecked => {
                "not checked against the list of keys. The key is missing, or is listed only with other leading zeros or letter case."
            }
            WarningKind::Vanished => {
                "gone from SQS, expired or moved. If someone else redrove them, this sends them twice."
            }
            WarningKind::ObjectGone => {
                "the payload's object is gone from S3, so the consumer would only fail again."
            }
            WarningKind::BehindGroup => {
                "behind an earlier message of the same FIFO group, which this plan does not send. They would overtake it."
            }
            WarningKind::Restored => {
                "parked before the database was restored, so they may have been sent since the backup."
            }
            WarningKind::Filtered => {
                "once edited, they miss the filter of the destination's Lambda mapping, which deletes them unhandled."
            }
            WarningKind::KnownEnvelope => {
                "surely envelopes, unlike the messages that there is a choice for. Sent whole, they keep their record of the failure."
            }
            WarningKind::UnfamiliarShape => {
                "shaped unlike this queue's other messages, so the consumer may not be able to read them."
            }
        };
        let detail = self.detail.as_ref().map(|detail| format!(" {detail}"));
        let detail = detail.unwrap_or_default();
        format!(
            "{}{}: {what}{detail}",
            count(self.messages, "message"),
            if self.left_out { " left out" } else { "" }
        )
    }
}

impl LeftOut {
    pub fn words(&self) -> String {
        let what = match self.why {
            Omission::Held => "their class is on hold.",
            Omission::MayBeHeld => {
                "they arrived during a regrouping, which may yet bring them under a hold. Ask again when it has ended."
            }
            Omission::AlreadyApplied => "already applied, by the list of keys.",
            Omission::NoOriginal => "there is no original to send.",
            Omission::EditFails => "the edit does not apply.",
            Omission::NoDestination => {
                "no source is known, or it no longer exists. Choose a destination, or set `source` or `functions` in the config file."
            }
            Omission::TooLarge => {
                "larger than the destination accepts. Raise its MaximumMessageSize."
            }
            Omission::NoGroup => {
                "the destination is a FIFO queue, and the message has no group id."
            }
            Omission::NotInSqs => "no longer in SQS, so only Nixie's own replay can send them.",
        };
        let example = self
            .example
            .as_ref()
            .map(|example| format!(" {example}"))
            .unwrap_or_default();
        format!(
            "{} left out: {what}{example}",
            count(self.messages, "message")
        )
    }
}
