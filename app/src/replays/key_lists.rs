//! Uploading a list of business keys that have already taken effect, and the report of what it matched.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, KeyList, KeyListId, Problem, Selection, count, number};
use nixie_engine::Engine;

use super::new_replay_link;
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

pub async fn form(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let queue = engine
        .queues()
        .get(&actor, &query("queue").unwrap_or_default())
        .await?;
    let no_keys = || {
        Problem::invalid(
            "This queue has no business_keys, configured or taught, so there is nothing to match.",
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
    // Only a list's keys are stored, so choosing another column needs the file to be uploaded again.
    let earlier = match query_as("instead_of") {
        Some(id) => Some(engine.key_lists().get(&actor, id).await?),
        None => None,
    };
    let key = earlier.as_ref().map(|list| list.key.as_str());
    let keys = options(queue.business_keys.iter().map(|key| (key, key)), key);
    let again = earlier.is_some().then(|| {
        notice(
            "plain",
            "Choose the column, and give the same file or text again.".to_owned(),
        )
    });
    let column = match earlier {
        Some(KeyList { column, columns, .. }) => {
            let columns = options(columns.iter().map(|name| (name, name)), column.as_deref());
            view! { <select name="column">{columns}</select> }.into_any()
        }
        None => view! { <input name="column" placeholder="Found by its header, or give a name or number" /> }.into_any(),
    };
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
                {stamp_fields()} {hidden("queue", queue.name)}
                {hidden_parameters(vec![("class", query("class")), ("draft", query("draft"))])}
                {again}
                <div class="fields">
                    <label>"Business key" <select name="key">{keys}</select></label>
                    <label>"Column" {column}</label>
                </div>
                <label>"A CSV file or a plain list" <input type="file" name="file" /></label>
                <TextBox label="Or paste the keys" name="pasted" code=true />
                {submit("Match the keys", "primary", &allowed)}
                {query("draft").map(|draft| view! {
                    <p><a href=link("/replays/new", &[("draft", Some(draft))])>"Back to your request"</a></p>
                })}
            </form>
        },
    )
}

/// With a file and pasted keys there are two lists, and `also` is the file's.
pub async fn report(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let list = engine.key_lists().get(&actor, path_id()?).await?;
    let actor = actor.within(&list.queue);
    let ids = Vec::from_iter(query_as::<KeyListId>("also").into_iter().chain([list.id]));
    let applied = (
        "applied",
        Some(Vec::from_iter(ids.iter().map(KeyListId::to_string)).join(" ")),
    );
    let rest = Selection {
        queue: Some(list.queue.clone()),
        class: query_as("class"),
        ..Selection::default()
    };
    let (href, words) = match query("draft") {
        draft @ Some(_) => (
            link("/replays/new", &[("draft", draft), applied]),
            "Replay the rest…",
        ),
        None if rest.class.is_some() => (
            new_replay_link(&rest, &[applied]),
            "Replay the rest of the class…",
        ),
        None => (
            new_replay_link(&rest, &[applied]),
            "Replay the rest of the queue…",
        ),
    };
    let mut replay_rest = Some(action_link(href, words, &actor.may(Action::RequestReplay)));
    let of_both = replay_rest.take_if(|_| ids.len() > 1);
    let mut reports = Vec::from_iter(of_both.map(|link| {
        view! { <Heading title="Already applied" about="Both lists hold.">{link}</Heading> }
            .into_any()
    }));
    for (&id, (origin, cursor)) in ids
        .iter()
        .zip([("From the file: ", "cursor"), ("Pasted: ", "pasted")])
    {
        let list = engine.key_lists().get(&actor, id).await?;
        let origin = if ids.len() > 1 { origin } else { "" };
        reports.push(one_report(&engine, &actor, list, origin, cursor, replay_rest.take()).await?);
    }
    screen("Already applied", reports)
}

async fn one_report(
    engine: &Engine,
    actor: &Actor,
    list: KeyList,
    origin: &str,
    cursor: &'static str,
    replay_rest: Option<AnyView>,
) -> PageResult<AnyView> {
    let unmatched = engine
        .key_lists()
        .unmatched_keys(
            actor,
            list.id,
            &nixie_domain::Paging::new(500, query(cursor)),
        )
        .await?;
    let unchecked = (list.unchecked_parked > 0).then(|| {
        let messages = count(list.unchecked_parked, "parked message");
        notice(
            "warn",
            format!("{messages} could not be checked. {} is missing, or is listed only with other leading zeros or letter case.", list.key),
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
    let another_column = (list.columns.len() > 1).then(|| {
        let parameters = [
            ("queue", Some(list.queue.clone())),
            ("instead_of", Some(list.id.to_string())),
            ("class", query("class")),
            ("draft", query("draft")),
        ];
        view! { <p><a href=link("/key-lists/new", &parameters)>"Use another column…"</a></p> }
    });
    let title = format!(
        "{origin}{} of {} matched {} in {}",
        number(list.keys - list.unmatched),
        count(list.keys, "key"),
        count(list.matching_parked, "parked message"),
        list.queue
    );
    let labels = ["Keys that match nothing", "Actions"].map(|label| format!("{origin}{label}"));
    let title = match origin {
        "" => view! { <header class="heading"><h1>{title}</h1></header> }.into_any(),
        _ => view! { <h2>{title}</h2> }.into_any(),
    };
    Ok(view! {
        {title}
        {unchecked}
        <div class="columns">
            <section class="card" aria-label=labels[0].clone()>
                <h2>{format!("Keys that match nothing: {}", number(list.unmatched))}</h2>
                {(list.unmatched > 0).then(|| view! {
                    <p class="quiet">
                        "No message of this queue has these. Keys match exactly, so check that a spreadsheet has not dropped leading zeros."
                    </p>
                    {verbatim(unmatched.items.join("\n"))}
                })}
                <Pager next=unmatched.next parameter=cursor />
            </section>
            <div class="side">
                <section class="card" aria-label=labels[1].clone()>
                    <dl class="facts">
                        {fact("Business key", list.key)}
                        {list.column.map(|column| fact("From column", column))}
                    </dl>
                    {another_column}
                    {replay_rest}
                    {discard}
                </section>
            </div>
        </div>
    }
    .into_any())
}
