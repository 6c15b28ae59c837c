use nixie_domain::{Action, Actor, Class, ClassFilter, ClassId, ClassOrder, Page, Paging};

use super::store::classes::{self, Listing};
use crate::{Engine, Result, queues};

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
            queue: queues::id_named(&mut tx, filter.queue.as_deref()).await?,
            open: filter.open,
            largest_first: filter.order == Some(ClassOrder::Largest),
            after: paging.after()?,
        };
        let classes = classes::list(&mut tx, &listing, paging.rows()?).await?;
        Ok(paging.page(classes, |class| [class.counts.open(), class.id.0]))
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
}
