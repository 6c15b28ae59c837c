//! Pages as a browser without JavaScript gets them.

use nixie_testkit::*;
use serde_json::json;

const MARKUP: &str = "</title></textarea></script> <img src=x onerror=alert(1)>\"'";

#[tokio::test]
async fn markup_stays_text_on_every_page() {
    let world = World::start().await;
    world
        .park(&[letter(json!({ "orderId": MARKUP }))
            .failed_with(MARKUP)
            .with("note", "String", MARKUP)])
        .await;
    for path in ["/classes/1/notes", "/messages/1/notes"] {
        world
            .acting("triager")
            .post(path, json!({ "text": MARKUP }))
            .await
            .ok();
    }
    let check = async |name: &str, paths: &[&str]| {
        let browser = Browser::signed_in(&world, name).await;
        for path in paths {
            let page = browser.open(path).await;
            assert!(
                page.status == 200 && page.text.contains("&lt;img"),
                "{path}: {}",
                page.text
            );
            assert!(
                !page.text.contains("<img") && !page.text.contains("</title></textarea>"),
                "{path}: {}",
                page.text
            );
        }
    };
    check(
        "triager",
        &[
            "/",
            "/classes/1",
            "/messages/1",
            "/classes/1?preview=1",
            "/compare?message=1&message=1",
            "/affected",
            "/bulk/discard?class=1",
            &format!("/bulk/export?class=1&column=/{MARKUP}&more_columns=/{MARKUP}"),
            "/replays/new?class=1",
            "/replays/new?message=1&edit=1",
            &format!("/search?q=unheard {MARKUP}"),
        ],
    )
    .await;
    world.request(json!({ "reason": MARKUP })).await.ok();
    check(
        "auditor",
        &["/replays", "/replays/1", "/approvals", "/audit"],
    )
    .await;
}

#[tokio::test]
async fn an_inbox_tab_counts_up_to_a_thousand_classes_of_those_that_its_filter_shows() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let copies = "INSERT INTO classes (queue_id, fingerprint, fingerprint_version, edition, title, format, has_error,
            first_seen, last_seen, parked, status)
        SELECT queue_id, n, fingerprint_version, edition, title, format, has_error, first_seen, last_seen, 1,
            CASE WHEN n <= 7 THEN 'came_back' ELSE 'open' END::class_status
        FROM classes, generate_series(1, 1200) n";
    world.sql(copies).await;
    let retitle = "UPDATE classes SET title = unsealed('Timeout') WHERE fingerprint IN ('7', '8')";
    world.sql(retitle).await;
    let browser = Browser::signed_in(&world, "viewer").await;
    for (path, expected) in [
        ("/", ["1,000+", "0", "7", "0", "0", "1,000+"]),
        ("/?title=timeout", ["2", "0", "1", "0", "0", "2"]),
    ] {
        let page = browser.open(path).await;
        let (_, tabs) = page.text.split_once("Classes to show").unwrap();
        let counts = tabs.split("<span class=\"count\">").skip(1).take(6);
        let counts = counts.map(|rest| rest.split('<').next().unwrap());
        assert_eq!(Vec::from_iter(counts), expected, "{path}");
    }
}

#[tokio::test]
async fn pages_have_true_statuses_and_a_policy_that_allows_only_their_own_scripts() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "viewer").await;
    for (path, status) in [
        ("/", 200),
        ("/audit", 403),
        ("/classes/9", 404),
        ("/messages/x", 404),
        ("/replays/9", 404),
        ("/nothing", 404),
    ] {
        let page = browser.open(path).await;
        assert_eq!(page.status, status, "{path}");
        let policy = page.header("content-security-policy");
        assert!(
            policy.contains("default-src 'none'") && !policy.contains("unsafe-inline"),
            "{path}: {policy}"
        );
        let nonce = policy
            .split("'nonce-")
            .nth(1)
            .and_then(|rest| rest.split('\'').next())
            .unwrap_or_default();
        assert_eq!(
            page.text.matches("<script").count(),
            page.text.matches(&format!("nonce=\"{nonce}\"")).count(),
            "{path}"
        );
    }
}

#[tokio::test]
async fn serve_has_no_demo_controls_or_password() {
    let world = World::start().await;
    let browser = Browser::new(&world);
    assert!(!browser.open("/sign-in").await.text.contains("/demo/"));
    assert_eq!(
        browser
            .submit("/demo/sign-in", &[("role", "admin"), ("next", "/")])
            .await
            .status,
        404
    );
    assert_eq!(
        browser
            .submit(
                "/demo/fix",
                &[("id", "tax"), ("fixed", "true"), ("next", "/")]
            )
            .await
            .status,
        404
    );
    assert_eq!(
        browser.sign_in("admin", "nixie-demo", "/").await.status,
        401
    );
}

#[tokio::test]
async fn sends_in_doubt_are_listed_and_settled_singly_or_together() {
    let world = World::start().await;
    world.park(&orders(48_113..48_116)).await;
    world
        .proxy
        .inject("SendMessageBatch", nixie_sandbox::Fault::LoseReply, 2);
    for messages in [json!(["1", "2"]), json!(["3"])] {
        let replay = world
            .replay(json!({ "selection": { "messages": messages } }))
            .await;
        world
            .until_replay(&replay, |replay| outcomes(replay)[2] > 0)
            .await;
    }
    let browser = Browser::signed_in(&world, "approver").await;
    let page = browser.open("/in-doubt").await.text;
    assert!(
        [
            "48113",
            r#"name="chosen[m3]" value="2""#,
            "May have been sent to orders",
            "AWS did not answer"
        ]
        .iter()
        .all(|words| page.contains(words)),
        "{page}"
    );

    let settle = async |fields: &[(&str, &str)]| {
        browser
            .submit(
                "/forms/settle",
                &[fields, &[("reason", "In the log")]].concat(),
            )
            .await
            .status
    };
    assert_eq!(settle(&[("sent", "true")]).await, 422);
    assert_eq!(
        settle(&[("chosen[m1]", "1"), ("chosen[m3]", "2"), ("sent", "true")]).await,
        303
    );
    assert_eq!(world.counts().await, "replayed 2, in_doubt 1");
    let whole = |expected| [("whole", "1"), ("expected", expected), ("sent", "false")];
    assert_eq!(settle(&whole("2")).await, 409);
    assert_eq!(settle(&whole("1")).await, 303);
    assert_eq!(world.counts().await, "parked 1, replayed 2");
}

#[tokio::test]
async fn the_inbox_leads_to_a_first_message() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "admin").await;
    let page = browser.open("/").await.text;
    assert!(
        page.contains(&format!(
            "aws sqs send-message --queue-url '{}'",
            world.dlq.url
        )),
        "{page}"
    );
    world.park(&[letter(json!({ "type": "nixie.test" }))]).await;
    assert!(
        browser
            .open("/")
            .await
            .text
            .contains("No error known: nixie.test")
    );
}

#[tokio::test]
async fn large_and_deep_payloads_make_pages_of_a_bounded_size() {
    let world = World::start().await;
    let deep = "[".repeat(50_000) + &"]".repeat(50_000);
    for body in [
        json!(vec![0; 100_000]).to_string(),
        deep,
        "x".repeat(200_000),
    ] {
        world.park(&[letter(body)]).await;
    }
    let browser = Browser::signed_in(&world, "viewer").await;
    for path in [
        "/messages/1",
        "/messages/2",
        "/messages/3",
        "/compare?message=1&message=2",
        "/search?preview=1",
    ] {
        let page = browser.open(path).await;
        assert!(
            page.status == 200 && page.text.len() < 500_000,
            "{path}: {} bytes",
            page.text.len()
        );
    }
}

#[tokio::test]
async fn assets_are_cached_for_good_and_compressed_as_the_browser_allows() {
    let world = World::start().await;
    let browser = Browser::new(&world);
    let page = browser.open("/sign-in").await.text;
    let path = page
        .split('"')
        .find(|part| part.ends_with("/nixie.css"))
        .unwrap();
    let mut sizes = vec![];
    for (accepted, encoding) in [
        ("gzip, br", "br"),
        ("br;q=0, gzip", "gzip"),
        ("identity", ""),
    ] {
        let reply = Reply::to(browser.get(path).header("accept-encoding", accepted)).await;
        assert_eq!(reply.header("content-encoding"), encoding);
        assert!(reply.header("cache-control").contains("immutable"));
        sizes.push(reply.header("content-length").parse::<usize>().unwrap());
    }
    assert!(sizes.is_sorted_by(|a, b| a < b), "{sizes:?}");
}

#[tokio::test]
async fn a_plain_form_keeps_its_cookie_and_shows_its_answer() {
    let world = World::start().await;
    world
        .park(&[letter(json!({ "password": "hunter2" }))])
        .await;
    let browser = Browser::signed_in(&world, "approver").await;
    browser.submit("/forms/prefer", &[("theme", "dark")]).await;
    assert!(
        browser
            .open("/")
            .await
            .text
            .contains(r#"data-theme="dark""#)
    );
    let revealed = browser
        .submit("/forms/reveal", &[("id", "1"), ("reason", "Checking")])
        .await;
    assert!(
        revealed.text.starts_with("<!DOCTYPE") && revealed.text.contains("hunter2"),
        "{}",
        revealed.text
    );
}
