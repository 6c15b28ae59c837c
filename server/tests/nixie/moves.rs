//! What people have said of a class stays with it, follows its messages, and is as it was when a move is undone.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use nixie_testkit::*;
use serde_json::{Value, json};

const ERRORS: [&str; 4] = ["red", "green", "blue", "white"];

/// Order `n` fails with the `n % 4`th error, so classes 1 to 4 have `each` messages.
async fn desk(each: u32) -> World {
    let world = World::start().await;
    for (order, error) in orders(0..4 * each).iter().zip(ERRORS.iter().cycle()) {
        world.park(&[order.failed_with(error)]).await;
    }
    world
}

pub async fn act(world: &World, class: &str, action: &str, body: Value) -> Value {
    world
        .acting("triager")
        .post(&format!("{class}/{action}"), body)
        .await
        .ok()
}

pub async fn classes_of<const N: usize>(world: &World, titles: [&str; N]) -> [String; N] {
    let mut classes = vec![];
    for title in titles {
        classes.push(world.class(title).await);
    }
    classes.try_into().unwrap()
}

enum Undo {
    Unmerge(String),
    RemoveRule(String),
}

async fn merge(world: &World, class: &str, into: &str) -> Undo {
    let into = into.trim_start_matches("/classes/");
    act(world, class, "merge", json!({ "into": into })).await;
    Undo::Unmerge(class.into())
}

/// Gathers the orders whose numbers match.
async fn add_rule(world: &World, orders: &str) -> Undo {
    let when = json!([{ "on": "pointer", "name": "/orderId", "matches": orders }]);
    let rule = json!({ "queue": "orders", "title": "By rule", "when": when });
    let rule = world.acting("admin").post("/rules", rule).await.ok();
    world.until_regrouped().await;
    Undo::RemoveRule(format!("/rules/{}/remove", text(&rule["id"])))
}

impl Undo {
    async fn run(self, world: &World) {
        match self {
            Self::Unmerge(class) => _ = act(world, &class, "unmerge", json!({})).await,
            Self::RemoveRule(path) => {
                world.acting("admin").post(&path, json!({})).await.ok();
                world.until_regrouped().await;
            }
        }
    }
}

/// Each note that the class shows, with the title of the other class that it was written on.
pub async fn notes(world: &World, class: &str) -> BTreeSet<String> {
    let timeline = world.list(&format!("{class}/timeline")).await;
    let line = |entry: &Value| match entry["on"]["title"].as_str() {
        Some(on) => format!("{} (on {on})", text(&entry["text"])),
        None => text(&entry["text"]).into(),
    };
    timeline
        .iter()
        .filter(|entry| entry["kind"] == "noted")
        .map(line)
        .collect()
}

/// The ids of the messages that no replay would take.
async fn held(world: &World) -> BTreeSet<i64> {
    let held = sqlx::query_scalar("SELECT held_among(ARRAY(SELECT id FROM messages))");
    held.fetch_all(world.db.pool())
        .await
        .unwrap()
        .into_iter()
        .collect()
}

pub async fn replayable(world: &World) -> u64 {
    let selection = json!({ "selection": { "queue": "orders" } });
    let preview = world
        .acting("triager")
        .post("/replays/preview", selection)
        .await
        .ok();
    preview["plan"]["destinations"][0]["messages"]
        .as_u64()
        .unwrap_or(0)
}

/// Everything that a move may touch.
#[derive(Debug, PartialEq)]
struct Seen {
    classes: BTreeMap<String, (Value, BTreeSet<String>)>,
    /// Each message's class.
    messages: BTreeMap<String, String>,
    /// The classes in the Open tab.
    open: BTreeSet<String>,
    held: BTreeSet<i64>,
}

impl Seen {
    async fn now(world: &World) -> Self {
        let path = |id: &Value| format!("/classes/{}", text(id));
        let mut classes = BTreeMap::new();
        for class in world.list("/classes").await {
            let notes = notes(world, &path(&class["id"])).await;
            classes.insert(path(&class["id"]), (class, notes));
        }
        let (messages, open) = (
            world.list("/messages").await,
            world.list("/classes?tab=open").await,
        );
        Self {
            classes,
            messages: messages
                .iter()
                .map(|one| (text(&one["id"]).into(), path(&one["class"])))
                .collect(),
            open: open.iter().map(|class| path(&class["id"])).collect(),
            held: held(world).await,
        }
    }

    fn is_in_view(&self, message: &str) -> bool {
        self.open.contains(&self.messages[message])
    }

    fn assert_it_keeps_what_was_said_in(&self, start: &Self) {
        assert!(self.held.is_superset(&start.held), "{self:#?}");
        for (message, class) in &self.messages {
            assert!(
                self.is_in_view(message) || !start.is_in_view(message),
                "{message} in {self:#?}"
            );
            let (first, (_, shown)) = (&start.messages[message], &self.classes[class]);
            let (origin, notes) = &start.classes[first];
            for note in notes {
                let labelled = format!("{note} (on {})", text(&origin["title"]));
                assert!(
                    shown.contains(if class == first { note } else { &labelled }),
                    "{note} in {self:#?}"
                );
            }
        }
    }
}

async fn decide_at_random(world: &World, rng: &mut Rng) {
    let class = world.class(rng.choice(ERRORS).unwrap()).await;
    let is_held = world.get(&class).await["hold"].is_object();
    let (action, body) = match rng.u8(..6) {
        0 => ("notes", json!({ "text": format!("Note {}", rng.u16(..)) })),
        1 => (
            if is_held { "release" } else { "hold" },
            json!({ "reason": "Legal" }),
        ),
        2 => (
            "assign",
            json!({ "assignee": rng.choice(["triager", "approver"]) }),
        ),
        3 => ("status", json!({ "status": "resolved" })),
        4 => ("status", json!({ "status": "snoozed", "messages": 2 })),
        _ => ("status", json!({ "status": "open" })),
    };
    act(world, &class, action, body).await;
}

async fn move_at_random(world: &World, rng: &mut Rng, seen: &Seen) -> Undo {
    let mut classes = Vec::from_iter(seen.classes.keys());
    rng.shuffle(&mut classes);
    match classes[..] {
        [class, into, ..] if rng.u8(..3) > 0 => merge(world, class, into).await,
        _ => add_rule(world, rng.choice(["1*", "*1", "*0", "2", "*"]).unwrap()).await,
    }
}

async fn assert_random_moves_undo(seed: u64) {
    let (world, mut rng) = (desk(3).await, Rng::with_seed(seed));
    for _ in 0..5 {
        for _ in 0..4 {
            decide_at_random(&world, &mut rng).await;
        }
        let (start, mut undos) = (Seen::now(&world).await, vec![]);
        let mut seen = Seen::now(&world).await;
        for _ in 0..rng.u8(1..=4) {
            undos.push(move_at_random(&world, &mut rng, &seen).await);
            seen = Seen::now(&world).await;
            seen.assert_it_keeps_what_was_said_in(&start);
        }
        rng.shuffle(&mut undos);
        for undo in undos {
            undo.run(&world).await;
            Seen::now(&world)
                .await
                .assert_it_keeps_what_was_said_in(&start);
        }
        assert_eq!(Seen::now(&world).await, start, "seed {seed}");
    }
    world.check_records().await;
}

#[tokio::test]
async fn random_moves_keep_what_was_said_and_undo_in_any_order() {
    futures::future::join_all((1..=3).map(assert_random_moves_undo)).await;
}

#[tokio::test]
async fn a_rule_shows_each_class_s_notes_labelled_and_holds_only_what_was_held() {
    let world = desk(3).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    act(&world, &red, "notes", json!({ "text": "Do not discard" })).await;
    act(
        &world,
        &green,
        "notes",
        json!({ "text": "Safe to discard" }),
    )
    .await;
    act(&world, &green, "hold", json!({ "reason": "Legal" })).await;

    // Orders 0, 1 and 10 come from red, green and blue.
    let first = add_rule(&world, "*0").await;
    let ruled = world.class("By rule").await;
    act(&world, &red, "notes", json!({ "text": "The rest can go" })).await;
    assert_eq!(
        Vec::from_iter(notes(&world, &ruled).await),
        ["Do not discard (on red)"]
    );
    first.run(&world).await;

    let second = add_rule(&world, "1*").await;
    let ruled = world.class("By rule").await;
    let hold = &world.get(&ruled).await["hold"];
    assert_eq!(
        (text(&hold["from_title"]), &hold["messages"]),
        ("green", &json!(1))
    );
    assert_eq!(replayable(&world).await, 9);
    world.park(&[orders(13..14)[0].failed_with("green")]).await;
    assert_eq!(
        replayable(&world).await,
        9,
        "a later arrival that the rule takes is held too"
    );

    act(&world, &ruled, "release", json!({})).await;
    assert_eq!(replayable(&world).await, 11, "green's other two stay held");
    second.run(&world).await;
    assert_eq!(replayable(&world).await, 9);
    assert_eq!(
        Vec::from_iter(notes(&world, &green).await),
        ["Safe to discard"]
    );
}

#[tokio::test]
async fn a_hold_that_was_given_during_a_move_outlasts_its_undoing() {
    let world = desk(2).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    let merged = merge(&world, &red, &green).await;
    act(&world, &green, "hold", json!({ "reason": "Legal" })).await;
    merged.run(&world).await;
    assert_eq!(world.get(&red).await["hold"]["from_title"], "green");
    assert_eq!(replayable(&world).await, 4);

    let rule = add_rule(&world, "2").await;
    act(
        &world,
        &world.class("By rule").await,
        "hold",
        json!({ "reason": "Fraud" }),
    )
    .await;
    rule.run(&world).await;
    assert_eq!(replayable(&world).await, 3);
}

#[tokio::test]
async fn a_merge_into_a_resolved_class_stays_in_view_and_does_not_bring_it_back() {
    let world = desk(1).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    let resolved = act(&world, &red, "status", json!({ "status": "resolved" })).await;
    world.park(&[orders(5..6)[0].failed_with("green")]).await;

    let merged = merge(&world, &green, &red).await;
    let checked = "SELECT bool_and(unchecked_from IS NULL) FROM classes";
    let checked = async || {
        sqlx::query_scalar::<_, bool>(checked)
            .fetch_one(world.db.pool())
            .await
            .unwrap()
    };
    until(checked, |&checked| checked).await;
    let seen = Seen::now(&world).await;
    let class = &seen.classes[&red].0;
    assert_eq!(
        (text(&class["status"]), &class["moved_in"]),
        ("resolved", &json!(2))
    );
    assert!(seen.open.contains(&red));
    let history = world.list(&format!("{red}/timeline")).await;
    assert!(
        text(&history[0]["summary"]).starts_with("merged class 2, with 2 messages"),
        "{history:?}"
    );

    merged.run(&world).await;
    assert_eq!(world.get(&red).await, resolved);

    merge(&world, &green, &red).await;
    act(&world, &red, "status", json!({ "status": "resolved" })).await;
    assert!(!Seen::now(&world).await.open.contains(&red));
}

#[tokio::test]
async fn a_snooze_counts_new_failures_and_no_moves() {
    let world = desk(3).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    act(
        &world,
        &red,
        "status",
        json!({ "status": "snoozed", "messages": 2 }),
    )
    .await;
    add_rule(&world, "4").await;
    assert_eq!(world.get(&red).await["snoozed_for"], 2);
    merge(&world, &green, &red).await;
    assert_eq!(world.get(&red).await["snoozed_for"], 2);
    world.park(&[orders(20..21)[0].failed_with("green")]).await;
    assert_eq!(world.get(&red).await["snoozed_for"], 1);
}

#[tokio::test]
async fn the_assignee_and_the_page_follow_the_messages_that_a_log_moves() {
    let world = World::start().await;
    let ids = world.park(&orders(0..3)).await;
    act(
        &world,
        "/classes/1",
        "assign",
        json!({ "assignee": "triager" }),
    )
    .await;
    world.report(&ids[..2], "red").await;
    world.report(&ids[2..], "green").await;

    let mine = world.acting("triager").list("/classes?tab=mine").await;
    let assigned = |class: &Value| {
        format!(
            "{} from {}",
            text(&class["title"]),
            text(&class["assigned_in"]["id"])
        )
    };
    assert_eq!(
        Vec::from_iter(mine.iter().map(assigned)),
        ["red from 1", "green from 1"]
    );
    let went = &world.get("/classes/1/moves").await["to"];
    assert_eq!(
        (text(&went[0]["class"]["title"]), &went[0]["messages"]),
        ("red", &json!(2))
    );

    let red = world.class("red").await;
    assert_eq!(
        act(&world, &red, "assign", json!({ "assignee": null })).await["assignee"],
        Value::Null
    );
    assert_eq!(
        world
            .acting("triager")
            .list("/classes?tab=mine")
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn a_release_outlasts_later_moves_and_frees_only_the_messages_that_were_there() {
    let world = desk(1).await;
    let ids = world.park(&orders(4..7)).await;
    let plain = world.class("No error known").await;
    act(&world, &plain, "hold", json!({ "reason": "Legal" })).await;
    world.report(&ids[..2], "red").await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    act(&world, &red, "release", json!({})).await;

    merge(&world, &red, &green).await.run(&world).await;
    assert_eq!(world.get(&red).await["hold"], Value::Null);
    world.report(&ids[2..], "red").await;
    assert_eq!(world.get(&red).await["hold"]["messages"], 1);
    assert_eq!(replayable(&world).await, 6);
}

#[tokio::test]
async fn a_rule_frees_no_later_message_from_a_hold_even_if_its_error_is_reported() {
    let world = desk(1).await;
    act(
        &world,
        &world.class("green").await,
        "hold",
        json!({ "reason": "Legal" }),
    )
    .await;
    add_rule(&world, "1*").await;
    let ids = world.park(&orders(10..11)).await;
    assert_eq!(replayable(&world).await, 4);
    world.report(&ids, "green").await;
    assert_eq!(replayable(&world).await, 3);
}

#[tokio::test]
async fn a_merge_does_not_reach_messages_that_had_already_left() {
    let world = desk(2).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    act(&world, &green, "hold", json!({ "reason": "Legal" })).await;
    act(
        &world,
        &green,
        "notes",
        json!({ "text": "Safe to discard" }),
    )
    .await;
    act(&world, &red, "assign", json!({ "assignee": "triager" })).await;
    add_rule(&world, "4").await;
    merge(&world, &red, &green).await;
    let ruled = world.class("By rule").await;
    assert_eq!(world.get(&ruled).await["hold"], Value::Null);
    assert_eq!(notes(&world, &ruled).await, BTreeSet::new());
}

#[tokio::test]
async fn a_class_that_came_back_by_a_merged_one_s_failure_is_resolved_again_without_it() {
    let world = desk(1).await;
    let [red, green] = classes_of(&world, ["red", "green"]).await;
    let resolved = act(&world, &green, "status", json!({ "status": "resolved" })).await;
    let merged = merge(&world, &red, &green).await;
    world.park(&[orders(4..5)[0].failed_with("red")]).await;
    until(
        async || world.get(&green).await,
        |class| class["status"] == "came_back",
    )
    .await;
    merged.run(&world).await;
    assert_eq!(world.get(&green).await, resolved);
}
