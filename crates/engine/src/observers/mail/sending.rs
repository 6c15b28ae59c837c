//! Working off the outbox. A mail goes out at least once, and a repeat has the same id.

use std::time::Duration;

use lettre::{Address, Message, message::Mailbox};
use nixie_domain::AccountId;
use url::Url;

use super::{Mail, news::News, store, words};
use crate::{
    Result,
    foundation::{
        accounts, backoff,
        mailer::{self, Mailer, Undelivered},
        text::excerpt,
    },
};

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_mins(5);

impl Mail {
    pub(super) async fn send_next(&self, mailer: &Mailer, public_url: &Url) -> Result<bool> {
        let Some(due) = store::claim(&mut *self.db.pool().acquire().await?).await? else {
            return Ok(false);
        };
        let mut tx = self.db.read().await?;
        let account = accounts::with_id(&mut tx, AccountId(due.account_id)).await?;
        let news = News::of_event(&mut tx, due.seq).await?;
        drop(tx);
        let news = news.filter(|news| news.is_for(&account));
        let address = account.shown.email.as_deref().and_then(mailer::address);
        let Some((news, address)) = news.zip(address) else {
            store::remove(&mut *self.db.pool().acquire().await?, &due).await?;
            return Ok(true);
        };

        let failure = send(mailer, public_url, &news, account.id, address)
            .await
            .err();
        let mut db = self.db.pool().acquire().await?;
        if failure.as_ref().is_none_or(|failure| failure.is_final) {
            store::remove(&mut db, &due).await?;
        } else {
            let wait = backoff::between(FIRST_WAIT, LONGEST_WAIT, due.failures as u32 + 1);
            store::put_off(&mut db, &due, wait).await?;
        }
        let problem = failure.map(|failure| excerpt(&failure.why));
        if let Some(problem) = problem.as_deref() {
            let name = account.shown.name.as_str();
            tracing::warn!(account = name, problem, "a mail was not delivered");
        }
        accounts::note_mail_problem(&mut db, &account, problem.as_deref()).await?;
        Ok(true)
    }
}

async fn send(
    mailer: &Mailer,
    public_url: &Url,
    news: &News,
    account: AccountId,
    address: Address,
) -> Result<(), Undelivered> {
    let wording = words::of(news, public_url);
    // An event's number can come again after a restore, and mail programs hide a mail whose id they know.
    let id = format!("{}.{account}", news.at.unix_timestamp_nanos());
    let headers = Message::builder()
        .subject(wording.subject)
        .to(Mailbox::from(address.clone()))
        .message_id(Some(mailer.message_id(&id)));
    mailer.send(headers, &address, wording.body).await
}
