use leptos::prelude::*;
use nixie_domain::{Actor, FormReply, Grant, NewToken, Role, Timestamp, Token, TokenId};
use nixie_engine::Engine;
use secrecy::ExposeSecret;
use time::{Duration, OffsetDateTime};

use crate::{error::PageResult, queues::queue_names, request::caller, ui::*};

const RIGHTS: [(&str, &str); 3] = [
    ("", "All of your roles"),
    ("viewer", "Only read"),
    ("reporter", "Only report failures"),
];
const LIFETIMES: [(&str, &str); 5] = [
    ("7", "In a week"),
    ("30", "In 30 days"),
    ("90", "In 90 days"),
    ("365", "In a year"),
    ("0", "Never"),
];

#[server(prefix = "/forms", endpoint = "create-token")]
async fn create_token(
    #[server(default)] label: String,
    #[server(default)] role: String,
    #[server(default)] queue: String,
    #[server(default)] days: u16,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let in_queue = |role| Grant {
        role,
        queue: Some(queue.clone()).filter(|queue| !queue.is_empty()),
    };
    let roles = match role.parse::<Role>() {
        Ok(role) => Some(vec![in_queue(role)]),
        Err(_) if !role.is_empty() => {
            return Err(nixie_domain::Problem::Invalid(format!(
                "There is no role named “{role}”."
            ))
            .into());
        }
        Err(_) if queue.is_empty() => None,
        Err(_) => Some(
            actor
                .within(&queue)
                .roles
                .iter()
                .map(|held| {
                    in_queue(if held.role == Role::Admin {
                        Role::Viewer
                    } else {
                        held.role
                    })
                })
                .collect(),
        ),
    };
    let expires_at =
        (days > 0).then(|| Timestamp(OffsetDateTime::now_utc() + Duration::days(days.into())));
    let token = engine
        .people()
        .create_token(
            &actor,
            &actor.name,
            &NewToken {
                label: Some(label),
                roles,
                expires_at,
            },
        )
        .await?;
    // It is kept through every refresh of the page, since it cannot be shown again.
    let fresh = view! {
        <div id="new-token" data-kept>
            <div class="notice good stack" role="status">
                <p>"Copy it now. Nixie keeps only its hash."</p>
                {verbatim(token.expose_secret().into())}
            </div>
        </div>
    };
    Ok(FormReply::Show(
        (
            fresh,
            list(engine.people().detail(&actor, &actor.name).await?.tokens),
        )
            .to_html(),
    ))
}

/// Its row stays until the page is loaded again, so that the next token's button does not move under the pointer.
#[server(prefix = "/forms", endpoint = "revoke-token")]
async fn revoke_token(id: TokenId) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.people().revoke_token(&actor, id).await?;
    let revoked = view! {
        <div id=format!("revoke-{id}") aria-live="polite">{badge("Revoked", "plain")}</div>
    };
    Ok(FormReply::Show(revoked.to_html()))
}

pub async fn section(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let list = list(engine.people().detail(actor, &actor.name).await?.tokens);
    let queues = queue_names(engine, actor).await?;
    let queues = options(
        [("", "All of yours")]
            .into_iter()
            .chain(queues.iter().map(|name| (&**name, &**name))),
        None,
    );
    let section = view! {
        <div class="columns">
            {list}
            <Card title="For scripts">
                <p class="quiet">
                    "A token acts as you in the "
                    <a href="/api/v1/openapi.json">"API"</a>
                    ". Give it no more than it needs."
                </p>
                <div id="new-token" hidden></div>
                <Form to=CreateToken::PATH>
                    <label>
                        "What it is for" <input name="label" maxlength="80" autocomplete="off" />
                    </label>
                    <label>"Rights" <select name="role">{options(RIGHTS, None)}</select></label>
                    <label>"Queues" <select name="queue">{queues}</select></label>
                    <label>
                        "Expires" <select name="days">{options(LIFETIMES, Some("90"))}</select>
                    </label>
                    {submit("Create a token", "primary", &Ok(()))}
                </Form>
            </Card>
        </div>
    };
    Ok(section.into_any())
}

pub fn list(tokens: Vec<Token>) -> AnyView {
    let row = |token: Token| {
        let (id, roles) = (
            token.id,
            token
                .roles
                .map_or("All of its owner's roles".into(), |roles| {
                    Grant::words(&roles)
                }),
        );
        let expiry = match token.expires_at {
            Some(at) if seconds_until(at) <= 0 => badge("Expired", "plain"),
            at => at.map_or("Never".into_any(), when),
        };
        view! {
            <tr id=format!("token-{id}")>
                <td>
                    <strong>{format!("Token {id}")}</strong> " "
                    {token.label}
                    <div class="meta">
                        <span>{roles}</span><span>"Created " {when(token.created_at)}</span>
                    </div>
                </td>
                <td class="stamp">{expiry}</td>
                <td class="time">{token.used_at.map_or("Never".into_any(), when)}</td>
                <td class="figure">
                    <div id=format!("revoke-{id}") aria-live="polite">
                        <Form to=RevokeToken::PATH>
                            {hidden("id", id)} {small_submit("Revoke", &Ok(()))}
                        </Form>
                    </div>
                </td>
            </tr>
        }
    };
    let list = match tokens.is_empty() {
        true => view! { <Empty title="No tokens">"These pages need none. A script does."</Empty> }
            .into_any(),
        false => table(
            &[
                ("Token", ""),
                ("Expires", "stamp"),
                ("Last used", "time"),
                ("Action", "figure"),
            ],
            tokens.into_iter().map(row),
        ),
    };
    view! { <div id="tokens">{list}</div> }.into_any()
}
