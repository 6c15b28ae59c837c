use nixie_testkit::*;
use serde_json::json;

async fn with_staging(policy: &str) -> (World, Queue, Queue) {
    let world = World::prepare("orders").await;
    let (staging, dlq) = world.pair("staging").await;
    world.configure(
        "",
        &format!(
            "staging = {{ url = '{}', dlq = '{}' }}\npolicy = {{ {policy} }}",
            staging.url, dlq.url
        ),
    );
    let world = world.serving().await;
    world.park(&orders(0..20)).await;
    (world, staging, dlq)
}

#[tokio::test]
async fn copies_go_first_and_the_verdict_waits_for_a_person() {
    let (world, staging, _) = with_staging("").await;
    let (rehearser, consumer) = (staging.accept_all(), world.source.accept_all());
    let replay = world
        .replay(json!({ "rehearsal": 3, "observe_seconds": 1 }))
        .await;
    let paused = world.until_status(&replay, "The rehearsal passed").await;
    assert_eq!(
        (outcomes(&paused["rehearsal"]), outcomes(&paused)),
        ([3, 0, 0], [0, 0, 0])
    );
    rehearser.expect(&orders(0..3)).await;
    assert_eq!(
        (consumer.received().len(), &*world.counts().await),
        (0, "reserved 20")
    );

    world.control(&replay, "resume").await.ok();
    assert_eq!(
        outcomes(&world.until_state(&replay, "completed").await),
        [20, 0, 0]
    );
    consumer.expect(&orders(0..20)).await;
}

#[tokio::test]
async fn a_failed_rehearsal_halts_and_takes_only_its_own_copies_out_of_staging() {
    let (world, staging, dlq) = with_staging("").await;
    let rehearser = staging.accept_all();
    dlq.send(&[letter("someone else's")]).await;
    let replay = world
        .replay(json!({ "rehearsal": 2, "observe_seconds": 20 }))
        .await;
    dlq.send(&[rehearser.until_received(2).await[0].failed_with("still broken")])
        .await;

    let halted = world.until_state(&replay, "halted").await;
    assert_eq!(
        (outcomes(&halted["rehearsal"]), outcomes(&halted)),
        ([2, 1, 0], [0, 0, 0])
    );
    assert_eq!(
        world
            .list(&format!(
                "{}/messages?rehearsal=true&outcome=returned",
                path_of(&replay)
            ))
            .await[0]["detail"],
        "still broken"
    );
    assert_eq!(
        (world.source.depth().await, &*world.counts().await),
        (0, "reserved 20")
    );
    dlq.until_depth(1).await;
    dlq.accept_all().expect(&[letter("someone else's")]).await;

    world.control(&replay, "cancel").await.ok();
    assert_eq!(world.counts().await, "parked 20");
    assert_eq!(world.list("/messages").await[0]["returns"], 0);
}

#[tokio::test]
async fn a_required_rehearsal_cannot_be_left_out_or_skipped() {
    let (world, ..) = with_staging("require_rehearsal = true").await;
    world
        .request(json!({ "rehearsal": 0 }))
        .await
        .refused(422, "requires a rehearsal");
    let replay = world.replay(json!({})).await;
    assert_eq!(
        outcomes(&world.until_status(&replay, "staging still holds").await["rehearsal"]),
        [10, 0, 0]
    );
    world
        .control(&replay, "promote")
        .await
        .refused(409, "cannot be skipped");
    assert_eq!(world.source.depth().await, 0);
}

#[tokio::test]
async fn a_staging_queue_that_fails_into_another_queue_is_refused() {
    let (world, staging, _) = with_staging("").await;
    world.pair("elsewhere").await;
    staging.set("RedrivePolicy", r#"{"deadLetterTargetArn":"arn:aws:sqs:us-east-1:000000000000:elsewhere-dlq","maxReceiveCount":1}"#).await;
    world
        .request(json!({ "rehearsal": 1 }))
        .await
        .refused(422, "would not see a copy fail");
}
