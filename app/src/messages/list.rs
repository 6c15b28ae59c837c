//! A list of messages, with its tabs, its preview, and what can be done to many.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Counts, Message, MessageState, Selection, count, number};
use nixie_engine::Engine;

use super::{
    name_of, preview,
    ticks::{self, Ticks},
};
use crate::{error::PageResult, ui::*};

/// A list stops counting here, to stay fast. The confirmation page counts exactly.
const MAX_COUNTED: i64 = 10_000;

/// None if there are too many to count quickly.
pub async fn counts(
    engine: &Engine,
    actor: &Actor,
    selection: &Selection,
) -> PageResult<Option<Counts>> {
    let tallies = engine
        .search()
        .tally(actor, selection, Some(MAX_COUNTED))
        .await?;
    Ok(
        Some(tallies.iter().map(|tally| tally.counts).sum::<Counts>())
            .filter(|counts| counts.total() < MAX_COUNTED),
    )
}

/// A class lists its oldest first, so that arrivals move no row. `counts` are of every state.
pub async fn of(
    engine: &Engine,
    actor: &Actor,
    selection: &Selection,
    counts: Option<Counts>,
    empty: AnyView,
) -> PageResult<AnyView> {
    let is_mixed = selection.class.is_none();
    let (size, anchor) = if is_mixed {
        (50, "")
    } else {
        (25, "#messages")
    };
    let page = engine
        .search()
        .messages_in_order(actor, selection, is_mixed, &paging(size))
        .await?;
    let preview = match query("preview") {
        Some(id) => Some(preview::drawer(engine, actor, id.parse()?).await?),
        None => None,
    };
    let any = (is_mixed || selection.state.is_none()).then_some(None);
    let tabs = any
        .into_iter()
        .chain(MessageState::ALL.iter().copied().map(Some))
        .map(|state| {
            let name = state.map(|state| state.to_string());
            let href = here_without(&ticks::OF_THIS_PAGE, "state", name) + anchor;
            tab(
                href,
                state.map_or("Any state", Labelled::words),
                counts.map(|counts| number(in_state(counts, state))),
                state == selection.state,
            )
        });
    let columns = [
        ("Select", "pick"),
        ("Message", ""),
        ("State", "state"),
        ("First sent", "time"),
    ];
    let list = if page.items.is_empty() {
        view! { {empty} <Pager next=page.next anchor /> }.into_any()
    } else {
        let ticks = Ticks::of_request(&page.items)?;
        let rows = page
            .items
            .into_iter()
            .map(|message| row(message, is_mixed, &ticks));
        view! {
            <form class="picking" action="/bulk/export">
                {ticks.hidden_fields(selection)}
                {table(&columns, rows)}
                {bar(actor, selection.state, counts, ticks.controls(anchor))}
                {ticks::pager(page.next, anchor)}
            </form>
        }
        .into_any()
    };
    let all = view! {
        <nav class="tabs" aria-label="Message states">{tabs.collect_view()}</nav>
        {list}
        {preview}
    };
    Ok(all.into_any())
}

fn in_state(counts: Counts, state: Option<MessageState>) -> i64 {
    state.map_or(counts.total(), |state| counts.of(state))
}

fn row(message: Message, with_class: bool, ticks: &Ticks) -> AnyView {
    let checked = ticks.has(message.id);
    let (id, name) = (
        message.id.to_string(),
        name_of(message.id, &message.business_keys),
    );
    let previewed = (query("preview").as_ref() == Some(&id)).then_some("true");
    let returns = (message.returns > 0).then(
        || view! { <div class="meta">"Came back " {count(message.returns.into(), "time")}</div> },
    );
    let confirmed = message
        .discard_confirmed
        .then(|| view! { <div class="meta">"Confirmed"</div> });
    view! {
        <tr id=format!("message-{id}") aria-current=previewed>
            <td class="pick">
                <input
                    type="checkbox"
                    name="message"
                    value=id.clone()
                    checked=checked
                    aria-label=format!("Select {name}")
                />
            </td>
            <td class:inline=!with_class>
                {subject(&message, with_class)}
                <a
                    class="peek"
                    href=here_keeping_cursor("preview", Some(id.clone()))
                    data-switch
                    aria-label="Preview"
                    title="Preview"
                >
                    <code class="clipped">
                        {message.removed.map_or(message.preview, |removal| removal.words().into())}
                    </code>
                </a>
            </td>
            <td class="state">{message.state.badge()} {confirmed} {returns}</td>
            <td class="time">{when_sent(message.sent_at, message.age_is_at_least)}</td>
        </tr>
    }
    .into_any()
}

pub fn subject(message: &Message, with_class: bool) -> AnyView {
    let class = with_class.then(|| view! {
        <span class="tag">{message.queue.clone()}</span><span class="clipped">{message.class_title.clone()}</span>
    });
    let name = name_of(message.id, &message.business_keys);
    view! {
        <div class="line">
            <a class="subject" href=format!("/messages/{}", message.id)>{name}</a>{class}
        </div>
    }
    .into_any()
}

/// Its buttons take the ticked rows, or else everything that matches. The CSS counts the ticks.
fn bar(
    actor: &Actor,
    state: Option<MessageState>,
    counts: Option<Counts>,
    ticked: AnyView,
) -> AnyView {
    let has = |wanted| {
        state.is_none_or(|state| state == wanted)
            && counts.is_none_or(|counts| counts.of(wanted) > 0)
    };
    let changes = [
        (
            "Replay…",
            "/bulk/replay",
            MessageState::Parked,
            Action::RequestReplay,
        ),
        (
            "Discard…",
            "/bulk/discard",
            MessageState::Parked,
            Action::Discard,
        ),
        (
            "Restore…",
            "/bulk/restore",
            MessageState::Discarded,
            Action::Restore,
        ),
        (
            "Confirm discards…",
            "/bulk/confirm-discard",
            MessageState::Discarded,
            Action::ConfirmDiscard,
        ),
    ];
    let button = |(words, to, _, action): (&'static str, &'static str, MessageState, Action)| {
        let why = actor.may(action).err().map(|why| why.to_string());
        view! { <button class="small" formaction=to disabled=why.is_some() title=why.clone()>{words}</button> }
    };
    let offered = Vec::from_iter(changes.into_iter().filter(|change| has(change.2)));
    let verdicts = || offered.iter().map(|change| actor.may(change.3));
    let allowed = verdicts()
        .find(Result::is_ok)
        .or(verdicts().next())
        .unwrap_or(Ok(()));
    let all = counts.map_or("Everything that matches".into(), |counts| {
        match in_state(counts, state) {
            1 => "The 1 that matches".into(),
            matching => format!("All {} that match", number(matching)),
        }
    });
    view! {
        <div class="bar" role="group" aria-label="Act on many">
            <strong class="all">{all}</strong>
            <strong class="ticked">" selected"</strong>
            {ticked}
            <div class="actions">
                {refusal(&allowed)}
                {offered.into_iter().map(button).collect_view()}
                <button class="small">"Export…"</button>
                <button class="small" formaction="/affected">"Who is affected"</button>
                <button class="small ticked" formaction="/compare">"Compare"</button>
            </div>
        </div>
    }
    .into_any()
}
