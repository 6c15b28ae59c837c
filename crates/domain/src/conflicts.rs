//! Which events make a decision stale, if whoever decides has not seen them.

use crate::AuditAction;

impl AuditAction {
    /// This action is refused if one of these happened to its subject after [`Actor::seen`](crate::Actor::seen).
    /// Nothing refuses a pause or a hold: stopping is safe whatever has happened.
    pub fn outdated_by(&self) -> &'static [&'static str] {
        match self {
            Self::Promote {} => &["replay.stage", "replay.promote", "replay.pause"],
            Self::Resume {} => &[
                "replay.pause",
                "replay.resume",
                "replay.halt",
                "replay.cancel",
            ],
            Self::Cancel {} | Self::Reject {} => &[
                "replay.approve",
                "replay.break_glass",
                "replay.resume",
                "replay.revise",
                "replay.cancel",
                "replay.reject",
            ],
            Self::Revise { .. } => &[
                "replay.approve",
                "replay.revise",
                "replay.cancel",
                "replay.reject",
            ],
            Self::SetRate { .. } => &["replay.set_rate"],
            Self::LiftPause { .. } => &["replay.pause_all"],
            Self::LiftRestore { .. } => &["database.restore"],
            Self::Assign { .. } => &["class.assign"],
            Self::Snooze { .. } | Self::Resolve { .. } | Self::Reopen {} => &[
                "class.snooze",
                "class.resolve",
                "class.reopen",
                "class.came_back",
            ],
            Self::Release {} => &["class.hold", "class.release", "class.carry_hold"],
            Self::Overrule { .. } => &["class.overrule"],
            Self::Merge { .. } | Self::Unmerge { .. } => &["class.merge", "class.unmerge"],
            Self::SetRoles { .. } => &["account.set_roles"],
            Self::DisableAccount {} | Self::EnableAccount {} => {
                &["account.disable", "account.enable"]
            }
            Self::SetPassword {} => &["account.set_password"],
            Self::SetEmail {} => &["account.set_email"],
            Self::SetMail { .. } => &["account.set_mail"],
            Self::Discard { .. } | Self::Restore { .. } | Self::ConfirmDiscard { .. } => &[
                "message.discard",
                "message.restore",
                "message.confirm_discard",
            ],
            Self::CorrectNote { .. } => &["note.correct"],
            _ => &[],
        }
    }
}
