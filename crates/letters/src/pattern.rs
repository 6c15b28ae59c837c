//! Regular expressions that are compiled on first use.

macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&$pattern).expect("a valid pattern"));
        &*PATTERN
    }};
}

/// A `pattern!` in which whitespace and `#` comments are ignored.
macro_rules! verbose {
    ($pattern:expr) => {
        pattern!($crate::pattern::with_verbose_flags($pattern))
    };
}

/// Word boundaries are ASCII, because Unicode ones take the regex crate off its fast path.
pub fn with_verbose_flags(pattern: &str) -> String {
    format!("(?x){}", pattern.replace(r"\b", r"(?-u:\b)"))
}
