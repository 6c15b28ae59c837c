use reqwest::{Client, Method, RequestBuilder, header::HeaderMap};
use serde_json::Value;

/// The API, with one token.
pub struct Caller {
    base: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Caller {
    pub fn new(url: &str, token: &str) -> Self {
        Self {
            base: format!("{url}/api/v1"),
            token: token.into(),
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        http_client()
            .build()
            .unwrap()
            .request(method, format!("{}{path}", self.base))
            .bearer_auth(&self.token)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn download(&self, path: &str) -> Vec<u8> {
        let response = self.request(Method::GET, path).send().await.unwrap();
        response
            .error_for_status()
            .unwrap()
            .bytes()
            .await
            .unwrap()
            .into()
    }

    /// The items of every page.
    pub async fn list(&self, path: &str) -> Vec<Value> {
        let (mut items, mut cursor) = (vec![], String::new());
        loop {
            let page = Reply::to(
                self.request(Method::GET, path)
                    .query(&[("cursor", &cursor)]),
            )
            .await
            .ok();
            items.extend(page["items"].as_array().unwrap().clone());
            let Some(next) = page["next"].as_str() else {
                return items;
            };
            cursor = next.into();
        }
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().await.unwrap(),
        }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(
            (200..300).contains(&self.status),
            "{} {}",
            self.status,
            self.text
        );
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn done(self) {
        assert_eq!(self.status, 204, "{}", self.text);
    }

    /// Checks that this is a problem document with this status, whose detail holds `words`.
    #[track_caller]
    pub fn refused(self, status: u16, words: &str) {
        assert_eq!(
            (self.status, self.header("content-type")),
            (status, "application/problem+json"),
            "{}",
            self.text
        );
        let problem: Value = serde_json::from_str(&self.text).unwrap();
        assert_eq!(problem["status"], status);
        assert!(
            problem["detail"].as_str().unwrap().contains(words),
            "{problem}"
        );
    }
}

/// Nixie speaks plain HTTP here, and loading the system's certificates would take longer than most requests.
pub fn http_client() -> reqwest::ClientBuilder {
    Client::builder().no_proxy().tls_certs_only([])
}
