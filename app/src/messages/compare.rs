//! Two messages side by side.

use std::time::Duration;

use leptos::prelude::*;
use nixie_domain::{Actor, MessageDetail, Problem, indent_json};
use nixie_engine::Engine;
use similar::{DiffOp, DiffTag, TextDiff};

use super::{contents::payload_of, list::subject};
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

const MAX_ROWS: usize = 1000;
const MAX_LINE_BYTES: usize = 2000;
/// Equal lines that are shown around a difference.
const CONTEXT: usize = 25;
const DIFF_TIMEOUT: Duration = Duration::from_millis(300);

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let not_two =
        |_| Problem::invalid("A comparison takes two messages. Go back, and tick exactly two.");
    let [left, right] = selection()?
        .messages
        .unwrap_or_default()
        .try_into()
        .map_err(not_two)?;
    let both = [
        engine.details().message(&actor, left).await?,
        engine.details().message(&actor, right).await?,
    ];
    let part = |title: &'static str, text: fn(&MessageDetail) -> String| {
        view! {
            <tbody>
                <tr><th colspan="2" scope="rowgroup">{title}</th></tr>
                {rows(&text(&both[0]), &text(&both[1]))}
            </tbody>
        }
    };
    let heads = both
        .each_ref()
        .map(|detail| view! { <th scope="col">{subject(&detail.message, true)}</th> });
    let problems = both.iter().filter_map(|detail| detail.problem.clone());
    let problems = Vec::from_iter(problems.map(|problem| notice("warn", problem)));
    screen(
        "Compare",
        view! {
            <Heading
                title="Two messages"
                about="Lines that differ are marked. Secrets stay masked, so they always look equal."
            />
            {problems}
            <table class="compare">
                <thead><tr>{heads}</tr></thead>
                {part("Failure", failure)}
                {part("Payload", body)}
                {part("Message attributes", attributes)}
            </table>
        },
    )
}

fn failure(MessageDetail { failure, .. }: &MessageDetail) -> String {
    let attempts = failure.attempts.map(|attempts| attempts.to_string());
    let facts = [
        ("Type", &failure.error_type),
        ("Error", &failure.error_text),
        ("Attempts", &attempts),
        ("Version", &failure.consumer_version),
        ("Origin", &failure.origin),
    ];
    let lines = facts
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)));
    Vec::from_iter(lines.chain(failure.stack.clone())).join("\n")
}

fn body(detail: &MessageDetail) -> String {
    let text = payload_of(&detail.contents);
    indent_json(text).unwrap_or_else(|| text.into())
}

fn attributes(detail: &MessageDetail) -> String {
    let lines = detail
        .contents
        .attributes
        .iter()
        .map(|attribute| format!("{}: {}", attribute.name, attribute.value));
    Vec::from_iter(lines).join("\n")
}

fn rows(left: &str, right: &str) -> Vec<AnyView> {
    let [left, right] = [left, right].map(|text| Vec::from_iter(text.lines()));
    let remark = |words: &'static str| {
        view! { <tr><td colspan="2" class="quiet">{words}</td></tr> }.into_any()
    };
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_slices(&left, &right);
    let pairs = |op: &DiffOp| {
        let (tag, old, new) = op.as_tag_tuple();
        let (old, new) = (&left[old], &right[new]);
        (0..old.len().max(new.len())).map(move |line| match tag {
            DiffTag::Equal => view! {
                <tr>
                    <td>{truncate(old[line], MAX_LINE_BYTES)}</td>
                    <td>{truncate(new[line], MAX_LINE_BYTES)}</td>
                </tr>
            }.into_any(),
            _ => view! {
                <tr>
                    <td>{old.get(line).map(|text| view! { <del class="bad">{truncate(text, MAX_LINE_BYTES)}</del> })}</td>
                    <td>{new.get(line).map(|text| view! { <ins class="good">{truncate(text, MAX_LINE_BYTES)}</ins> })}</td>
                </tr>
            }
            .into_any(),
        })
    };
    let groups = diff.grouped_ops(CONTEXT);
    let shown = groups.iter().flat_map(|group| {
        let gap =
            (group[0].old_range().start > 0).then(|| remark("Equal lines are left out here."));
        gap.into_iter().chain(group.iter().flat_map(pairs))
    });
    let mut rows: Vec<_> = shown.take(MAX_ROWS).collect();
    match rows.len() {
        0 => rows.push(remark(if left.is_empty() {
            "Neither has any."
        } else {
            "They are equal."
        })),
        MAX_ROWS => rows.push(remark(
            "The comparison stops after 1,000 lines. Export both to see the rest.",
        )),
        _ => {}
    }
    rows
}
