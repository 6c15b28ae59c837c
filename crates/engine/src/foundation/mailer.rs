//! Handing plain-text e-mail to an SMTP server.

use std::time::Duration;

use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor,
    address::Envelope,
    message::{
        Mailbox, MessageBuilder,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{extension::ClientId, response::Category},
};
use url::Url;

const MAX_ADDRESS_BYTES: usize = 254;
/// This is shorter than any claim on a mail, so that no other process sends it meanwhile.
const SEND_TIMEOUT: Duration = Duration::from_secs(25);

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

pub struct Undelivered {
    pub why: String,
    /// Whether the server refused this mail or its address for good. A wrong password can still be mended.
    pub is_final: bool,
}

impl Mailer {
    /// The error is the rule that an argument breaks.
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

    pub(crate) fn message_id(&self, id: &str) -> String {
        format!("<{id}@{}>", self.from.email.domain())
    }

    /// Hands the mail over for `to` alone, whomever its headers name, so that the answer is about that address.
    pub(crate) async fn send(
        &self,
        headers: MessageBuilder,
        to: &Address,
        body: String,
    ) -> Result<(), Undelivered> {
        let envelope = Envelope::new(Some(self.from.email.clone()), vec![to.clone()])
            .expect("it has a recipient");
        // This keeps out-of-office replies away.
        let automatic = HeaderValue::new(
            HeaderName::new_from_ascii_str("Auto-Submitted"),
            "auto-generated".into(),
        );
        let message = headers
            .from(self.from.clone())
            .envelope(envelope)
            .raw_header(automatic)
            .header(ContentType::TEXT_PLAIN)
            .body(body)
            .expect("it has a sender and an envelope");
        match tokio::time::timeout(SEND_TIMEOUT, self.transport.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => Err(Undelivered {
                why: format!("The mail server did not take it ({error})"),
                is_final: error.is_permanent()
                    && error.status().map(|code| code.category) == Some(Category::MailSystem),
            }),
            Err(_) => Err(Undelivered {
                why: "The mail server did not answer in time".into(),
                is_final: false,
            }),
        }
    }
}

/// One bare address. Quoted names and IP addresses are legal, but no person has one.
pub fn address(text: &str) -> Option<Address> {
    let is_plain = text.len() <= MAX_ADDRESS_BYTES && !text.contains(['"', '[', ':']);
    text.parse().ok().filter(|_| is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_one_mailbox_and_nothing_else() {
        for text in ["o'neil+nixie@mail.example.com", "ops@localhost"] {
            assert!(address(text).is_some(), "{text}");
        }
        for text in [
            "",
            "ops",
            "ops@",
            "Ops <ops@example.com>",
            "a@example.com, b@example.com",
            "a@example.com\r\nBcc: b@example.com",
            "\"a b\"@example.com",
            "a@[127.0.0.1]",
        ] {
            assert!(address(text).is_none(), "{text}");
        }
    }
}
