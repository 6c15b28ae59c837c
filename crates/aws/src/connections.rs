//! The connections of one location. They tend to go silent together, so one that does takes the idle ones with it.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use aws_smithy_http_client::{
    Connector,
    proxy::ProxyConfig,
    tls::{Provider, rustls_provider::CryptoMode},
};
use aws_smithy_runtime_api::client::{
    http::{
        HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
        SharedHttpConnector, http_client_fn,
    },
    orchestrator::HttpRequest,
};

use crate::CONNECT_TIMEOUT;

/// No deadline is this short, so a call that is dropped sooner says nothing about its connection.
const BRIEF: Duration = Duration::from_secs(1);

/// It never repeats a call.
pub fn http_client() -> SharedHttpClient {
    let connections = SharedHttpConnector::new(Connections(Arc::new(Mutex::new(new_pool()))));
    http_client_fn(move |_, _| connections.clone())
}

/// With the TLS and proxies of the SDK's default client.
fn new_pool() -> Arc<Connector> {
    let settings = HttpConnectorSettings::builder().connect_timeout(CONNECT_TIMEOUT);
    let pool = Connector::builder()
        .connector_settings(settings.build())
        .proxy_config(ProxyConfig::from_env())
        .tls_provider(Provider::Rustls(CryptoMode::AwsLc));
    Arc::new(pool.build())
}

#[derive(Clone, Debug)]
struct Connections(Arc<Mutex<Arc<Connector>>>);

impl HttpConnector for Connections {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let pool = self.0.lock().expect("no holder panics").clone();
        let answer = pool.call(request);
        let mut call = Call {
            connections: self.clone(),
            pool,
            waiting_since: Some(Instant::now()),
        };
        HttpConnectorFuture::new(async move {
            let answer = answer.await;
            call.answered();
            answer
        })
    }
}

/// The SDK drops a call that misses its deadline. Others that are under way keep their connections.
struct Call {
    connections: Connections,
    pool: Arc<Connector>,
    waiting_since: Option<Instant>,
}

impl Call {
    fn answered(&mut self) {
        self.waiting_since = None;
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.waiting_since.is_some_and(|at| at.elapsed() > BRIEF) {
            let mut current = self.connections.0.lock().expect("no holder panics");
            if Arc::ptr_eq(&current, &self.pool) {
                *current = new_pool();
            }
        }
    }
}
