use leptos::prelude::*;
use nixie_domain::{FormReply, Problem};
use nixie_engine::Engine;

use crate::{
    Demo,
    error::PageResult,
    frame::{Screen, demo::role_buttons, error_screen, frameless, screen},
    request::{begin_session, browser_of, extension, local_path, of_request},
    ui::*,
};

#[server(prefix = "/forms", endpoint = "sign-in")]
async fn sign_in(name: String, password: String, next: String) -> PageResult<FormReply> {
    let (engine, session) = extension::<Engine>()
        .zip(extension())
        .ok_or(Problem::Internal)?;
    let browser = of_request(|request| browser_of(&request.headers).to_owned());
    let pass = engine
        .people()
        .sign_in(&name, password.into(), &browser)
        .await?;
    begin_session(&engine, &session, pass).await?;
    Ok(FormReply::GoTo(local_path(&next).into()))
}

pub fn page() -> AnyView {
    Suspend::new(async { frameless(form().await.unwrap_or_else(error_screen)) }).into_any()
}

async fn form() -> PageResult<Screen> {
    let engine: Engine = extension().ok_or(Problem::Internal)?;
    let accounts = engine.people();
    let first_account = (accounts.sign_on.provider.is_none() && accounts.has_no_accounts().await?).then(|| view! {
        <Card title="Add the first account">
            <p class="quiet">"Nobody can sign in yet. Run this where Nixie runs, and type a password."</p>
            {verbatim("nixie user add NAME --role admin --role triager --password-stdin".into())}
        </Card>
    });
    let next = query("next").unwrap_or_else(|| "/".into());
    let demo = extension::<Demo>().map(|_| view! {
        <section class="card" aria-label="Demo accounts">
            <h2>"Try the demo"</h2>
            <p class="quiet">
                "A small shop is failing right now. Start as the triager, who notes failures and asks for replays."
            </p>
            {role_buttons(&next, "")}
        </section>
    });
    let start = link("/sso/start", &[("next", Some(next.clone()))]);
    let provider = accounts
        .sign_on
        .provider
        .map(|label| view! { <a class="button primary" href=start>"Sign in with " {label}</a> });
    let tone = if provider.is_some() { "" } else { "primary" };
    let password = accounts.sign_on.passwords.then(|| view! {
        <Form to=SignIn::PATH>
            {hidden("next", next)}
            <label>"Name" <input name="name" autocomplete="username" autocapitalize="none" required /></label>
            <label>"Password" <input type="password" name="password" autocomplete="current-password" required /></label>
            <button class=tone>"Sign in"</button>
        </Form>
    });
    let or = (provider.is_some() && password.is_some())
        .then(|| view! { <p class="quiet">"Or with a local account:"</p> });
    screen(
        "Sign in",
        view! {
            {brand()}
            {demo}
            {first_account}
            <section class="card"><h1>"Sign in"</h1> {provider} {or} {password}</section>
        },
    )
}
