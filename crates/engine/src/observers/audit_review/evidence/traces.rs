//! Tracing a message or a business key: who replayed it, who approved, and what was sent.

use nixie_domain::{
    Action, Actor, AuditFilter, Filter, Page, Paging, Problem, Selection, Subject, Trace,
};

use super::Evidence;
use crate::Result;

/// Pages are short, because each message's trace can hold several payloads.
const MESSAGES: i64 = 10;

impl Evidence {
    /// The traces of the filter's `key` or `message`, ten messages at a time.
    pub async fn trace(
        &self,
        actor: &Actor,
        filter: &AuditFilter,
        cursor: Option<String>,
    ) -> Result<Page<Trace>> {
        let scope = self
            .db
            .authorize(actor, Action::ReadAudit, &Subject::Audit)
            .await?;
        if filter.key.is_none() && filter.message.is_none() {
            return Err(Problem::invalid("Name a business key as `key`, or a `message`.").into());
        }
        let selection = Selection {
            q: filter.key.as_ref().map(|key| Filter::Key.with(key.trim())),
            messages: filter.message.map(|id| vec![id]),
            queue: filter.queue.clone(),
            ..Selection::default()
        };
        let Page { items, next } = self
            .search
            .messages(
                &actor.doing(Action::ReadAudit),
                &selection,
                &Paging::new(MESSAGES, cursor),
            )
            .await?;
        let mut traces = vec![];
        for message in items {
            traces.push(Trace {
                sends: self.replays.traced_sends(&scope, &message).await?,
                message,
            });
        }
        Ok(Page {
            items: traces,
            next,
        })
    }
}
