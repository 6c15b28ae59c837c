use nixie_testkit::*;
use serde_json::Value;

const REQUEST: &str = "request --queue orders --reason fixed\u{1b}[2J --cause-fixed --consumer-idempotent --observe-seconds 1";

#[tokio::test]
async fn a_pipeline_requests_a_person_approves_and_the_pipeline_watches() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..4)).await;
    let requested: Value = serde_json::from_str(
        &world
            .replay_command("triager", &format!("{REQUEST} --stages 1,2 --json"))
            .await
            .out,
    )
    .unwrap();
    let (digest, shown) = (
        text(&requested["digest"]),
        world.replay_command("approver", "show 1").await.out,
    );
    assert!(
        shown.contains(digest) && shown.contains("1, then 2, then 1") && !shown.contains('\u{1b}'),
        "{shown}"
    );

    let approve = format!("approve 1 --digest {digest}");
    let refused = world.replay_command("triager", &approve).await;
    assert!(
        refused.status == 1 && refused.error.contains("someone else"),
        "{refused:?}"
    );
    let (watched, approved) = tokio::join!(
        world.replay_command("triager", "watch 1"),
        world.replay_command("approver", &approve)
    );
    assert!(
        (watched.status, approved.status) == (0, 0)
            && watched.out.contains("completed")
            && watched.error.contains("running"),
        "{watched:?}"
    );
    consumer.expect(&orders(0..4)).await;
}

#[tokio::test]
async fn a_halt_or_a_wrong_call_fails_the_pipeline() {
    let world = World::start().await;
    let _consumer = world.source.consume(|_| false);
    world.park(&orders(0..4)).await;
    assert_eq!(
        world
            .replay_command("triager", &format!("{REQUEST} --tolerance 2"))
            .await
            .status,
        2
    );
    assert_eq!(world.replay_command("triager", "show 9").await.status, 1);
    assert_eq!(world.replay_command("triager", REQUEST).await.status, 0);
    world.approve(&world.get("/replays/1").await).await.ok();
    let watched = world.replay_command("triager", "watch 1").await;
    assert!(
        watched.status == 1 && watched.error.contains("replay 1 is halted"),
        "{watched:?}"
    );
    assert!(
        world
            .replay_command("triager", "cancel 1")
            .await
            .out
            .contains("cancelled")
    );
}
