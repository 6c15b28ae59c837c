//! Telling Nixie which business keys have already taken effect.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Problem, Selection, count, number};
use nixie_engine::Engine;

use super::new_replay_link;
use crate::{
    error::Answer,
    frame::{Screen, screen},
    ui::*,
};

pub async fn form(engine: Engine, actor: Actor) -> Answer<Screen> {
    let queue = engine
        .queue(&actor, &query("queue").unwrap_or_default())
        .await?;
    let no_keys = || {
        Problem::invalid(
            "This queue has no business_keys in the config file, so there is nothing to match.",
        )
    };
    let allowed = actor
        .within(&queue.name)
        .may(Action::RequestReplay)
        .and(queue.business_keys.first().map(drop).ok_or_else(no_keys));
    let about = format!(
        "A consumer can fail after it has done its work. List those keys, and their messages in {} can be left out or discarded.",
        queue.name
    );
    screen(
        "Already applied",
        view! {
            <Heading title="Which already took effect?" about />
            <form
                class="card narrow"
                method="post"
                action="/files/keys"
                enctype="multipart/form-data"
            >
                {hidden("queue", queue.name)} {hidden("class", query("class").unwrap_or_default())}
                <div class="fields">
                    <label>
                        "Business key"
                        <select name="key">
                            {options(queue.business_keys.iter().map(|key| (key, key)), None)}
                        </select>
                    </label>
                    <label>
                        "Column"
                        <input
                            name="column"
                            placeholder="Found by its header, or give a name or number"
                        />
                    </label>
                </div>
                <label>"A CSV file or a plain list" <input type="file" name="file" /></label>
                <TextBox label="Or paste the keys" name="pasted" code=true />
                {submit("Match the keys", "primary", &allowed)}
            </form>
        },
    )
}

pub async fn report(engine: Engine, actor: Actor) -> Answer<Screen> {
    let list = engine.key_list(&actor, path_id()?).await?;
    let actor = actor.within(&list.queue);
    let unmatched = engine.unmatched_keys(&actor, list.id, &paging(500)).await?;
    let rest = Selection {
        queue: Some(list.queue.clone()),
        class: query_as("class"),
        ..Selection::default()
    };
    let words = if rest.class.is_some() {
        "Replay the rest of the class…"
    } else {
        "Replay the rest of the queue…"
    };
    let unchecked = (list.unchecked_parked > 0).then(|| {
        notice(
            "warn",
            format!(
                "{} without {} could not be checked.",
                count(list.unchecked_parked, "parked message"),
                list.key
            ),
        )
    });
    let discard = (list.matching_parked > 0).then(|| {
        view! {
            <div class="actions">
                <a class="button danger" href=format!("/bulk/discard?key_list={}", list.id)>
                    "Discard those that match…"
                </a>
            </div>
        }
    });
    screen(
        "Already applied",
        view! {
            <header class="heading">
                <h1>
                    {format!(
                        "{} of {} matched {} in {}",
                        number(list.keys - list.unmatched),
                        count(list.keys, "key"),
                        count(list.matching_parked, "parked message"),
                        list.queue
                    )}
                </h1>
            </header>
            {unchecked}
            <div class="columns">
                <section class="card" aria-label="Keys that match nothing">
                    <h2>{format!("Keys that match nothing: {}", number(list.unmatched))}</h2>
                    {(list.unmatched > 0).then(|| view! {
                        <p class="quiet">
                            "No message of this queue has these. Keys match exactly, so check that a spreadsheet has not dropped leading zeros."
                        </p>
                        {verbatim(unmatched.items.join("\n"))}
                    })}
                    <Pager next=unmatched.next />
                </section>
                <div class="side">
                    <section class="card" aria-label="Actions">
                        <dl class="facts">
                            {fact("Business key", list.key)}
                            {list.column.map(|column| fact("From column", column))}
                        </dl>
                        {action_link(
                            new_replay_link(&rest, &[("applied", Some(list.id.into()))]),
                            words,
                            &actor.may(Action::RequestReplay)
                        )}
                        {discard}
                    </section>
                </div>
            </div>
        },
    )
}
