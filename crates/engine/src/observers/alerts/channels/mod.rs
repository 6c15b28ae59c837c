//! The ways to reach a person. In each, text from a message stays text.

pub mod email;
mod http;
mod pagerduty;
mod slack;
mod webhook;

use nixie_domain::{Alert, AlertKind, Medium};
use secrecy::SecretString;
use url::Url;

use self::http::Endpoint;
use crate::{Result, foundation::mailer::Mailer};

pub struct Channel(Transport);

enum Transport {
    Slack(Endpoint),
    Webhook(Endpoint, webhook::Signer),
    Email(Box<email::Recipients>),
    PagerDuty(Endpoint, SecretString),
}

/// The news that an alert has fired, has more to say, or has resolved.
pub struct Notice<'a> {
    pub alert: &'a Alert,
    pub resolves: bool,
    /// Whether any of what the route has yet to hear should wake someone.
    pub is_urgent: bool,
    pub link: String,
}

impl Notice<'_> {
    /// The id is the same in every try, so that a receiver can recognise a repeat.
    fn id(&self) -> String {
        let key = &self.alert.key;
        match self.alert.latest().number {
            _ if self.resolves => format!("{key}-resolved"),
            1 => format!("{key}-fired"),
            number => format!("{key}-fired-{number}"),
        }
    }

    /// The notice that ends this alert, once it has resolved. A checkpoint has none.
    fn resolution(&self) -> Option<Self> {
        let is_due = self.alert.resolved_at.is_some() && self.alert.kind != AlertKind::Checkpoint;
        is_due.then(|| Self {
            alert: self.alert,
            resolves: true,
            is_urgent: false,
            link: self.link.clone(),
        })
    }

    fn headline(&self) -> String {
        let Alert {
            summary, ending, ..
        } = self.alert;
        match self.resolves {
            true => format!("Resolved. {}", ending.as_ref().unwrap_or(summary)),
            false => summary.clone(),
        }
    }

    fn detail(&self) -> Option<&str> {
        self.alert.detail.as_deref().filter(|_| !self.resolves)
    }
}

/// A constructor's error is the rule that its argument breaks.
impl Channel {
    pub fn slack(url: Url) -> Self {
        Self(Transport::Slack(Endpoint::new(url)))
    }

    pub fn webhook(url: Url, secret: &str) -> Result<Self, &'static str> {
        Ok(Self(Transport::Webhook(
            Endpoint::new(url),
            webhook::Signer::new(secret)?,
        )))
    }

    pub fn email(mailer: &Mailer, to: &[String]) -> Result<Self, &'static str> {
        Ok(Self(Transport::Email(Box::new(email::Recipients::new(
            mailer, to,
        )?))))
    }

    pub fn pagerduty(url: Option<Url>, routing_key: &str) -> Self {
        Self(Transport::PagerDuty(
            Endpoint::new(url.unwrap_or_else(pagerduty::events_url)),
            routing_key.into(),
        ))
    }

    pub(super) fn medium(&self) -> Medium {
        match self.0 {
            Transport::Slack(_) => Medium::Slack,
            Transport::Webhook(..) => Medium::Webhook,
            Transport::Email(_) => Medium::Email,
            Transport::PagerDuty(..) => Medium::Pagerduty,
        }
    }

    /// An error never includes the address, which is a secret. `receipts` are kept from one try to the next.
    pub(super) async fn send(
        &self,
        notice: &Notice<'_>,
        receipts: &mut Vec<String>,
    ) -> Result<(), String> {
        match &self.0 {
            Transport::Slack(endpoint) => {
                endpoint.post(&[], slack::message(notice).to_string()).await
            }
            Transport::Webhook(endpoint, signer) => {
                let body = webhook::event(notice).to_string();
                endpoint
                    .post(
                        &signer.headers(
                            &notice.id(),
                            time::OffsetDateTime::now_utc().unix_timestamp(),
                            &body,
                        ),
                        body,
                    )
                    .await
            }
            Transport::Email(recipients) => recipients.send(notice, receipts).await,
            Transport::PagerDuty(endpoint, key) => {
                endpoint
                    .post(&[], pagerduty::event(notice, key).to_string())
                    .await
            }
        }
    }
}
