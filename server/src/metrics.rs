//! `/metrics`, in Prometheus's text format.

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::get,
};
use nixie_domain::{IntakeState, MessageState};
use nixie_engine::{Engine, Error, MetricValues, WorkerHealth};
use prometheus::{GaugeVec, IntCounterVec, Opts, Registry, TEXT_FORMAT, TextEncoder};

use crate::api::{ApiError, bearer};

/// For the public listener: a token sees its own queues.
pub fn guarded(engine: &Engine) -> Router {
    Router::new()
        .route("/metrics", get(scrape_with_token))
        .with_state(engine.clone())
}

/// For `metrics_listen`.
pub fn open(engine: &Engine) -> Router {
    Router::new()
        .route("/metrics", get(scrape))
        .with_state(engine.clone())
}

async fn scrape(State(engine): State<Engine>) -> Response {
    exposition(engine.metrics().of_every_queue().await)
}

async fn scrape_with_token(
    State(engine): State<Engine>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let token = bearer(&headers)?;
    let figures = match engine.people().actor_of_token(token).await {
        Ok(actor) => engine.metrics().for_actor(&actor).await,
        Err(error) => Err(error),
    };
    match figures {
        Err(Error::Refused(problem)) => Err(ApiError(problem)),
        figures => Ok(exposition(figures)),
    }
}

/// It answers while Postgres is down too, to say so. No token can be checked then, and nothing is named.
fn exposition(figures: Result<MetricValues, Error>) -> Response {
    let gauges = Gauges::default();
    gauges.add("build_info", "The running version.", &["version"])(
        &[env!("CARGO_PKG_VERSION")],
        1.0,
    );
    gauges.add("database_up", "Whether Postgres answered.", &[])(&[], figures.is_ok().into());
    match figures {
        Ok(figures) => gauges.add_figures(&figures),
        Err(error) => tracing::warn!(%error, "cannot read metrics"),
    }
    let text = TextEncoder::new()
        .encode_to_string(&gauges.0.gather())
        .expect("gauges encode");
    ([(CONTENT_TYPE, TEXT_FORMAT)], text).into_response()
}

#[derive(Default)]
struct Gauges(Registry);

impl Gauges {
    /// Registers a gauge, and returns a function that sets it for given label values.
    fn add(&self, name: &str, help: &str, labels: &[&str]) -> impl Fn(&[&str], f64) + use<> {
        let gauge = GaugeVec::new(Opts::new(name, help).namespace("nixie"), labels)
            .expect("its names are valid");
        self.0
            .register(Box::new(gauge.clone()))
            .expect("its name is new");
        move |values, value| gauge.with_label_values(values).set(value)
    }

    fn add_workers(&self, workers: &[WorkerHealth]) {
        let labels = ["worker", "queue"];
        let up = self.add(
            "worker_up",
            "0 from when a worker of this process stalls or panics until it makes progress again.",
            &labels,
        );
        let restarts = Opts::new(
            "worker_restarts_total",
            "How often this process has restarted a worker.",
        );
        let restarts =
            IntCounterVec::new(restarts.namespace("nixie"), &labels).expect("its names are valid");
        self.0
            .register(Box::new(restarts.clone()))
            .expect("its name is new");
        for worker in workers {
            let values = [worker.name, worker.queue.as_deref().unwrap_or_default()];
            up(&values, worker.is_up.into());
            restarts
                .with_label_values(&values)
                .inc_by(worker.restarts.into());
        }
    }

    fn add_figures(&self, figures: &MetricValues) {
        self.add_workers(&figures.workers);
        let messages = self.add("messages", "Stored messages.", &["queue", "state"]);
        let oldest = self.add(
            "oldest_parked_age_seconds",
            "How long the oldest parked message has waited, or 0.",
            &["queue"],
        );
        let up = self.add(
            "intake_up",
            "Whether the queue is being polled without trouble.",
            &["queue"],
        );
        let partial = self.add(
            "intake_partial",
            "Whether the last sweep saw only some of the queue.",
            &["queue"],
        );
        let polled = self.add(
            "intake_last_poll_timestamp_seconds",
            "When a process last tried to poll the queue.",
            &["queue"],
        );
        let replays = self.add(
            "replays",
            "Replays that have not ended.",
            &["queue", "state"],
        );
        let firing = self.add(
            "alerts_firing",
            "Alerts that have not resolved.",
            &["queue"],
        );
        let failing = self.add(
            "alert_deliveries_failing",
            "Alerts that a route has failed to take, and that are tried again.",
            &["route"],
        );
        for each in &figures.queues {
            let (name, intake) = (each.queue.name.as_str(), &each.queue.intake);
            for &state in MessageState::ALL {
                messages(&[name, state.into()], each.queue.counts.of(state) as f64);
            }
            for (state, count) in each.replays {
                replays(&[name, state.into()], count as f64);
            }
            oldest(&[name], each.oldest_parked_seconds);
            up(&[name], (intake.state == IntakeState::Watching).into());
            partial(&[name], intake.partial.into());
            polled(&[name], intake.checked_at.0.unix_timestamp() as f64);
            firing(&[name], each.alerts_firing as f64);
        }
        for route in &figures.routes {
            failing(&[&route.name], route.failing as f64);
        }
    }
}
