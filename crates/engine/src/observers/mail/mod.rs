//! Telling people in person. Mail follows from the audit trail, so no use case has to remember it.

mod news;
mod sending;
mod store;
mod words;

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use tokio_util::sync::CancellationToken;
use url::Url;

use self::news::News;
use crate::{
    Result,
    foundation::{accounts, database::Database, mailer::Mailer, periodic},
};

/// Several, so that a server which stalls on one address holds up nobody else.
const SENDERS: usize = 3;
const EVENTS_AT_ONCE: i64 = 200;
const LOOK_WHILE_OFF_EVERY: Duration = Duration::from_secs(10);

pub struct MailSettings {
    pub mailer: Mailer,
    /// What links start with. Without it, nobody is mailed.
    pub public_url: Option<Url>,
}

#[derive(Clone)]
pub struct Mail {
    pub(crate) db: Database,
    pub(crate) settings: Option<Arc<MailSettings>>,
}

impl Mail {
    pub fn has_server(&self) -> bool {
        self.settings.is_some()
    }

    pub fn is_on(&self) -> bool {
        self.mailer_and_url().is_some()
    }

    fn mailer_and_url(&self) -> Option<(&Mailer, &Url)> {
        let settings = self.settings.as_deref()?;
        Some((&settings.mailer, settings.public_url.as_ref()?))
    }

    /// If mail was off until now, people hear of what happens from here on.
    pub(crate) async fn begin(&self) -> Result<()> {
        if self.is_on() {
            store::switch_on(&mut *self.db.pool().acquire().await?).await?;
        }
        Ok(())
    }

    pub(crate) async fn run(self, stop: CancellationToken) {
        let (mail, stop) = (&self, &stop);
        let Some((mailer, url)) = mail.mailer_and_url() else {
            if mail.has_server() {
                tracing::warn!(
                    "mail to people is off, because its links need `public_url` in the config"
                );
            }
            let step = || mail.stay_off();
            return periodic::repeat_every(LOOK_WHILE_OFF_EVERY, "turn mail off", stop, step).await;
        };
        let send = |_| periodic::repeat("send mail", stop, move || mail.send_next(mailer, url));
        let post = periodic::repeat("read the trail for mail", stop, || mail.post_news());
        tokio::join!(post, join_all((0..SENDERS).map(send)));
    }

    async fn stay_off(&self) -> Result<bool> {
        store::switch_off_if_unread(&mut *self.db.pool().acquire().await?).await?;
        Ok(false)
    }

    /// Fills the outbox and moves the cursor in one transaction, so each event is posted once.
    async fn post_news(&self) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let Some((read, newest)) = store::lock_unread(&mut tx).await? else {
            return Ok(false);
        };
        let through = newest.min(read + EVENTS_AT_ONCE);
        for seq in store::events_between(&mut tx, read, through, &news::all_actions()).await? {
            let Some(news) = News::of_event(&mut tx, seq).await? else {
                continue;
            };
            let mut people = accounts::list(&mut tx).await?;
            people.retain(|account| news.is_for(account));
            let ids = Vec::from_iter(people.into_iter().map(|account| account.id.0));
            store::post(&mut tx, seq, &ids).await?;
        }
        store::move_cursor(&mut tx, through).await?;
        tx.commit().await?;
        Ok(through < newest)
    }
}
