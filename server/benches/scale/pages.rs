//! The pages that people wait for, timed.

use std::time::Instant;

use nixie_domain::Actor;
use nixie_engine::People;
use nixie_testkit::*;

use crate::{report::Report, rig::*};

const ROUNDS: usize = 200;
const MOST_WASM_BYTES: f64 = 600_000.0;

pub struct Desk {
    browser: Browser,
    pages: Vec<(&'static str, String)>,
    times: Vec<Vec<f64>>,
}

impl Desk {
    /// Its class is the largest, and its trail gets an event for each hundred messages, after a first thousand.
    pub async fn of(world: &World, messages: u32) -> Self {
        for _ in 0..1000 + messages / 100 {
            let token = Default::default();
            People::new(world.db.clone())
                .create_token(&Actor::operator(), "both", &token)
                .await
                .unwrap();
        }
        let largest = world.get("/classes?order=largest&limit=1").await;
        let pages = vec![
            ("Inbox", "/".into()),
            (
                "Class",
                format!("/classes/{}", text(&largest["items"][0]["id"])),
            ),
            ("Message", "/messages/7".into()),
            ("Search by key", "/search?q=key:4811".into()),
            (
                "Search, rare word",
                "/search?q=customer-4811@example.com".into(),
            ),
            ("Search, common word", "/search?q=cotton".into()),
            (
                "Search, rare word and common filter",
                "/search?q=customer-4811@example.com+version:1.8.2".into(),
            ),
            ("Audit", "/audit".into()),
            ("Audit of an order", "/audit?key=4811".into()),
        ];
        Self {
            browser: Browser::signed_in(world, "auditor").await,
            times: vec![vec![]; pages.len()],
            pages,
        }
    }

    /// After a restart.
    pub fn follow(&mut self, world: &World) {
        self.browser = self.browser.at(world.url());
    }

    pub async fn load_each(&mut self) {
        for ((_, path), times) in self.pages.iter().zip(&mut self.times) {
            let started = Instant::now();
            let page = self.browser.open(path).await;
            times.push(started.elapsed().as_secs_f64() * 1000.0);
            assert_eq!(page.status, 200, "{path}");
            assert!(
                !path.starts_with("/search") || page.text.contains("href=\"/messages/"),
                "{path} found nothing"
            );
        }
    }

    /// Each page's 95th percentile in milliseconds, of the loads since the last call.
    pub fn take_times(&mut self) -> Vec<f64> {
        let percentile = |times: &mut Vec<f64>| {
            let mut times = std::mem::take(times);
            times.sort_by(f64::total_cmp);
            times[(times.len() * 95).div_ceil(100) - 1]
        };
        self.times.iter_mut().map(percentile).collect()
    }

    pub fn compare(&self, report: &mut Report, when: &str, times: &[f64], base: &[f64], most: f64) {
        for (((page, _), time), base) in self.pages.iter().zip(times).zip(base) {
            report.at_most(
                &format!("{page}, {when}"),
                time / base,
                most,
                format!("{time:.1} against {base:.1} ms"),
            );
        }
    }

    pub async fn weigh_wasm(&self, report: &mut Report) {
        let page = self.browser.open("/").await.text;
        let path = page
            .split('"')
            .find(|part| part.ends_with(".wasm"))
            .unwrap();
        for encoding in ["br", "gzip"] {
            let reply = Reply::to(self.browser.get(path).header("accept-encoding", encoding)).await;
            let bytes: f64 = reply.header("content-length").parse().unwrap();
            report.at_most(
                &format!("The wasm in kB, as {encoding}"),
                bytes / 1000.0,
                MOST_WASM_BYTES / 1000.0,
                String::new(),
            );
        }
    }
}

/// The two take turns, so that both meet the same machine.
pub async fn side_by_side(one: &mut Desk, other: &mut Desk) -> [Vec<f64>; 2] {
    for _ in 0..ROUNDS {
        one.load_each().await;
        other.load_each().await;
    }
    [one.take_times(), other.take_times()]
}

/// What the others are compared with: 10,000 messages in one queue.
pub async fn small() -> (World, Desk) {
    let mut world = rig().await;
    flood(&world.dlq, 0..10_000, outage).await;
    take_in(&mut world).await;
    let desk = Desk::of(&world, 10_000).await;
    world.sql("VACUUM ANALYZE").await;
    (world, desk)
}
