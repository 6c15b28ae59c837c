//! The config file. Every error names its line.

mod queue;

use std::{
    fs,
    net::{SocketAddr, ToSocketAddrs},
    ops::Range,
    path::Path,
    time::Duration,
};

use anyhow::Result;
use nixie_engine::Settings;
use serde::Deserialize;
use toml::Spanned;
use url::Url;

use crate::misuse;

const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
pub const DEFAULT_REQUEST_EXPIRY_HOURS: f64 = 24.0;
/// Longer than a message can wait in its source and then in its dead-letter queue.
pub const DEFAULT_KEEP_FAILURES_FOR: Duration = Duration::from_hours(30 * 24);

pub struct Config {
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    pub settings: Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    listen: Option<Spanned<String>>,
    public_url: Option<Spanned<String>>,
    request_expiry_hours: Option<Spanned<f64>>,
    keep_failures_for: Option<Spanned<String>>,
    #[serde(default)]
    queues: Vec<queue::Queue>,
}

/// What is wrong, and where in the file.
struct Mistake(Range<usize>, String);

fn require<T>(holds: bool, value: &Spanned<T>, rule: &str) -> Result<(), Mistake> {
    if holds {
        Ok(())
    } else {
        Err(Mistake(value.span(), rule.into()))
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display();
        let text = fs::read_to_string(path).map_err(|cause| {
            misuse(format!(
                "cannot read the config file {name} ({cause}); check --config or NIXIE_CONFIG"
            ))
        })?;
        Self::parse(&text).map_err(|Mistake(span, why)| {
            let line = text
                .bytes()
                .take(span.start)
                .filter(|&byte| byte == b'\n')
                .count()
                + 1;
            misuse(format!("{name} line {line}: {why}"))
        })
    }

    fn parse(text: &str) -> Result<Self, Mistake> {
        let file: File = toml::from_str(text)
            .map_err(|error| Mistake(error.span().unwrap_or_default(), error.message().into()))?;
        let listen = file
            .listen
            .unwrap_or_else(|| Spanned::new(0..0, DEFAULT_LISTEN.into()));
        let address = listen
            .as_ref()
            .to_socket_addrs()
            .ok()
            .and_then(|mut addresses| addresses.next());
        let hours = file
            .request_expiry_hours
            .unwrap_or_else(|| Spanned::new(0..0, DEFAULT_REQUEST_EXPIRY_HOURS));
        require(
            *hours.as_ref() > 0.0 && *hours.as_ref() <= 8760.0,
            &hours,
            "`request_expiry_hours` is above 0 and at most 8760",
        )?;
        let public_url = file.public_url.as_ref().map(|url| {
            let rule = "`public_url` is the address that people open, with no path, such as \"https://nixie.example.com\"";
            web_address(url).filter(|url| url.path() == "/").ok_or_else(|| Mistake(url.span(), rule.into()))
        });
        Ok(Self {
            listen: address.ok_or_else(|| {
                Mistake(
                    listen.span(),
                    format!("`listen` is an address and a port, such as \"{DEFAULT_LISTEN}\""),
                )
            })?,
            public_url: public_url.transpose()?,
            settings: Settings {
                queues: queue::settings(file.queues)?,
                request_expiry: time::Duration::seconds_f64(hours.into_inner() * 3600.0),
                keep_failures_for: duration("keep_failures_for", file.keep_failures_for)?
                    .unwrap_or(DEFAULT_KEEP_FAILURES_FOR),
            },
        })
    }
}

fn web_address(text: &Spanned<String>) -> Option<Url> {
    Url::parse(text.as_ref())
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()))
}

fn duration(key: &str, text: Option<Spanned<String>>) -> Result<Option<Duration>, Mistake> {
    let Some(text) = text else { return Ok(None) };
    let rule = format!(
        "`{key}` is a time with its unit, such as \"36h\" or \"7 days\", of at most 100 years"
    );
    let duration = humantime::parse_duration(text.as_ref())
        .ok()
        .filter(|duration| duration.as_secs() / 86_400 <= 36_525);
    duration.map(Some).ok_or_else(|| Mistake(text.span(), rule))
}
