//! Pooled connections pass through this process on their way to Postgres, so that a silent one can be cut.
//!
//! sqlx has no deadline for a read, and lends out no socket. Cutting the connection gives whoever waits on it an
//! ordinary I/O error, wherever that is. The bytes are only copied, so TLS is still between sqlx and Postgres.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use sqlx::postgres::PgConnectOptions;
use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpStream, UnixListener, UnixStream},
    sync::watch,
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::{
    link::{Link, Turn},
    watchdog::Watchdog,
};

const BUFFER_BYTES: usize = 64 << 10;
const RETRY_EVERY: Duration = Duration::from_millis(100);

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Relay {
    /// They lead to this relay.
    pub options: PgConnectOptions,
    pub direct: PgConnectOptions,
    pub watchdog: Arc<Watchdog>,
    newest: watch::Receiver<Arc<Link>>,
    _accepting: AbortOnDropHandle<()>,
    _folder: Option<TempDir>,
}

impl Relay {
    /// `direct` is what `url` says.
    pub fn start(url: &str, direct: PgConnectOptions) -> io::Result<Self> {
        // Linux has sockets without a file, so a container needs no folder that it can write in.
        let folder = (!cfg!(target_os = "linux"))
            .then(TempDir::new)
            .transpose()?;
        let place = match &folder {
            Some(folder) => folder.path().to_owned(),
            None => PathBuf::from(format!("\0nixie-{:016x}", fastrand::u64(..))),
        };
        let listener = UnixListener::bind(socket_in(&place, direct.get_port()))?;
        let watchdog = Arc::new(Watchdog::new(direct.clone()));
        let (announce, newest) = watch::channel(Arc::new(Link::new()));
        let accepting = accept(
            listener,
            Address::of(url, &direct),
            watchdog.clone(),
            announce,
        );
        Ok(Self {
            options: direct.clone().socket(place),
            direct,
            watchdog,
            newest,
            _accepting: AbortOnDropHandle::new(tokio::spawn(accepting)),
            _folder: folder,
        })
    }

    /// That of the connection being set up. There is only one, since the next waits until it is introduced.
    pub fn newest(&self) -> Arc<Link> {
        self.newest.borrow().clone()
    }
}

fn socket_in(folder: &Path, port: u16) -> PathBuf {
    folder.join(format!(".s.PGSQL.{port}"))
}

#[derive(Clone)]
enum Address {
    Socket(PathBuf),
    Tcp(String, u16),
}

impl Address {
    fn of(url: &str, options: &PgConnectOptions) -> Self {
        let (host, port) = (options.get_host(), options.get_port());
        match options.get_socket() {
            Some(folder) => Self::Socket(socket_in(folder, port)),
            None if host.starts_with('/') => Self::Socket(socket_in(Path::new(host), port)),
            None => {
                let named = || host.trim_matches(['[', ']']).to_owned();
                Self::Tcp(hostaddr(url).unwrap_or_else(named), port)
            }
        }
    }

    async fn connect(&self) -> io::Result<(Reader, Writer)> {
        match self {
            Self::Socket(path) => {
                let (reader, writer) = UnixStream::connect(path).await?.into_split();
                Ok((Box::new(reader) as Reader, Box::new(writer) as Writer))
            }
            Self::Tcp(host, port) => {
                let stream = TcpStream::connect((host.as_str(), *port)).await?;
                stream.set_nodelay(true)?;
                let (reader, writer) = stream.into_split();
                Ok((Box::new(reader) as Reader, Box::new(writer) as Writer))
            }
        }
    }

    /// Waits out a restart of Postgres, as a pool does when it is refused.
    async fn connect_when_up(&self) -> io::Result<(Reader, Writer)> {
        loop {
            match self.connect().await {
                Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => {}
                connected => return connected,
            }
            sleep(RETRY_EVERY).await;
        }
    }
}

/// sqlx takes this setting over the host's name, but does not give it back.
fn hostaddr(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let given = url.query_pairs().find(|(name, _)| name == "hostaddr");
    given
        .map(|(_, address)| address.into_owned())
        .or_else(|| std::env::var("PGHOSTADDR").ok())
        .filter(|address| !address.is_empty())
}

async fn accept(
    listener: UnixListener,
    postgres: Address,
    watchdog: Arc<Watchdog>,
    announce: watch::Sender<Arc<Link>>,
) {
    let own = i32::try_from(std::process::id()).ok();
    loop {
        let client = match listener.accept().await {
            Ok((client, _)) => client,
            Err(error) => {
                tracing::warn!(%error, "cannot connect to Postgres");
                sleep(RETRY_EVERY).await;
                continue;
            }
        };
        // No other process may reach Postgres as this one.
        if !client.peer_cred().is_ok_and(|peer| peer.pid() == own) {
            continue;
        }
        let link = Arc::new(Link::new());
        announce.send_replace(link.clone());
        tokio::spawn(carry(
            client,
            postgres.clone(),
            link.clone(),
            watchdog.clone(),
        ));
        link.introduced.cancelled().await;
    }
}

async fn carry(
    mut client: UnixStream,
    postgres: Address,
    link: Arc<Link>,
    watchdog: Arc<Watchdog>,
) {
    let introducing = link.introduced.clone().drop_guard();
    let mut greeting = Vec::new();
    let hung_up = async { while let Ok(1..) = client.read_buf(&mut greeting).await {} };
    let connected = tokio::select! {
        () = hung_up => return,
        connected = postgres.connect_when_up() => connected,
    };
    let (from_postgres, to_postgres) = match connected {
        Ok(halves) => halves,
        Err(error) => {
            tracing::warn!(%error, "cannot connect to Postgres");
            return;
        }
    };
    let (from_client, to_client) = client.into_split();
    let from_client = AsyncReadExt::chain(io::Cursor::new(greeting), from_client);
    let asking = async {
        let turns = [Turn::Asked; 2];
        _ = copy(Box::new(from_client), to_postgres, &link, turns).await;
        drop(introducing);
        // Closing is a question too, which Postgres answers by closing.
        link.note(Turn::Asked);
        std::future::pending::<()>().await;
    };
    let turns = [Turn::Delivering, Turn::Answered];
    tokio::select! {
        () = asking => {}
        _ = copy(from_postgres, Box::new(to_client), &link, turns) => return,
        () = watchdog.until_silent(&link) => {}
    }
    tracing::warn!("a connection to Postgres went silent, and was closed");
    watchdog.terminate(&link).await;
}

/// Dropping the writer passes the end of the stream on.
async fn copy(mut from: Reader, mut to: Writer, link: &Link, turns: [Turn; 2]) -> io::Result<()> {
    let mut buffer = Vec::with_capacity(BUFFER_BYTES);
    while from.read_buf(&mut buffer).await? > 0 {
        link.note(turns[0]);
        to.write_all(&buffer).await?;
        link.note(turns[1]);
        buffer.clear();
    }
    Ok(())
}
