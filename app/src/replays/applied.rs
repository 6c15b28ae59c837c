//! Telling Nixie which business keys have already taken effect.

use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Action, Actor, ClassId, KeyList, Page, Queue, Selection, count, number};

use super::new_replay_link;
use crate::{
    error::Answer,
    messages::Triage,
    ui::{
        ActionLink, Changes, PageTitle, Pager, Refusal, TextBox, Verbatim, fact, loaded, path_id,
        query, query_as,
    },
};

#[server(prefix = "/forms", endpoint = "queue", input = Json)]
async fn load_queue(name: String) -> Answer<(Actor, Queue)> {
    let (engine, actor) = crate::request::asker()?;
    let queue = engine.queue(&actor, &name).await?;
    Ok((actor, queue))
}

#[server(prefix = "/forms", endpoint = "key-list", input = Json)]
async fn load_key_list(
    id: String,
    cursor: Option<String>,
) -> Answer<(Actor, KeyList, Page<String>)> {
    let ((engine, actor), id) = (crate::request::asker()?, id.parse()?);
    let unmatched = engine
        .unmatched_keys(&actor, id, &nixie_domain::Paging::new(500, cursor))
        .await?;
    let list = engine.key_list(&actor, id).await?;
    Ok((actor, list, unmatched))
}

#[component]
pub fn NewKeyListPage() -> impl IntoView {
    let [name, class] =
        ["queue", "class"].map(|name| query(name).get_untracked().unwrap_or_default());
    loaded(
        Resource::new(|| (), move |()| load_queue(name.clone())),
        move |(actor, queue)| {
            let no_keys = || {
                nixie_domain::Problem::invalid(
                    "This queue has no business_keys in the config file, so there is nothing to match.",
                )
            };
            let allowed = actor
                .may(Action::RequestReplay)
                .and(queue.business_keys.first().map(drop).ok_or_else(no_keys));
            view! {
                <PageTitle text="Already applied" />
                <header class="heading">
                    <h1>"Which already took effect?"</h1>
                    <p class="quiet">{format!("A consumer can fail after it has done its work. List those keys, and their messages in {} can be left out or discarded.", queue.name)}</p>
                </header>
                <form class="card narrow" method="post" action="/files/keys" enctype="multipart/form-data">
                    <input type="hidden" name="queue" value=queue.name />
                    <input type="hidden" name="class" value=class.clone() />
                    <div class="fields">
                        <label>"Business key" <select name="key">{queue.business_keys.into_iter().map(|key| view! { <option>{key}</option> }).collect_view()}</select></label>
                        <label>"Column" <input name="column" placeholder="Found by its header, or give a name or number" /></label>
                    </div>
                    <label>"A CSV file or a plain list" <input type="file" name="file" /></label>
                    <TextBox label="Or paste the keys" name="pasted" code=true />
                    <div class="actions"><button class="primary" disabled=allowed.is_err()>"Match the keys"</button><Refusal of=allowed /></div>
                </form>
            }
        },
    )
}

#[component]
pub fn KeyListPage() -> impl IntoView {
    let (changes, id, cursor, class) = (
        expect_context::<Changes>(),
        path_id(),
        query("cursor"),
        query_as::<ClassId>("class"),
    );
    let triage = Triage::new();
    let page = Resource::new(
        move || (id.get(), cursor.get(), changes.get()),
        |(id, cursor, _)| load_key_list(id, cursor),
    );
    loaded(page, move |(actor, list, unmatched)| {
        let rest = Selection {
            queue: Some(list.queue.clone()),
            class: class.get_untracked(),
            ..Selection::default()
        };
        let words = if rest.class.is_some() {
            "Replay the rest of the class…"
        } else {
            "Replay the rest of the queue…"
        };
        let unchecked = (list.unchecked_parked > 0).then(|| view! {
            <p class="notice warn">{format!("{} without {} could not be checked.", count(list.unchecked_parked, "parked message"), list.key)}</p>
        });
        view! {
            <PageTitle text="Already applied" />
            <header class="heading"><h1>{format!("{} matched {} in {}", count(list.keys, "key"), count(list.matching_parked, "parked message"), list.queue)}</h1></header>
            {unchecked}
            <div class="columns">
                <section class="card" aria-label="Keys that match nothing">
                    <h2>{format!("Keys that match nothing: {}", number(list.unmatched))}</h2>
                    {(list.unmatched > 0).then(|| view! {
                        <p class="quiet">"No message of this queue has these. Keys match exactly, so check that a spreadsheet has not dropped leading zeros."</p>
                        <Verbatim text=unmatched.items.join("\n") />
                    })}
                    <Pager next=unmatched.next />
                </section>
                <div class="side">
                    <section class="card" aria-label="Actions">
                        <dl class="facts">{fact("Business key", list.key.clone())} {list.column.clone().map(|column| fact("From column", column))}</dl>
                        <ActionLink href=new_replay_link(&rest, &[("applied", Some(list.id.into()))]) words allowed=actor.may(Action::RequestReplay) />
                        {(list.matching_parked > 0).then(|| triage.discard_applied_form(&actor, &list))}
                    </section>
                </div>
            </div>
        }
    })
}
