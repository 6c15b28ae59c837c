//! One's own mail and password, and anyone's sessions.

use leptos::prelude::*;
use nixie_domain::{Actor, FormReply, Grant, Session, SessionId};
use nixie_engine::Engine;

use super::mail;
use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "change-password")]
async fn change_password(current: String, password: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .people()
        .change_password(&actor, current.into(), password.into())
        .await?;
    Ok(FormReply::GoTo("/settings?tab=account&password=set".into()))
}

#[server(prefix = "/forms", endpoint = "end-sessions")]
async fn end_sessions(name: String, session: Option<SessionId>) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.people().end_sessions(&actor, &name, session).await?;
    if name == actor.name && (session.is_none() || session == actor.session()) {
        return Ok(FormReply::GoTo("/sign-in".into()));
    }
    Ok(FormReply::Done)
}

pub async fn section(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let detail = engine.people().detail(actor, &actor.name).await?;
    let (mail_saved, mail_card) = (mail::saved(), mail::card(engine, &detail.account));
    let password = match detail.account.issuer {
        Some(issuer) => view! {
            <p class="quiet">"You sign in at " {issuer} ", and have no password here."</p>
        }
        .into_any(),
        None => view! {
            <Form to=ChangePassword::PATH>
                <label>
                    "Current password"
                    <input
                        type="password"
                        name="current"
                        autocomplete="current-password"
                        required
                    />
                </label>
                {new_password("New password")}
                {submit("Change your password", "primary", &Ok(()))}
            </Form>
        }
        .into_any(),
    };
    let (sessions, roles) = (
        sessions(actor, &actor.name, detail.sessions),
        Grant::words(&actor.roles),
    );
    let section = view! {
        {query("password").map(|_| notice("good", "Your password is changed, and your other sessions have ended."))}
        {mail_saved}
        <div class="columns">
            <div>{sessions}</div>
            <div><Card title="Roles"><p>{roles}</p></Card>{mail_card}<Card title="Password">{password}</Card></div>
        </div>
    };
    Ok(section.into_any())
}

pub fn sessions(actor: &Actor, name: &str, sessions: Vec<Session>) -> AnyView {
    let row = |Session {
                   id,
                   browser,
                   began_at,
                   used_at,
               }| {
        let (name, is_this_one) = (name.to_owned(), actor.session() == Some(id));
        view! {
            <tr id=format!("session-{id}")>
                <td>
                    <strong>{format!("Session {id}")}</strong> " "
                    {is_this_one.then(|| badge("This one", "good"))}
                    <div class="meta"><span>{browser}</span></div>
                </td>
                <td class="time">{when(began_at)}</td>
                <td class="time">{when(used_at)}</td>
                <td class="figure">
                    <Form to=EndSessions::PATH>
                        {hidden("name", name)}
                        {hidden("session", id)}
                        {small_submit("End", &Ok(()))}
                    </Form>
                </td>
            </tr>
        }
    };
    if sessions.is_empty() {
        return view! {
            <h2>"Sessions"</h2>
            <Empty title="Not signed in anywhere">"A session lasts 12 hours."</Empty>
        }
        .into_any();
    }
    let list = table(
        &[
            ("Session", ""),
            ("Began", "time"),
            ("Last used", "time"),
            ("Action", "figure"),
        ],
        sessions.into_iter().map(row),
    );
    let name = name.to_owned();
    view! {
        <div class="split">
            <h2>"Sessions"</h2>
            <Form to=EndSessions::PATH>
                {hidden("name", name)} {small_submit("Sign out everywhere", &Ok(()))}
            </Form>
        </div>
        {list}
    }
    .into_any()
}
