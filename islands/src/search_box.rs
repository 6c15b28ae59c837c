use gloo_net::http::Request;
use leptos::{
    ev::{InputEvent, KeyboardEvent},
    prelude::*,
    task::spawn_local,
};
use nixie_domain::{Completion, MAX_LINKED_SEARCH_BYTES, on_one_line};
use web_sys::HtmlInputElement;

/// A combobox that completes filters. Enter searches, unless a completion has been chosen. `to` is the page of results.
#[island]
pub fn SearchBox(q: String, to: String) -> impl IntoView {
    let (field, offers, chosen) = (
        NodeRef::<leptos::html::Input>::new(),
        RwSignal::new(vec![]),
        RwSignal::new(None::<usize>),
    );
    let asked = StoredValue::new(0_u32);
    let close = move || {
        *asked.write_value() += 1;
        offers.set(vec![]);
        chosen.set(None);
    };
    let complete = move |typed: String| {
        *asked.write_value() += 1;
        let turn = asked.get_value();

        chosen.set(None);
        spawn_local(async move {
            let found = completions(&typed).await.unwrap_or_default();
            // A late reply with the same offers keeps the one that is highlighted.
            if asked.get_value() == turn && *offers.read_untracked() != found {
                chosen.set(None);
                offers.set(found);
            }
        });
    };
    let accept = move |q: String| {
        field.get_untracked().inspect(|field| field.set_value(&q));
        complete(q);
    };
    let press = move |event: KeyboardEvent| {
        let (count, current) = (offers.read_untracked().len(), chosen.get_untracked());
        match (&*event.key(), current) {
            _ if count == 0 => return,
            ("ArrowDown", _) => chosen.set(Some(current.map_or(0, |current| current + 1) % count)),
            ("ArrowUp", _) => chosen.set(Some((current.unwrap_or(0) + count - 1) % count)),
            ("Enter" | "Tab", Some(current)) => {
                accept(offers.get_untracked().swap_remove(current).q)
            }
            ("Escape", _) => close(),
            _ => return,
        }
        event.prevent_default();
    };
    let paste = move |event: InputEvent| {
        if let Some(text) = event.data().filter(|text| text.contains('\n'))
            && let Some(field) = field.get_untracked()
            && insert(&field, &on_one_line(&text)).is_some()
        {
            event.prevent_default();
            close();
        }
    };
    let option = move |(index, offer): (usize, Completion)| {
        let take = move |event: leptos::ev::MouseEvent| {
            // Keeps the focus in the field.
            event.prevent_default();
            accept(offer.q.clone());
        };
        view! {
            <li
                id=format!("offer-{index}")
                role="option"
                aria-selected=move || (chosen.get() == Some(index)).to_string()
                on:mousedown=take
            >
                <code>{offer.label}</code>
                <span class="quiet">{offer.hint}</span>
            </li>
        }
    };
    let is_closed = move || offers.read().is_empty();
    view! {
        <form class="search" role="search" method="post" action="/forms/search">
            <input type="hidden" name="to" value=to />
            <input
                id="search"
                name="q"
                role="combobox"
                aria-label="Search messages"
                autocomplete="off"
                autocapitalize="none"
                placeholder="Search an order id, a message id or any word"
                enterkeyhint="search"
                aria-autocomplete="list"
                aria-controls="offers"
                aria-expanded=move || (!is_closed()).to_string()
                aria-activedescendant=move || chosen.get().map(|index| format!("offer-{index}"))
                value=q
                node_ref=field
                on:beforeinput=paste
                on:input:target=move |event| complete(event.target().value())
                on:focus:target=move |event| complete(event.target().value())
                on:blur=move |_| close()
                on:keydown=press
            />
            <kbd aria-hidden="true">"/"</kbd>
            <ul id="offers" role="listbox" aria-label="Filters" hidden=is_closed>
                {move || offers.get().into_iter().enumerate().map(option).collect_view()}
            </ul>
        </form>
    }
}

/// Replaces the selection, as typing would.
fn insert(field: &HtmlInputElement, text: &str) -> Option<()> {
    let end = field.selection_start().ok()?? + text.encode_utf16().count() as u32;
    field.set_range_text(text).ok()?;
    field.set_selection_range(end, end).ok()
}

async fn completions(typed: &str) -> Option<Vec<Completion>> {
    if typed.len() > MAX_LINKED_SEARCH_BYTES {
        return None;
    }
    let response = Request::get("/search/completions")
        .query([("q", typed)])
        .send()
        .await;
    response.ok()?.json().await.ok()
}
