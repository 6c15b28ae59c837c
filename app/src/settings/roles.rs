//! Ticking roles, for every queue or for single ones.

use leptos::prelude::*;
use nixie_domain::{Grant, Role};

const FOR_A_QUEUE: [Role; 6] = [
    Role::Viewer,
    Role::Support,
    Role::Triager,
    Role::Approver,
    Role::Auditor,
    Role::Reporter,
];

/// Its ticks arrive as the map `roles`.
pub fn picker(held: &[Grant], queues: &[String]) -> AnyView {
    let everywhere = |&role: &Role| {
        view! {
            <label class="tick">
                <input
                    type="checkbox"
                    name=format!("roles[{role}]")
                    value=role.to_string()
                    checked=held.contains(&role.into())
                />
                <span>
                    <strong>{role.to_string()}</strong> " "
                    <span class="quiet">{purpose(role)}</span>
                </span>
            </label>
        }
    };
    let of_queue = |(index, queue): (usize, &String)| {
        let tick = |role: Role| {
            let grant = Grant {
                role,
                queue: Some(queue.clone()),
            };
            let (name, label) = (
                format!("roles[{role}_{index}]"),
                Grant::words(std::slice::from_ref(&grant)),
            );
            view! {
                <label class="tick">
                    <input
                        type="checkbox"
                        name=name
                        value=grant.to_string()
                        aria-label=label
                        checked=held.contains(&grant)
                    />
                    {role.to_string()}
                </label>
            }
        };
        view! { <div><strong>{queue.clone()}</strong><div class="ticks">{FOR_A_QUEUE.map(tick)}</div></div> }
    };
    let is_open = held.iter().any(|grant| grant.queue.is_some());
    view! {
        <div class="stack" role="group" aria-label="Roles">{Role::ALL.iter().map(everywhere).collect_view()}</div>
        <details open=is_open>
            <summary>"Roles for single queues"</summary>
            <div class="stack">
                <p class="quiet">"Someone with only these sees nothing of other queues."</p>
                {queues.iter().enumerate().map(of_queue).collect_view()}
            </div>
        </details>
    }
    .into_any()
}

fn purpose(role: Role) -> &'static str {
    match role {
        Role::Viewer => "reads masked messages, as the next five do",
        Role::Support => "looks up orders, notes, and asks to replay one at a time",
        Role::Triager => "notes, discards and asks for replays",
        Role::Approver => "approves and steers replays",
        Role::Auditor => "reads the audit trail",
        Role::Admin => "manages people and rules, and erases",
        Role::Reporter => "only reports failures, for a script",
    }
}
