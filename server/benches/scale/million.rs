//! A million messages: pages against 10,000, and the long jobs against 100,000.

use std::time::{Duration, Instant};

use nixie_testkit::*;
use reqwest::Method;
use serde_json::Value;

use crate::{
    pages,
    pages::Desk,
    report::{MEGABYTE, Report},
    rig::*,
};

const MILLION: u32 = 1_000_000;
const TENTH: u32 = MILLION / 10;

/// A job's seconds, and the peak memory of a process that did nothing else.
struct Job(&'static str, f64, f64);

pub async fn run(report: &mut Report) {
    let mut world = rig().await;
    let empty = disk(&world).await;
    flood(&world.dlq, 0..MILLION - 2 * TENTH, outage).await;
    take_in(&mut world).await;
    report.memory("taking in 800,000", peak_memory(&world));

    let mut desk = Desk::of(&world, MILLION).await;
    world.nixie.take().unwrap().terminate().await;
    flood(&world.dlq, MILLION - 2 * TENTH..MILLION, outage).await;
    world.serve().await;
    desk.follow(&world);
    while world.dlq.depth().await > 0 {
        desk.load_each().await;
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    let busy = desk.take_times();
    world.sql("VACUUM ANALYZE").await;
    let (mut small_world, mut small) = pages::small().await;
    let [idle, base] = pages::side_by_side(&mut desk, &mut small).await;
    desk.compare(report, "at 1,000,000 against 10,000", &idle, &base, 2.0);
    desk.compare(report, "during intake against idle", &busy, &idle, 5.0);
    report.memory("serving pages during intake", peak_memory(&world));

    let per_message = async |world: &World| (disk(world).await - empty) / f64::from(MILLION);
    report.note("Bytes of a message's body", outage(TENTH).body.len() as f64);
    report.at_most(
        "Bytes on disk for a parked message",
        per_message(&world).await,
        2500.0,
        String::new(),
    );
    let large = jobs(&mut world, MILLION).await;
    report.note(
        "Bytes on disk for a replayed message",
        per_message(&world).await,
    );
    jobs(&mut small_world, 10_000).await;
    for (desk, world) in [(&mut desk, &world), (&mut small, &small_world)] {
        // A search has to look past these, which lack the outage's words.
        flood(&world.dlq, 0..500, |id| letter(format!("Later {id}"))).await;
        drained(&world.dlq).await;
        world.sql("VACUUM ANALYZE").await;
        desk.follow(world);
    }
    let [replayed, base] = pages::side_by_side(&mut desk, &mut small).await;
    desk.compare(
        report,
        "all replayed, against 10,000",
        &replayed,
        &base,
        2.0,
    );
    drop((world, small_world));

    let mut world = rig().await;
    flood(&world.dlq, 0..TENTH, outage).await;
    take_in(&mut world).await;
    world.sql("VACUUM ANALYZE").await;
    for (Job(job, time, memory), Job(_, base_time, base_memory)) in
        large.into_iter().zip(jobs(&mut world, TENTH).await)
    {
        let times = format!("{time:.1} against {base_time:.1} s");
        report.at_most(
            &format!("{job}: time a message, 1,000,000 against 100,000"),
            time / base_time / 10.0,
            1.5,
            times,
        );
        let sizes = format!(
            "{:.0} against {:.0} MB",
            memory / MEGABYTE,
            base_memory / MEGABYTE
        );
        report.at_most(
            &format!("{job}: memory, 1,000,000 against 100,000"),
            memory / base_memory,
            1.5,
            sizes,
        );
        report.memory(&job.to_lowercase(), memory);
    }
}

async fn jobs(world: &mut World, messages: u32) -> [Job; 4] {
    let (export, lines) = job(world, "Export", async |world| exported_lines(world).await).await;
    assert_eq!(lines, messages as usize);
    let (plan, replay) = job(world, "Plan", async |world| request_all(world).await).await;
    assert_eq!(replay["counts"]["total"], messages);
    let (send, ()) = job(world, "Replay", async |world| {
        send_all(world, &replay).await
    })
    .await;
    // Nothing consumes the destination. The stage's event holds every outcome, for `verify` to check.
    world
        .until_replay(&replay, |replay| {
            replay["stages"][0]["watch_until"].is_string()
        })
        .await;
    world.control(&replay, "promote").await.ok();
    world.until_stage_is_recorded().await;
    let (verify, verified) = job(world, "Verify", async |world| {
        world.acting("auditor").get("/audit/verify").await.ok()
    })
    .await;
    assert_eq!(verified["flaw"], Value::Null);
    [export, plan, send, verify]
}

async fn job<T>(
    world: &mut World,
    name: &'static str,
    work: impl AsyncFn(&World) -> T,
) -> (Job, T) {
    restart(world).await;
    let started = Instant::now();
    let result = work(world).await;
    (
        Job(name, started.elapsed().as_secs_f64(), peak_memory(world)),
        result,
    )
}

async fn exported_lines(world: &World) -> usize {
    let request = world
        .acting("viewer")
        .request(Method::GET, "/messages/export?queue=orders");
    let (mut reply, mut lines) = (request.send().await.unwrap().error_for_status().unwrap(), 0);
    while let Some(chunk) = reply.chunk().await.unwrap() {
        lines += chunk.iter().filter(|&&byte| byte == b'\n').count();
    }
    lines
}
