//! The API of a running Nixie, for the commands that act as an account.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use url::Url;

use crate::usage_error;

/// A Nixie that is restarting must not fail the pipeline that watches it.
const MAX_FAILED_POLLS: u32 = 120;

#[derive(Args)]
pub struct Remote {
    /// Where Nixie is
    #[arg(
        long,
        global = true,
        env = "NIXIE_URL",
        default_value = "http://127.0.0.1:8080"
    )]
    pub url: Url,
}

/// A client for one API collection, such as `replays`.
pub struct Client {
    http: reqwest::Client,
    collection: Url,
    token: String,
}

/// The API's problem document. It is returned as an error only when a retry cannot help.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{detail}")]
struct Refusal {
    detail: String,
}

impl Client {
    pub fn new(Remote { url }: &Remote, collection: &str) -> Result<Self> {
        let token = std::env::var("NIXIE_TOKEN").map_err(|_| {
            usage_error("NIXIE_TOKEN is not set; `nixie token create NAME` makes one")
        })?;
        let collection = url
            .join(&format!("/api/v1/{collection}"))
            .ok()
            .filter(|url| url.scheme().starts_with("http"));
        let collection = collection.ok_or_else(|| {
            usage_error("--url is Nixie's address, such as https://nixie.example.com")
        })?;
        let http = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .build()?;
        Ok(Self {
            http,
            collection,
            token: token.trim().into(),
        })
    }

    pub async fn get<T: DeserializeOwned>(&self, id: &str) -> Result<T> {
        self.get_at(&[id]).await
    }

    pub async fn get_at<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.send(
            self.request(Method::GET, path)
                .timeout(Duration::from_secs(30)),
        )
        .await
    }

    pub async fn poll<T: DeserializeOwned>(&self, id: &str, after: Duration) -> Result<T> {
        let mut failures = 0;
        loop {
            tokio::time::sleep(after).await;
            match self.get(id).await {
                Err(error) if error.is::<Refusal>() => return Err(error),
                Err(_) if failures < MAX_FAILED_POLLS => failures += 1,
                looked => return looked,
            }
        }
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.collection.clone();
        url.path_segments_mut()
            .expect("a web address has a path")
            .extend(path);
        self.http.request(method, url).bearer_auth(&self.token)
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let origin = self.collection.origin().ascii_serialization();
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
        let refusal: Refusal = response.json().await.with_context(not_nixie)?;
        Err(match status {
            StatusCode::UNPROCESSABLE_ENTITY => usage_error(refusal.detail),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
                refusal.into()
            }
            _ => anyhow!(refusal.detail),
        })
    }
}
