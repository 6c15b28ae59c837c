use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{
    Action, Actor, Class, ClassFilter, ClassOrder, IntakeMode, MessageState, Page, Paging, Queue,
    Selection, number,
};

use crate::{
    error::Answer,
    replays::new_replay_link,
    ui::{
        ActionLink, Changes, Empty, Labelled, PageTitle, Pager, When, here_with, link, loaded,
        query, tab,
    },
};

#[server(prefix = "/forms", endpoint = "inbox", input = Json)]
async fn load_inbox(
    filter: ClassFilter,
    paging: Paging,
) -> Answer<(Actor, Option<Queue>, Page<Class>)> {
    let (engine, actor) = crate::request::asker()?;
    let classes = engine.classes(&actor, &filter, &paging).await?;
    let queue = match &filter.queue {
        Some(name) => Some(engine.queue(&actor, name).await?),
        None => None,
    };
    Ok((actor, queue, classes))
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
                    merged_into: None,
                },
                Paging::new(50, cursor),
            )
        },
    );
    loaded(classes, move |(actor, queue, page)| {
        let all = untrack(all);
        let title = queue
            .as_ref()
            .map_or("Inbox".into(), |queue| queue.name.clone());
        let about = match queue.as_ref().map(|queue| queue.intake.mode) {
            Some(IntakeMode::Move) => {
                "Nixie moves this queue's dead letters out of SQS. Postgres holds the only copy, and depth alarms on the queue stay quiet."
            }
            Some(IntakeMode::Copy) => {
                "Nixie copies this queue's dead letters, and deletes each from SQS once it is replayed or discarded. Looking raises their receive counts."
            }
            None => "Dead letters from every queue, grouped by why they failed.",
        };
        let actions = queue.map(|queue| queue_actions(&actor, queue));
        view! {
            <PageTitle text=title.clone() />
            <header class="heading"><h1>{title}</h1><p class="quiet">{about}</p></header>
            {actions}
            <nav class="tabs" aria-label="Classes to show">
                {tab(here_with("show", None), "Open", None, !all)}
                {tab(here_with("show", Some("all".into())), "All", None, all)}
            </nav>
            {table(page.items)}
            <Pager next=page.next />
        }
    })
}

fn queue_actions(actor: &Actor, queue: Queue) -> AnyView {
    let rules = link("/rules", &[("queue", Some(queue.name.clone()))]);
    let (whole, allowed) = (
        Selection {
            queue: Some(queue.name),
            ..Selection::default()
        },
        actor.may(Action::RequestReplay),
    );
    let native = (queue.intake.mode == IntakeMode::Copy && allowed.is_ok()).then(|| view! {
        <a href=new_replay_link(&whole, &[("native", Some("1".into()))])>"Have AWS redrive the whole queue…"</a>
    });
    let replay = (queue.counts.parked > 0).then(|| view! {
        <ActionLink href=new_replay_link(&whole, &[]) words=format!("Replay all {}…", number(queue.counts.parked)) allowed /> {native}
    });
    let partial = queue.intake.partial.then(|| view! {
        <p class="notice warn" role="status">"This view is partial: the queue holds more than Nixie could see. A FIFO queue shows only the head of each group."</p>
    });
    view! { {partial} <div class="actions">{replay} <a href=rules>"Grouping rules"</a></div> }
        .into_any()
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
                <div class="meta">
                    <span class="tag">{class.queue}</span>
                    {class.nature.map(|nature| view! { <span class="tag" title=nature.reason.clone()>{nature.word()}</span> })}
                    {class.hold.map(|_| view! { <span class="badge warn">"On hold"</span> })}
                    {others}
                </div>
            </td>
            <td class="figure strong">{number(class.counts.parked)}</td>
            <td class="time"><When at=class.first_seen /></td>
            <td class="time"><When at=class.last_seen /></td>
        </tr>
    }
}
