use nixie_letters::read_dump;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde_json::json;

use super::{described, failures, recorded, try_reading};
use crate::seeded;

/// Slices of real logs, with what the scanners react to between them.
fn spliced_log() -> impl Strategy<Value = Vec<u8>> {
    let names = [
        "console-text.log",
        "pino.log",
        "celery.log",
        "spring.log",
        "python-runtime-text.log",
        "failed_jobs.csv",
    ];
    let logs = names.map(recorded).concat().into_bytes();
    let marks = [
        "",
        "\n",
        "\r",
        "{",
        "}",
        "[",
        "]",
        "\"",
        "'",
        "\\",
        ",",
        "é",
        "\u{a0}",
        "\0",
        "{\"events\":[",
        "\n@message\n",
        "{\"Body\":\"",
        " error=",
        " k='",
        ": ",
        "|",
        "(",
        "\nERROR [",
    ];
    let part = (any::<Index>(), 0..600_usize, select(marks.to_vec())).prop_map(
        move |(start, length, mark)| {
            let slice = logs[start.index(logs.len())..].iter().take(length);
            slice.copied().chain(mark.bytes()).collect::<Vec<_>>()
        },
    );
    vec(part, 0..8).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_file_is_read_within_the_bounds(file in spliced_log()) {
        if let Ok((found, summary)) = try_reading(&file[..]) {
            prop_assert_eq!(found.len() as u64, summary.failures);
            for logged in found {
                prop_assert!((1..=128).contains(&logged.id.len()) && logged.context.len() <= 2048);
                prop_assert!(logged.failure.error_type.is_some() || logged.failure.error_text.is_some());
            }
        }
        let mut lines = vec![1];
        read_dump(&file[..], |read| lines.extend(read.err().map(|it| it.line))).unwrap();
        prop_assert!(lines.is_sorted());
    }

    #[test]
    fn a_json_entry_is_found_whatever_came_before(before in spliced_log(), text in "no [ -~é注]{1,40}") {
        // Below a table's header, every line is a row.
        let before = String::from_utf8_lossy(&before).replace("@message", "").replace(",exception", "").replace('\0', "");
        prop_assume!(before.lines().next().map(str::trim) != Some("message"));
        let entry = json!({"level": "ERROR", "messageId": "m-1", "error": {"name": "Gone", "message": text}});
        let found = described(&failures(format!("{before}\n{entry}\n")));
        let expected = format!("m-1 | Gone | {text}");
        prop_assert!(found.contains(&expected), "{:?}", found);
    }
}
