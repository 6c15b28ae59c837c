//! Finding the first event that is not as it was written.

use std::collections::BTreeSet;

use nixie_domain::{
    Action, Actor, AuditAction, ChainStatus, Checkpoint, Flaw, Subject, Verification,
};
use sqlx::PgConnection;

use super::{
    AuditReview,
    checkpoints::{AuditorInput, check_against, check_reaches},
    contradictions::contradiction,
    store::{
        checks,
        trail::{self, EventQuery},
    },
};
use crate::{
    Result,
    foundation::{
        access::Scope,
        audit::{Link, flaw, store::events},
    },
};

const CHUNK: i64 = 2000;
const NEWEST: i64 = 1000;

impl AuditReview {
    /// Verifies the whole chain and the records that it covers, against these checkpoints and the latest stored one.
    pub async fn verify(&self, actor: &Actor, trust: &AuditorInput) -> Result<Verification> {
        self.db
            .authorize(actor, Action::ReadAudit, &Subject::Audit)
            .await?;
        let verification = self.verify_all(trust).await?;
        // What a person finds raises the alert at once. The command line changes nothing that it examines.
        if verification.flaw.is_some() && actor.id.is_some() {
            checks::note_verified(
                &mut *self.db.pool().acquire().await?,
                verification.flaw.as_ref(),
            )
            .await?;
        }
        Ok(verification)
    }

    pub(super) async fn verify_all(&self, trust: &AuditorInput) -> Result<Verification> {
        let mut tx = self.db.read().await?;
        let own_keys = match &self.keys {
            Some(keys) => keys.public_keys(&mut tx).await?,
            None => vec![],
        };
        let mut checkpoints = trust.checked(&own_keys)?;
        if let Some(stored) = checks::latest(&mut tx).await? {
            let seq = stored.seq;
            match (AuditorInput {
                checkpoints: vec![stored],
                public_keys: vec![],
            })
            .checked(&own_keys)
            {
                Ok(stored) => checkpoints.extend(stored),
                Err(_) => {
                    return Ok(ended(
                        Link::default(),
                        Some(flaw(seq, "has a stored checkpoint that Nixie did not sign")),
                    ));
                }
            }
        }
        walk(
            &mut tx,
            Link::default(),
            Some(&checkpoints),
            self.keys.is_some(),
        )
        .await
    }

    pub async fn standing(&self, actor: &Actor) -> Result<ChainStatus> {
        self.db
            .authorize(actor, Action::ReadAudit, &Subject::Audit)
            .await?;
        let mut tx = self.db.read().await?;
        let head = events::head(&mut tx).await?;
        let start = trail::link_at(&mut tx, head.seq - NEWEST).await?;
        Ok(ChainStatus {
            newest: walk(&mut tx, start, None, self.keys.is_some()).await?,
            verified_at: checks::verified_at(&mut tx).await?,
            flaw: checks::flaw_found(&mut tx).await?,
            checkpoint: checks::latest(&mut tx).await?,
            public_key: self.keys.as_ref().map(|keys| keys.current().public_key()),
        })
    }
}

/// Without checkpoints it checks only links and reasons. Without keys it checks nothing that is sealed.
async fn walk(
    db: &mut PgConnection,
    mut whole: Link,
    checkpoints: Option<&[Checkpoint]>,
    has_keys: bool,
) -> Result<Verification> {
    // A reason may be gone only if a later erasure names it.
    let mut unexplained = BTreeSet::new();
    // A contradiction counts only if the chain is whole, since a changed later event would cause one too.
    let mut contradicted = None;
    let mut after = Some(whole.seq).filter(|&seq| seq > 0);
    loop {
        let chunk = trail::list(
            db,
            &Scope::everything(),
            &EventQuery::default(),
            after,
            CHUNK,
        )
        .await?;
        let Some(last) = chunk.last() else { break };
        after = Some(last.fields.seq);
        for mut event in chunk {
            if event.reason.is_none() && !event.fields.reason_digest.is_empty() {
                unexplained.insert(event.fields.seq);
            }
            event.reason.take_if(|_| !has_keys);
            let before = whole.clone();
            let linked = whole
                .extend(&event)
                .and_then(|()| check_against(checkpoints.unwrap_or_default(), &whole));
            if let Err(found) = linked {
                return Ok(ended(before, Some(found)));
            }
            if checkpoints.is_some() && contradicted.is_none() {
                let why = contradiction(db, &event.fields, has_keys).await?;
                contradicted = why.map(|why| (before, flaw(event.fields.seq, why)));
            }
            if event.fields.action == "message.erase"
                && let Some(AuditAction::Erase { reasons, .. }) = event.fields.known_action()
            {
                reasons.iter().for_each(|seq| _ = unexplained.remove(seq));
            }
        }
    }
    let head = events::head(db).await?;
    let at_the_end = whole
        .check_is(&head)
        .and_then(|()| check_reaches(checkpoints.unwrap_or_default(), &whole));
    let found = unexplained
        .first()
        .map(|&seq| flaw(seq, "had its reason removed"))
        .or(at_the_end.err());
    Ok(match (found, contradicted) {
        (None, Some((before, found))) => ended(before, Some(found)),
        (found, _) => ended(whole, found),
    })
}

fn ended(whole: Link, flaw: Option<Flaw>) -> Verification {
    Verification {
        events: whole.seq,
        head: hex::encode(whole.hash),
        flaw,
    }
}
