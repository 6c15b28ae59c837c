//! A rule is drafted in the URL, so that its preview can be shared, and is added from that preview.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, Condition, ConditionPreview, FormReply, NewRule, Part, Problem, RulePreview,
    Subject, conditions_in_words, count, number,
};
use nixie_engine::Engine;

use crate::{
    error::PageResult,
    frame::{Screen, screen},
    messages::list::subject,
    request::caller,
    ui::*,
};

/// How many conditions the form offers. The API accepts more.
const CONDITIONS: usize = 3;

#[server(prefix = "/forms", endpoint = "add-rule")]
async fn add_rule(rule: String, title: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let rule = engine
        .rules()
        .add(
            &actor,
            &NewRule {
                title,
                ..from_json(&rule)?
            },
        )
        .await?;
    Ok(FormReply::GoTo(link_to_queue("/rules", &rule.queue)))
}

/// A half-filled condition is kept, so that the preview names its fault and the form shows it again.
fn drafted() -> NewRule {
    let condition = |number: usize| {
        let on = query_as(&format!("on{number}")).unwrap_or(Part::Error);
        // The form hides the name of a condition on the error.
        let name = query(&format!("name{number}")).filter(|_| on != Part::Error);
        let matches = query(&format!("matches{number}"));
        (name.is_some() || matches.is_some()).then(|| Condition {
            on,
            name,
            matches: matches.unwrap_or_default(),
        })
    };
    NewRule {
        queue: query("queue").unwrap_or_default(),
        title: String::new(),
        when: (1..=CONDITIONS).filter_map(condition).collect(),
    }
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    engine
        .database()
        .authorize(&actor, Action::ManageRules, &Subject::Rules)
        .await?;
    let rule = drafted();
    let queue = engine.queues().get(&actor, &rule.queue).await?.name;
    let conditions = (1..=CONDITIONS)
        .map(|number| condition_fields(number, rule.when.get(number - 1).cloned()))
        .collect_view();
    // A fault in the draft is shown beside the form, and not in place of it.
    let preview = match rule.when.is_empty() {
        true => view! {
            <Empty title="Nothing to preview yet">
                "Give a condition, and see which messages it would move before anything changes."
            </Empty>
        }
        .into_any(),
        false => match engine.rules().preview(&actor, &rule).await {
            Ok(preview) => outcome(rule, preview),
            Err(error) => view! {
                <p class="notice bad" role="alert">{Problem::from(error).to_string()}</p>
            }
            .into_any(),
        },
    };
    screen(
        "Write a rule",
        view! {
            {crumbs([
                (&queue, link_to_queue("/", &queue)),
                ("Grouping rules", link_to_queue("/rules", &queue))
            ])}
            <Heading
                title="Write a rule"
                about="A message has to meet every condition. Letter case does not matter, * stands for any text or list position, and secrets stay masked. An error can be a class's title."
            />
            <div class="columns even">
                <form class="card asks" action="/rules/new" autocomplete="off">
                    {hidden("queue", queue)} {conditions} {submit("Preview", "", &Ok(()))}
                </form>
                <div class="result">{preview}</div>
            </div>
        },
    )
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
    let options = options(parts, Some(on.into()));

    view! {
        <div class="fields condition" role="group" aria-label=format!("Condition {number}")>
            <label>
                {if number == 1 { "When" } else { "And" }}
                <select name=format!("on{number}")>{options}</select>
            </label>
            <label class="named">
                "Named"
                <input
                    name=format!("name{number}")
                    value=name
                    placeholder="tenant, or /lines/*/sku"
                />
            </label>
            <label>
                "Matches"
                <input name=format!("matches{number}") value=matches required=number == 1 />
            </label>
        </div>
    }
    .into_any()
}

fn outcome(rule: NewRule, preview: RulePreview) -> AnyView {
    let RulePreview {
        tried,
        total,
        moved,
        classes,
        examples,
        conditions,
        hint,
    } = preview;
    let among = match tried < total {
        true => format!(
            "the newest {} of {}",
            number(tried),
            count(total, "stored message")
        ),
        false => count(total, "stored message"),
    };
    let example = |message| {
        view! {
            <tr>
                <td>
                    {subject(message, true)}<code class="clipped">{message.preview.clone()}</code>
                </td>
            </tr>
        }
    };
    let classes = classes.into_iter().map(|share| view! {
        <div>{number(share.messages)} " from " <a href=format!("/classes/{}", share.class)>{share.title}</a></div>
    });
    view! {
        <section class="card" aria-label="Preview">
            <h2>{format!("It would move {} of {among}", number(moved))}</h2>
            <p class="quiet">{format!("And every later message where {}.", conditions_in_words(&rule.when))}</p>
            {classes.collect_view()}
            {(moved == 0 && tried > 0).then(|| conditions.into_iter().map(condition_alone).collect_view())}
            {hint.map(|hint| view! { <p class="notice warn">{hint}</p> })}
            <Form to=AddRule::PATH>
                {hidden_json("rule", &rule)}
                <label>"Title of its class" <input name="title" required maxlength="200" /></label>
                {submit("Add this rule", "primary", &Ok(()))}
            </Form>
        </section>
        {(!examples.is_empty()).then(|| table(&[("Examples", "")], examples.iter().map(example)))}
    }
    .into_any()
}

fn condition_alone(preview: ConditionPreview) -> AnyView {
    let ConditionPreview {
        condition,
        met,
        hint,
    } = preview;
    view! {
        <div>
            <p>{format!("{} where {}.", count(met, "message"), condition.words())}</p>
            {hint.map(|hint| view! { <p class="notice warn">{hint}</p> })}
        </div>
    }
    .into_any()
}
