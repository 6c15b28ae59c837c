//! What each queue was taught, beside what its config says.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, FieldChange, FieldRole, FormReply, MAX_PAGE_SIZE, PayloadField};
use nixie_engine::Engine;

use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "remove-field")]
async fn remove_field(
    queue: String,
    role: FieldRole,
    pointer: String,
    unmask: bool,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let removal = FieldChange {
        queue,
        role,
        pointer,
        unmask,
    };
    engine.teaching().remove(&actor, &removal).await?;
    Ok(FormReply::Done)
}

pub async fn section(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let paging = paging(MAX_PAGE_SIZE);
    let page = engine.teaching().list(actor, None, &paging).await?;
    let (fields, next) = (page.items, page.next);
    let allowed = actor.may(Action::TeachFields);
    let columns = [
        ("Queue", ""),
        ("Config key", ""),
        ("Field", ""),
        ("From", ""),
        ("Action", ""),
    ];
    let list = match fields.is_empty() {
        true => {
            view! { <Empty title="No fields">"No queue names a field of its payloads."</Empty> }
                .into_any()
        }
        false => table(&columns, fields.into_iter().map(|it| row(it, &allowed))),
    };
    Ok(view! {
        <p class="quiet">
            "An admin teaches a field by picking it in a message's payload. Stored messages are then read again in the background."
        </p>
        {list}
        <Pager next=next />
    }
    .into_any())
}

fn row(field: PayloadField, allowed: &Allowed) -> AnyView {
    let action = field.taught_by.is_some().then(|| removal(&field, allowed));
    let from = match field.taught_by.zip(field.taught_at) {
        Some((author, at)) => (format!("Taught by {author}, "), when(at)).into_any(),
        None => "The config file".into_any(),
    };
    let (queue, key, pointer) = (field.queue, field.role.config_key(), field.pointer);
    view! {
        <tr>
            <td>{queue}</td>
            <td><code>{key}</code></td>
            <td><code>{pointer}</code></td>
            <td>{from}</td>
            <td>{action}</td>
        </tr>
    }
    .into_any()
}

fn removal(field: &PayloadField, allowed: &Allowed) -> AnyView {
    let is_mask = field.role == FieldRole::Mask;
    let parts = vec![
        hidden("queue", &field.queue),
        hidden("role", field.role),
        hidden("pointer", &field.pointer),
        hidden("unmask", is_mask),
        small_submit(if is_mask { "Show its values" } else { "Remove" }, allowed),
    ];
    let form = view! { <Form to=RemoveField::PATH>{parts}</Form> }.into_any();
    if !is_mask {
        return form;
    }
    view! {
        <details>
            <summary>"Remove…"</summary>
            <p class="quiet">"Everyone who reads this queue will see its values."</p>
            {form}
        </details>
    }
    .into_any()
}
