//! Whether Nixie is waiting for a connection's client, and for how long.

use std::{
    io,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::body::{Body, HttpBody};
use futures::{StreamExt, stream};
use tokio::time::timeout;

/// How far a body may fall behind its least rate.
const MAX_LAG: Duration = Duration::from_secs(30);
const LEAST_BYTES_PER_SECOND: f64 = 8192.0;

pub const CUT_SHORT: &str =
    "The request was cut short, stalled for 30 seconds, or came at less than 8 KiB a second.";

pub struct Peer {
    /// Since when the client has been awaited, and how late it was already. None while it is Nixie's turn.
    awaited: Mutex<Option<(Instant, Duration)>>,
}

impl Default for Peer {
    fn default() -> Self {
        Self {
            awaited: Mutex::new(Some((Instant::now(), Duration::ZERO))),
        }
    }
}

impl Peer {
    pub fn lateness(&self) -> Duration {
        let awaited = *self.awaited.lock().expect("no holder panics");
        awaited.map_or(Duration::ZERO, |(since, lag)| since.elapsed() + lag)
    }

    fn start_waiting(&self, lag: Duration) {
        *self.awaited.lock().expect("no holder panics") = Some((Instant::now(), lag));
    }

    fn stop_waiting(&self) {
        *self.awaited.lock().expect("no holder panics") = None;
    }

    pub fn answering(self: Arc<Self>) -> Answering {
        self.stop_waiting();
        Answering(self)
    }

    /// The same body, which fails if it stalls or trickles. Time in which nobody reads it does not count.
    pub fn paced(self: Arc<Self>, body: Body) -> Body {
        if body.is_end_stream() {
            return body;
        }
        let start = (self, body.into_data_stream(), Duration::ZERO);
        let chunks = stream::try_unfold(start, |(peer, mut chunks, lag)| async move {
            peer.start_waiting(lag);
            let next = timeout(MAX_LAG.saturating_sub(lag), chunks.next()).await;
            let lag = peer.lateness().min(MAX_LAG);
            peer.stop_waiting();
            match next {
                Ok(Some(Ok(chunk))) => {
                    let earned = chunk.len() as f64 / LEAST_BYTES_PER_SECOND;
                    let lag = lag.saturating_sub(Duration::from_secs_f64(earned));
                    Ok(Some((chunk, (peer, chunks, lag))))
                }
                Ok(None) => Ok(None),
                Ok(Some(Err(_))) | Err(_) => Err(io::Error::other(CUT_SHORT)),
            }
        });
        Body::from_stream(chunks)
    }
}

/// Once it is dropped, the client's next request is awaited.
pub struct Answering(Arc<Peer>);

impl Drop for Answering {
    fn drop(&mut self) {
        self.0.start_waiting(Duration::ZERO);
    }
}
