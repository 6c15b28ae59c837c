//! Many queues and many classes, and a quiet queue beside a flooded one.

use std::time::Duration;

use nixie_testkit::*;

use crate::{pages, pages::Desk, report::Report, rig::*};

const QUEUES: u32 = 200;
const CLASSES: u32 = 50_000;
const FLOOD: u32 = 100_000;

pub async fn run(report: &mut Report) {
    let (_small_world, mut small) = pages::small().await;
    small.weigh_wasm(report).await;

    let mut world = rig().await;
    flood(&world.dlq, 0..10_000, outage).await;
    flood(&world.dlq, 10_000..10_000 + CLASSES, |id| {
        order(id, &error_of(id))
    })
    .await;
    take_in(&mut world).await;
    assert!(world.list("/classes").await.len() > CLASSES as usize);
    compare(report, "with 50,000 classes", &world, &mut small).await;
    drop(world);

    let mut world = rig().await;
    let (mut config, mut others) = (String::new(), vec![]);
    for number in 1..QUEUES {
        let (_, dlq) = world.pair(&format!("queue-{number}")).await;
        config += &format!(
            "[[queues]]\nname = 'queue-{number}'\nurl = '{}'\nintake = 'move'\n",
            dlq.url
        );
        flood(&dlq, FLOOD * 2..FLOOD * 2 + 50, outage).await;
        others.push(dlq);
    }
    world.configure("", &config);
    flood(&world.dlq, 0..10_000, outage).await;
    take_in(&mut world).await;
    for queue in &others {
        drained(queue).await;
    }
    compare(report, "with 200 queues", &world, &mut small).await;

    let quiet = waits(&others[..20]).await;
    world.nixie.take().unwrap().terminate().await;
    flood(&world.dlq, 10_000..10_000 + FLOOD * 2, outage).await;
    world.serve().await;
    tokio::time::sleep(Duration::from_secs(10)).await;
    let flooded = waits(&others[20..40]).await;
    assert!(world.dlq.depth().await > 0, "the flood ended too soon");
    let times = format!("{:.0} against {:.0} ms", flooded * 1000.0, quiet * 1000.0);
    report.at_most(
        "A quiet queue's intake, beside a flood against alone",
        flooded / quiet,
        5.0,
        times,
    );
    report.memory("a flood among 200 queues", peak_memory(&world));
}

async fn compare(report: &mut Report, when: &str, world: &World, small: &mut Desk) {
    let mut desk = Desk::of(world, 10_000).await;
    world.sql("VACUUM ANALYZE").await;
    let [times, base] = pages::side_by_side(&mut desk, small).await;
    desk.compare(report, when, &times, &base, 2.0);
}

/// The longest that one message took to be stored and deleted, in any of these queues.
async fn waits(queues: &[Queue]) -> f64 {
    let mut longest = 0.0_f64;
    for queue in queues {
        queue.send(&[outage(0)]).await;
        longest = longest.max(seconds(drained(queue)).await);
    }
    longest
}
