//! The slowest answers while a plan of a million is made, sent and released.

use nixie_testkit::*;
use serde_json::{Value, json};

use crate::{report::Report, rig::*};

const MILLION: u32 = 1_000_000;

pub async fn run(report: &mut Report) {
    let mut world = rig().await;
    flood(&world.dlq, 0..MILLION, outage).await;
    take_in(&mut world).await;
    let mut figure = |what: &str, seconds: f64| {
        report.at_most(&format!("Seconds for {what}"), seconds, 1.0, String::new());
    };
    let control = async |replay: &Value, control: &str| {
        seconds(async { world.control(replay, control).await.ok() }).await
    };
    let preparing = async || {
        let look = async || world.list("/replays?state=preparing").await;
        until(look, |found| !found.is_empty()).await.remove(0)
    };
    let browser = Browser::signed_in(&world, "auditor").await;
    let page = async |path: &str| {
        seconds(async { assert_eq!(browser.open(path).await.status, 200) }).await
    };
    let one = json!({ "selection": { "messages": ["7"] }, "observe_seconds": 3600 });
    let other = world.replay(one).await;

    let (refusal, cancel) = tokio::join!(world.request(json!({})), async {
        control(&preparing().await, "cancel").await
    });
    refusal.refused(409, "was cancelled");
    figure("Cancel of a plan of 1,000,000, midway", cancel);
    world.until_counts("parked 999999, replayed 1").await;

    let (huge, [pause, load, cancel]) = tokio::join!(request_all(&world), async {
        let (path, mut pause, mut load) = (path_of(&preparing().await), 0.0_f64, 0.0_f64);
        for _ in 0..10 {
            pause = pause.max(control(&other, "pause").await);
            control(&other, "resume").await;
            load = load.max(page("/").await).max(page(&path).await);
        }
        [pause, load, control(&other, "cancel").await]
    });
    figure("Pause, during a plan of 1,000,000", pause);
    figure("Cancel, during a plan of 1,000,000", cancel);
    figure("a page, during a plan of 1,000,000", load);

    world.approve(&huge).await.ok();
    world
        .until_replay(&huge, |replay| outcomes(replay)[0] >= 20_000)
        .await;
    figure(
        "Pause of a replay of 1,000,000",
        control(&huge, "pause").await,
    );
    figure(
        "Cancel of a replay of 1,000,000",
        control(&huge, "cancel").await,
    );
    figure("a page, while its messages are released", page("/").await);
}
