use nixie_domain::ClassId;
use sqlx::{PgConnection, query_file, query_file_scalar, query_scalar};
use time::OffsetDateTime;

use crate::{
    Result,
    foundation::{access::Scope, database::column},
    messages::summaries::{self, Summary},
};

pub const WHOLE_QUEUE: ClassId = ClassId(0);

/// The current time and that of the first failure, in Unix seconds.
pub async fn now_and_first(
    db: &mut PgConnection,
    scope: &Scope,
    classes: &[ClassId],
) -> Result<(i64, Option<i64>)> {
    let row = query_file!(
        "src/classes/causes/sql/now_and_first.sql",
        scope.ids(),
        &column(classes, |class| class.0),
    );
    Ok(row.map(|row| (row.now, row.first)).fetch_one(db).await?)
}

/// An index into `classes`, a step, the failures in it, and those that can have been no earlier.
pub async fn arrivals(
    db: &mut PgConnection,
    scope: &Scope,
    classes: &[ClassId],
    from: OffsetDateTime,
    step_seconds: i64,
) -> Result<Vec<(usize, usize, i64, i64)>> {
    let rows = query_file!(
        "src/classes/causes/sql/arrivals_by_step.sql",
        scope.ids(),
        &column(classes, |class| class.0),
        from,
        step_seconds,
    );
    Ok(rows
        .map(|row| {
            (
                row.class as usize,
                row.step as usize,
                row.arrivals,
                row.undated,
            )
        })
        .fetch_all(db)
        .await?)
}

/// A class's newest messages.
pub async fn sample(db: &mut PgConnection, id: ClassId, size: i64) -> Result<Vec<Summary>> {
    let arrivals = query_scalar!(
        r#"SELECT id AS "id!" FROM sample_of($1, $2) ORDER BY id DESC"#,
        id.0,
        size,
    );
    let arrivals = arrivals.fetch_all(&mut *db).await?;
    summaries::load(db, &arrivals).await
}

/// Facets from the ten largest other classes of its queue, a tenth of `size` from each.
pub async fn sample_of_others(
    db: &mut PgConnection,
    id: ClassId,
    size: i64,
) -> Result<Vec<Vec<String>>> {
    let arrivals = query_file_scalar!("src/classes/causes/sql/sample_of_others.sql", id.0, size,);
    let arrivals = arrivals.fetch_all(&mut *db).await?;
    let summaries = summaries::load(db, &arrivals).await?.into_iter();
    Ok(summaries.map(|summary| summary.facets).collect())
}
