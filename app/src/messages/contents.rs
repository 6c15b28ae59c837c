//! A message's payload and attributes, which are masked until an approver reveals them.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, Contents, DecodedText, FormReply, MessageDetail, MessageId, ShownAttribute,
    number,
};

use crate::{
    error::PageResult,
    fields::picker,
    request::{caller, is_background},
    ui::*,
};

/// This keeps the page fast.
const MAX_DECODED: usize = 50;
const OPEN_DECODED: usize = 3;

/// The secrets are only in this reply, so leaving or reloading the page hides it again.
#[server(prefix = "/forms", endpoint = "reveal")]
async fn reveal(id: MessageId, reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let contents = engine.details().reveal(&actor, id, &reason).await?;
    let revealed = view! {
        <div id="contents" class="stack" data-kept>
            <div class="notice split warn" role="status">
                <span>"Its secrets are showing, and the audit trail says so."</span>
                <a class="button small" href=format!("/messages/{id}")>"Hide them"</a>
            </div>
            {shown(&contents, None)}
        </div>
    };
    Ok(FormReply::Show(revealed.to_html()))
}

pub fn card(actor: &Actor, detail: &MessageDetail) -> AnyView {
    let (id, allowed) = (detail.message.id, actor.may(Action::Reveal));
    let tone = if detail.has_original { "plain" } else { "warn" };
    let remarks = (!detail.remarks.is_empty())
        .then(|| view! { <p class=format!("notice {tone}")>{detail.remarks.join(" ")}</p> });
    // A background refresh skips the payload, which never changes and can be large.
    let is_kept = is_background();
    let teachable = (actor.may(Action::TeachFields).ok()).map(|()| detail.message.queue.as_str());
    let masked = (!is_kept).then(|| view! {
        {shown(&detail.contents, teachable)}
        <details>
            <summary>"Reveal its secrets…"</summary>
            <Form to=Reveal::PATH>
                {hidden("id", id)}
                <p class="quiet">
                    "Secrets are masked here, and a replay sends the real bytes. Revealing them is audited."
                </p>
                <TextBox
                    label="Reason for revealing"
                    name="reason"
                    required=true
                    disabled=allowed.is_err()
                />
                {submit("Reveal", "", &allowed)}
            </Form>
        </details>
    });
    view! {
        <Card title="Payload">
            <div id="contents" class="stack" data-kept=is_kept>{masked}</div>{remarks}
        </Card>
    }
    .into_any()
}

pub fn payload_of(contents: &Contents) -> &str {
    contents.payload.as_ref().unwrap_or(&contents.body)
}

/// `teachable` is the queue that may be taught a field of it.
fn shown(contents: &Contents, teachable: Option<&str>) -> AnyView {
    let tree = match teachable {
        Some(queue) => picker::tree(queue, payload_of(contents)),
        None => payload(payload_of(contents)),
    };
    view! {
        {tree}
        {decoded_texts(&contents.decoded)}
        <details><summary>"The body as it arrived"</summary>{verbatim(contents.body.clone())}</details>
        {attribute_table("Message attributes", &contents.attributes)}
        {attribute_table("SQS attributes", &contents.system_attributes)}
    }
    .into_any()
}

fn decoded_texts(texts: &[DecodedText]) -> AnyView {
    let one = |(place, decoded): (usize, &DecodedText)| {
        let title = match (&decoded.attribute, decoded.pointer.as_deref()) {
            (Some(name), _) => format!("Decoded from the attribute {name}"),
            (None, None | Some("")) => "Decoded from the payload".to_owned(),
            (None, Some(pointer)) => format!("Decoded from {pointer}"),
        };
        let (is_open, text) = (place < OPEN_DECODED, payload(&decoded.text));
        view! { <details open=is_open><summary>{title}</summary>{text}</details> }.into_any()
    };
    let shown = Vec::from_iter(texts.iter().take(MAX_DECODED).enumerate().map(one));
    let rest = (texts.len() > MAX_DECODED).then(|| {
        let total = number(texts.len() as i64);
        let words = format!(
            "These are the first {MAX_DECODED} of {total} decoded texts. The API has them all."
        );
        view! { <p class="quiet">{words}</p> }
    });
    view! { {shown} {rest} }.into_any()
}

fn attribute_table(title: &str, attributes: &[ShownAttribute]) -> Option<AnyView> {
    let row = |attribute: ShownAttribute| {
        view! {
            <tr>
                <th scope="row">{attribute.name}</th>
                <td class="quiet">{attribute.data_type}</td>
                <td><code>{attribute.value}</code></td>
            </tr>
        }
    };
    let table = view! {
        <details>
            <summary>{format!("{title} ({})", attributes.len())}</summary>
            <table class="attributes"><tbody>{attributes.iter().cloned().map(row).collect_view()}</tbody></table>
        </details>
    };
    (!attributes.is_empty()).then(|| table.into_any())
}
