use std::time::Duration;

use leptos::{prelude::*, server_fn::codec::Json};
use nixie_domain::{Action, Actor, Regrouping, Rule, RuleId, conditions_in_words, count, number};

use crate::{
    error::Answer,
    ui::{ActionLink, Changes, Empty, Mutation, PageTitle, When, link, loaded, query},
};

#[server(prefix = "/forms", endpoint = "rules", input = Json)]
async fn load_rules(queue: String) -> Answer<(Actor, Vec<Rule>, Option<Regrouping>)> {
    let (engine, actor) = crate::request::asker()?;
    let all = nixie_domain::Paging::new(nixie_domain::MAX_PAGE_SIZE, None);
    let rules = engine.rules(&actor, Some(&queue), &all).await?.items;
    let regrouping = engine.regrouping(&actor, &queue).await?;
    Ok((actor, rules, regrouping))
}

#[server(prefix = "/forms", endpoint = "remove-rule")]
async fn remove_rule(id: RuleId) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.remove_rule(&actor, id).await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "regroup")]
async fn regroup(queue: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.regroup(&actor, &queue).await?;
    Ok(())
}

#[component]
pub fn RulesPage() -> impl IntoView {
    let (changes, queue) = (expect_context::<Changes>(), query("queue"));
    let page = Resource::new(
        move || (queue.get(), changes.get()),
        |(queue, _)| load_rules(queue.unwrap_or_default()),
    );
    changes.poll(Duration::from_secs(1), move || {
        matches!(
            page.get_untracked(),
            Some(Ok((
                ..,
                Some(Regrouping {
                    finished_at: None,
                    ..
                })
            )))
        )
    });
    let (remove, regroup) = (Mutation::<RemoveRule>::new(), Mutation::<Regroup>::new());
    loaded(page, move |(actor, rules, regrouping)| {
        let (name, allowed) = (queue.get_untracked(), actor.may(Action::ManageRules));
        let of_queue = [("queue", name.clone())];
        view! {
            <PageTitle text="Grouping rules" />
            <header class="heading">
                <p class="crumbs"><a href="/">"Inbox"</a> " / " <a href=link("/", &of_queue)>{name.clone()}</a></p>
                <h1>"Grouping rules"</h1>
                <p class="quiet">"The first rule that matches a message gives it its class. Notes, holds and live replays follow the messages."</p>
            </header>
            <ActionLink href=link("/rules/new", &of_queue) words="Write a rule…" allowed=allowed.clone() />
            {remove.outcome()}
            <div class="columns">
                {table(rules, remove, allowed.is_ok())}
                <section class="card" aria-label="Regrouping">
                    <h2>"Regrouping"</h2>
                    {progress(regrouping)}
                    <ActionForm action=regroup.action attr:class="stack">
                        <input type="hidden" name="queue" value=name />
                        {regroup.outcome()}
                        {regroup.button("Regroup now", "", allowed)}
                    </ActionForm>
                </section>
            </div>
        }
    })
}

fn table(rules: Vec<Rule>, remove: Mutation<RemoveRule>, allowed: bool) -> AnyView {
    if rules.is_empty() {
        return view! { <Empty title="No rules">"Nixie groups this queue's messages by their errors alone."</Empty> }.into_any();
    }
    let row = |rule: Rule| {
        view! {
            <tr>
                <td>
                    <strong>{rule.title}</strong>
                    <div>"When " {conditions_in_words(&rule.when)}</div>
                    <div class="meta"><span>"By " {rule.author} ", " <When at=rule.created_at /></span></div>
                </td>
                <td class="figure">
                    <ActionForm action=remove.action>
                        <input type="hidden" name="id" value=rule.id.to_string() />
                        <button class="small" disabled=!allowed>"Remove"</button>
                    </ActionForm>
                </td>
            </tr>
        }
    };
    view! {
        <table class="list">
            <thead><tr><th>"Rule"</th><th class="figure">"Action"</th></tr></thead>
            <tbody>{rules.into_iter().map(row).collect_view()}</tbody>
        </table>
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
        return view! { <p class="quiet">"Stored messages are read again whenever a rule, the masking or Nixie's own grouping changes."</p> }.into_any();
    };
    match finished_at {
        Some(at) => view! { <p role="status">{format!("Read {} and moved {}. Finished ", count(done, "message"), number(moved))} <When at /> "."</p> }.into_any(),
        None => view! {
            <progress aria-label="Messages read" max=total.max(1) value=done></progress>
            <p role="status">{format!("Read {} of {}, and moved {} so far.", number(done), count(total, "message"), number(moved))}</p>
        }.into_any(),
    }
}
