//! All that an erasure takes, and all that it leaves.

use std::collections::{BTreeMap, BTreeSet};

use nixie_domain::{Erasure, ErasureRequest, MessageState, Problem};
use sqlx::PgConnection;

use super::{
    key::Key,
    mentions::Mentions,
    store::{self, KeyedMessage, Owned},
};
use crate::{
    Result,
    foundation::{
        access::Scope,
        audit,
        database::column,
        keys::Keyring,
        queues::{self, QueueId},
    },
    messages::{search::saved, stored},
};

const EXAMPLES: usize = 50;
const MAX_MESSAGES: usize = 10_000;

/// The messages with the key, and what came from them. It is quick to find, so it is found again under the locks.
#[derive(PartialEq)]
pub struct Holdings {
    pub messages: Vec<KeyedMessage>,
    pub owned: Owned,
}

pub struct Extent {
    pub key: Key,
    /// None for all.
    pub queues: Option<Vec<i32>>,
    pub holdings: Holdings,
    pub mentions: Mentions,
    pub saved_searches: Vec<String>,
    /// Each one's list and place in it.
    pub listed_keys: Vec<(i64, i64)>,
    damaged_keys: i64,
}

impl Holdings {
    pub async fn of(db: &mut PgConnection, key: &Key, queues: Option<&[i32]>) -> Result<Self> {
        let messages = store::messages_with_key(db, key, queues, MAX_MESSAGES + 1).await?;
        if messages.len() > MAX_MESSAGES {
            let why = "One erasure takes at most 10,000 messages. Name a queue or a field.";
            return Err(Problem::invalid(why).into());
        }
        let owned = store::owned_by(db, &messages).await?;
        Ok(Self { messages, owned })
    }

    pub fn by_queue(&self) -> BTreeMap<QueueId, Vec<i64>> {
        let mut by_queue = BTreeMap::<_, Vec<_>>::new();
        for message in &self.messages {
            by_queue.entry(message.queue).or_default().push(message.id);
        }
        by_queue
    }

    pub fn obstacle(&self) -> Option<String> {
        let replay = self
            .messages
            .iter()
            .find_map(|message| message.replay_under_way)?;
        Some(format!(
            "Replay {replay} involves this key. Let it end or cancel it, and settle what it has in doubt."
        ))
    }
}

impl Extent {
    pub async fn of(
        db: &mut PgConnection,
        keys: &Keyring,
        scope: &Scope,
        request: &ErasureRequest,
    ) -> Result<Self> {
        let key = Key::of(request)?;
        let queues = match queues::id_named(db, scope, request.queue.as_deref()).await? {
            Some(queue) => Some(vec![queue.0]),
            None => scope.ids().map(<[i32]>::to_vec),
        };
        let holdings = Holdings::of(db, &key, queues.as_deref()).await?;
        let has_messages = !holdings.messages.is_empty();
        let mut mentions =
            Mentions::find(db, &key, queues.as_deref(), &holdings.owned, has_messages).await?;
        let saved_searches =
            saved::mentioning(db, keys, &|text: &str| key.find(text).is_some()).await?;
        let (listed_keys, damaged_keys) =
            store::listed_keys(db, keys, &key, queues.as_deref()).await?;
        let is_elsewhere = !(mentions.listed.is_empty()
            && mentions.failures.is_empty()
            && saved_searches.is_empty()
            && listed_keys.is_empty());
        if !has_messages && !is_elsewhere {
            let why =
                "No stored message has that business key. Nor does a failure, a note or a reason.";
            return Err(Problem::NotFound(why.into()).into());
        }
        for name in &request.also {
            let mut listed = mentions.listed.iter_mut().map(|(mention, _)| mention);
            match listed.find(|mention| mention.name == *name && mention.removable) {
                Some(mention) => mention.goes = true,
                None => {
                    let why = format!(
                        "The preview lists nothing removable as {name}. Nothing was erased."
                    );
                    return Err(Problem::Invalid(why).into());
                }
            }
        }
        Ok(Self {
            key,
            queues,
            holdings,
            mentions,
            saved_searches,
            listed_keys,
            damaged_keys,
        })
    }

    pub fn queues_to_lock(&self) -> BTreeSet<QueueId> {
        let going = self
            .mentions
            .listed
            .iter()
            .filter(|(mention, _)| mention.goes);
        let of_messages = self.holdings.messages.iter().map(|message| message.queue);
        of_messages
            .chain(going.filter_map(|(_, queue)| *queue))
            .collect()
    }

    pub async fn preview(&self, db: &mut PgConnection) -> Result<Erasure> {
        let Holdings { messages, owned } = &self.holdings;
        let ids = column(messages, |message| message.id);
        let parked = column(messages, |message| {
            i64::from(message.state == MessageState::Parked)
        });
        let texts = column(&self.mentions.listed, |(mention, _)| mention.clone());
        let lists = column(&self.listed_keys, |(list, _)| *list);
        let numbered = [
            &ids,
            &parked,
            &owned.notes,
            &owned.reasons,
            &owned.titles,
            &owned.failures,
            &self.mentions.failures,
            &lists,
        ];
        // It leaves `also` out, so that a person can choose from the preview that it stands for.
        let mut parts = Vec::from(numbered.map(|ids| audit::ids_digest(ids)));
        parts.extend(texts.iter().map(|text| text.name.clone()));
        parts.extend(self.saved_searches.iter().cloned());
        Ok(Erasure {
            digest: hex::encode(audit::Digester::of(parts)),
            messages: ids.len() as i64,
            parked: parked.iter().sum(),
            examples: stored::load(db, &ids[..ids.len().min(EXAMPLES)]).await?,
            notes: owned.notes.len() as i64,
            failures: (owned.failures.len() + self.mentions.failures.len()) as i64,
            reasons: owned.reasons.len() as i64,
            titles: owned.titles.len() as i64,
            saved_searches: self.saved_searches.len() as i64,
            listed_keys: self.listed_keys.len() as i64,
            damaged_keys: self.damaged_keys,
            mentions: store::count_others(db, &self.key, self.queues.as_deref(), &ids).await?,
            texts,
            more_texts: self.mentions.unlisted,
            obstacle: self.holdings.obstacle(),
        })
    }
}
