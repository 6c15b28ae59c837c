use std::cmp::Reverse;

use nixie_domain::{Action, Actor, Entry, Page, Paging, Problem, Topic};
use time::OffsetDateTime;

use super::store::{classes, messages, notes, timeline};
use crate::{Engine, Result};

impl Engine {
    /// What has happened to a class or a message, newest first.
    pub async fn timeline(
        &self,
        actor: &Actor,
        topic: Topic,
        paging: &Paging,
    ) -> Result<Page<Entry>> {
        self.db
            .authorize(actor, Action::Read, &subject(topic))
            .await?;
        let rows = paging.rows()?;
        let before = paging
            .after_id()?
            .map(|micros| OffsetDateTime::from_unix_timestamp_nanos(i128::from(micros) * 1000));
        let before = before.transpose().map_err(|_| Paging::unknown_cursor())?;
        let mut tx = self.db.read().await?;
        let mut entries = notes::of(&mut tx, topic, before, rows).await?;
        let exists = match topic {
            Topic::Class(id) => {
                entries.extend(timeline::replays_of_class(&mut tx, id, before, rows).await?);
                entries.extend(timeline::decisions_on_class(&mut tx, id, before, rows).await?);
                classes::queue_of(&mut tx, id).await?.is_some()
            }
            Topic::Message(id) => {
                entries.extend(timeline::arrivals(&mut tx, id).await?);
                entries.extend(timeline::decisions(&mut tx, id).await?);
                entries.extend(timeline::replays_of_message(&mut tx, id).await?);
                !messages::load(&mut tx, &[id.0]).await?.is_empty()
            }
        };
        if !exists {
            return Err(not_found(topic).into());
        }
        entries.retain(|entry| before.is_none_or(|before| entry.at.0 < before));
        entries.sort_by_key(|entry| Reverse(entry.at));
        Ok(paging.page(entries, |entry| {
            [(entry.at.0.unix_timestamp_nanos() / 1000) as i64]
        }))
    }
}

pub(super) fn subject(topic: Topic) -> String {
    match topic {
        Topic::Class(id) => format!("class/{id}"),
        Topic::Message(id) => format!("message/{id}"),
    }
}

pub(super) fn not_found(topic: Topic) -> Problem {
    match topic {
        Topic::Class(id) => id.not_found(),
        Topic::Message(id) => id.not_found(),
    }
}
