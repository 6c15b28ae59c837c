//! Merges that Nixie suggests, the hints that lead to them, and undoing one that was accepted.

use leptos::prelude::*;
use nixie_domain::{
    Action, Actor, ChosenSuggestion, Class, FormReply, MAX_PAGE_SIZE, Paging, Rule, SuggestedClass,
    SuggestedMerge, count, number,
};
use nixie_engine::Engine;

use super::list::RemoveRule;
use crate::{
    classes::title_of,
    error::PageResult,
    frame::{Screen, screen},
    request::caller,
    ui::*,
};

const VALUES_SHOWN: usize = 12;
const VALUES_FOLDED: usize = 200;

#[server(prefix = "/forms", endpoint = "accept-suggestion")]
async fn accept_suggestion(queue: String, id: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let chosen = ChosenSuggestion { queue, id };
    engine.suggestions().accept(&actor, &chosen).await?;
    Ok(FormReply::Done)
}

#[server(prefix = "/forms", endpoint = "dismiss-suggestion")]
async fn dismiss_suggestion(queue: String, id: String) -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    let chosen = ChosenSuggestion { queue, id };
    engine.suggestions().dismiss(&actor, &chosen).await?;
    Ok(FormReply::Done)
}

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let queue = query("queue");
    let merges = engine
        .suggestions()
        .list(&actor, queue.as_deref(), &paging(20))
        .await?;
    let mut accepted = engine
        .rules()
        .list(&actor, queue.as_deref(), &Paging::new(MAX_PAGE_SIZE, None))
        .await?
        .items;
    accepted.retain(|rule| rule.when.len() == 1 && rule.when[0].has_slot());

    let cards = match merges.items.is_empty() {
        true => view! {
            <Empty title="Nothing to merge">
                "A merge is suggested when classes differ only in a name, a host or other data."
            </Empty>
        }
        .into_any(),
        false => (merges.items.into_iter())
            .map(|merge| card(&actor, merge))
            .collect_view()
            .into_any(),
    };
    let accepted = (!accepted.is_empty()).then(|| {
        let rows = accepted
            .into_iter()
            .rev()
            .map(|rule| accepted_row(&actor, rule));
        table(&[("Accepted", ""), ("Action", "figure")], rows)
    });
    let (inbox, next) = (link("/", &[("queue", queue)]), merges.next);
    screen(
        "Suggested merges",
        view! {
            {crumbs([("Inbox", inbox)])}
            <Heading
                title="Suggested merges"
                about="Each pattern's classes differ in one slot. Accepting it makes a rule that also takes later values, and can be undone."
            />
            <div class="stack">{cards}</div>
            <Pager next=next />
            {accepted}
        },
    )
}

fn card(actor: &Actor, merge: SuggestedMerge) -> AnyView {
    let SuggestedMerge {
        id,
        queue,
        pattern,
        messages,
        classes,
    } = merge;
    let allowed = actor.within(&queue).may(Action::ManageRules);
    let total = classes.len();
    let size = format!(
        "{} in {} classes of {queue}",
        count(messages, "message"),
        number(total as i64)
    );
    let mut values = classes.into_iter().map(value);
    let shown = Vec::from_iter(values.by_ref().take(VALUES_SHOWN));
    let folded = Vec::from_iter(values.take(VALUES_FOLDED));
    let unlisted = total - shown.len() - folded.len();
    let unlisted = (unlisted > 0)
        .then(|| view! { <span>{format!("and {} more", number(unlisted as i64))}</span> });
    let more = (!folded.is_empty()).then(|| view! {
        <details><summary>"More values"</summary><div class="meta">{folded} {unlisted}</div></details>
    });
    let (anchor, title) = (format!("suggestion-{id}"), title_of(&pattern));
    let accept = (
        hidden("queue", &queue),
        hidden("id", &id),
        submit("Merge these classes", "primary", &allowed),
    );
    let dismiss = (
        hidden("queue", &queue),
        hidden("id", &id),
        small_submit("Dismiss for good", &allowed),
    );
    view! {
        <section class="card" id=anchor aria-label=pattern>
            <h2>{title}</h2>
            <p class="quiet">{size}</p>
            <div class="meta">{shown}</div>
            {more}
            <div class="split">
                <Form to=AcceptSuggestion::PATH>{accept}</Form>
                <Form to=DismissSuggestion::PATH>{dismiss}</Form>
            </div>
        </section>
    }
    .into_any()
}

fn value(class: SuggestedClass) -> AnyView {
    let (href, messages) = (format!("/classes/{}", class.class), number(class.messages));
    let words = if class.value.is_empty() {
        "(nothing)".to_owned()
    } else {
        class.value
    };
    view! { <span><a href=href>{words}</a> " × " {messages}</span> }.into_any()
}

fn accepted_row(actor: &Actor, rule: Rule) -> AnyView {
    let allowed = actor.within(&rule.queue).may(Action::ManageRules);
    let (anchor, title) = (format!("rule-{}", rule.id), title_of(&rule.title));
    let origin = (
        format!("In {}, by {}, ", rule.queue, rule.author),
        when(rule.created_at),
    );
    let undo = (hidden("id", rule.id), small_submit("Undo", &allowed));
    view! {
        <tr id=anchor>
            <td><div>{title}</div><div class="meta"><span>{origin}</span></div></td>
            <td class="figure"><Form to=RemoveRule::PATH>{undo}</Form></td>
        </tr>
    }
    .into_any()
}

pub async fn inbox_line(
    engine: &Engine,
    actor: &Actor,
    queue: Option<&str>,
) -> PageResult<Option<AnyView>> {
    let found = engine.suggestions().among_newest(actor, queue).await?;
    if found.merges.is_empty() {
        return Ok(None);
    }
    let merges = found.merges.len() as i64;
    let classes: usize = found.merges.iter().map(|merge| merge.classes.len()).sum();
    let effect = format!(
        " would make {}{} classes into {}.",
        if found.is_partial { "at least " } else { "" },
        number(classes as i64),
        number(merges)
    );
    let href = link("/suggestions", &[("queue", queue.map(String::from))]);
    let words = count(merges, "suggested merge");
    Ok(Some(
        view! { <p class="quiet"><a href=href>{words}</a>{effect}</p> }.into_any(),
    ))
}

pub async fn class_hint(
    engine: &Engine,
    actor: &Actor,
    class: &Class,
) -> PageResult<Option<AnyView>> {
    let pattern = engine.suggestions().pattern_of(actor, class).await?;
    Ok(pattern.map(|pattern| {
        let (href, title) = (link_to_queue("/suggestions", &class.queue), title_of(&pattern));
        view! { <p>"A " <a href=href>"suggested merge"</a> " would gather this class into " {title}</p> }.into_any()
    }))
}
