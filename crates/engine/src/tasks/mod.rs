//! Discards, confirmations and restores of any size. Their messages are fixed when they start, and change a part at a time.

mod store;

use nixie_domain::{
    Action, Actor, NewTask, Problem, Selection, Task, TaskId, TaskKind, count, number,
};
use tokio_util::sync::CancellationToken;

use crate::{
    Engine, Result, audit, chore, queues,
    search::{Picked, Picker},
    triage,
};

/// This many messages keep intake waiting for the queue's lock, and make one audit event.
const PART: usize = 5000;

pub async fn run(engine: Engine, stop: CancellationToken) {
    chore::repeat("carry on a task", &stop, || engine.do_a_part(None)).await;
}

impl Engine {
    /// Stands for the very messages that a task would change now.
    pub async fn task_digest(
        &self,
        actor: &Actor,
        kind: TaskKind,
        selection: &Selection,
    ) -> Result<String> {
        self.db.authorize(actor, Action::Read, "messages").await?;
        Ok(digest(&self.pick_for(actor, kind, selection).await?))
    }

    async fn pick_for(
        &self,
        actor: &Actor,
        kind: TaskKind,
        selection: &Selection,
    ) -> Result<Vec<Picked>> {
        Picker::pick_by_queue(
            &mut *self.db.read().await?,
            actor,
            selection,
            kind.states()[0],
        )
        .await
    }

    /// A task of one part is finished by the time this answers. `confirmed` is from [`Self::task_digest`].
    pub async fn start_task(
        &self,
        actor: &Actor,
        new: &NewTask,
        confirmed: Option<&str>,
    ) -> Result<Task> {
        self.db
            .authorize(actor, new.kind.action(), "messages")
            .await?;
        let reason = triage::reason_for(new.kind, &new.reason)?;
        if new.expected.is_none() {
            new.selection.check_is_bounded()?;
        }
        let picked = self.pick_for(actor, new.kind, &new.selection).await?;
        for queue in &picked {
            self.authorize_in(actor, new.kind.action(), queue).await?;
        }
        let total = picked.iter().map(|queue| queue.ids.len() as i64).sum();
        if let Some(expected) = new.expected.filter(|&expected| expected != total) {
            let why = format!(
                "The selection now has {}, not {}. Nothing was changed. Look at it again.",
                count(total, "message"),
                number(expected)
            );
            return Err(Problem::Conflict(why).into());
        }
        if confirmed.is_some_and(|confirmed| confirmed != digest(&picked)) {
            let why =
                "The selection now has other messages. Nothing was changed. Look at it again.";
            return Err(Problem::Conflict(why.into()).into());
        }
        let mut tx = self.db.write().await?;
        let id = store::add(&mut tx, actor, new, reason.as_deref(), &picked).await?;
        for queue in &picked {
            for part in queue.ids.chunks(PART) {
                store::add_part(&mut tx, id, queue.queue, part).await?;
            }
        }
        tx.commit().await?;
        // The task stands whatever happens here, and the worker tries again.
        _ = self.do_a_part(Some(id)).await;
        self.task(actor, id).await
    }

    pub async fn task(&self, actor: &Actor, id: TaskId) -> Result<Task> {
        self.db.authorize(actor, Action::Read, "tasks").await?;
        Ok(self
            .tasks_seen_by(actor, Some(id))
            .await?
            .pop()
            .ok_or_else(|| id.not_found())?)
    }

    pub async fn unfinished_tasks(&self, actor: &Actor) -> Result<Vec<Task>> {
        self.db.authorize(actor, Action::Read, "tasks").await?;
        self.tasks_seen_by(actor, None).await
    }

    async fn tasks_seen_by(&self, actor: &Actor, id: Option<TaskId>) -> Result<Vec<Task>> {
        let mut tx = self.db.read().await?;
        let scope = queues::seen_by(&mut tx, actor).await?;
        store::list(&mut tx, scope.as_deref(), id).await
    }

    /// False if no part is left.
    async fn do_a_part(&self, of: Option<TaskId>) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let Some(part) = store::take_part(&mut tx, of).await? else {
            return Ok(false);
        };
        queues::lock(&mut tx, part.queue).await?;
        let messages = triage::unless_held(&mut tx, part.kind, &part.messages).await?;
        let done = triage::shift(
            &mut tx,
            &part.actor,
            part.kind,
            (part.queue, part.class),
            &messages,
            part.reason.as_deref(),
        )
        .await?;
        store::count(&mut tx, &part, done).await?;
        tx.commit().await?;
        Ok(true)
    }
}

fn digest(picked: &[Picked]) -> String {
    picked
        .iter()
        .map(|queue| audit::ids_digest(&queue.ids))
        .collect()
}
