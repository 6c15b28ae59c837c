//! Suggested merges. They are worked out when asked for, so only decisions are stored.

mod finding;
mod store;

use std::sync::Arc;

use nixie_domain::{
    Action, Actor, AuditAction, ChosenSuggestion, Class, ClassId, Condition, NewRule, Page, Paging,
    Part, Problem, Rule, Subject, SuggestedMerge,
};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    task::spawn_blocking,
};

use crate::{
    Result,
    desk::rules,
    foundation::{
        access::Scope,
        audit,
        database::Database,
        keys::Keyring,
        queues::{self, LockedQueue, QueueId},
    },
};

/// How many of the newest classes are compared.
const MAX_CLASSES: i64 = 50_000;
/// The same for a hint on a page that is about something else.
const MAX_CLASSES_FOR_HINT: i64 = 500;

/// Comparing all classes can fill a core, so requests take turns.
static TURNS: Semaphore = Semaphore::const_new(1);

/// Lists, accepts and dismisses suggested merges.
#[derive(Clone)]
pub struct Suggestions {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
}

pub struct Found {
    pub merges: Vec<SuggestedMerge>,
    /// Whether there are older classes, which were not compared.
    pub is_partial: bool,
}

impl Suggestions {
    /// Those with the most classes first.
    pub async fn list(
        &self,
        actor: &Actor,
        queue: Option<&str>,
        paging: &Paging,
    ) -> Result<Page<SuggestedMerge>> {
        let scope = self.scope(actor, queue).await?;
        let (after, rows) = (paging.after_id()?.unwrap_or(0), paging.rows()?);
        let numbered = (1_i64..).zip(self.among_all(&scope).await?);
        let later = numbered.filter(|(number, _)| *number > after);
        Ok(paging.page_numbered(later.take(rows as usize).collect()))
    }

    /// Among so few classes that it takes as long however many there are.
    pub async fn among_newest(&self, actor: &Actor, queue: Option<&str>) -> Result<Found> {
        let scope = self.scope(actor, queue).await?;
        self.find(&scope, MAX_CLASSES_FOR_HINT, None, None).await
    }

    /// The pattern of the merge that the class makes with the newest others.
    pub async fn pattern_of(&self, actor: &Actor, class: &Class) -> Result<Option<String>> {
        let scope = self.scope(actor, Some(&class.queue)).await?;
        let found = (self.find(&scope, MAX_CLASSES_FOR_HINT, Some(class.id), None)).await?;
        let mut merges = found.merges.into_iter();
        let own = merges.find(|merge| merge.classes.iter().any(|one| one.class == class.id));
        Ok(own.map(|merge| merge.pattern))
    }

    /// Makes an ordinary rule, so removing that undoes it.
    pub async fn accept(&self, actor: &Actor, chosen: &ChosenSuggestion) -> Result<Rule> {
        let (mut tx, queue, merge) = self.lock_undecided(actor, chosen).await?;
        let new = NewRule {
            queue: merge.queue,
            title: merge.pattern.clone(),
            when: vec![Condition {
                on: Part::Error,
                name: None,
                matches: merge.pattern,
            }],
        };
        let rule = rules::add_checked(&mut tx, actor, queue, new).await?;
        tx.commit().await?;
        Ok(rule)
    }

    pub async fn dismiss(
        &self,
        actor: &Actor,
        chosen: &ChosenSuggestion,
    ) -> Result<SuggestedMerge> {
        let (mut tx, queue, merge) = self.lock_undecided(actor, chosen).await?;
        store::dismiss(&mut tx, queue, &merge.id).await?;
        let (action, subject) = (
            AuditAction::DismissSuggestion {},
            Subject::Queue(merge.queue.clone()),
        );
        audit::record(&mut tx, actor, action, &subject, Some(&merge.pattern)).await?;
        tx.commit().await?;
        Ok(merge)
    }

    /// Finds the suggestion before it takes the lock, which intake needs too.
    async fn lock_undecided(
        &self,
        actor: &Actor,
        chosen: &ChosenSuggestion,
    ) -> Result<(LockedQueue, QueueId, SuggestedMerge)> {
        let subject = Subject::Queue(chosen.queue.clone());
        self.db
            .authorize(actor, Action::ManageRules, &subject)
            .await?;
        let scope = self.scope(actor, Some(&chosen.queue)).await?;
        let merges = self.among_all(&scope).await?;
        let merge = merges.into_iter().find(|merge| merge.id == chosen.id);
        let merge = merge.ok_or_else(no_longer_suggested)?;

        let mut tx = self.db.write().await?;
        let queue = queues::id_of(&mut tx, &merge.queue).await?;
        let mut tx = queues::lock_each(tx, [queue]).await?;
        let decided = store::decided(&mut tx, &[queue.0]).await?;
        let is_accepted = (decided.accepted.iter())
            .any(|(_, pattern)| finding::id_of(&self.keys, queue.0, pattern) == merge.id);
        if is_accepted || decided.dismissed.contains(&merge.id) {
            return Err(no_longer_suggested().into());
        }
        Ok((tx, queue, merge))
    }

    async fn scope(&self, actor: &Actor, queue: Option<&str>) -> Result<Scope> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Classes)
            .await?;
        let mut db = self.db.pool().acquire().await?;
        scope.narrowed_to(&mut db, queue).await
    }

    async fn among_all(&self, scope: &Scope) -> Result<Vec<SuggestedMerge>> {
        let turn = TURNS.acquire().await.expect("it is never closed");
        Ok(self
            .find(scope, MAX_CLASSES, None, Some(turn))
            .await?
            .merges)
    }

    /// The turn lasts until the work ends, even if its request is dropped sooner.
    async fn find(
        &self,
        scope: &Scope,
        most: i64,
        also: Option<ClassId>,
        turn: Option<SemaphorePermit<'static>>,
    ) -> Result<Found> {
        let mut tx = self.db.read().await?;
        let classes = store::newest_classes(&mut tx, scope, most, also).await?;
        let mut queues = Vec::from_iter(classes.iter().map(|class| class.queue_id));
        queues.sort_unstable();
        queues.dedup();
        let decided = store::decided(&mut tx, &queues).await?;
        drop(tx);

        let keys = self.keys.clone();
        let finding = spawn_blocking(move || {
            let _turn = turn;
            Found {
                is_partial: classes.len() as i64 >= most,
                merges: finding::among(&keys, classes, &decided),
            }
        });
        Ok(finding.await.expect("comparing titles cannot fail"))
    }
}

fn no_longer_suggested() -> Problem {
    Problem::Conflict(
        "This merge is no longer suggested. Someone has accepted or dismissed it, or its classes have changed."
            .into(),
    )
}
