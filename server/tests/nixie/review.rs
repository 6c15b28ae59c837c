//! An auditor's questions.

use nixie_testkit::*;
use serde_json::{Value, json};

fn column<'a>(rows: &'a [Value], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| text(&row[name])).collect()
}

#[tokio::test]
async fn a_business_key_leads_to_who_replayed_it_who_agreed_and_what_was_sent() {
    let world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(48113..48115)).await;
    let patch = json!([{ "op": "add", "path": "/country", "value": "GB" }]);
    let replay = world
        .replay(json!({ "selection": { "q": "key:48113" }, "patch": patch }))
        .await;
    world.until_state(&replay, "completed").await;

    let auditor = world.acting("auditor");
    let send = &auditor.list("/audit/trace?key=48113").await[0]["sends"][0];
    assert_eq!(
        [
            &send["replay"]["requester"],
            &send["replay"]["approvals"][0]["approver"]
        ],
        ["triager", "approver"]
    );
    assert!(text(&send["body"]).contains(r#""country":"GB""#));
    assert_eq!(
        auditor.list("/audit/trace?key=48114").await[0]["sends"],
        json!([])
    );

    let of_replay = [
        "replay.request",
        "replay.approve",
        "replay.stage",
        "replay.complete",
    ];
    let approved_at = text(&send["replay"]["approvals"][0]["at"]);
    for (filter, actions) in [
        ("key=48113", &of_replay[..]),
        ("replay=1", &of_replay),
        ("key=48114", &[]),
        ("queue=orders&actor=Triager", &of_replay[..1]),
        (&format!("replay=1&from={approved_at}"), &of_replay[1..]),
        ("until=2020-01-01", &[]),
    ] {
        assert_eq!(
            column(&auditor.list(&format!("/audit?{filter}")).await, "action"),
            actions,
            "{filter}"
        );
    }
    auditor.get("/audit?from=soon").await.refused(422, "soon");
}

#[tokio::test]
async fn the_trail_says_who_could_approve_when_and_under_which_policy() {
    let mut world = World::start().await;
    world
        .acting("admin")
        .post("/accounts/approver/roles", json!({ "roles": ["viewer"] }))
        .await
        .done();
    for policy in ["", "policy = { approvers = 2 }"] {
        world.kill().await;
        world.configure("", policy);
        world.serve().await;
    }
    world.person("newcomer", "approver:orders").await;

    let auditor = world.acting("auditor");
    let policies = auditor.list("/audit?action=queue.set_policy").await;
    let changed_at = text(&policies[1]["at"]);
    for (period, approvers, policies) in [
        (
            String::new(),
            &["approver", "both", "newcomer"][..],
            &policies[..2],
        ),
        (
            format!("until={changed_at}"),
            &["approver", "both"],
            &policies[..1],
        ),
        (
            "from=2999-01-01".into(),
            &["both", "newcomer"],
            &policies[1..],
        ),
    ] {
        let answer = auditor
            .get(&format!("/audit/authority?queue=orders&{period}"))
            .await
            .ok();
        assert_eq!(
            column(answer["approvers"].as_array().unwrap(), "name"),
            approvers,
            "{period}"
        );
        assert_eq!(answer["policies"].as_array().unwrap(), policies, "{period}");
    }
}

#[tokio::test]
async fn reconciliation_counts_the_records_and_lists_what_differs() {
    let world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(0..6)).await;
    let only = |id| json!({ "selection": { "messages": [id] } });
    world
        .until_state(&world.replay(only("1")).await, "completed")
        .await;
    let reserved = world.request(only("2")).await.ok();
    world
        .acting("triager")
        .post("/messages/3/discard", json!({ "reason": "A test" }))
        .await
        .ok();
    let whole = world.run("audit reconcile orders").await;
    assert_eq!(
        (whole.status, &*whole.out),
        (
            0,
            "6 taken in = 3 parked + 1 reserved + 1 replayed + 0 in doubt + 1 discarded\n"
        )
    );
    assert!(
        world
            .run("audit reconcile orders --until 2020-01-01")
            .await
            .out
            .starts_with("0 taken in = 0")
    );

    world.control(&reserved, "reject").await.ok();
    world
        .sql("UPDATE sends SET state = 'sent' WHERE message_id = 2; UPDATE messages SET state = 'replayed' WHERE id = 2")
        .await;
    world.tamper("DELETE FROM messages WHERE id = 4; UPDATE messages SET state = 'replayed' WHERE id = 5; UPDATE arrivals SET sealed = '' WHERE id = 6").await;
    let differing = world.run("audit reconcile orders").await;
    assert_eq!(differing.status, 1);
    insta::assert_snapshot!(differing.out, @r"
    6 taken in ≠ 1 parked + 0 reserved + 3 replayed + 0 in doubt + 1 discarded
    Over all time, the queue's counter says 3 parked, and it has 1.
    Over all time, the queue's counter says 2 replayed, and it has 3.
    Message 2: It is marked as sent, and no stage in the audit trail sent it.
    Message 4: It was taken in, and is in no state.
    Message 5: It is marked replayed, and its sends and events make it parked.
    Message 6: Its bytes are gone, and it has neither expired nor been erased.
    ");
}
