//! A queue's own rules for grouping, and applying them to what is stored.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use nixie_domain::{
    Action, Actor, AuditAction, Condition, NewRule, Page, Paging, Part, Problem, Regrouping, Rule,
    RuleId, RulePreview, Subject, conditions_in_words,
};

use crate::{
    Result,
    classes::{
        grouping::{
            Conditions, GroupingRule, Trial,
            store::{arrivals, regroupings, rules},
        },
        triage::store::classes,
    },
    desk::reclassifying::{self, REGROUPING_BATCH},
    foundation::{
        accounts, audit,
        database::Database,
        keys::Keyring,
        queues::{self, LockedQueue, QueueId},
        text,
    },
    messages::stored,
};

const MAX_RULES: usize = 100;
const MAX_CONDITIONS: usize = 8;
const MAX_CHARS: usize = 200;
const PREVIEW_TIME: Duration = Duration::from_secs(10);
const EXAMPLES: usize = 5;

/// Lists, tries, adds and removes rules.
#[derive(Clone)]
pub struct Rules {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

impl Rules {
    /// Oldest first, which is the order in which they are tried.
    pub async fn list(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<Rule>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Rules)
            .await?;
        let mut tx = self.db.read().await?;
        let scope = scope.narrowed_to(&mut tx, queue).await?;
        let rules = rules::rules(&mut tx, &scope, paging.after_id()?, paging.rows()?).await?;
        Ok(paging.page(rules, |rule| [rule.id.0]))
    }

    pub async fn preview(&self, actor: &Actor, new: &NewRule) -> Result<RulePreview> {
        self.db
            .authorize(actor, Action::ManageRules, &Subject::Rules)
            .await?;
        let when = checked(&new.when)?;
        let mut trial = Trial::new(&when);
        let mut db = self.db.pool().acquire().await?;
        let queue = queues::id_of(&mut db, &new.queue).await?;
        let mut classifier = rules::classifier_of(&mut db, queue).await?;
        classifier.rules.push(GroupingRule {
            id: Trial::RULE,
            title: String::new(),
            when: Conditions::new(when),
            fingerprints: Vec::new(),
        });

        let (started, mut before, mut tried) = (Instant::now(), i64::MAX, 0);
        let (mut classes, mut examples) = (BTreeMap::new(), vec![]);
        while started.elapsed() < PREVIEW_TIME {
            let messages =
                arrivals::newest_messages(&mut db, queue, before, REGROUPING_BATCH).await?;
            let (done, classified) =
                reclassifying::read_again(&mut db, &self.keys, &classifier, &messages).await?;
            let Some(&last) = messages[..done].last() else {
                break;
            };
            (before, tried) = (last, tried + done as i64);
            for (arrival, classification) in classified {
                if !arrival.is_deciding || arrival.is_raw {
                    continue;
                }
                let cause = classification.cause;
                let is_moved = cause.rule == Some(Trial::RULE);
                let older_rule = (cause.rule.is_some() && !is_moved).then_some(cause.title);
                trial.add(classification.findings, older_rule);
                if is_moved {
                    *classes.entry(arrival.class).or_default() += 1;
                    if examples.len() < EXAMPLES {
                        examples.push(arrival.message);
                    }
                }
            }
        }
        Ok(RulePreview {
            tried,
            total: regroupings::size_of(&mut db, queue).await?,
            moved: classes.values().sum(),
            classes: classes::class_shares(&mut db, &classes).await?,
            examples: stored::load(&mut db, &examples).await?,
            conditions: trial.conditions(),
            hint: trial.hint(),
        })
    }

    /// The rule applies to new arrivals at once, and a regrouping applies it to the stored ones.
    pub async fn add(&self, actor: &Actor, new: &NewRule) -> Result<Rule> {
        self.db
            .authorize(actor, Action::ManageRules, &Subject::Rules)
            .await?;
        let (title, when) = (short("title", &new.title)?, checked(&new.when)?);
        let mut tx = self.db.write().await?;
        let queue = queues::id_of(&mut tx, &new.queue).await?;
        let mut tx = queues::lock_each(tx, [queue]).await?;
        let new = NewRule {
            queue: new.queue.clone(),
            title,
            when,
        };
        let rule = add_checked(&mut tx, actor, queue, new).await?;
        tx.commit().await?;
        Ok(rule)
    }

    pub async fn remove(&self, actor: &Actor, id: RuleId) -> Result<Rule> {
        let subject = Subject::Rule(id);
        let scope = self
            .db
            .authorize(actor, Action::ManageRules, &subject)
            .await?;
        let mut tx = self.db.write().await?;
        let next = rules::rules(&mut tx, &scope, Some(id.0.saturating_sub(1)), 1)
            .await?
            .pop();
        let rule = next
            .filter(|rule| rule.id == id)
            .ok_or_else(|| id.not_found())?;
        let queue = queues::id_of(&mut tx, &rule.queue).await?;
        let mut tx = queues::lock_each(tx, [queue]).await?;
        regroupings::start(&mut tx, queue).await?;
        audit::record(
            &mut tx,
            actor,
            AuditAction::RemoveRule {
                queue: rule.queue.clone(),
            },
            &subject,
            None,
        )
        .await?;
        // After the event, which takes its queue from the rule.
        rules::remove_rule(&mut tx, id).await?;
        tx.commit().await?;
        Ok(rule)
    }

    /// Starts over, if a regrouping is under way.
    pub async fn regroup(&self, actor: &Actor, name: &str) -> Result<Regrouping> {
        let subject = Subject::Queue(name.into());
        self.db
            .authorize(actor, Action::ManageRules, &subject)
            .await?;
        let mut tx = self.db.write().await?;
        let queue = queues::id_of(&mut tx, name).await?;
        let mut tx = queues::lock_each(tx, [queue]).await?;
        let started = regroupings::start(&mut tx, queue).await?;
        audit::record(&mut tx, actor, AuditAction::Regroup {}, &subject, None).await?;
        tx.commit().await?;
        Ok(started)
    }

    /// None if the queue has never been regrouped.
    pub async fn regrouping(&self, actor: &Actor, name: &str) -> Result<Option<Regrouping>> {
        self.db
            .authorize(actor, Action::Read, &Subject::Queue(name.into()))
            .await?;
        let mut tx = self.db.read().await?;
        let queue = queues::id_of(&mut tx, name).await?;
        regroupings::latest(&mut tx, queue).await
    }
}

/// Stores a rule whose text is fit to store, and starts the regrouping.
pub(super) async fn add_checked(
    db: &mut LockedQueue,
    actor: &Actor,
    queue: QueueId,
    new: NewRule,
) -> Result<Rule> {
    if rules::classifier_of(db, queue).await?.rules.len() >= MAX_RULES {
        return Err(Problem::Invalid(format!(
            "A queue has at most {MAX_RULES} rules. Remove one first."
        ))
        .into());
    }
    let (id, created_at) =
        rules::add_rule(db, queue, &new.title, &new.when, accounts::id_of(actor)?).await?;
    regroupings::start(db, queue).await?;
    let words = format!("{}: {}", new.title, conditions_in_words(&new.when));
    let action = AuditAction::AddRule {
        queue: new.queue.clone(),
    };
    audit::record(db, actor, action, &Subject::Rule(id), Some(&words)).await?;
    Ok(Rule {
        id,
        queue: new.queue,
        title: new.title,
        when: new.when,
        author: actor.name.clone(),
        created_at,
    })
}

fn short(what: &str, typed: &str) -> Result<String, Problem> {
    if typed.trim().chars().count() > MAX_CHARS {
        return Err(Problem::Invalid(format!(
            "The {what} is longer than the limit of {MAX_CHARS} characters."
        )));
    }
    text::required(what, typed)
}

fn checked(conditions: &[Condition]) -> Result<Vec<Condition>, Problem> {
    if !(1..=MAX_CONDITIONS).contains(&conditions.len()) {
        return Err(Problem::Invalid(format!(
            "A rule has 1 to {MAX_CONDITIONS} conditions, on the error, an attribute or the payload."
        )));
    }
    let numbered = conditions.iter().zip(1..);
    numbered
        .map(|(condition, number)| checked_condition(condition, number))
        .collect()
}

fn checked_condition(condition: &Condition, number: usize) -> Result<Condition, Problem> {
    let fault = |words: &str| Problem::Invalid(format!("Condition {number} {words}"));
    let name = condition.name.as_deref().unwrap_or_default().trim();
    let name = match condition.on {
        Part::Error => None,
        Part::Attribute if name.is_empty() => return Err(fault("names no attribute.")),
        Part::Pointer if !name.starts_with('/') => {
            return Err(fault(
                "needs a JSON Pointer, which starts with a slash, such as /order/type or /lines/*/sku.",
            ));
        }
        Part::Attribute | Part::Pointer => {
            Some(short(&format!("name in condition {number}"), name)?)
        }
    };
    if condition.matches.trim().is_empty() {
        return Err(fault("has no text to match. Give one, or * for any."));
    }
    Ok(Condition {
        on: condition.on,
        name,
        matches: short(&format!("text of condition {number}"), &condition.matches)?,
    })
}
