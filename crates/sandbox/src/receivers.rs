//! Loopback servers that take alerts and mail, and keep what they were sent.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU16, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::Result;
use http::{HeaderMap, Request, Response, header::LOCATION};
use http_body_util::{BodyExt, Full};
use hyper::{
    body::{Bytes, Incoming},
    service::service_fn,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};
use tokio_util::task::AbortOnDropHandle;

use crate::{cloud::lock, loopback};

/// Takes any HTTP request.
pub struct Receiver {
    url: String,
    status: Arc<AtomicU16>,
    posted: Arc<Mutex<Vec<Posted>>>,
    _server: AbortOnDropHandle<()>,
}

#[derive(Clone, Debug)]
pub struct Posted {
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
    /// What it was answered.
    pub status: u16,
}

impl Receiver {
    pub async fn start() -> Result<Self> {
        let (status, posted) = (
            Arc::new(AtomicU16::new(200)),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let shared = (status.clone(), posted.clone());
        let service = service_fn(move |request: Request<Incoming>| {
            let (status, posted) = (shared.0.load(Relaxed), shared.1.clone());
            async move {
                let (head, body) = request.into_parts();
                let body = String::from_utf8(body.collect().await?.to_bytes().into())?;
                lock(&posted).push(Posted {
                    path: head.uri.path().into(),
                    headers: head.headers,
                    body,
                    status,
                });
                anyhow::Ok(
                    Response::builder()
                        .status(status)
                        .header(LOCATION, "/elsewhere")
                        .body(Full::<Bytes>::default())?,
                )
            }
        });
        let (listener, address) = loopback::bind().await?;
        Ok(Self {
            url: format!("http://{address}"),
            status,
            posted,
            _server: loopback::serve(listener, service),
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// A redirect leads to `/elsewhere`.
    pub fn answer_with(&self, status: u16) {
        self.status.store(status, Relaxed);
    }

    pub fn posted(&self) -> Vec<Posted> {
        lock(&self.posted).clone()
    }
}

/// Takes mail over SMTP without TLS.
pub struct MailServer {
    url: String,
    state: Arc<Mutex<MailState>>,
    _server: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct MailState {
    taken: Vec<Mail>,
    /// The reply to each address that does not get 250.
    replies: HashMap<String, u16>,
    delay: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct Mail {
    /// Those of the envelope that were accepted.
    pub recipients: Vec<String>,
    pub text: String,
}

impl MailServer {
    pub async fn start() -> Result<Self> {
        let (listener, address) = loopback::bind().await?;
        let state = Arc::<Mutex<MailState>>::default();
        let shared = state.clone();
        let server = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream, shared.clone()));
            }
        });
        Ok(Self {
            url: format!("smtp://{address}"),
            state,
            _server: AbortOnDropHandle::new(server),
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// 450 refuses the address for now, 550 for good, and 250 accepts it again.
    pub fn answer_address_with(&self, address: &str, code: u16) {
        lock(&self.state).replies.insert(address.into(), code);
    }

    /// Waits this long before it says that it has taken a mail.
    pub fn slow_down(&self, delay: Duration) {
        lock(&self.state).delay = delay;
    }

    pub fn mail(&self) -> Vec<Mail> {
        lock(&self.state).taken.clone()
    }
}

async fn converse(stream: TcpStream, state: Arc<Mutex<MailState>>) -> Result<()> {
    let (reader, mut writer) = stream.into_split();
    let (mut lines, mut mail) = (BufReader::new(reader).lines(), Mail::default());
    writer.write_all(b"220 ready\r\n").await?;
    while let Some(line) = lines.next_line().await? {
        let mut code: u16 = if line == "QUIT" { 221 } else { 250 };
        if let Some(address) = line.strip_prefix("RCPT TO:") {
            let address = address.trim_matches(['<', '>']);
            code = lock(&state).replies.get(address).copied().unwrap_or(250);
            if code == 250 {
                mail.recipients.push(address.into());
            }
        } else if line == "DATA" {
            writer.write_all(b"354 go on\r\n").await?;
            while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                mail.text += &(line + "\n");
            }
            lock(&state).taken.push(std::mem::take(&mut mail));
            let delay = lock(&state).delay;
            tokio::time::sleep(delay).await;
        }
        let reply = format!("{code} {}\r\n", if code < 400 { "ok" } else { "refused" });
        writer.write_all(reply.as_bytes()).await?;
    }
    Ok(())
}
