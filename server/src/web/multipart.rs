//! Reads a multipart form in bounded memory. The parser alone keeps all that it has been given and not yet made
//! sense of, such as a preamble or headers that never end.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, Multipart, Request},
};
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use nixie_domain::Problem;

/// The parser reads one chunk ahead each time that it is asked, so a form's short fields add to this too.
const MAX_UNPARSED_BYTES: usize = 8 << 20;
const SLICE_BYTES: usize = 64 << 10;

pub struct Form {
    parser: Multipart,
    unparsed: Arc<AtomicUsize>,
}

pub struct Part<'a> {
    pub name: String,
    pub chunks: BoxStream<'a, Result<Bytes, Problem>>,
}

impl Form {
    pub async fn of(request: Request) -> Result<Self, Problem> {
        let unparsed = Arc::new(AtomicUsize::new(0));
        let counter = unparsed.clone();
        let count = move |chunk: Result<Bytes, axum::Error>| match chunk {
            Ok(chunk) if counter.fetch_add(chunk.len(), Relaxed) < MAX_UNPARSED_BYTES => Ok(chunk),
            _ => Err(Problem::unreadable_form()),
        };
        let request = request.map(|body| Body::from_stream(body.into_data_stream().map(count)));
        let parser = Multipart::from_request(request, &()).await;
        let parser = parser.map_err(|_| Problem::unreadable_form())?;
        Ok(Self { parser, unparsed })
    }

    pub async fn next_part(&mut self) -> Result<Option<Part<'_>>, Problem> {
        let unparsed = self.unparsed.clone();
        let field = self.parser.next_field().await;
        let Some(field) = field.map_err(|_| Problem::unreadable_form())? else {
            return Ok(None);
        };
        let name = field.name().unwrap_or_default().to_owned();
        let chunks = field.map(move |chunk| -> Result<Bytes, Problem> {
            let chunk = chunk.map_err(|_| Problem::unreadable_form())?;
            unparsed.fetch_sub(chunk.len(), Relaxed);
            Ok(chunk)
        });
        let chunks = chunks.boxed();
        Ok(Some(Part { name, chunks }))
    }
}

/// A body that is in memory, as if it came from the network. The parser copies all that is ready at once.
pub fn in_slices(bytes: Bytes) -> Body {
    Body::from_stream(stream::unfold(bytes, |mut rest| async move {
        tokio::task::yield_now().await;
        let slice = rest.split_to(rest.len().min(SLICE_BYTES));
        (!slice.is_empty()).then_some((Ok::<_, Infallible>(slice), rest))
    }))
}
