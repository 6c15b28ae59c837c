//! The `[sso]` table.

use std::collections::BTreeMap;

use nixie_domain::Grant;
use nixie_engine::{QueueSettings, SignOn};
use openidconnect::IssuerUrl;
use serde::Deserialize;
use toml::Spanned;
use url::{Host, Url};

use super::{
    ConfigError, duration, require,
    secret::{Secret, reveal},
    web_address,
};
use crate::sso::Provider;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sso {
    issuer: Spanned<String>,
    client_id: String,
    client_secret: Option<Spanned<Secret>>,
    label: Option<String>,
    scopes: Option<Vec<String>>,
    name_claim: Option<String>,
    groups_claim: Option<String>,
    groups: BTreeMap<String, Vec<Spanned<Grant>>>,
    passwords: Option<bool>,
    tokens_lapse_after: Option<Spanned<String>>,
}

impl Sso {
    pub fn settings(
        self,
        public_url: Option<&Url>,
        queues: &[QueueSettings],
    ) -> Result<(Provider, SignOn), ConfigError> {
        let error_at = |rule: &str| ConfigError(self.issuer.span(), rule.into());
        let issuer =
            web_address(&self.issuer).filter(|url| url.scheme() == "https" || is_loopback(url));
        let issuer = issuer.and_then(|_| IssuerUrl::new(self.issuer.as_ref().clone()).ok());
        let issuer = issuer.ok_or_else(|| {
            error_at("`issuer` is a URL that starts with https://, unless it is on this machine")
        })?;
        let site = public_url.ok_or_else(|| error_at("the provider sends people back to Nixie, so [sso] needs `public_url` at the top of this file"))?;
        for grant in self.groups.values().flatten() {
            let is_known = grant
                .as_ref()
                .queue
                .as_ref()
                .is_none_or(|name| queues.iter().any(|queue| queue.name == *name));
            require(
                is_known,
                grant,
                "no queue in this file has the name that this role is for",
            )?;
        }
        let plain = |(group, grants): (String, Vec<Spanned<Grant>>)| {
            (group, grants.into_iter().map(Spanned::into_inner).collect())
        };
        let provider = Provider {
            issuer,
            client_id: self.client_id,
            client_secret: self
                .client_secret
                .as_ref()
                .map(reveal)
                .transpose()?
                .map(|secret| secret.into_inner().into()),
            site: site.clone(),
            scopes: self
                .scopes
                .unwrap_or(vec!["profile".into(), "email".into()]),
            name_claim: self.name_claim.unwrap_or("preferred_username".into()),
            groups_claim: self.groups_claim.unwrap_or("groups".into()),
            groups: self.groups.into_iter().map(plain).collect(),
        };
        let usual = SignOn::default();
        let sign_on = SignOn {
            provider: Some(self.label.unwrap_or("single sign-on".into())),
            passwords: self.passwords.unwrap_or(usual.passwords),
            tokens_lapse_after: duration("tokens_lapse_after", self.tokens_lapse_after)?
                .unwrap_or(usual.tokens_lapse_after),
        };
        Ok((provider, sign_on))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
