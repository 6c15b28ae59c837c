use leptos::prelude::*;
use nixie_domain::{Actor, Token, TokenId};
use nixie_engine::Engine;
use secrecy::ExposeSecret;

use crate::{error::Answer, request::asker, ui::*};

#[server(prefix = "/forms", endpoint = "create-token")]
async fn create_token() -> Answer<String> {
    let (engine, actor) = asker()?;
    let token = engine
        .database()
        .accounts()
        .create_token(&actor, &actor.name)
        .await?;
    let fresh = view! {
        <div id="new-token" class="notice good stack" role="status">
            <p>"Copy it now. Nixie keeps only its hash."</p>
            {verbatim(token.expose_secret().into())}
        </div>
    };
    Ok((fresh, list(&engine, &actor).await?).to_html())
}

#[server(prefix = "/forms", endpoint = "revoke-token")]
async fn revoke_token(id: TokenId) -> Answer<()> {
    let (engine, actor) = asker()?;
    Ok(engine
        .database()
        .accounts()
        .revoke_own_token(&actor, id)
        .await?)
}

pub async fn section(engine: &Engine, actor: &Actor) -> Answer<AnyView> {
    let list = list(engine, actor).await?;
    let section = view! {
        <div class="columns">
            {list}
            <Card title="For scripts">
                <p class="quiet">"A token acts as you, with all of your roles, in the " <a href="/api/v1/openapi.json">"API"</a> "."</p>
                <div id="new-token" hidden></div>
                <Form to=CreateToken::PATH>{submit("Create a token", "primary", &Ok(()))}</Form>
            </Card>
        </div>
    };
    Ok(section.into_any())
}

async fn list(engine: &Engine, actor: &Actor) -> Answer<AnyView> {
    let tokens = engine.database().accounts().own_tokens(actor).await?;
    let row = |Token { id, created_at }| {
        view! {
            <tr id=format!("token-{id}")>
                <td><strong>{format!("Token {id}")}</strong></td>
                <td>{when(created_at)}</td>
                <td class="figure"><Form to=RevokeToken::PATH>{hidden("id", id)} {small_submit("Revoke", &Ok(()))}</Form></td>
            </tr>
        }
    };
    let list = match tokens.is_empty() {
        true => {
            view! { <Empty title="You have no tokens">"You need none to use these pages."</Empty> }
                .into_any()
        }
        false => table(
            &[("Token", ""), ("Created", ""), ("Action", "figure")],
            tokens.into_iter().map(row),
        ),
    };
    Ok(view! { <div id="tokens">{list}</div> }.into_any())
}
