//! The classes of the inbox: their lists, assignees, statuses and natures.

mod status;
pub mod store;
mod versions;

use nixie_domain::{
    Action, Actor, AuditAction, Class, ClassFilter, ClassId, ClassMoves, ClassOrder, ClassTab,
    Page, Paging, Subject,
};
use sqlx::PgConnection;

use self::store::{
    classes::{self, ClassQuery},
    origins, titles,
};
use crate::{
    Result,
    classes::grouping,
    foundation::{access::Scope, accounts, audit, database::Database, queues, text},
};

/// Lists classes, and keeps who works on each and what they have found.
#[derive(Clone)]
pub struct Triage {
    pub(crate) db: Database,
}

impl Triage {
    pub async fn classes(
        &self,
        actor: &Actor,
        filter: &ClassFilter,
        paging: &Paging,
    ) -> Result<Page<Class>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Classes)
            .await?;
        let mut tx = self.db.read().await?;
        let wanted = class_query(&mut tx, actor, &scope, filter, paging).await?;
        page_of(&mut tx, &scope, &wanted, paging).await
    }

    /// A page of classes, and how many are in each of [`ClassTab::ALL`], counting no further than `at_most`.
    pub async fn classes_with_tab_counts(
        &self,
        actor: &Actor,
        filter: &ClassFilter,
        paging: &Paging,
        at_most: i64,
    ) -> Result<(Page<Class>, Vec<i64>)> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Classes)
            .await?;
        let mut tx = self.db.read().await?;
        let wanted = class_query(&mut tx, actor, &scope, filter, paging).await?;
        let page = page_of(&mut tx, &scope, &wanted, paging).await?;
        let mut counts = vec![];
        for &tab in ClassTab::ALL {
            counts.push(classes::count(&mut tx, &scope, &wanted, tab, at_most).await?);
        }
        Ok((page, counts))
    }

    pub async fn class(&self, actor: &Actor, id: ClassId) -> Result<Class> {
        class_for(&self.db, actor, id).await
    }

    pub async fn moves(&self, actor: &Actor, id: ClassId) -> Result<ClassMoves> {
        self.class(actor, id).await?;
        origins::moves(&mut *self.db.read().await?, id).await
    }

    /// Says whether a class is permanent. None goes back to Nixie's guess.
    pub async fn overrule(
        &self,
        actor: &Actor,
        id: ClassId,
        permanent: Option<bool>,
        reason: &str,
    ) -> Result<Class> {
        let subject = Subject::Class(id);
        self.db.authorize(actor, Action::Overrule, &subject).await?;
        let reason = match permanent {
            Some(_) => Some(text::required("reason", reason)?),
            None => text::optional("reason", reason)?,
        };
        let mut tx = grouping::lock_unmerged(&self.db, id).await?;
        classes::overrule(
            &mut tx,
            id,
            permanent,
            accounts::id_of(actor)?,
            reason.as_deref(),
        )
        .await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::Overrule { permanent },
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        self.class(actor, id).await
    }
}

async fn class_query(
    db: &mut PgConnection,
    actor: &Actor,
    scope: &Scope,
    filter: &ClassFilter,
    paging: &Paging,
) -> Result<ClassQuery> {
    let after = paging.after()?;
    let queue = queues::id_named(db, scope, filter.queue.as_deref()).await?;
    Ok(ClassQuery {
        id: None,
        queue,
        filter: filter.clone(),
        titled: titles::matching(db, scope, queue, filter).await?,
        account: actor.id,
        after,
    })
}

async fn page_of(
    db: &mut PgConnection,
    scope: &Scope,
    wanted: &ClassQuery,
    paging: &Paging,
) -> Result<Page<Class>> {
    let classes = classes::list(db, scope, wanted, paging.rows()?).await?;
    let key = |class: &Class| match wanted.filter.order {
        Some(ClassOrder::Latest) => (class.last_seen.0.unix_timestamp_nanos() / 1000) as i64,
        _ => class.counts.open(),
    };
    Ok(paging.page(classes, |class| [key(class), class.id.0]))
}

/// The class as the actor may see it. Use cases that change a class answer with this.
pub async fn class_for(db: &Database, actor: &Actor, id: ClassId) -> Result<Class> {
    let scope = db
        .authorize(actor, Action::Read, &Subject::Class(id))
        .await?;
    classes::find(&mut *db.read().await?, &scope, id).await
}
