use std::{error::Error, iter::successors, time::Duration};

use reqwest::{Client, header::CONTENT_TYPE, redirect::Policy};
use url::Url;

use crate::Result;

/// This is shorter than a claim on a delivery, so that no other process sends it meanwhile.
const POST_SECONDS: u64 = 10;

/// A URL that takes JSON. It is often a secret itself.
pub struct Endpoint {
    client: Client,
    url: Url,
}

impl Endpoint {
    pub fn new(url: Url) -> Self {
        // A redirect would send the alert to an address that is not in the config.
        let client = Client::builder()
            .redirect(Policy::none())
            .timeout(Duration::from_secs(POST_SECONDS))
            .user_agent(concat!("nixie/", env!("CARGO_PKG_VERSION")));
        Self {
            client: client.build().expect("TLS is built in"),
            url,
        }
    }

    pub async fn post(
        &self,
        headers: &[(&'static str, String)],
        json: String,
    ) -> Result<(), String> {
        let request = self
            .client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .body(json);
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, value)
        });
        match request.send().await.map_err(reqwest::Error::without_url) {
            Ok(response) if response.status().is_success() => Ok(()),
            // Its body is left out, since an error page can quote the URL.
            Ok(response) => Err(format!("It answered HTTP {}", response.status())),
            Err(error) if error.is_timeout() => {
                Err(format!("It did not answer within {POST_SECONDS} seconds"))
            }
            Err(error) => {
                let root = successors(Some(&error as &dyn Error), |&cause| cause.source()).last();
                Err(format!(
                    "It cannot be reached ({})",
                    root.expect("the error itself is a cause")
                ))
            }
        }
    }
}
