use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Class, ClassFilter, ClassOrder, MessageState, Page, Paging, number};

use crate::{
    error::Answer,
    ui::{Changes, Empty, Labelled, PageTitle, Pager, When, here_with, loaded, query, tab},
};

#[server(prefix = "/forms", endpoint = "inbox", input = Json)]
async fn load_inbox(filter: ClassFilter, paging: Paging) -> Answer<Page<Class>> {
    let (engine, actor) = crate::request::asker()?;
    Ok(engine.classes(&actor, &filter, &paging).await?)
}

#[component]
pub fn InboxPage() -> impl IntoView {
    let changes = expect_context::<Changes>();
    let (queue, show, cursor) = (query("queue"), query("show"), query("cursor"));
    let all = move || show.get().is_some_and(|show| show == "all");
    let classes = Resource::new(
        move || (queue.get(), all(), cursor.get(), changes.get()),
        |(queue, all, cursor, _)| {
            load_inbox(
                ClassFilter {
                    queue,
                    open: (!all).then_some(true),
                    order: Some(ClassOrder::Largest),
                },
                Paging::new(50, cursor),
            )
        },
    );
    loaded(classes, move |page| {
        let (queue, all) = (queue.get_untracked(), untrack(all));
        let about = match queue {
            Some(_) => {
                "Nixie moves this queue's dead letters out of SQS. Postgres holds the only copy, and depth alarms on the queue stay quiet."
            }
            None => "Dead letters from every queue, grouped by why they failed.",
        };
        let title = queue.unwrap_or_else(|| "Inbox".into());
        view! {
            <PageTitle text=title.clone() />
            <header class="heading"><h1>{title}</h1><p class="quiet">{about}</p></header>
            <nav class="tabs" aria-label="Classes to show">
                {tab(here_with("show", None), "Open", None, !all)}
                {tab(here_with("show", Some("all".into())), "All", None, all)}
            </nav>
            {table(page.items)}
            <Pager next=page.next />
        }
    })
}

fn table(classes: Vec<Class>) -> AnyView {
    if classes.is_empty() {
        return view! { <Empty title="Nothing is parked">"New dead letters appear here within seconds of reaching their queue."</Empty> }.into_any();
    }
    view! {
        <table class="list">
            <thead>
                <tr><th>"Error class"</th><th class="figure">"Parked"</th><th class="time">"First seen"</th><th class="time">"Last seen"</th></tr>
            </thead>
            <tbody>{classes.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn row(class: Class) -> impl IntoView {
    let others = MessageState::ALL
        .iter()
        .filter(|&&state| state != MessageState::Parked && class.counts.of(state) > 0);
    let others = others.map(|&state| {
        let (words, tone) = state.label();
        view! { <span class=format!("badge {tone}")>{format!("{} {}", number(class.counts.of(state)), words.to_lowercase())}</span> }
    });
    let others = others.collect_view();
    view! {
        <tr>
            <td>
                <a class="subject" href=format!("/classes/{}", class.id)>{class.title}</a>
                <div class="meta"><span class="tag">{class.queue}</span>{others}</div>
            </td>
            <td class="figure strong">{number(class.counts.parked)}</td>
            <td class="time"><When at=class.first_seen /></td>
            <td class="time"><When at=class.last_seen /></td>
        </tr>
    }
}
