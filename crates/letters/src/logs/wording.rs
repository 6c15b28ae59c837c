//! What the words of an entry's message say, and where its clauses end.

use std::ops::Range;

const NEXT_STEP: &str = "(?:message )?(?:will (?:be )?retr|retrying|giving up|requeu|(?:add|mov|sen|return|leav)[a-z]+ (?:[a-z]+ )?(?:to|in) (?:the )?(?:dlq|dead|queue|batch))";
const ATTEMPT: &str = "(?:attempt|retry):? #?[0-9]+(?:(?:/| of )[0-9]+)?";

/// What an entry that holds no error says of the messages that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Started,
    Mentioned,
    /// Something was done with it, which may have been the last thing.
    Unclear,
    /// Its error may be in the next entry.
    Failed,
    Done,
}

pub fn progress(message: &str) -> Progress {
    let words = before_data(message);
    let done = pattern!(
        r"(?i-u)(?:\b|_)(?:succe|complet|finish|delet|acknowledg|skip|ignor|discard|(?:done|ok|end|ended|ack|acked|processed|handled|consumed|performed)\b)"
    );
    let started = pattern!(
        r"(?i-u)(?:\b|_)(?:start|begin|receiv|processing|handling|consuming|performing|working|running|executing|got\b|picked|fetched|dequeued|polled|pulled|invoked)"
    );
    let unclear = pattern!(r"(?i-u)[a-z]{3}ed\b|\b(?:sen[dt]|publish|enqueu|forward|produc|emit)");
    if done.is_match(words) {
        Progress::Done
    } else if mentions_failure(words) {
        Progress::Failed
    } else if started.is_match(words) {
        Progress::Started
    } else if unclear.is_match(words) {
        Progress::Unclear
    } else {
        Progress::Mentioned
    }
}

/// Whether it tells of work that began or ended, and of no failure.
pub fn is_routine(message: &str) -> bool {
    matches!(progress(message), Progress::Started | Progress::Done) && !mentions_failure(message)
}

pub fn mentions_failure(message: &str) -> bool {
    let bad = pattern!(
        r"(?i-u)fail|error|exception|could not|couldn't|cannot|can't|unable|gave up|giving up|raised|traceback|crash"
    );
    let good = pattern!(
        r"(?i-u)succe|recover|ignor|\b(?:no|0|without) (?:fail|err)|(?:fail|err)\w* ?[=:] ?(?:0|false|none|nil|null)\b"
    );
    let words = before_data(message);
    // To recover from a panic saves the process, and not the work.
    bad.is_match(words) && !good.is_match(words) || pattern!("(?i-u)panic").is_match(words)
}

/// Whether it says that the message was turned down, in words that an error's text can have too.
pub fn mentions_refusal(label: &str) -> bool {
    let refusal = pattern!(
        r"(?i-u)will (?:be )?retr|\breject(?:ed|ing)\b|\b(?:invalid|malformed|unprocessable|poison) (?:sqs )?(?:message|msg|record)"
    );
    refusal.is_match(label)
}

pub fn is_about_handling(words: &str) -> bool {
    pattern!("(?i-u)process|handl|consum").is_match(words)
}

/// Whether a clause says only that the work failed, which is true of every error.
pub fn is_label(clause: &str) -> bool {
    let work = pattern!(
        r"(?i-u)message|record|\bjob|\btask|batch|worker|listener|attempt|unexpected|caught|occurred|g[ai]v(?:e|ing) up"
    );
    let is_general = !clause.contains(' ') || is_about_handling(clause) || work.is_match(clause);
    is_general && mentions_failure(clause) || is_next_step(clause)
}

/// Whether its first clause says outright that the work failed, and does not just speak of a failure.
pub fn opens_with_label(message: &str) -> bool {
    let outright = pattern!(
        r"^\W*(?i-u:(?:error|exception|failed) (?:to|while|[a-z]+ing) |could not |unable to )|(?i-u: failed(?:$|[,.;])| raised expected$)"
    );
    mentions_failure(message) && {
        let clause = first_clause(message);
        let is_count = pattern!(" [0-9]+ failed").is_match(clause);
        outright.is_match(clause) && is_label(clause) && !is_count
    }
}

/// Whether a warning says that the work is over. A retry that does not name it may be of one call.
pub fn ends_work(message: &str) -> bool {
    let is_retry = pattern!("(?i-u)retr[yi]|attempt").is_match(message);
    let names_work = pattern!(r"(?i-u)message|record|\bjob|\btask").is_match(message);
    is_label(message) && (!is_retry || names_work || is_about_handling(message))
}

/// Whether it is about asking the queue for more, which is done between messages.
pub fn is_about_polling(message: &str) -> bool {
    let polling = pattern!(
        r"(?i-u)\bpoll(?:ing)?\b|\b(?:receiv(?:e|ing)|fetch(?:ing)?|waiting for) (?:new |sqs )?messages"
    );
    polling.is_match(message) && polling.is_match(first_clause(message))
}

/// Whether it is about what a consumer does with a message once the work has ended.
pub fn is_about_disposal(message: &str) -> bool {
    pattern!(r"(?i-u)visibility|dlq|dead[ _-]?letter|requeu|\bn?ack\b|\bdelet")
        .is_match(first_clause(message))
}

/// Whether a clause says what happens to the message now.
pub fn is_next_step(clause: &str) -> bool {
    pattern!(format!("(?i-u)^{NEXT_STEP}")).is_match(clause)
}

/// Whether a clause says only which try it was, or how long it took.
pub fn is_tally(clause: &str) -> bool {
    pattern!(format!("(?i-u)^(?:{ATTEMPT}|[0-9.]+ ?m?s)$")).is_match(clause)
}

/// An error's text without what a consumer adds to it, as in `no sku, will retry`.
pub fn without_remark(text: &str) -> &str {
    let remark = pattern!(format!(
        r"(?:(?:[,;.] | - )(?i-u:{NEXT_STEP}|{ATTEMPT})[^:]*| \((?i-u:{ATTEMPT})\))$"
    ));
    remark.find(text).map_or(text, |it| &text[..it.start()])
}

fn first_clause(message: &str) -> &str {
    clause_end(message, 0).map_or(message, |end| &message[..end.start])
}

/// The first mark at or after `from` that ends a clause, outside any brackets.
pub fn clause_end(line: &str, from: usize) -> Option<Range<usize>> {
    let marks = pattern!(
        r"[(\[{]|[)\]}]|: +| (?:--?|[–—→]|[-=]>|because(?: of)?|due to(?: an?)?|with (?:error|exception)) +| *[|\t] *"
    );
    let mut depth = 0_usize;
    for mark in marks.find_iter(line) {
        match mark.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ if depth == 0 && mark.start() >= from => return Some(mark.range()),
            _ => {}
        }
    }
    None
}

fn before_data(message: &str) -> &str {
    message.split('{').next().unwrap_or_default()
}
