use axum::{Json, http::StatusCode};
use nixie_domain::{
    Action, ChosenSuggestion, Class, ClassId, NewRule, Page, Paging, Regrouping, Rule, RuleId,
    RulePreview, SuggestedMerge,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    extract::{Body, Caller, Id, OfQueue, Params, Reason, required_action},
    problem::{ApiResult, Created},
};

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(merge_class))
        .routes(routes!(unmerge_class))
        .routes(routes!(overrule_nature))
        .routes(routes!(list_rules, add_rule))
        .routes(routes!(preview_rule))
        .routes(routes!(remove_rule))
        .routes(routes!(list_suggestions))
        .routes(routes!(accept_suggestion))
        .routes(routes!(dismiss_suggestion))
        .routes(routes!(get_regrouping, regroup))
}

#[derive(Deserialize, ToSchema)]
struct Merge {
    into: ClassId,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Ruling {
    /// Null goes back to Nixie's guess, and needs no reason.
    permanent: Option<bool>,
    #[serde(default)]
    reason: String,
}

required_action!(Merge => Action::Merge, Ruling => Action::Overrule, NewRule => Action::ManageRules);
required_action!(ChosenSuggestion => Action::ManageRules);

/// Merge a class into another of its queue, and answer with that one
#[utoipa::path(post, path = "/classes/{id}/merge", params(("id" = String, Path)), request_body = Merge, responses((status = OK, body = Class)))]
async fn merge_class(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(body): Body<Merge>,
) -> ApiResult<Class> {
    Ok(Json(
        engine
            .merges()
            .merge(&actor, id, body.into, &body.reason)
            .await?,
    ))
}

/// Undo the merge of a class
#[utoipa::path(post, path = "/classes/{id}/unmerge", params(("id" = String, Path)), request_body = Reason, responses((status = OK, body = Class)))]
async fn unmerge_class(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(body): Body<Reason>,
) -> ApiResult<Class> {
    Ok(Json(
        engine.merges().unmerge(&actor, id, &body.reason).await?,
    ))
}

/// Say whether a class is transient or permanent
#[utoipa::path(post, path = "/classes/{id}/nature", params(("id" = String, Path)), request_body = Ruling, responses((status = OK, body = Class)))]
async fn overrule_nature(
    Caller(engine, actor): Caller,
    Id(id): Id<ClassId>,
    Body(body): Body<Ruling>,
) -> ApiResult<Class> {
    Ok(Json(
        engine
            .triage()
            .overrule(&actor, id, body.permanent, &body.reason)
            .await?,
    ))
}

/// List the rules, in the order in which they are tried
#[utoipa::path(get, path = "/rules", params(OfQueue, Paging), responses((status = OK, body = Page<Rule>)))]
async fn list_rules(
    Caller(engine, actor): Caller,
    Params(of): Params<OfQueue>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<Rule>> {
    Ok(Json(
        engine
            .rules()
            .list(&actor, of.queue.as_deref(), &paging)
            .await?,
    ))
}

/// See what a rule would move
#[utoipa::path(post, path = "/rules/preview", request_body = NewRule, responses((status = OK, body = RulePreview)))]
async fn preview_rule(
    Caller(engine, actor): Caller,
    Body(rule): Body<NewRule>,
) -> ApiResult<RulePreview> {
    Ok(Json(engine.rules().preview(&actor, &rule).await?))
}

/// Add a rule, and regroup its queue
#[utoipa::path(post, path = "/rules", request_body = NewRule, responses((status = CREATED, body = Rule)))]
async fn add_rule(Caller(engine, actor): Caller, Body(rule): Body<NewRule>) -> Created<Rule> {
    Ok((
        StatusCode::CREATED,
        Json(engine.rules().add(&actor, &rule).await?),
    ))
}

/// Remove a rule, and regroup its queue
#[utoipa::path(post, path = "/rules/{id}/remove", params(("id" = String, Path)), responses((status = OK, body = Rule)))]
async fn remove_rule(Caller(engine, actor): Caller, Id(id): Id<RuleId>) -> ApiResult<Rule> {
    Ok(Json(engine.rules().remove(&actor, id).await?))
}

/// List the suggested merges, those with the most classes first
#[utoipa::path(get, path = "/suggestions", params(OfQueue, Paging), responses((status = OK, body = Page<SuggestedMerge>)))]
async fn list_suggestions(
    Caller(engine, actor): Caller,
    Params(of): Params<OfQueue>,
    Params(paging): Params<Paging>,
) -> ApiResult<Page<SuggestedMerge>> {
    Ok(Json(
        engine
            .suggestions()
            .list(&actor, of.queue.as_deref(), &paging)
            .await?,
    ))
}

/// Accept a suggested merge, and answer with the rule that this makes
#[utoipa::path(post, path = "/suggestions/accept", request_body = ChosenSuggestion, responses((status = CREATED, body = Rule)))]
async fn accept_suggestion(
    Caller(engine, actor): Caller,
    Body(chosen): Body<ChosenSuggestion>,
) -> Created<Rule> {
    Ok((
        StatusCode::CREATED,
        Json(engine.suggestions().accept(&actor, &chosen).await?),
    ))
}

/// Dismiss a suggested merge for good
#[utoipa::path(post, path = "/suggestions/dismiss", request_body = ChosenSuggestion, responses((status = OK, body = SuggestedMerge)))]
async fn dismiss_suggestion(
    Caller(engine, actor): Caller,
    Body(chosen): Body<ChosenSuggestion>,
) -> ApiResult<SuggestedMerge> {
    Ok(Json(engine.suggestions().dismiss(&actor, &chosen).await?))
}

/// Read a queue's stored messages again, in the background
#[utoipa::path(post, path = "/queues/{name}/regrouping", params(("name" = String, Path)), responses((status = OK, body = Regrouping)))]
async fn regroup(Caller(engine, actor): Caller, Id(queue): Id<String>) -> ApiResult<Regrouping> {
    Ok(Json(engine.rules().regroup(&actor, &queue).await?))
}

/// Read the progress of a queue's latest regrouping, or null if it has had none
#[utoipa::path(get, path = "/queues/{name}/regrouping", params(("name" = String, Path)), responses((status = OK, body = Option<Regrouping>)))]
async fn get_regrouping(
    Caller(engine, actor): Caller,
    Id(queue): Id<String>,
) -> ApiResult<Option<Regrouping>> {
    Ok(Json(engine.rules().regrouping(&actor, &queue).await?))
}
