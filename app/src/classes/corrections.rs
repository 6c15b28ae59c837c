//! Correcting a class: overruling whether it is transient or permanent, and merging it into another.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Class, ClassFilter, ClassId, ClassOrder, FormReply, Paging};
use nixie_engine::Engine;

use crate::{error::PageResult, request::caller, rules::suggestions, ui::*};

#[server(prefix = "/forms", endpoint = "overrule")]
async fn overrule(class: ClassId, nature: String, reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let permanent = (nature != "guess").then_some(nature == "permanent");
    engine
        .triage()
        .overrule(&actor, class, permanent, &reason)
        .await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "merge")]
async fn merge(class: ClassId, into: ClassId, reason: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.merges().merge(&actor, class, into, &reason).await?;
    Ok(FormReply::GoTo(format!("/classes/{into}")))
}

#[server(prefix = "/forms", endpoint = "unmerge")]
async fn unmerge(class: ClassId) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.merges().unmerge(&actor, class, "").await?;
    Ok(FormReply::Done)
}

pub async fn cards(engine: &Engine, actor: &Actor, class: &Class) -> PageResult<AnyView> {
    let largest = ClassFilter {
        queue: Some(class.queue.clone()),
        order: Some(ClassOrder::Largest),
        ..ClassFilter::default()
    };
    let merged = ClassFilter {
        merged_into: Some(class.id),
        ..ClassFilter::default()
    };
    let mut others = engine
        .triage()
        .classes(actor, &largest, &Paging::new(100, None))
        .await?
        .items;
    others.retain(|other| other.id != class.id);
    // Sorted by size, the choices would be reordered by a live refresh while someone picks one.
    others.sort_by_key(|other| other.id);
    let merged = engine
        .triage()
        .classes(actor, &merged, &Paging::new(100, None))
        .await?
        .items;
    let hint = suggestions::class_hint(engine, actor, class).await?;
    Ok((
        nature_card(actor, class),
        grouping_card(actor, class, others, merged, hint),
    )
        .into_any())
}

fn nature_card(actor: &Actor, class: &Class) -> AnyView {
    let (allowed, id) = (actor.may(Action::Overrule), class.id);
    let is_overruled = class
        .nature
        .as_ref()
        .is_some_and(|nature| nature.by.is_some());
    let opposite = class
        .nature
        .as_ref()
        .filter(|nature| nature.permanent)
        .map(|_| "transient");
    let choices = [("permanent", "Permanent"), ("transient", "Transient")]
        .into_iter()
        .chain(is_overruled.then_some(("guess", "Whatever Nixie guesses")));
    let current = match class.nature.clone() {
        Some(nature) => {
            let source = nature
                .by
                .as_ref()
                .map_or(", by Nixie's guess: ".into(), |by| format!(", says {by}: "));
            view! {
                <p><strong>{nature.word()}</strong> {source} {nature.reason}</p>
                <p class="quiet">{nature.advice}</p>
            }
            .into_any()
        }
        None => {
            view! { <p class="quiet">"Nixie cannot tell whether another try would succeed."</p> }
                .into_any()
        }
    };
    view! {
        <Card title="Transient or permanent">
            {current}
            <details>
                <summary>"Overrule…"</summary>
                <Form to=Overrule::PATH>
                    {hidden("class", id)}
                    <label>"These failures are" <select name="nature">{options(choices, opposite)}</select></label>
                    <TextBox label="How you know" name="reason" required=!is_overruled disabled=allowed.is_err() />
                    {submit("Overrule", "", &allowed)}
                </Form>
            </details>
        </Card>
    }
    .into_any()
}

/// `others` are the classes that it can be merged into, and `merged` those that were merged into it.
fn grouping_card(
    actor: &Actor,
    class: &Class,
    others: Vec<Class>,
    merged: Vec<Class>,
    hint: Option<AnyView>,
) -> AnyView {
    let (allowed, id, rules) = (
        actor.may(Action::Merge),
        class.id,
        link_to_queue("/rules", &class.queue),
    );
    let part = |part: Class| {
        view! {
            <div class="split">
                <span>"Includes " <a href=format!("/classes/{}", part.id)>{part.title}</a></span>
                {undo_form(actor, part.id)}
            </div>
        }
    };
    let merged = merged.into_iter().map(part).collect_view();
    let form = (!others.is_empty()).then(|| view! {
        <details>
            <summary>"Merge…"</summary>
            <Form to=Merge::PATH>
                {hidden("class", id)}
                <p class="quiet">
                    "Its messages go to the other class, as do later arrivals. Its notes and hold are shown there. This can be undone."
                </p>
                <label>
                    "Into"
                    <select name="into" required>
                        <option value="">"Choose a class"</option>
                        {options(others.into_iter().map(|other| (other.id, other.title)), None)}
                    </select>
                </label>
                <TextBox label="Why they are one" name="reason" disabled=allowed.is_err() />
                {submit("Merge this class", "", &allowed)}
            </Form>
        </details>
    });
    view! { <Card title="Grouping">{hint} {merged} {form} <a href=rules>"Split or gather by a rule"</a></Card> }.into_any()
}

pub fn merged_notice(actor: &Actor, id: ClassId, into: ClassId) -> AnyView {
    view! {
        <div class="notice split plain" role="status">
            <span>
                "This class was merged into "
                <a href=format!("/classes/{into}")>"another"</a>
                ", which now has its messages."
            </span>
            {undo_form(actor, id)}
        </div>
    }
    .into_any()
}

fn undo_form(actor: &Actor, id: ClassId) -> AnyView {
    let allowed = actor.may(Action::Merge);
    view! { <Form to=Unmerge::PATH>{hidden("class", id)} {small_submit("Undo merge", &allowed)}</Form> }.into_any()
}
