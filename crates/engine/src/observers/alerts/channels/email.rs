//! An alert as a plain-text mail, which is handed over for each of a route's addresses by itself.

use std::collections::BTreeMap;

use futures::future::join_all;
use lettre::{Address, Message, message::Mailbox};

use super::Notice;
use crate::{
    Result,
    foundation::{
        mailer::{Mailer, Undelivered},
        text::excerpt,
    },
};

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

    /// Skips the mails that have a receipt, and adds one for each that the server takes. It fails while an address is
    /// worth another try, or if none has the notice.
    pub async fn send(
        &self,
        notice: &Notice<'_>,
        receipts: &mut Vec<String>,
    ) -> Result<(), String> {
        // An address that has this notice does not wait for the others to hear the next.
        let resolution = notice.resolution();
        let mut due = BTreeMap::new();
        for Mailbox { email: to, .. } in &self.to {
            let mut notices = [Some(notice), resolution.as_ref()].into_iter().flatten();
            if let Some(next) = notices.find(|next| !receipts.contains(&receipt(next, to))) {
                due.insert(receipt(next, to), (next, to));
            }
        }
        // All at once, so that each has the whole time limit, and a stalled one holds up no other.
        let answers = join_all(due.values().map(|&(next, to)| self.send_to(next, to))).await;
        let mut failures = vec![];
        for ((receipt, (_, to)), answer) in due.into_iter().zip(answers) {
            match answer {
                Ok(()) => receipts.push(receipt),
                Err(failure) => {
                    let (problem, is_final) = (excerpt(&failure.why), failure.is_final);
                    tracing::warn!(%to, problem, is_final, "an alert was not mailed to an address");
                    failures.push(failure);
                }
            }
        }
        let has_notice = |to: &Mailbox| receipts.contains(&receipt(notice, &to.email));
        if self.to.iter().any(has_notice) {
            failures.retain(|failure| !failure.is_final);
        }
        failures.pop().map_or(Ok(()), |failure| Err(failure.why))
    }

    async fn send_to(&self, notice: &Notice<'_>, to: &Address) -> Result<(), Undelivered> {
        let id_of = |notice: &Notice| self.mailer.message_id(&notice.id());
        let mut message = Message::builder()
            .subject(format!("[Nixie] {}", notice.headline()))
            .message_id(Some(id_of(notice)));
        for mailbox in &self.to {
            message = message.to(mailbox.clone());
        }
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
        self.mailer.send(message, to, body).await
    }
}

/// Stands for one notice to one address.
fn receipt(notice: &Notice<'_>, to: &Address) -> String {
    format!("{} {to}", notice.id())
}
