//! The actions on a class: assign, hold, snooze and resolve.

use std::collections::BTreeSet;

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, Class, ClassId, ClassStatus, FormReply, NewStatus, Problem, Selection,
    Timestamp, count, number,
};
use nixie_engine::Engine;
use time::{Duration, OffsetDateTime};

use crate::{
    error::PageResult, messages::hold_notice, replays::new_replay_link, request::caller, ui::*,
};

const SNOOZES: [(&str, &str); 7] = [
    ("1", "1 hour"),
    ("4", "4 hours"),
    ("24", "1 day"),
    ("72", "3 days"),
    ("168", "1 week"),
    ("720", "30 days"),
    ("", "No time limit"),
];

#[server(prefix = "/forms", endpoint = "assign")]
async fn assign(class: ClassId, assignee: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine
        .triage()
        .assign(
            &actor,
            class,
            Some(&*assignee).filter(|name| !name.is_empty()),
        )
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "status")]
async fn set_status(
    class: ClassId,
    status: ClassStatus,
    hours: Option<u16>,
    messages: Option<i64>,
    fixed_in: Option<String>,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let until =
        hours.map(|hours| Timestamp(OffsetDateTime::now_utc() + Duration::hours(hours.into())));
    engine
        .triage()
        .set_status(
            &actor,
            class,
            &NewStatus {
                status,
                until,
                messages,
                fixed_in,
                reason: String::new(),
            },
        )
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "hold")]
async fn hold(
    class: ClassId,
    held: bool,
    #[server(default)] reason: String,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    match held {
        true => engine.holds().hold(&actor, class, &reason).await?,
        false => engine.holds().release(&actor, class, &reason).await?,
    };
    Ok(FormReply::Done)
}

pub async fn toolbar(
    engine: &Engine,
    actor: &Actor,
    class: &Class,
    whole: &Selection,
) -> PageResult<AnyView> {
    let colleagues = engine.people().colleagues(actor, &class.queue).await?;
    let not_held = match class.is_wholly_held() {
        true => Err(Problem::Conflict("This class is on hold.".into())),
        false => Ok(()),
    };
    let replay = (class.counts.parked > 0).then(|| {
        let words = format!("Replay {}…", count(class.counts.parked, "message"));
        action_link(
            new_replay_link(whole, &[]),
            words,
            &actor.may(Action::RequestReplay).and(not_held),
        )
    });
    let (id, allowed) = (class.id, actor.may(Action::SetStatus));
    let reopen =
        (class.status != ClassStatus::Open).then(|| reopen_form(id, class.status, allowed.clone()));
    let toolbar = view! {
        <section class="toolbar" aria-label="Actions">
            {replay}
            {(class.status != ClassStatus::Resolved || class.moved_in > 0).then(
                || (resolve_menu(id, allowed.clone()), snooze_menu(id, allowed))
            )}
            {reopen}
            {assign_menu(actor, class, colleagues)}
            {hold_menu(actor, class)}
            {release_menu(actor, class)}
        </section>
    };
    Ok(toolbar.into_any())
}

fn resolve_menu(id: ClassId, allowed: Allowed) -> AnyView {
    view! {
        <Menu label="Resolve…">
            <Form to=SetStatus::PATH>
                {hidden("class", id)} {hidden("status", ClassStatus::Resolved)}
                <p class="quiet">"It leaves the inbox, and comes back if it fails again. Nothing is replayed."</p>
                <label>"Fixed in version" <input name="fixed_in" placeholder="Optional, such as 1.8.3" /></label>
                <p class="fine">"Failures that name an older version do not reopen it."</p>
                {submit("Resolve this class", "primary", &allowed)}
            </Form>
        </Menu>
    }
    .into_any()
}

fn snooze_menu(id: ClassId, allowed: Allowed) -> AnyView {
    view! {
        <Menu label="Snooze…">
            <Form to=SetStatus::PATH>
                {hidden("class", id)} {hidden("status", ClassStatus::Snoozed)}
                <label>"For" <select name="hours">{options(SNOOZES, Some("24"))}</select></label>
                <label>
                    "Or until this many more fail"
                    <input type="number" name="messages" min="1" placeholder="Optional" />
                </label>
                {submit("Snooze this class", "primary", &allowed)}
            </Form>
        </Menu>
    }
    .into_any()
}

fn reopen_form(id: ClassId, status: ClassStatus, allowed: Allowed) -> AnyView {
    let words = match status {
        ClassStatus::Snoozed => "End the snooze",
        ClassStatus::CameBack => "Mark as seen",
        _ => "Reopen",
    };
    view! {
        <Form to=SetStatus::PATH>
            {hidden("class", id)}
            {hidden("status", ClassStatus::Open)}
            {submit(words, "", &allowed)}
        </Form>
    }
    .into_any()
}

fn assign_menu(actor: &Actor, class: &Class, colleagues: Vec<String>) -> AnyView {
    let people = colleagues.iter().map(|name| (name.as_str(), name.as_str()));
    let choices = options(
        [("", "Nobody")].into_iter().chain(people),
        Some(class.assignee.as_ref().unwrap_or(&actor.name)),
    );
    let (id, allowed) = (class.id, actor.may(Action::Assign));
    view! {
        <Menu label="Assign…">
            <Form to=Assign::PATH>
                {hidden("class", id)}
                <label>"Assignee" <select name="assignee">{choices}</select></label>
                {submit("Assign this class", "primary", &allowed)}
            </Form>
        </Menu>
    }
    .into_any()
}

fn hold_menu(actor: &Actor, class: &Class) -> Option<AnyView> {
    if class.holds.iter().any(|hold| hold.from.is_none()) {
        return None;
    }
    let (id, allowed) = (class.id, actor.may(Action::Hold));
    let menu = view! {
        <Menu label="Hold…">
            <Form to=Hold::PATH>
                {hidden("class", id)} {hidden("held", true)}
                <p class="quiet">"Nothing of a class on hold is replayed or discarded. Only its holder or an approver releases it."</p>
                <TextBox label="Why" name="reason" required=true disabled=allowed.is_err() />
                {submit("Hold this class", "primary", &allowed)}
            </Form>
        </Menu>
    };
    Some(menu.into_any())
}

fn release_menu(actor: &Actor, class: &Class) -> Option<AnyView> {
    let released = class.holds_released_by(actor);
    let (id, allowed) = (class.id, actor.may(released.first()?.release_by(actor)));
    let holders = BTreeSet::from_iter(released.iter().map(|hold| hold.by.as_str()));
    let words = format!(
        "This frees the messages here from the hold of {}. It resumes no replay.",
        Vec::from_iter(holders).join(" and ")
    );
    let menu = view! {
        <Menu label="Release the hold…">
            <Form to=Hold::PATH>
                {hidden("class", id)} {hidden("held", false)}
                <p class="quiet">{words}</p>
                <TextBox label="Why" name="reason" disabled=allowed.is_err() />
                {submit("Release this class", "primary", &allowed)}
            </Form>
        </Menu>
    };
    Some(menu.into_any())
}

pub fn notices(class: &Class) -> AnyView {
    let fix = class
        .fixed_in
        .as_ref()
        .map(|version| format!(" as fixed in {version}"))
        .unwrap_or_default();
    let status = match (class.status, class.counts.parked) {
        (ClassStatus::Open, _) => None,
        (ClassStatus::CameBack, _) => Some(notice(
            "bad",
            format!("It came back: it was resolved{fix}, and has failed again."),
        )),
        (ClassStatus::Resolved, 0) => Some(notice("good", format!("Resolved{fix}."))),
        (ClassStatus::Resolved, parked) => Some(notice(
            "warn",
            format!(
                "Resolved{fix}, with {} still parked.",
                count(parked, "message")
            ),
        )),
        (ClassStatus::Snoozed, _) => {
            let more = class
                .snoozed_for
                .map(|more| format!("after {} more", number(more.max(0))));
            let or = class.snoozed_until.and(class.snoozed_for).map(|_| ", or ");
            Some(notice(
                "plain",
                (
                    "Snoozed. It reopens ",
                    class.snoozed_until.map(when),
                    or,
                    more,
                    ".",
                ),
            ))
        }
    };
    let moved_in = (class.moved_in > 0).then(|| {
        notice(
            "warn",
            format!(
                "Since then, {} moved here from other classes. It stays in Open until it is snoozed or resolved again.",
                count(class.moved_in, "message")
            ),
        )
    });

    (
        status,
        moved_in,
        class.holds.iter().map(hold_notice).collect_view(),
    )
        .into_any()
}
