//! Each dead-letter queue with its sources, its owner, how well Nixie sees it, and what is wrong with its settings.

mod detail;
mod findings;
mod list;
mod rows;

use leptos::prelude::*;
use nixie_domain::{Actor, IntakeMode, MAX_PAGE_SIZE, Paging, Problem, Queue};
use nixie_engine::Engine;

use crate::{error::PageResult, frame::Screen, ui::query};

pub const PARTIAL_VIEW: &str = "This view is partial: the queue holds more than Nixie could see. A FIFO queue shows only the head of each group.";

pub fn intake_description(mode: IntakeMode) -> &'static str {
    match mode {
        IntakeMode::Move => {
            "Nixie moves this queue's dead letters out of SQS. Postgres holds the only copy, and depth alarms on the queue stay quiet."
        }
        IntakeMode::Copy => {
            "Nixie copies this queue's dead letters, and deletes each from SQS once it is replayed or discarded. Looking raises their receive counts, which blinds a CloudWatch alarm on a standard queue's age."
        }
    }
}

/// The queues that the actor can see, up to the largest page size.
pub async fn all_queues(engine: &Engine, actor: &Actor) -> PageResult<Vec<Queue>> {
    let all = Paging::new(MAX_PAGE_SIZE, None);
    Ok(engine.queues().list(actor, &all).await?.items)
}

pub async fn queue_names(engine: &Engine, actor: &Actor) -> PageResult<Vec<String>> {
    let queues = all_queues(engine, actor).await?;
    Ok(queues.into_iter().map(|queue| queue.name).collect())
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let queues = all_queues(&engine, &actor).await?;
    let checkup = engine.doctor().checkup(&actor).await?;
    let mut sources = engine.queues().sources(&actor).await?;
    sources.extend(engine.search().sources(&actor).await?);
    sources.sort();
    sources.dedup();
    let rows = rows::worst_first(queues, &checkup, &sources);
    let control = findings::control(&checkup);
    let coverage = findings::coverage(&engine, &actor, &checkup).await?;
    let Some(id) = query("pair") else {
        return list::page(rows, control, coverage);
    };
    let row = rows.into_iter().find(|row| row.id == id);
    let row = row.ok_or_else(|| Problem::not_found("queue", &id))?;
    let findings = match &row.pair {
        Some(pair) => Some(findings::of_pair(&engine, &actor, pair).await?),
        None => None,
    };
    detail::page(row, control, (coverage, findings).into_any())
}
