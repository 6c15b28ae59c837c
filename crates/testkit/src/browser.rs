use reqwest::{Client, RequestBuilder, redirect::Policy};

use crate::{PASSWORD, Reply, World, http_client};

/// A browser with cookies and no JavaScript, which follows no redirect.
pub struct Browser {
    url: String,
    client: Client,
}

impl Browser {
    pub fn new(world: &World) -> Self {
        let client = http_client()
            .cookie_store(true)
            .redirect(Policy::none())
            .build()
            .unwrap();
        Self {
            url: world.url().into(),
            client,
        }
    }

    pub async fn signed_in(world: &World, name: &str) -> Self {
        let browser = Self::new(world);
        assert_eq!(browser.sign_in(name, PASSWORD, "/").await.status, 303);
        browser
    }

    pub async fn sign_in(&self, name: &str, password: &str, next: &str) -> Reply {
        self.submit(
            "/forms/sign-in",
            &[("name", name), ("password", password), ("next", next)],
        )
        .await
    }

    pub async fn open(&self, path: &str) -> Reply {
        Reply::to(self.get(path)).await
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client
            .get(format!("{}{path}", self.url))
            .header("accept", "text/html")
    }

    /// The same browser, with its cookies, at another process.
    pub fn at(&self, url: &str) -> Self {
        Self {
            url: url.into(),
            client: self.client.clone(),
        }
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client
            .post(format!("{}{path}", self.url))
            .header("accept", "text/html")
    }

    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        Reply::to(self.post(path).form(fields)).await
    }
}
