use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use nixie_domain::Replay;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::misuse;

pub struct Client {
    http: reqwest::Client,
    replays: Url,
    token: String,
}

#[derive(Deserialize)]
struct Refusal {
    detail: String,
}

impl Client {
    pub fn new(url: &Url) -> Result<Self> {
        let token = std::env::var("NIXIE_TOKEN")
            .map_err(|_| misuse("NIXIE_TOKEN is not set; `nixie token create NAME` makes one"))?;
        let replays = url
            .join("/api/v1/replays")
            .ok()
            .filter(|url| url.scheme().starts_with("http"));
        let replays = replays
            .ok_or_else(|| misuse("--url is Nixie's address, such as https://nixie.example.com"))?;
        let http = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .build()?;
        Ok(Self {
            http,
            replays,
            token: token.trim().into(),
        })
    }

    pub async fn get(&self, id: &str) -> Result<Replay> {
        self.send(
            self.request(Method::GET, &[id])
                .timeout(Duration::from_secs(30)),
        )
        .await
    }

    pub async fn post(&self, path: &[&str], body: &impl Serialize) -> Result<Replay> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.replays.clone();
        url.path_segments_mut()
            .expect("a web address has a path")
            .extend(path);
        self.http.request(method, url).bearer_auth(&self.token)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Replay> {
        let origin = self.replays.origin().ascii_serialization();
        let response = request.send().await.with_context(|| {
            format!("no answer from Nixie at {origin}; check --url or NIXIE_URL")
        })?;
        let status = response.status();
        let not_nixie = || {
            format!("{origin} answered {status}, and not as Nixie does; check --url or NIXIE_URL")
        };
        if status.is_success() {
            return response.json().await.with_context(not_nixie);
        }
        let Refusal { detail } = response.json().await.with_context(not_nixie)?;
        Err(if status == StatusCode::UNPROCESSABLE_ENTITY {
            misuse(detail)
        } else {
            anyhow!(detail)
        })
    }
}
