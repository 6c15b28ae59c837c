//! Which audit events are worth a mail, and to whom. Both are asked when a mail is posted, and again when it is sent.

use nixie_domain::{Action, ClassId, ClassStatus, MailKind, Replay, ReplayId, ReplayState};
use sqlx::PgConnection;
use time::OffsetDateTime;

use super::store::{self, AssignedClass};
use crate::{Result, foundation::accounts::StoredAccount, replays::store::views};

/// An audit event that still matters, with its subject as it is now.
pub struct News {
    pub kind: MailKind,
    pub actor: String,
    pub at: OffsetDateTime,
    pub about: About,
}

pub enum About {
    Replay(Box<Replay>),
    Class(AssignedClass),
}

/// Of these events of one subject, only the latest is news.
fn actions(kind: MailKind) -> &'static [&'static str] {
    match kind {
        MailKind::Request => &["replay.request", "replay.request_again"],
        MailKind::Outcome => &[
            "replay.approve",
            "replay.break_glass",
            "replay.reject",
            "replay.revise",
            "replay.cancel",
            "replay.expire",
            "replay.pause",
            "replay.halt",
            "replay.complete",
        ],
        MailKind::Assignment => &["class.assign"],
        MailKind::CameBack => &["class.came_back"],
    }
}

pub fn all_actions() -> Vec<&'static str> {
    let all = MailKind::ALL.iter().flat_map(|&kind| actions(kind));
    all.copied().collect()
}

fn kind_of(action: &str) -> Option<MailKind> {
    let mut kinds = MailKind::ALL.iter().copied();
    kinds.find(|&kind| actions(kind).contains(&action))
}

fn id_in(subject: &str) -> Option<i64> {
    subject.split_once('/')?.1.parse().ok()
}

impl News {
    /// None if the event is no news, or no longer.
    pub async fn of_event(db: &mut PgConnection, seq: i64) -> Result<Option<Self>> {
        let Some(event) = store::recent_event(db, seq).await? else {
            return Ok(None);
        };
        let Some((kind, id)) = kind_of(&event.action).zip(id_in(&event.subject)) else {
            return Ok(None);
        };
        if store::is_followed_by(db, &event.subject, seq, actions(kind)).await? {
            return Ok(None);
        }
        let about = match kind {
            MailKind::Request | MailKind::Outcome => {
                let replay = views::replay(db, ReplayId(id)).await?;
                let is_current = match replay.state {
                    state if event.action == "replay.pause" => state == ReplayState::Paused,
                    // An approval is no outcome while the plan needs another.
                    ReplayState::Pending => kind == MailKind::Request,
                    _ => kind == MailKind::Outcome,
                };
                is_current.then(|| About::Replay(Box::new(replay)))
            }
            MailKind::Assignment | MailKind::CameBack => store::assigned_class(db, ClassId(id))
                .await?
                .filter(|class| {
                    kind == MailKind::Assignment || class.status == ClassStatus::CameBack
                })
                .map(About::Class),
        };
        Ok(about.map(|about| Self {
            kind,
            actor: event.actor,
            at: event.at,
            about,
        }))
    }

    /// A disabled account has no roles, and so hears of nothing.
    pub fn is_for(&self, account: &StoredAccount) -> bool {
        let person = account.actor("none");
        let is_concerned = match &self.about {
            About::Replay(replay) if self.kind == MailKind::Request => {
                let own = replay.is_written_by(&person);
                let may = person.within(&replay.queue).may(Action::Approve { own });
                let mut approvals = replay.approvals.iter();
                may.is_ok() && approvals.all(|approval| approval.approver != person.name)
            }
            About::Replay(replay) => {
                replay.requester_id == account.id && person.sees(&replay.queue)
            }
            About::Class(class) => {
                class.assignee == Some(account.id.0) && person.sees(&class.queue)
            }
        };
        is_concerned
            && person.name != self.actor
            && account.shown.email.is_some()
            && !account.shown.mail_off.contains(&self.kind)
    }
}
