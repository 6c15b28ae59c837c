//! The config file. Every error names its line.

mod alerts;
mod location;
mod protobuf;
mod queue;
mod secret;
mod sso;

use std::{
    fs,
    net::{SocketAddr, ToSocketAddrs},
    ops::Range,
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use nixie_engine::{Alerting, Audience, QueueSettings, Settings};
use serde::Deserialize;
use toml::Spanned;
use url::Url;

pub use self::location::{REGION_RULE, ROLE_RULE, is_role};
use crate::{sso::Provider, usage_error};

const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
pub const DEFAULT_REQUEST_EXPIRY_HOURS: f64 = 24.0;
/// Longer than a message can wait in its source and then in its dead-letter queue.
pub const DEFAULT_KEEP_FAILURES_FOR: Duration = Duration::from_hours(30 * 24);

pub const DEFAULT_CHECKPOINT_EVERY: Duration = Duration::from_hours(24);

pub struct Config {
    pub listen: SocketAddr,
    /// If set, `/metrics` is served here with no token.
    pub metrics_listen: Option<SocketAddr>,
    pub public_url: Option<Url>,
    pub provider: Option<Provider>,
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
    #[serde(default)]
    alert_routes: Vec<alerts::RouteTable>,
    smtp: Option<alerts::Smtp>,
    metrics_listen: Option<Spanned<String>>,
    cloudwatch: Option<CloudWatch>,
    sso: Option<sso::Sso>,
    checkpoint_every: Option<Spanned<String>>,
    count_lag: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CloudWatch {
    namespace: Option<Spanned<String>>,
}

/// What is wrong, and where in the file.
struct ConfigError(Range<usize>, String);

fn require<T>(holds: bool, value: &Spanned<T>, rule: &str) -> Result<(), ConfigError> {
    if holds {
        Ok(())
    } else {
        Err(ConfigError(value.span(), rule.into()))
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        read(path, |file| Self::of(file, path))
    }

    fn of(file: File, path: &Path) -> Result<Self, ConfigError> {
        let listen = file
            .listen
            .unwrap_or_else(|| Spanned::new(0..0, DEFAULT_LISTEN.into()));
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
            web_address(url).filter(|url| url.path() == "/").ok_or_else(|| ConfigError(url.span(), rule.into()))
        });
        let public_url = public_url.transpose()?;
        for route in &file.alert_routes {
            require(
                public_url.is_some(),
                &route.name,
                "an alert links to its page, so a route needs `public_url` at the top of this file",
            )?;
        }
        let queues = queue::settings(file.queues, path)?;
        let (provider, sign_on) = file
            .sso
            .map(|sso| sso.settings(public_url.as_ref(), &queues))
            .transpose()?
            .unzip();
        let mail = file.smtp.map(|smtp| smtp.settings(public_url.as_ref()));
        let mail = mail.transpose()?;
        let mailer = mail.as_ref().map(|mail| &mail.mailer);
        let routes = alerts::routes(&file.alert_routes, mailer, &queues)?;
        Ok(Self {
            provider,
            listen: socket("listen", &listen)?,
            metrics_listen: file
                .metrics_listen
                .map(|address| socket("metrics_listen", &address))
                .transpose()?,
            public_url: public_url.clone(),
            settings: Settings {
                alerting: Arc::new(Alerting { public_url, routes }),
                mail: mail.map(Arc::new),
                queues,
                request_expiry: time::Duration::seconds_f64(hours.into_inner() * 3600.0),
                keep_failures_for: duration("keep_failures_for", file.keep_failures_for)?
                    .unwrap_or(DEFAULT_KEEP_FAILURES_FOR),
                metrics_namespace: file.cloudwatch.map(CloudWatch::namespace).transpose()?,
                sign_on: sign_on.unwrap_or_default(),
                count_lag: duration("count_lag", file.count_lag)?,
                checkpoint_every: duration("checkpoint_every", file.checkpoint_every)?
                    .unwrap_or(DEFAULT_CHECKPOINT_EVERY),
            },
        })
    }
}

/// What the commands that serve nothing need. Reading it takes no secret from the environment.
#[derive(Default)]
pub struct PartialConfig {
    pub queues: Vec<QueueSettings>,
    pub audiences: Vec<Audience>,
    pub metrics_namespace: Option<String>,
}

impl PartialConfig {
    pub fn load(path: &Path) -> Result<Self> {
        read(path, |file| {
            let queues = queue::settings(file.queues, path)?;
            Ok(Self {
                audiences: alerts::audiences(&file.alert_routes, &queues)?,
                queues,
                metrics_namespace: file.cloudwatch.map(CloudWatch::namespace).transpose()?,
            })
        })
    }
}

impl CloudWatch {
    fn namespace(self) -> Result<String, ConfigError> {
        let Some(namespace) = self.namespace else {
            return Ok("Nixie".into());
        };
        let text = namespace.as_ref();
        let fits = (1..=255).contains(&text.len())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b".-_/#".contains(&byte));
        require(
            fits && !text.starts_with("AWS/"),
            &namespace,
            "a `namespace` has letters, digits and . - _ / #, and does not start with AWS/",
        )?;
        Ok(namespace.into_inner())
    }
}

fn read<T>(path: &Path, take: impl FnOnce(File) -> Result<T, ConfigError>) -> Result<T> {
    let name = path.display();
    let text = fs::read_to_string(path).map_err(|cause| {
        usage_error(format!(
            "cannot read the config file {name} ({cause}); check --config or NIXIE_CONFIG"
        ))
    })?;
    let file = toml::from_str(&text).map_err(|error| {
        ConfigError(
            error.span().unwrap_or_default(),
            without_value(error.message()),
        )
    });
    file.and_then(take).map_err(|ConfigError(span, why)| {
        let line = text
            .bytes()
            .take(span.start)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        usage_error(format!("{name} line {line}: {why}"))
    })
}

fn socket(key: &str, text: &Spanned<String>) -> Result<SocketAddr, ConfigError> {
    let address = text
        .as_ref()
        .to_socket_addrs()
        .ok()
        .and_then(|mut addresses| addresses.next());
    address.ok_or_else(|| {
        ConfigError(
            text.span(),
            format!("`{key}` is an address and a port, such as \"{DEFAULT_LISTEN}\""),
        )
    })
}

fn web_address(text: &Spanned<String>) -> Option<Url> {
    Url::parse(text.as_ref())
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()))
}

fn duration(key: &str, text: Option<Spanned<String>>) -> Result<Option<Duration>, ConfigError> {
    let Some(text) = text else { return Ok(None) };
    let rule = format!(
        "`{key}` is a time with its unit, such as \"36h\" or \"7 days\", of at most 100 years"
    );
    let duration = humantime::parse_duration(text.as_ref())
        .ok()
        .filter(|duration| duration.as_secs() / 86_400 <= 36_525);
    duration
        .map(Some)
        .ok_or_else(|| ConfigError(text.span(), rule))
}

/// Removes the quoted value from a TOML error, because a misplaced string may be a secret.
fn without_value(message: &str) -> String {
    match message
        .strip_prefix("invalid type: string ")
        .and_then(|rest| rest.rsplit_once("\", "))
    {
        Some((_, expected)) => format!("invalid type: a string, {expected}"),
        None => message.into(),
    }
}
