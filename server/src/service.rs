//! A running Nixie: HTTP and workers, until a signal says to finish.

use std::net::SocketAddr;

use anyhow::Result;
use axum::Router;
use nixie_engine::{Engine, Workers};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::{connections, usage_error, web};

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

pub async fn run(
    engine: Engine,
    workers: Workers,
    sites: Vec<(TcpListener, Router)>,
    stop: CancellationToken,
) -> Result<()> {
    for (listener, _) in &sites {
        tracing::info!(address = %listener.local_addr()?, "listening");
    }
    let http = connections::serve(sites, stop.clone());
    let cleanup = stop.run_until_cancelled(web::delete_expired_sessions(engine.database()));
    tokio::join!(http, workers.run(stop.clone()), cleanup);
    tracing::info!("stopped");
    Ok(())
}
