//! Server-sent events, for pages and the API alike.

use std::{convert::Infallible, time::Duration};

use axum::response::{
    IntoResponse, Response, Sse,
    sse::{Event, KeepAlive},
};
use futures::stream;
use nixie_domain::{Actor, Problem};
use nixie_engine::{Engine, LiveState};
use tokio::time::timeout;

/// How long a stream can outlast its credential while nothing changes.
const RECHECK: Duration = Duration::from_secs(5);

/// Sends `changed` at the start and on every change, and `ended` once `listener` gives nobody. Their roles can change meanwhile.
pub async fn stream<Checking>(
    engine: &Engine,
    actor: &Actor,
    listener: impl Fn() -> Checking + Clone + Send + 'static,
) -> Result<Response, Problem>
where
    Checking: Future<Output = Result<Option<Actor>, Problem>> + Send,
{
    let mut beats = engine.live().listen(actor).await?;
    beats.mark_changed();
    let events = stream::unfold(Some(beats), move |beats| {
        let listener = listener.clone();
        async move {
            let mut beats = beats?;
            loop {
                let changed = timeout(RECHECK, beats.changed()).await.is_ok();
                let beat = beats.borrow_and_update().clone();
                // A credential that cannot be checked ends the stream too. A browser then connects again.
                match (listener().await.ok()?, beat) {
                    (None, _) => {
                        return Some((Ok(Event::default().event("ended").data("{}")), None));
                    }
                    (_, LiveState::Over) => return None,
                    (Some(actor), LiveState::Latest(pulse)) if changed => {
                        let event = Event::default()
                            .event("changed")
                            .json_data(pulse.seen_by(&actor))
                            .ok()?;
                        return Some((Ok::<_, Infallible>(event), Some(beats)));
                    }
                    _ => {}
                }
            }
        }
    });
    // The header keeps nginx from holding events back.
    Ok((
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::default()),
    )
        .into_response())
}
