use leptos::prelude::*;
use nixie_domain::{Message, MessageId, count};

use crate::ui::{Labelled, When};

/// What people call a message: its business keys, if it has any.
pub fn name_of(id: MessageId, business_keys: &[String]) -> String {
    if business_keys.is_empty() {
        format!("Message {id}")
    } else {
        business_keys.join(" · ")
    }
}

#[component]
pub fn MessageTable(messages: Vec<Message>, #[prop(optional)] with_class: bool) -> impl IntoView {
    let row = |message: Message| {
        view! {
            <tr>
                <td>
                    <a class="subject" href=format!("/messages/{}", message.id)>{name_of(message.id, &message.business_keys)}</a>
                    {with_class.then(|| view! {
                        <div class="meta"><span class="tag">{message.queue}</span><span class="clipped">{message.class_title}</span></div>
                    })}
                    <code class="clipped">{message.preview}</code>
                </td>
                <td class="state">
                    {message.state.badge()}
                    {(message.returns > 0).then(|| view! { <div class="meta">"Came back " {count(message.returns.into(), "time")}</div> })}
                </td>
                <td class="time"><When at=message.arrived_at /></td>
            </tr>
        }
    };
    view! {
        <table class="list">
            <thead><tr><th>"Message"</th><th class="state">"State"</th><th class="time">"Arrived"</th></tr></thead>
            <tbody>{messages.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
}
