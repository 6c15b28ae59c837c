use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use nixie_domain::{
    Action, Actor, Condition, Deed, NewRule, Page, Paging, Part, Problem, Rule, RuleId,
    RulePreview, conditions_in_words,
};

use super::{
    filing::Matcher,
    regrouping::{BATCH, read_again},
    scheme_of,
    store::{arrivals, regroupings, schemes},
};
use crate::{Engine, Result, accounts, audit, queues, replays, text, triage};

const MAX_RULES: usize = 100;
const MAX_CONDITIONS: usize = 8;
const MAX_CHARS: usize = 200;
const PREVIEW_TIME: Duration = Duration::from_secs(10);
const EXAMPLES: usize = 5;

impl Engine {
    /// Oldest first, which is the order in which they are tried.
    pub async fn rules(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<Rule>> {
        self.db.authorize(actor, Action::Read, "rules").await?;
        let mut tx = self.db.read().await?;
        let scope = queues::named_or_seen(&mut tx, actor, queue).await?;
        let rules = schemes::rules(
            &mut tx,
            scope.as_deref(),
            paging.after_id()?,
            paging.rows()?,
        )
        .await?;
        Ok(paging.page(rules, |rule| [rule.id.0]))
    }

    pub async fn preview_rule(&self, actor: &Actor, new: &NewRule) -> Result<RulePreview> {
        self.db
            .authorize(actor, Action::ManageRules, "rules")
            .await?;
        let trial = Matcher {
            id: RuleId(0),
            title: String::new(),
            when: checked(&new.when)?,
        };
        let mut db = self.db.pool().acquire().await?;
        let queue = queues::id_of(&mut db, &new.queue).await?;
        let mut scheme = scheme_of(&mut db, queue).await?;
        scheme.rules.push(trial);

        let (started, mut before, mut tried) = (Instant::now(), i64::MAX, 0);
        let (mut classes, mut examples) = (BTreeMap::new(), vec![]);
        while started.elapsed() < PREVIEW_TIME {
            let messages = arrivals::newest_messages(&mut db, queue, before, BATCH).await?;
            let (done, filed) = read_again(&mut db, &self.keys, &scheme, &messages).await?;
            let Some(&last) = messages[..done].last() else {
                break;
            };
            (before, tried) = (last, tried + done as i64);
            for (kept, _) in filed
                .iter()
                .filter(|(kept, filing)| kept.is_telling && filing.cause.rule == Some(RuleId(0)))
            {
                *classes.entry(kept.class).or_default() += 1;
                if examples.len() < EXAMPLES {
                    examples.push(kept.message);
                }
            }
        }
        Ok(RulePreview {
            tried,
            total: regroupings::size_of(&mut db, queue).await?,
            moved: classes.values().sum(),
            classes: replays::class_shares(&mut db, &classes).await?,
            examples: triage::load_messages(&mut db, &examples).await?,
        })
    }

    /// It holds for new arrivals at once, and a regrouping applies it to the stored ones.
    pub async fn add_rule(&self, actor: &Actor, new: &NewRule) -> Result<Rule> {
        self.db
            .authorize(actor, Action::ManageRules, "rules")
            .await?;
        let (title, when) = (short("title", &new.title)?, checked(&new.when)?);
        let mut tx = self.db.write().await?;
        let queue = queues::id_of(&mut tx, &new.queue).await?;
        queues::lock(&mut tx, queue).await?;
        if scheme_of(&mut tx, queue).await?.rules.len() >= MAX_RULES {
            return Err(Problem::Invalid(format!(
                "A queue has at most {MAX_RULES} rules. Remove one first."
            ))
            .into());
        }
        let (id, created_at) =
            schemes::add_rule(&mut tx, queue, &title, &when, accounts::id_of(actor)?).await?;
        regroupings::start(&mut tx, queue).await?;
        let words = format!("{title}: {}", conditions_in_words(&when));
        audit::record(
            &mut tx,
            actor,
            Deed::AddRule {
                queue: new.queue.clone(),
            },
            &format!("rule/{id}"),
            Some(&words),
        )
        .await?;
        tx.commit().await?;
        Ok(Rule {
            id,
            queue: new.queue.clone(),
            title,
            when,
            author: actor.name.clone(),
            created_at,
        })
    }

    pub async fn remove_rule(&self, actor: &Actor, id: RuleId) -> Result<Rule> {
        let subject = format!("rule/{id}");
        self.db
            .authorize(actor, Action::ManageRules, &subject)
            .await?;
        let mut tx = self.db.write().await?;
        let next = schemes::rules(&mut tx, None, Some(id.0.saturating_sub(1)), 1)
            .await?
            .pop();
        let rule = next
            .filter(|rule| rule.id == id)
            .ok_or_else(|| id.not_found())?;
        let queue = queues::id_of(&mut tx, &rule.queue).await?;
        queues::lock(&mut tx, queue).await?;
        regroupings::start(&mut tx, queue).await?;
        audit::record(
            &mut tx,
            actor,
            Deed::RemoveRule {
                queue: rule.queue.clone(),
            },
            &subject,
            None,
        )
        .await?;
        // After the event, which takes its queue from the rule.
        schemes::remove_rule(&mut tx, id).await?;
        tx.commit().await?;
        Ok(rule)
    }
}

fn short(what: &str, typed: &str) -> Result<String, Problem> {
    if typed.chars().count() > MAX_CHARS {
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
    let check = |Condition { on, name, matches }: &Condition| {
        let name = name.as_deref().unwrap_or_default();
        let name = match on {
            Part::Error => None,
            Part::Attribute => Some(short("attribute's name", name)?),
            Part::Pointer if name.starts_with('/') => Some(short("pointer", name)?),
            Part::Pointer => {
                return Err(Problem::invalid(
                    "A JSON Pointer starts with a slash, such as /order/type.",
                ));
            }
        };
        Ok(Condition {
            on: *on,
            name,
            matches: short("text to match", matches)?,
        })
    };
    conditions.iter().map(check).collect()
}
