use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FormReply, MAX_PAGE_SIZE, Paging, Regrouping, Rule, RuleId, conditions_in_words,
    count, number,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, redirect, screen},
    request::caller,
    ui::*,
};

#[server(prefix = "/forms", endpoint = "remove-rule")]
pub async fn remove_rule(id: RuleId) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.rules().remove(&actor, id).await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "regroup")]
async fn regroup(queue: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.rules().regroup(&actor, &queue).await?;
    Ok(FormReply::Done)
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let Some(queue) = query("queue") else {
        return redirect("/settings?tab=rules");
    };
    let rules = engine
        .rules()
        .list(&actor, Some(&queue), &Paging::new(MAX_PAGE_SIZE, None))
        .await?
        .items;
    let regrouping = engine.rules().regrouping(&actor, &queue).await?;
    let allowed = actor.may(Action::ManageRules);
    let list = match rules.is_empty() {
        true => view! {
            <Empty title="No rules">
                "Nixie groups this queue's messages by their errors alone."
            </Empty>
        }
        .into_any(),
        false => table(
            &[("Rule", ""), ("Action", "figure")],
            rules.into_iter().map(|rule| row(rule, allowed.clone())),
        ),
    };
    let write = action_link(
        link_to_queue("/rules/new", &queue),
        "Write a rule…",
        &allowed,
    );
    let suggestions = link_to_queue("/suggestions", &queue);
    screen(
        "Grouping rules",
        view! {
            {crumbs([("Inbox", "/".into()), (&queue, link_to_queue("/", &queue))])}
            <Heading
                title="Grouping rules"
                about="The first rule that matches a message gives it its class. Notes, holds and live replays follow the messages."
            >
                <a class="button" href=suggestions>"Suggested merges"</a>
                {write}
            </Heading>
            <div class="columns">
                {list}
                <Card title="Regrouping">
                    {progress(regrouping)}
                    <Form to=Regroup::PATH>
                        {hidden("queue", queue)} {submit("Regroup now", "", &allowed)}
                    </Form>
                </Card>
            </div>
        },
    )
}

fn row(rule: Rule, allowed: Allowed) -> AnyView {
    let id = rule.id;
    view! {
        <tr id=format!("rule-{id}")>
            <td>
                <strong>{rule.title}</strong>
                <div>"When " {conditions_in_words(&rule.when)}</div>
                <div class="meta">
                    <span>"By " {rule.author} ", " {when(rule.created_at)}</span>
                </div>
            </td>
            <td class="figure">
                <Form to=RemoveRule::PATH>
                    {hidden("id", id)} {small_submit("Remove", &allowed)}
                </Form>
            </td>
        </tr>
    }
    .into_any()
}

fn progress(regrouping: Option<Regrouping>) -> AnyView {
    let Some(Regrouping {
        total,
        done,
        moved,
        finished_at,
    }) = regrouping
    else {
        return view! {
            <p class="quiet">
                "Stored messages are read again whenever a rule, the masking or Nixie's own grouping changes."
            </p>
        }.into_any();
    };
    match finished_at {
        Some(at) => view! {
            <p role="status">
                {format!("Read {} and moved {}. Finished ", count(done, "message"), number(moved))}
                {when(at)} "."
            </p>
        }
        .into_any(),
        None => view! {
            <progress aria-label="Messages read" max=total.max(1) value=done></progress>
            <p role="status">
                {format!(
                    "Read {} of {}, and moved {} so far.",
                    number(done),
                    count(total, "message"),
                    number(moved)
                )}
            </p>
        }
        .into_any(),
    }
}
