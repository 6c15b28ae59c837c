//! Storing the failures that consumers report, and those in uploaded logs.

use std::{collections::HashMap, io::Read};

use nixie_domain::{
    Action, Actor, AuditAction, FailureReport, LogLayout, Problem, Reported, Subject, count,
};
use nixie_letters::{Layout, Logged};
use tokio::sync::mpsc;

use super::{FailureReports, store::matches};
use crate::{
    Result,
    classes::failures::{self, Report, Reporter, checked_report},
    foundation::{audit, queues},
};

/// Intake waits while one chunk is stored.
const CHUNK: usize = 2000;
const CHUNK_BYTES: usize = 8 << 20;

type OnFailure<'a> = &'a mut dyn FnMut(&Reporter, Logged) -> Result<(), String>;

impl FailureReports {
    /// The latest report for an id wins. Stored messages have changed class by the time this answers.
    pub async fn report(&self, actor: &Actor, reports: Vec<FailureReport>) -> Result<Reported> {
        self.db
            .authorize(actor, Action::ReportFailures, &Subject::Failures)
            .await?;
        let (mut queues, mut failures) = (HashMap::new(), vec![]);
        for (number, mut report) in (1..).zip(reports) {
            let name = report.queue.take();
            if !queues.contains_key(&name) {
                queues.insert(name.clone(), self.reporter(actor, name.as_deref()).await?);
            }
            failures.push((queues[&name].clone(), checked_report(number, report)?));
        }
        let read = |on_failure: OnFailure| {
            failures
                .into_iter()
                .try_for_each(|(reporter, logged)| on_failure(&reporter, logged))
        };
        Ok(self.store_all(actor, read).await?.0.summarized())
    }

    /// `queue` is where the logging consumer's dead letters go, if that is known.
    pub async fn add_log(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        file: impl Read + Send + 'static,
    ) -> Result<Reported> {
        self.db
            .authorize(actor, Action::ReportFailures, &Subject::Failures)
            .await?;
        let reporter = self.reporter(actor, queue).await?;
        let read = move |on_failure: OnFailure| {
            nixie_letters::read_log(file, |logged| on_failure(&reporter, logged))
        };
        let (reported, summary) = self.store_all(actor, read).await?;
        let layouts = summary.layouts.iter().map(|layout| match layout {
            Layout::Json => LogLayout::Json,
            Layout::Logfmt => LogLayout::Logfmt,
            Layout::Lambda => LogLayout::Lambda,
            Layout::Text => LogLayout::Text,
        });
        // A request's copy of its message's error is no further failure, and need match nothing.
        let repeated = summary.repeated_by_requests as i64;
        let reported = Reported {
            failures: reported.failures - repeated,
            only_request: (reported.only_request - repeated).max(0),
            lines: summary.lines as i64,
            entries: summary.entries as i64,
            layouts: layouts.collect(),
            without_id: summary.without_id as i64,
            without_error: summary.without_error as i64,
            broken_json: summary.broken_json as i64,
            ..reported
        };
        Ok(reported.summarized())
    }

    /// Someone who reports for one queue need not name it.
    async fn reporter(&self, actor: &Actor, queue: Option<&str>) -> Result<Reporter> {
        let scope = actor.scope(Action::ReportFailures);
        let name = match (queue, scope.as_deref()) {
            (None, None) => return Reporter::of(&mut *self.db.read().await?, None, false).await,
            (Some(name), _) => name,
            (None, Some([first, rest @ ..])) if rest.iter().all(|other| other == first) => first,
            (None, Some(_)) => {
                return Err(Problem::invalid(
                    "You report for some queues only, so name the `queue`.",
                )
                .into());
            }
        };
        self.db
            .authorize(actor, Action::ReportFailures, &Subject::Queue(name.into()))
            .await?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_of(&mut tx, name).await?;
        Reporter::of(&mut tx, Some(queue), scope.is_some()).await
    }

    /// Masks on a thread of its own, and stores a chunk at a time.
    async fn store_all<T: Send + 'static>(
        &self,
        actor: &Actor,
        read: impl FnOnce(OnFailure) -> Result<T, String> + Send + 'static,
    ) -> Result<(Reported, T)> {
        let (keys, (sender, mut chunks)) = (self.keys.clone(), mpsc::channel(1));
        let reading = tokio::task::spawn_blocking(move || {
            let (mut chunk, mut bytes) = (vec![], 0);
            let outcome = read(&mut |reporter, logged| {
                let report = Report::logged(&keys, reporter, logged);
                bytes += report.size();
                chunk.push(report);
                if chunk.len() < CHUNK && bytes < CHUNK_BYTES {
                    return Ok(());
                }
                bytes = 0;
                sender
                    .blocking_send(std::mem::take(&mut chunk))
                    .map_err(|error| error.to_string())
            });
            if outcome.is_ok() && !chunk.is_empty() {
                _ = sender.blocking_send(chunk);
            }
            outcome
        });

        let mut reported = Reported::default();
        while let Some(chunk) = chunks.recv().await {
            let mut tx = self.db.write().await?;
            let changed = failures::upsert(&mut tx, &chunk).await?;
            let subject = match chunk[0]
                .queue
                .filter(|&queue| chunk.iter().all(|report| report.queue == Some(queue)))
            {
                Some(queue) => Subject::Queue(queues::name_of(&mut tx, queue).await?),
                None => Subject::Failures,
            };
            audit::record(
                &mut tx,
                actor,
                AuditAction::ReportFailures {
                    failures: chunk.len() as i64,
                },
                &subject,
                None,
            )
            .await?;
            tx.commit().await?;
            reported.failures += chunk.len() as i64;
            reported.moved += self.join(&changed).await?;
            let missing =
                matches::count_missing(&mut *self.db.read().await?, &self.keys, &chunk).await?;
            reported.unmatched += missing.of_messages;
            reported.only_request += missing.of_requests;
        }
        match reading.await.expect("reading does not panic") {
            Ok(outcome) => Ok((reported, outcome)),
            Err(why) if reported.failures == 0 => Err(Problem::Invalid(why).into()),
            Err(why) => Err(Problem::Invalid(format!(
                "{why} The {} before that were stored, and sending them again does no harm.",
                count(reported.failures, "failure")
            ))
            .into()),
        }
    }
}
