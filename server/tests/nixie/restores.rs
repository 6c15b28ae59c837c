//! A restored database has forgotten what was sent after its backup. Nixie notices, and sends nothing twice.

use nixie_testkit::{backups::*, *};
use serde_json::{Value, json};

use crate::planning::{preview, warning};

/// Ten orders. A running replay has sent 0..3 and waits for room for 3..6, a request holds 6..8, and 8..10 are parked.
struct Desk {
    world: World,
    /// The `DATABASE_URL` that Nixie is given.
    database: String,
    running: Value,
    pending: Value,
}

/// Only a superuser may look at Postgres's files.
#[derive(Clone, Copy)]
enum Role {
    Superuser,
    Ordinary,
}

impl Desk {
    async fn open(role: Role) -> Self {
        Self::open_in(World::on_own_server().await, role).await
    }

    async fn open_in(world: World, role: Role) -> Self {
        let mut desk = Self {
            database: match role {
                Role::Superuser => world.postgres.url(),
                Role::Ordinary => ordinary_owner(&world).await,
            },
            world,
            running: Value::Null,
            pending: Value::Null,
        };
        desk.serve().await;
        let world = &desk.world;
        world.park(&orders(0..6)).await;
        desk.running = world.replay(json!({ "max_backlog": 3 })).await;
        world.park(&orders(6..8)).await;
        desk.pending = world.request(json!({})).await.ok();
        world.park(&orders(8..10)).await;
        world.until_status(&desk.running, "backlog guard").await;
        assert_eq!(world.counts().await, "parked 2, reserved 5, replayed 3");
        desk
    }

    async fn serve(&mut self) {
        let mut command = self.world.command("serve");
        command.env("DATABASE_URL", &self.database);
        self.world.nixie = Some(Nixie::start(&mut command).await);
    }

    async fn stop(&mut self) {
        assert_eq!(self.world.nixie.take().unwrap().terminate().await, Some(0));
    }

    /// For a process that has lost its connections.
    async fn until_reconnected(&self) {
        let viewer = self.world.acting("viewer");
        let status = async || viewer.get("/queues").await.status;
        until(status, |&status| status == 200).await;
    }

    /// Starts the consumer, and sends all ten.
    async fn finish(&self) -> Consumer {
        let world = &self.world;
        let consumer = world.source.accept_all();
        world.approve(&self.pending).await.ok();
        let rest = world.replay(json!({})).await;
        for replay in [&self.running, &self.pending, &rest] {
            world.until_state(replay, "completed").await;
        }
        consumer.expect(&orders(0..10)).await;
        consumer
    }

    /// After a dump that nothing was sent after, as when moving hosts.
    async fn moved() -> Self {
        let mut desk = Self::open(Role::Superuser).await;
        desk.stop().await;
        dump(&desk.world).await;
        desk.database = restore_into_new_database(&desk.world).await;
        desk.serve().await;
        desk.until_noticed().await;
        desk
    }

    /// After a dump that all ten were sent after.
    async fn behind() -> (Self, Consumer) {
        let mut desk = Self::open(Role::Superuser).await;
        dump(&desk.world).await;
        let consumer = desk.finish().await;
        desk.stop().await;
        desk.database = restore_into_new_database(&desk.world).await;
        desk.serve().await;
        desk.until_noticed().await;
        (desk, consumer)
    }

    async fn until_noticed(&self) {
        let world = &self.world;
        let look = async || world.get(&path_of(&self.running)).await;
        let running = until(look, |replay| replay["state"] != "running").await;
        assert_eq!(
            (text(&running["state"]), outcomes(&running)),
            ("paused", [3, 0, 3])
        );
        assert!(text(&running["status"]).contains("restored"), "{running}");
        assert_eq!(world.counts().await, "parked 2, replayed 3, in_doubt 5");
        assert!(self.restored_at().await.is_string());
        assert_eq!(self.events("database.restore").await.len(), 1);
    }

    /// Nobody can start what the backup held, and a replay of the whole queue sends only a new order.
    async fn sends_nothing_twice(&self, consumer: &Consumer) {
        let world = &self.world;
        self.until_noticed().await;
        world
            .control(&self.running, "resume")
            .await
            .refused(409, "");
        world.approve(&self.pending).await.refused(409, "");
        self.sends_only_a_new_order(consumer).await;
    }

    async fn sends_only_a_new_order(&self, consumer: &Consumer) {
        let world = &self.world;
        world.park(&orders(10..11)).await;
        let replay = world.replay(json!({})).await;
        assert_eq!(replay["counts"]["total"], 1);
        assert!(matches!(warning(&replay, "restored"), Some((2.., true))));
        let id: u64 = text(&replay["id"]).parse().unwrap();
        assert!(id > 3, "a forgotten replay's marker names {id}");
        world.until_state(&replay, "completed").await;
        consumer.expect(&orders(0..11)).await;
    }

    async fn carries_on(&self) {
        self.until_reconnected().await;
        // A heartbeat after the outage has had its chance to raise a false alarm.
        self.until_heartbeat().await;
        self.finish().await;
        assert_eq!(self.restored_at().await, Value::Null);
        assert_eq!(self.events("database.restore").await, [] as [Value; 0]);
    }

    async fn until_heartbeat(&self) {
        let latest = ["SELECT max(seen_at) FROM processes"];
        let look = async || psql(&self.world, &self.database, &latest).await;
        let before = look().await;
        until(look, |latest| *latest != before).await;
    }

    async fn pass_ten_minutes(&self) {
        self.world
            .sql("UPDATE processes SET seen_at = seen_at - interval '10 minutes'")
            .await;
    }

    async fn restored_at(&self) -> Value {
        self.world.get("/queues").await["items"][0]["restored_at"].take()
    }

    async fn events(&self, action: &str) -> Vec<Value> {
        let auditor = self.world.acting("auditor");
        auditor.list(&format!("/audit?action={action}")).await
    }

    async fn alerts(&self) -> Vec<Value> {
        let mut firing = self.world.list("/alerts?firing=true").await;
        firing.retain(|alert| alert["kind"] == "restored");
        firing
    }

    async fn lift(&self, name: &str, reason: &str) -> Reply {
        self.world
            .acting(name)
            .post("/restore/lift", json!({ "reason": reason }))
            .await
    }

    /// One replay is settled and then cancelled, and the other is cancelled first.
    async fn settle_and_cancel(&self, sent: bool) {
        let world = &self.world;
        let settle = async |replay| {
            let settlement = json!({ "sent": sent, "reason": "By the consumer's log" });
            world
                .acting("approver")
                .post(&format!("{}/settle", path_of(replay)), settlement)
                .await
                .ok();
            world.check_records().await;
        };
        settle(&self.running).await;
        for replay in [&self.running, &self.pending] {
            assert_eq!(
                world.control(replay, "cancel").await.ok()["state"],
                "cancelled"
            );
            world.check_records().await;
        }
        settle(&self.pending).await;
    }
}

#[tokio::test]
async fn a_dump_restored_into_a_new_database_sends_nothing_twice() {
    let (desk, consumer) = Desk::behind().await;
    desk.sends_nothing_twice(&consumer).await;

    // Autovacuum would never analyse so few rows.
    let restored = sqlx::PgPool::connect(&desk.database).await.unwrap();
    let has_statistics = async || {
        let any = "SELECT EXISTS (SELECT FROM pg_stats WHERE tablename = 'secret_keys')";
        let any = sqlx::query_scalar::<_, bool>(any);
        any.fetch_one(&restored).await.unwrap()
    };
    until(has_statistics, |&has| has).await;
}

#[tokio::test]
async fn a_dump_restored_over_the_same_database_sends_nothing_twice() {
    let mut desk = Desk::open(Role::Ordinary).await;
    dump(&desk.world).await;
    let consumer = desk.finish().await;
    desk.stop().await;
    restore_in_place(&desk.world).await;
    desk.serve().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn files_copied_after_a_clean_stop_send_nothing_twice() {
    let mut desk = Desk::open(Role::Superuser).await;
    desk.stop().await;
    copy_cold(&mut desk.world).await;
    desk.serve().await;
    let consumer = desk.finish().await;
    desk.stop().await;
    restore_files(&mut desk.world).await;
    desk.serve().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn a_base_backup_sends_nothing_twice() {
    let mut desk = Desk::open(Role::Superuser).await;
    copy_hot(&desk.world).await;
    let consumer = desk.finish().await;
    desk.stop().await;
    restore_files(&mut desk.world).await;
    desk.serve().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn recovery_to_a_point_in_time_sends_nothing_twice() {
    let world = World::on_own_server().await;
    start_archiving(&world).await;
    let mut desk = Desk::open_in(world, Role::Ordinary).await;
    mark_point_in_time(&desk.world).await;
    let consumer = desk.finish().await;
    desk.stop().await;
    recover_to_point_in_time(&mut desk.world).await;
    desk.serve().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn a_start_after_failover_to_a_lagging_replica_sends_nothing_twice() {
    let mut desk = Desk::open(Role::Ordinary).await;
    let replica = Replica::of(&desk.world).await;
    replica.fall_behind(&desk.world).await;
    let consumer = desk.finish().await;
    desk.stop().await;
    replica.take_over(&mut desk.world).await;
    desk.serve().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn a_process_that_runs_through_failover_to_a_lagging_replica_sends_nothing_twice() {
    let mut desk = Desk::open(Role::Ordinary).await;
    let replica = Replica::of(&desk.world).await;
    replica.fall_behind(&desk.world).await;
    let consumer = desk.finish().await;
    replica.take_over(&mut desk.world).await;
    desk.until_reconnected().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn a_process_that_sees_its_own_commits_go_missing_sends_nothing_twice() {
    let mut desk = Desk::open(Role::Ordinary).await;
    copy_hot(&desk.world).await;
    desk.until_heartbeat().await;
    let consumer = desk.finish().await;
    restore_files(&mut desk.world).await;
    desk.until_reconnected().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn where_it_cannot_tell_a_restore_from_a_long_outage_it_asks() {
    let mut desk = Desk::open(Role::Ordinary).await;
    copy_hot(&desk.world).await;
    let consumer = desk.finish().await;
    desk.stop().await;
    restore_files(&mut desk.world).await;
    desk.pass_ten_minutes().await;
    desk.serve().await;
    desk.sends_nothing_twice(&consumer).await;
}

#[tokio::test]
async fn after_restore_covers_a_restore_that_leaves_no_sign() {
    let mut desk = Desk::open(Role::Ordinary).await;
    desk.stop().await;
    copy_cold(&mut desk.world).await;
    desk.serve().await;
    let consumer = desk.finish().await;
    desk.stop().await;
    restore_files(&mut desk.world).await;

    let mut command = desk.world.command("after-restore");
    let prepared = Finished::run(command.env("DATABASE_URL", &desk.database), "").await;
    assert!(
        prepared.out.starts_with("Cancelled 2 unfinished replays."),
        "{prepared:?}"
    );
    desk.serve().await;
    assert_eq!(desk.world.list("/replays?state=cancelled").await.len(), 2);
    assert!(desk.restored_at().await.is_string());
    desk.sends_only_a_new_order(&consumer).await;
}

#[tokio::test]
async fn a_killed_nixie_carries_on_unasked() {
    let mut desk = Desk::open(Role::Superuser).await;
    desk.world.kill().await;
    desk.world.end_leases().await;
    desk.serve().await;
    desk.carries_on().await;
}

#[tokio::test]
async fn a_running_nixie_carries_on_through_a_restart_and_a_crash_of_postgres() {
    let mut desk = Desk::open(Role::Superuser).await;
    desk.world.postgres.server().restart().await.unwrap();
    desk.until_heartbeat().await;
    crash_postgres(&mut desk.world).await;
    desk.carries_on().await;
}

#[tokio::test]
async fn a_crash_of_both_carries_on_unasked() {
    let mut desk = Desk::open(Role::Superuser).await;
    desk.world.kill().await;
    crash_postgres(&mut desk.world).await;
    desk.world.end_leases().await;
    desk.serve().await;
    desk.carries_on().await;
}

#[tokio::test]
async fn a_clean_stop_of_both_carries_on_unasked_however_long_it_lasts() {
    let mut desk = Desk::open(Role::Superuser).await;
    desk.stop().await;
    desk.pass_ten_minutes().await;
    desk.world.postgres.server().restart().await.unwrap();
    desk.serve().await;
    desk.carries_on().await;
}

#[tokio::test]
async fn a_restore_alerts_is_recorded_once_and_marks_what_was_parked_until_it_is_included() {
    let mut desk = Desk::moved().await;
    let alerts = until(async || desk.alerts().await, |alerts| !alerts.is_empty()).await;
    assert_eq!((alerts.len(), text(&alerts[0]["queue"])), (1, "orders"));
    desk.stop().await;
    desk.serve().await;
    desk.until_noticed().await;

    let world = &desk.world;
    let consumer = world.source.accept_all();
    world
        .request(json!({}))
        .await
        .refused(422, "Nothing is left to replay");
    let replay = world.replay(json!({ "include": ["restored"] })).await;
    assert_eq!(warning(&replay, "restored"), Some((2, false)));
    world.until_state(&replay, "completed").await;
    consumer
        .expect(&[orders(0..3), orders(8..10)].concat())
        .await;
}

#[tokio::test]
async fn an_approver_lifts_a_restore_that_nothing_was_sent_after() {
    let desk = Desk::moved().await;
    until(async || desk.alerts().await, |alerts| !alerts.is_empty()).await;
    for name in ["viewer", "triager", "auditor", "admin"] {
        desk.lift(name, "We moved hosts").await.refused(403, "");
    }
    desk.lift("approver", "").await.refused(422, "reason");
    desk.until_noticed().await;

    let lifted = desk.lift("approver", "We moved hosts").await;
    assert!(lifted.status < 300, "{lifted:?}");
    let events = desk.events("database.lift_restore").await;
    assert_eq!(
        [&events[0]["actor"], &events[0]["reason"]],
        ["approver", "We moved hosts"]
    );
    assert_eq!(desk.restored_at().await, Value::Null);
    assert_eq!(
        desk.world.counts().await,
        "parked 2, reserved 5, replayed 3"
    );
    assert_eq!(
        warning(&preview(&desk.world, json!({})).await, "restored"),
        None
    );
    desk.lift("approver", "Again").await.refused(409, "");
    desk.finish().await;
    until(async || desk.alerts().await, Vec::is_empty).await;
}

#[tokio::test]
async fn lifting_a_restore_leaves_a_persons_pause_in_place() {
    let mut desk = Desk::open(Role::Superuser).await;
    desk.world.control(&desk.running, "pause").await.ok();
    desk.stop().await;
    dump(&desk.world).await;
    desk.database = restore_into_new_database(&desk.world).await;
    desk.serve().await;
    let world = &desk.world;
    world.until_counts("parked 2, replayed 3, in_doubt 5").await;

    let lifted = desk.lift("approver", "We moved hosts").await;
    assert!(lifted.status < 300, "{lifted:?}");
    assert_eq!(world.get(&path_of(&desk.running)).await["state"], "paused");
    world.control(&desk.running, "resume").await.ok();
    desk.finish().await;
}

#[tokio::test]
async fn forgotten_sends_that_are_settled_as_sent_count_as_replayed() {
    let (desk, consumer) = Desk::behind().await;
    desk.settle_and_cancel(true).await;
    assert_eq!(desk.world.counts().await, "parked 2, replayed 8");
    desk.sends_only_a_new_order(&consumer).await;
}

#[tokio::test]
async fn forgotten_sends_that_are_settled_as_not_sent_can_be_replayed() {
    let desk = Desk::moved().await;
    desk.settle_and_cancel(false).await;
    let world = &desk.world;
    assert_eq!(world.counts().await, "parked 7, replayed 3");
    let consumer = world.source.accept_all();
    let replay = world.replay(json!({ "include": ["restored"] })).await;
    world.until_state(&replay, "completed").await;
    consumer.expect(&orders(0..10)).await;
}

#[tokio::test]
async fn lifting_a_restore_leaves_an_earlier_one_standing() {
    let (desk, consumer) = Desk::behind().await;
    desk.until_heartbeat().await;
    psql(&desk.world, &desk.database, &["DELETE FROM processes"]).await;
    until(
        async || desk.events("database.restore").await,
        |events| events.len() == 2,
    )
    .await;
    assert_eq!(
        desk.lift("approver", "A clean failover").await.ok()["count"],
        0
    );
    assert!(desk.restored_at().await.is_string());
    assert_eq!(
        desk.world.counts().await,
        "parked 2, replayed 3, in_doubt 5"
    );
    desk.sends_only_a_new_order(&consumer).await;
}

#[tokio::test]
async fn a_database_that_is_half_restored_is_not_served() {
    let world = World::prepare("orders").await;
    world.sql("DROP TRIGGER count_changed ON sends").await;
    let served = world.run("serve").await;
    assert!(
        served.status != 0 && served.error.contains("still being restored"),
        "{served:?}"
    );
}
