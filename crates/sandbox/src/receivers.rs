//! Loopback servers that take alerts, and keep what they were sent.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU16, Ordering::Relaxed},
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

/// Takes any mail, over SMTP without TLS.
pub struct MailServer {
    url: String,
    mail: Arc<Mutex<Vec<Mail>>>,
    _server: AbortOnDropHandle<()>,
}

#[derive(Clone, Debug, Default)]
pub struct Mail {
    /// The envelope's.
    pub recipients: Vec<String>,
    pub text: String,
}

impl MailServer {
    pub async fn start() -> Result<Self> {
        let ((listener, address), mail) =
            (loopback::bind().await?, Arc::<Mutex<Vec<_>>>::default());
        let inbox = mail.clone();
        let server = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream, inbox.clone()));
            }
        });
        Ok(Self {
            url: format!("smtp://{address}"),
            mail,
            _server: AbortOnDropHandle::new(server),
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn mail(&self) -> Vec<Mail> {
        lock(&self.mail).clone()
    }
}

async fn converse(stream: TcpStream, inbox: Arc<Mutex<Vec<Mail>>>) -> Result<()> {
    let (reader, mut writer) = stream.into_split();
    let (mut lines, mut mail) = (BufReader::new(reader).lines(), Mail::default());
    writer.write_all(b"220 ready\r\n").await?;
    while let Some(line) = lines.next_line().await? {
        mail.recipients.extend(
            line.strip_prefix("RCPT TO:")
                .map(|address| address.trim_matches(['<', '>']).into()),
        );
        if line == "DATA" {
            writer.write_all(b"354 go on\r\n").await?;
            while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                mail.text += &(line + "\n");
            }
            lock(&inbox).push(std::mem::take(&mut mail));
        }
        writer
            .write_all(if line == "QUIT" {
                b"221 bye\r\n"
            } else {
                b"250 ok\r\n"
            })
            .await?;
    }
    Ok(())
}
