//! Checking the records that an event speaks of against what it says.

use nixie_domain::{AuditAction, ReplayId};
use sqlx::PgConnection;

use super::store::records;
use crate::{
    Error, Result,
    foundation::audit::{EventFields, ids_digest, store::outcomes},
    replays::store::plans,
};

/// How the records contradict the event, if they do, as the end of a sentence whose subject is the event.
/// Without keys, a replay's plan goes unchecked.
pub async fn contradiction(
    db: &mut PgConnection,
    fields: &EventFields,
    has_keys: bool,
) -> Result<Option<String>> {
    let unless = |holds: bool, why: &str| (!holds).then(|| why.into());
    let replay = fields
        .subject
        .strip_prefix("replay/")
        .and_then(|id| id.parse().ok());
    Ok(match (fields.known_action(), replay) {
        (
            Some(AuditAction::Stage {
                stage,
                outcomes: list,
                outcomes_digest,
                ..
            }),
            Some(replay),
        ) => {
            if outcomes::digest(db, list).await? != outcomes_digest {
                return Ok(Some("had its stage's outcomes changed".into()));
            }
            let message = records::first_contradicted(db, list, replay, stage).await?;
            message.map(|message| {
                format!("records another outcome for message {message} than its send now has")
            })
        }
        (
            Some(AuditAction::Request {
                digest,
                plan_digest,
                ..
            }),
            Some(replay),
        ) => unless(
            records::is_as_recorded(db, replay, &fields.actor, &digest).await?
                && (!has_keys || has_plan(db, replay, &plan_digest).await?),
            "requests a replay whose requester, plan or approvers are no longer those on record",
        ),
        (
            Some(
                AuditAction::Discard {
                    ids_digest: recorded,
                    ..
                }
                | AuditAction::Restore {
                    ids_digest: recorded,
                    ..
                }
                | AuditAction::ConfirmDiscard {
                    ids_digest: recorded,
                    ..
                }
                | AuditAction::ExpirePayloads {
                    ids_digest: recorded,
                    ..
                }
                | AuditAction::Erase {
                    ids_digest: recorded,
                    ..
                }
                | AuditAction::Settle {
                    ids_digest: recorded,
                    ..
                },
            ),
            _,
        ) => unless(
            ids_digest(&records::messages_of(db, fields.seq).await?) == recorded,
            "had its list of messages changed",
        ),
        _ => None,
    })
}

async fn has_plan(db: &mut PgConnection, replay: ReplayId, recorded: &str) -> Result<bool> {
    match plans::plan_digest(db, replay).await {
        Err(Error::Damaged(_)) => Ok(false),
        digest => Ok(digest? == recorded),
    }
}
