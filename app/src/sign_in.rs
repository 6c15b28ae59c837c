use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::{
    error::Answer,
    frame::demo::RoleButtons,
    ui::{Brand, Outcome, PageTitle, loaded, query},
};

#[server(prefix = "/forms", endpoint = "sign-in")]
async fn sign_in(name: String, password: String, next: String) -> Answer<()> {
    use crate::request::{attached, begin_session, local_path};

    let (engine, session) = attached::<nixie_engine::Engine>()
        .zip(attached())
        .ok_or(nixie_domain::Problem::Internal)?;
    let pass = engine
        .database()
        .accounts()
        .sign_in(&name, password.into())
        .await?;
    begin_session(&session, pass).await?;
    leptos_axum::redirect(local_path(&next));
    Ok(())
}

#[server(prefix = "/forms", endpoint = "is-demo", input = Json)]
async fn is_demo() -> Answer<bool> {
    Ok(crate::request::attached::<crate::Demo>().is_some())
}

#[component]
pub fn SignInPage() -> impl IntoView {
    let action = ServerAction::<SignIn>::new();
    let next = query("next").get_untracked().unwrap_or_else(|| "/".into());
    let demo = loaded(Resource::new(|| (), |()| is_demo()), {
        let next = next.clone();
        move |demo| {
            demo.then(|| view! {
                <section class="card" aria-label="Demo accounts">
                    <h2>"Try the demo"</h2>
                    <p class="quiet">"A small shop is failing right now. Start as the triager, who notes failures and asks for replays."</p>
                    <RoleButtons next=next.clone() />
                </section>
            })
        }
    });
    view! {
        <PageTitle text="Sign in" />
        <main class="alone">
            <Brand />
            {demo}
            <section class="card">
                <h1>"Sign in"</h1>
                <ActionForm action attr:class="stack">
                    <input type="hidden" name="next" value=next />
                    <label>"Name" <input name="name" autocomplete="username" autocapitalize="none" required /></label>
                    <label>"Password" <input type="password" name="password" autocomplete="current-password" required /></label>
                    <Outcome of=action.value().into() />
                    <button class="primary">"Sign in"</button>
                </ActionForm>
            </section>
        </main>
    }
    .into_any()
}
