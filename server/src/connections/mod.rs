//! Accepts connections, and bounds how many there are and how long a client may keep one waiting.

mod peer;
mod socket;

use std::{convert::Infallible, future::pending, pin::pin, sync::Arc, time::Duration};

use axum::{Router, body::Body, extract::Request, response::Response, serve::Listener};
use futures::{
    StreamExt,
    future::join_all,
    stream::{self, BoxStream},
};
use http_body_util::BodyExt;
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

pub use self::peer::CUT_SHORT;
use self::{peer::Peer, socket::Socket};

/// On all listeners together. It leaves half of the usual 1,024 open files to Postgres and AWS.
const MAX_CONNECTIONS: usize = 512;
/// Room for the longest address that hyper takes, 64 KiB, and the headers.
const MAX_HEAD_BYTES: usize = 96 << 10;
const FIRST_HEAD_TIMEOUT: Duration = Duration::from_secs(30);
/// From one answer to the end of the next request's headers. It outlasts the 60 s for which load balancers reuse a
/// connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(75);
/// How late a client must be to lose its place to a new one.
const GRACE: Duration = Duration::from_secs(1);
const LOOK_FOR_ROOM_EVERY: Duration = Duration::from_millis(20);
/// How long open requests may take after `stop`.
const DRAIN: Duration = Duration::from_secs(10);

/// Dropping it closes the connection.
struct Connection {
    peer: Arc<Peer>,
    task: AbortOnDropHandle<()>,
}

pub async fn serve(sites: Vec<(TcpListener, Router)>, stop: CancellationToken) {
    let mut open = vec![];
    let accepting = async {
        let mut arrivals = stream::select_all(sites.into_iter().map(arrivals_at));
        while let Some((socket, site)) = arrivals.next().await {
            make_room(&mut open).await;
            let peer = Arc::new(Peer::default());
            let task = tokio::spawn(converse(socket, site, peer.clone(), stop.clone()));
            let task = AbortOnDropHandle::new(task);
            open.push(Connection { peer, task });
        }
    };
    stop.run_until_cancelled(accepting).await;
    _ = timeout(DRAIN, join_all(open.into_iter().map(|each| each.task))).await;
}

fn arrivals_at((listener, site): (TcpListener, Router)) -> BoxStream<'static, (TcpStream, Router)> {
    // This builds the routes once, and every clone shares them.
    let site: Router = site.with_state(());
    let sockets = stream::unfold(listener, |mut listener| async move {
        let (socket, _) = Listener::accept(&mut listener).await;
        Some((socket, listener))
    });
    sockets.map(move |socket| (socket, site.clone())).boxed()
}

/// Closes the connection whose client is latest, so that holding many keeps nobody out.
async fn make_room(open: &mut Vec<Connection>) {
    loop {
        open.retain(|each| !each.task.is_finished());
        if open.len() < MAX_CONNECTIONS {
            return;
        }
        let lateness = open.iter().map(|each| each.peer.lateness());
        match lateness.zip(0_usize..).max() {
            Some((late, index)) if late >= GRACE => drop(open.swap_remove(index)),
            _ => sleep(LOOK_FOR_ROOM_EVERY).await,
        }
    }
}

async fn converse(socket: TcpStream, site: Router, peer: Arc<Peer>, stop: CancellationToken) {
    let asked = CancellationToken::new();
    let service = service_fn({
        let asked = asked.clone();
        move |request: Request<Incoming>| {
            asked.cancel();
            answer(site.clone(), peer.clone(), request)
        }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(Socket::new(socket)), service);
    let mut connection = pin!(connection);
    let never_asked = async {
        if timeout(FIRST_HEAD_TIMEOUT, asked.cancelled()).await.is_ok() {
            pending::<()>().await;
        }
    };
    tokio::select! {
        _ = connection.as_mut() => return,
        () = never_asked => return,
        () = stop.cancelled() => {}
    }
    connection.as_mut().graceful_shutdown();
    _ = connection.await;
}

async fn answer(
    site: Router,
    peer: Arc<Peer>,
    request: Request<Incoming>,
) -> Result<Response, Infallible> {
    let answering = peer.clone().answering();
    let request: Request = request.map(|body| peer.paced(Body::new(body)));
    let site = TowerToHyperService::new(site);
    let response: Response = site.call(request).await?;
    // The answer lasts as long as its body. Unlike a stream, `map_err` keeps the body's length.
    Ok(response.map(|body| {
        Body::new(body.map_err(move |error| {
            let _held = &answering;
            error
        }))
    }))
}
