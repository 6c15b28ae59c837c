use nixie_domain::{
    Action, Actor, Class, ClassFilter, ClassId, ClassOrder, ClassTab, Deed, Page, Paging,
};

use super::store::classes::{self, Listing};
use crate::{Engine, Result, accounts, audit, queues, text};

impl Engine {
    pub async fn classes(
        &self,
        actor: &Actor,
        filter: &ClassFilter,
        paging: &Paging,
    ) -> Result<Page<Class>> {
        self.db.authorize(actor, Action::Read, "classes").await?;
        let mut tx = self.db.read().await?;
        let listing = Listing {
            id: None,
            queue: queues::id_named(&mut tx, actor, filter.queue.as_deref()).await?,
            scope: queues::seen_by(&mut tx, actor).await?,
            filter: filter.clone(),
            account: actor.id,
            after: paging.after()?,
        };
        let classes = classes::list(&mut tx, &listing, paging.rows()?).await?;
        let key = |class: &Class| match filter.order {
            Some(ClassOrder::Latest) => (class.last_seen.0.unix_timestamp_nanos() / 1000) as i64,
            _ => class.counts.open(),
        };
        Ok(paging.page(classes, |class| [key(class), class.id.0]))
    }

    /// How many classes are in each of [`ClassTab::ALL`], counting no further than `at_most`.
    pub async fn count_tabs(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        at_most: i64,
    ) -> Result<Vec<i64>> {
        self.db.authorize(actor, Action::Read, "classes").await?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_named(&mut tx, actor, queue).await?;
        let scope = queues::seen_by(&mut tx, actor).await?;
        let mut counts = vec![];
        for &tab in ClassTab::ALL {
            counts.push(
                classes::count(&mut tx, tab, queue, scope.as_deref(), actor.id, at_most).await?,
            );
        }
        Ok(counts)
    }

    pub async fn class(&self, actor: &Actor, id: ClassId) -> Result<Class> {
        self.db
            .authorize(actor, Action::Read, &format!("class/{id}"))
            .await?;
        let listing = Listing {
            id: Some(id.0),
            ..Listing::default()
        };
        Ok(classes::list(&mut *self.db.read().await?, &listing, 1)
            .await?
            .pop()
            .ok_or_else(|| id.not_found())?)
    }

    /// Says whether a class is permanent. None goes back to Nixie's guess.
    pub async fn overrule(
        &self,
        actor: &Actor,
        id: ClassId,
        permanent: Option<bool>,
        reason: &str,
    ) -> Result<Class> {
        let subject = format!("class/{id}");
        self.db.authorize(actor, Action::Overrule, &subject).await?;
        let reason = match permanent {
            Some(_) => Some(text::required("reason", reason)?),
            None => text::optional("reason", reason)?,
        };
        let mut tx = self.db.write().await?;
        classes::lock_unmerged(&mut tx, id).await?;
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
            Deed::Overrule { permanent },
            &subject,
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        self.class(actor, id).await
    }
}
