//! States in plain words. None says "succeeded", because Nixie cannot know that.

use leptos::prelude::*;
use nixie_domain::{
    ClassStatus, IntakeState, MessageState, ReplayState, SendState, Severity, Verdict,
};

pub trait Labelled: Copy {
    /// The words, and the CSS class of their colour.
    fn label(self) -> (&'static str, &'static str);

    fn words(self) -> &'static str {
        self.label().0
    }

    fn badge(self) -> AnyView {
        let (words, tone) = self.label();
        badge(words, tone)
    }
}

pub fn badge(words: impl Into<String>, tone: &str) -> AnyView {
    view! { <span class=format!("badge {tone}")>{words.into()}</span> }.into_any()
}

impl Labelled for ClassStatus {
    fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open", "plain"),
            Self::Snoozed => ("Snoozed", "plain"),
            Self::Resolved => ("Resolved", "good"),
            Self::CameBack => ("Came back", "bad"),
        }
    }
}

impl Labelled for IntakeState {
    fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Watching => ("Being watched", "good"),
            Self::Failing => ("Intake is failing", "bad"),
            Self::Stalled => ("Intake has stalled", "warn"),
            Self::Unconfigured => ("No longer configured", "plain"),
        }
    }
}

impl Labelled for MessageState {
    fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Parked => ("Parked", "bad"),
            Self::Reserved => ("In a replay", "busy"),
            Self::Replayed => ("Replayed", "good"),
            Self::InDoubt => ("In doubt", "warn"),
            Self::Discarded => ("Discarded", "plain"),
        }
    }
}

impl Labelled for ReplayState {
    fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Preparing => ("Preparing", "busy"),
            Self::Pending => ("Awaiting approval", "warn"),
            Self::Running => ("Running", "busy"),
            Self::Paused => ("Paused", "warn"),
            Self::Halted => ("Halted", "bad"),
            Self::Completed => ("Completed", "good"),
            Self::Rejected => ("Rejected", "plain"),
            Self::Cancelled => ("Cancelled", "plain"),
            Self::Expired => ("Expired", "plain"),
        }
    }
}

impl Labelled for SendState {
    fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Waiting => ("Waiting", "plain"),
            Self::Sending => ("Sending", "busy"),
            Self::Sent => ("Sent", "good"),
            Self::Returned => ("Came back", "bad"),
            Self::InDoubt => ("In doubt", "warn"),
            Self::Refused => ("Refused", "bad"),
            Self::Released => ("Not sent", "plain"),
        }
    }
}

impl Labelled for Severity {
    fn label(self) -> (&'static str, &'static str) {
        let tone = match self {
            Self::Loss => "bad",
            Self::Disruption | Self::Silence => "warn",
            Self::NotChecked => "plain",
        };
        (self.heading(), tone)
    }
}

impl Labelled for Verdict {
    fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Passed => ("Passed", "good"),
            Self::Failed => ("Failed", "bad"),
            Self::Inconclusive => ("Inconclusive", "warn"),
            Self::Promoted => ("Promoted", "warn"),
        }
    }
}

pub fn break_glass_badge(broken: bool) -> Option<AnyView> {
    broken.then(|| view! { " " <span class="badge bad">"Break glass"</span> }.into_any())
}
