use nixie_domain::ClassId;
use sqlx::{PgConnection, query, query_scalar, types::Json};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{access::Scope, database::column},
};

pub const WHOLE_QUEUE: ClassId = ClassId(0);

/// In Unix seconds.
pub async fn now_and_first(
    db: &mut PgConnection,
    scope: &Scope,
    classes: &[ClassId],
) -> Result<(i64, Option<i64>)> {
    let row = query!(
        r#"SELECT floor(extract(epoch FROM now()))::bigint AS "now!", extract(epoch FROM min(first))::bigint AS first
           FROM unnest($2::bigint[]) AS class, LATERAL (
               SELECT min(minute) FROM arrival_counts WHERE class_id = class AND is_within(queue_id, $1)
               UNION ALL SELECT first_seen FROM classes WHERE id = class AND is_within(queue_id, $1)
           ) AS firsts (first)"#,
        scope.ids(),
        &column(classes, |class| class.0),
    );
    Ok(row.map(|row| (row.now, row.first)).fetch_one(db).await?)
}

/// An index into `classes`, a step, and the arrivals in it.
pub async fn arrivals(
    db: &mut PgConnection,
    scope: &Scope,
    classes: &[ClassId],
    from: OffsetDateTime,
    step_seconds: i64,
) -> Result<Vec<(usize, usize, i64)>> {
    let rows = query!(
        r#"SELECT place - 1 AS "class!", date_part('epoch', minute - $3)::bigint / $4 AS "step!", sum(arrivals) AS "arrivals!"
           FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (class, place), LATERAL (
               SELECT minute, arrivals FROM arrival_counts
               WHERE class_id = ANY(class || ARRAY(SELECT id FROM classes WHERE root_id = class))
                 AND minute >= $3 AND is_within(queue_id, $1) OFFSET 0
           ) counted GROUP BY 1, 2"#,
        scope.ids(),
        &column(classes, |class| class.0),
        from,
        step_seconds,
    );
    Ok(rows
        .map(|row| (row.class as usize, row.step as usize, row.arrivals))
        .fetch_all(db)
        .await?)
}

/// The facets and the business keys of each of a class's newest messages.
pub async fn sample(
    db: &mut PgConnection,
    id: ClassId,
    size: i64,
) -> Result<Vec<(Vec<String>, Vec<String>)>> {
    let rows = query!(
        r#"SELECT facets AS "facets!", key_values(business_keys) AS "keys!: Json<Vec<String>>" FROM sample_of($1, $2) ORDER BY id DESC"#,
        id.0,
        size,
    );
    Ok(rows
        .map(|row| (row.facets, row.keys.0))
        .fetch_all(db)
        .await?)
}

/// Facets from the ten largest other classes of its queue, a tenth of `size` from each.
pub async fn sample_of_others(
    db: &mut PgConnection,
    id: ClassId,
    size: i64,
) -> Result<Vec<Vec<String>>> {
    let facets = query_scalar!(
        r#"SELECT a.facets AS "facets!" FROM (
               SELECT id FROM classes WHERE queue_id = (SELECT queue_id FROM classes WHERE id = $1) AND id <> $1
               ORDER BY open DESC, id DESC LIMIT 10
           ) c, sample_of(c.id, $2::bigint / 10) a"#,
        id.0,
        size,
    );
    Ok(facets.fetch_all(db).await?)
}
