//! Roles, passwords, sessions and tokens, and what a change to them does to approvals.

use nixie_domain::Actor;
use nixie_engine::{People, SsoIdentity};
use nixie_testkit::*;
use secrecy::ExposeSecret;
use serde_json::{Value, json};

async fn token(world: &World, maker: &Caller, rights: Value) -> Caller {
    Caller::new(
        world.url(),
        text(&maker.post("/tokens", rights).await.ok()["token"]),
    )
}

async fn approve(caller: &Caller, replay: &Value) -> Reply {
    caller
        .post(
            &format!("{}/approve", path_of(replay)),
            json!({ "digest": replay["digest"] }),
        )
        .await
}

#[tokio::test]
async fn an_approval_is_void_once_its_approver_loses_the_role() {
    let world = World::with("policy = { approvers = 2 }").await;
    let consumer = world.source.accept_all();
    world.park(&orders(0..2)).await;
    let (admin, replay) = (world.acting("admin"), world.request(json!({})).await.ok());
    world.approve(&replay).await.ok();
    for role in ["viewer", "approver"] {
        admin
            .post("/accounts/approver/roles", json!({ "roles": [role] }))
            .await
            .done();
    }
    let waiting = approve(&world.acting("both"), &replay).await.ok();
    assert_eq!(
        [&waiting["state"], &waiting["void_approvals"][0]["approver"]],
        ["pending", "approver"]
    );
    let shown = world.replay_command("viewer", "show 1").await.out;
    assert!(
        shown.contains("approver approved, and then lost the role"),
        "{shown}"
    );
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=replay.void_approval")
            .await
            .len(),
        1
    );

    world.approve(&replay).await.ok();
    consumer.expect(&orders(0..2)).await;
    admin
        .post("/accounts/approver/disable", json!({}))
        .await
        .done();
    let started = world.until_state(&replay, "completed").await;
    assert_eq!(started["approvals"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_replay_that_no_worker_has_started_waits_again_when_its_approver_is_disabled() {
    let mut world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.request(json!({})).await.ok();
    world
        .sql(
            "CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.due_at = now() + interval '1 hour'; RETURN NEW; END $$;
             CREATE TRIGGER later BEFORE UPDATE ON replays FOR EACH ROW EXECUTE FUNCTION later()",
        )
        .await;
    assert_eq!(world.approve(&replay).await.ok()["state"], "running");
    world.kill().await;
    assert_eq!(world.run("user disable approver").await.status, 0);
    world
        .sql("DROP TRIGGER later ON replays; UPDATE replays SET due_at = now()")
        .await;
    world.serve().await;
    world.until_state(&replay, "pending").await;
    assert_eq!(world.source.depth().await, 0);

    let consumer = world.source.accept_all();
    approve(&world.acting("both"), &replay).await.ok();
    consumer.expect(&orders(0..1)).await;
}

#[tokio::test]
async fn an_approval_is_flagged_if_the_requester_had_a_hand_in_the_account() {
    let world = World::with("policy = { approvers = 3 }").await;
    world.park(&orders(0..1)).await;
    let (boss, viewer) = (
        world.person("boss", "admin triager").await,
        world.acting("viewer"),
    );
    boss.post("/accounts/viewer/roles", json!({ "roles": ["approver"] }))
        .await
        .done();
    boss.post(
        "/accounts/both/password",
        json!({ "password": "known to the boss" }),
    )
    .await
    .done();
    let request = json!({ "selection": { "queue": "orders" }, "reason": "x", "cause_fixed": true, "consumer_idempotent": true });
    let replay = boss.post("/replays", request).await.ok();
    approve(&viewer, &replay).await.ok();
    approve(&world.acting("both"), &replay).await.ok();
    let approvals = &world.approve(&replay).await.ok()["approvals"];
    assert!(
        text(&approvals[0]["flag"]).contains("boss, gave account viewer these roles: approver")
    );
    assert!(text(&approvals[1]["flag"]).contains("set the password"));
    assert!(approvals[2]["flag"].is_null());
    let shown = world.replay_command("auditor", "show 1").await.out;
    assert_eq!(shown.matches("Flagged").count(), 2, "{shown}");
    let page = Browser::signed_in(&world, "auditor")
        .await
        .open("/replays/1")
        .await;
    assert!(page.text.contains("set the password"));
}

#[tokio::test]
async fn nobody_approves_their_own_request_through_a_token() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let replay = world.request_as("both", json!({})).await.ok();
    let other_hand = token(
        &world,
        &world.acting("both"),
        json!({ "roles": ["approver"] }),
    )
    .await;
    approve(&other_hand, &replay)
        .await
        .refused(403, "someone else");
}

#[tokio::test]
async fn the_last_admin_stays_and_nobody_changes_their_own_roles() {
    let world = World::start().await;
    let admin = world.acting("admin");
    admin
        .post(
            "/accounts/Admin/roles",
            json!({ "roles": ["admin", "approver"] }),
        )
        .await
        .refused(403, "own roles");
    admin
        .post(
            "/accounts/viewer/roles",
            json!({ "roles": ["approver:ordres"] }),
        )
        .await
        .refused(422, "ordres");
    for command in ["user disable admin", "user roles admin --role viewer"] {
        let refused = world.run(command).await;
        assert!(
            refused.status == 1 && refused.error.contains("last admin"),
            "{refused:?}"
        );
    }

    let second = world.person("second", "admin").await;
    let (one, other) = tokio::join!(
        admin.post("/accounts/second/disable", json!({})),
        second.post("/accounts/admin/disable", json!({}))
    );
    assert_eq!(
        [one, other]
            .iter()
            .filter(|reply| reply.status == 204)
            .count(),
        1
    );
}

#[tokio::test]
async fn a_new_password_and_a_sign_out_end_the_right_sessions() {
    let world = World::start().await;
    let (here, there) = (
        Browser::signed_in(&world, "viewer").await,
        Browser::signed_in(&world, "viewer").await,
    );
    let are_in = async || {
        [
            here.open("/replays").await.status,
            there.open("/replays").await.status,
        ]
        .map(|status| status == 200)
    };
    let change = async |current| {
        here.submit(
            "/forms/change-password",
            &[("current", current), ("password", "battery staple")],
        )
        .await
    };
    assert!(
        change("a wrong guess")
            .await
            .text
            .contains("not your current password")
    );
    assert_eq!(are_in().await, [true, true]);
    change(PASSWORD).await;
    assert_eq!(are_in().await, [true, false]);
    assert_eq!(there.sign_in("viewer", PASSWORD, "/").await.status, 401);
    assert_eq!(
        there.sign_in("viewer", "battery staple", "/").await.status,
        303
    );

    let viewer = world.acting("viewer");
    let newest = &viewer.get("/accounts/viewer").await.ok()["sessions"][0]["id"];
    world
        .acting("triager")
        .post("/accounts/triager/sign-out", json!({ "session": newest }))
        .await
        .refused(404, "no session");
    viewer
        .post("/accounts/viewer/sign-out", json!({ "session": newest }))
        .await
        .done();
    assert_eq!(are_in().await, [true, false]);
    viewer
        .post("/accounts/viewer/sign-out", json!({}))
        .await
        .done();
    assert_eq!(are_in().await, [false, false]);

    here.sign_in("viewer", "battery staple", "/").await;
    world
        .acting("admin")
        .post("/accounts/viewer/password", json!({ "password": PASSWORD }))
        .await
        .done();
    assert_eq!(are_in().await, [false, false]);
    Browser::signed_in(&world, "viewer").await;
}

#[tokio::test]
async fn a_token_has_no_more_rights_or_time_than_its_maker() {
    let world = World::start().await;
    let both = world.acting("both");
    let reporter = token(
        &world,
        &both,
        json!({ "roles": ["reporter"], "label": "The consumer" }),
    )
    .await;
    assert!(both.list("/tokens").await[0]["used_at"].is_null());
    reporter
        .post(
            "/failures",
            json!({ "failures": [{ "message_id": "a", "error_text": "Timeout" }] }),
        )
        .await
        .ok();
    assert!(both.list("/tokens").await[0]["used_at"].is_string());
    for (method, path, body, _) in crate::routes::api_routes() {
        let reply = reporter
            .request(
                method.clone(),
                &path.replace("{id}", "1").replace("{name}", "both"),
            )
            .json(&body)
            .send()
            .await
            .unwrap();
        let reports = method == "POST" && ["/failures", "/logs"].contains(&path);
        assert_eq!(
            reply.status() != 403,
            reports,
            "{method} {path}: {}",
            reply.status()
        );
    }

    both.post("/tokens", json!({ "roles": ["auditor"] }))
        .await
        .refused(422, "auditor");
    both.post("/tokens", json!({ "roles": ["viewer:ordres"] }))
        .await
        .refused(422, "ordres");
    both.post("/tokens", json!({ "expires_at": "2020-01-01T00:00:00Z" }))
        .await
        .refused(422, "passed");
    let reader = token(
        &world,
        &both,
        json!({ "roles": ["viewer"], "expires_at": "2999-01-01T00:00:00Z" }),
    )
    .await;
    reader
        .post("/tokens", json!({ "roles": ["approver"] }))
        .await
        .refused(422, "approver");
    for path in [
        "/accounts/both/sign-out",
        "/accounts/both/mail",
        "/tokens/7/revoke",
    ] {
        reader.post(path, json!({})).await.refused(403, "narrower");
    }
    let child = token(&world, &reader, json!({})).await;
    let tokens = both.list("/tokens").await;
    assert_eq!(
        [&tokens[0]["roles"], &tokens[0]["expires_at"]],
        [&tokens[1]["roles"], &tokens[1]["expires_at"]]
    );
    world
        .sql("UPDATE api_tokens SET expires_at = now() WHERE expires_at IS NOT NULL")
        .await;
    child.get("/queues").await.refused(401, "expired");
    both.post(
        &format!("/tokens/{}/revoke", text(&tokens[1]["id"])),
        json!({}),
    )
    .await
    .done();
    child.get("/queues").await.refused(401, "not known");

    world
        .acting("admin")
        .post("/accounts/both/roles", json!({ "roles": ["approver"] }))
        .await
        .done();
    reporter
        .post("/failures", json!({ "failures": [] }))
        .await
        .refused(403, "report failures");
}

#[tokio::test]
async fn a_mistyped_role_makes_no_token_with_every_role() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "approver").await;
    let refused = browser
        .submit("/forms/create-token", &[("role", "veiwer")])
        .await;
    assert!(
        refused.status == 422 && refused.text.contains("no role named"),
        "{}",
        refused.text
    );
}

#[tokio::test]
async fn the_tokens_of_single_sign_on_lapse_until_their_owner_signs_in_again() {
    let world = World::start().await;
    let accounts = People::new(world.db.clone());
    let identity = SsoIdentity {
        issuer: "https://id.example.com".into(),
        subject: "7".into(),
        name: "admin".into(),
        email: None,
        roles: vec!["viewer".parse().unwrap()],
    };
    accounts.sign_in_as(&identity, "").await.map(drop).unwrap();
    // The name was taken, and a name is no identity.
    let token = accounts
        .create_token(&Actor::operator(), "admin-2", &Default::default())
        .await
        .unwrap();
    let caller = Caller::new(world.url(), token.expose_secret());
    caller.get("/accounts").await.refused(403, "admin role");

    let age = async |days| {
        world
            .sql(&format!(
                "UPDATE accounts SET signed_in_at = now() - interval '{days} days'"
            ))
            .await
    };
    age(29).await;
    caller.get("/queues").await.ok();
    age(31).await;
    caller.get("/queues").await.refused(401, "lapsed");
    world.get("/queues").await;
    accounts.sign_in_as(&identity, "").await.map(drop).unwrap();
    caller.get("/queues").await.ok();
    world
        .acting("admin")
        .post(
            "/accounts/admin-2/password",
            json!({ "password": PASSWORD }),
        )
        .await
        .refused(409, "single sign-on");
}

#[tokio::test]
async fn a_verified_address_of_single_sign_on_replaces_the_accounts_own() {
    let world = World::start().await;
    let (accounts, admin) = (People::new(world.db.clone()), world.acting("admin"));
    let sign_in = async |email: Option<&str>| {
        let identity = SsoIdentity {
            issuer: "https://id.example.com".into(),
            subject: "7".into(),
            name: "staff".into(),
            email: email.map(String::from),
            roles: vec!["viewer".parse().unwrap()],
        };
        accounts.sign_in_as(&identity, "").await.map(drop).unwrap();
        admin.get("/accounts/staff").await.ok()["email"].clone()
    };
    let choose = async || {
        let own = json!({ "email": "own@example.com" });
        admin.post("/accounts/staff/mail", own).await
    };
    assert_eq!(sign_in(None).await, Value::Null);
    choose().await.done();
    assert_eq!(sign_in(Some("no address")).await, "own@example.com");
    assert_eq!(sign_in(Some("work@example.com")).await, "work@example.com");
    choose().await.refused(409, "single sign-on");
}

#[tokio::test]
async fn a_reset_or_an_enabling_lifts_the_wait_after_wrong_passwords() {
    let world = World::start().await;
    let (admin, browser) = (world.acting("admin"), Browser::new(&world));
    for (remedy, body) in [
        ("password", json!({ "password": PASSWORD })),
        ("enable", json!({})),
    ] {
        for _ in 0..5 {
            browser.sign_in("viewer", "a wrong guess", "/").await;
        }
        assert_eq!(browser.sign_in("viewer", PASSWORD, "/").await.status, 429);
        let path = format!("/accounts/VIEWER/{remedy}");
        admin.post(&path, body).await.done();
        assert_eq!(browser.sign_in("viewer", PASSWORD, "/").await.status, 303);
    }
}

#[tokio::test]
async fn an_account_that_may_read_nothing_can_still_sign_out() {
    let world = World::start().await;
    world.person("script", "reporter").await;
    let browser = Browser::signed_in(&world, "script").await;
    let page = browser.open("/").await;
    assert!(
        page.status == 403 && page.text.contains(r#"action="/sign-out""#),
        "{page:?}"
    );
    browser.submit("/sign-out", &[]).await;
    assert_eq!(browser.open("/").await.header("location"), "/sign-in");
}
