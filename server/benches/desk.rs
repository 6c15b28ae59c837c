//! Pages with a large class in a large inbox, against the same pages with small ones. Also the wasm's size.

#[allow(dead_code, unused_imports)]
#[path = "../tests/nixie/world/mod.rs"]
mod world;

use std::{process::ExitCode, time::Instant};

use serde_json::json;
use world::*;

const MOST_WASM_BYTES: usize = 600_000;
const MOST_RATIO: f64 = 3.0;
const ROUNDS: usize = 15;

/// Each page, and whether its time should be flat. The others count every message.
const PAGES: [(&str, bool); 10] = [
    ("/", true),
    ("/?order=latest", true),
    ("/classes/1", true),
    ("/messages/1", true),
    ("/search?q=key:7", true),
    ("/search/completions?q=version:", true),
    ("/classes/1?q=version:1.8.2", false),
    ("/search?q=timeout", false),
    ("/bulk/discard?class=1", false),
    ("/affected?class=1", false),
];

fn order(id: u32, error: &str) -> Letter {
    let lines = vec![
        json!({ "sku": format!("SKU-{}", id % 97), "name": "Cotton letter paper, 80 sheets", "quantity": 2, "unitCents": 2200 });
        8
    ];
    let order = json!({ "type": "order.placed", "orderId": id, "email": format!("customer-{id}@example.com"), "lines": lines });
    letter(order).failed_in(
        if id.is_multiple_of(50) {
            "1.8.1"
        } else {
            "1.8.2"
        },
        error,
    )
}

/// Class 1 has the messages, and each other class has one.
async fn desk(messages: u32, classes: u32) -> (World, Browser) {
    let world = World::start().await;
    let word = |class: u32| {
        String::from_iter(
            class
                .to_string()
                .bytes()
                .map(|digit| char::from(digit - b'0' + b'k')),
        )
    };
    world.park(&[order(0, "Timeout")]).await;
    let others =
        (1..classes).map(|class| order(messages + class, &format!("missing {}", word(class))));
    world
        .dlq
        .flood(&Vec::from_iter(
            (1..messages).map(|id| order(id, "Timeout")).chain(others),
        ))
        .await;
    while world.dlq.depth().await > 0 {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    assert_eq!(world.list("/classes").await.len(), classes as usize);
    world.sql("VACUUM ANALYZE").await;
    let browser = Browser::signed_in(&world, "triager").await;
    (world, browser)
}

async fn milliseconds(browser: &Browser, path: &str) -> f64 {
    let started = Instant::now();
    assert_eq!(browser.open(path).await.status, 200, "{path}");
    started.elapsed().as_secs_f64() * 1000.0
}

async fn wasm_fits(browser: &Browser) -> bool {
    let page = browser.open("/").await.text;
    let path = page
        .split('"')
        .find(|part| part.ends_with(".wasm"))
        .unwrap();
    let mut fits = true;
    for encoding in ["br", "gzip"] {
        let reply = Reply::to(browser.get(path).header("accept-encoding", encoding)).await;
        let bytes: usize = reply.header("content-length").parse().unwrap();
        fits &= bytes <= MOST_WASM_BYTES;
        println!("The wasm as {encoding:<4} {bytes:>7} bytes, of at most {MOST_WASM_BYTES}");
    }
    fits
}

#[tokio::main]
async fn main() -> ExitCode {
    let ((_small, small), (_large, large)) = (desk(1000, 50).await, desk(100_000, 5000).await);
    let mut met = wasm_fits(&small).await;
    println!("Median with 1,000 messages and 50 classes, and with 100,000 and 5,000:");
    for (path, is_flat) in PAGES {
        let mut times = [vec![], vec![]];
        for _ in 0..ROUNDS {
            times[0].push(milliseconds(&small, path).await);
            times[1].push(milliseconds(&large, path).await);
        }
        let [small, large] =
            times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        let (ratio, most) = (large / small, if is_flat { MOST_RATIO } else { 100.0 });
        met &= ratio <= most;
        println!(
            "{path:<34} {small:>6.1} ms {large:>7.1} ms {ratio:>5.1} ×  {} {most} ×",
            if ratio <= most { "within" } else { "MISSES" }
        );
    }
    ExitCode::from(u8::from(!met))
}
