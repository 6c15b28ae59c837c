//! The messages that an entry is about. A job's id stands in for its message's, as an alias.

use std::ops::Range;

use regex::Captures;

use super::{
    entry::Entry,
    fields::Fields,
    traces::{indent, unless_placeholder},
    wording::{clause_end, is_about_handling},
};
use crate::{json::Json, text::is_uuid};

/// SQS's largest batch without a batching window is 10, and Spring names a batch whole.
const MAX_IDS: usize = 100;
const MAX_MENTIONS: usize = 16;
pub const UUID: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
/// The endings of field paths that hold an id, the most reliable first.
const MESSAGE_KEYS: [&str; 4] = ["sqsmessageid", "messageid", "msgid", "messageids"];
const JOB_KEYS: [&str; 4] = ["jid", "jobid", "jobjid", "jobuuid"];
/// Much else goes by these names, so they count only with a UUID.
const LOOSE_KEYS: [&str; 2] = ["taskid", "recordid"];

/// Where a text names one message, or a list of them.
pub struct Mention {
    /// Never empty.
    pub ids: Vec<String>,
    pub span: Range<usize>,
    pub is_job: bool,
}

pub fn find(entry: &Entry, fields: &Fields) -> Vec<String> {
    let mention = subject(&entry.message);
    let (of_message, of_job) = match mention {
        Some(mention) if mention.is_job => (None, Some(mention.ids)),
        other => (other, None),
    };
    if let Some(ids) = under(&MESSAGE_KEYS, fields) {
        // A thread's context can be left over from the message before.
        let is_contradicted = of_message.is_some_and(|mention| {
            is_uuid(&mention.ids[0])
                && !ids.contains(&mention.ids[0])
                && is_about_handling(&entry.message[..mention.span.end])
                && fields.get(&MESSAGE_KEYS[..1]).is_none()
        });
        return if is_contradicted { Vec::new() } else { ids };
    }
    of_message
        .map(|mention| mention.ids)
        .or_else(|| in_inspected_object(entry))
        .or_else(|| of_only_record(fields))
        .or_else(|| job_in(fields))
        .or(of_job)
        .unwrap_or_default()
}

/// The mention that a line is about. `None` also if it has several, and nothing tells which.
pub fn subject(line: &str) -> Option<Mention> {
    let mut mentions = mentions(line);
    // What follows the label is the error's text, which can name any message.
    if let Some(end) = clause_end(line, mentions.first()?.span.end) {
        mentions.retain(|mention| mention.span.start < end.start);
    }
    if mentions.iter().any(|mention| !mention.is_job) {
        mentions.retain(|mention| !mention.is_job);
    }
    mentions.dedup_by(|later, earlier| later.ids == earlier.ids);
    if mentions.len() > 1 {
        let related = pattern!(r"(?i-u)\b(?:of|with|than|by|as|from|original)[ _]?$");
        mentions.retain(|mention| !related.is_match(&line[..mention.span.start]));
    }
    mentions.pop().filter(|_| mentions.is_empty())
}

/// An id after its key, UUIDs after a word for a message or its progress, or a Celery task.
fn mentions(line: &str) -> Vec<Mention> {
    let mention = pattern!({
        let more = format!(r#"(?:["']?(?:[;,] ?| and )["']?{UUID})*"#);
        let keyed = format!(
            r#"(?i-u:(?<key>(?:message|msg|job)(?:[_. -]| with )?ids?|\bjid))\\?["']?(?<sign> ?(?:=>|[:=]) ?| )[\\"'\[]{{0,2}}(?<value>[A-Za-z0-9][A-Za-z0-9_-]*{more})"#
        );
        let worded = format!(
            r#"(?i-u:(?<word>messages?|msg|records?|job|task|process(?:ing|ed)?|(?:handl|consum)(?:e|ing|ed)|received|working on|up on|^(?:start(?:ed|ing)?|begin|finished|completed|done|end|failed(?: on| for)?))(?:[. ](?:with|[(\[]?id|failed for|failed))*)[:=]? ?["'\[(<#]{{0,2}}(?<list>{UUID}{more})"#
        );
        format!(r"{keyed}|{worded}|Task [^ \[]+\[(?<task>[^ \]]+)\]")
    });
    let another = pattern!(
        r"(?i-u)(?:(?:duplicate|retry|copy|instead) of|(?:conflict|collid|clash)\w* with|(?:depend|wait)\w* (?:on|for)|(?:blocked|superseded|caused) by|same as|reply[ _]?to|parent|previous|earlier|related|correlation|causation|outgoing|publish\w*|\b(?:after|before|since|behind|next|last|other|send))[ _.-]?(?:sqs[ _]?)?$"
    );
    let found = mention.captures_iter(line).take(MAX_MENTIONS);
    found
        .filter_map(|parts| mention_of(&parts))
        .filter(|mention| !another.is_match(&line[..mention.span.start]))
        .collect()
}

fn mention_of(parts: &Captures) -> Option<Mention> {
    let part = |name: &str| parts.name(name).map(|part| part.as_str());
    let value = part("value").or(part("list")).or(part("task"))?;
    // In a sentence, what follows "message id" can be the next word.
    let is_prose = part("key").is_some_and(|key| key.contains(' ')) || part("sign") == Some(" ");
    if is_prose && !value.contains(|char: char| char.is_ascii_digit()) {
        return None;
    }
    let name = part("key").or(part("word")).unwrap_or("task");
    let is_job = name.starts_with(['j', 'J', 't', 'T']);
    let ids = ids_in(value);
    let span = parts.get(0)?.range();
    (!ids.is_empty()).then_some(Mention { ids, span, is_job })
}

/// One id of any form, or a list of UUIDs.
fn ids_in(value: &str) -> Vec<String> {
    let value = value.trim();
    if value.contains([',', ';', '[', ' ']) {
        let uuids = pattern!(UUID).find_iter(value).take(MAX_IDS);
        return uuids.map(|id| id.as_str().to_owned()).collect();
    }
    let id = unless_placeholder(value).filter(|id| !id.eq_ignore_ascii_case("unknown"));
    Vec::from_iter(id.map(String::from))
}

fn under(keys: &[&str], fields: &Fields) -> Option<Vec<String>> {
    let another = pattern!(
        "parent|previous|related|reply|correlat|causation|conflict|duplicate|next|last|outgoing|publish|response|result|^sent|processed|succe|complet|deleted"
    );
    let ending_in = |key: &&str| {
        let is_wanted = |path: &str| path.ends_with(*key) && !another.is_match(path);
        Some(fields.iter().find(|(path, _)| is_wanted(path))?.1)
    };
    let value = fields
        .get(keys)
        .or_else(|| keys.iter().find_map(ending_in))?;
    let is_id = |id: &Json| id.is_string() || is_number(id.raw());
    let values = std::iter::once(value).chain(value.items()).filter(is_id);
    let ids: Vec<_> = values
        .flat_map(|id| ids_in(&id.text()))
        .take(MAX_IDS)
        .collect();
    (!ids.is_empty()).then_some(ids)
}

fn job_in(fields: &Fields) -> Option<Vec<String>> {
    // A row of Laravel's `failed_jobs`.
    let row = || fields.get(&["exception"]).and(fields.text(&["uuid"]));
    let loose = || fields.text(&LOOSE_KEYS).filter(|id| is_uuid(id));
    under(&JOB_KEYS, fields)
        .filter(|ids| !is_number(&ids[0]))
        .or_else(|| Some(ids_in(&row().or_else(loose)?)))
}

/// A Lambda event that was logged whole.
fn of_only_record(fields: &Fields) -> Option<Vec<String>> {
    let mut records = fields.get(&["records", "eventrecords"])?.items();
    let only = records.next().filter(|_| records.next().is_none())?;
    under(&MESSAGE_KEYS, &Fields::of(only))
}

/// Node prints an object with a line for each property. The outermost id counts, if it is alone.
fn in_inspected_object(entry: &Entry) -> Option<Vec<String>> {
    if !entry.message.ends_with('{') {
        return None;
    }
    let is_id = |line: &&str| pattern!(r"^ +[[:word:]'.]*(?i-u:ids?)'?: ").is_match(line);
    let lines = entry.below().lines().filter(is_id).take(MAX_IDS);
    let mut named: Vec<_> = lines
        .filter_map(|line| Some((indent(line), subject(line)?.ids)))
        .collect();
    let outermost = named.iter().map(|(spaces, _)| *spaces).min()?;
    named.retain(|(spaces, _)| *spaces == outermost);
    named.dedup();
    Some(named.pop().filter(|_| named.is_empty())?.1)
}

fn is_number(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}
