//! The HTML document around the app.

use axum::{
    Router,
    http::{StatusCode, header},
    middleware::from_fn,
    response::{Html, IntoResponse, Response},
};
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::{LeptosRoutes, ResponseOptions, generate_route_list};
use leptos_meta::MetaTags;
use nixie_app::App;
use nixie_domain::Problem;

use super::{assets, forms, sessions};

/// Allows no script. A page adds its own by nonce.
pub const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Where this function exists, Leptos waits for an idle moment with no time limit, and Chromium may never grant one.
const HYDRATE_AT_ONCE: &str = "delete window.requestIdleCallback";

const GO_BACK: &str = "Your browser's Back button returns to what you typed.";

pub fn routes() -> Router {
    let options = LeptosOptions::builder()
        .output_name("nixie")
        .site_pkg_dir(assets::FOLDER)
        .build();
    let document = {
        let options = options.clone();
        move || document(options.clone())
    };
    Router::new()
        .leptos_routes(&options, generate_route_list(App), document)
        .with_state(options)
        .route_layer(from_fn(forms::translate))
        .route_layer(from_fn(forms::stamp))
        .route_layer(from_fn(sessions::redirect_to_sign_in))
        .fallback(async || {
            error_page(
                Problem::NotFound("Nixie has no page at this address.".into()),
                "/",
            )
        })
}

fn document(options: LeptosOptions) -> impl IntoView {
    if let (Some(response), Some(nonce)) = (use_context::<ResponseOptions>(), use_nonce()) {
        let policy = format!("{POLICY}; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'");
        response.insert_header(
            header::CONTENT_SECURITY_POLICY,
            policy.try_into().expect("a nonce is base64"),
        );
    }
    let scripts = assets::HAS_WASM.then(|| {
        view! {
            <script nonce=use_nonce() inner_html=HYDRATE_AT_ONCE></script>
            <HydrationScripts options islands=true />
        }
    });
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>{head()} {scripts} <MetaTags /></head>
            <body><App /></body>
        </html>
    }
}

fn head() -> impl IntoView {
    view! {
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="stylesheet" href=format!("/{}/nixie.css", assets::FOLDER) />
        <link rel="icon" href=format!("/{}/icon.svg", assets::FOLDER) />
    }
}

/// A page for a problem that arose outside the app. `back` is where to try again.
pub fn error_page(problem: Problem, back: &str) -> Response {
    let refused_form = matches!(problem, Problem::Invalid(_) | Problem::Conflict(_));
    let body = view! {
        <div class="empty" role="alert">
            <h1>{problem.title()}</h1>
            <p>{problem.to_string()}</p>
            {refused_form.then(|| view! { <p>{GO_BACK}</p> })}
            <a class="button" href=back.to_owned()>"Continue"</a>
        </div>
    };
    (status_of(&problem), bare(problem.title(), body)).into_response()
}

/// A page for the HTML that a form was answered with, where no script puts it in its place.
pub fn reply_page(html: String) -> Response {
    bare(
        "Answer",
        view! { <div class="stack answer" inner_html=html></div> <p class="quiet">{GO_BACK}</p> },
    )
    .into_response()
}

fn bare(title: &str, body: impl IntoView) -> Html<String> {
    let page = view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>{head()} <title>{format!("{title} · Nixie")}</title></head>
            <body><main class="frameless">{body}</main></body>
        </html>
    };
    Html(page.to_html())
}

pub fn status_of(problem: &Problem) -> StatusCode {
    StatusCode::from_u16(problem.status()).expect("a problem has a real status")
}
