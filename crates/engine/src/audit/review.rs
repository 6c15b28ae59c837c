//! Reading the trail.

use std::collections::HashMap;

use futures::Stream;
use nixie_domain::{
    Action, Actor, AuditEvent, AuditFilter, Authority, Deed, Grant, Inquiry, Interval, Page,
    Paging, Tenure, Timestamp,
};
use sqlx::PgConnection;

use super::{
    Audit,
    chain::Event,
    record, shown,
    store::events::{self, Wanted},
};
use crate::{Result, export, queues, search, text::storable};

const EXPORT_BATCH: i64 = 200;

impl Audit {
    /// An auditor of some queues sees only the events of those.
    pub async fn events(
        &self,
        actor: &Actor,
        filter: &AuditFilter,
        paging: &Paging,
    ) -> Result<Page<AuditEvent>> {
        self.db.authorize(actor, Action::ReadAudit, "audit").await?;
        let mut tx = self.db.read().await?;
        let events = match wanted(&mut tx, actor, filter).await? {
            Some(wanted) => {
                events::list(&mut tx, &wanted, paging.after_id()?, paging.rows()?).await?
            }
            None => vec![],
        };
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
        record(&mut tx, actor, Deed::ExportAudit {}, "audit", None).await?;
        tx.commit().await?;
        let (db, actor) = (self.db.clone(), actor.clone());
        Ok(export::json_lines(EXPORT_BATCH, move |paging| {
            let (audit, actor, filter) = (db.audit(None), actor.clone(), filter.clone());
            async move { audit.events(&actor, &filter, &paging).await }
        }))
    }

    /// Who could approve in a queue at any time of a period, from the events alone.
    pub async fn authority(&self, actor: &Actor, inquiry: &Inquiry) -> Result<Authority> {
        let (queue, subject) = (&inquiry.queue, format!("queue/{}", inquiry.queue));
        self.db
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
        let mut approvers = tenures(
            &events::list(&mut tx, &of_accounts, None, i64::MAX).await?,
            queue,
        );
        approvers.retain(|tenure| {
            interval.until.is_none_or(|end| tenure.from.0 < end)
                && interval
                    .from
                    .zip(tenure.until)
                    .is_none_or(|(start, until)| start < until.0)
        });

        let of_policy = Wanted {
            subject: Some(subject),
            interval: Interval {
                from: None,
                ..interval
            },
            ..with_actions(&["queue.set_policy"])
        };
        let policies = events::list(&mut tx, &of_policy, None, i64::MAX).await?;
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

/// Says so if the requester of a replay has ever set this approver's roles or password.
pub async fn hand_in_account(
    db: &mut PgConnection,
    requester: &str,
    approver: &str,
) -> Result<Option<String>> {
    let wanted = Wanted {
        actor: Some(requester.into()),
        subject: Some(format!("account/{approver}")),
        newest_first: true,
        ..with_actions(&[
            "account.add",
            "account.set_roles",
            "account.set_password",
            "account.enable",
        ])
    };
    let latest = events::list(db, &wanted, None, 1).await?.pop();
    Ok(latest.map(|event| {
        format!(
            "The requester, {requester}, {} on {}.",
            shown(&event).summary,
            event.time.date()
        )
    }))
}

fn with_actions(actions: &[&str]) -> Wanted {
    Wanted {
        actions: Some(actions.iter().map(|&action| action.into()).collect()),
        ..Wanted::default()
    }
}

/// None if the conditions rule each other out.
async fn wanted(
    db: &mut PgConnection,
    actor: &Actor,
    filter: &AuditFilter,
) -> Result<Option<Wanted>> {
    let given = |typed: &Option<String>| {
        typed
            .as_deref()
            .map(str::trim)
            .filter(|typed| !typed.is_empty())
            .map(storable)
    };
    let (subject, of_replay) = (
        given(&filter.subject),
        filter.replay.map(|id| format!("replay/{id}")),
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
        let mut with_key = search::with_key(db, actor, &key).await?;
        with_key.retain(|id| filter.message.is_none_or(|only| only.0 == *id));
        messages = Some(with_key);
    }
    Ok(Some(Wanted {
        actor: given(&filter.actor),
        actions: given(&filter.action).map(|action| vec![action]),
        subject: subject.or(of_replay),
        queues: audited(actor, given(&filter.queue)),
        messages,
        interval: Interval::parse(
            given(&filter.from).as_deref(),
            given(&filter.until).as_deref(),
        )?,
        newest_first: filter.newest_first.unwrap_or(false),
    }))
}

/// The queue that was asked for, or else all, as far as the actor audits them. None is no limit.
pub(super) fn audited(actor: &Actor, asked: Option<String>) -> Option<Vec<String>> {
    match asked {
        Some(queue) => Some(Vec::from_iter(
            actor
                .within(&queue)
                .may(Action::ReadAudit)
                .is_ok()
                .then_some(queue),
        )),
        None => actor.scope(Action::ReadAudit),
    }
}

fn tenures(events: &[Event], queue: &str) -> Vec<Tenure> {
    let (mut accounts, mut tenures) = (
        HashMap::<_, (Vec<Grant>, bool)>::new(),
        Vec::<Tenure>::new(),
    );
    for Event { facts, time, .. } in events {
        let name = facts.subject.trim_start_matches("account/");
        let (roles, disabled) = accounts.entry(name).or_default();
        match facts.deed() {
            Some(Deed::AddAccount { roles: new, .. } | Deed::SetRoles { roles: new }) => {
                *roles = new
            }
            deed => *disabled = deed == Some(Deed::DisableAccount {}),
        }
        let person = Actor {
            roles: roles.clone(),
            ..Actor::stranger()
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
            None if approves => tenures.push(Tenure {
                name: name.into(),
                from: Timestamp(*time),
                granted_by: facts.actor.clone(),
                until: None,
            }),
            _ => {}
        }
    }
    tenures
}
