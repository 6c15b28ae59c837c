//! An alert as one plain-text mail to all of a route's addresses.

use lettre::{Message, message::Mailbox};

use super::Notice;
use crate::{Result, foundation::mailer::Mailer};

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
        let id_of = |notice: &Notice| self.mailer.message_id(&notice.id());
        let mut message = Message::builder()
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
        let sent = self.mailer.send(message, &self.to, body).await;
        sent.map_err(|failure| failure.why)
    }
}
