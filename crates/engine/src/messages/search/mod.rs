//! Finding messages, and the business keys that they affect.

mod affected;
mod completing;
mod conditions;
mod key_census;
mod keys;
mod listing;
mod message_filter;
mod reading;
mod recent;
pub mod saved;
mod scan_plan;
mod selecting;
mod store;
mod understanding;

use std::sync::Arc;

use nixie_domain::{Action, Actor, SearchQuery, Selection, Subject, on_its_lines};
use sqlx::PgConnection;

pub use self::{
    key_census::KeyCensus,
    keys::{mentioned_keys, stored_keys},
    message_filter::{MessageFilter, with_key},
    scan_plan::matching_ids,
    selecting::Selected,
};
use crate::{
    Result,
    foundation::{
        access::Scope,
        database::{Database, Tx},
        keys::Keyring,
        text::storable,
    },
};

/// Lists, counts and completes selections of messages.
#[derive(Clone)]
pub struct Search {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl Search {
    /// The filter matches only messages of the scope's queues. It is for reading, and so takes a pasted list.
    pub(crate) async fn filter(
        &self,
        db: &mut PgConnection,
        scope: &Scope,
        selection: &Selection,
    ) -> Result<MessageFilter> {
        let search = match typed(selection) {
            Some(typed) => reading::to_show(db, scope, &typed).await?,
            None => SearchQuery::default(),
        };
        self.filter_with(db, scope, selection, search).await
    }

    /// Refuses a pasted list.
    async fn filter_to_change(
        &self,
        db: &mut PgConnection,
        scope: &Scope,
        selection: &Selection,
    ) -> Result<MessageFilter> {
        let search = match typed(selection) {
            Some(typed) => reading::to_change(db, scope, &typed).await?,
            None => SearchQuery::default(),
        };
        self.filter_with(db, scope, selection, search).await
    }

    async fn filter_with(
        &self,
        db: &mut PgConnection,
        scope: &Scope,
        selection: &Selection,
        search: SearchQuery,
    ) -> Result<MessageFilter> {
        let (search, _) = saved::expand(db, &self.keys, search).await?;
        MessageFilter::new(db, scope, selection, &search).await
    }

    async fn scope_of(&self, actor: &Actor) -> Result<Scope> {
        self.db
            .authorize(actor, Action::Read, &Subject::Messages)
            .await
    }

    /// A snapshot in which to read the selected messages that the actor may see.
    async fn open(&self, actor: &Actor, selection: &Selection) -> Result<(Tx, MessageFilter)> {
        let scope = self.scope_of(actor).await?;
        let mut tx = self.db.read().await?;
        let filter = self.filter(&mut tx, &scope, selection).await?;
        Ok((tx, filter))
    }
}

fn typed(selection: &Selection) -> Option<String> {
    selection.q.as_deref().map(|q| on_its_lines(&storable(q)))
}
