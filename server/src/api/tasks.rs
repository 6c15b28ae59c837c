use axum::{Json, http::StatusCode};
use nixie_domain::{Action, NewTask, Page, Task, TaskId};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, required_action},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_tasks, start_task))
        .routes(routes!(get_task))
}

// Which role it takes depends on its kind.
required_action!(NewTask => Action::Read);

/// List the tasks that have not finished
#[utoipa::path(get, path = "/tasks", responses((status = OK, body = Page<Task>)))]
async fn list_tasks(Caller(engine, actor): Caller) -> ApiResult<Page<Task>> {
    Ok(Json(
        engine.discards().unfinished_tasks(&actor).await?.into(),
    ))
}

/// Discard, restore or confirm the discard of a selection in the background
#[utoipa::path(post, path = "/tasks", request_body = NewTask, responses((status = CREATED, body = Task)))]
async fn start_task(Caller(engine, actor): Caller, Body(new): Body<NewTask>) -> Created<Task> {
    Ok((
        StatusCode::CREATED,
        Json(engine.discards().start_task(&actor, &new, None).await?),
    ))
}

/// Read a task's progress
#[utoipa::path(get, path = "/tasks/{id}", params(("id" = String, Path)), responses((status = OK, body = Task)))]
async fn get_task(Caller(engine, actor): Caller, Id(id): Id<TaskId>) -> ApiResult<Task> {
    Ok(Json(engine.discards().task(&actor, id).await?))
}
