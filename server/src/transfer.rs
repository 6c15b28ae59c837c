//! Uploads and downloads, which stream, for pages and the API alike.

use std::io;

use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use futures::{SinkExt, Stream, StreamExt, TryStreamExt, channel::mpsc};
use nixie_domain::{Actor, KeyList, KeyListOptions, MAX_UPLOAD_BYTES, Problem, Selection};
use nixie_engine::Engine;
use tokio_util::io::{StreamReader, SyncIoBridge};

const TOO_LARGE: &str = "An upload holds at most 100 MiB.";

pub fn check_length(headers: &HeaderMap) -> Result<(), Problem> {
    let length = headers
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if length > Some(MAX_UPLOAD_BYTES) {
        Err(Problem::invalid(TOO_LARGE))
    } else {
        Ok(())
    }
}

pub async fn upload_keys<E>(
    engine: &Engine,
    actor: &Actor,
    options: &KeyListOptions,
    file: impl Stream<Item = Result<Bytes, E>>,
) -> Result<KeyList, Problem> {
    let (mut sender, receiver) = mpsc::channel(1);
    let mut size = 0;
    let chunks = file.map(move |chunk| {
        let chunk = chunk.map_err(|_| io::Error::other("The upload was cut short."))?;
        size += chunk.len();
        if size > MAX_UPLOAD_BYTES {
            Err(io::Error::other(TOO_LARGE))
        } else {
            Ok(chunk)
        }
    });
    // The reader hangs up at the first error, which ends this too.
    let feed = async move { _ = sender.send_all(&mut std::pin::pin!(chunks.map(Ok))).await };
    let (list, ()) = tokio::join!(
        engine.add_key_list(
            actor,
            options,
            SyncIoBridge::new(StreamReader::new(receiver))
        ),
        feed
    );
    Ok(list?)
}

pub async fn export(
    engine: &Engine,
    actor: &Actor,
    selection: &Selection,
) -> Result<Response, Problem> {
    let lines = engine
        .export(actor, selection)
        .await?
        .map_err(Problem::from);
    let headers = [
        (header::CONTENT_TYPE, "application/jsonl"),
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"messages.jsonl\"",
        ),
    ];
    Ok((headers, Body::from_stream(lines)).into_response())
}
