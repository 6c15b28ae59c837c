//! Checking the records that an event speaks of against what it says.

use nixie_domain::Deed;
use sqlx::PgConnection;

use super::{
    chain::Facts,
    ids_digest,
    store::{outcomes, records},
};
use crate::Result;

/// Completes a sentence that starts with "it", for the event.
pub async fn contradiction(db: &mut PgConnection, facts: &Facts) -> Result<Option<String>> {
    let unless = |holds: bool, why: &str| (!holds).then(|| why.into());
    let replay = facts
        .subject
        .strip_prefix("replay/")
        .and_then(|id| id.parse().ok());
    Ok(match (facts.deed(), replay) {
        (
            Some(Deed::Stage {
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
            let message = outcomes::first_contradicted(db, list, replay, stage).await?;
            message.map(|message| {
                format!("records another outcome for message {message} than its send now has")
            })
        }
        (
            Some(Deed::Request {
                digest,
                plan_digest,
                ..
            }),
            Some(replay),
        ) => unless(
            records::is_as_recorded(db, replay, &facts.actor, &digest, &plan_digest).await?,
            "requests a replay whose requester, plan or approvers are no longer those on record",
        ),
        (
            Some(
                Deed::Discard {
                    ids_digest: recorded,
                    ..
                }
                | Deed::Restore {
                    ids_digest: recorded,
                    ..
                }
                | Deed::ConfirmDiscard {
                    ids_digest: recorded,
                    ..
                }
                | Deed::ExpirePayloads {
                    ids_digest: recorded,
                    ..
                }
                | Deed::Erase {
                    ids_digest: recorded,
                    ..
                }
                | Deed::Settle {
                    ids_digest: recorded,
                    ..
                },
            ),
            _,
        ) => unless(
            ids_digest(&records::messages_of(db, facts.seq).await?) == recorded,
            "had its list of messages changed",
        ),
        _ => None,
    })
}
