//! Whether a replay could help one message, and what to do if not.

use crate::{Action, ClassStatus, MessageContext, MessageDetail, MessageState};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReplayAdvice {
    MayHelp,
    CauseIsResolved,
    Held,
    NoOriginal,
    Vanished,
    Permanent,
    PermanentAndCameBack,
    /// With an error that is not known to pass.
    CameBack,
    UnderWay,
    Sent,
    InDoubt,
    Discarded,
    Gone,
}

#[derive(Clone, Copy)]
struct Facts {
    state: MessageState,
    is_stored: bool,
    is_held: bool,
    has_original: bool,
    has_vanished: bool,
    came_back: bool,
    is_permanent: Option<bool>,
    is_resolved: bool,
    names_a_fix: bool,
}

impl ReplayAdvice {
    pub fn of(detail: &MessageDetail, context: &MessageContext) -> Self {
        let (message, class) = (&detail.message, &context.class);
        Self::from_facts(Facts {
            state: message.state,
            is_stored: message.removed.is_none() && detail.problem.is_none(),
            is_held: !context.holds.is_empty(),
            has_original: detail.has_original,
            has_vanished: message.vanished,
            came_back: message.returns > 0,
            is_permanent: class.nature.as_ref().map(|nature| nature.permanent),
            // Whoever resolved the class said nothing of messages that were moved into it later.
            is_resolved: class.status == ClassStatus::Resolved && class.moved_in == 0,
            names_a_fix: class.fixed_in.is_some(),
        })
    }

    fn from_facts(facts: Facts) -> Self {
        let is_poison = facts.came_back && facts.is_permanent == Some(true);
        match facts.state {
            MessageState::Replayed => Self::Sent,
            _ if !facts.is_stored => Self::Gone,
            MessageState::InDoubt => Self::InDoubt,
            MessageState::Discarded => Self::Discarded,
            _ if facts.is_held => Self::Held,
            MessageState::Reserved => Self::UnderWay,
            _ if !facts.has_original => Self::NoOriginal,
            _ if facts.has_vanished => Self::Vanished,
            // Poison is also resolved just to be rid of it, so only a named fix speaks for another try.
            _ if facts.is_resolved && (facts.names_a_fix || !is_poison) => Self::CauseIsResolved,
            _ if is_poison => Self::PermanentAndCameBack,
            _ if facts.is_permanent == Some(true) => Self::Permanent,
            _ if facts.came_back && facts.is_permanent.is_none() => Self::CameBack,
            MessageState::Parked => Self::MayHelp,
        }
    }

    pub fn suggests_replay(self) -> bool {
        matches!(self, Self::MayHelp | Self::CauseIsResolved)
    }

    /// What it takes to ask for a replay against this advice, where someone can know better.
    pub fn overruled_by(self) -> Option<Action> {
        match self {
            Self::Permanent | Self::PermanentAndCameBack | Self::CameBack => {
                Some(Action::RequestSingleReplay)
            }
            // A plan sends these only verbatim, or if it includes them by name.
            Self::NoOriginal | Self::Vanished => Some(Action::RequestReplay),
            _ => None,
        }
    }

    /// Why, and what to do. None where the message's state says it all.
    pub fn words(self) -> Option<&'static str> {
        Some(match self {
            Self::MayHelp | Self::Gone => return None,
            Self::CauseIsResolved => {
                "Its cause has been marked as resolved, so a replay may work now."
            }
            Self::Held => {
                "It is on hold, so it cannot be replayed. Ask whoever holds it when that will end."
            }
            Self::NoOriginal => {
                "It holds no copy of what was first sent, so there is nothing to replay. Ask an engineer to send it anew."
            }
            Self::Vanished => {
                "Someone else may have sent it on already, so a replay could send it twice. Ask an engineer to check first."
            }
            Self::Permanent => {
                "Its error looks permanent, so a replay would fail again. Ask an engineer to fix the cause or the message first."
            }
            Self::PermanentAndCameBack => {
                "Its error looks permanent, and a replay has already failed. Ask an engineer to fix the cause or the message first."
            }
            Self::CameBack => {
                "A replay has already failed, and nothing says that the cause has gone. Ask an engineer before trying again."
            }
            Self::UnderWay => "A replay has been asked for already, so follow that one.",
            Self::Sent => {
                "Check in your own system that it took effect before you promise anything."
            }
            Self::InDoubt => "Until that is settled, another replay could send it twice.",
            Self::Discarded => "If it is still wanted, ask a triager to restore it.",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{ReplayAdvice::*, *};

    fn advice(state: MessageState, facts: &str) -> ReplayAdvice {
        let is = |fact: &str| facts.split(' ').any(|each| each == fact);
        ReplayAdvice::from_facts(Facts {
            state,
            is_stored: !is("removed"),
            is_held: is("held"),
            has_original: !is("no_original"),
            has_vanished: is("vanished"),
            came_back: is("came_back"),
            is_permanent: (is("permanent") || is("transient")).then_some(is("permanent")),
            is_resolved: is("resolved"),
            names_a_fix: is("fixed_in"),
        })
    }

    #[test]
    fn a_replay_is_suggested_only_where_one_could_help() {
        for (facts, expected, is_suggested) in [
            ("", MayHelp, true),
            ("transient", MayHelp, true),
            ("transient came_back", MayHelp, true),
            ("permanent resolved", CauseIsResolved, true),
            ("came_back resolved", CauseIsResolved, true),
            (
                "permanent came_back resolved fixed_in",
                CauseIsResolved,
                true,
            ),
            ("came_back", CameBack, false),
            ("permanent", Permanent, false),
            ("permanent fixed_in", Permanent, false),
            ("permanent came_back", PermanentAndCameBack, false),
            ("permanent came_back resolved", PermanentAndCameBack, false),
            ("transient resolved held", Held, false),
            ("transient resolved no_original", NoOriginal, false),
            ("transient resolved vanished", Vanished, false),
        ] {
            let given = advice(MessageState::Parked, facts);
            assert_eq!(
                (given, given.suggests_replay()),
                (expected, is_suggested),
                "{facts}"
            );
        }
    }

    #[test]
    fn nobody_is_offered_a_replay_of_what_is_held_or_not_parked() {
        for (state, facts, expected) in [
            (MessageState::Parked, "held permanent no_original", Held),
            (MessageState::Reserved, "resolved", UnderWay),
            (MessageState::Reserved, "held", Held),
            (MessageState::Replayed, "held removed", Sent),
            (MessageState::InDoubt, "transient", InDoubt),
            (MessageState::Discarded, "resolved", Discarded),
            (MessageState::Discarded, "removed", Gone),
        ] {
            let given = advice(state, facts);
            assert_eq!(given, expected, "{state} {facts}");
            assert!(!given.suggests_replay() && given.overruled_by().is_none());
        }
    }
}
