//! Free text that is about some messages, or has their key as a word.

use sqlx::{PgConnection, query, query_file, query_file_as};

use crate::{Result, foundation::queues::LockedQueue};

const ERASED: &str = "[erased]";

pub struct Mention {
    /// A Postgres regular expression for the key, unless it is part of a longer word or number.
    pattern: String,
    /// If a field is given, the same word in another message or in another field's list is someone else's key.
    field: Option<String>,
    queues: Vec<i32>,
    messages: Vec<i64>,
}

pub struct Texts {
    pub notes: Vec<i64>,
    /// Each is its event's `seq`.
    pub reasons: Vec<i64>,
    pub failures: Vec<i64>,
    /// A request's reason is under its digest until it is approved, so it cannot change.
    pub unstarted_replay: Option<i64>,
    /// A rule with the key in a condition, which would match other messages if that changed.
    pub rule: Option<i64>,
}

impl Mention {
    pub fn new(key: &str, field: Option<String>, queues: Vec<i32>, messages: Vec<i64>) -> Self {
        let escape = |character: char| {
            character
                .is_ascii_punctuation()
                .then_some('\\')
                .into_iter()
                .chain([character])
        };
        let pattern = format!(
            "(?<![[:alnum:]]){}(?![[:alnum:]])",
            String::from_iter(key.chars().flat_map(escape))
        );
        Self {
            pattern,
            field,
            queues,
            messages,
        }
    }

    /// Finds the texts to erase. A text that belongs to no queue counts for every queue.
    pub async fn find(&self, db: &mut PgConnection) -> Result<Texts> {
        let texts = query_file_as!(
            Texts,
            "src/upkeep/removal/sql/mentions_find.sql",
            self.pattern,
            &self.queues,
            &self.messages,
            self.field,
        );
        Ok(texts.fetch_one(db).await?)
    }

    /// Removes the notes, and every other occurrence of a reason or the key in the queues. A title loses only the key.
    pub async fn erase(&self, db: &mut LockedQueue, notes: &[i64]) -> Result<()> {
        query!(
            "WITH earlier AS (DELETE FROM earlier_notes WHERE note_id = ANY($1))
             DELETE FROM notes WHERE id = ANY($1)",
            notes
        )
        .execute(&mut **db)
        .await?;
        query_file!(
            "src/upkeep/removal/sql/mentions_erase.sql",
            self.pattern,
            &self.queues,
            ERASED,
            self.field,
        )
        .execute(&mut **db)
        .await?;
        Ok(())
    }

    /// Takes the key out of the erasure's own reason.
    pub async fn without_key(&self, db: &mut PgConnection, text: &str) -> Result<String> {
        Ok(query!(
            r#"SELECT regexp_replace($1, $2, $3, 'gi') AS "text!""#,
            text,
            self.pattern,
            ERASED
        )
        .fetch_one(db)
        .await?
        .text)
    }
}
