use std::collections::{BTreeMap, BTreeSet};

use aws_lc_rs::digest::{Context, SHA256};
use futures::{Stream, StreamExt, stream};
use nixie_domain::{
    Action, Actor, Deed, EvidenceScope, EvidenceSummary, Interval, Paging, Problem, ReplayId,
    SendFilter, Timestamp,
};
use time::OffsetDateTime;
use tokio::sync::mpsc;

use super::{
    EVENTS, EventLine, FORMAT, MANIFEST, Manifest, OUTCOMES, OutcomeLine, SIGNATURE, SUMMARY,
    archive::Archive,
};
use crate::{
    Engine, Result,
    audit::{
        chain::{Event, Link},
        record,
        review::audited,
        shown,
        store::{
            events::{self, Wanted},
            outcomes,
        },
    },
    export::json_line,
    queues,
};

const BATCH: i64 = 500;
/// Of each list in the summary. The other files have everything.
const SUMMARISED: usize = 200;

impl Engine {
    /// The trail is verified first, since this signs it. `print` turns the summary into a page of HTML.
    pub async fn evidence(
        &self,
        actor: &Actor,
        scope: &EvidenceScope,
        print: fn(EvidenceSummary) -> String,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let subject = match (scope.replay, &scope.queue) {
            (Some(id), _) => format!("replay/{id}"),
            (None, Some(queue)) => format!("queue/{queue}"),
            (None, None) => "audit".into(),
        };
        self.db
            .authorize(actor, Action::ReadAudit, &subject)
            .await?;
        let (wanted, about) = self.meaning_of(actor, scope).await?;
        let mut tx = self.db.write().await?;
        record(
            &mut tx,
            actor,
            Deed::ExportEvidence {},
            &subject,
            scope.replay.is_none().then_some(&about),
        )
        .await?;
        tx.commit().await?;
        let through = self.audit().verify_and_sign().await??.seq;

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
            engine: self.clone(),
            actor: actor.clone(),
            wanted,
            summary,
            replays: BTreeSet::new(),
            stages: vec![],
            files: BTreeMap::new(),
            archive: Archive::new(sender),
        };
        let only = scope.replay;
        let writing = tokio::spawn(async move { writer.write_all(through, only, print).await });
        // A file that was cut short must not look whole.
        let end = stream::once(writing)
            .filter_map(async |written| written.expect("writing does not panic").err().map(Err));
        Ok(stream::poll_fn(move |context| chunks.poll_recv(context))
            .map(Ok)
            .chain(end))
    }

    /// The events of a scope, and the scope in words.
    async fn meaning_of(&self, actor: &Actor, scope: &EvidenceScope) -> Result<(Wanted, String)> {
        match (scope.replay, &scope.queue, &scope.from, &scope.until) {
            (Some(id), None, None, None) => {
                self.replay(actor, id).await?;
                Ok((
                    Wanted {
                        subject: Some(format!("replay/{id}")),
                        ..Wanted::default()
                    },
                    format!("replay {id}"),
                ))
            }
            (None, queue, Some(from), Some(until)) => {
                let interval = Interval::parse(Some(from), Some(until))?;
                queues::id_named(&mut *self.db.read().await?, actor, queue.as_deref()).await?;
                let queues = audited(actor, queue.clone());
                let place = queues
                    .as_ref()
                    .map(|queues| format!(" in {}", queues.join(", ")))
                    .unwrap_or_default();
                Ok((
                    Wanted {
                        queues,
                        interval,
                        ..Wanted::default()
                    },
                    format!("{} to {}{place}", from.trim(), until.trim()),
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
    engine: Engine,
    actor: Actor,
    wanted: Wanted,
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
                .push(self.engine.replay(&self.actor, id).await?);
        }
        if let Some(id) = only {
            let first = Paging::new(SUMMARISED as i64, None);
            self.summary.sends = self
                .engine
                .replayed_messages(&self.actor, id, SendFilter::default(), &first)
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
            &(self.engine.keys.current().sign(&manifest) + "\n"),
        )
        .await?;
        self.archive.finish().await
    }

    /// From the first event in scope. Gives the link before that, and the last.
    async fn write_events(&mut self, through: i64) -> Result<(Link, Link)> {
        let mut tx = self.engine.db.read().await?;
        let first = events::list(&mut tx, &self.wanted, None, 1).await?.pop();
        let after = events::link_at(
            &mut tx,
            first
                .map_or(through, |event| event.facts.seq - 1)
                .min(through),
        )
        .await?;
        let through = events::link_at(&mut tx, through).await?;
        drop(tx);
        self.write(EVENTS, "").await?;
        for start in (after.seq..through.seq).step_by(BATCH as usize) {
            let chunk = events::list(
                &mut *self.engine.db.read().await?,
                &Wanted::default(),
                Some(start),
                BATCH.min(through.seq - start),
            )
            .await?;
            let lines = String::from_iter(
                chunk
                    .into_iter()
                    .map(|event| json_line(&self.line_of(event))),
            );
            self.write(EVENTS, &lines).await?;
        }
        Ok((after, through))
    }

    fn line_of(&mut self, event: Event) -> EventLine {
        let (wanted, facts) = (&self.wanted, &event.facts);
        let is_in_scope = wanted.interval.contains(event.time)
            && wanted
                .subject
                .as_ref()
                .is_none_or(|subject| *subject == facts.subject)
            && wanted.queues.as_ref().is_none_or(|queues| {
                facts
                    .queue
                    .as_ref()
                    .is_some_and(|queue| queues.contains(queue))
            });
        if !is_in_scope {
            return EventLine::Hidden {
                seq: facts.seq,
                digest: facts.digest(),
            };
        }
        // A refusal can name a replay that does not exist.
        let replay = facts
            .subject
            .strip_prefix("replay/")
            .filter(|_| facts.queue.is_some());
        self.replays
            .extend(replay.and_then(|id| id.parse::<ReplayId>().ok()));
        if let Some(Deed::Stage { outcomes, .. }) = facts.deed() {
            self.stages.push((facts.seq, outcomes));
        }
        let shown = shown(&event);
        let sentence = format!("{} {} {}", shown.at.utc(), shown.actor, shown.summary);
        self.summary.event_count += 1;
        if self.summary.events.len() < SUMMARISED {
            self.summary.events.push(shown);
        }
        EventLine::Shown {
            facts: Box::new(event.facts),
            reason: event.reason,
            sentence,
        }
    }

    async fn write_outcomes(&mut self) -> Result<()> {
        self.write(OUTCOMES, "").await?;
        for (seq, list) in self.stages.clone() {
            let mut after = 0;
            loop {
                let page =
                    outcomes::page(&mut *self.engine.db.read().await?, list, after, BATCH).await?;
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
