use nixie_domain::{Actor, ClassId, NewTask, Task, TaskId, TaskKind, Timestamp};
use sqlx::{PgConnection, query, query_file, query_scalar, types::Json};

use crate::{
    Result,
    foundation::{access::Scope, database::column, keys::SealedText, queues::QueueId},
    messages::{search::Selected, secrets::Secrets},
};

pub struct TaskPart {
    task: i64,
    pub messages: Vec<i64>,
    pub kind: TaskKind,
    pub actor: Actor,
    pub reason: Option<String>,
    pub queue: QueueId,
    pub class: Option<ClassId>,
}

pub async fn add(
    db: &mut PgConnection,
    actor: &Actor,
    new: &NewTask,
    reason: Option<&str>,
    selected: &[Selected],
) -> Result<TaskId> {
    let id = query_scalar!(
        "INSERT INTO tasks (kind, actor, class_id, reason, total, queues) VALUES ($1, $2, $3, $4, $5, $6)
         RETURNING id",
        new.kind as _,
        Json(actor) as _,
        new.selection.class.map(|class| class.0),
        reason.map(SealedText::from) as _,
        selected
            .iter()
            .map(|queue| queue.ids.len() as i64)
            .sum::<i64>(),
        &column(selected, |selected| selected.queue.0),
    );
    Ok(TaskId(id.fetch_one(db).await?))
}

pub async fn add_part(
    db: &mut PgConnection,
    task: TaskId,
    queue: QueueId,
    messages: &[i64],
) -> Result<()> {
    query!(
        "INSERT INTO task_parts (task_id, queue_id, messages) VALUES ($1, $2, $3)",
        task.0,
        queue.0,
        messages
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Takes a part off the list. Unless this transaction commits, another worker can take it again.
pub async fn take_part(db: &mut PgConnection, of: Option<TaskId>) -> Result<Option<TaskPart>> {
    let row = query_file!(
        "src/desk/discards/sql/tasks_take_part.sql",
        of.map(|task| task.0),
    );
    let part = row.map(|row| TaskPart {
        task: row.task_id,
        messages: row.messages,
        kind: row.kind,
        actor: row.actor.0,
        reason: row.reason.map(String::from),
        queue: QueueId(row.queue_id),
        class: row.class_id.map(ClassId),
    });
    Ok(part.fetch_optional(db).await?)
}

/// The rest of the part counts as skipped.
pub async fn count(db: &mut PgConnection, part: &TaskPart, done: i64) -> Result<()> {
    let skipped = part.messages.len() as i64 - done;
    query!(
        "UPDATE tasks SET done = done + $2, skipped = skipped + $3 WHERE id = $1",
        part.task,
        done,
        skipped
    )
    .execute(db)
    .await?;
    Ok(())
}

/// One task, or else those that are not finished. All of a task's queues must be in the scope.
pub async fn list(db: &mut PgConnection, scope: &Scope, id: Option<TaskId>) -> Result<Vec<Task>> {
    let rows = query_file!(
        "src/desk/discards/sql/tasks_list.sql",
        id.map(|task| task.0),
        scope.ids(),
    );
    let tasks = rows.map(|row| Task {
        id: TaskId(row.id),
        kind: row.kind,
        by: row.by,
        reason: row.reason.map(String::from),
        started_at: Timestamp(row.started_at),
        total: row.total,
        done: row.done,
        skipped: row.skipped,
        finished: row.done + row.skipped == row.total,
    });
    let mut tasks = tasks.fetch_all(&mut *db).await?;
    let reasons = Vec::from_iter(tasks.iter_mut().filter_map(|task| task.reason.as_mut()));
    Secrets::default()
        .hide_quotes(db, scope.ids(), reasons)
        .await?;
    Ok(tasks)
}
