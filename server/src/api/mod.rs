//! The JSON API. A handler only translates and calls the engine.

mod accounts;
mod alerts;
mod audit;
mod classes;
mod decisions;
mod erasures;
mod extract;
mod failures;
mod fields;
mod grouping;
mod headers;
mod health;
mod key_lists;
mod messages;
mod notes;
mod problem;
mod queues;
mod replays;
mod search;
mod tasks;
mod tokens;

use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    middleware::from_fn,
    routing::{any, get},
};
use nixie_domain::Problem;
use utoipa::{
    OpenApi, PartialSchema,
    openapi::{
        self, Content, Ref, ResponseBuilder,
        path::{ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

use self::problem::ProblemDocument;
pub use self::{
    extract::{bearer, parameters},
    problem::ApiError,
};

#[derive(OpenApi)]
#[openapi(
    info(title = "Nixie", version = "1"),
    servers((url = "/api/v1")),
    security(("token" = [])),
    components(schemas(ProblemDocument, nixie_domain::ClassOrder, nixie_domain::ClassTab)),
)]
struct Document;

pub fn routes() -> Router {
    let (routes, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .merge(queues::routes())
        .merge(classes::routes())
        .merge(search::routes())
        .merge(messages::routes())
        .merge(notes::routes())
        .merge(tasks::routes())
        .merge(accounts::routes())
        .merge(tokens::routes())
        .merge(erasures::routes())
        .merge(failures::routes())
        .merge(grouping::routes())
        .merge(replays::routes())
        .merge(decisions::routes())
        .merge(fields::routes())
        .merge(key_lists::routes())
        .merge(health::routes())
        .merge(alerts::routes())
        .merge(audit::routes())
        .split_for_parts();
    add_what_all_routes_share(&mut document);
    let unknown = async || {
        ApiError(Problem::NotFound(
            "The API has no such route. See /api/v1/openapi.json.".into(),
        ))
    };
    let routes = routes
        .route("/openapi.json", get(Json(document)))
        .route("/{*unknown}", any(unknown))
        .method_not_allowed_fallback(problem::wrong_method)
        .layer(from_fn(headers::apply))
        .layer(DefaultBodyLimit::max(extract::MAX_BODY_BYTES));
    Router::new().nest("/api/v1", routes)
}

fn add_what_all_routes_share(document: &mut openapi::OpenApi) {
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("token", token);
    let problem = ResponseBuilder::new()
        .description("401 without a valid token, 403 for a missing role, 404, 409 for a stale digest or view, or a wrong state, 422 for bad input, 503 in an outage")
        .content(problem::MEDIA_TYPE, Content::new(Some(Ref::from_schema_name("ProblemDocument"))))
        .build();
    for operation in document
        .paths
        .paths
        .values_mut()
        .flat_map(|path| [&mut path.get, &mut path.post])
        .flatten()
    {
        operation
            .responses
            .responses
            .insert("default".into(), problem.clone().into());
    }
    let posts = document.paths.paths.values_mut();
    for operation in posts.filter_map(|path| path.post.as_mut()) {
        for (name, purpose) in headers::OPTIONAL {
            let header = ParameterBuilder::new()
                .name(name)
                .parameter_in(ParameterIn::Header)
                .description(Some(purpose))
                .schema(Some(String::schema()));
            operation
                .parameters
                .get_or_insert_default()
                .push(header.build().into());
        }
    }
}
