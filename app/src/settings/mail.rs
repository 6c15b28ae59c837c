//! Where a person's mail goes, and which kinds they want.

use std::collections::BTreeMap;

use leptos::prelude::*;
use nixie_domain::{Account, FormReply, MailChoices, MailKind};
use nixie_engine::Engine;

use super::people::page_of;
use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "set-mail")]
async fn set_mail(
    name: String,
    #[server(default)] email: String,
    #[server(default)] wanted: BTreeMap<String, String>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let mut off = MailKind::ALL.to_vec();
    off.retain(|kind| !wanted.contains_key(&kind.to_string()));
    let choices = MailChoices {
        email: Some(email),
        mail_off: Some(off),
    };
    engine.people().set_mail(&actor, &name, &choices).await?;
    let page = match name == actor.name {
        true => "/settings?tab=account".into(),
        false => page_of(&name),
    };
    Ok(FormReply::GoTo(format!("{page}&mail=set")))
}

/// Stands at the top of the page that the form leads back to.
pub fn saved() -> Option<AnyView> {
    query("mail").map(|_| notice("good", "The mail settings are saved."))
}

pub fn card(engine: &Engine, account: &Account) -> AnyView {
    let obstacle = obstacle(engine, account).map(|why| view! { <p class="notice warn">{why}</p> });
    let (name, from_issuer) = (account.name.clone(), account.email_from_issuer);
    let email = account.email.clone().unwrap_or_default();
    let source = from_issuer
        .then(|| view! { <p class="quiet">"This address comes from single sign-on."</p> });
    let tick = |&kind: &MailKind| {
        let (field, is_wanted) = (format!("wanted[{kind}]"), !account.mail_off.contains(&kind));
        let words = format!("When {}", kind.occasion());
        view! {
            <label class="tick">
                <input type="checkbox" name=field value="true" checked=is_wanted />
                <span>{words}</span>
            </label>
        }
        .into_any()
    };
    let ticks = Vec::from_iter(MailKind::ALL.iter().map(tick));
    view! {
        <Card title="Mail">
            {obstacle}
            <Form to=SetMail::PATH>
                {hidden("name", name)}
                <label>
                    "E-mail address"
                    <input
                        type="email"
                        name="email"
                        autocomplete="off"
                        value=email
                        readonly=from_issuer
                    />
                </label>
                {source}
                <div class="stack" role="group" aria-label="When to send mail">{ticks}</div>
                {submit("Save the mail settings", "", &Ok(()))}
            </Form>
        </Card>
    }
    .into_any()
}

/// Why mail does not reach this account.
fn obstacle(engine: &Engine, account: &Account) -> Option<String> {
    if !engine.mail().has_server() {
        Some("Nixie has no mail server, so it sends no mail. Whoever runs it can add one.".into())
    } else if !engine.mail().is_on() {
        Some("Nixie sends no mail, because it does not know its own address for the links. Whoever runs it can set public_url.".into())
    } else if account.email.is_none() {
        Some("This account has no e-mail address, so it gets no mail.".into())
    } else {
        let problem = account.mail_problem.as_ref()?;
        Some(format!("The last mail was not delivered. {problem}."))
    }
}
