//! The account's menu, and the help that `?` opens.

use http::header::SET_COOKIE;
use leptos::prelude::*;
use nixie_domain::{Actor, FormReply, Grant};

use crate::{
    error::PageResult,
    request,
    ui::{Form, Menu, ServerFn},
};

const THEMES: [(&str, &str); 3] = [("system", "System"), ("light", "Light"), ("dark", "Dark")];
const KEYS: [(&[&str], &str); 6] = [
    (&["j", "k"], "Move to the next or the previous row"),
    (&["x"], "Select the row"),
    (&["Enter"], "Open the row"),
    (&["Esc"], "Close what is open, or go back"),
    (&["/"], "Search"),
    (&["?"], "Show this help"),
];

/// These are kept in cookies, so that they work without JavaScript.
#[derive(Clone, Copy)]
pub struct Preferences {
    pub theme: &'static str,
    /// Single keys can be turned off, because speech input presses them by accident.
    pub keys: bool,
}

impl Preferences {
    pub fn of_request() -> Self {
        let has = |name: &str, value: &str| {
            request::of_request(|request| request::cookie(&request.headers, name)).as_deref()
                == Some(value)
        };
        let theme = THEMES
            .into_iter()
            .find(|(theme, _)| has("nixie_theme", theme))
            .unwrap_or(THEMES[0])
            .0;
        Self {
            theme,
            keys: !has("nixie_keys", "false"),
        }
    }
}

#[server(prefix = "/forms", endpoint = "prefer")]
async fn prefer(theme: Option<String>, keys: Option<bool>) -> PageResult<FormReply> {
    request::caller()?;
    let theme = theme.filter(|theme| THEMES.iter().any(|(known, _)| known == theme));
    let cookies = [
        theme.map(|theme| format!("nixie_theme={theme}")),
        keys.map(|keys| format!("nixie_keys={keys}")),
    ];
    for cookie in cookies.into_iter().flatten() {
        let header = format!("{cookie}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Lax");
        expect_context::<leptos_axum::ResponseOptions>()
            .append_header(SET_COOKIE, header.try_into().expect("the values are known"));
    }
    Ok(FormReply::Done)
}

pub fn menu(actor: &Actor, preferences: Preferences) -> AnyView {
    let roles = Grant::words(&actor.roles);
    let themes = THEMES.map(|(theme, words)| view! {
        <button name="theme" value=theme aria-pressed=(theme == preferences.theme).to_string()>{words}</button>
    });
    view! {
        <div class="account">
            <button class="bare" popovertarget="help">"Help"</button>
            <Menu label=actor.name.clone()>
                <p class="quiet">"Roles: " {roles}</p>
                <Form to=Prefer::PATH><div class="segments" role="group" aria-label="Theme">{themes}</div></Form>
                <a href="/settings?tab=account">"Mail, password and sessions"</a>
                <form method="post" action="/sign-out"><button>"Sign out"</button></form>
            </Menu>
            {help(preferences.keys)}
        </div>
    }
    .into_any()
}

/// Takes the menu's place on a page with no frame, which is all that an account that may read nothing sees.
pub fn sign_out() -> Option<AnyView> {
    let actor: Actor = request::extension()?;
    let who = format!(
        "Signed in as {} ({})",
        actor.name,
        Grant::words(&actor.roles)
    );
    let form = view! {
        <form method="post" action="/sign-out" class="split">
            <span class="quiet">{who}</span><button>"Sign out"</button>
        </form>
    };
    Some(form.into_any())
}

fn help(keys_work: bool) -> AnyView {
    let keys = KEYS.map(|(keys, words)| view! {
        <div><dt>{keys.iter().map(|&key| view! { <kbd>{key}</kbd> }).collect_view()}</dt><dd>{words}</dd></div>
    });
    view! {
        <div id="help" class="panel" popover role="dialog" aria-label="Help">
            <div class="split">
                <h2>"Keys"</h2><button class="small" popovertarget="help">"Close"</button>
            </div>
            <dl class="facts">{keys}</dl>
            <p class="quiet">"No single key approves, sends or discards."</p>
            <Form to=Prefer::PATH class="actions">
                <button class="small" name="keys" value=(!keys_work).to_string()>
                    {if keys_work { "Turn single keys off" } else { "Turn single keys on" }}
                </button>
            </Form>
            <h2>"Search"</h2>
            <p>
                "Type or paste order ids, message ids or words. Narrow them with filters such as "
                <code>"queue:orders"</code> ", "
                <code>"state:parked"</code> ", "
                <code>"version:1.8.2"</code>
                " or "
                <code>"age:<2h"</code> ". A minus leaves out a word or a filter, as in "
                <code>"-timeout"</code> "."
            </p>
        </div>
    }
    .into_any()
}
