//! What people and queues do in most tests, and waiting for what follows.

use serde_json::{Value, json};

use crate::*;

impl World {
    /// The nonzero counts of `orders`, such as "parked 2, replayed 1".
    pub async fn counts(&self) -> String {
        let counts = &self.get("/queues").await["items"][0]["counts"];
        let states = ["parked", "reserved", "replayed", "in_doubt", "discarded"]
            .into_iter()
            .filter(|state| counts[state] != 0);
        states
            .map(|state| format!("{state} {}", counts[state]))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub async fn until_counts(&self, expected: &str) {
        until(async || self.counts().await, |counts| counts == expected).await;
    }

    /// Sends letters straight to the dead-letter queue, and waits until Nixie has moved them. Gives their SQS ids.
    pub async fn park(&self, letters: &[Letter]) -> Vec<String> {
        let ids = self.dlq.send(letters).await;
        self.dlq.until_depth(0).await;
        ids
    }

    /// Each class that has messages, as "2 × title", sorted.
    pub async fn classes(&self) -> Vec<String> {
        let line = |class: Value| {
            let states = ["parked", "reserved", "replayed", "in_doubt", "discarded"];
            let messages: u64 = states
                .iter()
                .map(|state| class[state].as_u64().unwrap())
                .sum();
            format!("{messages} × {}", text(&class["title"]))
        };
        let mut lines: Vec<_> = self.list("/classes").await.into_iter().map(line).collect();
        lines.sort();
        lines
    }

    pub async fn until_classes(&self, expected: &[&str]) {
        until(async || self.classes().await, |classes| classes == expected).await;
    }

    /// The path of the class whose title holds these words.
    pub async fn class(&self, words: &str) -> String {
        let classes = self.list("/classes").await;
        let class = classes
            .iter()
            .find(|class| text(&class["title"]).contains(words));
        format!(
            "/classes/{}",
            text(&class.unwrap_or_else(|| panic!("no {words} in {classes:#?}"))["id"])
        )
    }

    /// Waits until the latest regrouping of `orders` has finished.
    pub async fn until_regrouped(&self) -> Value {
        until(
            async || self.get("/queues/orders/regrouping").await,
            |regrouping| regrouping["finished_at"].is_string(),
        )
        .await
    }

    /// Reports as the triager that the messages with these SQS ids failed with this error.
    pub async fn report(&self, ids: &[String], error: &str) -> Value {
        let failures: Vec<_> = ids
            .iter()
            .map(|id| json!({ "message_id": id, "error_text": error }))
            .collect();
        self.acting("triager")
            .post("/failures", json!({ "failures": failures }))
            .await
            .ok()
    }

    /// Asks as the triager for all of `orders`, in one unwatched stage unless `settings` say otherwise.
    pub async fn request(&self, settings: Value) -> Reply {
        self.request_as("triager", settings).await
    }

    pub async fn request_as(&self, name: &str, settings: Value) -> Reply {
        let mut request = json!({
            "selection": { "queue": "orders" }, "reason": "Fixed in 1.8.3", "cause_fixed": true, "consumer_idempotent": true,
            "stages": [], "observe_seconds": 0, "rate_per_second": 1000,
        });
        request
            .as_object_mut()
            .unwrap()
            .extend(settings.as_object().unwrap().clone());
        self.acting(name).post("/replays", request).await
    }

    pub async fn approve(&self, replay: &Value) -> Reply {
        self.acting("approver")
            .post(
                &format!("{}/approve", path_of(replay)),
                json!({ "digest": replay["digest"] }),
            )
            .await
    }

    /// Requests and approves.
    pub async fn replay(&self, settings: Value) -> Value {
        self.approve(&self.request(settings).await.ok()).await.ok()
    }

    pub async fn control(&self, replay: &Value, control: &str) -> Reply {
        self.acting("approver")
            .post(
                &format!("{}/{control}", path_of(replay)),
                json!({ "reason": "Agreed" }),
            )
            .await
    }

    pub async fn until_status(&self, replay: &Value, words: &str) -> Value {
        self.until_replay(replay, |replay| {
            replay["status"]
                .as_str()
                .is_some_and(|status| status.contains(words))
        })
        .await
    }

    pub async fn until_replay(&self, replay: &Value, holds: impl Fn(&Value) -> bool) -> Value {
        until(async || self.get(&path_of(replay)).await, holds).await
    }

    pub async fn until_state(&self, replay: &Value, state: &str) -> Value {
        let look = async || {
            let latest = self.get(&path_of(replay)).await;
            // On a busy machine a test's consumer can fall behind a short watch. A person would watch again.
            if state == "completed"
                && latest["status"]
                    .as_str()
                    .is_some_and(|status| status.contains("Is it running?"))
            {
                self.control(replay, "resume").await.ok();
            }
            latest
        };
        let replay = until(look, |replay| replay["state"] == state).await;
        self.check_records().await;
        replay
    }

    /// Whatever has happened, an honest trail verifies and `orders` reconciles.
    pub async fn check_records(&self) {
        let auditor = self.acting("auditor");
        assert_eq!(auditor.get("/audit/verify").await.ok()["flaw"], Value::Null);
        let reconciliation = auditor.get("/audit/reconciliation?queue=orders").await.ok();
        assert_eq!(reconciliation["differences"], json!([]));
    }

    /// A large stage reaches the audit trail a little after its end.
    pub async fn until_stage_is_recorded(&self) {
        let look = async || {
            let stages = "SELECT count(*) FROM audit_events WHERE action = 'replay.stage'";
            let stages = sqlx::query_scalar::<_, i64>(stages);
            stages.fetch_one(self.db.pool()).await.unwrap()
        };
        until(look, |&stages| stages > 0).await;
    }

    pub async fn until_hits(&self, faults: usize) {
        until(async || self.proxy.hits(), |&hits| hits >= faults).await;
    }

    /// Passes the time until a dead worker's leases end.
    pub async fn end_leases(&self) {
        self.sql("UPDATE replays SET due_at = now() WHERE lease IS NOT NULL")
            .await;
    }

    /// Waits until exactly these kinds of alert are firing, and gives those alerts in that order.
    pub async fn until_firing(&self, kinds: &[&str]) -> Vec<Value> {
        let look = async || {
            let mut alerts = self.list("/alerts?firing=true").await;
            alerts.sort_by_key(|alert| kinds.iter().position(|kind| alert["kind"] == *kind));
            alerts
        };
        until(look, |alerts| {
            alerts
                .iter()
                .map(|alert| text(&alert["kind"]))
                .eq(kinds.iter().copied())
        })
        .await
    }
}
