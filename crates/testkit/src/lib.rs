//! Runs the real `nixie` binary on a real Postgres and an SQS emulator, for the server's tests and benchmarks.

pub mod backups;
mod browser;
mod caller;
mod postgres;
mod process;
mod queue;
mod relay;
pub mod soak;
mod steps;
mod world;

use std::time::{Duration, Instant};

use nixie_sandbox::Receiver;
use serde_json::Value;

pub use self::{
    browser::Browser,
    caller::{Caller, Reply, http_client},
    postgres::TestDatabase,
    process::{Finished, Nixie, nixie_command},
    queue::{Consumer, Letter, Queue, letter, orders},
    relay::{Relay, Relays},
    world::World,
};

pub const KEY: &str = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";

pub const OTHER_KEY: &str = "ZmVkY2JhOTg3NjU0MzIxMGZlZGNiYTk4NzY1NDMyMTA=";

pub const PUBLIC_URL: &str = "public_url = 'http://nixie.example.com'";

pub const PASSWORD: &str = "correct horse";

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
