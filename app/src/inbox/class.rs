use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{
    Action, Actor, Class, Entry, Failure, Message, MessageId, MessageState, Page, Problem,
    Selection, Topic, count,
};
use serde::{Deserialize, Serialize};

use super::judging::Judging;
use crate::{
    error::Answer,
    messages::{FailureView, MessageTable, Timeline, Triage},
    replays::new_replay_link,
    ui::{
        ActionLink, Changes, Empty, Labelled, PageTitle, Pager, When, fact, here_with, link,
        loaded, path_id, query, query_as, tab,
    },
};

#[derive(Clone, Serialize, Deserialize)]
pub struct ClassView {
    actor: Actor,
    class: Class,
    state: MessageState,
    messages: Page<Message>,
    /// The failure of one of its messages.
    sample: Option<Failure>,
    timeline: Page<Entry>,
    /// The newest message that the counts cover.
    through: MessageId,
    /// The largest classes of its queue, and those that were merged into it.
    others: Vec<Class>,
    merged: Vec<Class>,
}

#[server(prefix = "/forms", endpoint = "class", input = Json)]
async fn load_class(
    id: String,
    state: Option<MessageState>,
    cursor: Option<String>,
    before: Option<String>,
) -> Answer<ClassView> {
    use nixie_domain::{ClassFilter, ClassOrder, Paging};

    let (engine, actor) = crate::request::asker()?;
    let through = engine.newest_message(&actor).await?;
    let class = engine.class(&actor, id.parse()?).await?;
    let first_with_messages = MessageState::ALL
        .iter()
        .copied()
        .find(|&state| class.counts.of(state) > 0);
    let state = state
        .or(first_with_messages)
        .unwrap_or(MessageState::Parked);
    let all = Selection {
        class: Some(class.id),
        ..Selection::default()
    };
    let sample = match engine
        .messages(&actor, &all, &Paging::new(1, None))
        .await?
        .items
        .first()
    {
        Some(message) => Some(engine.message(&actor, message.id).await?.failure),
        None => None,
    };
    let largest = ClassFilter {
        queue: Some(class.queue.clone()),
        order: Some(ClassOrder::Largest),
        ..ClassFilter::default()
    };
    let merged = ClassFilter {
        merged_into: Some(class.id),
        ..ClassFilter::default()
    };
    Ok(ClassView {
        others: engine
            .classes(&actor, &largest, &Paging::new(100, None))
            .await?
            .items,
        merged: engine
            .classes(&actor, &merged, &Paging::new(100, None))
            .await?
            .items,
        messages: engine
            .messages(
                &actor,
                &Selection {
                    state: Some(state),
                    ..all
                },
                &Paging::new(25, cursor),
            )
            .await?,
        timeline: engine
            .timeline(&actor, Topic::Class(class.id), &Paging::new(20, before))
            .await?,
        actor,
        class,
        state,
        sample,
        through,
    })
}

#[component]
pub fn ClassPage() -> impl IntoView {
    let changes = expect_context::<Changes>();
    let (id, state, cursor, before) = (
        path_id(),
        query_as("state"),
        query("cursor"),
        query("before"),
    );
    let page = Resource::new(
        move || {
            (
                id.get(),
                state.get(),
                cursor.get(),
                before.get(),
                changes.get(),
            )
        },
        |(id, state, cursor, before, _)| load_class(id, state, cursor, before),
    );
    let (triage, judging) = (Triage::new(), Judging::new());
    loaded(
        page,
        move |ClassView {
                  actor,
                  class,
                  state,
                  messages,
                  sample,
                  timeline,
                  through,
                  others,
                  merged,
              }| {
            let counts = class.counts;
            let merged_notice = class
                .merged_into
                .map(|into| judging.merged_notice(&actor, class.id, into));
            let stands_alone = class.merged_into.is_none();
            let hold_form = stands_alone.then(|| triage.hold_form(&actor, &class));
            let judgements = stands_alone.then(|| {
                (
                    judging.nature_card(&actor, &class),
                    judging.grouping_card(&actor, &class, others, merged),
                )
            });
            let grouping = how_grouped(&class);
            let not_held = class.hold.as_ref().map_or(Ok(()), |_| {
                Err(Problem::Conflict("This class is on hold.".into()))
            });
            let hold = class.hold.map(|hold| view! { <p class="notice warn" role="status"><strong>{format!("On hold by {}: ", hold.by)}</strong>{hold.reason}</p> });
            let selection = Selection {
                class: Some(class.id),
                through: Some(through),
                ..Selection::default()
            };
            let tabs = MessageState::ALL.iter().map(|&each| {
                tab(
                    here_with("state", Some(each.to_string())),
                    each.words(),
                    Some(counts.of(each)),
                    each == state,
                )
            });
            let list = match messages.items.is_empty() {
            true => view! { <Empty title="No messages">"None of this class's messages is " {state.words().to_lowercase()} "."</Empty> }.into_any(),
            false => view! { <MessageTable messages=messages.items /> }.into_any(),
        };
            view! {
                <PageTitle text=class.title.clone() />
                <header class="heading">
                    <p class="crumbs"><a href="/">"Inbox"</a> " / " <a href=link("/", &[("queue", Some(class.queue.clone()))])>{class.queue.clone()}</a></p>
                    <h1 class="error">{class.title}</h1>
                    <p class="quiet">{grouping}</p>
                </header>
            {merged_notice}
                {hold}
                <div class="columns">
                    <div>
                        {sample.filter(|_| class.has_error).map(|failure| view! { <FailureView heading="Example error" failure /> })}
                        <nav class="tabs" aria-label="Message states">{tabs.collect_view()}</nav>
                        {list}
                        <Pager next=messages.next />
                    </div>
                    <div class="side">
                        <section class="card" aria-label="Actions">
                            <dl class="facts">
                                {fact("First seen", view! { <When at=class.first_seen /> })}
                                {fact("Last seen", view! { <When at=class.last_seen /> })}
                            </dl>
                            {(counts.parked > 0).then(|| view! {
                                <ActionLink
                                    href=new_replay_link(&selection, &[])
                                    words=format!("Replay {}…", count(counts.parked, "message"))
                                    allowed=actor.may(Action::RequestReplay).and(not_held)
                                />
                                {triage.discard_form(&actor, &selection, count(counts.parked, "message"))}
                            })}
                            {(counts.discarded > 0).then(|| triage.restore_form(&actor, &selection, count(counts.discarded, "message")))}
                        {hold_form}
                        <a href=format!("/files/messages.jsonl?class={}", class.id) download>"Export as JSON Lines"</a>
                        </section>
                        <section class="card" aria-label="Notes and replays">
                            <h2>"Notes and replays"</h2>
                            {triage.note_form(&actor, Topic::Class(class.id))}
                            <Timeline entries=timeline />
                        </section>
                        {judgements}
                    </div>
                </div>
            }
        },
    )
}

fn how_grouped(class: &Class) -> AnyView {
    let queue = [("queue", Some(class.queue.clone()))];
    match (class.rule, class.has_error) {
        (Some(_), _) => view! { "Gathered by " <a href=link("/rules", &queue)>"a rule"</a> "." }.into_any(),
        (None, true) => "Grouped by their error, apart from ids, numbers and times.".into_any(),
        (None, false) => view! {
            "These carry no error, so they are grouped by source and kind of payload. They may have failed for different reasons. "
            <a href=link("/failures", &queue)>"Find the reasons in the consumer's log"</a> "."
        }.into_any(),
    }
}
