//! Uploads and downloads, which stream, for pages and the API alike.

use std::io;

use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use futures::{SinkExt, Stream, StreamExt, TryStreamExt, channel::mpsc};
use nixie_domain::{MAX_UPLOAD_BYTES, Problem};
use tokio_util::io::{StreamReader, SyncIoBridge};

use crate::{
    bodies::declared_length,
    connections::CUT_SHORT,
    gates::{DOWNLOADS, Permit, UPLOADS},
};

const TOO_LARGE: &str = "An upload holds at most 100 MiB.";

pub fn check_length(headers: &HeaderMap) -> Result<(), Problem> {
    if declared_length(headers) > Some(MAX_UPLOAD_BYTES) {
        Err(Problem::invalid(TOO_LARGE))
    } else {
        Ok(())
    }
}

/// Gives `read` the upload as a file to read on a blocking thread.
pub async fn upload<T, E, Reading>(
    file: impl Stream<Item = Result<Bytes, E>>,
    read: impl FnOnce(Box<dyn io::Read + Send>) -> Reading,
) -> Result<T, Problem>
where
    Reading: Future<Output = nixie_engine::Result<T>>,
{
    let _permit = UPLOADS.enter().await?;
    let (mut sender, receiver) = mpsc::channel(1);
    let mut size = 0;
    let chunks = file.map(move |chunk| {
        let chunk = chunk.map_err(|_| io::Error::other(CUT_SHORT))?;
        size += chunk.len();
        if size > MAX_UPLOAD_BYTES {
            Err(io::Error::other(TOO_LARGE))
        } else {
            Ok(chunk)
        }
    });
    // The reader hangs up at the first error, which ends this too.
    let feed = async move { _ = sender.send_all(&mut std::pin::pin!(chunks.map(Ok))).await };
    let (outcome, ()) = tokio::join!(
        read(Box::new(SyncIoBridge::new(StreamReader::new(receiver)))),
        feed
    );
    Ok(outcome?)
}

/// A turn to send a file. Take it before the export starts, so that a refused one is not on the audit trail.
pub struct Download(Permit);

impl Download {
    pub async fn begin() -> Result<Self, Problem> {
        DOWNLOADS.enter().await.map(Self)
    }

    /// To be saved under `name`, whose ending gives its type.
    pub fn of(
        self,
        name: &str,
        chunks: impl Stream<Item = nixie_engine::Result<impl Into<Bytes> + 'static>> + Send + 'static,
    ) -> Response {
        let media_type = match name.rsplit('.').next() {
            Some("csv") => "text/csv; charset=utf-8",
            Some("json") => "application/json",
            Some("zip") => "application/zip",
            _ => "application/jsonl",
        };
        let headers = [
            (header::CONTENT_TYPE, media_type.into()),
            (
                header::CONTENT_DISPOSITION,
                format!("attachment; filename=\"{name}\""),
            ),
        ];
        let Self(permit) = self;
        let chunks = chunks.map_err(move |error| {
            let _held = &permit;
            Problem::from(error)
        });
        (headers, Body::from_stream(chunks)).into_response()
    }
}
