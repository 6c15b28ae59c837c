//! Who is told what by mail.

use std::time::Duration;

use nixie_sandbox::{Mail, MailServer};
use nixie_testkit::*;
use serde_json::{Value, json};

const NOTHING: [&str; 0] = [];

/// A mail server, and how much of its mail the test has looked at.
struct Post {
    server: MailServer,
    seen: usize,
}

impl Post {
    async fn start() -> Self {
        let server = MailServer::start().await.unwrap();
        Self { server, seen: 0 }
    }

    /// Starts Nixie with this server, and with more lines after those of `orders`.
    async fn serve(&self, world: &mut World, more: &str) {
        let url = self.server.url();
        let smtp = format!("{more}\n[smtp]\nurl = '{url}'\nfrom = 'nixie@example.com'");
        world.configure(PUBLIC_URL, &smtp);
        world.serve().await;
    }

    /// Waits until Nixie has nothing left to send. Gives each new mail as "NAME < SUBJECT", sorted.
    async fn new_mail(&mut self, world: &World) -> Vec<String> {
        let idle = "SELECT c.seq = h.seq AND NOT EXISTS (SELECT FROM mail_outbox) FROM mail_cursor c, audit_head h";
        let look = async || {
            let is_idle = sqlx::query_scalar::<_, bool>(idle).fetch_one(world.db.pool());
            is_idle.await.unwrap()
        };
        until(look, |&is_idle| is_idle).await;
        let mut lines = Vec::from_iter(self.server.mail().iter().skip(self.seen).map(summary));
        self.seen += lines.len();
        lines.sort();
        lines
    }

    fn last_text(&self) -> String {
        self.server.mail().pop().unwrap().text
    }
}

fn summary(mail: &Mail) -> String {
    let mut lines = mail.text.lines();
    let subject = lines.find_map(|line| line.strip_prefix("Subject: [Nixie] orders: "));
    let to = mail.recipients.join(" ").replace("@example.com", "");
    format!("{to} < {}", subject.unwrap_or(mail.text.as_str()))
}

async fn choose(world: &World, name: &str, choices: Value) -> Reply {
    let path = format!("/accounts/{name}/mail");
    world.acting(name).post(&path, choices).await
}

/// Gives each account that takes part the address NAME@example.com, and parks a message.
async fn populate(world: &World) {
    for name in ["viewer", "triager", "approver", "both"] {
        let address = json!({ "email": format!("{name}@example.com") });
        choose(world, name, address).await.done();
    }
    world.park(&[failure()]).await;
}

async fn mailing(more: &str) -> (World, Post) {
    let (mut world, post) = (World::prepare("orders").await, Post::start().await);
    post.serve(&mut world, more).await;
    populate(&world).await;
    (world, post)
}

fn failure() -> Letter {
    letter(json!({ "note": "Zanzibar" })).failed_with("Timeout")
}

async fn assign(world: &World, name: &str) {
    let triager = world.acting("triager");
    let body = json!({ "assignee": name });
    triager.post("/classes/1/assign", body).await.ok();
}

async fn until_mail_fails(world: &World, name: &str) {
    let (own, path) = (world.acting(name), format!("/accounts/{name}"));
    let look = async || own.get(&path).await.ok();
    until(look, |account| account["mail_problem"].is_string()).await;
}

#[tokio::test]
async fn approvers_hear_of_a_request_and_its_requester_of_each_outcome() {
    let (world, mut post) = mailing("policy = { approvers = 2 }").await;
    let _consumer = world.source.accept_all();
    let reason = "Fixed, password=swordfish9\r\nBcc: thief";
    let replay = world
        .request(json!({ "reason": reason, "observe_seconds": 3600 }))
        .await
        .ok();
    assert_eq!(
        post.new_mail(&world).await,
        [
            "approver < replay 1 waits for your approval",
            "both < replay 1 waits for your approval"
        ]
    );
    let mail = post.last_text();
    for wanted in [
        "\n> Bcc: thief",
        "http://nixie.example.com/replays/1",
        "http://nixie.example.com/settings?tab",
    ] {
        assert!(mail.contains(wanted), "{wanted} in {mail}");
    }
    assert!(!mail.contains("swordfish9") && !mail.contains("Zanzibar"));

    world.approve(&replay).await.ok();
    assert_eq!(post.new_mail(&world).await, NOTHING);
    let (both, consent) = (world.acting("both"), json!({ "digest": replay["digest"] }));
    both.post("/replays/1/approve", consent).await.ok();
    assert_eq!(
        post.new_mail(&world).await,
        ["triager < replay 1 was approved"]
    );

    let is_watched = |replay: &Value| replay["stages"][0]["watch_until"].is_string();
    world.until_replay(&replay, is_watched).await;
    world.control(&replay, "promote").await.ok();
    assert_eq!(
        post.new_mail(&world).await,
        ["triager < replay 1 has completed"]
    );
    assert!(post.last_text().contains("1 of 1 sent, 0 came back"));
}

#[tokio::test]
async fn nobody_hears_of_their_own_action_or_of_a_kind_that_they_turned_off() {
    let (world, mut post) = mailing("").await;
    let own = world.request_as("both", json!({})).await.ok();
    assert_eq!(
        post.new_mail(&world).await,
        ["approver < replay 1 waits for your approval"]
    );
    let path = format!("{}/cancel", path_of(&own));
    world.acting("both").post(&path, json!({})).await.ok();
    assert_eq!(post.new_mail(&world).await, NOTHING);

    let off = json!({ "mail_off": ["request"] });
    choose(&world, "approver", off).await.done();
    for (control, expected) in [
        ("reject", "both < replay 2 was rejected"),
        ("cancel", "both < replay 3 was cancelled"),
    ] {
        let replay = world.request_as("both", json!({})).await.ok();
        assert_eq!(post.new_mail(&world).await, NOTHING);
        world.control(&replay, control).await.ok();
        assert_eq!(post.new_mail(&world).await, [expected]);
        assert!(post.last_text().contains("by approver: Agreed"));
    }

    let replay = world.request_as("both", json!({})).await.ok();
    world
        .sql("UPDATE replays SET expires_at = now(), due_at = now() WHERE state = 'pending'")
        .await;
    world.until_state(&replay, "expired").await;
    assert_eq!(post.new_mail(&world).await, ["both < replay 4 has expired"]);
}

#[tokio::test]
async fn an_assignee_hears_of_the_assignment_and_of_the_class_coming_back() {
    let (world, mut post) = mailing("").await;
    assign(&world, "triager").await;
    assert_eq!(post.new_mail(&world).await, NOTHING);
    assign(&world, "both").await;
    assert_eq!(
        post.new_mail(&world).await,
        ["both < class 1 was assigned to you"]
    );

    let (both, resolved) = (world.acting("both"), json!({ "status": "resolved" }));
    both.post("/classes/1/status", resolved).await.ok();
    world.park(&[failure()]).await;
    let class = async || world.get("/classes/1").await;
    until(class, |class| class["status"] == "came_back").await;
    assert_eq!(
        post.new_mail(&world).await,
        ["both < your class 1 came back"]
    );
    assert!(post.last_text().contains("Timeout"));
}

#[tokio::test]
async fn an_assignee_hears_that_the_messages_have_moved_on() {
    let (world, mut post) = mailing("").await;
    post.server.answer_address_with("both@example.com", 450);
    assign(&world, "both").await;
    until_mail_fails(&world, "both").await;
    let when = json!([{ "on": "error", "matches": "Timeout" }]);
    let rule = json!({ "queue": "orders", "title": "By rule", "when": when });
    world.acting("admin").post("/rules", rule).await.ok();
    world.until_regrouped().await;
    post.server.answer_address_with("both@example.com", 250);
    assert_eq!(
        post.new_mail(&world).await,
        ["both < class 1 was assigned to you"]
    );
    let mail = post.last_text();
    assert!(
        mail.contains("assigned to you have 1 parked message.") && !mail.contains("0 parked"),
        "{mail}"
    );
}

#[tokio::test]
async fn a_requester_hears_of_a_pause_that_is_not_their_own() {
    let (world, mut post) = mailing("").await;
    let _consumer = world.source.accept_all();
    world.park(&[letter("{}").failed_with("Timeout")]).await;
    let slow = json!({ "stages": [1], "observe_seconds": 3600 });
    let replay = world.replay(slow).await;
    post.new_mail(&world).await;

    let triager = world.acting("triager");
    triager.post("/replays/1/pause", json!({})).await.ok();
    assert_eq!(post.new_mail(&world).await, NOTHING);
    world.control(&replay, "resume").await.ok();
    assert_eq!(post.new_mail(&world).await, NOTHING);

    // This pause is over before its mail can go.
    post.server.answer_address_with("triager@example.com", 450);
    world.control(&replay, "pause").await.ok();
    until_mail_fails(&world, "triager").await;
    world.control(&replay, "resume").await.ok();
    assert_eq!(post.new_mail(&world).await, NOTHING);
    post.server.answer_address_with("triager@example.com", 250);

    let (both, why) = (world.acting("both"), json!({ "reason": "Checking" }));
    both.post("/classes/1/hold", why).await.ok();
    assert_eq!(
        post.new_mail(&world).await,
        ["triager < replay 1 is paused"]
    );
    assert!(post.last_text().contains("put one of its classes on hold"));
}

#[tokio::test]
async fn approvers_hear_again_of_a_request_whose_approval_is_void() {
    let (world, mut post) = mailing("").await;
    let (admin, both) = (world.acting("admin"), world.acting("both"));
    both.post("/replays/pause-all", json!({})).await.ok();
    let replay = world.replay(json!({})).await;
    post.new_mail(&world).await;
    admin
        .post("/accounts/approver/disable", json!({}))
        .await
        .done();
    both.post("/replays/lift-pause", json!({})).await.ok();
    world.until_state(&replay, "pending").await;
    assert_eq!(
        post.new_mail(&world).await,
        ["both < replay 1 waits for your approval"]
    );
    assert!(post.last_text().contains("An earlier approval is void"));
}

#[tokio::test]
async fn a_mail_that_waits_holds_up_nobody_survives_a_kill_and_is_judged_again() {
    let (mut world, mut post) = mailing("").await;
    world.person("lead@example.com", "approver").await;
    let stuck = ["approver", "both", "viewer"].map(|name| format!("{name}@example.com"));
    for address in &stuck {
        post.server.answer_address_with(address, 450);
    }
    world.request(json!({})).await.ok();
    assign(&world, "viewer").await;
    until_mail_fails(&world, "viewer").await;
    until(async || post.server.mail(), |mail| mail.len() == 1).await;
    // Only the three that are refused are left, so the kill cannot repeat the other.
    let look = async || {
        let left = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM mail_outbox");
        left.fetch_one(world.db.pool()).await.unwrap()
    };
    until(look, |&left| left == 3).await;

    assign(&world, "triager").await;
    world.kill().await;
    assert_eq!(world.run("user disable both").await.status, 0);
    for address in &stuck {
        post.server.answer_address_with(address, 250);
    }
    world.sql("UPDATE mail_outbox SET due_at = now()").await;
    post.server.slow_down(Duration::from_secs(2));
    world.serve().await;
    let _second = Nixie::start(&mut world.command("serve")).await;
    assert_eq!(
        post.new_mail(&world).await,
        [
            "approver < replay 1 waits for your approval",
            "lead < replay 1 waits for your approval"
        ]
    );
}

#[tokio::test]
async fn neither_a_new_mail_server_nor_a_restore_mails_what_came_before() {
    let (mut world, mut post) = (World::start().await, Post::start().await);
    populate(&world).await;
    assign(&world, "viewer").await;
    world.kill().await;
    post.serve(&mut world, "").await;
    assert_eq!(post.new_mail(&world).await, NOTHING);

    post.server.answer_address_with("both@example.com", 450);
    assign(&world, "both").await;
    until_mail_fails(&world, "both").await;
    world.kill().await;
    assert_eq!(world.run("after-restore").await.status, 0);
    post.server.answer_address_with("both@example.com", 250);
    world.sql("UPDATE mail_outbox SET due_at = now()").await;
    world.serve().await;
    assert_eq!(post.new_mail(&world).await, NOTHING);
}

#[tokio::test]
async fn an_account_says_why_it_gets_no_mail_and_the_trail_keeps_no_address() {
    let (world, mut post) = mailing("").await;
    let browser = Browser::signed_in(&world, "viewer").await;
    let page = async || browser.open("/settings?tab=account").await.text;
    post.server.answer_address_with("viewer@example.com", 550);
    assign(&world, "viewer").await;
    assert_eq!(post.new_mail(&world).await, NOTHING);
    until_mail_fails(&world, "viewer").await;
    assert!(page().await.contains("The last mail was not delivered"));
    let account = world.acting("viewer").get("/accounts/viewer").await.ok();
    let refusal = [text(&account["mail_problem"])];
    let dump = world.dump().await;
    assert_eq!(crate::sealed::readable_in(&dump, &refusal), [""; 0]);

    let two = json!({ "email": "a@example.com\r\nBcc: b@example.com" });
    choose(&world, "viewer", two)
        .await
        .refused(422, "not an e-mail address");
    choose(&world, "viewer", json!({ "email": null }))
        .await
        .done();
    assert!(page().await.contains("has no e-mail address"));

    let form = [
        ("name", "viewer"),
        ("email", "desk@example.com"),
        ("wanted[outcome]", "true"),
        ("wanted[came_back]", "true"),
    ];
    assert_eq!(browser.submit("/forms/set-mail", &form).await.status, 303);
    let account = world.get("/accounts/viewer").await;
    assert_eq!(
        json!([
            account["email"],
            account["mail_off"],
            account["mail_problem"]
        ]),
        json!(["desk@example.com", ["request", "assignment"], null])
    );
    let auditor = world.acting("auditor");
    let changes = auditor
        .list("/audit?actor=viewer&action=account.set_email")
        .await;
    assert_eq!(changes.len(), 3);
    assert!(!json!(changes).to_string().contains("@example.com"));
}

#[tokio::test]
async fn a_mail_server_without_a_public_url_starts_with_mail_off_and_says_so() {
    let (world, post) = (World::prepare("orders").await, Post::start().await);
    let url = post.server.url();
    let smtp = format!("[smtp]\nurl = '{url}'\nfrom = 'nixie@example.com'");
    world.configure("", &smtp);
    let world = world.serving().await;
    let log = async || world.nixie.as_ref().unwrap().log();
    until(log, |log| log.contains("mail to people is off")).await;
    let browser = Browser::signed_in(&world, "viewer").await;
    let page = browser.open("/settings?tab=account").await.text;
    assert!(page.contains("can set public_url"));
}
