//! What a running Nixie needs: a log, a listener, its workers, and a signal that says to finish.

use std::net::SocketAddr;

use anyhow::Result;
use nixie_engine::{Engine, Workers};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::{usage_error, web};

/// One JSON object a line, on standard error. `RUST_LOG` overrides `level`.
pub fn start_log(level: &str) {
    let filter =
        EnvFilter::try_from_default_env().unwrap_or_else(|_| format!("warn,nixie={level}").into());
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_span_list(false)
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .init();
}

/// Cancelled by SIGTERM or Ctrl-C.
pub fn stop_signal() -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signal, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}

pub async fn listen(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|cause| {
        usage_error(format!(
            "cannot listen on {address} ({cause}); choose another address"
        ))
    })
}

/// Runs the workers until `stop`.
pub async fn work(engine: &Engine, workers: Workers, stop: &CancellationToken) {
    let cleanup = stop.run_until_cancelled(web::delete_expired_sessions(engine.database()));
    tokio::join!(workers.run(stop.clone()), cleanup);
}
