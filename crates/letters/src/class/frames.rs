//! Tells an error's own lines from the stack trace around them.

const TRACEBACK: &str = "Traceback (most recent call last):";

pub fn is_frame(line: &str) -> bool {
    verbose!(
        r"^\s+ at\ [^\[] .* ( \) | :[0-9]+ | :line\ [0-9]+ | \] | \{ ) \s*$ | ^at\ [^\ ]+ \( .* \)
        | ^\s+ ( \.\.\.\ [0-9]+\  | from\ [^\ ]+:[0-9]+:in\  | Suppressed:\  )
        | ^\s* ( File\ \x22 .* \x22,\ line\ [0-9] | [^\s:]+ : [0-9]+ :in\ [`'] [^']* ' $ )
        | ^\s* ( Stack\ (back)?trace: | ---\ End\ of\ | goroutine\ [0-9]+\ \[ | \#0\ [/{\[] )"
    )
    .is_match(line)
}

/// Leaves out whatever a logger wrote before a Python traceback.
pub fn from_traceback(text: &str) -> &str {
    text.find(TRACEBACK).map_or(text, |start| &text[start..])
}

/// Python prints its frames above the error, and every other runtime below.
pub fn without_frames(text: &str) -> &str {
    let mut text = text;
    if let Some((_, traceback)) = text.rsplit_once(TRACEBACK) {
        let error = verbose!(r"\n\S").find(traceback);
        text = error.map_or(text, |error| &traceback[error.start() + 1..]);
    }
    let lines = text.split_inclusive('\n').enumerate();
    let own = lines.take_while(|(number, line)| *number == 0 || !is_frame(line.trim_end()));
    text[..own.map(|(_, line)| line.len()).sum()].trim()
}
