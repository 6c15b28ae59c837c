//! A running Nixie: HTTP and workers, until a signal says to finish.

use std::{net::SocketAddr, time::Duration};

use anyhow::Result;
use axum::Router;
use futures::future::try_join_all;
use nixie_engine::{Engine, Workers};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::{usage_error, web};

/// How long open requests may take after a signal. Workers always finish.
const DRAIN: Duration = Duration::from_secs(10);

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
    let mut servers = vec![];
    for (listener, site) in sites {
        tracing::info!(address = %listener.local_addr()?, "listening");
        servers.push(
            // Given the router itself, axum would build all of its routes anew for each connection.
            axum::serve(listener, site.into_make_service())
                .with_graceful_shutdown(stop.clone().cancelled_owned())
                .into_future(),
        );
    }
    let http = async {
        let drained = async {
            stop.cancelled().await;
            tokio::time::sleep(DRAIN).await;
        };
        tokio::select! {
            served = try_join_all(servers) => served.map(drop),
            () = drained => Ok(()),
        }
    };
    let cleanup = stop.run_until_cancelled(web::delete_expired_sessions(engine.database()));
    let (served, (), _) = tokio::join!(http, workers.run(stop.clone()), cleanup);
    tracing::info!("stopped");
    Ok(served?)
}
