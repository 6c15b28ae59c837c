//! The lines that one call to a logger wrote. Outside Lambda, each of them arrives by itself.

use super::{
    entry::split_line, ids, layouts::CLOCK, level::Level, streams::Event, timestamp::TIME, traces,
    wording::is_about_handling,
};

/// Lines after this much are dropped. Stacks are cut far shorter before they are stored.
pub const MAX_ENTRY_BYTES: usize = 256 * 1024;
/// The lines of one entry are written together.
const MAX_PAUSE_MILLIS: u64 = 1000;

pub struct Lines {
    pub text: String,
    pub at: Option<i64>,
    pub stamp: String,
    /// Whether an unindented line can continue the entry, as it can after an exception's message or
    /// Python's frames.
    accepts_any_line: bool,
    is_python: bool,
    is_after_indented_line: bool,
    /// Then the times are the logger's and not an export's, so each one starts an entry.
    has_unstamped_lines: bool,
    /// It came as a JSON object, or with all its lines at once.
    is_whole: bool,
}

impl Lines {
    pub fn new(
        Event {
            text, at, stamp, ..
        }: Event,
    ) -> Self {
        let mut lines = Self {
            text: text.into(),
            at,
            stamp: stamp.into(),
            accepts_any_line: false,
            is_python: false,
            is_after_indented_line: false,
            has_unstamped_lines: false,
            is_whole: text.contains('\n') || text.starts_with('{') && text.ends_with('}'),
        };
        lines.track_trace(text);
        lines
    }

    /// Adds the event if it belongs to this entry.
    pub fn try_append(
        &mut self,
        Event {
            text, at, stamp, ..
        }: Event,
    ) -> bool {
        let pause = self.at.zip(at).map_or(0, |(start, at)| start.abs_diff(at));
        let belongs = !self.is_whole
            && pause <= MAX_PAUSE_MILLIS
            && (stamp.is_empty() || !self.has_unstamped_lines)
            && self.is_continued_by(split_line(text).0);
        if belongs && self.text.len() + text.len() < MAX_ENTRY_BYTES {
            self.text.extend(["\n", text]);
            self.has_unstamped_lines |= stamp.is_empty() && !text.is_empty();
            self.track_trace(text);
        }
        belongs
    }

    fn is_continued_by(&self, line: &str) -> bool {
        let marker = pattern!(
            r#"^(?:[ \t}\]╭│╰]|$|"\}|> File |[Cc]aused by:|Traceback \(most|The above exception|During handling of|Stack trace:|#[0-9]+ |Next |\[(?:stacktrace|previous exception)\]|(?:[A-Z][[:word:]]*\.)+[A-Z][[:word:]]*: )"#
        );
        let padded_level = pattern!("^ +(?:DEBUG|INFO|WARN|WARNING|ERROR) ");
        let ends_traceback = self.is_python
            && self.is_after_indented_line
            && pattern!(r"^[[:word:].]*[A-Z][a-z][[:word:]]*: ").is_match(line);
        if ends_traceback || traces::is_ruby_frame(line) {
            return true;
        }
        if marker.is_match(line) || traces::is_heading(line) {
            return !padded_level.is_match(line) && !self.is_about_another_message(line);
        }
        self.accepts_any_line && !is_start(line)
    }

    /// As `Error: could not handle message ID` is, though it begins as a trace does.
    fn is_about_another_message(&self, line: &str) -> bool {
        let is_heading = line.starts_with(|char: char| char.is_ascii_uppercase())
            && !line.starts_with("Caused by")
            && !self.is_python;
        let mention = is_heading.then(|| ids::subject(line)).flatten();
        mention.is_some_and(|mention| {
            is_about_handling(&line[..mention.span.end])
                && !split_line(&self.text).0.contains(&mention.ids[0])
        })
    }

    fn track_trace(&mut self, text: &str) {
        for line in text.lines() {
            self.is_after_indented_line = line.starts_with(' ');
            if line.starts_with(traces::PYTHON_OPENING) {
                (self.is_python, self.accepts_any_line) = (true, true);
            } else if traces::is_frame(line) {
                self.accepts_any_line = self.is_python;
            } else if traces::is_heading(line.trim_start_matches("Caused by: "))
                || line.starts_with("[ERROR] ")
                || line.contains("] raised unexpected: ")
            {
                self.accepts_any_line = true;
            }
        }
    }
}

fn is_start(line: &str) -> bool {
    let start = pattern!(format!(
        r#"^\[?(?:{TIME}|{CLOCK})|^\{{"|^\{{$| \{{$|RequestId: |^INIT_|^(?:time|ts|timestamp|level|event|msg)="#
    ));
    start.is_match(line) || Level::in_line(line).is_some() || ids::subject(line).is_some()
}
