use std::collections::BTreeMap;

use leptos::prelude::*;
use nixie_domain::{Account, AccountDetail, Action, Actor, FormReply, Grant, Problem};
use nixie_engine::Engine;

use super::{account, mail, roles, tokens};
use crate::{error::PageResult, queues::queue_names, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "add-account")]
async fn add_account(
    name: String,
    #[server(default)] email: String,
    password: String,
    #[server(default)] roles: BTreeMap<String, Grant>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .people()
        .add(
            &actor,
            name.trim(),
            &Vec::from_iter(roles.into_values()),
            Some(email.as_str()),
            password.into(),
        )
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "disable-account")]
async fn disable_account(name: String, disabled: bool) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .people()
        .set_disabled(&actor, &name, disabled)
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "set-roles")]
async fn set_roles(
    name: String,
    #[server(default)] roles: BTreeMap<String, Grant>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .people()
        .set_roles(&actor, &name, &Vec::from_iter(roles.into_values()))
        .await?;
    Ok(FormReply::GoTo("/settings?tab=people".into()))
}

#[server(prefix = "/forms", endpoint = "reset-password")]
async fn reset_password(name: String, password: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .people()
        .reset_password(&actor, &name, password.into())
        .await?;
    Ok(FormReply::GoTo(format!("{}&password=set", page_of(&name))))
}

pub fn page_of(name: &str) -> String {
    link(
        "/settings",
        &[
            ("tab", Some("people".into())),
            ("person", Some(name.into())),
        ],
    )
}

pub async fn section(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let queues = queue_names(engine, actor).await?;
    if let Some(name) = query("person") {
        return Ok(person(
            engine,
            actor,
            engine.people().detail(actor, &name).await?,
            &queues,
        ));
    }
    let accounts = engine.people().list(actor).await?;
    let provider = engine.people().sign_on.provider.map(|label| {
        view! {
            <p class="quiet">"People who use " {label} " are added when they first sign in."</p>
        }
    });
    let columns = [
        ("Account", ""),
        ("Roles", ""),
        ("Signed in", "time"),
        ("Action", "figure"),
    ];
    let picker = roles::picker(&[], &queues);
    let section = view! {
        <div class="columns">
            {table(&columns, accounts.into_iter().map(|account| row(actor, account)))}
            <Card title="Add a person">
                {provider}
                <Form to=AddAccount::PATH>
                    <label>
                        "Name"
                        <input name="name" autocomplete="off" autocapitalize="none" required />
                    </label>
                    <label>
                        "E-mail address (optional)"
                        <input type="email" name="email" autocomplete="off" />
                    </label>
                    {new_password("Password")}
                    {picker}
                    {submit("Add this person", "primary", &Ok(()))}
                </Form>
            </Card>
        </div>
    };
    Ok(section.into_any())
}

fn badges(account: &Account) -> AnyView {
    (
        " ",
        account
            .issuer
            .as_ref()
            .map(|_| badge("Single sign-on", "busy")),
        " ",
        account.disabled.then(|| badge("Disabled", "plain")),
        " ",
        account
            .mail_problem
            .as_ref()
            .map(|_| badge("Mail fails", "warn")),
    )
        .into_any()
}

fn row(actor: &Actor, account: Account) -> AnyView {
    let allowed = if account.name == actor.name {
        Err(Problem::invalid("This is your own account."))
    } else if account.disabled {
        Err(Problem::invalid("This account is disabled."))
    } else {
        Ok(())
    };
    // Each button has a place of its own, so that a second click cannot undo the first.
    let switch = |words: &'static str, disabled: bool, allowed: Allowed| {
        let name = account.name.clone();
        view! {
            <Form to=DisableAccount::PATH class="">
                {hidden("name", name)} {hidden("disabled", disabled)} {small_submit(words, &allowed)}
            </Form>
        }
        .into_any()
    };
    let enable = account.disabled.then(|| switch("Enable", false, Ok(())));
    let disable = switch("Disable", true, allowed);
    let email = account.email.clone().unwrap_or("No e-mail address".into());
    view! {
        <tr id=format!("account-{}", account.name)>
            <td>
                <a class="subject" href=page_of(&account.name)>{account.name.clone()}</a> {badges(&account)} {enable}
                <div class="meta"><span>{email}</span></div>
            </td>
            <td>{Grant::words(&account.roles)}</td>
            <td class="time">{account.signed_in_at.map_or("Never".into_any(), when)}</td>
            <td class="figure">{disable}</td>
        </tr>
    }
    .into_any()
}

fn person(
    engine: &Engine,
    actor: &Actor,
    AccountDetail {
        account,
        sessions,
        tokens,
    }: AccountDetail,
    queues: &[String],
) -> AnyView {
    let own = account.name == actor.name;
    let (mail_saved, mail_card) = (mail::saved(), mail::card(engine, &account));
    let rights = match account.issuer.clone() {
        Some(issuer) => {
            let roles = Grant::words(&account.roles);
            view! {
                <Card title="Roles">
                    <p>{roles}</p>
                    <p class="quiet">
                        "These come from their groups at " {issuer} ", at each sign-in."
                    </p>
                </Card>
            }
            .into_any()
        }
        None => (
            roles_card(&account, queues, actor.may(Action::ChangeRoles { own })),
            (!own).then(|| password_card(account.name.clone())),
        )
            .into_any(),
    };
    view! {
        <h2 class="large">{account.name.clone()} {badges(&account)}</h2>
        {query("password").map(|_| notice("good", "The password is set, and their sessions have ended."))}
        {mail_saved}
        <div class="columns">
            <div>{account::sessions(actor, &account.name, sessions)} <h2>"Tokens"</h2> {tokens::list(tokens)}</div>
            <div>{rights} {mail_card}</div>
        </div>
    }
    .into_any()
}

fn roles_card(account: &Account, queues: &[String], allowed: Allowed) -> AnyView {
    let (name, picker) = (account.name.clone(), roles::picker(&account.roles, queues));
    view! {
        <Card title="Roles">
            <Form to=SetRoles::PATH>
                {hidden("name", name)} {picker} {submit("Save the roles", "primary", &allowed)}
            </Form>
        </Card>
    }
    .into_any()
}

fn password_card(name: String) -> AnyView {
    view! {
        <Card title="Reset the password">
            <Form to=ResetPassword::PATH>
                {hidden("name", name)}
                {new_password("New password")}
                {submit("Reset the password", "", &Ok(()))}
            </Form>
        </Card>
    }
    .into_any()
}
