//! Three processes take in and replay under a seeded schedule of faults. `./dev soak` is the long run.

mod checker;
mod faults;
mod operator;
mod recovery;
mod stream;

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use nixie_sandbox::Proxy;

use self::{faults::Fleet, operator::Operator, stream::Stream};
use crate::*;

const FIFO_SHARE: f64 = 0.2;
const STALE: &str = "stale_after = '7 days'";

pub struct Scale {
    pub seed: u64,
    pub messages: u32,
    /// Each is a class, and gets a replay of its own, so that several share a destination's rate.
    pub rounds: u32,
    pub kills: usize,
    pub freezes: usize,
    pub restarts: usize,
    /// How often every open connection to Postgres goes silent, and as often those to SQS.
    pub silences: usize,
}

/// What the faults met. A run that met little shows little.
#[derive(Debug)]
pub struct Reach {
    pub freezes_in_a_step: usize,
    pub spoilt_calls: usize,
    pub sends_in_doubt: usize,
}

/// Panics unless every promise held, and unless the checker notices each one being broken.
pub async fn run(scale: Scale) -> Reach {
    let mut world = World::durable().await;
    // Silent connections keep their places for a while.
    world.sql("ALTER SYSTEM SET max_connections = 300").await;
    world.postgres.server().restart().await.unwrap();
    // A quarter more than the gaps between kills, since those are random and a freeze ends late.
    let lasts = faults::MEAN_GAP * scale.kills as u32 * 5 / 4;
    let fifo_messages = (f64::from(scale.messages) * FIFO_SHARE) as u32;
    let (source, dlq) = world.pair("payments.fifo").await;
    let config = format!(
        "{STALE}\n[[queues]]\nname = 'payments'\nurl = '{}'\nintake = 'move'\nbusiness_keys = ['/orderId']\n{STALE}",
        dlq.url
    );
    world.configure("", &config);
    world.proxy = Proxy::start(world.sqs.endpoint()).await.unwrap();
    // Without it, hardly any kill would meet a call in flight.
    world.proxy.delay(Duration::from_millis(20));
    world.add_relays().await;
    let stream = |name, pair, messages| Stream::new(name, pair, messages, scale.rounds, lasts);
    let streams = [
        stream(
            "orders",
            (world.source.clone(), world.dlq.clone()),
            scale.messages - fifo_messages,
        ),
        stream("payments", (source, dlq), fifo_messages),
    ];
    for stream in &streams {
        stream.allow_retries().await;
    }

    let urls = RefCell::default();
    let operator = Operator::new(&world, &urls, &streams);
    let mut fleet = Fleet::start(&world, &urls).await;
    let soak = async {
        let reached = Cell::new(0.0);
        let suffering = async {
            let caught = fleet.suffer(&mut world, &scale, &reached).await;
            world.proxy.clear();
            (caught, world.proxy.hits())
        };
        let ((freezes_in_a_step, spoilt_calls), ..) = tokio::join!(
            suffering,
            streams[0].produce(&reached),
            streams[1].produce(&reached),
            operator.replay_every_round(),
        );
        operator.check_revisions_and_holds(scale.rounds).await;
        operator.note_what_is_shown().await;
        let sends_in_doubt = operator.settle().await.iter().sum();

        // Only now, because under `move` a restore truly loses what arrived after its backup.
        operator.start_the_withheld().await;
        backups::dump(&world).await;
        operator.send_what_will_be_forgotten().await;
        fleet.restore(&world).await;
        operator.recover_and_finish().await;
        Reach {
            freezes_in_a_step,
            spoilt_calls,
            sends_in_doubt,
        }
    };
    let reach = tokio::select! {
        reach = soak => reach,
        _ = async { tokio::join!(streams[0].consume(), streams[1].consume()) } => unreachable!(),
        () = tokio::time::sleep(lasts * 3 + Duration::from_mins(10)) => panic!("the replays did not finish"),
    };

    for stream in &streams {
        let record = stream.record.take();
        assert_eq!(record.findings(), [""; 0], "{}", stream.name);
        assert!(operator.reconciles(stream).await, "{}", stream.name);
        assert!(record.retried > 0, "{} never backed off", stream.name);
        record.show_that_it_can_fail();
        println!(
            "{}: {} produced, {} discarded, {} approved and delivered once each, of which {} were retried",
            stream.name,
            record.produced.len(),
            record.discarded.len(),
            record.delivered.len(),
            record.retried
        );
    }
    check_the_trail(&world).await;
    let Reach {
        freezes_in_a_step,
        spoilt_calls,
        sends_in_doubt,
    } = reach;
    println!(
        "Seed {}: {} kills, {} freezes ({freezes_in_a_step} in a step), {} restarts of Postgres, {} silences each of Postgres \
         and SQS, and {spoilt_calls} spoilt calls left {sends_in_doubt} sends in doubt, and a restore followed.",
        scale.seed, scale.kills, scale.freezes, scale.restarts, scale.silences,
    );
    reach
}

/// It must verify, and no longer once an event is changed.
async fn check_the_trail(world: &World) {
    let whole = world.run("audit verify").await;
    assert_eq!(whole.status, 0, "{whole:?}");
    world
        .sql("ALTER TABLE audit_events DISABLE TRIGGER append_only")
        .await;
    world.sql("UPDATE audit_events SET actor = 'nobody' WHERE seq = (SELECT max(seq) / 2 FROM audit_events)").await;
    let changed = world.run("audit verify").await;
    assert_eq!(changed.status, 1, "{changed:?}");
}
