//! Plain-text e-mail over SMTP.

use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    address::Envelope,
    message::{Mailbox, header::ContentType},
    transport::smtp::extension::ClientId,
};
use url::Url;

use super::Notice;
use crate::Result;

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &str, from: &str) -> Result<Self, &'static str> {
        let rule = "the SMTP `url` is \"smtps://USER:PASSWORD@HOST\", \
            \"smtp://USER:PASSWORD@HOST?tls=required\" or, with no password, \"smtp://HOST\"";
        let address = Url::parse(url).map_err(|_| rule)?;
        let is_encrypted = address.scheme() == "smtps"
            || address
                .query_pairs()
                .any(|pair| pair == ("tls".into(), "required".into()));
        if address.password().is_some() && !is_encrypted {
            return Err(rule);
        }
        let from: Mailbox = from.parse().map_err(
            |_| "the SMTP `from` is an e-mail address, such as \"Nixie <nixie@example.com>\"",
        )?;
        let mut transport =
            AsyncSmtpTransport::<Tokio1Executor>::from_url(url).map_err(|_| rule)?;
        // Some relays refuse a greeting that names no domain.
        if address.path().len() <= 1 {
            transport = transport.hello_name(ClientId::Domain(from.email.domain().into()));
        }
        Ok(Self {
            transport: transport.build(),
            from,
        })
    }
}

pub struct Recipients {
    mailer: Mailer,
    to: Vec<Mailbox>,
}

impl Recipients {
    pub fn new(mailer: &Mailer, to: &[String]) -> Result<Self, &'static str> {
        match to
            .iter()
            .map(|address| address.parse())
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(to) if !to.is_empty() => Ok(Self {
                mailer: mailer.clone(),
                to,
            }),
            _ => Err("`email` lists e-mail addresses, such as [\"checkout@example.com\"]"),
        }
    }

    pub async fn send(&self, notice: &Notice<'_>) -> Result<(), String> {
        let Mailer { transport, from } = &self.mailer;
        let id_of = |notice: &Notice| format!("<{}@{}>", notice.id(), from.email.domain());
        let mut message = Message::builder()
            .from(from.clone())
            .subject(format!("[Nixie] {}", notice.headline()))
            .message_id(Some(id_of(notice)));
        if notice.resolves {
            let firing = id_of(&Notice {
                resolves: false,
                link: String::new(),
                ..*notice
            });
            message = message.in_reply_to(firing.clone()).references(firing);
        }
        let detail = notice.detail().map(|detail| {
            String::from_iter(detail.lines().map(|line| format!("    {line}\n"))) + "\n"
        });
        let body = format!(
            "{}\n\n{}Open in Nixie: {}\n",
            notice.headline(),
            detail.unwrap_or_default(),
            notice.link
        );
        let message = self
            .to
            .iter()
            .cloned()
            .fold(message, |message, to| message.to(to))
            .header(ContentType::TEXT_PLAIN)
            .body(body);
        let mail = message.expect("it has a sender and recipients").formatted();
        // One at a time, so that an address which no longer exists keeps the mail from nobody else.
        let mut refusals = vec![];
        for to in &self.to {
            let envelope = Envelope::new(Some(from.email.clone()), vec![to.email.clone()])
                .expect("it has a recipient");
            refusals.extend(transport.send_raw(&envelope, &mail).await.err());
        }
        let reached_some = refusals.len() < self.to.len();
        for error in refusals {
            if !(reached_some && error.is_permanent()) {
                return Err(format!("The mail server did not take it ({error})"));
            }
            tracing::warn!(%error, "an alert did not reach one of its addresses");
        }
        Ok(())
    }
}
