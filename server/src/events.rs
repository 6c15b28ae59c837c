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

use crate::gates::EVENT_STREAMS;

/// How long a stream can outlast its credential while nothing changes.
const RECHECK: Duration = Duration::from_secs(5);

/// Sends `changed` at the start and on every change, and `ended` once `current_actor` returns None.
/// The actor is read again for each event, because roles can change.
pub async fn stream<Checking>(
    engine: &Engine,
    actor: &Actor,
    current_actor: impl Fn() -> Checking + Clone + Send + 'static,
) -> Result<Response, Problem>
where
    Checking: Future<Output = Result<Option<Actor>, Problem>> + Send,
{
    let mut updates = engine.live().listen(actor).await?;
    updates.mark_changed();
    let permit = EVENT_STREAMS.enter().await?;
    let events = stream::unfold(Some(updates), move |updates| {
        let _held = &permit;
        let current_actor = current_actor.clone();
        async move {
            let mut updates = updates?;
            loop {
                let changed = timeout(RECHECK, updates.changed()).await.is_ok();
                let update = updates.borrow_and_update().clone();
                // A credential that cannot be checked ends the stream too. A browser then connects again.
                match (current_actor().await.ok()?, update) {
                    (None, _) => {
                        return Some((Ok(Event::default().event("ended").data("{}")), None));
                    }
                    (_, LiveState::Over) => return None,
                    (Some(actor), LiveState::Latest(pulse)) if changed => {
                        let event = Event::default()
                            .event("changed")
                            .json_data(pulse.seen_by(&actor))
                            .ok()?;
                        return Some((Ok::<_, Infallible>(event), Some(updates)));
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
