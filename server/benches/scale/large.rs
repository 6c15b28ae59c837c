//! Draining the largest messages. The embedded SQS stops at 256 KiB, so this runs on MiniStack.

use std::process::Stdio;

use nixie_sandbox::{Proxy, client_for};
use nixie_testkit::*;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::{report::Report, rig::*};

const MESSAGES: u32 = 400;
const MEBIBYTE: usize = 1 << 20;

pub async fn run(report: &mut Report) {
    let (_ministack, endpoint) = ministack().await;
    let (mut world, sqs) = (rig().await, client_for(&endpoint));
    for (queue, name) in [
        (&mut world.source, "orders"),
        (&mut world.dlq, "orders-dlq"),
    ] {
        let made = sqs.create_queue().queue_name(name).send().await.unwrap();
        *queue = Queue::new(&sqs, made.queue_url.unwrap());
        queue.set("MaximumMessageSize", &MEBIBYTE.to_string()).await;
    }
    world.proxy = Proxy::start(&endpoint).await.unwrap();
    world.proxy.delay(ROUND_TRIP);
    world.configure("", &format!("source = '{}'", world.source.url));
    for id in 0..MESSAGES {
        world.dlq.send(&[catalogue(id)]).await;
    }
    take_in(&mut world).await;
    report.memory("draining 1 MiB messages", peak_memory(&world));
    restart(&mut world).await;
    send_all(&world, &request_all(&world).await).await;
    report.memory("replaying 1 MiB messages", peak_memory(&world));
}

/// Within a kilobyte of the limit. Its random words compress badly, and each is a search term.
fn catalogue(id: u32) -> Letter {
    let mut random = fastrand::Rng::with_seed(id.into());
    let mut line = || json!({ "sku": String::from_iter((0..12).map(|_| random.lowercase())), "name": "Cotton letter paper, 80 sheets" });
    let lines = (MEBIBYTE - 1000) / (line().to_string().len() + 1);
    letter(json!({ "orderId": id, "lines": Vec::from_iter((0..lines).map(|_| line())) }))
        .failed_with("Timeout")
}

async fn ministack() -> (Child, String) {
    let python = std::env::var("NIXIE_PYTHON")
        .expect("./dev bench installs MiniStack, and sets NIXIE_PYTHON");
    let mut child = Command::new(python)
        .args([
            "-m",
            "hypercorn",
            "ministack.app:app",
            "--workers",
            "0",
            "--bind",
            "127.0.0.1:0",
        ])
        .env_clear()
        // By default it opens more ports, on every interface, and removes Docker containers.
        .envs([
            ("IOT_MTLS_ENABLED", "0"),
            ("SFTP_ENABLED", "0"),
            ("DOCKER_HOST", "unix:///nonexistent"),
        ])
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let endpoint = loop {
        let line = lines
            .next_line()
            .await
            .unwrap()
            .expect("MiniStack stopped before it listened");
        if let Some(address) = line
            .split(' ')
            .find(|word| word.starts_with("http://127.0.0.1:"))
        {
            break address.to_owned();
        }
    };
    tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
    (child, endpoint)
}
