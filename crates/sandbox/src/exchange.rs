//! Calls read whole, and the loopback endpoint that they are passed on to.

use std::net::IpAddr;

use anyhow::{Context, Result};
use http::{Request, Response, Uri, header, request::Parts};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};

use crate::protocol::{Reply, Service};

pub struct Call {
    head: Parts,
    pub body: Bytes,
}

impl Call {
    pub async fn read(request: Request<Incoming>) -> Result<Call> {
        let (mut head, body) = request.into_parts();
        // A fault may shorten the body.
        head.headers.remove(header::CONTENT_LENGTH);
        let body = body.collect().await?.to_bytes();
        Ok(Call { head, body })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    pub fn service(&self) -> Service {
        let authorization = self.header("authorization").unwrap_or_default();
        if authorization.contains("/s3/aws4_request") {
            Service::S3
        } else if self.lambda_path().is_some() {
            Service::Lambda
        } else if self.header("smithy-protocol") == Some("rpc-v2-cbor") {
            Service::CloudWatch
        } else if self
            .header("x-amz-target")
            .is_some_and(|target| target.starts_with("Logs_"))
        {
            Service::Logs
        } else if self.body.starts_with(b"Action=AssumeRole&") {
            Service::Sts
        } else {
            Service::Sqs
        }
    }

    pub fn action(&self) -> &str {
        let action = match self.service() {
            Service::Lambda => match self
                .lambda_path()
                .and_then(|path| path.trim_end_matches('/').rsplit('/').next())
            {
                Some("invocations") => Some("Invoke"),
                Some("configuration") => Some("GetFunctionConfiguration"),
                Some("event-source-mappings") => Some("ListEventSourceMappings"),
                _ => None,
            },
            Service::S3 => match self.head.method.as_str() {
                "GET" => Some("GetObject"),
                "HEAD" => Some("HeadObject"),
                _ => None,
            },
            Service::Sts => Some("AssumeRole"),
            Service::CloudWatch => self.head.uri.path().rsplit('/').next(),
            Service::Sqs | Service::Logs => self
                .header("x-amz-target")
                .and_then(|target| target.rsplit('.').next()),
        };
        action.unwrap_or_default()
    }

    /// The name or ARN that a call to Lambda addresses, still percent-encoded.
    pub fn function(&self) -> Option<&str> {
        self.lambda_path()?
            .strip_prefix("functions/")?
            .split('/')
            .next()
    }

    fn lambda_path(&self) -> Option<&str> {
        self.head.uri.path().strip_prefix("/2015-03-31/")
    }

    /// Still percent-encoded.
    pub fn path(&self) -> &str {
        self.head.uri.path()
    }

    pub fn query(&self) -> &str {
        self.head.uri.query().unwrap_or_default()
    }

    /// The access key and the region that it was signed for.
    pub fn signer(&self) -> Option<(&str, &str)> {
        let mut scope = self
            .header("authorization")?
            .split_once("Credential=")?
            .1
            .split('/');
        scope.next().zip(scope.nth(1))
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
        let mut uri = self.uri.clone().into_parts();
        uri.path_and_query = call.head.uri.path_and_query().cloned();
        let mut request = Request::builder()
            .method(call.head.method)
            .uri(uri)
            .body(Full::new(call.body))?;
        *request.headers_mut() = call.head.headers;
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
