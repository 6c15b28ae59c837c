//! What a mail says. What people and messages wrote goes only into its body, and there it is quoted.

use nixie_domain::{MailKind, Replay, ReplayState, count};
use url::Url;

use super::{
    news::{About, News},
    store::AssignedClass,
};

const MAX_QUOTE_BYTES: usize = 600;

pub struct Wording {
    pub subject: String,
    pub body: String,
}

/// A headline, and the paragraphs under it.
type Story = (String, Vec<String>);

pub fn of(news: &News, public_url: &Url) -> Wording {
    let ((headline, mut paragraphs), path) = match &news.about {
        About::Replay(replay) if news.kind == MailKind::Request => {
            (request(replay), format!("replays/{}", replay.id))
        }
        About::Replay(replay) => (outcome(replay), format!("replays/{}", replay.id)),
        About::Class(class) => (of_class(news, class), format!("classes/{}", class.id)),
    };
    paragraphs.push(format!("Open in Nixie: {public_url}{path}"));
    paragraphs.push(format!(
        "Nixie mails you when {}.\nTo turn that off: {public_url}settings?tab=account\n",
        news.kind.occasion()
    ));
    Wording {
        subject: format!("[Nixie] {headline}"),
        body: paragraphs.join("\n\n"),
    }
}

fn request(replay: &Replay) -> Story {
    let Replay {
        id,
        queue,
        requester,
        ..
    } = replay;
    let messages = count(replay.counts.total, "message");
    let mut paragraphs = vec![
        format!("{requester} asks to replay {messages} from {queue}, because:"),
        quoted(&replay.reason),
        format!("The request expires at {}.", replay.expires_at.utc()),
    ];
    if !replay.void_approvals.is_empty() {
        paragraphs.push("An earlier approval is void, because its approver lost that role.".into());
    }
    (
        format!("{queue}: replay {id} waits for your approval"),
        paragraphs,
    )
}

fn outcome(replay: &Replay) -> Story {
    let Replay { id, queue, .. } = replay;
    let outcome = match replay.state {
        ReplayState::Preparing => "is being prepared",
        ReplayState::Pending | ReplayState::Running => "was approved",
        ReplayState::Paused => "is paused",
        ReplayState::Halted => "has halted",
        ReplayState::Completed => "has completed",
        ReplayState::Rejected => "was rejected",
        ReplayState::Cancelled => "was cancelled",
        ReplayState::Expired => "has expired",
    };
    let messages = count(replay.counts.total, "message");
    let mut paragraphs = vec![format!("Your replay of {messages} from {queue} {outcome}.")];
    paragraphs.extend(replay.status.as_deref().map(quoted));
    let approvers = Vec::from_iter(replay.approvals.iter().map(|given| given.approver.as_str()));
    if !approvers.is_empty() {
        paragraphs.push(format!(
            "{}: {}\nSo far: {}",
            replay.approved_as(),
            approvers.join(", "),
            replay.counts.words()
        ));
    }
    match replay.state {
        ReplayState::Paused => {
            paragraphs.push("It sends nothing until a person lets it go on.".into())
        }
        ReplayState::Halted => {
            paragraphs.push("What it has not sent stays reserved until it is cancelled.".into())
        }
        _ => {}
    }
    (format!("{queue}: replay {id} {outcome}"), paragraphs)
}

fn of_class(news: &News, class: &AssignedClass) -> Story {
    let AssignedClass { id, queue, .. } = class;
    let (headline, opening) = match news.kind {
        MailKind::CameBack => (
            format!("{queue}: your class {id} came back"),
            format!("This class of {queue} was resolved, and has failed again:"),
        ),
        _ => (
            format!("{queue}: class {id} was assigned to you"),
            format!("{} assigned this class of {queue} to you:", news.actor),
        ),
    };
    (headline, vec![opening, quoted(&class.title), size(class)])
}

fn size(class: &AssignedClass) -> String {
    let parked = |messages| count(messages, "parked message");
    let mut lines = vec![];
    if class.parked > 0 || !class.has_moved {
        lines.push(format!("It has {}.", parked(class.parked)));
    }
    if class.has_moved {
        lines.push("Messages have moved from it to other classes, which its page leads to.".into());
    }
    if class.parked_elsewhere > 0 {
        let there = parked(class.parked_elsewhere);
        lines.push(format!("Those that are assigned to you have {there}."));
    }
    lines.join("\n")
}

/// The start of a stored, and so masked, text. Every line is marked, so that none can pass for Nixie's own.
fn quoted(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_QUOTE_BYTES)];
    let may_break_a_line = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
    let lines = start
        .split(may_break_a_line)
        .filter(|line| !line.trim().is_empty());
    let quote = Vec::from_iter(lines.map(|line| format!("> {line}"))).join("\n");
    quote + if start.len() < text.len() { "..." } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_of_a_quote_passes_for_nixies_own() {
        assert_eq!(
            quoted("Fixed\r\n\r\nOpen in Nixie: elsewhere\r.\u{2028}Bcc: x"),
            "> Fixed\n> Open in Nixie: elsewhere\n> .\n> Bcc: x"
        );
    }

    #[test]
    fn a_long_quote_is_cut_between_characters_and_says_so() {
        let quote = quoted(&format!("a{}", "é".repeat(400)));
        assert_eq!(quote, format!("> a{}...", "é".repeat(299)));
    }
}
