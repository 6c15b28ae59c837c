use nixie_domain::{AccountId, Condition, Rule, RuleId, Timestamp};
use nixie_letters::Pointers;
use sqlx::{PgConnection, query, query_as, query_scalar, types::Json};

use crate::{
    Result,
    grouping::{Scheme, filing::Matcher},
};

pub async fn pointers_of(db: &mut PgConnection, queue: i32) -> Result<Pointers> {
    Ok(query_as!(
        Pointers,
        "SELECT business_keys, masked FROM queues WHERE id = $1",
        queue
    )
    .fetch_one(db)
    .await?)
}

/// With no queue, those of all queues.
pub async fn masked_pointers(db: &mut PgConnection, queue: Option<i32>) -> Result<Vec<String>> {
    let pointers = query_scalar!(
        r#"SELECT DISTINCT unnest(masked) AS "pointer!" FROM queues WHERE (id = $1) IS NOT FALSE"#,
        queue
    );
    Ok(pointers.fetch_all(db).await?)
}

pub async fn scheme_of(db: &mut PgConnection, queue: i32) -> Result<Scheme> {
    let rules = query!(
        r#"SELECT id, title, conditions AS "conditions: Json<Vec<Condition>>" FROM rules WHERE queue_id = $1 ORDER BY id"#,
        queue
    );
    let rules = rules.map(|row| Matcher {
        id: RuleId(row.id),
        title: row.title,
        when: row.conditions.0,
    });
    Ok(Scheme {
        rules: rules.fetch_all(&mut *db).await?,
        pointers: pointers_of(db, queue).await?,
    })
}

pub async fn rules(
    db: &mut PgConnection,
    scope: Option<&[i32]>,
    after: Option<i64>,
    rows: i64,
) -> Result<Vec<Rule>> {
    let rows = query!(
        r#"SELECT r.id, r.title, r.conditions AS "conditions: Json<Vec<Condition>>", r.created_at, q.name AS queue, a.name AS author
           FROM rules r JOIN queues q ON q.id = r.queue_id JOIN accounts a ON a.id = r.author_id
           WHERE is_within(r.queue_id, $1) AND r.id > $2 ORDER BY r.id LIMIT $3"#,
        scope,
        after.unwrap_or(0),
        rows,
    );
    let rules = rows.map(|row| Rule {
        id: RuleId(row.id),
        queue: row.queue,
        title: row.title,
        when: row.conditions.0,
        author: row.author,
        created_at: Timestamp(row.created_at),
    });
    Ok(rules.fetch_all(db).await?)
}

pub async fn add_rule(
    db: &mut PgConnection,
    queue: i32,
    title: &str,
    when: &[Condition],
    author: AccountId,
) -> Result<(RuleId, Timestamp)> {
    let row = query!(
        "INSERT INTO rules (queue_id, title, conditions, author_id) VALUES ($1, $2, $3, $4) RETURNING id, created_at",
        queue,
        title,
        Json(when) as _,
        author.0,
    );
    Ok(row
        .map(|row| (RuleId(row.id), Timestamp(row.created_at)))
        .fetch_one(db)
        .await?)
}

pub async fn remove_rule(db: &mut PgConnection, id: RuleId) -> Result<()> {
    query!("DELETE FROM rules WHERE id = $1", id.0)
        .execute(db)
        .await?;
    Ok(())
}
