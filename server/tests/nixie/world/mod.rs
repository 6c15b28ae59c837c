//! What every test starts from: a queue pair named `orders`, an account for each role, and a running Nixie.

pub mod backups;
mod browser;
mod caller;
mod process;
mod queue;
mod released;

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    time::{Duration, Instant},
};

use nixie_domain::{Actor, Role};
use nixie_engine::Database;
use nixie_postgres::Postgres;
use nixie_sandbox::{Cloud, Proxy, REGION, Receiver, Sqs};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

pub use self::{
    browser::Browser,
    caller::{Caller, Reply},
    process::{Finished, Nixie},
    queue::{Consumer, Letter, Queue, letter, orders},
};

pub const KEY: &str = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";
pub const OTHER_KEY: &str = "ZmVkY2JhOTg3NjU0MzIxMGZlZGNiYTk4NzY1NDMyMTA=";
pub const PUBLIC_URL: &str = "public_url = 'http://nixie.example.com'";
pub const PASSWORD: &str = "correct horse";

pub struct World {
    // Declared first, so that it is gone before its database.
    pub nixie: Option<Nixie>,
    pub source: Queue,
    pub dlq: Queue,
    pub sqs: Sqs,
    /// Lambda, CloudWatch and move tasks, in front of SQS.
    pub cloud: Cloud,
    /// Between Nixie and AWS. The test's own calls go round it.
    pub proxy: Proxy,
    pub db: Database,
    pub postgres: Postgres,
    pub folder: TempDir,
    tokens: Vec<(&'static str, String)>,
}

impl World {
    pub async fn start() -> Self {
        Self::prepare("orders").await.serving().await
    }

    /// With more lines in the table of the `orders` queue.
    pub async fn with(more: &str) -> Self {
        let world = Self::prepare("orders").await;
        world.configure("", more);
        world.serving().await
    }

    /// Nixie is not running yet. A source that ends in `.fifo` makes a FIFO pair.
    pub async fn prepare(source: &str) -> Self {
        let postgres = Postgres::temporary().await.unwrap();
        Self::around(source, postgres, TempDir::new().unwrap()).await
    }

    /// The same for `orders`, with commits that reach the disk.
    pub async fn durable() -> Self {
        // Postgres may run as another user.
        let folder = tempfile::Builder::new()
            .permissions(fs::Permissions::from_mode(0o755))
            .tempdir()
            .unwrap();
        let postgres = Postgres::start(&folder.path().join("db")).await.unwrap();
        Self::around("orders", postgres, folder).await
    }

    async fn around(source: &str, postgres: Postgres, folder: TempDir) -> Self {
        let sqs = Sqs::start().await.unwrap();
        let pair = sqs.create_pair(source, 1, 1).await.unwrap();
        let db = Database::open(&postgres.url()).await.unwrap();
        let mut tokens = vec![];
        let accounts = Role::PEOPLE
            .iter()
            .map(|&role| (role.into(), vec![role.into()]));
        for (name, roles) in
            accounts.chain([("both", vec![Role::Triager.into(), Role::Approver.into()])])
        {
            db.accounts()
                .add(&Actor::operator(), name, &roles, PASSWORD.into())
                .await
                .unwrap();
            let token = db
                .accounts()
                .create_token(&Actor::operator(), name, &Default::default())
                .await
                .unwrap();
            tokens.push((name, token.expose_secret().into()));
        }
        let cloud = Cloud::start(&sqs).await.unwrap();
        let world = Self {
            nixie: None,
            source: Queue::new(sqs.client(), pair.source),
            dlq: Queue::new(sqs.client(), pair.dlq),
            proxy: Proxy::start(cloud.endpoint()).await.unwrap(),
            cloud,
            folder,
            sqs,
            db,
            postgres,
            tokens,
        };
        world.configure("", "");
        world
    }

    /// Writes the config, with more lines at its top and after the `orders` queue's own.
    pub fn configure(&self, top: &str, more: &str) {
        let intake = if more.starts_with("intake") {
            ""
        } else {
            "intake = 'move'"
        };
        let queue = format!(
            "name = 'orders'\nurl = '{}'\n{intake}\nbusiness_keys = ['/orderId']",
            self.dlq.url
        );
        self.write_config(&format!(
            "listen = '127.0.0.1:0'\n{top}\n[[queues]]\n{queue}\n{more}"
        ));
    }

    /// With more lines in the table of `orders`, and then a chat route whose receiver is given too.
    pub async fn alerting(more: &str) -> (Self, Receiver) {
        let (world, chat) = (
            Self::prepare("orders").await,
            Receiver::start().await.unwrap(),
        );
        world.configure(PUBLIC_URL, &format!("{more}\n{}", chat_route(&chat)));
        (world.serving().await, chat)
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

    pub async fn pair(&self, name: &str) -> (Queue, Queue) {
        let pair = self.sqs.create_pair(name, 1, 1).await.unwrap();
        (
            Queue::new(self.sqs.client(), pair.source),
            Queue::new(self.sqs.client(), pair.dlq),
        )
    }

    /// A queue named `other` that shares the dead-letter queue of `orders`.
    pub async fn second_source(&self) -> Queue {
        let (other, _) = self.pair("other").await;
        let policy = json!({ "deadLetterTargetArn": "arn:aws:sqs:us-east-1:000000000000:orders-dlq", "maxReceiveCount": 1 });
        other.set("RedrivePolicy", &policy.to_string()).await;
        other
    }

    pub fn write_config(&self, text: &str) {
        self.save("nixie.toml", text);
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nixie"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .kill_on_drop(true)
            .env_clear()
            .envs([
                ("PATH", &*std::env::var("PATH").unwrap()),
                ("NIXIE_CONFIG", "nixie.toml"),
                ("NIXIE_SECRET_KEY", KEY),
                ("DATABASE_URL", &self.postgres.url()),
                ("AWS_ENDPOINT_URL", self.proxy.endpoint()),
                ("AWS_REGION", REGION),
                ("AWS_ACCESS_KEY_ID", "dummy"),
                ("AWS_SECRET_ACCESS_KEY", "dummy"),
                ("AWS_EC2_METADATA_DISABLED", "true"),
            ]);
        command
    }

    pub async fn serving(mut self) -> Self {
        self.serve().await;
        self
    }

    pub async fn serve(&mut self) {
        self.nixie = Some(Nixie::start(&mut self.command("serve")).await);
    }

    /// As `kill -9` does.
    pub async fn kill(&mut self) {
        self.nixie.take().unwrap().kill().await;
    }

    pub fn url(&self) -> &str {
        &self.nixie.as_ref().unwrap().url
    }

    /// The API as the account of this name: a role's, or `both` for a triager who is an approver too.
    pub fn acting(&self, name: &str) -> Caller {
        Caller::new(self.url(), self.token(name))
    }

    pub fn token(&self, name: &str) -> &str {
        let (_, token) = self.tokens.iter().find(|(each, _)| *each == name).unwrap();
        token
    }

    /// Adds an account with roles such as "approver:hr viewer", and gives its API.
    pub async fn person(&self, name: &str, roles: &str) -> Caller {
        let (accounts, operator) = (self.db.accounts(), Actor::operator());
        let roles = Vec::from_iter(roles.split(' ').map(|role| role.parse().unwrap()));
        accounts
            .add(&operator, name, &roles, PASSWORD.into())
            .await
            .unwrap();
        let token = accounts
            .create_token(&operator, name, &Default::default())
            .await
            .unwrap();
        Caller::new(self.url(), token.expose_secret())
    }

    pub async fn run(&self, arguments: &str) -> Finished {
        Finished::run(&mut self.command(arguments), "").await
    }

    /// `nixie replay`, with only the API's address and a role's token.
    pub async fn replay_command(&self, role: &str, arguments: &str) -> Finished {
        let mut command = self.command(&format!("replay {arguments}"));
        command
            .env_remove("DATABASE_URL")
            .env_remove("NIXIE_CONFIG")
            .env("NIXIE_URL", self.url())
            .env("NIXIE_TOKEN", self.token(role));
        Finished::run(&mut command, "").await
    }

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), bytes).unwrap();
    }

    /// As a superuser who has switched the triggers off.
    pub async fn tamper(&self, statements: &str) {
        self.sql(&format!(
            "BEGIN; SET LOCAL session_replication_role = replica; {statements}; COMMIT"
        ))
        .await;
    }

    pub async fn dump(&self) -> String {
        let dump = Finished::run(Command::new("pg_dump").arg(self.postgres.url()), "").await;
        assert_eq!(dump.status, 0, "{}", dump.error);
        dump.out
    }

    pub async fn get(&self, path: &str) -> Value {
        self.acting("viewer").get(path).await.ok()
    }

    pub async fn list(&self, path: &str) -> Vec<Value> {
        self.acting("viewer").list(path).await
    }

    pub async fn sql(&self, statements: &str) {
        sqlx::raw_sql(sqlx::AssertSqlSafe(statements))
            .execute(self.db.pool())
            .await
            .unwrap();
    }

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

    pub async fn until_hits(&self, faults: usize) {
        until(async || self.proxy.hits(), |&hits| hits >= faults).await;
    }

    /// Passes the time until a dead worker's leases end.
    pub async fn end_leases(&self) {
        self.sql("UPDATE replays SET due_at = now() WHERE lease IS NOT NULL")
            .await;
    }
}

pub fn chat_route(chat: &Receiver) -> String {
    format!(
        "[[alert_routes]]\nname = 'chat'\nslack = '{}/hooks/hunter2'\n",
        chat.url()
    )
}

/// Waits until a receiver has taken this many posts, and gives their bodies.
pub async fn until_posted(receiver: &Receiver, count: usize) -> Vec<Value> {
    let taken = async || {
        Vec::from_iter(
            receiver
                .posted()
                .into_iter()
                .filter(|post| post.status == 200),
        )
    };
    let posts = until(taken, |posts| posts.len() >= count).await;
    posts
        .iter()
        .map(|post| serde_json::from_str(&post.body).unwrap())
        .collect()
}

/// `path` with a search.
pub fn searching(path: &str, q: &str) -> String {
    format!(
        "{path}?q={}",
        url::form_urlencoded::byte_serialize(q.as_bytes()).collect::<String>()
    )
}

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn path_of(replay: &Value) -> String {
    format!("/replays/{}", text(&replay["id"]))
}

/// A replay's sent, returned and in-doubt counts.
pub fn outcomes(replay: &Value) -> [u64; 3] {
    ["sent", "returned", "in_doubt"].map(|count| replay["counts"][count].as_u64().unwrap())
}

/// Looks again and again until it sees what `holds`. The deadline only ends a test that has hung.
pub async fn until<T: std::fmt::Debug>(look: impl AsyncFn() -> T, holds: impl Fn(&T) -> bool) -> T {
    let started = Instant::now();
    loop {
        let seen = look().await;
        if holds(&seen) {
            return seen;
        }
        assert!(
            started.elapsed() < Duration::from_secs(90),
            "gave up waiting, and last saw {seen:#?}"
        );
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
