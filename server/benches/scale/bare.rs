//! The limit: the same SDK and Postgres, and none of Nixie's work.

use aws_sdk_sqs::{
    Client,
    types::{DeleteMessageBatchRequestEntry, SendMessageBatchRequestEntry},
};
use futures::{StreamExt, future::join_all, stream};
use nixie_sandbox::client_for;
use sqlx::PgPool;
use tokio::sync::{mpsc, oneshot};

use crate::rig::*;

const READ_AT_ONCE: i64 = 1000;

type Bodies = (Vec<String>, oneshot::Sender<()>);

/// Messages a second, taken in and replayed, with this many requests open.
pub async fn rates(messages: u32, requests: usize) -> [f64; 2] {
    let world = rig().await;
    world
        .sql("CREATE TABLE bare (id bigserial PRIMARY KEY, body text NOT NULL)")
        .await;
    flood(&world.dlq, 0..messages, outage).await;
    let (sqs, db) = (client_for(world.proxy.endpoint()), world.db.pool());

    let (inserts, waiting) = mpsc::unbounded_channel();
    tokio::spawn(insert(db.clone(), waiting));
    let receivers = (0..requests)
        .map(|_| tokio::spawn(receive(sqs.clone(), world.dlq.url.clone(), inserts.clone())));
    let intake = seconds(join_all(receivers)).await;
    let replay = seconds(send(db, &sqs, &world.source.url, messages.into(), requests)).await;
    assert_eq!(
        (world.dlq.depth().await, world.source.depth().await),
        (0, messages.into())
    );
    [intake, replay].map(|seconds| f64::from(messages) / seconds)
}

async fn receive(sqs: Client, url: String, inserts: mpsc::UnboundedSender<Bodies>) {
    loop {
        let reply = sqs
            .receive_message()
            .queue_url(&url)
            .max_number_of_messages(10)
            .send()
            .await;
        let messages = reply.unwrap().messages.unwrap_or_default();
        if messages.is_empty() {
            return;
        }
        let (bodies, receipts) = messages
            .into_iter()
            .enumerate()
            .map(|(id, message)| {
                let entry = DeleteMessageBatchRequestEntry::builder().id(id.to_string());
                (
                    message.body.unwrap(),
                    entry
                        .set_receipt_handle(message.receipt_handle)
                        .build()
                        .unwrap(),
                )
            })
            .unzip();
        let (done, committed) = oneshot::channel();
        inserts.send((bodies, done)).unwrap();
        committed.await.unwrap();
        sqs.delete_message_batch()
            .queue_url(&url)
            .set_entries(Some(receipts))
            .send()
            .await
            .unwrap();
    }
}

/// Everything that has arrived shares one commit.
async fn insert(db: PgPool, mut waiting: mpsc::UnboundedReceiver<Bodies>) {
    let mut batches = vec![];
    while waiting.recv_many(&mut batches, 64).await > 0 {
        let (bodies, waiters): (Vec<_>, Vec<_>) = batches.drain(..).unzip();
        let insert = sqlx::query("INSERT INTO bare (body) SELECT unnest($1::text[])");
        insert.bind(bodies.concat()).execute(&db).await.unwrap();
        waiters.into_iter().for_each(|done| done.send(()).unwrap());
    }
}

async fn send(db: &PgPool, sqs: &Client, url: &str, messages: i64, requests: usize) {
    let read = async |after: i64| {
        let bodies = sqlx::query_scalar::<_, String>(
            "SELECT body FROM bare WHERE id > $1 ORDER BY id LIMIT $2",
        );
        stream::iter(
            bodies
                .bind(after)
                .bind(READ_AT_ONCE)
                .fetch_all(db)
                .await
                .unwrap(),
        )
    };
    let batches = stream::iter((0..messages).step_by(READ_AT_ONCE as usize))
        .map(read)
        .buffered(2)
        .flatten()
        .chunks(10);
    let sending = batches.map(|bodies| {
        let entry = |(id, body): (usize, String)| {
            SendMessageBatchRequestEntry::builder()
                .id(id.to_string())
                .message_body(body)
                .build()
                .unwrap()
        };
        let entries = bodies.into_iter().enumerate().map(entry).collect();
        tokio::spawn(
            sqs.send_message_batch()
                .queue_url(url)
                .set_entries(Some(entries))
                .send(),
        )
    });
    sending
        .buffer_unordered(requests)
        .for_each(async |sent| _ = sent.unwrap().unwrap())
        .await;
}
