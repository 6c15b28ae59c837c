use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn an_admin_adds_a_person_but_cannot_lock_themselves_out() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "admin").await;
    let person = [("name", "agent"), ("password", PASSWORD)];
    assert!(
        browser
            .submit("/forms/add-account", &person)
            .await
            .text
            .contains("at least one role")
    );
    browser
        .submit(
            "/forms/add-account",
            &[&person[..], &[("roles[triager]", "triager")]].concat(),
        )
        .await;
    Browser::signed_in(&world, "agent").await;

    let admin = world.acting("admin");
    assert_eq!(
        admin.get("/accounts/agent").await.ok()["roles"],
        json!(["triager"])
    );
    admin
        .post("/accounts/ADMIN/disable", json!({}))
        .await
        .refused(409, "your own account");
    let settings = &admin.list("/configuration").await[1]["settings"];
    assert!(
        settings
            .as_array()
            .unwrap()
            .contains(&json!(["policy.approvers", "1"]))
    );
}

#[tokio::test]
async fn a_token_is_created_and_revoked_only_by_its_owner() {
    let world = World::start().await;
    let viewer = world.acting("viewer");
    let fresh = Caller::new(
        world.url(),
        text(&viewer.post("/tokens", json!({})).await.ok()["token"]),
    );
    let revoke = format!(
        "/tokens/{}/revoke",
        text(&fresh.list("/tokens").await[0]["id"])
    );
    world
        .acting("triager")
        .post(&revoke, json!({}))
        .await
        .refused(404, "no token");
    assert_eq!(viewer.post(&revoke, json!({})).await.status, 204);
    fresh.get("/queues").await.refused(401, "not known");
}
