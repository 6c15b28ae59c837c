//! Reads an exception and its causes out of the text that a runtime prints for it.

mod frames;
mod php;
mod python;

pub use python::OPENING as PYTHON_OPENING;

use crate::Failure;

pub const MAX_CAUSES: usize = 4;
/// A type's name, qualified in any language's way, and what Node adds in brackets.
const TYPE: &str = r"([A-Za-z_$][A-Za-z0-9_$.\\+`<>]*)(?: \[([A-Za-z0-9_]+)\]| \([0-9A-Fa-fx]+\))?";

#[derive(Default)]
pub struct Exception {
    pub name: Option<String>,
    pub message: Option<String>,
}

impl Exception {
    /// From `Type: message`, a type alone or a message alone.
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let heading = pattern!(format!(r"^{TYPE}(?::[ \n]|:?$)")).captures(text);
        let message = &text[heading.as_ref().map_or(0, |heading| heading[0].len())..];
        let name = heading.map(|heading| {
            // In brackets is the error's `name` where that is not its class, or else a code.
            let own = heading.get(2).map(|name| name.as_str());
            let own = own.filter(|name| name.contains(char::is_lowercase));
            own.unwrap_or(&heading[1]).to_owned()
        });
        Self {
            name,
            message: (!message.is_empty()).then(|| message.into()),
        }
    }

    /// Adds a status or code that the message leaves out, since a 403 is not a 503.
    pub fn add_code(&mut self, code: &str) {
        match &mut self.message {
            Some(message) if message.contains(code) => {}
            Some(message) => *message += &format!(" (code {code})"),
            None => self.message = Some(code.into()),
        }
    }
}

/// The exception that `text` starts with and then its causes, or nothing if it has no frames.
pub fn chain(text: &str) -> Vec<Exception> {
    let readers = [python::chain, php::chain, php::monolog_chain, frames::chain];
    let chain = readers.iter().find_map(|read| read(text));
    chain.unwrap_or_default()
}

pub fn read(text: &str) -> Option<Failure> {
    failure(chain(text), Some(text))
}

/// The first trace that starts a line of `text`.
pub fn find(text: &str) -> Option<Failure> {
    let mut rest = text;
    loop {
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let is_above_frames = below.lines().next().is_some_and(is_frame);
        let is_python = line.starts_with(PYTHON_OPENING) || line.contains(python::GROUP_OPENING);
        if is_python || is_heading(line.trim_start()) || is_above_frames {
            let trace = dedent(rest.lines(), indent(line));
            let alone = || failure(vec![Exception::of(line)], None).filter(|_| !is_python);
            return read(&trace).or_else(alone);
        }
        rest = Some(below).filter(|below| !below.is_empty())?;
    }
}

/// Causes follow the message, as they do in a Java trace.
pub fn failure(chain: Vec<Exception>, stack: Option<&str>) -> Option<Failure> {
    let mut chain = chain.into_iter();
    let Exception { name, message } = chain.next()?;
    let causes =
        chain.map(|cause| Vec::from_iter(cause.name.into_iter().chain(cause.message)).join(": "));
    let causes = causes.filter(|cause| !cause.is_empty());
    let causes = causes.map(|cause| format!("Caused by: {cause}"));
    let lines: Vec<_> = message.into_iter().chain(causes.take(MAX_CAUSES)).collect();
    (name.is_some() || !lines.is_empty()).then(|| Failure {
        error_type: name,
        error_text: (!lines.is_empty()).then(|| lines.join("\n")),
        stack: stack.map(|stack| stack.trim_end().into()),
    })
}

/// `None` for what a logger prints in place of an error that is absent or that it cannot show.
pub fn unless_placeholder(text: &str) -> Option<&str> {
    let empty = pattern!(
        r"(?i-u)^\s*(?:|-|0|\{\}|\[object Object\]|undefined|null|<?nil>?|false|(?:NoneType: )?None)\s*$"
    );
    (!empty.is_match(text)).then_some(text)
}

/// Whether a line starts with what can only be the name of an exception.
pub fn is_heading(line: &str) -> bool {
    let heading = pattern!(
        r"^(?:[A-Za-z0-9_$.\\]*(?:Error|Exception)|(?:[a-z][a-z0-9_]*\.){2,}[A-Z][A-Za-z0-9_$]*)(?: \[[A-Za-z0-9_]+\]| \([0-9A-Fa-fx]+\))?(?::|$)"
    );
    heading.is_match(line)
}

/// A frame of JavaScript, Java or .NET.
pub fn is_frame(line: &str) -> bool {
    let content = line.trim_start();
    content.len() < line.len()
        && (content.starts_with("at ") || pattern!(r"^\.\.\. [0-9]+ ").is_match(content))
}

pub fn is_ruby_frame(line: &str) -> bool {
    pattern!(r"^\s*(?:from )?[^ ]+(?: \([0-9.]+\) [^ ]+)?:[0-9]+:in [`']").is_match(line)
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Takes up to `spaces` from the start of every line.
pub fn dedent<'a>(lines: impl IntoIterator<Item = &'a str>, spaces: usize) -> String {
    let lines = lines.into_iter();
    let lines: Vec<_> = lines
        .map(|line| &line[indent(line).min(spaces)..])
        .collect();
    lines.join("\n")
}
