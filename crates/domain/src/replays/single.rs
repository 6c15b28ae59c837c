//! The line between a request that support may make and one that takes a triager.

use crate::{Action, ReplayRequest, SendMode};

impl ReplayRequest {
    /// What its requester has to be allowed.
    pub fn action(&self) -> Action {
        let named = self.selection.messages.as_deref();
        match matches!(named, Some([_])) && self.sends_as_is() {
            true => Action::RequestSingleReplay,
            false => Action::RequestReplay,
        }
    }

    /// Lists what may be chosen, so that a new field takes a triager until it is added here. A selection's other
    /// conditions only narrow it, and no pace makes one message a risk. Whether `verbatim` is as it is depends on the
    /// message, so planning checks that.
    fn sends_as_is(&self) -> bool {
        let plain = Self {
            selection: self.selection.clone(),
            at_most: self.at_most,
            reason: self.reason.clone(),
            cause_fixed: self.cause_fixed,
            consumer_idempotent: self.consumer_idempotent,
            send: self.send.filter(|&send| send != SendMode::Edited),
            tolerance: self.tolerance.filter(|&share| share == 0.0),
            stages: self.stages.clone(),
            observe_seconds: self.observe_seconds,
            rate_per_second: self.rate_per_second,
            rehearsal: self.rehearsal.filter(|&copies| copies == 0),
            max_backlog: self.max_backlog,
            pause_between_stages: self.pause_between_stages,
            leave_out: self.leave_out.clone(),
            ..Self::default()
        };
        *self == plain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn action(selection: &str, more: &str) -> Action {
        let json = format!(r#"{{"selection": {selection}, "reason": "x"{more}}}"#);
        serde_json::from_str::<ReplayRequest>(&json)
            .unwrap()
            .action()
    }

    #[test]
    fn a_single_replay_names_exactly_one_message() {
        for (selection, expected) in [
            (r#"{"messages": ["7"]}"#, Action::RequestSingleReplay),
            (
                r#"{"messages": ["7"], "through": "7"}"#,
                Action::RequestSingleReplay,
            ),
            (r#"{"messages": ["7", "8"]}"#, Action::RequestReplay),
            (r#"{"messages": []}"#, Action::RequestReplay),
            (r#"{"q": "48113"}"#, Action::RequestReplay),
            (r#"{"replay": "1"}"#, Action::RequestReplay),
        ] {
            assert_eq!(action(selection, ""), expected, "{selection}");
        }
    }

    #[test]
    fn a_single_replay_chooses_nothing_but_its_pace() {
        let of_one = |more: &str| action(r#"{"messages": ["7"]}"#, &format!(", {more}"));
        let usual = r#""send": "original", "tolerance": 0, "stages": [1, 10], "observe_seconds": 5, "rate_per_second": 50"#;
        assert_eq!(of_one(usual), Action::RequestSingleReplay);
        assert_eq!(of_one(r#""send": "verbatim""#), Action::RequestSingleReplay);
        for more in [
            r#""body": "{}""#,
            r#""patch": []"#,
            r#""send": "edited""#,
            r#""destination": "other""#,
            r#""include": ["vanished"]"#,
            r#""already_applied": "1""#,
            r#""based_on": "1""#,
            r#""rehearsal": 1"#,
            r#""tolerance": 1"#,
            r#""native": true"#,
        ] {
            assert_eq!(of_one(more), Action::RequestReplay, "{more}");
        }
    }
}
