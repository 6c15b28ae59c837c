use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use crate::world::*;

const EVERYONE: &str = "viewer triager approver auditor admin";

fn api_routes() -> Vec<(Method, &'static str, Value, &'static str)> {
    let get = |path, roles| (Method::GET, path, Value::Null, roles);
    let post = |path, body, roles| (Method::POST, path, body, roles);
    let selection = || json!({ "selection": { "queue": "none" } });
    vec![
        get("/queues", EVERYONE),
        get("/classes", EVERYONE),
        get("/classes/{id}", EVERYONE),
        get("/classes/{id}/timeline", EVERYONE),
        get("/messages", EVERYONE),
        get("/messages/{id}", EVERYONE),
        get("/messages/{id}/timeline", EVERYONE),
        get("/replays", EVERYONE),
        get("/replays/{id}", EVERYONE),
        get("/replays/{id}/messages", EVERYONE),
        get("/replays/{id}/differences", EVERYONE),
        get("/in-doubt", EVERYONE),
        get("/messages/export", EVERYONE),
        get("/key-lists/{id}", EVERYONE),
        get("/key-lists/{id}/unmatched", EVERYONE),
        post("/key-lists", json!({}), "triager"),
        post("/classes/{id}/hold", json!({}), "triager"),
        post("/classes/{id}/release", json!({}), "triager"),
        post("/replays/{id}/revise", json!({}), "triager"),
        post("/replays/{id}/review", json!({}), "approver"),
        post(
            "/replays/{id}/rate",
            json!({ "rate_per_second": 1 }),
            "triager approver",
        ),
        post("/replays/pause-all", json!({}), "triager approver"),
        get("/audit", "auditor"),
        get("/audit/verify", "auditor"),
        post("/classes/{id}/notes", json!({}), "triager"),
        post("/messages/{id}/notes", json!({}), "triager"),
        post("/messages/{id}/discard", json!({}), "triager"),
        post("/messages/{id}/restore", json!({}), "triager"),
        post("/messages/discard", selection(), "triager"),
        post("/messages/restore", selection(), "triager"),
        post("/replays", json!({}), "triager"),
        post("/replays/preview", selection(), "triager"),
        post("/replays/{id}/approve", json!({}), "approver"),
        post("/replays/{id}/reject", json!({}), "approver"),
        post("/replays/{id}/pause", json!({}), "triager approver"),
        post("/replays/{id}/resume", json!({}), "approver"),
        post("/replays/{id}/promote", json!({}), "approver"),
        post(
            "/replays/{id}/settle",
            json!({ "sent": true, "reason": "" }),
            "approver",
        ),
        post("/replays/{id}/cancel", json!({}), "approver"),
        get("/messages/count", EVERYONE),
        get("/search", EVERYONE),
        get("/affected", EVERYONE),
        get("/affected/export", EVERYONE),
        get("/arrivals", EVERYONE),
        get("/classes/{id}/arrivals", EVERYONE),
        get("/classes/{id}/profile", EVERYONE),
        get("/events", EVERYONE),
        get("/tasks", EVERYONE),
        get("/tasks/{id}", EVERYONE),
        get("/tokens", EVERYONE),
        get("/accounts", "admin"),
        get("/configuration", "auditor admin"),
        get("/audit/export", "auditor"),
        post("/tasks", json!({}), "triager"),
        post("/notes/{id}", json!({}), "triager"),
        post("/classes/{id}/assign", json!({}), "triager"),
        post("/classes/{id}/status", json!({}), "triager approver"),
        post("/replays/{id}/seen", json!({}), EVERYONE),
        post("/tokens", json!({}), EVERYONE),
        post("/tokens/{id}/revoke", json!({}), EVERYONE),
        post("/accounts", json!({}), "admin"),
        post("/accounts/{name}/disable", json!({}), "admin"),
        post("/accounts/{name}/enable", json!({}), "admin"),
        get("/checkup", EVERYONE),
        get("/findings", EVERYONE),
        get("/alerts", EVERYONE),
        get("/alert-routes", EVERYONE),
        get("/drills", EVERYONE),
        get("/drills/{id}", EVERYONE),
        post("/checkup", json!({}), EVERYONE),
        post("/alert-routes/{name}/test", json!({}), "admin"),
        post(
            "/drills",
            json!({ "queue": "orders", "valid_message": "{}" }),
            "approver",
        ),
        get("/failures", EVERYONE),
        get("/failures/export", EVERYONE),
        get("/log-groups", EVERYONE),
        get("/rules", EVERYONE),
        get("/queues/{name}/regrouping", EVERYONE),
        post("/failures", json!({}), "triager"),
        post("/logs", json!({}), "triager"),
        post("/classes/{id}/merge", json!({}), "triager admin"),
        post("/classes/{id}/unmerge", json!({}), "triager admin"),
        post("/classes/{id}/nature", json!({}), "triager approver"),
        post("/messages/{id}/reveal", json!({}), "approver"),
        post("/rules", json!({}), "admin"),
        post("/rules/preview", json!({}), "admin"),
        post("/rules/{id}/remove", json!({}), "admin"),
        post("/queues/{name}/regrouping", json!({}), "admin"),
    ]
}

/// Each server function with a form that it can read.
fn server_functions() -> Vec<(&'static str, &'static str, &'static str)> {
    vec![
        ("preview-replay", "form[reason]=x", "triager"),
        ("prefer", "theme=dark", EVERYONE),
        ("assign", "class=1&assignee=", "triager"),
        ("status", "class=1&status=open", "triager approver"),
        ("correct-note", "id=9&text=x", "triager"),
        (
            "start-task",
            "kind=discard&selection=%7B%7D&expected=0&digest=&reason=x",
            "triager",
        ),
        ("add-account", "name=x&password=x", "admin"),
        ("disable-account", "name=nobody&disabled=true", "admin"),
        ("create-token", "", EVERYONE),
        ("revoke-token", "id=99", EVERYONE),
        ("note", "topic=%7B%22class%22:%221%22%7D&text=x", "triager"),
        ("discard", "id=1&reason=x", "triager"),
        ("restore", "id=1", "triager"),
        ("request-replay", "form[reason]=x", "triager"),
        ("approve-replay", "id=1&digest=stale", "approver"),
        ("control-replay", "id=1&control=resume&reason=x", "approver"),
        ("hold", "class=1&held=false", "triager"),
        ("pause-all", "reason=x", "triager approver"),
        ("set-rate", "id=1&rate=1", "triager approver"),
        ("review-replay", "id=1&reason=x", "approver"),
        (
            "revise-replay",
            "id=1&leave_out=stale",
            "nobody but its requester",
        ),
        ("settle", "whole=1&sent=true&reason=x", "approver"),
        (
            "overrule",
            "class=1&nature=permanent&reason=x",
            "triager approver",
        ),
        ("merge", "class=1&into=2&reason=x", "triager admin"),
        ("unmerge", "class=1", "triager admin"),
        ("reveal", "id=1&reason=x", "approver"),
        (
            "add-rule",
            "title=x&rule=%7B%22queue%22:%22orders%22,%22when%22:%5B%5D%7D",
            "admin",
        ),
        ("remove-rule", "id=1", "admin"),
        ("regroup", "queue=orders", "admin"),
        ("check-queues", "", EVERYONE),
        ("test-route", "name=chat", "admin"),
    ]
}

/// Class, message and replay 1 exist, and the replay is someone else's.
async fn busy_world() -> World {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    world.request_as("both", json!({})).await.ok();
    world
}

#[tokio::test]
async fn every_api_route_refuses_the_roles_that_may_not_use_it() {
    let world = busy_world().await;
    let document = world.get("/openapi.json").await;
    let paths = document["paths"].as_object().unwrap().iter();
    let documented: BTreeSet<_> = paths
        .flat_map(|(path, methods)| {
            methods
                .as_object()
                .unwrap()
                .keys()
                .map(move |method| format!("{method} {path}"))
        })
        .collect();
    assert_eq!(
        documented,
        api_routes()
            .iter()
            .map(|(method, path, ..)| format!("{} {path}", method.as_str().to_lowercase()))
            .collect()
    );

    for (method, path, body, roles) in api_routes() {
        // Token 1 is the viewer's own.
        let id = if path.starts_with("/tokens") {
            "99"
        } else {
            "1"
        };
        let filled = path.replace("{id}", id).replace("{name}", "orders");
        // Only the status is read, because a stream of events has no end.
        let call = async |caller: Caller| {
            caller
                .request(method.clone(), &filled)
                .json(&body)
                .send()
                .await
                .unwrap()
                .status()
                .as_u16()
        };
        assert_eq!(
            call(Caller::new(world.url(), "nixie_unknown")).await,
            401,
            "{method} {path}"
        );
        for role in EVERYONE.split(' ') {
            let status = call(world.acting(role)).await;
            assert!(
                status < 500 && (status != 403) == roles.contains(role),
                "{role} at {method} {path}: {status}"
            );
        }
    }
}

#[tokio::test]
async fn every_page_and_download_refuses_the_roles_that_may_not_see_it() {
    let world = busy_world().await;
    let for_everyone = "/ /classes/1 /messages/1 /search /compare?message=1&message=1 /affected /bulk/discard /approvals /requests /replays /replays/1 \
        /in-doubt /key-lists/new?queue=orders /queues /alerts /failures /rules?queue=orders /settings /search/completions \
        /files/messages.jsonl /files/keys.csv /files/keys.jsonl /files/failures.jsonl";
    let restricted = [
        ("/audit", "auditor"),
        ("/files/audit.jsonl", "auditor"),
        ("/rules/new?queue=orders", "admin"),
        ("/replays/new?class=2", "triager"),
    ];
    world.park(&[letter("{}").failed_with("Timeout")]).await;
    let paths = Vec::from_iter(
        for_everyone
            .split(' ')
            .map(|path| (path, EVERYONE))
            .chain(restricted),
    );
    for role in EVERYONE.split(' ') {
        let browser = Browser::signed_in(&world, role).await;
        for (path, roles) in &paths {
            let expected = if roles.contains(role) { 200 } else { 403 };
            assert_eq!(
                browser.open(path).await.status,
                expected,
                "{role} at {path}"
            );
        }
    }
    for (path, _) in paths.into_iter().chain([("/events", "")]) {
        let reply = Browser::new(&world).open(path).await;
        assert!(
            reply.status == 401 || reply.header("location").starts_with("/sign-in"),
            "{path}: {}",
            reply.status
        );
    }
}

#[tokio::test]
async fn every_server_function_refuses_the_roles_that_may_not_use_it() {
    let world = busy_world().await;
    // Using the app links its server functions in.
    nixie_app::request::local_path("/");
    let mounted: BTreeSet<_> = leptos::server_fn::axum::server_fn_paths()
        .map(|(path, _)| path.trim_start_matches("/forms/"))
        .collect();
    assert_eq!(
        mounted,
        server_functions()
            .iter()
            .map(|(name, ..)| *name)
            .chain(["sign-in"])
            .collect()
    );

    for role in EVERYONE.split(' ').chain(["stranger"]) {
        let browser = if role == "stranger" {
            Browser::new(&world)
        } else {
            Browser::signed_in(&world, role).await
        };
        for (name, body, roles) in server_functions() {
            let reply = Reply::to(browser.post(&format!("/forms/{name}")).body(body)).await;
            match role {
                "stranger" => assert_eq!(reply.status, 401, "{name}: {}", reply.text),
                _ => assert_eq!(
                    reply.status != 403,
                    roles.contains(role),
                    "{role} at {name}: {}",
                    reply.text
                ),
            }
        }
    }
}

#[tokio::test]
async fn disabling_an_account_ends_its_sessions_for_good_and_stops_its_tokens() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "viewer").await;
    assert_eq!(browser.open("/replays").await.status, 200);
    assert_eq!(
        browser.open("/api/v1/queues").await.status,
        401,
        "a cookie is no token"
    );

    assert_eq!(
        Finished::run(&mut world.command("user disable viewer"), "")
            .await
            .status,
        0
    );
    assert_eq!(
        browser.open("/replays").await.header("location"),
        "/sign-in?next=%2Freplays"
    );
    world
        .acting("viewer")
        .get("/queues")
        .await
        .refused(401, "disabled");
    assert_eq!(
        Browser::new(&world)
            .sign_in("viewer", PASSWORD, "/")
            .await
            .status,
        401
    );

    assert_eq!(
        Finished::run(&mut world.command("user enable viewer"), "")
            .await
            .status,
        0
    );
    world.get("/queues").await;
    assert_eq!(browser.open("/replays").await.status, 303);
}

#[tokio::test]
async fn sign_in_is_throttled_whether_or_not_the_account_exists() {
    let world = World::start().await;
    let browser = Browser::new(&world);
    for name in ["viewer", "nobody"] {
        for _ in 0..5 {
            assert_eq!(
                browser.sign_in(name, "a wrong guess", "/").await.status,
                401
            );
        }
        assert_eq!(
            browser
                .sign_in(&name.to_uppercase(), PASSWORD, "/")
                .await
                .status,
            429
        );
    }
    Browser::signed_in(&world, "triager").await;
    world
        .sql("UPDATE sign_in_attempts SET last_at = last_at - interval '31 seconds'")
        .await;
    Browser::signed_in(&world, "viewer").await;
}

#[tokio::test]
async fn a_session_starts_afresh_stays_on_this_site_and_ends_at_sign_out() {
    let world = World::start().await;
    let browser = Browser::new(&world);
    let mut cookies = BTreeSet::new();
    for (next, expected) in [
        ("/audit?actor=x", "/audit?actor=x"),
        ("//example.com", "/"),
        ("/\\example.com", "/"),
        ("https://example.com", "/"),
        ("/\n", "/"),
    ] {
        let reply = browser.sign_in("viewer", PASSWORD, next).await;
        assert_eq!(reply.header("location"), expected);
        assert!(
            reply
                .header("set-cookie")
                .contains("HttpOnly; SameSite=Lax")
        );
        assert!(cookies.insert(reply.header("set-cookie").to_owned()));
    }
    assert_eq!(
        browser.submit("/sign-out", &[]).await.header("location"),
        "/sign-in"
    );
    for cookie in cookies {
        let replayed = Browser::new(&world)
            .post("/forms/prefer")
            .header("cookie", cookie.split(';').next().unwrap())
            .body("keys=true");
        let reply = Reply::to(replayed).await;
        assert_eq!((reply.status, reply.header("set-cookie")), (401, ""));
    }
}

#[tokio::test]
async fn a_form_from_another_site_is_refused() {
    let world = busy_world().await;
    let browser = Browser::signed_in(&world, "approver").await;
    let cancel = |name, value| {
        Reply::to(
            browser
                .post("/forms/control-replay")
                .header(name, value)
                .body("id=1&control=cancel&reason="),
        )
    };
    for (name, value) in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "https://example.com"),
    ] {
        assert_eq!(cancel(name, value).await.status, 403);
    }
    assert_eq!(world.counts().await, "reserved 1");
    assert_eq!(cancel("sec-fetch-site", "same-origin").await.status, 303);
    assert_eq!(world.counts().await, "parked 1");
}
