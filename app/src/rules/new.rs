//! A rule is drafted in the URL, so that its preview can be shared, and is added from that preview.

use leptos::{prelude::*, server_fn::codec::Json};
use leptos_router::{components::Form, hooks::use_query_map, params::ParamsMap};
use nixie_domain::{
    Condition, NewRule, Part, Problem, RulePreview, conditions_in_words, count, number,
};

use crate::{
    error::Answer,
    messages::MessageTable,
    ui::{Empty, Hidden, Mutation, PageTitle, link, loaded},
};

/// The API takes more.
const CONDITIONS: usize = 3;

/// A fault in the draft is shown beside the form, and not in place of it.
#[server(prefix = "/forms", endpoint = "preview-rule", input = Json)]
async fn preview_rule(rule: NewRule) -> Answer<(NewRule, Option<Result<RulePreview, Problem>>)> {
    let (engine, actor) = crate::request::asker()?;
    engine
        .database()
        .authorize(&actor, nixie_domain::Action::ManageRules, "rules")
        .await?;
    engine.queue(&actor, &rule.queue).await?;
    let preview = match rule.when.is_empty() {
        true => None,
        false => Some(
            engine
                .preview_rule(&actor, &rule)
                .await
                .map_err(Problem::from),
        ),
    };
    Ok((rule, preview))
}

#[server(prefix = "/forms", endpoint = "add-rule")]
async fn add_rule(rule: String, title: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    let rule = engine
        .add_rule(
            &actor,
            &NewRule {
                title,
                ..crate::ui::hidden(&rule)?
            },
        )
        .await?;
    leptos_axum::redirect(&link("/rules", &[("queue", Some(rule.queue))]));
    Ok(())
}

fn drafted(query: &ParamsMap) -> NewRule {
    let given = |name: &str| query.get(name).filter(|value| !value.trim().is_empty());
    let condition = |number: usize| {
        Some(Condition {
            on: given(&format!("on{number}"))?.parse().ok()?,
            name: given(&format!("name{number}")),
            matches: given(&format!("matches{number}"))?,
        })
    };
    NewRule {
        queue: given("queue").unwrap_or_default(),
        title: String::new(),
        when: (1..=CONDITIONS).filter_map(condition).collect(),
    }
}

#[component]
pub fn NewRulePage() -> impl IntoView {
    let (query, add) = (use_query_map(), Mutation::<AddRule>::new());
    let page = Resource::new(move || drafted(&query.read()), preview_rule);
    loaded(page, move |(rule, preview)| {
        let of_queue = [("queue", Some(rule.queue.clone()))];
        let conditions = (1..=CONDITIONS)
            .map(|number| condition_fields(number, rule.when.get(number - 1).cloned()))
            .collect_view();
        let queue = rule.queue.clone();
        let preview = match preview {
            None => view! { <Empty title="Nothing to preview yet">"Give a condition, and see which messages it would move before anything changes."</Empty> }.into_any(),
            Some(Err(problem)) => view! { <p class="notice bad" role="alert">{problem.to_string()}</p> }.into_any(),
            Some(Ok(preview)) => outcome(rule, preview, add),
        };
        view! {
            <PageTitle text="Write a rule" />
            <header class="heading">
                <p class="crumbs"><a href=link("/", &of_queue)>{queue.clone()}</a> " / " <a href=link("/rules", &of_queue)>"Grouping rules"</a></p>
                <h1>"Write a rule"</h1>
                <p class="quiet">"A message has to meet every condition. Letter case does not matter, * stands for any text, and secrets stay masked."</p>
            </header>
            <div class="columns even">
                <Form action="/rules/new" attr:class="card">
                    <input type="hidden" name="queue" value=queue />
                    {conditions}
                    <div class="actions"><button>"Preview"</button></div>
                </Form>
                <div>{preview}</div>
            </div>
        }
    })
}

fn condition_fields(number: usize, condition: Option<Condition>) -> AnyView {
    let Condition { on, name, matches } = condition.unwrap_or(Condition {
        on: Part::Error,
        name: None,
        matches: String::new(),
    });
    let parts = [
        (Part::Error, "The error"),
        (Part::Attribute, "An attribute"),
        (Part::Pointer, "A payload field"),
    ];
    let options = parts.map(|(part, words)| view! { <option value=part.to_string() selected=part == on prop:selected=part == on>{words}</option> });
    let name = name.unwrap_or_default();
    view! {
        <div class="fields condition" role="group" aria-label=format!("Condition {number}")>
            <label>{if number == 1 { "When" } else { "And" }} <select name=format!("on{number}")>{options}</select></label>
            <label class="named">"Named" <input name=format!("name{number}") value=name.clone() prop:value=name placeholder="tenant, or /order/type" /></label>
            <label>"Matches" <input name=format!("matches{number}") value=matches.clone() prop:value=matches required=number == 1 /></label>
        </div>
    }
    .into_any()
}

fn outcome(rule: NewRule, preview: RulePreview, add: Mutation<AddRule>) -> AnyView {
    let RulePreview {
        tried,
        total,
        moved,
        classes,
        examples,
    } = preview;
    let among = match tried < total {
        true => format!(
            "the newest {} of {}",
            number(tried),
            count(total, "stored message")
        ),
        false => count(total, "stored message"),
    };
    let classes = classes.into_iter().map(|share| view! {
        <div>{number(share.messages)} " from " <a href=format!("/classes/{}", share.class)>{share.title}</a></div>
    });
    view! {
        <section class="card" aria-label="Preview">
            <h2>{format!("It would move {} of {among}", number(moved))}</h2>
            <p class="quiet">{format!("And every later message where {}.", conditions_in_words(&rule.when))}</p>
            {classes.collect_view()}
            <ActionForm action=add.action attr:class="stack">
                <Hidden name="rule" value=rule />
                <label>"Title of its class" <input name="title" required maxlength="200" /></label>
                {add.outcome()}
                {add.button("Add this rule", "primary", Ok(()))}
            </ActionForm>
        </section>
        {(!examples.is_empty()).then(|| view! { <MessageTable messages=examples with_class=true /> })}
    }
    .into_any()
}
