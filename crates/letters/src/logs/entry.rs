//! The lines that one call to a logger wrote. Outside Lambda, each of them arrives by itself.

use super::{level::Level, loggers, timestamp::TIME, traces};

/// Lines after this much are dropped. Stacks are cut far shorter before they are stored.
pub const MAX_ENTRY_BYTES: usize = 256 * 1024;
/// The lines of one entry are written together.
const MAX_PAUSE_MILLIS: u64 = 1000;

pub struct Entry {
    pub text: String,
    pub at: Option<i64>,
    /// Whether an unindented line can continue the entry, as it can after an exception's message or
    /// Python's frames.
    accepts_any_line: bool,
    is_python: bool,
    /// It came as a JSON object, or with all its lines at once.
    is_whole: bool,
}

impl Entry {
    pub fn new(text: &str, at: Option<i64>) -> Self {
        let mut entry = Self {
            text: text.into(),
            at,
            accepts_any_line: false,
            is_python: false,
            is_whole: text.contains('\n') || text.starts_with('{') && text.ends_with('}'),
        };
        entry.track_trace(text);
        entry
    }

    /// Adds `text` if it belongs to this entry.
    pub fn try_append(&mut self, text: &str, at: Option<i64>) -> bool {
        let pause = self.at.zip(at).map_or(0, |(start, at)| start.abs_diff(at));
        let line = text.lines().next().unwrap_or_default();
        let belongs = !self.is_whole
            && pause <= MAX_PAUSE_MILLIS
            && (is_continuation(line) || self.accepts_any_line && !is_start(line));
        if belongs && self.text.len() + text.len() < MAX_ENTRY_BYTES {
            self.text.extend(["\n", text]);
            self.track_trace(text);
        }
        belongs
    }

    fn track_trace(&mut self, text: &str) {
        for line in text.lines() {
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

fn is_continuation(line: &str) -> bool {
    let marker = pattern!(
        r"^(?:[ \t}\]]|$|> File |[Cc]aused by: |Traceback \(most|The above exception|During handling of|Stack trace:|#[0-9]+ |Next )"
    );
    // Spring pads its shorter levels with a space.
    let is_padded_level = line.starts_with(" INFO ") || line.starts_with(" WARN ");
    marker.is_match(line) && !is_padded_level || traces::is_heading(line)
}

fn is_start(line: &str) -> bool {
    let start = pattern!(format!(
        r#"^\[?{TIME}|^\[?[0-9]{{2}}:[0-9]{{2}}:|^\{{"|^\{{$| \{{$|RequestId: |^INIT_"#
    ));
    start.is_match(line) || Level::of_line(line).is_some() || !loggers::ids_in(line).is_empty()
}
