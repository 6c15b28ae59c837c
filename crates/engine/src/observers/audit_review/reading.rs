//! Reading the trail.

use std::collections::HashMap;

use futures::Stream;
use nixie_domain::{
    Action, Actor, ApproverPeriod, AuditAction, AuditEvent, AuditFilter, Authority, Grant,
    Interval, Page, Paging, QueuePeriod, Subject, Timestamp,
};
use sqlx::PgConnection;

use super::{
    AuditReview, shown,
    store::trail::{self, EventQuery},
};
use crate::{
    Result,
    foundation::{
        access::Scope,
        audit::{self, Event},
        export, queues,
        text::storable,
    },
    messages::search,
};

const EXPORT_BATCH: i64 = 200;

impl AuditReview {
    /// An auditor of some queues sees only the events of those.
    pub async fn events(
        &self,
        actor: &Actor,
        filter: &AuditFilter,
        paging: &Paging,
    ) -> Result<Page<AuditEvent>> {
        let scope = self
            .db
            .authorize(actor, Action::ReadAudit, &Subject::Audit)
            .await?;
        let readable = self
            .db
            .authorize(actor, Action::Read, &Subject::Messages)
            .await?;
        let mut tx = self.db.read().await?;
        let mut events = match wanted(&mut tx, &readable, filter).await? {
            Some(wanted) => {
                trail::list(&mut tx, &scope, &wanted, paging.after_id()?, paging.rows()?).await?
            }
            None => vec![],
        };
        trail::hide_secrets(&mut tx, &mut events).await?;
        Ok(paging.page(events.iter().map(shown).collect(), |event| [event.seq]))
    }

    /// The events that match, as JSON Lines.
    pub async fn export(
        &self,
        actor: &Actor,
        filter: AuditFilter,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        self.events(actor, &filter, &Paging::new(1, None)).await?;
        let mut tx = self.db.write().await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::ExportAudit {},
            &Subject::Audit,
            None,
        )
        .await?;
        tx.commit().await?;
        let (audit, actor) = (self.clone(), actor.clone());
        Ok(export::json_lines(EXPORT_BATCH, move |paging| {
            let (audit, actor, filter) = (audit.clone(), actor.clone(), filter.clone());
            async move { audit.events(&actor, &filter, &paging).await }
        }))
    }

    /// Who could approve in a queue at any time of a period, from the events alone.
    pub async fn authority(&self, actor: &Actor, inquiry: &QueuePeriod) -> Result<Authority> {
        let (queue, subject) = (&inquiry.queue, Subject::Queue(inquiry.queue.clone()));
        let scope = self
            .db
            .authorize(actor, Action::ReadAudit, &subject)
            .await?;
        let interval = Interval::parse(inquiry.from.as_deref(), inquiry.until.as_deref())?;
        let mut tx = self.db.read().await?;
        queues::id_of(&mut tx, queue).await?;

        let of_accounts = with_actions(&[
            "account.add",
            "account.set_roles",
            "account.disable",
            "account.enable",
        ]);
        // Accounts belong to no queue, and only their tenures in this one are shown.
        let mut approvers = tenures(
            &trail::list(&mut tx, &Scope::everything(), &of_accounts, None, i64::MAX).await?,
            queue,
        );
        approvers.retain(|tenure| {
            interval.until.is_none_or(|end| tenure.from.0 < end)
                && interval
                    .from
                    .zip(tenure.until)
                    .is_none_or(|(start, until)| start < until.0)
        });

        let of_policy = EventQuery {
            subject: Some(subject.to_string()),
            interval: Interval {
                from: None,
                ..interval
            },
            ..with_actions(&["queue.set_policy"])
        };
        let policies = trail::list(&mut tx, &scope, &of_policy, None, i64::MAX).await?;
        let in_force_at_the_start = policies
            .iter()
            .rposition(|event| !interval.contains(event.time))
            .unwrap_or(0);
        Ok(Authority {
            approvers,
            policies: policies[in_force_at_the_start..]
                .iter()
                .map(shown)
                .collect(),
        })
    }
}

fn with_actions(actions: &[&str]) -> EventQuery {
    EventQuery {
        actions: Some(actions.iter().map(|&action| action.into()).collect()),
        ..EventQuery::default()
    }
}

/// None if the conditions rule each other out.
async fn wanted(
    db: &mut PgConnection,
    readable: &Scope,
    filter: &AuditFilter,
) -> Result<Option<EventQuery>> {
    let given = |typed: &Option<String>| {
        typed
            .as_deref()
            .map(str::trim)
            .filter(|typed| !typed.is_empty())
            .map(storable)
    };
    let (subject, of_replay) = (
        given(&filter.subject),
        filter.replay.map(|id| Subject::Replay(id).to_string()),
    );
    if subject
        .as_ref()
        .zip(of_replay.as_ref())
        .is_some_and(|(one, other)| one != other)
    {
        return Ok(None);
    }
    let mut messages = filter.message.map(|id| vec![id.0]);
    if let Some(key) = given(&filter.key) {
        let mut with_key = search::with_key(db, readable, &key).await?;
        with_key.retain(|id| filter.message.is_none_or(|only| only.0 == *id));
        messages = Some(with_key);
    }
    Ok(Some(EventQuery {
        actor: given(&filter.actor),
        actions: given(&filter.action).map(|action| vec![action]),
        subject: subject.or(of_replay),
        queue: given(&filter.queue),
        messages,
        interval: Interval::parse(
            given(&filter.from).as_deref(),
            given(&filter.until).as_deref(),
        )?,
        newest_first: filter.newest_first.unwrap_or(false),
    }))
}

fn tenures(events: &[Event], queue: &str) -> Vec<ApproverPeriod> {
    let (mut accounts, mut tenures) = (
        HashMap::<_, (Vec<Grant>, bool)>::new(),
        Vec::<ApproverPeriod>::new(),
    );
    for Event { fields, time, .. } in events {
        let name = fields.subject.trim_start_matches("account/");
        let (roles, disabled) = accounts.entry(name).or_default();
        match fields.known_action() {
            Some(
                AuditAction::AddAccount { roles: new, .. } | AuditAction::SetRoles { roles: new },
            ) => *roles = new,
            action => *disabled = action == Some(AuditAction::DisableAccount {}),
        }
        let person = Actor {
            roles: roles.clone(),
            ..Actor::anonymous()
        };
        let approves = !*disabled
            && person
                .within(queue)
                .may(Action::Approve { own: false })
                .is_ok();
        match tenures
            .iter_mut()
            .rfind(|tenure| tenure.name == name && tenure.until.is_none())
        {
            Some(tenure) if !approves => tenure.until = Some(Timestamp(*time)),
            None if approves => tenures.push(ApproverPeriod {
                name: name.into(),
                from: Timestamp(*time),
                granted_by: fields.actor.clone(),
                until: None,
            }),
            _ => {}
        }
    }
    tenures
}
