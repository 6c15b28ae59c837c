use std::collections::BTreeMap;

use leptos::prelude::*;
use nixie_domain::{Account, Actor, Problem, Role};
use nixie_engine::Engine;

use crate::{error::Answer, request::asker, ui::*};

#[server(prefix = "/forms", endpoint = "add-account")]
async fn add_account(
    name: String,
    password: String,
    #[server(default)] roles: BTreeMap<String, Role>,
) -> Answer<()> {
    let (engine, actor) = asker()?;
    let roles = Vec::from_iter(roles.into_values());
    Ok(engine
        .database()
        .accounts()
        .add(&actor, name.trim(), &roles, password.into())
        .await?)
}

#[server(prefix = "/forms", endpoint = "disable-account")]
async fn disable_account(name: String, disabled: bool) -> Answer<()> {
    let (engine, actor) = asker()?;
    Ok(engine
        .database()
        .accounts()
        .set_disabled(&actor, &name, disabled)
        .await?)
}

pub async fn section(engine: &Engine, actor: &Actor) -> Answer<AnyView> {
    let accounts = engine.database().accounts().list(actor).await?;
    let role = |&role: &Role| {
        view! {
            <label class="tick">
                <input type="checkbox" name=format!("roles[{role}]") value=role.to_string() />
                <span><strong>{role.to_string()}</strong> " " <span class="quiet">{purpose(role)}</span></span>
            </label>
        }
    };
    let section = view! {
        <div class="columns">
            {table(&[("Account", ""), ("Roles", ""), ("Action", "figure")], accounts.into_iter().map(|account| row(actor, account)))}
            <Card title="Add a person">
                <Form to=AddAccount::PATH>
                    <label>"Name" <input name="name" autocomplete="off" autocapitalize="none" required /></label>
                    <label>"Password" <input type="password" name="password" autocomplete="new-password" required /></label>
                    <div class="stack" role="group" aria-label="Roles">{Role::ALL.iter().map(role).collect_view()}</div>
                    {submit("Add this person", "primary", &Ok(()))}
                </Form>
            </Card>
        </div>
    };
    Ok(section.into_any())
}

fn purpose(role: Role) -> &'static str {
    match role {
        Role::Viewer => "reads masked messages, as all do",
        Role::Triager => "notes, discards and asks for replays",
        Role::Approver => "approves and steers replays",
        Role::Auditor => "reads the audit trail",
        Role::Admin => "manages people and rules",
    }
}

fn row(
    actor: &Actor,
    Account {
        name,
        roles,
        disabled,
    }: Account,
) -> AnyView {
    let allowed = if name == actor.name {
        Err(Problem::invalid("This is your own account."))
    } else {
        Ok(())
    };
    view! {
        <tr id=format!("account-{name}")>
            <td><strong>{name.clone()}</strong> " " {disabled.then(|| badge("Disabled", "plain"))}</td>
            <td>{Vec::from_iter(roles.iter().map(Role::to_string)).join(", ")}</td>
            <td class="figure">
                {disable_form(name.clone(), disabled, allowed)}
            </td>
        </tr>
    }
    .into_any()
}

fn disable_form(name: String, disabled: bool, allowed: Allowed) -> AnyView {
    view! {
        <Form to=DisableAccount::PATH>
            {hidden("name", name)} {hidden("disabled", !disabled)}
            {small_submit(if disabled { "Enable" } else { "Disable" }, &allowed)}
        </Form>
    }
    .into_any()
}
