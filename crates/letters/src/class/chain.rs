//! Finds the root cause in the ways that runtimes print a chain of exceptions.

use super::{frames, own_data, template};

/// The root cause's type and text, perhaps with its frames. `None` if `text` is no chain.
pub fn root(text: &str) -> Option<&str> {
    let printed = first_of_group(text)
        .or_else(|| root_first(text))
        .or_else(|| root_last(text));
    let root = inline_root(printed.unwrap_or(text)).or(printed)?.trim();
    (!root.is_empty()).then_some(root)
}

/// Python's `ExceptionGroup`, and the one-line form of .NET's `AggregateException`.
fn first_of_group(text: &str) -> Option<&str> {
    if let Some(members) = text
        .strip_prefix("One or more errors occurred. (")
        .filter(|_| !text.contains("--->"))
    {
        return members
            .split(") (")
            .next()
            .map(|first| first.strip_suffix(')').unwrap_or(first));
    }
    let members = verbose!(r"\+-\+-{16}\ 1\ -{16}").find(text)?;
    let mut lines = text[members.end()..]
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("| "));
    lines.find(|line| {
        !line.starts_with(' ')
            && !line.contains("Traceback (")
            && !line.starts_with("ExceptionGroup")
    })
}

/// Python and PHP print the root cause first.
fn root_first(text: &str) -> Option<&str> {
    let link = verbose!(
        r"\n (The\ above\ exception\ was\ the\ direct | During\ handling\ of\ the\ above .* | \r?\nNext\ )"
    );
    let lookup = verbose!(r"(?m) ^ KeyError: .* [0-9] | ^ StopIteration");
    let mut start = 0;
    for link in link.find_iter(text) {
        let exception = &text[start..link.start()];
        // Python code often looks an id up in a cache and does its real work in the `except`.
        if !link.as_str().starts_with("\nDuring") || !lookup.is_match(exception) {
            return Some(frames::from_traceback(exception));
        }
        start = link.end();
    }
    (start > 0).then(|| frames::from_traceback(&text[start..]))
}

/// Java, Node, Rust, .NET and Ruby print the root cause last.
fn root_last(text: &str) -> Option<&str> {
    // An indented `Caused by` in Java belongs to a suppressed exception.
    let link = verbose!(
        r"(^|\n|[!-~]\ \(?) [Cc]aused\ by: | \n\ *caused\ by: | \[cause\]: | nested\ exception\ is\ 
        | \ --->\ (\(Inner)?"
    );
    let last = link
        .find_iter(text)
        .take_while(|link| !link.as_str().ends_with("(Inner"))
        .last();
    let Some(last) = last else {
        let ruby = verbose!(r"\n [^\s:]+ : [0-9]+ :in\ [`'] [^'\n]* ':\ ");
        return ruby
            .find_iter(text)
            .last()
            .map(|root| &text[root.start()..]);
    };
    let root = &text[last.end()..];
    // Rust's anyhow numbers the causes under one heading.
    let numbered = verbose!(r"\n\ + [0-9]{1,2}:\ ");
    match numbered.find_iter(root).last() {
        Some(number) if root.starts_with('\n') => Some(&root[number.end()..]),
        _ => Some(root),
    }
}

/// A root cause that follows its wrappers on the same line, after a colon. Go's errors have no
/// type, so one only counts if it says what failed: `connection refused` alone could be any
/// service.
fn inline_root(text: &str) -> Option<&str> {
    let root = verbose!(
        r#"[:;]\ ( ([a-z][a-z0-9]*\.)+ [A-Z][A-Za-z0-9$]* (Exception|Error) (:\ |\r?$)
        | (pq|json|yaml|x509):\  | strconv\.[A-Za-z]+:\  | parsing\ time\ " | (Get|Post|Put|Patch|Delete)\ "http
        | ERROR:\ [a-z] | Error\ [0-9]{4}\ \( | operation\ error\ [A-Z] )"#
    );
    let first_line = text.trim_start().lines().next()?;
    let start = root.find_iter(first_line).last()?.start();
    Some(&text.trim_start()[start + 2..])
}

/// The service that the outer errors name, if the root cause is a failed call that does not name
/// it.
pub fn called_service(root: &str, chain: &str, data: &[String]) -> Option<String> {
    let failed_call = verbose!(
        r"(?i-u) time[d\ ]*out | connect | socket | closed | broken\ pipe | deadline | cancel | status | http
        | not\ known"
    );
    let service = verbose!(
        r"https?:// (?<url> [A-Za-z0-9.-]+ ) | host=' (?<pool> [^']+ ) | \b (?<name> [a-z]+ [-\ ]service ) \b
        | (\ to\ | \() (?<address> [a-z0-9][a-z0-9.-]+ : [0-9]{2,5} ) [\ )]"
    );
    if !failed_call.is_match(root) || root.contains("://") || root.contains("<ip>") {
        return None;
    }
    let mut lines = chain
        .lines()
        .filter(|line| !line.starts_with("    ") && !frames::is_frame(line));
    let found = lines.find_map(|line| service.captures(line))?;
    let name = found.iter().skip(1).flatten().find(|name| name.len() > 5)?;
    let name = match data.iter().any(|value| value == name.as_str()) {
        true => "<value>".into(),
        false => template(&own_data::mark(name.as_str(), data)),
    };
    (!root.contains(&name)).then_some(name)
}
