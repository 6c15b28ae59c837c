//! Clients that are many, slow or large.

use std::time::{Duration, Instant};

use futures::{StreamExt, future::join_all, stream::FuturesUnordered};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nixie_testkit::*;
use reqwest::Method;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::{sleep, timeout},
};

use crate::events::Events;

/// Only ends a test that has hung.
const HUNG: Duration = Duration::from_secs(90);

async fn send(world: &World, text: &str) -> TcpStream {
    let address = world.url().trim_start_matches("http://");
    let mut connection = TcpStream::connect(address).await.unwrap();
    connection.write_all(text.as_bytes()).await.unwrap();
    connection
}

/// The head of a POST whose body is yet to come.
fn head(path: &str, token: &str, length: usize) -> String {
    format!(
        "POST {path} HTTP/1.1\r\nhost: nixie\r\nauthorization: Bearer {token}\r\ncontent-length: {length}\r\n\r\n"
    )
}

async fn until_closed(mut connection: impl AsyncReadExt + Unpin) -> String {
    let mut answer = vec![];
    // A reset closes it too.
    _ = timeout(HUNG, connection.read_to_end(&mut answer))
        .await
        .unwrap();
    String::from_utf8_lossy(&answer).into_owned()
}

/// None where there is no `/proc`.
fn peak_megabytes(world: &World) -> Option<u64> {
    let pid = world.nixie.as_ref().unwrap().pid();
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() / 1000)
}

#[track_caller]
fn assert_grew_less(world: &World, before: Option<u64>, megabytes: u64) {
    if let Some((before, after)) = before.zip(peak_megabytes(world)) {
        assert!(after < before + megabytes, "from {before} to {after} MB");
    }
}

#[tokio::test]
async fn more_waiting_connections_than_the_cap_keep_nobody_out() {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(8192)), hard).unwrap();
    let world = World::start().await;
    let mut events = Events::open(world.acting("viewer").request(Method::GET, "/events")).await;
    events.read_until(Some("changed")).await;
    let before = peak_megabytes(&world);

    let (unfinished_form, mut held) = (head("/forms/sign-in", "", 100), vec![]);
    for _ in 0..200 {
        for text in ["", "GET / HTTP/1.1\r\nhost:", unfinished_form.as_str()] {
            held.push(send(&world, text).await);
        }
    }
    assert_eq!(Browser::new(&world).open("/healthz").await.status, 200);
    assert_grew_less(&world, before, 64);
    // Room was made from the oldest, before any timed out.
    let still_open = held[399].try_read(&mut [0]).unwrap_err();
    assert_eq!(still_open.kind(), std::io::ErrorKind::WouldBlock);
    assert_eq!(until_closed(held.remove(0)).await, "");

    Browser::signed_in(&world, "viewer").await;
    world.park(&[letter("one")]).await;
    events.read_until(Some("changed")).await;
}

#[tokio::test]
async fn a_large_body_is_refused_before_it_is_sent() {
    let world = World::start().await;
    for (path, token, length, status, words) in [
        ("/forms/sign-in", "", 8_000_000, 422, "16 KiB"),
        ("/forms/search", "", 8_000_000, 401, "Sign in again"),
        ("/files/logs", "", 8_000_000, 401, "Sign in again"),
        ("/api/v1/failures", "wrong", 8_000_000, 401, ""),
        (
            "/api/v1/failures",
            world.token("triager"),
            40_000_000,
            422,
            "32 MiB",
        ),
    ] {
        let answer = until_closed(send(&world, &head(path, token, length)).await).await;
        assert!(
            answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.contains(words),
            "{path}: {answer}"
        );
    }
}

#[tokio::test]
async fn clients_that_stall_are_capped_and_then_cut_off() {
    let world = World::start().await;
    let mut events = Events::open(world.acting("viewer").request(Method::GET, "/events")).await;
    events.read_until(Some("changed")).await;
    let silent = send(&world, "").await;
    let half_a_head = send(&world, "GET / HTTP/1.1\r\nhost:").await;
    let trickling = send(&world, &head("/forms/sign-in", "", 10_000)).await;
    let (trickled, mut trickle) = trickling.into_split();
    tokio::spawn(async move {
        while trickle.write_all(b"a").await.is_ok() {
            sleep(Duration::from_millis(500)).await;
        }
    });
    let upload = head("/api/v1/logs", world.token("triager"), 1_000_000);
    let mut uploads = FuturesUnordered::new();
    for _ in 0..10 {
        uploads.push(until_closed(send(&world, &upload).await));
    }

    for _ in 0..6 {
        let answer = uploads.next().await.unwrap();
        let expected = ["HTTP/1.1 503", "retry-after: 5", "4 uploads"];
        assert!(
            expected.iter().all(|words| answer.contains(words)),
            "{answer}"
        );
    }
    Browser::signed_in(&world, "viewer").await;
    world.park(&[letter("one")]).await;
    events.read_until(Some("changed")).await;

    let mut cut_off: Vec<String> = uploads.collect().await;
    cut_off.push(until_closed(trickled).await);
    for answer in cut_off {
        assert!(answer.contains("stalled for 30 seconds"), "{answer}");
    }
    assert_eq!(until_closed(silent).await, "");
    assert_eq!(until_closed(half_a_head).await, "");

    let upload = world
        .acting("triager")
        .request(Method::POST, "/key-lists?queue=orders");
    Reply::to(upload.body("48113")).await.ok();
    world.park(&[letter("two")]).await;
    events.read_until(Some("changed")).await;
}

#[tokio::test]
async fn bodies_that_would_grow_are_refused_by_name_even_when_many_come_at_once() {
    let world = World::start().await;
    world.park(&[letter("{}")]).await;
    let (triager, before) = (world.acting("triager"), peak_megabytes(&world));
    let post = |path: &str, body: String| Reply::to(triager.request(Method::POST, path).body(body));

    let reports = vec![r#"{"message_id":"a","error_text":"Timeout"}"#; 660_000].join(",");
    let reports = format!(r#"{{"failures":[{reports}]}}"#);
    for reply in join_all((0..12).map(|_| post("/failures", reports.clone()))).await {
        match reply.status {
            503 => reply.refused(503, "Other large requests"),
            _ => reply.refused(422, "50,000 objects"),
        }
    }
    let replay = |more: String| format!(r#"{{"selection":{{"queue":"orders"}},{more}}}"#);
    let lists = format!(r#""already_applied":[{}0]"#, "0,".repeat(2_000_000));
    post("/replays/preview", replay(lists))
        .await
        .refused(422, "1,100,000 values");
    // What is inside a string is not counted.
    let value = r#"\",[{"#.repeat(1_000_000);
    let patch = format!(r#""patch":[{{"op":"add","path":"/a","value":"{value}"}}]"#);
    post("/replays/preview", replay(patch))
        .await
        .refused(422, "4 MiB");
    assert_grew_less(&world, before, 192);
}

#[tokio::test]
async fn an_upload_that_is_under_way_leaves_room_for_another() {
    let world = World::start().await;
    let slow = head("/api/v1/logs", world.token("triager"), 7_000_000)
        .replace("host:", "idempotency-key: slow\r\nhost:");
    let log = ("x".repeat(999) + "\n").repeat(3000);
    let _under_way = send(&world, &(slow + &log)).await;

    let upload = world.acting("triager").request(Method::POST, "/logs");
    Reply::to(upload.header("idempotency-key", "quick").body(log))
        .await
        .ok();
}

#[tokio::test]
async fn a_burst_of_failure_reports_is_stored() {
    let world = World::start().await;
    let triager = world.acting("triager");
    let reports = (0..200).map(|id| {
        let report = json!({ "message_id": format!("m-{id}"), "error_text": "Timeout" });
        let body = json!({ "failures": [report] }).to_string();
        Reply::to(triager.request(Method::POST, "/failures").body(body))
    });
    // On a busy machine one may run out of time in line, but none is turned away at the door.
    let started = Instant::now();
    let answered = reports.map(async |reply| (reply.await, started.elapsed()));
    for (reply, waited) in join_all(answered).await {
        if reply.status != 503 || waited < Duration::from_secs(10) {
            reply.ok();
        }
    }
}

#[tokio::test]
async fn an_uploaded_form_is_read_in_slices_unless_it_never_starts() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "triager").await;
    let upload = |form: String| {
        let request = browser.post("/files/keys");
        Reply::to(
            request
                .header("content-type", "multipart/form-data; boundary=b")
                .body(form),
        )
    };
    let part = |name: &str, value: &str| {
        format!("--b\r\ncontent-disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
    };
    let keys = String::from_iter((0..5000).map(|key| format!("order-{key:030}\n")));
    let parts = [
        part("once", "1"),
        part("queue", "orders"),
        part("file", &keys),
    ];
    let form = parts.concat() + "--b--\r\n";
    let (first, repeat) = (upload(form.clone()).await, upload(form).await);
    assert_eq!(first.status, 303, "{}", first.text);
    assert_eq!(first.header("location"), repeat.header("location"));

    assert_eq!(upload("x".repeat(9 << 20)).await.status, 422);
}

#[tokio::test]
async fn a_time_past_the_calendar_is_taken_as_its_end() {
    let world = World::start().await;
    world.park(&[letter("one")]).await;
    let (admin, late) = (world.acting("admin"), "9999-12-31T23:59:59-05:00");
    let token = json!({ "label": "for good", "expires_at": late });
    admin.post("/tokens", token).await.ok();
    let snooze = json!({ "status": "snoozed", "until": late });
    let snoozed = world
        .acting("triager")
        .post("/classes/1/status", snooze)
        .await;
    assert!(snoozed.status < 300, "{}", snoozed.text);
    assert_eq!(
        world.get("/classes/1").await["snoozed_until"],
        "9999-12-31T23:59:59Z"
    );
    world
        .acting("auditor")
        .get(&format!("/audit?until={late}"))
        .await
        .ok();
}
