//! A click acts once, and on what was seen.

use nixie_sandbox::Fault;
use nixie_testkit::*;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::routes::server_functions;

type Fields = Vec<(&'static str, String)>;

macro_rules! fields {
    ($($name:literal => $value:expr),* $(,)?) => { vec![$(($name, $value.to_string())),*] };
}

/// The value of a page's first field with this name.
fn field(page: &str, name: &str) -> String {
    let (_, rest) = page
        .split_once(&format!(r#"name="{name}" value=""#))
        .unwrap_or_else(|| panic!("no {name} in {page}"));
    rest.split('"').next().unwrap().into()
}

/// A page as it was when it was opened.
struct Tab<'a> {
    browser: &'a Browser,
    stamp: Fields,
}

impl<'a> Tab<'a> {
    async fn open(browser: &'a Browser, path: &str) -> Self {
        let page = browser.open(path).await.text;
        let stamp = fields!["once" => field(&page, "once"), "seen" => field(&page, "seen")];
        Self { browser, stamp }
    }

    async fn submit(&self, form: &str, fields: &Fields) -> Reply {
        let fields = [self.stamp.clone(), fields.clone()].concat();
        Reply::to(self.browser.post(&format!("/forms/{form}")).form(&fields)).await
    }

    /// As a browser does, with a new boundary each time. Gives where it leads.
    async fn upload(&self, what: &str, fields: &Fields) -> String {
        let boundary = format!("boundary{}", fastrand::u64(..));
        let part = |(name, value): &(&str, String)| {
            let file = if *name == "file" {
                "; filename=\"a\""
            } else {
                ""
            };
            format!(
                "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"{file}\r\n\r\n{value}\r\n"
            )
        };
        let parts: String = self.stamp.iter().chain(fields).map(part).collect();
        let request = self
            .browser
            .post(&format!("/files/{what}"))
            .header(
                "content-type",
                format!("multipart/form-data; boundary={boundary}"),
            )
            .body(format!("{parts}--{boundary}--\r\n"));
        let reply = Reply::to(request).await;
        assert_eq!(reply.status, 303, "{}", reply.text);
        reply.header("location").into()
    }
}

#[track_caller]
fn assert_stale(reply: Reply, words: &str) {
    assert!(
        reply.status == 409
            && reply.text.contains(words)
            && reply.text.contains("Nothing was changed"),
        "{} {}",
        reply.status,
        reply.text
    );
}

async fn count(world: &World, rows: &str) -> i64 {
    sqlx::query_scalar(sqlx::AssertSqlSafe(format!("SELECT count(*) FROM {rows}")))
        .fetch_one(world.db.pool())
        .await
        .unwrap()
}

fn events(action: &str) -> String {
    format!("audit_events WHERE action = '{action}'")
}

/// What one form acts on, which no other form touches.
struct Scene<'a> {
    world: &'a World,
    /// The account `all`, which submits the form.
    api: &'a Caller,
    browser: &'a Browser,
    form: &'static str,
    key: u32,
}

impl Scene<'_> {
    /// Parks a message in a class of this form's and this kind's, and gives the ids of both.
    async fn park(&self, kind: &str) -> (String, String) {
        let error = format!("{kind}{}Error: it broke", self.form.replace('-', ""));
        let order = letter(json!({ "orderId": self.key }));
        self.world.park(&[order.failed_with(&error)]).await;
        let messages = self
            .world
            .list(&searching("/messages", &self.key.to_string()))
            .await;
        let newest = messages
            .iter()
            .max_by_key(|message| number(&message["id"]))
            .unwrap();
        (text(&newest["id"]).into(), text(&newest["class"]).into())
    }

    async fn message(&self) -> String {
        self.park("First").await.0
    }

    async fn class(&self) -> String {
        self.park("First").await.1
    }

    async fn suggestion(&self) -> Fields {
        let order = letter(json!({ "orderId": self.key }));
        let letters = ["Oslo", "Lyon", "Porto", "Ghent"]
            .map(|city| order.failed_with(&format!("{} has no rate for {city}", self.form)));
        self.world.park(&letters).await;
        let all = self.world.list("/suggestions").await;
        let is_own = |merge: &&Value| text(&merge["pattern"]).starts_with(self.form);
        fields!["queue" => "orders", "id" => text(&all.iter().find(is_own).unwrap()["id"])]
    }

    async fn discarded(&self) -> String {
        let id = self.message().await;
        let (triager, path) = (
            self.world.acting("triager"),
            format!("/messages/{id}/discard"),
        );
        triager.post(&path, json!({ "reason": "x" })).await.ok();
        id
    }

    async fn person(&self) -> &str {
        self.world.person(self.form, "viewer").await;
        self.form
    }

    async fn settings(&self) -> Value {
        json!({ "selection": { "class": self.class().await }, "observe_seconds": 3600 })
    }

    async fn pending(&self) -> Value {
        self.world.request(self.settings().await).await.ok()
    }

    async fn running(&self) -> String {
        let replay = self.world.replay(self.settings().await).await;
        text(&replay["id"]).into()
    }

    async fn request(&self) -> Fields {
        fields![
            "form[selection]" => json!({ "class": self.class().await }),
            "form[reason]" => "x",
            "form[cause_fixed]" => true,
            "form[consumer_idempotent]" => true,
        ]
    }

    /// Fields with which the form succeeds, and the rows that it adds one to, unless it stores nothing.
    async fn case(&self) -> (Fields, Option<String>) {
        let (world, api) = (self.world, self.api);
        let rule = json!({ "queue": "orders", "title": self.form, "when": [{ "on": "error", "matches": format!("^{}$", self.form) }] });
        let (action, fields) = match self.form {
            "prefer" => return (fields!["theme" => "dark"], None),
            "search" => return (fields!["q" => self.key], None),
            "check-queues" => return (vec![], None),
            "preview-replay" => return (self.request().await, None),
            "preview-erasure" => {
                self.message().await;
                return (fields!["key" => self.key], None);
            }
            "save-draft" => return (self.request().await, Some("drafts".into())),
            "sign-checkpoint" => return (vec![], Some("audit_checkpoints".into())),
            "start-task" => {
                let id = self.message().await;
                let page = self
                    .browser
                    .open(&format!("/bulk/discard?message={id}"))
                    .await;
                let fields = fields![
                    "kind" => "discard",
                    "selection" => json!({ "messages": [id] }),
                    "expected" => 1,
                    "digest" => field(&page.text, "digest"),
                    "reason" => "x",
                ];
                return (fields, Some("tasks".into()));
            }
            "assign" => (
                "class.assign",
                fields!["class" => self.class().await, "assignee" => "triager"],
            ),
            "status" => (
                "class.resolve",
                fields!["class" => self.class().await, "status" => "resolved"],
            ),
            "hold" => (
                "class.hold",
                fields!["class" => self.class().await, "held" => true, "reason" => "x"],
            ),
            "overrule" => (
                "class.overrule",
                fields!["class" => self.class().await, "nature" => "permanent", "reason" => "x"],
            ),
            "merge" => {
                let (class, into) = (self.class().await, self.park("Second").await.1);
                (
                    "class.merge",
                    fields!["class" => class, "into" => into, "reason" => "x"],
                )
            }
            "unmerge" => {
                let (class, into) = (self.class().await, self.park("Second").await.1);
                let merge = json!({ "into": into, "reason": "x" });
                api.post(&format!("/classes/{class}/merge"), merge)
                    .await
                    .ok();
                ("class.unmerge", fields!["class" => class])
            }
            "note" => (
                "note.add",
                fields!["topic" => json!({ "class": self.class().await }), "text" => "x"],
            ),
            "correct-note" => {
                let path = format!("/classes/{}/notes", self.class().await);
                let note = api.post(&path, json!({ "text": "x" })).await.ok();
                (
                    "note.correct",
                    fields!["id" => text(&note["id"]), "text" => "y"],
                )
            }
            "discard" => (
                "message.discard",
                fields!["id" => self.message().await, "reason" => "x"],
            ),
            "restore" => ("message.restore", fields!["id" => self.discarded().await]),
            "confirm-discard" => (
                "message.confirm_discard",
                fields!["id" => self.discarded().await],
            ),
            "reveal" => (
                "message.reveal",
                fields!["id" => self.message().await, "reason" => "x"],
            ),
            "erase" => {
                self.message().await;
                let mut request = json!({ "key": self.key.to_string() });
                let preview = api.post("/erasures/preview", request.clone()).await.ok();
                request["digest"] = preview["digest"].clone();
                (
                    "message.erase",
                    fields!["request" => request, "reason" => "x"],
                )
            }
            "add-account" => (
                "account.add",
                fields!["name" => "new", "password" => PASSWORD, "roles[viewer]" => "viewer"],
            ),
            "disable-account" => (
                "account.disable",
                fields!["name" => self.person().await, "disabled" => true],
            ),
            "set-roles" => (
                "account.set_roles",
                fields!["name" => self.person().await, "roles[triager]" => "triager"],
            ),
            "set-mail" => (
                "account.set_email",
                fields!["name" => self.person().await, "email" => "new@example.com"],
            ),
            "reset-password" => (
                "account.set_password",
                fields!["name" => self.person().await, "password" => "battery staple"],
            ),
            "change-password" => (
                "account.set_password",
                fields!["current" => PASSWORD, "password" => "battery staple"],
            ),
            "end-sessions" => ("session.end", fields!["name" => self.person().await]),
            "create-token" => ("token.create", vec![]),
            "revoke-token" => {
                api.post("/tokens", json!({})).await.ok();
                let tokens = api.list("/tokens").await;
                let newest = tokens.iter().map(|token| number(&token["id"])).max();
                ("token.revoke", fields!["id" => newest.unwrap()])
            }
            "add-rule" => ("rule.add", fields!["title" => "x", "rule" => rule]),
            "accept-suggestion" => ("rule.add", self.suggestion().await),
            "dismiss-suggestion" => ("suggestion.dismiss", self.suggestion().await),
            "remove-rule" => {
                let rule = api.post("/rules", rule).await.ok();
                ("rule.remove", fields!["id" => text(&rule["id"])])
            }
            "regroup" => ("queue.regroup", fields!["queue" => "orders"]),
            "add-field" => (
                "field.add",
                fields!["queue" => "orders", "role" => "kind", "pointer" => "/added"],
            ),
            "remove-field" => {
                let field = json!({ "queue": "orders", "role": "kind", "pointer": "/removed" });
                api.post("/fields", field).await.ok();
                (
                    "field.remove",
                    fields!["queue" => "orders", "role" => "kind", "pointer" => "/removed", "unmask" => false],
                )
            }
            "test-route" => ("alert.test", fields!["name" => "chat"]),
            "request-replay" => ("replay.request", self.request().await),
            "approve-replay" => {
                let replay = self.pending().await;
                (
                    "replay.approve",
                    fields!["id" => text(&replay["id"]), "digest" => text(&replay["digest"])],
                )
            }
            "revise-replay" => {
                self.message().await;
                let replay = self.pending().await;
                (
                    "replay.revise",
                    fields!["id" => text(&replay["id"]), "leave_out" => "duplicate_key"],
                )
            }
            "review-replay" => {
                let replay = world.request_as("both", self.settings().await).await.ok();
                let consent =
                    json!({ "digest": replay["digest"], "break_glass": true, "reason": "x" });
                let path = format!("{}/approve", path_of(&replay));
                world.acting("both").post(&path, consent).await.ok();
                (
                    "replay.review",
                    fields!["id" => text(&replay["id"]), "reason" => "x"],
                )
            }
            "control-replay" => (
                "replay.pause",
                fields!["id" => self.running().await, "control" => "pause", "reason" => "x"],
            ),
            "set-rate" => (
                "replay.set_rate",
                fields!["id" => self.running().await, "rate" => 1],
            ),
            "settle" => {
                // Another replay's send would take the fault.
                let running = async || world.list("/replays?state=running").await;
                until(running, |replays| {
                    replays.iter().all(|replay| replay["counts"]["sent"] != 0)
                })
                .await;
                world.proxy.inject("SendMessageBatch", Fault::LoseReply, 1);
                let id = self.running().await;
                let replay = json!({ "id": id });
                world
                    .until_replay(&replay, |replay| replay["counts"]["in_doubt"] == 1)
                    .await;
                (
                    "replay.settle",
                    fields!["whole" => id, "expected" => 1, "sent" => true, "reason" => "x"],
                )
            }
            "pause-all" => ("replay.pause_all", fields!["reason" => "x"]),
            "lift-pause" => {
                api.post("/replays/pause-all", json!({ "reason": "x" }))
                    .await
                    .ok();
                ("replay.lift_pause", fields!["reason" => "x"])
            }
            "lift-restore" => {
                self.message().await;
                // As if the database had gone back to before this process began.
                world.sql("DELETE FROM processes").await;
                let queues = async || world.list("/queues").await;
                until(queues, |queues| queues[0]["restored_at"].is_string()).await;
                ("database.lift_restore", fields!["reason" => "x"])
            }
            form => panic!("the form {form} needs a case here"),
        };
        (fields, Some(events(action)))
    }
}

fn number(id: &Value) -> u64 {
    text(id).parse().unwrap()
}

async fn submit_every_form_twice(at_once: bool) {
    let (world, _chat) = World::alerting("policy = { break_glass = true }").await;
    let _consumer = world.source.accept_all();
    let api = world.person("all", "triager approver auditor admin").await;
    let browser = Browser::signed_in(&world, "all").await;
    let mut forms = Vec::from_iter(server_functions().into_iter().map(|(form, ..)| form));
    // These stop replays for the forms that follow.
    forms.sort_by_key(|&form| (form == "lift-restore", form == "pause-all"));
    for (key, form) in (71_001..).zip(forms) {
        let scene = Scene {
            world: &world,
            api: &api,
            browser: &browser,
            form,
            key,
        };
        let (fields, rows) = Box::pin(scene.case()).await;
        let acts = async || match &rows {
            Some(rows) => Some(count(&world, rows).await),
            None => None,
        };
        let (before, tab) = (acts().await, Tab::open(&browser, "/").await);
        let (first, second) = match at_once {
            true => tokio::join!(tab.submit(form, &fields), tab.submit(form, &fields)),
            false => (
                tab.submit(form, &fields).await,
                tab.submit(form, &fields).await,
            ),
        };
        for reply in [&first, &second] {
            assert!(
                reply.status < 400,
                "{form}: {} {}",
                reply.status,
                reply.text
            );
        }
        assert_eq!(acts().await, before.map(|acts| acts + 1), "{form}");
        if rows.is_some() {
            assert_eq!(
                (first.status, first.header("location"), &first.text),
                (second.status, second.header("location"), &second.text),
                "{form}"
            );
        }
    }
}

#[tokio::test]
async fn every_form_acts_once_when_it_is_submitted_twice_at_once() {
    submit_every_form_twice(true).await;
}

#[tokio::test]
async fn every_form_acts_once_when_it_is_submitted_again() {
    submit_every_form_twice(false).await;
}

#[tokio::test]
async fn the_second_of_two_approvers_who_skip_a_watch_is_told_that_it_is_done() {
    let world = World::start().await;
    let _consumer = world.source.accept_all();
    world.park(&orders(0..5)).await;
    let replay = world
        .replay(json!({ "stages": [1, 2], "observe_seconds": 3600 }))
        .await;
    let until_watching = async |stage: usize| {
        let is_watched = |replay: &Value| replay["stages"][stage]["watch_until"].is_string();
        world.until_replay(&replay, is_watched).await
    };
    until_watching(0).await;
    let (one, other) = (
        Browser::signed_in(&world, "approver").await,
        Browser::signed_in(&world, "both").await,
    );
    let (early, late) = (
        Tab::open(&one, "/replays/1").await,
        Tab::open(&other, "/replays/1").await,
    );
    let control =
        |control: &str| -> Fields { fields!["id" => 1, "control" => control, "reason" => "x"] };

    assert_eq!(
        early
            .submit("control-replay", &control("promote"))
            .await
            .status,
        303
    );
    until_watching(1).await;
    assert_stale(
        late.submit("control-replay", &control("promote")).await,
        "approver promoted replay 1",
    );
    assert_eq!(count(&world, &events("replay.promote")).await, 1);

    assert_eq!(
        late.submit("control-replay", &control("pause"))
            .await
            .status,
        303,
        "a stale page can always stop a replay"
    );
    assert_stale(
        early.submit("control-replay", &control("resume")).await,
        "both paused replay 1",
    );
}

#[tokio::test]
async fn a_stale_roles_form_does_not_bring_a_role_back() {
    let world = World::start().await;
    let (admin, browser) = (
        world.acting("admin"),
        Browser::signed_in(&world, "admin").await,
    );
    let page = "/settings?tab=people&person=both";
    let stale = Tab::open(&browser, page).await;
    let removed = admin
        .post("/accounts/both/roles", json!({ "roles": ["triager"] }))
        .await;
    assert!(removed.status < 300, "{}", removed.text);

    let roles =
        fields!["name" => "both", "roles[triager]" => "triager", "roles[approver]" => "approver"];
    assert_stale(
        stale.submit("set-roles", &roles).await,
        "admin gave account both these roles",
    );
    assert_eq!(count(&world, &events("account.set_roles")).await, 1);

    let of_another = fields!["name" => "viewer", "roles[auditor]" => "auditor"];
    assert_eq!(stale.submit("set-roles", &of_another).await.status, 303);
    let fresh = Tab::open(&browser, page).await;
    assert_eq!(fresh.submit("set-roles", &roles).await.status, 303);
}

#[tokio::test]
async fn a_message_or_a_note_is_outdated_only_by_what_was_done_to_it() {
    let world = World::start().await;
    world.park(&orders(0..3)).await;
    let (triager, browser) = (
        world.acting("triager"),
        Browser::signed_in(&world, "triager").await,
    );
    for _ in 0..2 {
        triager
            .post("/classes/1/notes", json!({ "text": "x" }))
            .await
            .ok();
    }
    let stale = Tab::open(&browser, "/classes/1").await;
    let two = json!({ "selection": { "messages": ["1", "2"] }, "reason": "x" });
    triager.post("/messages/discard", two).await.ok();
    triager.post("/notes/1", json!({ "text": "y" })).await.ok();

    assert_stale(
        stale.submit("restore", &fields!["id" => 1]).await,
        "triager discarded 2 messages",
    );
    let third = fields!["id" => 3, "reason" => "x"];
    assert_eq!(stale.submit("discard", &third).await.status, 303);
    let correction = |id: u8| -> Fields { fields!["id" => id, "text" => "z"] };
    assert_stale(
        stale.submit("correct-note", &correction(1)).await,
        "triager corrected a note",
    );
    assert_eq!(
        stale.submit("correct-note", &correction(2)).await.status,
        303
    );
}

fn call(caller: &Caller, path: &str, body: Value, (name, value): (&str, &str)) -> RequestBuilder {
    caller
        .request(Method::POST, path)
        .json(&body)
        .header(name, value)
}

#[tokio::test]
async fn a_call_may_say_what_it_has_seen() {
    let world = World::start().await;
    world.park(&orders(0..1)).await;
    let (triager, both) = (world.acting("triager"), world.acting("both"));
    let assign = |name: &str, seen: &str| {
        let body = json!({ "assignee": name });
        Reply::to(call(
            &triager,
            "/classes/1/assign",
            body,
            ("nixie-seen", seen),
        ))
    };
    let read = triager.get("/classes/1").await;
    let first = assign("triager", read.header("nixie-seen")).await;
    let second = assign("approver", first.header("nixie-seen")).await;
    assert_eq!((first.status, second.status), (200, 200), "{}", second.text);

    both.post("/classes/1/assign", json!({ "assignee": "both" }))
        .await
        .ok();
    assign("triager", second.header("nixie-seen"))
        .await
        .refused(409, "both assigned class 1 to both");
    assign("triager", "lately").await.refused(422, "Nixie-Seen");
    assert_eq!(world.get("/classes/1").await["assignee"], "both");
}

#[tokio::test]
async fn a_call_with_a_key_acts_once_and_its_answer_is_for_its_own_token() {
    let world = World::start().await;
    let (triager, key) = (world.acting("triager"), ("idempotency-key", "1"));
    let create =
        |caller: &Caller| Reply::to(call(caller, "/tokens", json!({ "roles": ["viewer"] }), key));
    let (first, second) = tokio::join!(create(&triager), create(&triager));
    assert_eq!(first.header("nixie-seen"), second.header("nixie-seen"));
    let made = first.ok();
    assert_eq!(made, second.ok());
    assert_eq!(triager.list("/tokens").await.len(), 2);

    let secret = text(&made["token"]);
    let dump = world.opened_dump().await;
    assert!(!dump.contains(secret) && !dump.contains(&hex::encode(secret)));
    let narrow = Caller::new(world.url(), secret);
    assert!(!create(&narrow).await.text.contains(secret));

    world
        .sql("UPDATE submissions SET answer = NULL, began_at = now() - interval '5 minutes'")
        .await;
    create(&triager).await.refused(409, "already submitted");
}

#[tokio::test]
async fn a_refused_call_can_be_made_again_and_an_erasure_takes_the_answers() {
    let world = World::start().await;
    let (approver, admin) = (world.acting("approver"), world.acting("admin"));
    let reveal = || {
        let (body, key) = (json!({ "reason": "x" }), ("idempotency-key", "1"));
        Reply::to(call(&approver, "/messages/1/reveal", body, key))
    };
    assert_eq!(reveal().await.status, 404);
    world.park(&orders(48113..48114)).await;
    assert!(reveal().await.text.contains("48113"));

    let preview = admin
        .post("/erasures/preview", json!({ "key": "48113" }))
        .await
        .ok();
    let erasure = json!({ "key": "48113", "digest": preview["digest"], "reason": "Asked for" });
    admin.post("/erasures", erasure).await.ok();
    reveal().await.refused(409, "already submitted");
}

#[tokio::test]
async fn an_upload_of_keys_reads_the_file_and_the_pasted_text_once() {
    let world = World::start().await;
    world.park(&orders(1..5)).await;
    let browser = Browser::signed_in(&world, "triager").await;
    let tab = Tab::open(&browser, "/key-lists/new?queue=orders").await;
    let form = |file: &str, pasted: &str| -> Fields {
        fields!["queue" => "orders", "class" => 1, "draft" => 7, "file" => file, "pasted" => pasted]
    };

    let both = form("1\n2\n", "3");
    let (first, second) = tokio::join!(tab.upload("keys", &both), tab.upload("keys", &both));
    assert_eq!([first, second], ["/key-lists/2?also=1&class=1&draft=7"; 2]);
    assert_eq!(world.get("/key-lists/1").await["keys"], 2);
    assert_eq!(world.get("/key-lists/2").await["keys"], 1);

    let changed = tab.upload("keys", &form("1\n4\n", "3")).await;
    assert_eq!(changed, "/key-lists/4?also=3&class=1&draft=7");
    let alone = tab.upload("keys", &form("1\n", " \r\n")).await;
    assert_eq!(alone, "/key-lists/5?class=1&draft=7");
}

#[tokio::test]
async fn an_upload_of_a_log_reads_the_file_and_the_pasted_text_once() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "triager").await;
    let tab = Tab::open(&browser, "/failures").await;
    let line =
        |id: &str| json!({ "level": "ERROR", "messageId": id, "error": { "name": "LedgerError" } });
    let both =
        fields!["queue" => "", "file" => line("in-the-file"), "pasted" => line("in-the-text")];
    for _ in 0..2 {
        let page = tab.upload("logs", &both).await;
        assert!(page.starts_with("/failures?read=2&"), "{page}");
    }
    assert_eq!(world.list("/failures").await.len(), 2);
    assert_eq!(count(&world, &events("failure.report")).await, 2);
}
