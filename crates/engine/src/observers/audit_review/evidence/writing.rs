//! Writing an evidence file as it is downloaded.

use std::collections::{BTreeMap, BTreeSet};

use aws_lc_rs::digest::{Context, SHA256};
use futures::{Stream, StreamExt, stream};
use nixie_domain::{
    Action, Actor, AuditAction, EvidenceScope, EvidenceSummary, Interval, Paging, Problem,
    ReplayId, SendFilter, Subject, Timestamp,
};
use time::OffsetDateTime;
use tokio::sync::mpsc;

use super::{
    EVENTS, EventLine, Evidence, FORMAT, MANIFEST, Manifest, OUTCOMES, OutcomeLine, SIGNATURE,
    SUMMARY, archive::Archive,
};
use crate::{
    Result,
    foundation::{
        access::Scope,
        audit::{self, Event, Link},
        export::json_line,
        queues,
    },
    observers::audit_review::{
        shown,
        store::{
            records,
            trail::{self, EventQuery},
        },
    },
    replays::store::unrecorded,
};

const BATCH: i64 = 500;
/// The most items in each list of the summary. The other files have everything.
const SUMMARISED: usize = 200;

impl Evidence {
    /// The trail is verified first, since this signs it. `print` turns the summary into a page of HTML.
    pub async fn export(
        &self,
        actor: &Actor,
        asked: &EvidenceScope,
        print: fn(EvidenceSummary) -> String,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let subject = match (asked.replay, &asked.queue) {
            (Some(id), _) => Subject::Replay(id),
            (None, Some(queue)) => Subject::Queue(queue.clone()),
            (None, None) => Subject::Audit,
        };
        let scope = self
            .db
            .authorize(actor, Action::ReadAudit, &subject)
            .await?;
        let (wanted, about) = self.meaning_of(actor, &scope, asked).await?;
        let mut tx = self.db.write().await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::ExportEvidence {},
            &subject,
            asked.replay.is_none().then_some(&about),
        )
        .await?;
        tx.commit().await?;
        let through = self.audit.verify_and_sign().await??.seq;

        let summary = EvidenceSummary {
            about,
            exported_by: actor.name.clone(),
            exported_at: Timestamp(OffsetDateTime::now_utc()),
            public_key: self.keys.current().public_key(),
            replays: vec![],
            replay_count: 0,
            sends: vec![],
            events: vec![],
            event_count: 0,
        };
        let (sender, mut chunks) = mpsc::channel(1);
        let mut writer = Writer {
            evidence: self.clone(),
            actor: actor.clone(),
            queues: wanted.queues_in(&scope),
            scope,
            wanted,
            summary,
            replays: BTreeSet::new(),
            stages: vec![],
            files: BTreeMap::new(),
            archive: Archive::new(sender),
        };
        let only = asked.replay;
        let writing = tokio::spawn(async move { writer.write_all(through, only, print).await });
        // A file that was cut short must not look whole.
        let end = stream::once(writing)
            .filter_map(async |written| written.expect("writing does not panic").err().map(Err));
        Ok(stream::poll_fn(move |context| chunks.poll_recv(context))
            .map(Ok)
            .chain(end))
    }

    /// The query for the events that were asked for, and a description of them.
    async fn meaning_of(
        &self,
        actor: &Actor,
        scope: &Scope,
        asked: &EvidenceScope,
    ) -> Result<(EventQuery, String)> {
        match (asked.replay, &asked.queue, &asked.from, &asked.until) {
            (Some(id), None, None, None) => {
                self.replays.get(actor, id).await?;
                if unrecorded::any(&mut *self.db.read().await?, id).await? {
                    let why = format!(
                        "A stage of replay {id} is still being put in the audit trail. Try again in a moment."
                    );
                    return Err(Problem::Conflict(why).into());
                }
                Ok((
                    EventQuery {
                        subject: Some(Subject::Replay(id).to_string()),
                        ..EventQuery::default()
                    },
                    format!("replay {id}"),
                ))
            }
            (None, queue, Some(from), Some(until)) => {
                let interval = Interval::parse(Some(from), Some(until))?;
                queues::id_named(&mut *self.db.read().await?, scope, queue.as_deref()).await?;
                let wanted = EventQuery {
                    queue: queue.clone(),
                    interval,
                    ..EventQuery::default()
                };
                let queues = wanted
                    .queues_in(scope)
                    .map(|queues| format!(" in {}", queues.join(", ")))
                    .unwrap_or_default();
                Ok((
                    wanted,
                    format!("{} to {}{queues}", from.trim(), until.trim()),
                ))
            }
            _ => Err(Problem::invalid(
                "Evidence is of a `replay` alone, or of a period with both `from` and `until`.",
            )
            .into()),
        }
    }
}

struct Writer {
    evidence: Evidence,
    actor: Actor,
    scope: Scope,
    /// The queues whose events are shown, or None for all.
    queues: Option<Vec<String>>,
    wanted: EventQuery,
    summary: EvidenceSummary,
    replays: BTreeSet<ReplayId>,
    /// Each stage's event, with its list of outcomes.
    stages: Vec<(i64, i64)>,
    files: BTreeMap<&'static str, Context>,
    archive: Archive,
}

impl Writer {
    async fn write_all(
        &mut self,
        through: i64,
        only: Option<ReplayId>,
        print: fn(EvidenceSummary) -> String,
    ) -> Result<()> {
        let (after, through) = self.write_events(through).await?;
        self.write_outcomes().await?;
        self.summary.replay_count = self.replays.len() as i64;
        for &id in self.replays.iter().take(SUMMARISED) {
            self.summary
                .replays
                .push(self.evidence.replays.get(&self.actor, id).await?);
        }
        if let Some(id) = only {
            let first = Paging::new(SUMMARISED as i64, None);
            self.summary.sends = self
                .evidence
                .replays
                .messages(&self.actor, id, SendFilter::default(), &first)
                .await?
                .items;
        }
        self.write(SUMMARY, &print(self.summary.clone())).await?;

        let EvidenceSummary {
            about,
            exported_by,
            exported_at,
            public_key,
            ..
        } = self.summary.clone();
        let files = self
            .files
            .iter()
            .map(|(&name, digest)| (name.into(), hex::encode(digest.clone().finish())));
        let manifest = Manifest {
            format: FORMAT.into(),
            about,
            exported_by,
            exported_at,
            after,
            through,
            files: files.collect(),
            public_key,
        };
        let manifest = serde_json::to_string_pretty(&manifest).expect("a manifest encodes") + "\n";
        self.write(MANIFEST, &manifest).await?;
        self.write(
            SIGNATURE,
            &(self.evidence.keys.current().sign(&manifest) + "\n"),
        )
        .await?;
        self.archive.finish().await
    }

    /// Writes the events from the first that was asked for. Gives the link before that one, and the last link.
    async fn write_events(&mut self, through: i64) -> Result<(Link, Link)> {
        let mut tx = self.evidence.db.read().await?;
        let first = trail::list(&mut tx, &self.scope, &self.wanted, None, 1)
            .await?
            .pop();
        let after = trail::link_at(
            &mut tx,
            first
                .map_or(through, |event| event.fields.seq - 1)
                .min(through),
        )
        .await?;
        let through = trail::link_at(&mut tx, through).await?;
        drop(tx);
        self.write(EVENTS, "").await?;
        for start in (after.seq..through.seq).step_by(BATCH as usize) {
            let mut tx = self.evidence.db.read().await?;
            let mut chunk = trail::list(
                &mut tx,
                &Scope::everything(),
                &EventQuery::default(),
                Some(start),
                BATCH.min(through.seq - start),
            )
            .await?;
            let masked = trail::hide_secrets(&mut tx, &mut chunk).await?;
            drop(tx);
            let lines = String::from_iter(chunk.into_iter().map(|event| {
                let is_masked = masked.contains(&event.fields.seq);
                json_line(&self.line_of(event, is_masked))
            }));
            self.write(EVENTS, &lines).await?;
        }
        Ok((after, through))
    }

    /// A reason that is masked would not verify, so only the summary has it.
    fn line_of(&mut self, event: Event, is_masked: bool) -> EventLine {
        let (wanted, fields) = (&self.wanted, &event.fields);
        let is_in_scope = wanted.interval.contains(event.time)
            && wanted
                .subject
                .as_ref()
                .is_none_or(|subject| *subject == fields.subject)
            && self.queues.as_ref().is_none_or(|queues| {
                fields
                    .queue
                    .as_ref()
                    .is_some_and(|queue| queues.contains(queue))
            });
        if !is_in_scope {
            return EventLine::Hidden {
                seq: fields.seq,
                digest: fields.digest(),
            };
        }
        // A refusal can name a replay that does not exist.
        let replay = fields
            .subject
            .strip_prefix("replay/")
            .filter(|_| fields.queue.is_some());
        self.replays
            .extend(replay.and_then(|id| id.parse::<ReplayId>().ok()));
        if let Some(AuditAction::Stage { outcomes, .. }) = fields.known_action() {
            self.stages.push((fields.seq, outcomes));
        }
        let shown = shown(&event);
        let sentence = format!("{} {} {}", shown.at.utc(), shown.actor, shown.summary);
        self.summary.event_count += 1;
        if self.summary.events.len() < SUMMARISED {
            self.summary.events.push(shown);
        }
        EventLine::Shown {
            fields: Box::new(event.fields),
            reason: event.reason.filter(|_| !is_masked),
            sentence,
        }
    }

    async fn write_outcomes(&mut self) -> Result<()> {
        self.write(OUTCOMES, "").await?;
        for (seq, list) in self.stages.clone() {
            let mut after = 0;
            loop {
                let page = records::outcomes_page(
                    &mut *self.evidence.db.read().await?,
                    list,
                    after,
                    BATCH,
                )
                .await?;
                let Some((last, _)) = page.last() else { break };
                after = last.message;
                let lines = page.into_iter().map(|(outcome, business_keys)| {
                    json_line(&OutcomeLine {
                        seq,
                        outcome,
                        business_keys,
                    })
                });
                self.write(OUTCOMES, &String::from_iter(lines)).await?;
            }
        }
        Ok(())
    }

    /// Files are written one after the other.
    async fn write(&mut self, name: &'static str, text: &str) -> Result<()> {
        if !self.files.contains_key(name) {
            self.archive.begin(name);
        }
        self.files
            .entry(name)
            .or_insert_with(|| Context::new(&SHA256))
            .update(text.as_bytes());
        self.archive.write(text).await
    }
}
