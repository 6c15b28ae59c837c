use std::collections::BTreeMap;

use nixie_domain::{
    AccountId, Class, ClassFilter, ClassId, ClassShare, ClassStatus, ClassTab, NamedClass, Nature,
    RuleId, Timestamp,
};
use sqlx::{PgConnection, query, query_file, query_file_scalar};

use super::holds;
use crate::{
    Result,
    foundation::{
        access::Scope,
        database::{column, counts},
        keys::SealedText,
        queues::{LockedQueue, QueueId},
    },
    messages::secrets::Secrets,
};

/// A replay names its largest classes only.
pub const CLASSES_SHOWN: i64 = 20;

#[derive(Default)]
pub struct ClassQuery {
    pub id: Option<i64>,
    pub queue: Option<QueueId>,
    pub filter: ClassFilter,
    /// The classes that the filter's title matches, if it has one.
    pub titled: Option<Vec<i64>>,
    /// Whose classes are `mine`.
    pub account: Option<AccountId>,
    /// The sort key and id of the class before the first one wanted.
    pub after: Option<[i64; 2]>,
}

pub async fn list(
    db: &mut PgConnection,
    scope: &Scope,
    wanted: &ClassQuery,
    rows: i64,
) -> Result<Vec<Class>> {
    let filter = &wanted.filter;
    let rows = query_file!(
        "src/classes/triage/sql/classes_list.sql",
        wanted.id,
        wanted.queue.map(|queue| queue.0),
        filter.open,
        filter.order.unwrap_or_default().to_string(),
        wanted.after.map(|[key, _]| key),
        wanted.after.map(|[_, id]| id),
        rows,
        filter.merged_into.map(|class| class.0),
        filter.tab.map(|tab| tab.to_string()),
        wanted.account.map(|account| account.0),
        wanted.titled.as_deref(),
        scope.ids(),
    )
    .fetch_all(&mut *db)
    .await?;
    let holds = holds::on_classes(db, &column(&rows, |row| row.id)).await?;
    let classes = rows.into_iter().map(|row| {
        let own = holds.iter().filter(|(class, _)| *class == row.id);
        let holds = Vec::from_iter(own.map(|(_, hold)| hold.clone()));
        let (assignee, assigned_in) = row
            .assignment
            .map(|(name, id, SealedText(title))| {
                (
                    name,
                    NamedClass {
                        id: ClassId(id),
                        title,
                    },
                )
            })
            .unzip();
        Class {
            id: ClassId(row.id),
            queue: row.queue,
            title: row.title.0,
            format: row.format,
            has_error: row.has_error,
            counts: counts!(row),
            first_seen: Timestamp(row.first_seen),
            last_seen: Timestamp(row.last_seen),
            oldest_parked: row.oldest_parked.map(Timestamp),
            first_seen_is_known: row.first_seen_is_known,
            last_seen_is_known: row.last_seen_is_known,
            age_is_at_least: row.age_is_at_least,
            assignee,
            assigned_in: assigned_in.filter(|class| class.id.0 != row.id),
            status: row.status,
            moved_in: row.moved_in,
            snoozed_until: row.snoozed_until.map(Timestamp),
            snoozed_for: row.snoozed_for,
            fixed_in: row.fixed_in.map(String::from),
            rule: row.rule_id.map(RuleId),
            nature: row
                .ruled_permanent
                .zip(row.ruling_reason.map(String::from))
                .or(row.permanent.zip(row.looks_like))
                .map(|(permanent, reason)| Nature::new(permanent, reason, row.ruler)),
            hold: None,
            holds,
            merged_into: row.merged_into.map(ClassId),
        }
    });
    let mut classes = Vec::from_iter(classes);
    hide_secrets(db, &mut classes).await?;
    for class in &mut classes {
        class.hold = class.holds.first().cloned();
    }
    Ok(classes)
}

async fn hide_secrets(db: &mut PgConnection, classes: &mut [Class]) -> Result<()> {
    let mut typed = vec![];
    for class in classes {
        let queue = class.queue.as_str();
        for hold in &mut class.holds {
            typed.push((queue, &mut hold.reason));
        }
        if let Some(ruling) = class.nature.as_mut().filter(|nature| nature.by.is_some()) {
            typed.push((queue, &mut ruling.reason));
        }
        if let Some(version) = &mut class.fixed_in {
            typed.push((queue, version));
        }
    }
    let mut secrets = Secrets::default();
    for (queue, texts) in secrets.by_masked_queue(db, typed).await? {
        secrets.hide_typed(db, Some(queue), &[], texts).await?;
    }
    Ok(())
}

pub async fn find(db: &mut PgConnection, scope: &Scope, id: ClassId) -> Result<Class> {
    let wanted = ClassQuery {
        id: Some(id.0),
        ..ClassQuery::default()
    };
    Ok(list(db, scope, &wanted, 1)
        .await?
        .pop()
        .ok_or_else(|| id.not_found())?)
}

/// An index serves each tab, and the count stops at `at_most`.
pub async fn count(
    db: &mut PgConnection,
    scope: &Scope,
    wanted: &ClassQuery,
    tab: ClassTab,
    at_most: i64,
) -> Result<i64> {
    let count = query_file_scalar!(
        "src/classes/triage/sql/classes_count.sql",
        tab.to_string(),
        wanted.queue.map(|queue| queue.0),
        wanted.account.map(|account| account.0),
        scope.ids(),
        at_most,
        wanted.titled.as_deref(),
    );
    Ok(count.fetch_one(db).await?)
}

pub async fn overrule(
    db: &mut LockedQueue,
    id: ClassId,
    permanent: Option<bool>,
    by: AccountId,
    reason: Option<&str>,
) -> Result<()> {
    query!(
        "UPDATE classes SET ruled_permanent = $2, ruled_by = $3, ruling_reason = $4 WHERE id = $1",
        id.0,
        permanent,
        permanent.and(Some(by.0)),
        permanent.and(reason).map(SealedText::from) as _,
    )
    .execute(&mut **db)
    .await?;
    Ok(())
}

/// The largest of these shares, with their titles.
pub async fn class_shares(
    db: &mut PgConnection,
    messages_by_class: &BTreeMap<i64, i64>,
) -> Result<Vec<ClassShare>> {
    let (classes, messages): (Vec<i64>, Vec<i64>) = messages_by_class.iter().unzip();
    let rows = query!(
        r#"SELECT c.id, c.title AS "title: SealedText", messages AS "messages!"
           FROM unnest($1::bigint[], $2::bigint[]) AS share (id, messages) JOIN classes c USING (id)
           ORDER BY messages DESC, c.id LIMIT $3"#,
        &classes,
        &messages,
        CLASSES_SHOWN,
    );
    Ok(rows
        .map(|row| ClassShare {
            class: ClassId(row.id),
            title: row.title.0,
            messages: row.messages,
        })
        .fetch_all(db)
        .await?)
}
