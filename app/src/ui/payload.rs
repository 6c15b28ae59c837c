//! A payload as a tree that folds. It is the indented text itself, so numbers keep their digits.

use leptos::prelude::*;
use nixie_domain::{indent_json, number};

/// These limits keep the page fast. The raw body still shows everything.
const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 2000;
const MAX_TEXT_BYTES: usize = 64 << 10;
/// Deeper levels do not fold.
const MAX_DEPTH: usize = 24;
/// A longer object or array starts folded.
const OPEN_LINES: usize = 60;

/// Text in full, in a box that scrolls.
pub fn verbatim(text: String) -> AnyView {
    view! { <pre tabindex="0"><code>{text}</code></pre> }.into_any()
}

/// Is given each line of the indented text in turn, and may put a control beside it.
pub type Control<'a> = &'a mut dyn FnMut(&str) -> Option<AnyView>;

pub fn payload(text: &str) -> AnyView {
    payload_with(text, &mut |_| None)
}

pub fn payload_with(text: &str, control: Control) -> AnyView {
    let Some(laid_out) = indent_json(text) else {
        return verbatim(truncate(text, MAX_TEXT_BYTES));
    };
    let mut lines = laid_out.lines().map(str::trim_start).take(MAX_LINES);
    let (tree, _) = branch(&mut lines, control, 0);
    let total = laid_out.lines().count();
    let rest = (total > MAX_LINES).then(|| {
        view! {
            <p class="quiet">
                {format!(
                    "These are the first {} of {} lines. The body as it arrived has them all.",
                    number(MAX_LINES as i64),
                    number(total as i64)
                )}
            </p>
        }
    });
    view! { <div class="tree" tabindex="0">{tree}</div> {rest} }.into_any()
}

pub fn truncate(text: &str, bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(bytes)) {
        (whole, "") => whole.into(),
        (start, rest) => format!("{start}… ({} more bytes)", number(rest.len() as i64)),
    }
}

/// The lines up to and including the one that closes this level, and how many they are.
fn branch(
    lines: &mut dyn Iterator<Item = &str>,
    control: Control,
    depth: usize,
) -> (Vec<AnyView>, usize) {
    let (mut views, mut size, mut unfolded) = (vec![], 0, 0);
    while let Some(text) = lines.next() {
        let (opens, closes) = (text.ends_with(['{', '[']), text.starts_with(['}', ']']));
        size += 1;
        let own = control(text);
        if opens && depth < MAX_DEPTH {
            let (inner, inner_size) = branch(lines, control, depth + 1);
            size += inner_size;
            // A summary is itself a button, and so can hold no control.
            views.extend(own);
            views.push(
                view! {
                    <details open=depth == 0 || OPEN_LINES.ge(&inner_size)>
                        <summary>{line(text)}</summary>{inner}
                    </details>
                }
                .into_any(),
            );
            continue;
        }
        views.push(match own {
            Some(own) => view! { <label>{own}{line(text)}</label> }.into_any(),
            None => view! { <div class:end=closes && unfolded == 0>{line(text)}</div> }.into_any(),
        });
        if closes && unfolded == 0 {
            break;
        }
        unfolded = unfolded + usize::from(opens) - usize::from(closes);
    }
    (views, size)
}

/// A line's key with its quotes and colon, which may be empty, and the rest.
pub fn split_key(text: &str) -> (&str, &str) {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let end = strings
        .next()
        .filter(Result::is_ok)
        .map_or(0, |_| strings.byte_offset());
    text.split_at(if text[end..].starts_with(": ") {
        end + 2
    } else {
        0
    })
}

fn line(text: &str) -> AnyView {
    let (key, value) = split_key(text);
    let kind = match value.chars().next() {
        _ if value.starts_with("\"[masked") => "masked",
        Some('"') => "string",
        Some('{' | '[' | '}' | ']') => "quiet",
        _ => "literal",
    };
    let key = (!key.is_empty()).then(|| truncate(key, MAX_LINE_BYTES));
    view! { {key} <span class=kind>{truncate(value, MAX_LINE_BYTES)}</span> }.into_any()
}
