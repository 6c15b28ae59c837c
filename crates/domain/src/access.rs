//! Who may do what. Call sites say what they do; only [`Actor::may`] says who may.

use crate::{AccountId, Grant, Problem, Role, SessionId, TokenId, wire};

wire! {
    pub struct Actor {
        /// Null for the command line, which has no account.
        pub id: Option<AccountId>,
        pub name: String,
        pub roles: Vec<Grant>,
        /// How the actor was recognised: `password`, `sso`, `session/ID`, `token/ID`, `shell`, `process` or `none`.
        pub credential: String,
        /// The newest audit event from before they read what they now decide on, if they said.
        #[serde(skip)]
        pub seen: Option<i64>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Read,
    Note,
    CorrectNote {
        own: bool,
    },
    Discard,
    Restore,
    ConfirmDiscard,
    Erase,
    Assign,
    SetStatus,
    Hold,
    Release {
        own: bool,
    },
    Merge,
    Overrule,
    ReportFailures,
    Reveal,
    ManageRules,
    TeachFields,
    /// Any replay, and what only a wide one needs: key lists, drafts and revisions.
    RequestReplay,
    /// One message, as it is. [`ReplayRequest::action`](crate::ReplayRequest::action) says which a request is.
    RequestSingleReplay,
    Approve {
        own: bool,
    },
    /// Approving one's own request, which a queue's policy may have `allowed`.
    BreakGlass {
        allowed: bool,
    },
    Review {
        own: bool,
    },
    Reject,
    Pause,
    Slow,
    Resume,
    Promote,
    Cancel {
        own: bool,
    },
    Settle,
    LiftPause,
    LiftRestore,
    ReadAudit,
    ManageAccounts,
    ChangeRoles {
        own: bool,
    },
    ManageOwnAccount,
    ReadConfiguration,
    TestAlerts,
    Drill,
}

impl Action {
    fn roles(self) -> &'static [Role] {
        use Action::*;
        match self {
            Read | ManageOwnAccount => Role::PEOPLE,
            ReportFailures => &[Role::Triager, Role::Reporter],
            ReadConfiguration => &[Role::Auditor, Role::Admin],
            Note | CorrectNote { .. } | RequestSingleReplay => &[Role::Support, Role::Triager],
            Cancel { own: true } => &[Role::Support, Role::Triager, Role::Approver],
            Assign | Discard | Restore | Hold | RequestReplay => &[Role::Triager],
            Merge => &[Role::Triager, Role::Admin],
            SetStatus | Overrule | Pause | Slow | Release { own: true } => {
                &[Role::Triager, Role::Approver]
            }
            Approve { .. }
            | BreakGlass { .. }
            | Review { .. }
            | Reject
            | Resume
            | Promote
            | Cancel { own: false }
            | Release { own: false }
            | LiftPause
            | LiftRestore
            | Reveal
            | ConfirmDiscard
            | Drill
            | Settle => &[Role::Approver],
            ReadAudit => &[Role::Auditor],
            ManageAccounts
            | ChangeRoles { .. }
            | Erase
            | ManageRules
            | TeachFields
            | TestAlerts => &[Role::Admin],
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Read => "read messages",
            Self::Note => "write a note",
            Self::CorrectNote { own: true } => "correct their own note",
            Self::CorrectNote { own: false } => "correct someone else's note",
            Self::Assign => "assign a class",
            Self::SetStatus => "snooze, resolve or reopen",
            Self::ManageOwnAccount => "manage their own account",
            Self::ChangeRoles { own: true } => "change their own roles",
            Self::ChangeRoles { own: false } => "change someone's roles",
            Self::ConfirmDiscard => "confirm a discard",
            Self::Erase => "erase messages",
            Self::ReadConfiguration => "read the configuration",
            Self::TestAlerts => "send a test alert",
            Self::Drill => "run a drill",
            Self::Discard => "discard messages",
            Self::Restore => "restore messages",
            Self::RequestReplay => "request a replay",
            Self::RequestSingleReplay => "request a single replay",
            Self::Approve { own: false } => "approve a replay",
            Self::Approve { own: true } => "approve their own replay",
            Self::BreakGlass { .. } => "break glass",
            Self::Review { own: false } => "review a break glass",
            Self::Review { own: true } => "review their own break glass",
            Self::Slow => "slow a replay",
            Self::Hold => "hold a class",
            Self::Release { own: true } => "release their own hold",
            Self::Release { own: false } => "release someone else's hold",
            Self::LiftPause => "let replays start again",
            Self::LiftRestore => "lift a restore's doubts",
            Self::Merge => "merge classes or undo it",
            Self::Overrule => "overrule a class's nature",
            Self::ReportFailures => "report failures",
            Self::Reveal => "reveal a message's secrets",
            Self::ManageRules => "manage rules or regroup",
            Self::TeachFields => "teach or remove a field",
            Self::Reject => "reject a replay",
            Self::Pause => "pause a replay",
            Self::Resume => "resume a replay",
            Self::Promote => "promote a replay",
            Self::Cancel { own: true } => "cancel their own replay",
            Self::Cancel { own: false } => "cancel someone else's replay",
            Self::Settle => "settle sends in doubt",
            Self::ReadAudit => "read the audit trail",
            Self::ManageAccounts => "manage accounts",
        }
    }
}

impl Actor {
    /// Whoever runs `nixie` with the database's address. No account name has a colon.
    pub fn operator() -> Self {
        Self {
            id: None,
            name: "system:cli".into(),
            roles: vec![Role::Admin.into(), Role::Auditor.into()],
            credential: "shell".into(),
            seen: None,
        }
    }

    /// Nixie itself, carrying out what people decided. It may decide nothing.
    pub fn worker() -> Self {
        Self {
            id: None,
            name: "system:worker".into(),
            roles: vec![],
            credential: "process".into(),
            seen: None,
        }
    }

    /// Someone who has not signed in.
    pub fn anonymous() -> Self {
        Self {
            id: None,
            name: "system:anonymous".into(),
            roles: vec![],
            credential: "none".into(),
            seen: None,
        }
    }

    pub fn token(&self) -> Option<TokenId> {
        self.credential.strip_prefix("token/")?.parse().ok()
    }

    pub fn session(&self) -> Option<SessionId> {
        self.credential.strip_prefix("session/")?.parse().ok()
    }

    /// This actor with only the roles that apply to the queue.
    pub fn within(&self, queue: &str) -> Self {
        self.keeping(|grant| grant.holds_in(queue))
    }

    /// This actor with only the roles that allow the action.
    pub fn doing(&self, action: Action) -> Self {
        self.keeping(|grant| action.roles().contains(&grant.role))
    }

    fn keeping(&self, keep: impl FnMut(&Grant) -> bool) -> Self {
        let mut actor = self.clone();
        actor.roles.retain(keep);
        actor
    }

    /// The names of the queues in which they may do this, or None for all.
    pub fn scope(&self, action: Action) -> Option<Vec<String>> {
        self.doing(action)
            .roles
            .into_iter()
            .map(|grant| grant.queue)
            .collect()
    }

    pub fn sees(&self, queue: &str) -> bool {
        self.within(queue).may(Action::Read).is_ok()
    }

    /// Whether they are support and, apart from viewing, nothing else. Their pages are simpler.
    pub fn is_only_support(&self) -> bool {
        let is_simple = |grant: &Grant| matches!(grant.role, Role::Support | Role::Viewer);
        self.has(Role::Support) && self.roles.iter().all(is_simple)
    }

    fn has(&self, role: Role) -> bool {
        self.roles.iter().any(|grant| grant.role == role)
    }

    /// Checks the action against the roles for any queue. For one queue, call [`within`](Self::within) first.
    pub fn may(&self, action: Action) -> Result<(), Problem> {
        let never = match action {
            Action::ChangeRoles { own: true } => {
                Some("Nobody changes their own roles. Ask another admin.")
            }
            Action::CorrectNote { own: false } => Some("Only its author can correct a note."),
            Action::Approve { own: true } => Some(
                "You requested this replay or wrote a part of it, so someone else has to approve it.",
            ),
            Action::Review { own: true } => {
                Some("You broke the glass, so someone else has to review it.")
            }
            Action::BreakGlass { allowed: false } => {
                Some("This queue does not allow break glass, so someone else has to approve.")
            }
            _ => None,
        };
        if let Some(why) = never {
            return Err(Problem::Forbidden(why.into()));
        }
        if action.roles().iter().any(|&role| self.has(role)) {
            return Ok(());
        }
        if action == Action::RequestReplay && self.has(Role::Support) {
            let why =
                "Support asks for one message at a time, as it is. More takes the triager role.";
            return Err(Problem::Forbidden(why.into()));
        }
        let roles: Vec<_> = action.roles().iter().map(Role::to_string).collect();
        Err(Problem::Forbidden(format!(
            "It takes the {} role to {}.",
            roles.join(" or "),
            action.words()
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::{Action::*, *};

    #[test]
    fn any_role_that_does_more_than_view_makes_someone_more_than_support() {
        for (roles, expected) in [
            ("support", true),
            ("support:orders viewer", true),
            ("viewer", false),
            ("", false),
            ("support triager:hr", false),
            ("support auditor", false),
        ] {
            let grants = roles.split_whitespace().map(|role| role.parse().unwrap());
            let actor = Actor {
                roles: grants.collect(),
                ..Actor::worker()
            };
            assert_eq!(actor.is_only_support(), expected, "{roles}");
        }
    }

    #[test]
    fn roles_by_action() {
        let actions = [
            Read,
            Note,
            Discard,
            Restore,
            RequestReplay,
            RequestSingleReplay,
            Approve { own: false },
            Approve { own: true },
            Reject,
            Pause,
            Resume,
            Promote,
            Cancel { own: true },
            Cancel { own: false },
            Settle,
            ReadAudit,
            ManageAccounts,
            Hold,
            Slow,
            BreakGlass { allowed: true },
            BreakGlass { allowed: false },
            Review { own: false },
            Review { own: true },
            Merge,
            Overrule,
            ReportFailures,
            Reveal,
            ManageRules,
            TeachFields,
            Assign,
            SetStatus,
            CorrectNote { own: true },
            CorrectNote { own: false },
            ManageOwnAccount,
            ReadConfiguration,
            TestAlerts,
            Drill,
            ConfirmDiscard,
            Erase,
            ChangeRoles { own: false },
            ChangeRoles { own: true },
            Release { own: true },
            Release { own: false },
            LiftPause,
            LiftRestore,
        ];
        let row = |action: Action| {
            let allowed = |queue: Option<&str>, asked_in: &str| {
                let may = |&&role: &&Role| {
                    let roles = vec![Grant {
                        role,
                        queue: queue.map(String::from),
                    }];
                    Actor {
                        roles,
                        ..Actor::worker()
                    }
                    .within(asked_in)
                    .may(action)
                    .is_ok()
                };
                Vec::from_iter(Role::ALL.iter().filter(may).map(Role::to_string)).join(" ")
            };
            assert_eq!(allowed(Some("payments"), "payments"), allowed(None, "hr"));
            assert_eq!(allowed(Some("payments"), "hr"), "");
            format!("{:<30}{}", action.words(), allowed(None, "hr"))
                .trim_end()
                .to_owned()
        };
        insta::assert_snapshot!(actions.map(row).join("\n"), @r"
        read messages                 viewer support triager approver auditor admin
        write a note                  support triager
        discard messages              triager
        restore messages              triager
        request a replay              triager
        request a single replay       support triager
        approve a replay              approver
        approve their own replay
        reject a replay               approver
        pause a replay                triager approver
        resume a replay               approver
        promote a replay              approver
        cancel their own replay       support triager approver
        cancel someone else's replay  approver
        settle sends in doubt         approver
        read the audit trail          auditor
        manage accounts               admin
        hold a class                  triager
        slow a replay                 triager approver
        break glass                   approver
        break glass
        review a break glass          approver
        review their own break glass
        merge classes or undo it      triager admin
        overrule a class's nature     triager approver
        report failures               triager reporter
        reveal a message's secrets    approver
        manage rules or regroup       admin
        teach or remove a field       admin
        assign a class                triager
        snooze, resolve or reopen     triager approver
        correct their own note        support triager
        correct someone else's note
        manage their own account      viewer support triager approver auditor admin
        read the configuration        auditor admin
        send a test alert             admin
        run a drill                   approver
        confirm a discard             approver
        erase messages                admin
        change someone's roles        admin
        change their own roles
        release their own hold        triager approver
        release someone else's hold   approver
        let replays start again       approver
        lift a restore's doubts       approver
        ");
    }
}
