//! A private Postgres server, reachable only through a Unix socket.

mod cluster;
mod installation;
mod server;

use std::{path::Path, sync::Arc};

use anyhow::Result;
use tokio::task::spawn_blocking;

use cluster::Cluster;
use server::Server;

/// Stops when dropped.
pub struct Postgres {
    // Declared first, so that it stops before its files are unlocked or removed.
    server: Option<Server>,
    cluster: Arc<Cluster>,
}

impl Postgres {
    /// Keeps its data in `dir` between runs, for one process at a time.
    pub async fn start(dir: &Path) -> Result<Postgres> {
        let dir = dir.to_owned();
        Self::serve(spawn_blocking(move || Cluster::durable(&dir)).await??).await
    }

    /// Gives up durability for speed, and leaves nothing behind.
    pub async fn temporary() -> Result<Postgres> {
        Self::serve(spawn_blocking(Cluster::temporary).await??).await
    }

    async fn serve(cluster: Cluster) -> Result<Postgres> {
        let mut postgres = Postgres {
            server: None,
            cluster: Arc::new(cluster),
        };
        postgres.restart().await?;
        Ok(postgres)
    }

    /// The superuser's address, in a form that both sqlx and psql accept.
    pub fn url(&self) -> String {
        self.cluster.url()
    }

    /// The address of the server that another process is running in `dir`, if there is one.
    pub fn url_in_use(dir: &Path) -> Option<String> {
        Cluster::url_in_use(dir)
    }

    /// Ends every connection and returns once the server has gone.
    pub async fn stop(&mut self) -> Result<()> {
        let server = self.server.take();
        Ok(spawn_blocking(|| drop(server)).await?)
    }

    /// Stops the server if it is running, and starts it again at the same URL.
    pub async fn restart(&mut self) -> Result<()> {
        self.stop().await?;
        let cluster = self.cluster.clone();
        self.server = Some(spawn_blocking(move || Server::start(&cluster)).await??);
        Ok(())
    }
}
