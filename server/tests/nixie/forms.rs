//! Where Nixie cannot tell what a consumer first received, the requester chooses.

use nixie_testkit::*;
use serde_json::{Value, json};

use crate::planning::{add_country, preview, warning};

const CHOOSE: &str = "`verbatim` for the whole, or to `original` for the part inside";

fn inner(order: u32) -> Letter {
    letter(format!(r#"{{"orderId":{order},"password":"hunter2"}}"#))
}

fn whole(order: u32) -> Letter {
    let head = r#""type":"payment.failed","error":{"message":"card declined"}"#;
    letter(format!(r#"{{{head},"data":{}}}"#, inner(order).body))
}

/// Both forms of message 1, which is for order 7.
fn example() -> Value {
    let [whole, inner] = [whole(7), inner(7)].map(|it| it.body.replace("hunter2", "[masked]"));
    json!({ "message": "1", "whole": whole, "inner": inner, "dropped_attributes": [] })
}

fn one(id: &str, send: Option<&str>) -> Value {
    json!({ "selection": { "messages": [id] }, "send": send })
}

#[tokio::test]
async fn neither_form_goes_until_one_is_chosen() {
    let world = World::start().await;
    let consumer = world.source.accept_all();
    world.park(&[whole(7)]).await;
    world.park(&[whole(8)]).await;

    let unchosen = preview(&world, json!({})).await;
    assert_eq!(unchosen["forms"], example());
    assert_eq!(
        unchosen["plan"]["unsure"],
        json!({ "messages": 2, "example": "1", "chosen": false })
    );
    for request in [
        json!({}),
        json!({ "send": "edited" }),
        json!({ "patch": add_country("NO") }),
    ] {
        world.request(request).await.refused(422, CHOOSE);
    }
    assert_eq!(world.counts().await, "parked 2");

    let inside = world.replay(one("1", Some("original"))).await;
    assert_eq!(inside["plan"]["unsure"]["chosen"], true);
    let forms = format!("{}/forms", path_of(&inside));
    assert_eq!(world.get(&forms).await, example());
    let all = world.replay(one("2", Some("verbatim"))).await;
    assert_eq!(all["plan"]["remarks"], json!([]));
    consumer.expect(&[inner(7), whole(8)]).await;
}

#[tokio::test]
async fn choosing_the_whole_does_not_send_a_known_envelope_and_a_revision_keeps_the_choice() {
    let world = World::with("stale_after = '7 days'").await;
    let consumer = world.source.accept_all();
    let order = orders(1..2).remove(0);
    for parked in [order.failed_with("timed out"), whole(7), whole(8)] {
        world.park(&[parked]).await;
    }
    world
        .sql("UPDATE messages SET sent_at = now() - interval '8 days' WHERE id = 3")
        .await;
    let by_name = json!({ "send": "verbatim", "include": ["known_envelope"] });
    let by_name = preview(&world, by_name).await;
    assert_eq!(warning(&by_name, "known_envelope"), Some((1, false)));
    let alone = preview(&world, one("1", Some("verbatim"))).await;
    assert_eq!(warning(&alone, "known_envelope"), None);

    let revised = async |send: &str| {
        let replay = world.request(json!({ "send": send })).await.ok();
        let path = format!("{}/revise", path_of(&replay));
        let triager = world.acting("triager");
        let revised = triager.post(&path, json!({ "leave_out": "stale" })).await;
        let revised = revised.ok();
        assert_eq!(revised["plan"]["send"], send);
        assert_eq!(
            revised["plan"]["unsure"],
            json!({ "messages": 1, "example": "2", "chosen": true })
        );
        revised
    };
    let inside = revised("original").await;
    assert_eq!(inside["counts"]["total"], 2);
    world.control(&inside, "cancel").await.ok();
    world.until_counts("parked 3").await;

    let all = revised("verbatim").await;
    assert_eq!(warning(&all, "known_envelope"), Some((1, true)));
    world.approve(&all).await.ok();
    consumer.expect(&[whole(7)]).await;
    world.until_counts("parked 2, replayed 1").await;
}

#[tokio::test]
async fn support_may_choose_a_form_but_not_send_an_envelope() {
    let world = World::start().await;
    world.park(&[whole(7)]).await;
    world
        .park(&[orders(1..2)[0].failed_with("timed out")])
        .await;

    let support = Browser::signed_in(&world, "support").await;
    let page = support.open("/replays/new?message=1").await.text;
    assert_eq!(page.matches(r#"name="form[send]""#).count(), 2);
    for absent in [" checked", "first received", "hunter2", "unchanged"] {
        assert!(!page.contains(absent), "{absent} in {page}");
    }

    let ask = async |id: &str, send: Option<&str>| world.request_as("support", one(id, send)).await;
    ask("1", None).await.refused(422, CHOOSE);
    assert_eq!(ask("2", Some("verbatim")).await.status, 403);
    let replay = ask("1", Some("verbatim")).await.ok();
    assert_eq!(replay["plan"]["send"], "verbatim");
}

#[tokio::test]
async fn the_command_shows_both_forms_to_the_requester_and_the_approver() {
    let world = World::start().await;
    world.park(&[whole(7)]).await;
    let example = example();
    let shows_both = |output: &str| {
        output.contains(&format!("Whole        {}", text(&example["whole"])))
            && output.contains(&format!("Inside       {}", text(&example["inner"])))
    };

    let request = "request --queue orders --reason Fixed --cause-fixed --consumer-idempotent";
    let refused = world.replay_command("triager", request).await;
    assert_eq!(refused.status, 2);
    assert!(shows_both(&refused.error), "{refused:?}");

    let request = format!("{request} --send original");
    assert_eq!(world.replay_command("triager", &request).await.status, 0);
    let shown = world.replay_command("approver", "show 1").await.out;
    assert!(shows_both(&shown), "{shown}");
    assert!(shown.contains("The requester chose the part inside."));
    assert!(!shown.contains("first received"), "{shown}");
}
