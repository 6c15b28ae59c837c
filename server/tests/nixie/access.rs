use std::collections::BTreeSet;

use nixie_testkit::*;
use serde_json::json;

use crate::routes::*;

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
            .map(|(method, path, ..)| format!(
                "{} {}",
                method.as_str().to_lowercase(),
                path.split('?').next().unwrap()
            ))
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
    world.park(&[letter("{}").failed_with("Timeout")]).await;
    let paths = pages();
    for role in EVERYONE.split(' ') {
        let browser = Browser::signed_in(&world, role).await;
        for (path, roles) in &paths {
            let mut page = browser.open(path).await;
            if (role, *path) == ("support", "/") {
                assert_eq!(page.header("location"), "/lookup");
                page = browser.open("/lookup").await;
            }
            // A tab of the settings says so inside its page.
            let status = if page.text.contains("Not for your roles") {
                403
            } else {
                page.status
            };
            assert_eq!(
                status,
                if roles.contains(role) { 200 } else { 403 },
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

    assert_eq!(world.run("user disable viewer").await.status, 0);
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

    assert_eq!(world.run("user enable viewer").await.status, 0);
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
