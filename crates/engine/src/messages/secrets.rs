//! Masking stored text as it is shown, because a `mask` pointer or a message can come after the text that it makes secret.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use nixie_letters::Mask;
use sqlx::{PgConnection, query_file};

use super::{quotes, stored};
use crate::{
    Error, Result,
    foundation::{
        keys,
        queues::{self, QueueId},
    },
};

/// Remembers what it has read, so it is for one answer only.
#[derive(Default)]
pub struct Secrets {
    pointers: HashMap<Option<QueueId>, Vec<String>>,
    masks: HashMap<i64, Vec<Mask>>,
}

impl Secrets {
    /// Masks texts about a subject, which is named as in the trail, by the secrets of the messages that they may quote.
    pub async fn hide_about(
        &mut self,
        db: &mut PgConnection,
        subject: &str,
        texts: Vec<&mut String>,
    ) -> Result<()> {
        let [class, message, replay] = ["class/", "message/", "replay/"]
            .map(|kind| subject.strip_prefix(kind)?.parse::<i64>().ok());
        if texts.is_empty() || (message.is_none() && self.pointers(db, None).await?.is_empty()) {
            return Ok(());
        }
        let quotable = query_file!(
            "src/messages/sql/secrets_quotable.sql",
            class,
            message,
            replay
        );
        let (queue, messages) = match quotable.fetch_optional(&mut *db).await? {
            Some(row) => (Some(QueueId(row.queue_id)), row.messages),
            None => (None, vec![]),
        };
        self.hide_typed(db, queue, &messages, texts).await
    }

    /// As [`Self::hide`], and then by the index for the queue's other messages.
    pub async fn hide_typed(
        &mut self,
        db: &mut PgConnection,
        queue: Option<QueueId>,
        messages: &[i64],
        mut texts: Vec<&mut String>,
    ) -> Result<()> {
        let borrowed = Vec::from_iter(texts.iter_mut().map(|text| &mut **text));
        self.hide(db, queue, messages, borrowed).await?;
        if self.pointers(db, queue).await?.is_empty() {
            return Ok(());
        }
        let queues = queue.map(|queue| vec![queue.0]);
        quotes::hide(db, queues.as_deref(), texts).await
    }

    /// Gathers a page's texts by the names of their queues, without those of queues that mask nothing.
    pub async fn by_masked_queue<'a>(
        &mut self,
        db: &mut PgConnection,
        texts: Vec<(&str, &'a mut String)>,
    ) -> Result<Vec<(QueueId, Vec<&'a mut String>)>> {
        if texts.is_empty() || self.pointers(db, None).await?.is_empty() {
            return Ok(vec![]);
        }
        let (mut named, mut gathered) = (BTreeMap::<_, Vec<_>>::new(), vec![]);
        for (name, text) in texts {
            named.entry(name).or_default().push(text);
        }
        for (name, texts) in named {
            let queue = queues::id_of(db, name).await?;
            if !self.pointers(db, Some(queue)).await?.is_empty() {
                gathered.push((queue, texts));
            }
        }
        Ok(gathered)
    }

    /// Masks what the texts quote from the `mask` pointers of any message in these queues, or in all.
    pub async fn hide_quotes(
        &mut self,
        db: &mut PgConnection,
        queues: Option<&[i32]>,
        texts: Vec<&mut String>,
    ) -> Result<()> {
        if !self.pointers(db, None).await?.is_empty() {
            quotes::hide(db, queues, texts).await?;
        }
        Ok(())
    }

    async fn pointers(
        &mut self,
        db: &mut PgConnection,
        queue: Option<QueueId>,
    ) -> Result<&[String]> {
        if let Entry::Vacant(unknown) = self.pointers.entry(queue) {
            unknown.insert(queues::masked_pointers(db, queue).await?);
        }
        Ok(self.pointers[&queue].as_slice())
    }

    /// Masks what stands at the queue's pointers in any of the texts, and the secrets of these messages. With no
    /// queue, the pointers of all apply. The built-in rules had their turn when the text was stored.
    pub async fn hide(
        &mut self,
        db: &mut PgConnection,
        queue: Option<QueueId>,
        messages: &[i64],
        mut texts: Vec<&mut String>,
    ) -> Result<()> {
        if texts.is_empty() {
            return Ok(());
        }
        for &message in messages {
            if let Entry::Vacant(unknown) = self.masks.entry(message) {
                unknown.insert(masks_of(db, message).await?);
            }
        }
        let pointers = self.pointers(db, queue).await?;
        let own = (!pointers.is_empty())
            .then(|| Mask::of_entry(pointers, texts.iter().map(|text| text.as_str())));
        let of_messages = messages.iter().flat_map(|message| &self.masks[message]);
        for mask in own.iter().chain(of_messages) {
            for text in &mut texts {
                let masked = mask.beyond_built_in(text.as_str()).into_owned();
                **text = masked;
            }
        }
        Ok(())
    }
}

/// None for a letter that is gone or damaged, or in a process with no keys, which can open no text to mask either.
async fn masks_of(db: &mut PgConnection, message: i64) -> Result<Vec<Mask>> {
    let Ok(keys) = keys::unlocked() else {
        return Ok(vec![]);
    };
    let Some(arrivals) = stored::arrivals(db, &[message]).await?.pop() else {
        return Ok(vec![]);
    };
    let pointers = queues::pointers_of(db, arrivals.queue).await?;
    let letters = [arrivals.first].into_iter().chain(arrivals.deciding);
    let mut masks = vec![];
    for sealed in letters.filter(|sealed| !sealed.is_removed()) {
        match keys.open(sealed) {
            Ok(letter) => masks.push(nixie_letters::mask_for(&letter, &pointers)),
            Err(Error::Damaged(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(masks)
}
