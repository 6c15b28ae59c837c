//! JavaScript, Java and .NET: a heading, frames that start with `at`, and causes from the outside in.

use std::borrow::Cow;

use super::{Exception, dedent, indent, is_frame, unless_placeholder};

/// What Java's futures, reflection and Spring put around the exception that a listener threw.
const WRAPPERS: [&str; 6] = [
    ".CompletionException",
    ".ExecutionException",
    ".InvocationTargetException",
    ".UndeclaredThrowableException",
    ".ListenerExecutionFailedException",
    ".AsyncAdapterBlockingExecutionFailedException",
];
const CAUSE_MARKS: [&str; 3] = ["Caused by: ", "caused by: ", " ---> "];
const INSPECTED_CAUSE_MARKS: [&str; 2] = ["[cause]: ", "cause: "];

pub fn chain(text: &str) -> Option<Vec<Exception>> {
    let text = unfolded(text);
    text.lines().find(|line| is_frame(line))?;
    // Each exception's lines, and how far Node has indented them.
    let mut headings = vec![(Vec::new(), 0)];
    let (mut is_in_heading, mut code) = (true, None);
    for line in text.lines() {
        let inspected = |mark| line.trim_start().strip_prefix(mark);
        let inspected = INSPECTED_CAUSE_MARKS.into_iter().find_map(inspected);
        let cause = CAUSE_MARKS.iter().find_map(|mark| line.strip_prefix(mark));
        if let Some(cause) = cause {
            headings.push((vec![cause], 0));
            is_in_heading = true;
        } else if let Some(cause) = inspected.filter(|_| !is_in_heading) {
            // A cause that is not an Error has no frames to end it.
            is_in_heading = !cause.starts_with(['\'', '"', '[', '{']);
            let bare = cause.trim_matches(['\'', '"', '[', ']', ',']);
            let cause = if is_in_heading { cause } else { bare };
            if !matches!(cause, "undefined" | "undefined," | "null" | "null,") {
                headings.push((vec![cause], indent(line)));
            } else {
                is_in_heading = false;
            }
        } else if is_frame(line) || line.trim_start().starts_with("--- End of") {
            is_in_heading = false;
        } else if is_in_heading {
            headings.last_mut()?.0.push(line);
        } else if headings.len() == 1 {
            code = code.into_iter().chain(inspected_code(line)).min();
        }
    }
    let exception = |(lines, spaces)| Exception::of(&dedent(lines, spaces));
    let mut chain: Vec<_> = headings.into_iter().map(exception).collect();
    if let Some((_, code)) = code {
        chain[0].add_code(code);
    }
    let wrappers = chain
        .iter()
        .take_while(|exception| is_wrapper(exception))
        .count();
    chain.drain(..wrappers.min(chain.len() - 1));
    Some(chain)
}

/// .NET's console can put a space in place of each line break.
fn unfolded(text: &str) -> Cow<'_, str> {
    if text.contains('\n') || text.contains(r"\n") {
        return text.into();
    }
    pattern!(r" (   at [[:word:].]+[.(<]| ---> |   --- End of)").replace_all(text, "\n$1")
}

/// A property that Node prints below the frames, and its rank among the codes.
fn inspected_code(line: &str) -> Option<(usize, &str)> {
    let (key, value) = line.strip_prefix("  ")?.split_once(": ")?;
    let rank = ["statusCode", "status", "code"]
        .iter()
        .position(|it| *it == key)?;
    Some((rank, unless_placeholder(value.trim_matches(['\'', ',']))?))
}

fn is_wrapper(exception: &Exception) -> bool {
    let name = exception.name.as_deref().unwrap_or_default();
    WRAPPERS.iter().any(|wrapper| name.ends_with(wrapper))
}
