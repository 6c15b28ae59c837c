//! The demo's controls. `nixie serve` never mounts them.

use anyhow::Result;
use axum::{
    Extension, Form, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::HeaderMap,
    middleware::map_request_with_state,
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use nixie_app::{
    Demo, DemoCause,
    request::{begin_session, browser_of, local_path},
};
use nixie_domain::Role;
use nixie_engine::Engine;
use nixie_sandbox::{Cause, Shop};
use serde::Deserialize;
use tower_sessions::Session;

use super::pages::error_page;
use crate::bodies::SMALL_BYTES;

pub const PASSWORD: &str = "nixie-demo";

pub fn site(engine: &Engine, shop: Shop) -> Result<Router> {
    let controls = Router::new()
        .route("/demo/sign-in", post(sign_in))
        .route("/demo/fix", post(fix))
        .layer(DefaultBodyLimit::max(SMALL_BYTES))
        .with_state(shop.clone());
    Ok(super::site(engine, None, controls)?.layer(map_request_with_state(shop, attach)))
}

async fn attach(State(shop): State<Shop>, mut request: Request) -> Request {
    let shown = |Cause {
                     id,
                     problem,
                     remedy,
                     breakage,
                     fixed,
                 }| DemoCause {
        id,
        problem,
        remedy,
        breakage,
        fixed,
    };
    request.extensions_mut().insert(Demo {
        causes: shop.causes().into_iter().map(shown).collect(),
    });
    request
}

#[derive(Deserialize)]
struct SignIn {
    role: Role,
    next: String,
}

async fn sign_in(
    Extension(engine): Extension<Engine>,
    session: Session,
    headers: HeaderMap,
    Form(form): Form<SignIn>,
) -> Response {
    let begin = async {
        let pass = engine
            .people()
            .sign_in(form.role.into(), PASSWORD.into(), browser_of(&headers))
            .await?;
        begin_session(&engine, &session, pass).await?;
        Ok(Redirect::to(local_path(&form.next)))
    };
    begin
        .await
        .map_err(|problem| error_page(problem, "/"))
        .into_response()
}

#[derive(Deserialize)]
struct Fix {
    id: String,
    fixed: bool,
    next: String,
}

async fn fix(State(shop): State<Shop>, Form(form): Form<Fix>) -> Redirect {
    shop.set_fixed(&form.id, form.fixed);
    Redirect::to(local_path(&form.next))
}
