//! Everything that the audit trail records, and the sentence that describes each.

use crate::{
    ClassId, DrillState, FieldRole, Grant, MailKind, Policy, REHEARSAL, ReplayId, Retention,
    Timestamp, Verdict, count, wire,
};

wire! {
    /// What happened. The tag is an event's `action`, and the rest is its `detail`.
    #[serde(tag = "action", content = "detail")]
    pub enum AuditAction {
        #[serde(rename = "account.add")]
        AddAccount { roles: Vec<Grant>, issuer: Option<String>, subject: Option<String> },
        #[serde(rename = "account.set_roles")]
        SetRoles { roles: Vec<Grant> },
        #[serde(rename = "account.set_password")]
        SetPassword {},
        #[serde(rename = "account.set_email")]
        SetEmail {},
        #[serde(rename = "account.set_mail")]
        SetMail { off: Vec<MailKind> },
        #[serde(rename = "account.disable")]
        DisableAccount {},
        #[serde(rename = "account.enable")]
        EnableAccount {},
        #[serde(rename = "token.create")]
        CreateToken { token: i64, roles: Option<Vec<Grant>>, expires_at: Option<Timestamp> },
        #[serde(rename = "session.sign_in")]
        SignIn {},
        #[serde(rename = "session.sign_in_failed")]
        FailSignIn {},
        #[serde(rename = "session.sign_out")]
        SignOut {},
        #[serde(rename = "session.end")]
        EndSessions { sessions: Vec<i64> },
        #[serde(rename = "access.refused")]
        Refuse { attempt: String },
        #[serde(rename = "note.add")]
        Note { note: i64 },
        #[serde(rename = "message.discard")]
        Discard { messages: i64, ids_digest: String },
        #[serde(rename = "message.restore")]
        Restore { messages: i64, ids_digest: String },
        #[serde(rename = "message.confirm_discard")]
        ConfirmDiscard { messages: i64, ids_digest: String },
        #[serde(rename = "message.expire")]
        ExpirePayloads { messages: i64, ids_digest: String },
        /// `reasons` are the events whose free text went with the messages.
        #[serde(rename = "message.erase")]
        Erase { messages: i64, ids_digest: String, reasons: Vec<i64> },
        #[serde(rename = "queue.set_policy")]
        SetPolicy { policy: Policy, retention: Retention },
        /// A detail is clear, so the field's pointer goes in the reason.
        #[serde(rename = "field.add")]
        AddField { role: FieldRole, unmask: bool },
        #[serde(rename = "field.remove")]
        RemoveField { role: FieldRole },
        #[serde(rename = "key.rotate")]
        RotateKey { public_key: String },
        #[serde(rename = "audit.export_evidence")]
        ExportEvidence {},
        #[serde(rename = "message.export")]
        Export {},
        #[serde(rename = "message.export_keys")]
        ExportKeys {},
        #[serde(rename = "audit.export")]
        ExportAudit {},
        #[serde(rename = "token.revoke")]
        RevokeToken { token: i64 },
        #[serde(rename = "note.correct")]
        CorrectNote { note: i64 },
        #[serde(rename = "note.keep_secret")]
        KeepSecret { note: i64 },
        #[serde(rename = "class.assign")]
        Assign { assignee: Option<String> },
        #[serde(rename = "class.snooze")]
        Snooze { until: Option<Timestamp>, messages: Option<i64> },
        #[serde(rename = "class.resolve")]
        Resolve {
            /// Only old events have it. A detail is clear and cannot be erased, so the version goes in the reason.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            fixed_in: Option<String>,
        },
        #[serde(rename = "class.reopen")]
        Reopen {},
        #[serde(rename = "class.wake")]
        Wake {},
        #[serde(rename = "class.came_back")]
        CameBack {},
        #[serde(rename = "class.hold")]
        Hold {},
        #[serde(rename = "class.release")]
        Release {},
        #[serde(rename = "class.carry_hold")]
        CarryHold { from: ClassId },
        #[serde(rename = "class.merge")]
        Merge { into: ClassId, messages: i64 },
        #[serde(rename = "class.unmerge")]
        Unmerge { from: ClassId, messages: i64 },
        /// Null goes back to Nixie's guess.
        #[serde(rename = "class.overrule")]
        Overrule { permanent: Option<bool> },
        #[serde(rename = "message.reveal")]
        Reveal {},
        #[serde(rename = "rule.add")]
        AddRule { queue: String },
        #[serde(rename = "rule.remove")]
        RemoveRule { queue: String },
        #[serde(rename = "suggestion.dismiss")]
        DismissSuggestion {},
        #[serde(rename = "queue.regroup")]
        Regroup {},
        #[serde(rename = "failure.report")]
        ReportFailures { failures: i64 },
        #[serde(rename = "failure.export")]
        ExportFailures {},
        #[serde(rename = "key_list.add")]
        AddKeyList { queue: String, keys: i64 },
        #[serde(rename = "replay.break_glass")]
        BreakGlass { digest: String },
        #[serde(rename = "replay.review")]
        Review {},
        #[serde(rename = "replay.set_rate")]
        SetRate { rate_per_second: f64 },
        #[serde(rename = "replay.pause_all")]
        PauseAll { replays: Vec<ReplayId> },
        #[serde(rename = "replay.lift_pause")]
        LiftPause { queues: Vec<String> },
        /// Nixie found, or was told, that this database may lack what happened after a backup.
        #[serde(rename = "database.restore")]
        NoticeRestore { sign: String },
        #[serde(rename = "database.lift_restore")]
        LiftRestore { queues: Vec<String> },
        /// A pending request was cancelled, and another took its place.
        #[serde(rename = "replay.revise")]
        Revise { into: ReplayId },
        /// Nixie asked AWS to move a whole dead-letter queue, which held this many known messages.
        #[serde(rename = "replay.redrive")]
        Redrive { messages: i64 },
        /// `plan_digest` covers the plan alone, so it still holds once the reason has been erased.
        #[serde(rename = "replay.request")]
        Request {
            queue: String, messages: i64, digest: String, plan_digest: String,
            /// Whoever wrote an earlier revision, or an edit that it sends.
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            earlier_authors: Vec<String>,
        },
        #[serde(rename = "replay.approve")]
        Approve { digest: String, flag: Option<String> },
        #[serde(rename = "replay.void_approval")]
        VoidApproval { approver: String },
        /// An approved replay went back to pending, because an approval was void.
        #[serde(rename = "replay.request_again")]
        RequestAgain {},
        #[serde(rename = "replay.reject")]
        Reject {},
        #[serde(rename = "replay.pause")]
        Pause {},
        #[serde(rename = "replay.resume")]
        Resume {},
        #[serde(rename = "replay.promote")]
        Promote {},
        #[serde(rename = "replay.cancel")]
        Cancel {},
        #[serde(rename = "replay.expire")]
        Expire {},
        #[serde(rename = "replay.halt")]
        Halt {},
        #[serde(rename = "replay.complete")]
        Complete {},
        /// A stage ended. It has no verdict if it was cancelled. `outcomes` is the list in `stage_outcomes`.
        #[serde(rename = "replay.stage")]
        Stage { stage: i32, verdict: Option<Verdict>, sent: i64, returned: i64, in_doubt: i64, outcomes: i64, outcomes_digest: String },
        #[serde(rename = "replay.settle")]
        Settle { messages: i64, sent: bool, ids_digest: String },
        #[serde(rename = "alert.test")]
        TestAlert {},
        #[serde(rename = "drill.start")]
        StartDrill { queue: String, source: String, valid_digest: String },
        #[serde(rename = "drill.finish")]
        FinishDrill { state: DrillState },
    }
}

impl AuditAction {
    /// Completes a sentence that starts with the actor's name, and calls the subject `it`.
    pub fn summary(&self, subject: &str, it: &str) -> String {
        let some = |messages: i64| match subject.starts_with("message/") {
            true => it.into(),
            false => format!("{} of {it}", count(messages, "message")),
        };
        match self {
            Self::AddAccount { roles, .. } => format!("added {it} as {}", Grant::words(roles)),
            Self::SetRoles { roles } => format!("gave {it} these roles: {}", Grant::words(roles)),
            Self::SetPassword {} => format!("set the password of {it}"),
            Self::SetEmail {} => format!("changed the e-mail address of {it}"),
            Self::SetMail { off } if off.is_empty() => format!("turned all mail to {it} on"),
            Self::SetMail { off } => format!(
                "left these kinds of mail to {it} off: {}",
                Vec::from_iter(off.iter().map(MailKind::to_string)).join(", ")
            ),
            Self::EndSessions { sessions } => {
                format!("ended {} of {it}", count(sessions.len() as i64, "session"))
            }
            Self::ConfirmDiscard { messages, .. } => {
                format!("confirmed the discard of {}", some(*messages))
            }
            Self::ExpirePayloads { messages, .. } => {
                format!("removed the expired payload of {}", some(*messages))
            }
            Self::Erase { messages, .. } => format!("erased {}", some(*messages)),
            Self::SetPolicy { policy, retention } => format!(
                "set the policy of {it} from the config: {}; {}",
                policy.words(),
                retention.words()
            ),
            Self::AddField { role, unmask } => match unmask {
                true => format!("taught {it} {}, and unmasked its values", role.words()),
                false => format!("taught {it} {}", role.words()),
            },
            Self::RemoveField { role } => format!("made {it} forget {}", role.words()),
            Self::RotateKey { .. } => format!("began to seal and sign with {it}"),
            Self::ExportEvidence {} => format!("exported evidence of {it}"),
            Self::VoidApproval { approver } => {
                format!("made {approver}'s approval of {it} void, by taking the role away")
            }
            Self::DisableAccount {} => format!("disabled {it}"),
            Self::EnableAccount {} => format!("enabled {it}"),
            Self::CreateToken {
                token,
                roles: Some(roles),
                ..
            } => format!(
                "created API token {token} for {it}, as {}",
                Grant::words(roles)
            ),
            Self::CreateToken { token, .. } => format!("created API token {token} for {it}"),
            Self::SignIn {} => "signed in".into(),
            Self::FailSignIn {} => format!("failed to sign in to {it}"),
            Self::SignOut {} => "signed out".into(),
            Self::Refuse { attempt } => format!("was not allowed to {attempt}"),
            Self::Note { .. } => format!("wrote a note on {it}"),
            Self::Discard { messages, .. } => format!("discarded {}", some(*messages)),
            Self::Restore { messages, .. } => format!("restored {}", some(*messages)),
            Self::Request {
                queue,
                messages,
                earlier_authors,
                ..
            } => {
                let building = match earlier_authors.join(" and ") {
                    nobody if nobody.is_empty() => nobody,
                    names => format!(", building on a request by {names}"),
                };
                format!(
                    "requested {it}: {} from {queue}{building}",
                    count(*messages, "message")
                )
            }
            Self::Revise { into } => format!("revised {it}, which is now replay {into}"),
            Self::LiftPause { queues } => {
                format!("let replays start again in {}", queues.join(", "))
            }
            Self::NoticeRestore { sign } => {
                format!("took the database for a restored one, because {sign}")
            }
            Self::LiftRestore { queues } => format!(
                "stated that nothing of {} was sent after the backup",
                queues.join(", ")
            ),
            Self::Approve {
                flag: Some(flag), ..
            } => format!("approved {it}. {flag}"),
            Self::Approve { .. } => format!("approved {it}"),
            Self::Export {} => format!("exported masked messages of {it}"),
            Self::ExportKeys {} => format!("exported business keys of {it}"),
            Self::ExportAudit {} => "exported audit events".into(),
            Self::RevokeToken { token } => format!("revoked API token {token} of {it}"),
            Self::CorrectNote { .. } => format!("corrected a note on {it}"),
            Self::KeepSecret { .. } => {
                format!("saved a note on {it} as typed, although part of it looked like a secret")
            }
            Self::Assign { assignee } => format!(
                "assigned {it} to {}",
                assignee.as_deref().unwrap_or("nobody")
            ),
            Self::Snooze { until, messages } => {
                let ends = [
                    until.map(Timestamp::utc),
                    messages.map(|more| format!("{} more", crate::number(more))),
                ];
                format!(
                    "snoozed {it} until {}",
                    Vec::from_iter(ends.into_iter().flatten()).join(" or ")
                )
            }
            Self::Resolve {
                fixed_in: Some(version),
            } => format!("resolved {it} as fixed in {version}"),
            Self::Resolve { fixed_in: None } => format!("resolved {it}"),
            Self::Reopen {} => format!("reopened {it}"),
            Self::Wake {} => format!("ended the snooze of {it}"),
            Self::CameBack {} => format!("reopened {it}, because it came back"),
            Self::Hold {} => format!("put {it} on hold"),
            Self::Release {} => format!("released the hold on {it}"),
            Self::CarryHold { from } => {
                format!("carried the hold on class {from} to {it}, with its messages")
            }
            Self::Merge { into, messages } => format!(
                "merged {it}, with {}, into class {into}",
                count(*messages, "message")
            ),
            Self::Unmerge { from, messages } => format!(
                "took {it}, with {}, back out of class {from}",
                count(*messages, "message")
            ),
            Self::Overrule {
                permanent: Some(true),
            } => format!("called {it} permanent"),
            Self::Overrule {
                permanent: Some(false),
            } => format!("called {it} transient"),
            Self::Overrule { permanent: None } => {
                format!("left the nature of {it} to Nixie's guess")
            }
            Self::Reveal {} => format!("revealed the secrets of {it}"),
            Self::AddRule { queue } => format!("added {it} to {queue}"),
            Self::RemoveRule { queue } => format!("removed {it} from {queue}"),
            Self::DismissSuggestion {} => format!("dismissed a suggested merge in {it}"),
            Self::Regroup {} => format!("regrouped {it}"),
            Self::ReportFailures { failures } => {
                format!("reported {}", count(*failures, "failure"))
            }
            Self::ExportFailures {} => "exported the failures that were never parked".into(),
            Self::AddKeyList { queue, keys } => format!(
                "listed {} of {queue} as already applied",
                count(*keys, "key")
            ),
            Self::BreakGlass { .. } => format!("broke glass, and approved their own {it}"),
            Self::Review {} => format!("reviewed the break glass of {it}"),
            Self::SetRate { rate_per_second } => {
                format!("set the rate of {it} to {rate_per_second} a second")
            }
            Self::PauseAll { replays } => {
                format!("paused every running replay ({})", replays.len())
            }
            Self::Redrive { messages } => format!(
                "asked AWS to redrive the queue of {it}, with {} known",
                count(*messages, "message")
            ),
            Self::TestAlert {} => format!("sent a test alert by {it}"),
            Self::StartDrill { queue, source, .. } => {
                format!("started {it} of {queue}, which sends two messages to {source}")
            }
            Self::FinishDrill { state } => format!("recorded {it} as {state}"),
            Self::Reject {} => format!("rejected {it}"),
            Self::Pause {} => format!("paused {it}"),
            Self::Resume {} => format!("resumed {it}"),
            Self::Promote {} => format!("promoted {it} past its watch"),
            Self::Cancel {} => format!("cancelled {it}"),
            Self::RequestAgain {} => format!("sent {it} back for approval"),
            Self::Expire {} => format!("let {it} expire unapproved"),
            Self::Halt {} => format!("halted {it}"),
            Self::Complete {} => format!("completed {it}"),
            Self::Stage {
                stage,
                verdict,
                sent,
                returned,
                in_doubt,
                ..
            } => format!(
                "recorded {} of {it} as {}: {sent} sent, {returned} came back, {in_doubt} in doubt",
                if *stage == REHEARSAL {
                    "the rehearsal".into()
                } else {
                    format!("stage {stage}")
                },
                verdict.map_or("cut short".into(), |verdict| verdict.to_string())
            ),
            Self::Settle { messages, sent, .. } => {
                format!(
                    "settled {} as {}",
                    some(*messages),
                    if *sent { "sent" } else { "not sent" }
                )
            }
        }
    }
}
