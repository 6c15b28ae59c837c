//! Calls and replies in SQS's JSON protocol.

use std::net::IpAddr;

use anyhow::{Context, Result};
use http::{HeaderMap, Request, Response, StatusCode, Uri, header};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::{Value, json};

pub type Reply = Response<Full<Bytes>>;

pub struct Call {
    headers: HeaderMap,
    pub body: Bytes,
}

impl Call {
    pub async fn read(request: Request<Incoming>) -> Result<Call> {
        let (mut parts, body) = request.into_parts();
        // A fault may shorten the body.
        parts.headers.remove(header::CONTENT_LENGTH);
        Ok(Call {
            headers: parts.headers,
            body: body.collect().await?.to_bytes(),
        })
    }

    pub fn action(&self) -> &str {
        let target = self
            .headers
            .get("x-amz-target")
            .and_then(|target| target.to_str().ok());
        target.unwrap_or_default().trim_start_matches("AmazonSQS.")
    }
}

pub struct Upstream {
    uri: Uri,
    client: Client<HttpConnector, Full<Bytes>>,
}

impl Upstream {
    pub fn new(endpoint: &str) -> Result<Upstream> {
        let uri = endpoint.parse().ok().filter(is_loopback_http).with_context(|| {
            format!("the fault proxy cannot front {endpoint}; give it an endpoint like http://127.0.0.1:PORT")
        })?;
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let client = Client::builder(TokioExecutor::new()).build(connector);
        Ok(Upstream { uri, client })
    }

    pub async fn forward(&self, call: Call) -> Result<Reply> {
        let mut request = Request::post(&self.uri).body(Full::new(call.body))?;
        *request.headers_mut() = call.headers;
        let (parts, body) = self.client.request(request).await?.into_parts();
        let body = Full::new(body.collect().await?.to_bytes());
        Ok(Response::from_parts(parts, body))
    }
}

fn is_loopback_http(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    uri.scheme_str() == Some("http")
        && (host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
}

pub fn success(body: &Value) -> Result<Reply> {
    let reply = Response::builder().header(header::CONTENT_TYPE, "application/x-amz-json-1.0");
    Ok(reply.body(body.to_string().into())?)
}

pub fn refusal(status: StatusCode, code: &str, message: &str) -> Result<Reply> {
    let mut reply =
        success(&json!({ "__type": format!("com.amazonaws.sqs#{code}"), "message": message }))?;
    let blame = if status.is_client_error() {
        "Sender"
    } else {
        "Receiver"
    };
    *reply.status_mut() = status;
    reply
        .headers_mut()
        .insert("x-amzn-query-error", format!("{code};{blame}").parse()?);
    Ok(reply)
}
