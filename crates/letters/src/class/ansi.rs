//! Removes ANSI colour codes, because whether an error has them depends on how its consumer was
//! started.

use std::borrow::Cow;

/// Also finds those that a logger wrote out as `\u001b[31m`.
pub fn without_ansi_codes(text: &str) -> Cow<'_, str> {
    verbose!(r"\x1b (\[ [0-9;:?]* [A-Za-z] | \(B) | \\ (u001[bB] | x1[bB] | 033 | e) \[ [0-9;:]* m")
        .replace_all(text, "")
}
