//! How alerts reach people.

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_STANDARD};
use nixie_sandbox::{MailServer, Receiver};
use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn each_medium_tells_the_owner_in_masked_text_and_resolves() {
    let mut world = World::prepare("orders").await;
    let [chat, hook, pager, others] = [
        Receiver::start().await,
        Receiver::start().await,
        Receiver::start().await,
        Receiver::start().await,
    ]
    .map(Result::unwrap);
    let (mail, (_, refunds)) = (
        MailServer::start().await.unwrap(),
        world.pair("refunds").await,
    );
    let routes = format!(
        "owner = 'checkout'
         [[queues]]\nname = 'refunds'\nurl = '{refunds}'\nintake = 'move'\nowner = 'finance'
         [smtp]\nurl = '{smtp}'\nfrom = 'Nixie <nixie@example.com>'
         {chat}
         [[alert_routes]]\nname = 'hook'\nwebhook = '{hook}'\nsecret = {{ env = 'HOOK_SECRET' }}
         [[alert_routes]]\nname = 'pager'\nowners = ['checkout']\non = ['first_message']\npagerduty = 'routing-key'\npagerduty_url = '{pager}'
         [[alert_routes]]\nname = 'mail'\nemail = ['checkout@example.com']
         [[alert_routes]]\nname = 'finance'\nowners = ['finance']\nslack = '{others}'
         [[alert_routes]]\nname = 'security'\non = ['break_glass']\nslack = '{others}'",
        refunds = refunds.url, smtp = mail.url(), chat = chat_route(&chat), hook = hook.url(), pager = pager.url(), others = others.url(),
    );
    world.configure(PUBLIC_URL, &routes);
    world.nixie = Some(
        Nixie::start(
            world
                .command("serve")
                .env("HOOK_SECRET", format!("whsec_{KEY}")),
        )
        .await,
    );
    world
        .park(&[letter("{}")
            .failed_with("Refused <!channel> ``` with password=swordfish9\r\nBcc: thief")])
        .await;
    world.until_firing(&["first_message"]).await;
    world
        .acting("triager")
        .post("/messages/1/discard", json!({ "reason": "A test order" }))
        .await
        .ok();

    let message = until_posted(&chat, 2).await[0]["text"].clone();
    assert!(
        text(&message).contains("Refused &lt;!channel&gt;")
            && text(&message).matches("```").count() == 2,
        "{message}"
    );

    let events = until_posted(&hook, 2).await;
    assert_eq!(
        [&events[0]["type"], &events[1]["type"]],
        ["alert.fired", "alert.resolved"]
    );
    assert_eq!(
        [&events[0]["data"]["queue"], &events[0]["data"]["url"]],
        ["orders", "http://nixie.example.com/classes/1"]
    );
    let key = hmac::Key::new(hmac::HMAC_SHA256, &BASE64_STANDARD.decode(KEY).unwrap());
    for post in hook.posted() {
        let [id, at, signature] = ["id", "timestamp", "signature"]
            .map(|name| post.headers[&format!("webhook-{name}")].to_str().unwrap());
        let signature = BASE64_STANDARD
            .decode(signature.strip_prefix("v1,").unwrap())
            .unwrap();
        hmac::verify(
            &key,
            format!("{id}.{at}.{}", post.body).as_bytes(),
            &signature,
        )
        .unwrap();
    }

    let pages = until_posted(&pager, 2).await;
    assert_eq!(
        pages[1],
        json!({ "routing_key": "routing-key", "event_action": "resolve", "dedup_key": pages[0]["dedup_key"] })
    );
    assert_eq!(
        [&pages[0]["event_action"], &pages[0]["payload"]["summary"]],
        ["trigger", "orders: 1 dead letter arrived"]
    );

    let mails = until(async || mail.mail(), |mails| mails.len() == 2).await;
    assert_eq!(mails[0].recipients, ["checkout@example.com"]);
    assert!(
        mails[0]
            .text
            .contains("Subject: [Nixie] orders: 1 dead letter arrived\n")
            && mails[1].text.contains("In-Reply-To: "),
        "{mails:?}"
    );
    assert!(!mails[0].text.contains("\nBcc"));

    assert!(
        !format!(
            "{:?}",
            (chat.posted(), hook.posted(), pager.posted(), mails)
        )
        .contains("swordfish9")
    );
    assert!(others.posted().is_empty());
}

#[tokio::test]
async fn a_failing_delivery_shows_backs_off_and_survives_a_kill() {
    let (mut world, chat) = World::alerting("").await;
    chat.answer_with(307);
    world.park(&orders(0..1)).await;
    until(
        async || world.list("/alerts").await,
        |alerts| {
            alerts
                .first()
                .is_some_and(|alert| alert["deliveries"][0]["failures"].as_i64() >= Some(2))
        },
    )
    .await;
    let page = Browser::signed_in(&world, "viewer")
        .await
        .open("/alerts")
        .await
        .text;
    assert!(page.contains("1 alert not delivered. It answered HTTP 307"));
    assert!(
        ![page, world.nixie.as_ref().unwrap().log()]
            .concat()
            .contains("hunter2"),
        "the address is a secret"
    );
    assert!(
        chat.posted()
            .iter()
            .all(|post| post.path == "/hooks/hunter2"),
        "no redirect is followed"
    );

    world
        .acting("triager")
        .post("/messages/1/discard", json!({ "reason": "A test order" }))
        .await
        .ok();
    world.until_firing(&[]).await;
    world.kill().await;
    chat.answer_with(200);
    world.sql("UPDATE deliveries SET due_at = now()").await;
    world.serve().await;
    let posts = until_posted(&chat, 2).await;
    assert_eq!(
        [0, 1].map(|index| text(&posts[index]["text"]).starts_with("Resolved")),
        [false, true]
    );
    assert_eq!(world.list("/alert-routes").await[0]["failing"], 0);
}

/// Fires an alert for a route with these addresses.
async fn mailing(server: &MailServer, addresses: &[String]) -> World {
    let (world, url) = (World::prepare("orders").await, server.url());
    let route = format!(
        "[smtp]\nurl = '{url}'\nfrom = 'nixie@example.com'
         [[alert_routes]]\nname = 'mail'\nemail = {addresses:?}"
    );
    world.configure(PUBLIC_URL, &route);
    let world = world.serving().await;
    world.park(&orders(0..1)).await;
    world
}

/// What the address has been told, in order.
fn told(server: &MailServer, address: &str) -> Vec<&'static str> {
    let mut mails = server.mail();
    mails.retain(|mail| mail.recipients == [address]);
    let resolves = mails.iter().map(|mail| mail.text.contains("In-Reply-To: "));
    Vec::from_iter(resolves.map(|resolves| if resolves { "resolved" } else { "fired" }))
}

#[tokio::test]
async fn each_address_hears_once_from_a_slow_server_that_defers_one_and_refuses_another() {
    let server = MailServer::start().await.unwrap();
    let addresses = Vec::from_iter((0..12).map(|each| format!("team{each}@example.com")));
    let (deferred, refused, others) = (&addresses[0], &addresses[1], &addresses[2..]);
    server.answer_address_with(deferred, 451);
    server.answer_address_with(refused, 550);
    // Ten in a row would outlast the claim.
    server.slow_down(Duration::from_secs(4));
    let world = mailing(&server, &addresses).await;
    let routes = async || world.list("/alert-routes").await;
    let failing = until(routes, |routes| routes[0]["failing"] == 1).await;
    assert!(text(&failing[0]["problem"]).contains("451"), "{failing:?}");

    server.slow_down(Duration::ZERO);
    world
        .acting("triager")
        .post("/messages/1/discard", json!({ "reason": "A test order" }))
        .await
        .ok();
    until(async || server.mail().len(), |&mails| mails >= 20).await;
    server.answer_address_with(deferred, 250);
    let alerts = async || world.list("/alerts").await;
    until(alerts, |all| {
        all[0]["deliveries"][0]["told_resolved"] == true
    })
    .await;
    for address in others.iter().chain([deferred]) {
        assert_eq!(told(&server, address), ["fired", "resolved"], "{address}");
    }
    assert!(world.nixie.as_ref().unwrap().log().contains(refused));
}

#[tokio::test]
async fn an_alert_that_is_refused_for_every_address_is_not_delivered() {
    let (server, address) = (MailServer::start().await.unwrap(), "team@example.com");
    server.answer_address_with(address, 550);
    let world = mailing(&server, &[address.into()]).await;
    let routes = async || world.list("/alert-routes").await;
    until(routes, |routes| routes[0]["failing"] == 1).await;
    server.answer_address_with(address, 250);
    until(async || told(&server, address), |told| *told == ["fired"]).await;
}

#[tokio::test]
async fn news_of_an_alert_does_not_wait_long_for_a_deferred_address() {
    let server = MailServer::start().await.unwrap();
    let addresses = ["team@example.com", "full@example.com"].map(String::from);
    server.answer_address_with(&addresses[1], 452);
    let world = mailing(&server, &addresses).await;
    let routes = async || world.list("/alert-routes").await;
    until(routes, |routes| routes[0]["failing"] == 1).await;
    world
        .sql("UPDATE deliveries SET failures = 20, due_at = now() + interval '15 minutes'")
        .await;
    world.dlq.flood(&orders(1..110)).await;
    let look = async || {
        let soon = "SELECT due_update > 1 AND due_at < now() + interval '1 minute' FROM deliveries ORDER BY alert_id";
        let is_soon = sqlx::query_scalar::<_, bool>(soon).fetch_one(world.db.pool());
        is_soon.await.unwrap()
    };
    until(look, |&is_soon| is_soon).await;
}

#[tokio::test]
async fn a_route_that_is_added_hears_of_what_is_firing() {
    let (mut world, chat) = (World::start().await, Receiver::start().await.unwrap());
    world.park(&orders(0..1)).await;
    assert_eq!(
        world.until_firing(&["first_message"]).await[0]["deliveries"],
        json!([])
    );
    world.kill().await;
    world.configure(PUBLIC_URL, &chat_route(&chat));
    world.serve().await;
    assert!(
        text(&until_posted(&chat, 1).await[0]["text"]).starts_with("orders: 1 dead letter arrived")
    );
}

#[tokio::test]
async fn an_admins_test_is_audited_and_given_up_a_day_after_it_resolved() {
    let (world, chat) = World::alerting("").await;
    let admin = world.acting("admin");
    admin
        .post("/alert-routes/other/test", json!({}))
        .await
        .refused(404, "no alert route");
    admin.post("/alert-routes/chat/test", json!({})).await.ok();
    assert!(text(&until_posted(&chat, 1).await[0]["text"]).contains("Sent by admin"));
    assert_eq!(
        world
            .acting("auditor")
            .list("/audit?action=alert.test")
            .await[0]["subject"],
        "route/chat"
    );

    chat.answer_with(500);
    world
        .sql("UPDATE alerts SET fired_at = fired_at - interval '1 minute'")
        .await;
    world.until_firing(&[]).await;
    world
        .sql("UPDATE alerts SET resolved_at = resolved_at - interval '24 hours'")
        .await;
    until(
        async || world.list("/alerts").await,
        |alerts| alerts[0]["deliveries"][0]["given_up"] == true,
    )
    .await;
}

#[tokio::test]
async fn a_surge_follows_a_first_message_under_its_key_and_reaches_a_route_by_the_name_it_knows() {
    let world = World::prepare("orders").await;
    let [hook, pager] = [Receiver::start().await, Receiver::start().await].map(Result::unwrap);
    let routes = format!(
        "[[alert_routes]]\nname = 'hook'\nwebhook = '{hook}'\nsecret = '{KEY}'
         [[alert_routes]]\nname = 'pager'\non = ['depth']\npagerduty = 'routing-key'\npagerduty_url = '{pager}'",
        hook = hook.url(), pager = pager.url(),
    );
    world.configure(PUBLIC_URL, &routes);
    let world = world.serving().await;
    world.park(&orders(0..9)).await;
    let first = until_posted(&hook, 1).await.remove(0);
    assert!(pager.posted().is_empty());

    world.dlq.flood(&orders(9..1109)).await;
    let second = until_posted(&hook, 2).await.remove(1);
    let key = text(&first["data"]["key"]);
    assert_eq!(
        [&second["type"], &second["data"]["key"]],
        ["alert.fired", key]
    );
    assert!(text(&second["data"]["summary"]).starts_with("orders: a surge of "));
    let posts = hook.posted();
    assert_eq!(
        [0, 1].map(|nth| posts[nth].headers["webhook-id"].to_str().unwrap()),
        [format!("{key}-fired"), format!("{key}-fired-2")]
    );
    let page = until_posted(&pager, 1).await.remove(0);
    assert_eq!(
        [
            &page["dedup_key"],
            &page["payload"]["class"],
            &page["payload"]["severity"]
        ],
        [key, "depth", "error"]
    );
}

#[tokio::test]
async fn someone_with_a_role_in_one_queue_counts_only_its_undelivered_alerts() {
    let (world, chat) = (
        World::prepare("orders").await,
        Receiver::start().await.unwrap(),
    );
    let (_, refunds) = world.pair("refunds").await;
    let more = format!(
        "[[queues]]\nname = 'refunds'\nurl = '{}'\nintake = 'move'\n{}",
        refunds.url,
        chat_route(&chat)
    );
    world.configure(PUBLIC_URL, &more);
    chat.answer_with(500);
    let world = world.serving().await;
    world.dlq.send(&orders(0..1)).await;
    refunds.send(&orders(1..2)).await;
    let routes = async || world.list("/alert-routes").await;
    until(routes, |routes| routes[0]["failing"] == 2).await;
    let clerk = world.person("clerk", "viewer:refunds").await;
    assert_eq!(clerk.list("/alert-routes").await[0]["failing"], 1);
}
