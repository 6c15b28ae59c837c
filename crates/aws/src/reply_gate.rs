//! Reserves memory for a reply once its length is known, and before it is read. Until then TCP holds it back.

use std::{
    mem::replace,
    pin::{Pin, pin},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use aws_sdk_sqs::{
    config::{
        ConfigBag, Intercept, RuntimeComponents,
        interceptors::BeforeDeserializationInterceptorContextMut,
    },
    error::BoxError,
};
use aws_smithy_types::body::SdkBody;
use futures::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame};
use tokio::time::timeout;

use crate::Reservation;

/// Shorter than any call's deadline, and it leaves time to store the messages before they show again.
const PATIENCE: Duration = Duration::from_secs(5);
/// This much is read unasked, so that a short reply need not state its length.
const SHORT_BYTES: usize = 32 << 10;
/// Ten messages of 1 MiB, with their escapes.
const LONG_BYTES: usize = 12 << 20;

/// Holds the reply's reservation, or None if it found no room.
#[derive(Clone, Debug)]
pub struct ReplyGate(Arc<Mutex<Option<Reservation>>>);

/// A reply and the letters parsed from it, or later their sealed bytes and terms and a statement's copy of those.
fn memory_for(reply_bytes: usize) -> usize {
    // However short a message is, it gets a class, digests and facets.
    reply_bytes * 3 + (reply_bytes * 16).min(80 << 10)
}

impl ReplyGate {
    pub fn new(in_advance: Reservation) -> Self {
        Self(Arc::new(Mutex::new(Some(in_advance))))
    }

    pub fn take(&self) -> Option<Reservation> {
        self.slot().take()
    }

    fn slot(&self) -> MutexGuard<'_, Option<Reservation>> {
        self.0.lock().expect("nothing panics while it is held")
    }

    async fn read(self, body: SdkBody, stated: Option<usize>) -> Result<Frame<Bytes>, BoxError> {
        let mut body = pin!(body);
        let mut bytes = Vec::new();
        let is_whole = read_past(SHORT_BYTES, body.as_mut(), &mut bytes).await?;
        let length = match is_whole {
            true => bytes.len(),
            false => stated.unwrap_or(LONG_BYTES),
        };
        let needed = memory_for(length);
        let in_advance = self.take().filter(|held| held.bytes() >= needed);
        let reservation = match in_advance {
            Some(held) => held,
            None => timeout(PATIENCE, Reservation::of(needed)).await?,
        };
        *self.slot() = Some(reservation);
        if !is_whole {
            bytes.reserve_exact(length.min(LONG_BYTES).saturating_sub(bytes.len()));
            read_past(usize::MAX, body, &mut bytes).await?;
        }
        let used = (self.take()).map(|mut held| held.split(memory_for(bytes.len())));
        *self.slot() = used;
        Ok(Frame::data(bytes.into()))
    }
}

/// Reads until there are more than `limit` bytes, and tells whether the body ended first.
async fn read_past(
    limit: usize,
    mut body: Pin<&mut SdkBody>,
    bytes: &mut Vec<u8>,
) -> Result<bool, BoxError> {
    while bytes.len() <= limit {
        let Some(frame) = body.frame().await else {
            return Ok(true);
        };
        bytes.extend_from_slice(&frame?.into_data().unwrap_or_default());
    }
    Ok(false)
}

impl Intercept for ReplyGate {
    fn name(&self) -> &'static str {
        "ReplyGate"
    }

    /// This runs after the SDK has put its check for stalled streams on the body, so a wait here is no stall.
    fn modify_before_deserialization(
        &self,
        context: &mut BeforeDeserializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let response = context.response_mut();
        let stated = response.headers().get("content-length");
        let stated = stated.and_then(|length| length.parse::<u32>().ok());
        let body = replace(response.body_mut(), SdkBody::taken());
        let read = self.clone().read(body, stated.map(|bytes| bytes as usize));
        *response.body_mut() = SdkBody::from_body_1_x(StreamBody::new(stream::once(read)));
        Ok(())
    }
}
