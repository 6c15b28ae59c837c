//! The config file. Every error names its line.

use std::{
    collections::HashSet,
    fs,
    net::{SocketAddr, ToSocketAddrs},
    ops::Range,
    path::Path,
};

use anyhow::Result;
use nixie_engine::{QueueSettings, Settings};
use serde::Deserialize;
use toml::Spanned;
use url::Url;

use crate::misuse;

const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
pub const DEFAULT_REQUEST_EXPIRY_HOURS: f64 = 24.0;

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
    #[serde(default)]
    queues: Vec<Queue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Queue {
    name: Spanned<String>,
    url: Spanned<String>,
    intake: Option<Spanned<String>>,
    owner: Option<String>,
    source: Option<Spanned<String>>,
    #[serde(default)]
    business_keys: Vec<Spanned<String>>,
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
        check_queues(&file.queues)?;
        Ok(Self {
            listen: address.ok_or_else(|| {
                Mistake(
                    listen.span(),
                    format!("`listen` is an address and a port, such as \"{DEFAULT_LISTEN}\""),
                )
            })?,
            public_url: public_url.transpose()?,
            settings: Settings {
                queues: file.queues.into_iter().map(Queue::into_settings).collect(),
                request_expiry: time::Duration::seconds_f64(hours.into_inner() * 3600.0),
            },
        })
    }
}

fn web_address(text: &Spanned<String>) -> Option<Url> {
    Url::parse(text.as_ref())
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()))
}

fn queue_address(text: &Spanned<String>) -> Result<Url, Mistake> {
    let rule = "write a queue's URL, such as \"https://sqs.eu-west-1.amazonaws.com/123456789012/orders-dlq\", not its name or ARN";
    web_address(text)
        .filter(|url| !url.path().ends_with('/'))
        .ok_or_else(|| Mistake(text.span(), rule.into()))
}

fn check_queues(queues: &[Queue]) -> Result<(), Mistake> {
    let sources = queues
        .iter()
        .filter_map(|queue| queue.source.as_ref())
        .map(queue_address)
        .collect::<Result<HashSet<_>, _>>()?;
    let (mut names, mut urls) = (HashSet::new(), HashSet::new());
    for Queue {
        name,
        url,
        intake,
        business_keys,
        ..
    } in queues
    {
        let (text, address) = (name.as_ref(), queue_address(url)?);
        require(
            (1..=80).contains(&text.trim().chars().count()) && !text.contains(char::is_control),
            name,
            "a queue's `name` has 1 to 80 characters",
        )?;
        require(
            names.insert(text),
            name,
            "another queue has this name; give each its own",
        )?;
        require(
            !sources.contains(&address),
            url,
            "this is a `source`, and Nixie never receives from one; name its dead-letter queue",
        )?;
        require(
            urls.insert(address),
            url,
            "another queue has this URL; list each dead-letter queue once",
        )?;
        match intake {
            None => require(
                false,
                name,
                "this queue has no `intake`; add intake = \"move\" to let Nixie move its messages into Postgres",
            )?,
            Some(intake) => require(
                intake.as_ref() == "move",
                intake,
                "the only `intake` so far is \"move\"",
            )?,
        }
        for pointer in business_keys {
            require(
                pointer.as_ref().starts_with('/'),
                pointer,
                "`business_keys` are JSON Pointers, which start with a slash, such as \"/orderId\"",
            )?;
        }
    }
    Ok(())
}

impl Queue {
    fn into_settings(self) -> QueueSettings {
        QueueSettings {
            name: self.name.into_inner(),
            url: self.url.into_inner(),
            owner: self.owner,
            source: self.source.map(Spanned::into_inner),
            business_keys: self
                .business_keys
                .into_iter()
                .map(Spanned::into_inner)
                .collect(),
        }
    }
}
