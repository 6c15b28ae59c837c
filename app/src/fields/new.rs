//! A field is drafted in the URL, and is taught from its preview.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, FieldChange, FieldPreview, FieldRole, FormReply, Problem, ResultingClass,
    Subject, count, number,
};
use nixie_engine::Engine;

use super::path::{self, Step};
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    request::caller,
    ui::*,
};

const LIST: &str = "/settings?tab=fields";

#[server(prefix = "/forms", endpoint = "add-field")]
async fn add_field(
    queue: String,
    role: FieldRole,
    pointer: String,
    #[server(default)] unmask: bool,
) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let field = FieldChange {
        queue,
        role,
        pointer,
        unmask,
    };
    engine.teaching().add(&actor, &field).await?;
    Ok(FormReply::GoTo(LIST.into()))
}

/// A message's page gives the steps that it is `at`, and this page's own form a `pointer`.
fn drafted() -> FieldChange {
    let role = query_as("role").unwrap_or(FieldRole::BusinessKey);
    let picked = || {
        let steps: Vec<Step> = serde_json::from_str(&query("at")?).ok()?;
        Some(path::pointer(&Vec::from_iter(&steps), role))
    };
    FieldChange {
        queue: query("queue").unwrap_or_default(),
        role,
        pointer: query("pointer").or_else(picked).unwrap_or_default(),
        unmask: false,
    }
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    engine
        .database()
        .authorize(&actor, Action::TeachFields, &Subject::Queues)
        .await?;
    let field = drafted();
    let queue = engine.queues().get(&actor, &field.queue).await?.name;
    let preview = match field.pointer.is_empty() {
        true => view! {
            <Empty title="Nothing to preview yet">
                "Give a field's pointer, or pick the field on a message's page."
            </Empty>
        }
        .into_any(),
        false => match engine.teaching().preview(&actor, &field).await {
            Ok(preview) => outcome(&field, preview),
            Err(error) => notice("bad", Problem::from(error).to_string()),
        },
    };
    let roles = FieldRole::ALL.iter().map(|role| (*role, role.choice()));
    let roles = options(roles, Some(field.role.into()));
    let trail = crumbs([
        (&queue, link_to_queue("/", &queue)),
        ("Fields", LIST.into()),
    ]);
    let (queue, pointer) = (hidden("queue", &queue), field.pointer);
    screen(
        "Teach a field",
        view! {
            {trail}
            <Heading
                title="Teach a field"
                about="It holds for every message of the queue, stored or still to come. In a pointer, * stands for any key or list position."
            />
            <div class="columns even">
                <form class="card asks" action="/fields/new" autocomplete="off">
                    {queue}
                    <label>
                        "Field"
                        <input name="pointer" value=pointer placeholder="/order/id" required />
                    </label>
                    <label>"What it is" <select name="role">{roles}</select></label>
                    {submit("Preview", "", &Ok(()))}
                </form>
                <div class="result">{preview}</div>
            </div>
        },
    )
}

fn effect(role: FieldRole) -> &'static str {
    match role {
        FieldRole::BusinessKey => {
            "Its value would name each message in lists, and be what search, key lists and erasure go by."
        }
        FieldRole::Mask => {
            "Its values would be hidden, also where an error or a note repeats them. Search would not find them, and saved searches and unsent request forms would be deleted."
        }
        FieldRole::Error => {
            "Messages would be grouped by it, ahead of any other error. A replay sends what it did before."
        }
        FieldRole::Kind => {
            "Messages with no known error would be grouped by it. A replay sends what it did before."
        }
    }
}

fn outcome(field: &FieldChange, preview: FieldPreview) -> AnyView {
    let FieldPreview {
        tried,
        total,
        found,
        masked,
        examples,
        moved,
        class_count,
        classes,
        warning,
        ..
    } = preview;
    let stored = count(total, "stored message");
    let heading = match tried < total {
        true => format!(
            "It is in {} of the newest {} of {stored}",
            number(found),
            number(tried)
        ),
        false => format!("It is in {} of {stored}", number(found)),
    };
    let masked = (masked > 0).then(|| {
        let words = format!(
            "It is masked in {}, and stays so.",
            count(masked, "message")
        );
        notice("warn", words)
    });
    let moving = (field.role != FieldRole::BusinessKey).then(|| {
        let words = match (moved, class_count) {
            (0, _) => "No message would change class.".to_owned(),
            (_, 1) => format!("{} would move into 1 class.", count(moved, "message")),
            _ => format!(
                "{} would move into {} classes.",
                count(moved, "message"),
                number(class_count)
            ),
        };
        view! { <p>{words}</p> }.into_any()
    });
    let consent = warning.map(|words| {
        let warning = notice("warn", words);
        view! {
            {warning}
            <label class="tick">
                <input type="checkbox" name="unmask" value="true" required />
                "Show these values: they are no secret"
            </label>
        }
        .into_any()
    });
    let confirm = submit(field.role.choice(), "primary", &Ok(()));
    let draft = vec![
        hidden("queue", &field.queue),
        hidden("role", field.role),
        hidden("pointer", &field.pointer),
    ];
    let (effect, examples, classes) = (
        effect(field.role),
        example_table(field.role, examples),
        class_table(classes),
    );
    view! {
        <section class="card" aria-label="Preview">
            <h2>{heading}</h2>
            <p class="quiet">{effect}</p>
            {masked} {moving}
            <Form to=AddField::PATH>{draft} {consent} {confirm}</Form>
        </section>
        {examples}
        {classes}
    }
    .into_any()
}

fn example_table(role: FieldRole, examples: Vec<String>) -> Option<AnyView> {
    let title = match role {
        FieldRole::Mask => "Among what would be hidden",
        _ => "Examples",
    };
    let row = |value: String| view! { <tr><td><code class="clipped">{value}</code></td></tr> };
    (!examples.is_empty()).then(|| table(&[(title, "")], examples.into_iter().map(row)))
}

fn class_table(classes: Vec<ResultingClass>) -> Option<AnyView> {
    let row = |ResultingClass { title, messages }: ResultingClass| {
        view! { <tr><td>{title}</td><td class="figure">{number(messages)}</td></tr> }
    };
    let columns = [("Class", ""), ("Would gain", "figure")];
    (!classes.is_empty()).then(|| table(&columns, classes.into_iter().map(row)))
}
