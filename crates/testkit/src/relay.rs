//! A TCP relay on a loopback port, whose connections can go silent as they do behind a broken NAT or proxy.

use std::{
    net::SocketAddr,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    io::{self, AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream, UnixStream},
    task::JoinSet,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use url::Url;

/// How long a server takes to notice that a silent client has gone, as if by TCP keepalive.
const LINGER: Duration = Duration::from_mins(1);

#[derive(Clone)]
enum Server {
    Socket(PathBuf),
    Tcp(SocketAddr),
}

pub struct Relays {
    pub postgres: Relay,
    pub aws: Relay,
}

pub struct Relay {
    /// The server's URL, by way of this relay.
    pub url: String,
    silence: Arc<Mutex<CancellationToken>>,
    _accepting: AbortOnDropHandle<()>,
}

impl Relay {
    pub(crate) async fn to_postgres(url: &str) -> Self {
        let mut url = Url::parse(url).unwrap();
        let (_, folder) = url.query_pairs().find(|(name, _)| name == "host").unwrap();
        let socket = format!("{folder}/.s.PGSQL.{}", url.port().unwrap());
        url.set_query(None);
        Self::start(url, Server::Socket(socket.into())).await
    }

    pub(crate) async fn to_http(url: &str) -> Self {
        let url = Url::parse(url).unwrap();
        let address = url.socket_addrs(|| None).unwrap()[0];
        Self::start(url, Server::Tcp(address)).await
    }

    async fn start(mut url: Url, server: Server) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(port)).unwrap();
        let silence = Arc::<Mutex<CancellationToken>>::default();
        let current = silence.clone();
        let accepting = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                let (client, _) = listener.accept().await.unwrap();
                let silence = current.lock().unwrap().clone();
                connections.spawn(connect(client, server.clone(), silence));
                while connections.try_join_next().is_some() {}
            }
        });
        Self {
            url: url.as_str().trim_end_matches('/').into(),
            silence,
            _accepting: AbortOnDropHandle::new(accepting),
        }
    }

    /// They go on acknowledging what they are sent, and pass nothing on. New connections work.
    pub fn silence_open_connections(&self) {
        std::mem::take(&mut *self.silence.lock().unwrap()).cancel();
    }
}

async fn connect(client: TcpStream, server: Server, silence: CancellationToken) -> io::Result<()> {
    client.set_nodelay(true)?;
    match server {
        Server::Socket(path) => carry(client, UnixStream::connect(path).await?, silence).await,
        Server::Tcp(address) => {
            let server = TcpStream::connect(address).await?;
            server.set_nodelay(true)?;
            carry(client, server, silence).await;
        }
    }
    Ok(())
}

async fn carry(
    mut client: TcpStream,
    mut server: impl AsyncRead + AsyncWrite + Unpin,
    silence: CancellationToken,
) {
    tokio::select! {
        biased;
        () = silence.cancelled() => {}
        _ = io::copy_bidirectional(&mut client, &mut server) => return,
    }
    let client_gone = async {
        _ = io::copy(&mut client, &mut io::sink()).await;
        tokio::time::sleep(LINGER).await;
    };
    let swallowing = async {
        _ = io::copy(&mut server, &mut io::sink()).await;
        std::future::pending::<()>().await;
    };
    tokio::select! {
        () = client_gone => {}
        () = swallowing => {}
    }
}
