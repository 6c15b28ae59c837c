//! The files in the `recorded` folders are the output of the libraries that docs/logs.md lists, with paths
//! shortened. Every other log here is model-written. None was captured from AWS.

mod entries;
mod files;
mod layouts;
mod links;
mod loggers;
mod properties;
mod stories;

use nixie_letters::{LogSummary, Logged, read_log};

/// A digit completes it.
const ID: &str = "059f36b4-87a3-44ab-83d2-66197583000";

fn recorded(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/letters/logs/recorded");
    std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
}

fn try_reading(file: impl std::io::Read) -> Result<(Vec<Logged>, LogSummary), String> {
    let mut found = Vec::new();
    let summary = read_log(file, |logged| {
        found.push(logged);
        Ok(())
    })?;
    Ok((found, summary))
}

fn failures(file: impl AsRef<[u8]>) -> Vec<Logged> {
    try_reading(file.as_ref()).unwrap().0
}

fn summary(file: impl AsRef<[u8]>) -> LogSummary {
    try_reading(file.as_ref()).unwrap().1
}

/// Each as `id | type | text`, with `#` for `ID`, and `invocation` before a request id.
fn described(found: &[Logged]) -> Vec<String> {
    let described = |logged: &Logged| {
        format!(
            "{}{} | {} | {}",
            if logged.is_invocation {
                "invocation "
            } else {
                ""
            },
            logged.id.replace(ID, "#"),
            logged.failure.error_type.as_deref().unwrap_or("-"),
            logged.failure.error_text.as_deref().unwrap_or("-"),
        )
    };
    found.iter().map(described).collect()
}
