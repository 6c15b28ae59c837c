//! Look up an order: what to tell the customer, for someone who needs nothing else of Nixie.

use leptos::prelude::*;
use nixie_domain::{Actor, Selection, on_its_lines};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen, set_status},
    messages::order_card,
    search::{SearchForm, answer},
    ui::*,
};

const TITLE: &str = "Look up an order";
const CARDS: i64 = 20;

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let typed = query("q");
    let results = match &typed {
        Some(typed) => {
            let results = results(&engine, &actor, typed).await;
            Some(or_problem(
                results.inspect_err(|error| set_status(error.0.status())),
            ))
        }
        None => None,
    };
    let text = on_its_lines(&typed.unwrap_or_default());
    screen(
        TITLE,
        view! {
            <Heading title=TITLE about="See whether it failed, who is on it, and what the customer was told." />
            <SearchForm to="/lookup" class="card narrow">
                <TextBox
                    label="Order numbers"
                    name="q"
                    text=text
                    placeholder="Type one, or paste a list or the customer's mail"
                    required=true
                />
                {submit("Look up", "primary", &Ok(()))}
            </SearchForm>
            {results}
        },
    )
}

async fn results(engine: &Engine, actor: &Actor, typed: &str) -> PageResult<AnyView> {
    let mut found = engine.lookup().search(actor, typed).await?;
    // Another order that has the same number as its price is of no use here.
    if let Some(q) = found.reading.keys_alone.take() {
        found = engine.lookup().search(actor, &q).await?;
    }
    let selection = Selection {
        q: Some(found.reading.q.clone()),
        ..Selection::default()
    };
    let page = engine
        .search()
        .messages_in_order(actor, &selection, true, &paging(CARDS))
        .await?;
    let mut cards = vec![];
    for message in &page.items {
        cards.push(order_card(engine, actor, message).await?);
    }
    let caveat = match (found.reading.keys.is_empty(), cards.is_empty()) {
        (true, true) => Some("No message matches. Check that the order's number is whole."),
        (true, false) => Some(
            "That was not read as an order's number. These messages match it in another way, so check each one's number.",
        ),
        (false, _) => None,
    };
    let (caveat, reading) = (
        caveat.map(|words| notice("warn", words)),
        answer::reading(&found.reading),
    );
    let elsewhere = answer::elsewhere(engine, actor, found, cards.is_empty()).await?;
    let next = page.next;
    Ok(view! { {reading} {caveat} {elsewhere} {cards} <Pager next=next /> }.into_any())
}
