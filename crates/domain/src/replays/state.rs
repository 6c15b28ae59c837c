use crate::{Action, Problem, keyword};

keyword! {
    in "replay_state":
    /// `preparing`: a large plan is still being written. It can be cancelled, and has no digest to approve yet.
    pub enum ReplayState { Preparing, Pending, Running, Paused, Halted, Completed, Rejected, Cancelled, Expired }
}

keyword! {
    in "verdict":
    /// `promoted`: a person skipped the watch.
    pub enum Verdict { Passed, Failed, Inconclusive, Promoted }
}

keyword! {
    in "send_state":
    /// `refused` (by SQS) and `released` (by Nixie or a person) were not sent.
    pub enum SendState { Waiting, Sending, Sent, Returned, InDoubt, Refused, Released }
}

keyword! {
    /// What a person can do to a replay, besides approving it.
    pub enum Control { Reject, Pause, Resume, Promote, Cancel }
}

impl Control {
    pub fn action(self, own: bool) -> Action {
        match self {
            Self::Reject => Action::Reject,
            Self::Pause => Action::Pause,
            Self::Resume => Action::Resume,
            Self::Promote => Action::Promote,
            Self::Cancel => Action::Cancel { own },
        }
    }
}

impl ReplayState {
    /// Whether the replay still holds messages in reserve.
    pub fn is_live(self) -> bool {
        matches!(
            self,
            Self::Preparing | Self::Pending | Self::Running | Self::Paused | Self::Halted
        )
    }

    pub fn after(self, control: Control) -> Result<Self, Problem> {
        match (self, control) {
            (Self::Pending, Control::Reject) => Ok(Self::Rejected),
            (Self::Running, Control::Pause) => Ok(Self::Paused),
            (Self::Paused, Control::Resume) => Ok(Self::Running),
            (Self::Running | Self::Paused, Control::Promote) => Ok(Self::Running),
            (state, Control::Cancel) if state.is_live() => Ok(Self::Cancelled),
            _ => Err(Problem::Conflict(format!(
                "You cannot {control} a replay that is {self}."
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_controls_start_a_replay_that_is_unapproved_halted_or_over(
            start in select(ReplayState::ALL)
                .prop_filter("approved", |state| !matches!(state, ReplayState::Running | ReplayState::Paused)),
            controls in prop::collection::vec(select(Control::ALL), 0..12),
        ) {
            let mut state = start;
            for control in controls {
                state = state.after(control).unwrap_or(state);
                prop_assert_ne!(state, ReplayState::Running);
                prop_assert!(start.is_live() || state == start);
            }
        }
    }
}
