//! The people: they request, revise, approve and hold through whichever process answers.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    time::{Duration, SystemTime},
};

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use sqlx::PgPool;
use tokio::time::{sleep, timeout};

use super::stream::{Stream, WITHHELD};
use crate::*;

/// The reason of a replay of whatever is parked. A round's has its error for a reason.
pub const THE_REST: &str = "What was not sent";
pub const LOOK_AGAIN: Duration = Duration::from_millis(500);
/// Longer than a freeze, and than a request waits for a worker to finish its plan.
const PATIENCE: Duration = Duration::from_mins(6);

pub struct Operator<'a> {
    tokens: HashMap<&'static str, String>,
    urls: &'a RefCell<Vec<String>>,
    db: PgPool,
    pub streams: &'a [Stream],
    /// By queue and error.
    to_discard: RefCell<HashMap<(&'static str, String), LeftOut>>,
    paused_by_holds: Cell<usize>,
}

/// The message of a round that its revision leaves parked.
#[derive(sqlx::FromRow)]
struct LeftOut {
    id: i64,
    class_id: i64,
    sqs_message_id: String,
}

impl<'a> Operator<'a> {
    pub fn new(world: &World, urls: &'a RefCell<Vec<String>>, streams: &'a [Stream]) -> Self {
        let tokens =
            ["triager", "approver", "auditor"].map(|role| (role, world.token(role).into()));
        Self {
            tokens: tokens.into(),
            urls,
            db: world.db.pool().clone(),
            streams,
            to_discard: RefCell::default(),
            paused_by_holds: Cell::default(),
        }
    }

    /// Ends when each round has had a replay, and all but the withheld have completed.
    pub async fn replay_every_round(&self) {
        while self.request_whole_rounds().await != Some(0)
            || self.push_replays_on().await != Some(0)
        {
            self.push_replays_on().await;
            sleep(LOOK_AGAIN).await;
        }
    }

    pub async fn check_revisions_and_holds(&self, rounds: u32) {
        let replays = self.acting("auditor").list("/replays").await;
        let revisions = replays
            .iter()
            .filter(|replay| replay["revises"].is_string());
        // The withheld are a class too.
        assert_eq!(
            revisions.count(),
            self.streams.len() * (rounds as usize + 1)
        );
        assert!(self.paused_by_holds.get() > 0, "no hold met a replay");
    }

    pub async fn reconciles(&self, stream: &Stream) -> bool {
        let path = format!("/audit/reconciliation?queue={}", stream.name);
        self.acting("auditor").get(&path).await.ok()["differences"] == json!([])
    }

    /// Says how many classes have yet to get their replay, whose reason is their title.
    async fn request_whole_rounds(&self) -> Option<usize> {
        let (classes, replays) = (self.items("/classes").await?, self.items("/replays").await?);
        let mut left = 0;
        for stream in self.streams {
            let mut rounds = HashMap::<_, Vec<_>>::new();
            (0..stream.messages)
                .for_each(|id| rounds.entry(stream.error_of(id)).or_default().push(id));
            for (error, ids) in rounds {
                let is_its = |item: &&Value, field: &str| {
                    item["queue"] == stream.name && item[field] == error
                };
                if replays.iter().any(|replay| is_its(&replay, "reason")) {
                    continue;
                }
                left += 1;
                if let Some(class) = classes
                    .iter()
                    .find(|class| is_its(class, "title") && class["parked"] == ids.len())
                {
                    self.request_round(stream, class, &ids).await?;
                }
            }
        }
        Some(left)
    }

    /// Its last message is made stale first, for the revision to leave out. Nothing is behind that in a FIFO group.
    async fn request_round(&self, stream: &Stream, class: &Value, ids: &[u32]) -> Option<()> {
        let age = sqlx::query_as(
            "UPDATE messages SET sent_at = now() - interval '8 days'
             WHERE id = (SELECT max(id) FROM messages WHERE class_id = $1::bigint)
             RETURNING id, class_id, (SELECT sqs_message_id FROM arrivals a WHERE a.id = messages.id)",
        );
        let class_id: i64 = text(&class["id"]).parse().unwrap();
        let last: LeftOut = age.bind(class_id).fetch_one(&self.db).await.ok()?;
        let error = stream.error_of(ids[0]);
        let mut settings = json!({ "selection": { "class": class["id"] }, "reason": error });
        if error == WITHHELD {
            // Only a person moves it on: a stage before the backup, one after it, and one never.
            settings["stages"] = json!([ids.len() / 3, ids.len() / 3]);
            settings["observe_seconds"] = json!(3600);
        }
        let sqs_id = last.sqs_message_id.clone();
        stream.record.borrow_mut().left_out.insert(sqs_id);
        if stream.is_held(ids[0]) {
            self.to_discard
                .borrow_mut()
                .insert((stream.name, error), last);
        }
        answer(self.request(stream, settings)).await.map(drop)
    }

    pub fn request(&self, stream: &Stream, settings: Value) -> RequestBuilder {
        let mut request = json!({
            "selection": { "queue": stream.name }, "reason": THE_REST, "cause_fixed": true, "consumer_idempotent": true,
            "stages": [10], "observe_seconds": 1, "rate_per_second": stream.record.borrow().rate,
        });
        let fields = request.as_object_mut().unwrap();
        fields.extend(settings.as_object().unwrap().clone());
        let triager = self.acting("triager");
        triager.request(Method::POST, "/replays").json(&request)
    }

    /// Says how many have yet to complete. Other replays keep the queues busy, so few watches would pass by themselves.
    pub async fn push_replays_on(&self) -> Option<usize> {
        let all = self.items("/replays").await?;
        for replay in all.iter().filter(|replay| replay["digest"] == "") {
            assert_eq!(
                replay["state"], "preparing",
                "the plan of replay {} was undone: {}",
                replay["id"], replay["status"]
            );
        }
        let open = Vec::from_iter(all.iter().filter(|replay| {
            let is_withheld = replay["reason"] == WITHHELD && replay["revises"].is_string();
            !is_withheld && !["completed", "cancelled"].contains(&text(&replay["state"]))
        }));
        for &replay in &open {
            let stage = &replay["stages"][replay["stage"].as_u64().unwrap() as usize - 1];
            let is_first_draft = replay["reason"] != THE_REST && replay["revises"].is_null();
            if replay["state"] == "running" && replay["stage"] == 2 {
                self.hold_and_discard(replay).await;
            }
            let (name, decision) = match text(&replay["state"]) {
                // Its revision is being prepared.
                "pending" if replay["revised_as"].is_string() => continue,
                "pending" if is_first_draft => ("triager", "revise"),
                "pending" => ("approver", "approve"),
                "running" | "paused" if stage["watch_until"].is_string() => ("approver", "promote"),
                "preparing" | "running" => continue,
                "paused" => ("approver", "resume"),
                _ => panic!("nothing came back, and yet: {replay}"),
            };
            answer(self.decide(name, replay, decision)).await;
        }
        Some(open.len())
    }

    /// An approval goes on the record before it is given.
    pub fn decide(&self, name: &str, replay: &Value, decision: &str) -> RequestBuilder {
        let body = match decision {
            "approve" => {
                let round = Some(text(&replay["reason"])).filter(|&reason| reason != THE_REST);
                let record = &self.stream_of(replay).record;
                record.borrow_mut().note_approval(round, SystemTime::now());
                json!({ "digest": replay["digest"] })
            }
            "revise" => json!({ "leave_out": "stale" }),
            _ => json!({ "reason": "Agreed" }),
        };
        let path = format!("{}/{decision}", path_of(replay));
        self.acting(name).request(Method::POST, &path).json(&body)
    }

    /// Once for a round. The hold must stop its replay and the discard, until it is released.
    async fn hold_and_discard(&self, replay: &Value) {
        let stream = self.stream_of(replay);
        let round = (stream.name, text(&replay["reason"]).into());
        let Some(message) = self.to_discard.borrow_mut().remove(&round) else {
            return;
        };
        let class = format!("/classes/{}", message.class_id);
        let discard = format!("/messages/{}/discard", message.id);
        let resume = format!("{}/resume", path_of(replay));

        self.insist("triager", &format!("{class}/hold")).await;
        let refusal = self.insist("triager", &discard).await;
        assert!(is_refused_by_hold(&refusal), "{refusal}");
        // A replay that has completed meanwhile is refused for that.
        let refusal = self.insist("approver", &resume).await;
        let has_completed =
            refusal["status"] == 409 && text(&refusal["detail"]).contains("completed");
        assert!(is_refused_by_hold(&refusal) || has_completed, "{refusal}");
        self.paused_by_holds
            .update(|count| count + usize::from(!has_completed));

        self.insist("approver", &format!("{class}/release")).await;
        self.insist("triager", &discard).await;
        let discarded = &mut stream.record.borrow_mut().discarded;
        discarded.insert(message.sqs_message_id);
    }

    /// Asks until a process answers. If an earlier try took effect, the answer is a refusal.
    async fn insist(&self, name: &str, path: &str) -> Value {
        loop {
            let request = self.acting(name).request(Method::POST, path);
            match answer(request.json(&json!({ "reason": "Legal is looking" }))).await {
                Some(answer) if answer["status"].as_u64() < Some(500) => return answer,
                _ => sleep(LOOK_AGAIN).await,
            }
        }
    }

    async fn items(&self, path: &str) -> Option<Vec<Value>> {
        let request = self
            .acting("triager")
            .request(Method::GET, path)
            .query(&[("limit", 1000)]);
        answer(request).await?["items"].as_array().cloned()
    }

    pub fn stream_of(&self, replay: &Value) -> &Stream {
        self.streams
            .iter()
            .find(|stream| replay["queue"] == stream.name)
            .unwrap()
    }

    pub fn acting(&self, role: &str) -> Caller {
        Caller::new(
            fastrand::choice(&*self.urls.borrow()).unwrap(),
            &self.tokens[role],
        )
    }
}

fn is_refused_by_hold(answer: &Value) -> bool {
    answer["status"] == 409 && text(&answer["detail"]).contains("on hold")
}

/// The process may die first. The next look shows whether the request took effect. No call to a living process is
/// given up on, because it could still act, and would then rightly conflict with the call's repeat.
async fn answer(request: RequestBuilder) -> Option<Value> {
    let reply = async { request.send().await.ok()?.json::<Value>().await.ok() };
    timeout(PATIENCE, reply)
        .await
        .expect("a living process answers every call")
}
