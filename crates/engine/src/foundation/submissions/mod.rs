//! A request that is made twice acts once, and both get the same answer.

mod store;

use std::{sync::Arc, time::Duration};

use nixie_domain::{Actor, Problem};

pub use self::store::{forget_answers, remove_old};
use crate::{
    Result,
    foundation::{
        database::Database,
        keys::{Keyring, Purpose, Sealed},
    },
};

const LOOK_EVERY: Duration = Duration::from_millis(50);

pub enum Submission {
    /// The caller carries the request out, and then gives the claim to [`Submissions::conclude`].
    First(SubmissionClaim),
    /// The answer that the first such request got.
    Repeat(String),
}

pub struct SubmissionClaim {
    digest: Vec<u8>,
    actor: Actor,
    seen: i64,
}

pub enum SubmissionOutcome {
    Answered(String),
    Refused,
    /// A fault, which may have come after the change.
    Failed,
}

/// Keeps the answers to forms and API calls, for their repeats.
#[derive(Clone)]
pub struct Submissions {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl Submissions {
    /// Requests are the same if their credential and all their `parts` are. Going by the account would let a
    /// narrow token collect what a wider one was told. A repeat waits for the first to end.
    pub async fn begin(&self, actor: &Actor, parts: &[Vec<u8>]) -> Result<Submission> {
        let request = postcard::to_stdvec(&("submission", &actor.credential, parts));
        let digest = self
            .keys
            .digest_key()
            .digest(Purpose::SendableContent, &request.expect("bytes encode"));
        let seen = self.db.newest_event().await?;
        loop {
            let mut db = self.db.pool().acquire().await?;
            if store::claim(&mut db, &digest).await? {
                return Ok(Submission::First(SubmissionClaim {
                    digest,
                    actor: actor.clone(),
                    seen,
                }));
            }
            let first = store::find(&mut db, &digest).await?;
            drop(db);
            let Some(first) = first.filter(|first| first.answer.is_some() || first.is_overdue)
            else {
                tokio::time::sleep(LOOK_EVERY).await;
                continue;
            };
            let opened = self.keys.open_text(Sealed {
                key_id: first.key_id,
                name: hex::encode(&digest),
                bytes: first.answer.unwrap_or_default(),
            });
            let why = "This was already submitted, and its answer is not at hand. Look at what \
                happened before you submit it anew.";
            return match opened {
                Ok(answer) => Ok(Submission::Repeat(answer)),
                Err(_) => Err(Problem::Conflict(why.into()).into()),
            };
        }
    }

    /// Stores the answer, sealed because it can hold a token or a payload. A request that changed nothing may be
    /// retried.
    pub async fn conclude(
        &self,
        claim: SubmissionClaim,
        conclusion: SubmissionOutcome,
    ) -> Result<()> {
        let may_have_acted = matches!(conclusion, SubmissionOutcome::Failed)
            && self
                .db
                .seen_after_own_changes(&claim.actor, claim.seen)
                .await?
                > claim.seen;
        let mut db = self.db.pool().acquire().await?;
        match conclusion {
            SubmissionOutcome::Answered(body) => {
                let sealed = self.keys.seal_text(&hex::encode(&claim.digest), body);
                store::answer(&mut db, &claim.digest, sealed.key_id, &sealed.bytes).await
            }
            _ if may_have_acted => store::answer(&mut db, &claim.digest, 0, &[]).await,
            _ => store::free(&mut db, &claim.digest).await,
        }
    }
}
