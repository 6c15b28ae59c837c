use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Message, MessageState, Page, Paging, Selection};

use super::MessageTable;
use crate::{
    error::Answer,
    ui::{Empty, Labelled, PageTitle, Pager, here_with, loaded, query, query_as, tab},
};

#[server(prefix = "/forms", endpoint = "search", input = Json)]
async fn search(selection: Selection, paging: Paging) -> Answer<Page<Message>> {
    let (engine, actor) = crate::request::asker()?;
    Ok(engine.messages(&actor, &selection, &paging).await?)
}

#[component]
pub fn SearchPage() -> impl IntoView {
    let (q, state, cursor) = (
        query("q"),
        query_as::<MessageState>("state"),
        query("cursor"),
    );
    let found = Resource::new(
        move || {
            (
                Selection {
                    q: q.get(),
                    state: state.get(),
                    ..Selection::default()
                },
                Paging::new(50, cursor.get()),
            )
        },
        |(selection, paging)| search(selection, paging),
    );
    loaded(found, move |page| {
        let title = q
            .get_untracked()
            .map_or("All messages".into(), |q| format!("Messages with “{q}”"));
        let state = state.get_untracked();
        let tabs = MessageState::ALL.iter().map(|&each| {
            tab(
                here_with("state", Some(each.to_string())),
                each.words(),
                None,
                state == Some(each),
            )
        });
        let results = match page.items.is_empty() {
            false => view! { <MessageTable messages=page.items with_class=true /> }.into_any(),
            true => view! {
                <Empty title="No message matches">
                    "Search finds whole words, values and ids in any letter case. It never finds masked secrets, or messages that have not failed."
                </Empty>
            }
            .into_any(),
        };
        view! {
            <PageTitle text=title.clone() />
            <header class="heading"><h1>{title}</h1><p class="quiet">"From every queue, oldest first."</p></header>
            <nav class="tabs" aria-label="Message states">
                {tab(here_with("state", None), "Any state", None, state.is_none())} {tabs.collect_view()}
            </nav>
            {results}
            <Pager next=page.next />
        }
    })
}
