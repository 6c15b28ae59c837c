//! Ticks that last from page to page. Turning the page sends the list's form, so they travel in the URL.

use leptos::prelude::*;
use nixie_domain::{Message, MessageId, Selection, number};

use crate::{error::PageResult, ui::*};

/// What a list forgets when it shows other messages.
pub const OF_THIS_PAGE: [&str; 3] = ["cursor", "preview", "message"];

/// The ticks that this page was opened with.
pub struct Ticks {
    here: Vec<MessageId>,
    elsewhere: Vec<MessageId>,
}

impl Ticks {
    pub fn of_request(rows: &[Message]) -> PageResult<Self> {
        let mut ids = selection()?.messages.unwrap_or_default();
        ids.sort_unstable();
        ids.dedup();
        let (here, elsewhere) = ids
            .into_iter()
            .partition(|&id| rows.iter().any(|row| row.id == id));
        Ok(Self { here, elsewhere })
    }

    pub fn has(&self, id: MessageId) -> bool {
        self.here.contains(&id)
    }

    /// What the form sends besides this page's ticks: the selection, the page's own settings and the other ticks.
    pub fn hidden_fields(&self, selection: &Selection) -> AnyView {
        let conditions = selection.parameters();
        let mut settings = parameters();
        settings.retain(|(name, _)| {
            let name = name.as_str();
            !OF_THIS_PAGE.contains(&name) && conditions.iter().all(|(each, _)| *each != name)
        });
        let settings = Vec::from_iter(settings.iter().map(|(name, value)| hidden(name, value)));
        // These are checkboxes, so that the CSS counts them with the rest.
        let elsewhere = Vec::from_iter(self.elsewhere.iter().map(|id| {
            let id = id.to_string();
            view! { <input type="checkbox" name="message" value=id checked=true /> }.into_any()
        }));
        let conditions = hidden_parameters(conditions);
        view! { <div class="unseen">{conditions} {settings} {elsewhere}</div> }.into_any()
    }

    /// What goes after the count of ticks. A reset would bring back those that the page was opened with, so there
    /// "Clear" is a link.
    pub fn controls(&self, anchor: &str) -> AnyView {
        if self.here.is_empty() && self.elsewhere.is_empty() {
            return view! { <button class="small bare ticked" type="reset">"Clear"</button> }
                .into_any();
        }
        let elsewhere = (!self.elsewhere.is_empty()).then(|| {
            let words = format!("{} on other pages", number(self.elsewhere.len() as i64));
            view! { <span class="quiet">{words}</span> }
        });
        let href = here_without(&["preview"], "message", None) + anchor;
        view! { {elsewhere} <a class="button small bare ticked" href=href>"Clear"</a> }.into_any()
    }
}

/// Goes inside the list's form. The CSS shows its links while nothing is ticked, and else its buttons.
pub fn pager(next: Option<String>, anchor: &str) -> Option<AnyView> {
    let first = query("cursor").map(|_| ("First page", None));
    let next = next.map(|cursor| ("Next page", Some(cursor)));
    let (mut links, mut buttons) = (vec![], vec![]);
    for (words, cursor) in first.into_iter().chain(next) {
        let href = here_without(&OF_THIS_PAGE, "cursor", cursor.clone()) + anchor;
        links.push(view! { <a class="button" href=href>{words}</a> }.into_any());
        let (to, cursor) = (path() + anchor, cursor.unwrap_or_default());
        buttons.push(
            view! { <button formaction=to name="cursor" value=cursor>{words}</button> }.into_any(),
        );
    }
    if links.is_empty() {
        return None;
    }
    let both =
        view! { <div class="pager all">{links}</div><div class="pager ticked">{buttons}</div> };
    Some(both.into_any())
}
