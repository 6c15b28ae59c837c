//! What intake spends on reading, masking, fingerprinting and indexing a letter, as ratios from one run.

use std::{
    hint::black_box,
    io::Write,
    process::ExitCode,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use nixie_letters::{Letter, Pointers, read};
use serde_json::{Value, json};

const MAX_PARSE_RATIO: f64 = 20.0;
/// How much more a byte may cost at 1 MiB than at 16 KiB. Quadratic time would make it 64.
const MAX_GROWTH: f64 = 2.0;

fn envelope(error: &str, bytes: usize) -> String {
    let item = |number: usize| json!({ "sku": format!("SKU-{}", 10_442 + number), "name": "Enamel mug, blue", "quantity": 2, "price": "12.50" });
    json!({
        "original": { "topic": "orders", "partition": 3, "offset": 1_048_113 },
        "error": error,
        "errorClass": "TaxServiceError",
        "consumerVersion": "1.8.2",
        "attempts": 3,
        "payload": {
            "type": "order.placed",
            "orderId": 48_113,
            "customer": { "id": "7f0c2a52-1b7e-4f4c-9d0e-3a6b8c1d2e4f", "email": "buyer@example.com", "accessToken": "kW3x9Lq0Zt7RbN2v" },
            "placedAt": "2026-03-01T10:05:00.000Z",
            "items": Vec::from_iter((0..bytes.saturating_sub(450) / 72).map(item)),
        },
    }).to_string()
}

const ERROR: &str = "POST https://tax.example.com/v2/quotes/q_8Kx2mQ returned HTTP 503 for order 48113 after 3021 ms";

fn gzipped_in_sns(body: &str) -> String {
    let mut gzip = GzEncoder::new(vec![], Compression::fast());
    gzip.write_all(body.as_bytes()).expect("memory takes bytes");
    let message = BASE64_STANDARD.encode(gzip.finish().expect("memory takes bytes"));
    json!({ "Type": "Notification", "TopicArn": "arn:aws:sns:eu-west-1:123456789012:orders", "Message": message }).to_string()
}

fn repeated(piece: &str, bytes: usize) -> String {
    piece.repeat(bytes / piece.len())
}

/// Seconds for each job. They take turns, and each keeps its best round, so that other load matters little.
fn best_times(jobs: [&dyn Fn(); 2]) -> [f64; 2] {
    let mut best = [f64::MAX; 2];
    for _ in 0..15 {
        for (job, best) in jobs.iter().zip(&mut best) {
            let (started, mut runs) = (Instant::now(), 0.0);
            while started.elapsed() < Duration::from_millis(20) {
                job();
                runs += 1.0;
            }
            *best = best.min(started.elapsed().as_secs_f64() / runs);
        }
    }
    best
}

fn reading(body: String) -> impl Fn() {
    let letter = Letter {
        body,
        ..Letter::default()
    };
    let pointers = Pointers {
        business_keys: vec!["/orderId".into()],
        ..Pointers::default()
    };
    move || drop(black_box(read(black_box(&letter), &pointers)))
}

fn report_ratio(what: &str, ratio: f64, limit: f64) -> bool {
    println!(
        "{what:<66} {ratio:>5.1} ×  {} {limit} ×",
        if ratio <= limit { "within" } else { "MISSES" }
    );
    ratio <= limit
}

fn main() -> ExitCode {
    let body = envelope(ERROR, 1024);
    let [read, parse] = best_times([&reading(body.clone()), &|| {
        drop(black_box(serde_json::from_str::<Value>(black_box(&body))))
    }]);
    let what = format!(
        "A {}-byte envelope, {:.1} µs, against serde_json's {:.1} µs",
        body.len(),
        read * 1e6,
        parse * 1e6
    );
    let mut met = report_ratio(&what, read / parse, MAX_PARSE_RATIO);

    type Shape = fn(usize) -> String;
    let shapes: [(&str, Shape); 6] = [
        ("an envelope", |bytes| envelope(ERROR, bytes)),
        ("SNS around base64 around gzip", |bytes| {
            gzipped_in_sns(&envelope(ERROR, bytes))
        }),
        ("one long error", |bytes| {
            envelope(&repeated(ERROR, bytes), 0)
        }),
        ("text that is all secrets", |bytes| {
            repeated("password=hunter2 4242424242424242 ", bytes)
        }),
        ("quotes that never close", |bytes| {
            repeated("token: \\\" '", bytes)
        }),
        ("brackets that never close", |bytes| repeated("[", bytes)),
    ];
    for (shape, body) in shapes {
        let [small, large] = best_times([&reading(body(16 << 10)), &reading(body(1 << 20))]);
        met &= report_ratio(
            &format!("A byte at 1 MiB against one at 16 KiB: {shape}"),
            large / small / 64.0,
            MAX_GROWTH,
        );
    }
    ExitCode::from(u8::from(!met))
}
