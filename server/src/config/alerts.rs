//! When alerts fire and where they go. The config is the only source of an alert's address.

use std::collections::HashSet;

use nixie_domain::AlertKind;
use nixie_engine::{
    Audience, Channel, ConfiguredRoute, MailSettings, Mailer, QueueSettings, Thresholds,
};
use serde::Deserialize;
use toml::Spanned;
use url::Url;

use super::{
    ConfigError, duration, require,
    secret::{Secret, reveal},
    web_address,
};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ThresholdTable {
    depth: Option<Spanned<i64>>,
    oldest_age: Option<Spanned<String>>,
    near_expiry: Option<Spanned<String>>,
    stalled_after: Option<Spanned<String>>,
}

impl ThresholdTable {
    pub fn thresholds(self) -> Result<Thresholds, ConfigError> {
        self.depth
            .iter()
            .try_for_each(|depth| require(*depth.as_ref() >= 1, depth, "`depth` is at least 1"))?;
        let usual = Thresholds::default();
        Ok(Thresholds {
            depth: self.depth.map(Spanned::into_inner),
            oldest_age: duration("oldest_age", self.oldest_age)?,
            near_expiry: duration("near_expiry", self.near_expiry)?.unwrap_or(usual.near_expiry),
            stalled_after: duration("stalled_after", self.stalled_after)?
                .unwrap_or(usual.stalled_after),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteTable {
    pub name: Spanned<String>,
    #[serde(default)]
    owners: Vec<Spanned<String>>,
    #[serde(default)]
    on: Vec<AlertKind>,
    slack: Option<Spanned<Secret>>,
    webhook: Option<Spanned<Secret>>,
    secret: Option<Spanned<Secret>>,
    email: Option<Spanned<Vec<String>>>,
    pagerduty: Option<Spanned<Secret>>,
    pagerduty_url: Option<Spanned<Secret>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smtp {
    url: Spanned<Secret>,
    from: String,
}

impl Smtp {
    pub fn settings(&self, public_url: Option<&Url>) -> Result<MailSettings, ConfigError> {
        let mailer =
            Mailer::new(reveal(&self.url)?.as_ref(), &self.from).map_err(error_at(&self.url))?;
        Ok(MailSettings {
            mailer,
            public_url: public_url.cloned(),
        })
    }
}

fn address(secret: &Spanned<Secret>) -> Result<Url, ConfigError> {
    web_address(&reveal(secret)?).ok_or_else(|| {
        ConfigError(
            secret.span(),
            "this is a URL that starts with https:// or http://".into(),
        )
    })
}

fn error_at<T>(value: &Spanned<T>) -> impl FnOnce(&str) -> ConfigError {
    move |rule| ConfigError(value.span(), rule.into())
}

/// A route for an owner that no queue has is refused, because a misspelt owner would silently get no alerts.
pub fn audiences(
    tables: &[RouteTable],
    queues: &[QueueSettings],
) -> Result<Vec<Audience>, ConfigError> {
    let mut names = HashSet::new();
    let audience = |table: &RouteTable| {
        let name = table.name.as_ref();
        let is_plain = (1..=80).contains(&name.len())
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        require(
            is_plain,
            &table.name,
            "a route's `name` has 1 to 80 letters, digits, hyphens and underscores",
        )?;
        require(
            names.insert(name.clone()),
            &table.name,
            "another route has this name; give each its own",
        )?;
        for owner in &table.owners {
            let is_known = queues
                .iter()
                .any(|queue| queue.owner.as_ref() == Some(owner.as_ref()));
            require(is_known, owner, "no queue in this file has this `owner`")?;
        }
        Ok(Audience {
            name: name.clone(),
            owners: table
                .owners
                .iter()
                .map(|owner| owner.as_ref().clone())
                .collect(),
            on: table.on.clone(),
        })
    };
    tables.iter().map(audience).collect()
}

pub fn routes(
    tables: &[RouteTable],
    mailer: Option<&Mailer>,
    queues: &[QueueSettings],
) -> Result<Vec<ConfiguredRoute>, ConfigError> {
    let route = |(audience, table): (_, &RouteTable)| {
        Ok(ConfiguredRoute {
            audience,
            channel: table.channel(mailer)?,
        })
    };
    audiences(tables, queues)?
        .into_iter()
        .zip(tables)
        .map(route)
        .collect()
}

impl RouteTable {
    fn channel(&self, mailer: Option<&Mailer>) -> Result<Channel, ConfigError> {
        match (
            &self.slack,
            (&self.webhook, &self.secret),
            &self.email,
            (&self.pagerduty, &self.pagerduty_url),
        ) {
            (Some(url), (None, None), None, (None, None)) => Ok(Channel::slack(address(url)?)),
            (None, (Some(url), Some(secret)), None, (None, None)) => {
                Channel::webhook(address(url)?, reveal(secret)?.as_ref()).map_err(error_at(secret))
            }
            (None, (None, None), Some(to), (None, None)) => {
                let mailer = mailer.ok_or("`email` needs an [smtp] table, with `url` and `from`");
                mailer
                    .and_then(|mailer| Channel::email(mailer, to.as_ref()))
                    .map_err(error_at(to))
            }
            (None, (None, None), None, (Some(key), url)) => Ok(Channel::pagerduty(
                url.as_ref().map(address).transpose()?,
                reveal(key)?.as_ref(),
            )),
            _ => Err(error_at(&self.name)(
                "a route has one of `slack`, `webhook` with `secret`, `email` and `pagerduty`",
            )),
        }
    }
}
