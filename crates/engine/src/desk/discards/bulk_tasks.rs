//! Discards, confirmations and restores of any size. A task fixes its messages first, then changes them in parts.

use nixie_domain::{
    Action, Actor, NewTask, Problem, Selection, Subject, Task, TaskId, TaskKind, count, number,
};
use tokio_util::sync::CancellationToken;

use super::{Discards, change_state, left_alone::LeftAlone, reason_for, store::tasks, unless_held};
use crate::{
    Result,
    foundation::{audit, periodic, queues},
    messages::search::Selected,
};

/// How many messages change in one transaction, which keeps intake waiting and makes one audit event.
const PART: usize = 5000;

/// What a task would do now.
pub struct TaskPreview {
    /// Each queue's name, and how many of its messages would change.
    pub queues: Vec<(String, i64)>,
    /// The rest, by their reason, such as "2 messages on hold".
    pub left_alone: Vec<String>,
    /// Stands for the messages that would change.
    pub digest: String,
}

impl Discards {
    pub(crate) async fn run_tasks(self, stop: CancellationToken) {
        periodic::repeat("carry on a task", &stop, || self.do_a_part(None)).await;
    }

    pub async fn preview_task(
        &self,
        actor: &Actor,
        kind: TaskKind,
        selection: &Selection,
    ) -> Result<TaskPreview> {
        let mut selected = self
            .search
            .select_by_queue(actor, Action::Read, selection, kind.states()[0])
            .await?;
        let left_alone = self.keep_changeable(actor, kind, &mut selected).await?;
        let (mut tx, mut sizes) = (self.db.read().await?, vec![]);
        for queue in &selected {
            let name = queues::name_of(&mut tx, queue.queue).await?;
            sizes.push((name, queue.ids.len() as i64));
        }
        Ok(TaskPreview {
            queues: sizes,
            left_alone: left_alone.words(),
            digest: digest(&selected),
        })
    }

    /// A task of one part is finished by the time this answers. With `confirmed`, the digest of a
    /// [`TaskPreview`], it takes only the messages that the preview counted.
    pub async fn start_task(
        &self,
        actor: &Actor,
        new: &NewTask,
        confirmed: Option<&str>,
    ) -> Result<Task> {
        self.db
            .authorize(actor, new.kind.action(), &Subject::Messages)
            .await?;
        let reason = reason_for(new.kind, &new.reason)?;
        if new.expected.is_none() {
            new.selection.check_is_bounded()?;
        }
        let (action, state) = (new.kind.action(), new.kind.states()[0]);
        let mut selected = self
            .search
            .select_by_queue(actor, action, &new.selection, state)
            .await?;
        if confirmed.is_some() {
            self.keep_changeable(actor, new.kind, &mut selected).await?;
        }
        let total = selected.iter().map(|queue| queue.ids.len() as i64).sum();
        if let Some(expected) = new.expected.filter(|&expected| expected != total) {
            let why = format!(
                "The selection now has {}, not {}. Nothing was changed. Look at it again.",
                count(total, "message"),
                number(expected)
            );
            return Err(Problem::Conflict(why).into());
        }
        if confirmed.is_some_and(|confirmed| confirmed != digest(&selected)) {
            let why =
                "The selection now has other messages. Nothing was changed. Look at it again.";
            return Err(Problem::Conflict(why.into()).into());
        }
        let mut tx = self.db.write().await?;
        let id = tasks::add(&mut tx, actor, new, reason.as_deref(), &selected).await?;
        for queue in &selected {
            for part in queue.ids.chunks(PART) {
                tasks::add_part(&mut tx, id, queue.queue, part).await?;
            }
        }
        tx.commit().await?;
        // The task stands whatever happens here, and the worker tries again.
        _ = self.do_a_part(Some(id)).await;
        self.task(actor, id).await
    }

    pub async fn task(&self, actor: &Actor, id: TaskId) -> Result<Task> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Tasks)
            .await?;
        Ok(tasks::list(&mut *self.db.read().await?, &scope, Some(id))
            .await?
            .pop()
            .ok_or_else(|| id.not_found())?)
    }

    pub async fn unfinished_tasks(&self, actor: &Actor) -> Result<Vec<Task>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Tasks)
            .await?;
        tasks::list(&mut *self.db.read().await?, &scope, None).await
    }

    async fn keep_changeable(
        &self,
        actor: &Actor,
        kind: TaskKind,
        selected: &mut Vec<Selected>,
    ) -> Result<LeftAlone> {
        let (mut tx, mut left_alone) = (self.db.read().await?, LeftAlone::default());
        for queue in selected.iter_mut() {
            queue.ids = left_alone
                .take_from(&mut tx, actor, kind, &queue.ids)
                .await?;
        }
        selected.retain(|queue| !queue.ids.is_empty());
        Ok(left_alone)
    }

    /// Carries out one part of this task, or of any. Gives false if no part is left.
    async fn do_a_part(&self, of: Option<TaskId>) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let Some(part) = tasks::take_part(&mut tx, of).await? else {
            return Ok(false);
        };
        let mut tx = queues::lock_each(tx, [part.queue]).await?;
        let messages = unless_held(&mut tx, part.kind, &part.messages).await?;
        let done = change_state(
            &mut tx,
            &part.actor,
            part.kind,
            (part.queue, part.class),
            &messages,
            part.reason.as_deref(),
        )
        .await?;
        tasks::count(&mut tx, &part, done).await?;
        tx.commit().await?;
        Ok(true)
    }
}

fn digest(selected: &[Selected]) -> String {
    selected
        .iter()
        .map(|queue| audit::ids_digest(&queue.ids))
        .collect()
}
