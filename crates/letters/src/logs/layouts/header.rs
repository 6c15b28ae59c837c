//! What a text layout puts before the message, in any order: time, level, thread, logger and tags.

use regex::{Captures, Regex};

use crate::logs::{
    entry::{Layout, split_line},
    ids::{self, UUID},
    level::Level,
    timestamp::TIME,
    traces::{dedent, indent},
    wording::{is_routine, mentions_failure},
};

/// The field for a UUID in brackets or right after the level, which may be anything's.
pub const UNNAMED_ID: &str = "unnamedid";
/// A time of day, perhaps after a date as Go writes it.
pub const CLOCK: &str =
    r"(?:[0-9]{4}/[0-9]{2}/[0-9]{2} )?[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?|[AP]M)";
const THREAD: &str = r"MainThread|TID-[[:word:]]+|ThreadId\([0-9]+\)|[[:word:]#-]*(?i-u:thread|pool|exec|worker|consumer|listener|poller|container)[[:word:]#-]*[-_#][0-9]+";
const MAX_PARTS: usize = 32;
const MAX_PART_BYTES: usize = 512;
const MAX_FIELDS: usize = 64;

#[derive(Default)]
pub struct Header {
    pub layout: Option<Layout>,
    pub level: Option<Level>,
    pub time: String,
    pub fields: Vec<(String, String)>,
}

/// The header, which may be empty, and the text after it.
pub fn split(text: &str, may_have_level: bool) -> (Header, String) {
    let (line, below) = split_line(text);
    let (level, span) = Level::in_line(line).filter(|_| may_have_level).unzip();
    let end = end_of_header(line, span.as_ref().map(|span| span.end));
    if end == 0 {
        return (Header::default(), text.into());
    }
    // One word stands for every level, so that the patterns can tell what is beside it.
    let mut header = match span {
        Some(span) => format!("{}LEVEL{}", &line[..span.start], &line[span.end..end]),
        None => line[..end].to_owned(),
    };
    let mut rest = text[end..].to_owned();
    if end == line.len() {
        // .NET puts its scopes and then the message below, indented.
        let is_scope = |line: &&str| line.trim_start().starts_with("=> ");
        header.extend(below.lines().take_while(is_scope));
        let spaces = below.lines().next().map_or(0, indent);
        rest = dedent(below.lines().skip_while(is_scope), spaces);
    }

    let time = pattern!(format!("{TIME}|{CLOCK}")).find(&header);
    let is_lambda = pattern!(format!(r"{UUID}\t")).is_match(&header);
    let layout = match is_lambda {
        true => Some(Layout::Lambda),
        false => (level.is_some() || time.is_some()).then_some(Layout::Text),
    };
    let decoded = Header {
        layout,
        level,
        time: time.map_or("", |time| time.as_str()).into(),
        fields: fields(&header),
    };
    (decoded, rest)
}

fn end_of_header(line: &str, end_of_level: Option<usize>) -> usize {
    let mut end = end_of_level.unwrap_or(0);
    // Sidekiq 8 writes its context after the level, with the whole job if that has failed.
    let sidekiq = pattern!(
        r#"^[A-Z]+ +[^ ]+ pid=[0-9]+ tid=[[:word:]]+(?: (?:jid|class|context)=(?:"(?:[^"\\]|\\.)*"|[^"])*?)?: "#
    );
    if let Some(header) = sidekiq.find(line) {
        return header.end().max(end);
    }
    if line[..end].matches('[').count() > line[..end].matches(']').count() {
        end += line[end..].find(']').map_or(0, |at| at + 1);
    }
    for _ in 0..MAX_PARTS {
        let (before, rest) = (line[..end].trim_end(), &line[end..]);
        let rest = &rest[..rest.floor_char_boundary(MAX_PART_BYTES)];
        // A colon ends the names, except after one of `tracing`'s spans.
        let may_be_name =
            end_of_level.is_some() && (!before.ends_with(':') || before.ends_with("}:"));
        let name = may_be_name.then(|| name(rest)).flatten();
        match name.or_else(|| marked_part(rest)) {
            Some(part) => end += part.len(),
            None => break,
        }
    }
    end
}

/// A part that its form gives away.
fn marked_part(text: &str) -> Option<&str> {
    let parts = pattern!(any_at_start(&[
        r"([ \t:|]+|> )",
        r"(-{1,3})(?: |$)",
        &format!("({TIME}|{CLOCK})"),
        &format!(r"({UUID})[ \t:|]"),
        r"([0-9]+) +---",
        r#"(\[[^\]"{]*\]|\{\})"#,
        r#"(\([^)"]*\)|<[^> ]*>)[: ]"#,
        r"([[:word:]:]*\{[[:word:].]+=[^}]*\})",
        r"([[:word:]./-]+\.(?:go|py|rs|js|ts|java|cs|rb):[0-9]+):?[ \t]",
        r"([A-Z][[:word:].+]*\[[0-9]+\])(?:$|:| [A-Z=])",
    ]));
    captured(parts, text)
}

/// The name of a logger or a thread, which only what follows it tells from a word of the message.
fn name(text: &str) -> Option<&str> {
    let names = pattern!(any_at_start(&[
        r"(:[[:word:].]+:)[^ :]",
        &format!(r"((?:{THREAD})(?: \([[:word:]]+\))?) "),
        r#"([^ \t|="{]+)(?: +[-:](?: |$)|\t[^{]| *\|)"#,
        r"([[:word:]$]+(?:(?:\.|::)[[:word:]$]+)+)(?:: | +[A-Z\[]| +\{?[[:word:].]*[=}])",
        r"([a-z_][a-z0-9_]*): ",
    ]));
    let name = captured(names, text)?;
    let is_type_or_key = pattern!("(?:Error|Exception|(?i-u:id))$|^[A-Z][[:word:]]*::");
    let is_telling = pattern!("^[A-Za-z][a-z._]*$").is_match(name)
        && (mentions_failure(name) || is_routine(name));
    (!is_type_or_key.is_match(name) && !is_telling).then_some(name)
}

fn fields(header: &str) -> Vec<(String, String)> {
    let pair = pattern!(
        r#"([A-Za-z_][[:word:].-]*)=["']?([[:word:].:/-]*[[:word:]])|([[:word:].]*(?:Id|ID|_id)): ?([[:word:]-]+)"#
    );
    let named = |parts: Captures| {
        let (_, [key, value]) = parts.extract();
        (key.to_owned(), value.to_owned())
    };
    let pairs = pair.captures_iter(header).take(MAX_FIELDS);
    let mut fields: Vec<_> = pairs.map(named).collect();
    if let Some(mention) = ids::subject(header) {
        let key = if mention.is_job { "jobid" } else { "messageid" };
        fields.push((key.into(), mention.ids.join(",")));
    }

    let unnamed = pair.replace_all(header, " ");
    let known_by_place = [
        // Shoryuken's worker, queue and message.
        ("messageid", pattern!(format!("TID-[^ ]+ [^ ]+/({UUID}) "))),
        ("jobid", pattern!(r"\[ActiveJob\] \[[^\]]+\] \[([^\]]+)\]")),
        ("requestid", pattern!(format!("({UUID})"))),
        (
            UNNAMED_ID,
            pattern!(format!(r"\[({UUID})\]|LEVEL[ \t:]+({UUID})")),
        ),
        ("traceid", pattern!(r"[\[, ]([0-9a-f]{32})[\], -]")),
        ("pid", pattern!(r"([0-9]+) (?:---|TID-)|#([0-9]+)\]")),
    ];
    for (key, place) in known_by_place {
        let value = captured(place, &unnamed);
        fields.extend(value.map(|value| (key.to_owned(), value.to_owned())));
    }
    fields.extend(thread(&unnamed).map(|thread| ("thread".to_owned(), thread)));
    fields
}

/// All that looks like a thread's name or stands where one would. Too much can only cost a link.
fn thread(header: &str) -> Option<String> {
    let threads = pattern!(format!(
        r"(?:^| )\[ *([A-Za-z][^\]]*|[0-9]+)\] +(?:\[?LEVEL|[[:word:]$]*\.[[:word:].$]+)|\[ *(main)\]|({THREAD})"
    ));
    let names = threads.captures_iter(header).filter_map(|parts| {
        let name = parts.iter().skip(1).flatten().next()?.as_str();
        (!name.contains("LEVEL")).then_some(name)
    });
    Some(names.collect::<String>()).filter(|names| !names.is_empty())
}

fn any_at_start(patterns: &[&str]) -> String {
    format!("^(?:{})", patterns.join("|"))
}

/// The first group that took part in the match.
fn captured<'t>(pattern: &Regex, text: &'t str) -> Option<&'t str> {
    let parts = pattern.captures(text)?;
    let first = parts.iter().skip(1).flatten().next()?;
    Some(first.as_str())
}
