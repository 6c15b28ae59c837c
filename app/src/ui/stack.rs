//! A stack trace in which the consumer's own frames stand out, and runs of others are folded.

use leptos::prelude::*;

const LIBRARY_SIGNS: [&str; 17] = [
    "node_modules/",
    "node:",
    "/var/runtime/",
    "site-packages/",
    "/lib/python",
    "/vendor/",
    "/gems/",
    "/.cargo/",
    "/rustc/",
    "at java.",
    "at jdk.",
    "at sun.",
    "at org.springframework.",
    "at org.apache.",
    "at software.amazon.",
    "at System.",
    "at Microsoft.",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Line {
    Error,
    Own,
    Library,
}

pub fn stack(text: &str) -> AnyView {
    let lines = classify(text);
    let run = |run: &[(Line, &str)]| {
        let class = match run[0].0 {
            Line::Error => "cause",
            Line::Own => "own",
            Line::Library => "quiet",
        };
        let shown = run
            .iter()
            .map(|(_, text)| view! { <div class=class>{text.trim().to_owned()}</div> })
            .collect_view();
        match run {
            [(Line::Library, _), _, _, ..] => view! {
                <details>
                    <summary>{format!("{} lines in libraries", run.len())}</summary>{shown}
                </details>
            }
            .into_any(),
            _ => shown.into_any(),
        }
    };
    view! {
        <div class="tree trace" tabindex="0">
            {lines.chunk_by(|a, b| a.0 == b.0).map(run).collect_view()}
        </div>
    }
    .into_any()
}

fn classify(text: &str) -> Vec<(Line, &str)> {
    let (mut frame, mut frame_indent) = (Line::Error, usize::MAX);
    let lines = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| {
            let indent = line.len() - line.trim_start().len();
            // Python prints a frame's source under it, further in.
            if indent <= frame_indent || frame == Line::Error {
                frame_indent = indent;
                frame = match indent > 0 || line.starts_with(['#', '/']) || line.starts_with("at ")
                {
                    false => Line::Error,
                    true if LIBRARY_SIGNS.iter().any(|sign| line.contains(sign)) => Line::Library,
                    true => Line::Own,
                };
            }
            (frame, line)
        });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use super::{Line::*, *};

    #[test]
    fn frames_are_told_from_errors_and_libraries() {
        let kinds = |text| Vec::from_iter(classify(text).into_iter().map(|(kind, _)| kind));
        assert_eq!(
            kinds(
                "Error: x\n\tat com.shop.Tax.quote(Tax.java:4)\n\tat java.base/Thread.run\nCaused by: y"
            ),
            [Error, Own, Library, Error]
        );
        assert_eq!(
            kinds(
                "Traceback:\n  File \"/site-packages/a.py\"\n    call()\n  File \"/app/b.py\"\n    go()\nKeyError"
            ),
            [Error, Library, Library, Own, Own, Error]
        );
    }
}
