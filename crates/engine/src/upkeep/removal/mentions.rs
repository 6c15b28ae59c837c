//! Free text that is about some messages, or has their key as a word.

use sqlx::{PgConnection, query, query_as};

use crate::{Result, foundation::queues::LockedQueue};

pub const ERASED: &str = "[erased]";

pub struct Mention {
    /// For Postgres: the key, and not as a part of a longer word or number.
    pattern: String,
    /// With one, the same word in another message or another field's list is someone else's key.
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
    /// One with the key in a condition, which would match other messages if that changed.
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

    /// What belongs to no queue counts for all.
    pub async fn find(&self, db: &mut PgConnection) -> Result<Texts> {
        let texts = query_as!(
            Texts,
            r#"SELECT ARRAY(
                   SELECT id FROM notes n WHERE message_id = ANY($3)
                       OR (text ~* $1 OR EXISTS (SELECT FROM earlier_notes e WHERE note_id = n.id AND e.text ~* $1))
                       AND ($4::text IS NULL OR message_id IS NULL) AND queue_of('note/' || id) IN (SELECT name FROM queues WHERE id = ANY($2))
                   ORDER BY id
               ) AS "notes!", ARRAY(
                   SELECT seq FROM audit_reasons r JOIN audit_events e USING (seq)
                   WHERE subject = ANY(ARRAY(SELECT 'message/' || unnest($3::bigint[])))
                       OR text ~* $1 AND ($4 IS NULL OR subject NOT LIKE 'message/%') AND (queue IN (SELECT name FROM queues WHERE id = ANY($2))) IS NOT FALSE
                   ORDER BY seq
               ) AS "reasons!", ARRAY(
                   SELECT id FROM failures
                   WHERE NOT matched AND (queue_id = ANY($2)) IS NOT FALSE AND concat_ws(' ', error_type, error_text, stack, context) ~* $1
                   ORDER BY id
               ) AS "failures!", (
                   SELECT min(id) FROM replays r WHERE queue_id = ANY($2) AND reason ~* $1 AND state IN ('pending', 'running', 'paused')
                       AND NOT EXISTS (SELECT FROM approvals a WHERE replay_id = r.id AND a.state = 'used')
               ) AS unstarted_replay, (SELECT min(id) FROM rules WHERE queue_id = ANY($2) AND conditions::text ~* $1) AS rule"#,
            self.pattern,
            &self.queues,
            &self.messages,
            self.field,
        );
        Ok(texts.fetch_one(db).await?)
    }

    /// Removes the notes, and every other copy of a reason or of the key that the queues have. A title loses only the key.
    pub async fn erase(&self, db: &mut LockedQueue, notes: &[i64]) -> Result<()> {
        query!(
            "WITH earlier AS (DELETE FROM earlier_notes WHERE note_id = ANY($1)), inherited AS (DELETE FROM inherited_notes WHERE note_id = ANY($1))
             DELETE FROM notes WHERE id = ANY($1)",
            notes
        )
        .execute(&mut **db)
        .await?;
        query!(
            "WITH c AS (
                 UPDATE classes SET title = regexp_replace(title, $1, $3, 'gi'), hold_reason = unless(hold_reason, $1, $3),
                     ruling_reason = unless(ruling_reason, $1, $3)
                 WHERE queue_id = ANY($2) AND concat_ws(' ', title, hold_reason, ruling_reason) ~* $1
             ), r AS (
                 UPDATE replays SET reason = unless(reason, $1, $3), status = unless(status, $1, $3), break_glass_reason = unless(break_glass_reason, $1, $3)
                 WHERE queue_id = ANY($2) AND concat_ws(' ', reason, status, break_glass_reason) ~* $1
             ), s AS (
                 UPDATE stages SET verdict_reason = $3 WHERE verdict_reason ~* $1 AND replay_id IN (SELECT id FROM replays WHERE queue_id = ANY($2))
             ), t AS (
                 UPDATE tasks SET reason = $3 WHERE queues && $2 AND reason ~* $1
             ), u AS (
                 UPDATE rules SET title = regexp_replace(title, $1, $3, 'gi') WHERE queue_id = ANY($2) AND title ~* $1
             ), a AS (
                 UPDATE alerts SET detail = $3 WHERE queue_id = ANY($2) AND detail ~* $1
             )
             DELETE FROM listed_keys WHERE list_id IN (SELECT id FROM key_lists WHERE queue_id = ANY($2) AND (pointer = $4) IS NOT FALSE)
                 AND key ~* ('^' || $1 || '$')",
            self.pattern,
            &self.queues, ERASED, self.field,
        )
        .execute(&mut **db)
        .await?;
        Ok(())
    }

    /// For the erasure's own reason.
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
