//! Three processes take in and replay under a seeded schedule of faults. `./dev soak` is the long run.

mod checker;
mod faults;
mod operator;
mod stream;

use std::{cell::RefCell, time::Duration};

use nixie_sandbox::Proxy;

use self::{checker::Record, faults::Fleet, operator::Operator, stream::Stream};
use crate::world::*;

const FIFO_SHARE: f64 = 0.2;

pub struct Scale {
    pub seed: u64,
    pub messages: u32,
    /// Each is a class, and gets a replay of its own, so that several share a destination's rate.
    pub rounds: u32,
    pub kills: usize,
    pub freezes: usize,
    pub restarts: usize,
}

/// Panics unless every promise held, and unless the checker notices each one being broken.
pub async fn run(scale: Scale) {
    let mut world = World::durable().await;
    let lasts = faults::MEAN_GAP * scale.kills as u32;
    let fifo_messages = (f64::from(scale.messages) * FIFO_SHARE) as u32;
    let (source, dlq) = world.pair("payments.fifo").await;
    let config = format!(
        "[[queues]]\nname = 'payments'\nurl = '{}'\nintake = 'move'\nbusiness_keys = ['/orderId']",
        dlq.url
    );
    world.configure("", &config);
    world.proxy = Proxy::start(world.sqs.endpoint()).await.unwrap();
    // Without it, hardly any kill would meet a call in flight.
    world.proxy.delay(Duration::from_millis(20));
    let stream = |name, pair, messages| Stream::new(name, pair, messages, scale.rounds, lasts);
    let streams = [
        stream(
            "orders",
            (world.source.clone(), world.dlq.clone()),
            scale.messages - fifo_messages,
        ),
        stream("payments", (source, dlq), fifo_messages),
    ];

    let urls = RefCell::default();
    let operator = Operator::new(&world, &urls, &streams);
    let mut fleet = Fleet::start(&world, &urls).await;
    let soak = async {
        tokio::join!(
            fleet.suffer(&mut world, &scale),
            streams[0].produce(),
            streams[1].produce(),
            operator.replay_every_round(),
        );
        operator.settle_and_finish().await
    };
    let in_doubt = tokio::select! {
        in_doubt = soak => in_doubt,
        _ = async { tokio::join!(streams[0].consume(), streams[1].consume()) } => unreachable!(),
        () = tokio::time::sleep(lasts * 3 + Duration::from_mins(5)) => panic!("the replays did not finish"),
    };

    let trail = world.run("audit verify").await;
    for stream in &streams {
        let record = Record {
            trail_is_whole: trail.status == 0 && operator.reconciles(stream).await,
            ..stream.record.take()
        };
        assert_eq!(record.findings(), [""; 0], "{}: {trail:?}", stream.name);
        record.show_that_it_can_fail();
        println!(
            "{}: {} produced, {} approved and delivered once each",
            stream.name,
            record.produced.len(),
            record.delivered.len()
        );
    }
    println!(
        "Seed {}: {} kills, {} freezes, {} restarts of Postgres and {} spoilt calls left {in_doubt} sends in doubt",
        scale.seed,
        scale.kills,
        scale.freezes,
        scale.restarts,
        world.proxy.hits()
    );
}
