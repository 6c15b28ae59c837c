//! People, sessions, tokens, rules, erasure, keys and the running configuration.

mod account;
mod erasure;
mod keys;
mod mail;
mod people;
mod roles;
mod tokens;

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Configured, MAX_PAGE_SIZE, Paging, Queue, count};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    fields,
    frame::{Screen, screen},
    queues::all_queues,
    ui::*,
};

const TABS: [(&str, &str, Action); 8] = [
    ("people", "People", Action::ManageAccounts),
    ("tokens", "Your tokens", Action::ManageOwnAccount),
    ("account", "Your account", Action::ManageOwnAccount),
    ("rules", "Rules", Action::Read),
    ("fields", "Fields", Action::ReadConfiguration),
    ("erasure", "Erasure", Action::Erase),
    ("keys", "Keys", Action::ManageAccounts),
    ("configuration", "Configuration", Action::ReadConfiguration),
];

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let asked = TABS
        .into_iter()
        .find(|(name, ..)| query("tab").as_deref() == Some(name));
    let (shown, _, needs) =
        asked.unwrap_or(TABS[usize::from(actor.may(Action::ManageAccounts).is_err())]);
    let body = match (actor.may(needs), shown) {
        (Err(why), _) => {
            view! { <Empty title="Not for your roles">{why.to_string()}</Empty> }.into_any()
        }
        (_, "people") => people::section(&engine, &actor).await?,
        (_, "tokens") => tokens::section(&engine, &actor).await?,
        (_, "account") => account::section(&engine, &actor).await?,
        (_, "erasure") => erasure::section(&engine, &actor).await?,
        (_, "fields") => fields::list::section(&engine, &actor).await?,
        (_, "keys") => keys::section(&engine, &actor).await?,
        (_, "rules") => rules(&engine, &actor).await?,
        _ => configuration(engine.configuration().get(&actor).await?),
    };
    let tabs = TABS
        .map(|(name, words, _)| tab(format!("/settings?tab={name}"), words, None, name == shown));
    screen(
        "Settings",
        view! {
            <Heading title="Settings" about=concat!("Nixie ", env!("CARGO_PKG_VERSION")) />
            <nav class="tabs" aria-label="Settings">{tabs}</nav>
            {body}
        },
    )
}

async fn rules(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let all = Paging::new(MAX_PAGE_SIZE, None);
    let rules = engine.rules().list(actor, None, &all).await?.items;
    let row = |queue: Queue| {
        let own = rules.iter().filter(|rule| rule.queue == queue.name).count() as i64;
        view! {
            <tr>
                <td>
                    <a class="subject" href=link_to_queue("/rules", &queue.name)>
                        {queue.name.clone()}
                    </a>
                </td>
                <td>{count(own, "rule")}</td>
            </tr>
        }
    };
    let queues = all_queues(engine, actor).await?;
    Ok(table(
        &[("Queue", ""), ("Grouping rules", "")],
        queues.into_iter().map(row),
    ))
}

fn configuration(tables: Vec<Configured>) -> AnyView {
    let card = |Configured { queue, settings }| {
        let settings = settings
            .into_iter()
            .map(|(key, value)| fact(&key, view! { <code>{value}</code> }))
            .collect_view();
        view! {
            <Card title=queue.map_or("General".into(), |queue| format!("Queue {queue}"))>
                <dl class="facts wide">{settings}</dl>
            </Card>
        }
    };
    view! {
        <p class="quiet">
            "What this process runs with. To change it, edit the config file and start Nixie again."
        </p>
        {tables.into_iter().map(card).collect_view()}
    }
    .into_any()
}
