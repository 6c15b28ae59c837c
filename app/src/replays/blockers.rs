//! What keeps every replay of a queue waiting: a pause of them all, or a restored database.

use std::collections::BTreeSet;

use leptos::prelude::*;
use nixie_domain::{Action, Actor, FormReply, Queue};

use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "lift-pause")]
async fn lift_pause(reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.replays().lift_pause(&actor, &reason).await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "lift-restore")]
async fn lift_restore(reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.replays().lift_restore(&actor, &reason).await?;
    Ok(FormReply::Done)
}

/// These notices top every page. Only the Replays page has the forms that lift them.
pub fn notices(actor: &Actor, queues: &[Queue]) -> AnyView {
    let lift_control =
        |to, label: &'static str, about: &'static str, words: &'static str, action| {
            if path() != "/replays" {
                return view! { <a href="/replays">"Deal with it on the Replays page"</a> }
                    .into_any();
            }
            let button = submit(words, "primary", &actor.may(action));
            view! {
            <Menu label>
                <Form to>
                    <p class="quiet">{about}</p>
                    <TextBox label="Reason" name="reason" required=action == Action::LiftRestore />
                    {button}
                </Form>
            </Menu>
        }
        .into_any()
        };
    let pausers: BTreeSet<_> = queues
        .iter()
        .filter_map(|queue| queue.paused_by.clone())
        .collect();
    let pause = (!pausers.is_empty()).then(|| {
        let lift = lift_control(
            LiftPause::PATH,
            "Lift the pause…",
            "Those that were approved meanwhile start now. Those that the pause stopped are resumed one by one.",
            "Let replays start",
            Action::LiftPause,
        );
        view! {
            <div id="pause" class="notice split warn">
                <span>
                    <strong>{format!("No replay starts{}. ", in_queues(queues, |queue| queue.paused_by.is_some()))}</strong>
                    {format!("{} paused them all.", Vec::from_iter(pausers).join(" and "))}
                </span>
                {lift}
            </div>
        }
    });
    let restored = queues
        .iter()
        .filter_map(|queue| queue.restored_at)
        .max_by_key(|at| at.0);
    let restore = restored.map(|at| {
        let lift = lift_control(
            LiftRestore::PATH,
            "Nothing was sent after the backup…",
            "State this only if no Nixie ran on after the backup, as when moving hosts. Paused replays go on at once, and anything that was sent is sent again.",
            "State that nothing was sent",
            Action::LiftRestore,
        );
        view! {
            <div id="restore" class="notice split bad">
                <span>
                    <strong>"The database may have been restored from a backup. "</strong>
                    "Nixie noticed " {when(at)}
                    {format!(
                        ". Messages{} may have been sent since the backup, so plans leave out those parked before then, and those that were waiting in a replay are ",
                        in_queues(queues, |queue| queue.restored_at.is_some())
                    )}
                    <a href="/in-doubt">"in doubt"</a> "."
                </span>
                {lift}
            </div>
        }
    });
    (restore, pause).into_any()
}

/// Names the queues, unless that is all of them.
fn in_queues(queues: &[Queue], applies: impl Fn(&Queue) -> bool) -> String {
    let names = Vec::from_iter(
        queues
            .iter()
            .filter(|queue| applies(queue))
            .map(|queue| &*queue.name),
    );
    match names.len() == queues.len() {
        true => String::new(),
        false => format!(" in {}", truncate(&names.join(", "), 200)),
    }
}
