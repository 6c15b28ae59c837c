//! Signing the end of the chain, with a key that is not in the database, for others to keep.

use std::time::Duration;

use nixie_domain::{
    Action, Actor, Checkpoint, Flaw, Page, Paging, Problem, Subject, Timestamp, Verification,
};
use time::OffsetDateTime;
use tokio_util::sync::CancellationToken;

use super::{AuditReview, store::checks};
use crate::{
    Error, Result,
    foundation::{
        audit::{Link, flaw},
        keys::{SecretKey, is_signed},
        periodic,
    },
};

/// What an auditor brings from outside the database.
#[derive(Default)]
pub struct AuditorInput {
    pub checkpoints: Vec<Checkpoint>,
    /// The public keys to trust, in hex.
    pub public_keys: Vec<String>,
}

impl AuditReview {
    pub(crate) async fn sign_regularly(self, every: Duration, stop: CancellationToken) {
        let step = || async {
            if checks::claim_if_due(&mut *self.db.pool().acquire().await?, every).await? {
                stop.run_until_cancelled(self.verify_and_sign())
                    .await
                    .transpose()?;
            }
            Ok(false)
        };
        periodic::repeat_every(Duration::from_secs(5), "sign the audit trail", &stop, step).await;
    }

    /// Verifies the whole trail, and signs it unless it is flawed.
    pub async fn checkpoint(&self, actor: &Actor) -> Result<Checkpoint> {
        self.db
            .authorize(actor, Action::ReadAudit, &Subject::Audit)
            .await?;
        Ok(self.verify_and_sign().await??)
    }

    /// Newest first.
    pub async fn checkpoints(&self, actor: &Actor, paging: &Paging) -> Result<Page<Checkpoint>> {
        self.db
            .authorize(actor, Action::ReadAudit, &Subject::Audit)
            .await?;
        let rows = checks::list(
            &mut *self.db.read().await?,
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page_numbered(rows))
    }

    /// A trail that has not grown keeps the checkpoint that it has.
    pub(super) async fn verify_and_sign(&self) -> Result<Result<Checkpoint, Problem>> {
        let (key, Verification { events, head, flaw }) = (
            self.signer()?,
            self.verify_all(&AuditorInput::default()).await?,
        );
        let mut tx = self.db.write().await?;
        checks::note_verified(&mut tx, flaw.as_ref()).await?;
        let latest = checks::latest(&mut tx)
            .await?
            .filter(|latest| latest.seq >= events && latest.public_key == key.public_key());
        let signed = match (flaw, latest) {
            (Some(flaw), _) => {
                tracing::error!(%flaw, "the audit trail is not whole");
                Err(Problem::Conflict(format!("{flaw} Nixie does not sign it.")))
            }
            (None, Some(latest)) => Ok(latest),
            (None, None) => {
                let signed_at = Timestamp(OffsetDateTime::now_utc()).utc();
                let signature = key.sign(&signed_text(events, &head, &signed_at));
                let checkpoint = Checkpoint {
                    seq: events,
                    hash: head,
                    signed_at,
                    public_key: key.public_key(),
                    signature,
                };
                checks::add(&mut tx, &checkpoint).await?;
                Ok(checkpoint)
            }
        };
        tx.commit().await?;
        Ok(signed)
    }

    pub(super) fn signer(&self) -> Result<&SecretKey> {
        let unset = || Error::Setup("signing takes NIXIE_SECRET_KEY, which is not set".into());
        Ok(self.keys.as_ref().ok_or_else(unset)?.current())
    }
}

fn signed_text(seq: i64, hash: &str, signed_at: &str) -> String {
    format!("nixie checkpoint 1\n{seq}\n{hash}\n{signed_at}")
}

impl AuditorInput {
    /// The checkpoints, if each is signed by a trusted key. If none was given, `own` are trusted, or failing that any.
    pub(super) fn checked(&self, own: &[String]) -> Result<Vec<Checkpoint>, Problem> {
        let trusted = if self.public_keys.is_empty() {
            own
        } else {
            &self.public_keys
        };
        for Checkpoint {
            seq,
            hash,
            signed_at,
            public_key,
            signature,
        } in &self.checkpoints
        {
            if !is_signed(&signed_text(*seq, hash, signed_at), public_key, signature) {
                return Err(Problem::Conflict(format!(
                    "The checkpoint of event {seq} was changed after it was signed."
                )));
            }
            if !trusted.is_empty() && !trusted.contains(public_key) {
                return Err(Problem::Conflict(format!(
                    "The checkpoint of event {seq} was signed with another key, {public_key}."
                )));
            }
        }
        Ok(self.checkpoints.clone())
    }
}

pub(super) fn check_against(checkpoints: &[Checkpoint], link: &Link) -> Result<(), Flaw> {
    match checkpoints
        .iter()
        .find(|signed| signed.seq == link.seq && signed.hash != hex::encode(&link.hash))
    {
        Some(signed) => Err(flaw(
            link.seq,
            format!(
                "is not what was signed on {}, so it or an earlier one was rewritten",
                signed.signed_at
            ),
        )),
        None => Ok(()),
    }
}

pub(super) fn check_reaches(checkpoints: &[Checkpoint], end: &Link) -> Result<(), Flaw> {
    match checkpoints.iter().find(|signed| signed.seq > end.seq) {
        Some(signed) => Err(flaw(
            end.seq + 1,
            format!(
                "is missing, though the trail was signed up to event {} on {}",
                signed.seq, signed.signed_at
            ),
        )),
        None => Ok(()),
    }
}

/// Every checkpoint in a download, an API reply, a log, a mail or a pasted chat message.
pub fn read_checkpoints(text: &str) -> Result<Vec<Checkpoint>, Problem> {
    let object_at = |(start, _)| {
        serde_json::Deserializer::from_str(&text[start..])
            .into_iter()
            .next()?
            .ok()
    };
    let found: Vec<Checkpoint> = text.match_indices('{').filter_map(object_at).collect();
    // One that is passed over could be the very one that shows a change.
    match text.matches("signed_at").count() {
        0 => Err(Problem::invalid(
            "That file has no checkpoint. One is a JSON object with seq, hash, signed_at, public_key and signature.",
        )),
        begun if begun > found.len() => Err(Problem::invalid(
            "That file has a checkpoint that cannot be read. Copy it again, whole and with its plain quotes.",
        )),
        _ => Ok(found),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkpoint_is_read_from_wherever_it_was_kept() {
        let one = r#"{"seq":7,"hash":"ab","signed_at":"t","public_key":"cd","signature":"ef"}"#;
        for (text, found) in [
            (format!("\u{feff}{one}\r\n{one}"), Some(2)),
            (format!(r#"{{"items":[{one}],"next":null}}"#), Some(1)),
            (
                format!(
                    "Keep this {{safe}}:\n```\n{}\n```",
                    one.replace(',', ",\n    ")
                ),
                Some(1),
            ),
            (
                format!(
                    "{{\"level\":\"INFO\"}}\n{}",
                    one.replace('{', r#"{"level":"INFO","#)
                ),
                Some(1),
            ),
            (format!("{one}\n{}", &one[..50]), None),
            (one.replace('"', "”"), None),
            (String::new(), None),
        ] {
            assert_eq!(
                read_checkpoints(&text).ok().map(|all| all.len()),
                found,
                "{text}"
            );
        }
    }
}
