use nixie_domain::{AccountId, Condition, Rule, RuleId, Timestamp};
use sqlx::{PgConnection, query, query_file};

use crate::{
    Result,
    classes::grouping::{Classifier, Conditions, GroupingRule},
    foundation::{
        access::Scope,
        keys::{SealedJson, SealedText},
        queues::{self, LockedQueue, QueueId},
    },
    messages::{quotes, secrets::Secrets},
};

pub async fn classifier_of(db: &mut PgConnection, queue: QueueId) -> Result<Classifier> {
    let rules = query!(
        r#"SELECT id, coalesce(shown_title, title)::bytea AS "title!: SealedText",
           conditions AS "conditions: SealedJson<Vec<Condition>>", fingerprints
           FROM rules WHERE queue_id = $1 ORDER BY id"#,
        queue.0
    );
    let rules = rules.map(|row| GroupingRule {
        id: RuleId(row.id),
        title: row.title.0,
        when: Conditions::new(row.conditions.0),
        fingerprints: row.fingerprints,
    });
    Ok(Classifier {
        rules: rules.fetch_all(&mut *db).await?,
        pointers: queues::pointers_of(db, queue).await?,
    })
}

pub async fn rules(
    db: &mut PgConnection,
    scope: &Scope,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<Rule>> {
    let rows = query_file!(
        "src/classes/grouping/sql/rules_list.sql",
        scope.ids(),
        after.unwrap_or(0),
        rows,
    );
    let rules = rows.map(|row| Rule {
        id: RuleId(row.id),
        queue: row.queue,
        title: row.title.0,
        when: row.conditions.0,
        author: row.author,
        created_at: Timestamp(row.created_at),
    });
    let (mut rules, mut typed) = (rules.fetch_all(&mut *db).await?, vec![]);
    for rule in &mut rules {
        let queue = rule.queue.as_str();
        typed.push((queue, &mut rule.title));
        for when in &mut rule.when {
            typed.push((queue, &mut when.matches));
        }
    }
    let mut secrets = Secrets::default();
    for (queue, texts) in secrets.by_masked_queue(db, typed).await? {
        let queues = [queue.0];
        quotes::hide(db, Some(queues.as_slice()), texts).await?;
    }
    Ok(rules)
}

pub async fn add_rule(
    db: &mut LockedQueue,
    queue: QueueId,
    title: &str,
    when: &[Condition],
    author: AccountId,
) -> Result<(RuleId, Timestamp)> {
    let row = query!(
        "INSERT INTO rules (queue_id, title, conditions, author_id) VALUES ($1, $2, $3, $4)
         RETURNING id, created_at",
        queue.0,
        SealedText::from(title) as _,
        SealedJson(when) as _,
        author.0,
    );
    Ok(row
        .map(|row| (RuleId(row.id), Timestamp(row.created_at)))
        .fetch_one(&mut **db)
        .await?)
}

pub async fn remove_rule(db: &mut LockedQueue, id: RuleId) -> Result<()> {
    query!("DELETE FROM rules WHERE id = $1", id.0)
        .execute(&mut **db)
        .await?;
    Ok(())
}
