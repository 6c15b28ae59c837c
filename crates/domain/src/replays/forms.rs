//! Messages that look like envelopes, but may be just what their consumer expects.

use crate::{MessageId, Plan, SendMode, count, wire};

wire! {
    /// The messages of a plan that could go whole or as the part inside, so that only a person can say which.
    #[derive(Copy)]
    pub struct UnsureMessages {
        pub messages: i64,
        /// The first of them.
        pub example: MessageId,
        /// Whether the plan's `send` is the requester's choice. It is false only in a preview.
        pub chosen: bool,
    }

    /// Both forms of one such message, masked.
    pub struct Forms {
        pub message: MessageId,
        /// The body as it was parked, which `"send": "verbatim"` sends.
        pub whole: String,
        /// The part inside it, which `"send": "original"` sends.
        pub inner: String,
        /// The attributes that go only with the whole message.
        pub dropped_attributes: Vec<String>,
    }
}

impl Forms {
    pub const WHOLE: &str = "The whole message, as it was parked";
    pub const INNER: &str = "The part inside it";

    pub fn attributes_in_words(&self) -> Option<String> {
        let names = self.dropped_attributes.join(", ");
        (!names.is_empty()).then(|| format!("Without the attributes {names}."))
    }
}

impl Plan {
    /// Why this cannot be requested yet, as a sentence.
    pub fn missing_choice(&self) -> Option<String> {
        let unsure = self.unsure.filter(|unsure| !unsure.chosen)?;
        let choices = match self.native {
            true => {
                "set `send` to `verbatim`, since AWS moves messages whole, or use a staged replay"
            }
            false => "set `send` to `verbatim` for the whole, or to `original` for the part inside",
        };
        Some(format!(
            "For {}, such as message {}, Nixie cannot tell whether the consumer expects the whole message or the part \
             inside it. Compare the two in the preview, and choose: {choices}.",
            count(unsure.messages, "message"),
            unsure.example
        ))
    }

    pub(super) fn unsure_notice(&self) -> Option<String> {
        let unsure = self.unsure?;
        let choice = match self.send {
            _ if !unsure.chosen => "Choose one.",
            SendMode::Verbatim => "The requester chose the whole message.",
            _ => "The requester chose the part inside.",
        };
        Some(format!(
            "{}: Nixie cannot tell whether the consumer expects the whole message or the part inside it. {choice}",
            count(unsure.messages, "message")
        ))
    }

    /// What is sent, before any edit.
    pub(super) fn form_in_words(&self) -> &'static str {
        match (self.unsure, self.send) {
            (None, SendMode::Verbatim) => "Each dead letter as it arrived, envelope and all",
            (None, _) => "What the consumer first received",
            (Some(unsure), _) if !unsure.chosen => "Not chosen yet",
            (Some(_), SendMode::Verbatim) => "Each message whole, by the requester's choice",
            _ if self.is_all_unsure() => "The part inside each message, by the requester's choice",
            _ => "The part inside where the requester chose it, and the originals of the rest",
        }
    }

    pub(super) fn is_all_unsure(&self) -> bool {
        self.unsure.map_or(0, |unsure| unsure.messages) == self.total()
    }
}
