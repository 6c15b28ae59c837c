//! Every replay, those that wait for approval, and one's own.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, FormReply, Replay, ReplayFilter, ReplayState, count, number};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    request::caller,
    ui::*,
};

#[server(prefix = "/forms", endpoint = "pause-all")]
async fn pause_all(reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.replays().pause_all(&actor, &reason).await?;
    Ok(FormReply::Done)
}

pub async fn all(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let shown = query("state");
    let filter = ReplayFilter {
        state: query_as("state"),
        unreviewed: shown.as_deref() == Some("unreviewed"),
        ended: shown.as_deref() == Some("ended"),
        mine: false,
    };
    let states = ReplayState::ALL
        .iter()
        .filter(|each| each.is_live() || **each == ReplayState::Completed);
    let states = states.map(|&each| (Some(each.to_string()), each.words()));
    let tabs = [(None, "All")].into_iter().chain(states).chain([
        (Some("ended".into()), "Ended"),
        (Some("unreviewed".into()), "Awaiting review"),
    ]);
    let tabs = tabs
        .map(|(name, words)| tab(here_with("state", name.clone()), words, None, shown == name))
        .collect_view();
    let list = list(&engine, &actor, filter, "No replays here").await?;
    screen(
        "Replays",
        view! {
            <Heading title="Replays" about="Each is requested by one person, approved by another, and sent in stages.">
                <Menu label="Pause every replay…">
                    <Form to=PauseAll::PATH>
                        <p class="quiet">"Each is then resumed on its own, and no other starts until an approver lifts the pause."</p>
                        <TextBox label="Reason" name="reason" />
                        {submit("Pause every replay", "danger", &actor.may(Action::Pause))}
                    </Form>
                </Menu>
            </Heading>
            <nav class="tabs" aria-label="Replay states">{tabs}</nav>
            {list}
        },
    )
}

pub async fn approvals(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let filter = ReplayFilter {
        state: Some(ReplayState::Pending),
        ..ReplayFilter::default()
    };
    let list = list(&engine, &actor, filter, "Nothing waits for approval").await?;
    screen(
        "Approvals",
        view! {
            <Heading
                title="Approvals"
                about="Nothing of these is sent until an approver has read the plan and said yes."
            />
            {list}
        },
    )
}

pub async fn requests(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let filter = ReplayFilter {
        mine: true,
        ..ReplayFilter::default()
    };
    let list = list(&engine, &actor, filter, "You have asked for no replay").await?;
    screen(
        "My requests",
        view! {
            <Heading
                title="My requests"
                about="The replays that you asked for. A new outcome is marked until you have opened it."
            />
            {list}
        },
    )
}

async fn list(
    engine: &Engine,
    actor: &Actor,
    filter: ReplayFilter,
    empty: &'static str,
) -> PageResult<AnyView> {
    let page = engine.replays().list(actor, filter, &paging(50)).await?;
    let columns = [("Replay", ""), ("State", "state"), ("Requested", "time")];
    let list = match page.items.is_empty() {
        true => view! {
            <Empty title=empty>
                "A replay is requested from a message, or from a class in the "
                <a href="/">"inbox"</a> "."
            </Empty>
        }
        .into_any(),
        false => table(
            &columns,
            page.items.into_iter().map(|replay| row(actor, replay)),
        ),
    };
    Ok(view! { {list} <Pager next=page.next /> }.into_any())
}

fn row(actor: &Actor, replay: Replay) -> AnyView {
    let (counts, is_new) = (
        replay.counts,
        replay.new_outcome && actor.id == Some(replay.requester_id),
    );
    let figures = [
        (replay.prepared.unwrap_or(0), "reserved so far"),
        (counts.sent, "sent"),
        (counts.returned, "came back"),
        (counts.in_doubt, "in doubt"),
    ];
    let figures = figures.map(|(figure, words)| {
        (figure > 0).then(|| view! { <span>{format!("{} {words}", number(figure))}</span> })
    });
    let pending = (replay.state == ReplayState::Pending).then(|| {
        let warnings = replay.author_warnings().len()
            + replay.plan.notices().len()
            + replay
                .plan
                .warnings
                .iter()
                .filter(|warning| !warning.left_out)
                .count();
        view! {
            {(warnings > 0).then(|| badge(count(warnings as i64, "warning"), "warn"))}
            {replay.plan.edit.as_ref().map(|_| badge("Edited", "warn"))}
            <span>"Expires " {when(replay.expires_at)}</span>
        }
    });
    view! {
        <tr id=format!("replay-{}", replay.id)>
            <td>
                <a class="subject" href=format!("/replays/{}", replay.id)>{replay.title()}</a> " "
                {is_new.then(|| badge("New outcome", "busy"))}
                <span class="clipped">
                    {format!("{}: {}", replay.requester, truncate(&replay.reason, 300))}
                </span>
                <div class="meta">{pending} {figures}</div>
            </td>
            <td class="state">
                {replay.state.badge()} {break_glass_badge(replay.break_glass.is_some())}
            </td>
            <td class="time">{when(replay.requested_at)}</td>
        </tr>
    }
    .into_any()
}
