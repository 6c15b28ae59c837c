use std::io::{self, Read};

use nixie_letters::read_log;
use serde_json::{Value, json};

use super::{described, failures, recorded, try_reading};
use crate::wrappers::gzip;

const AT: i64 = 1_772_446_500_250;
const STREAM: &str = "2026/03/02/[$LATEST]0f3c";
const ENTRY: &str = "{\"messageId\":\"m-1\",\"error\":\"boom\"}\n";

fn pretty(value: Value) -> String {
    serde_json::to_string_pretty(&value).unwrap()
}

/// The ways in which these events of CloudWatch Logs end up in a file.
fn exports(events: &[String]) -> Vec<(&'static str, String)> {
    let list = |each: fn(&String) -> Value| Value::from_iter(events.iter().map(each));
    let lines = |before: &str, after: &str| {
        let line = |text: &String| format!("{before}{}{after}", text.trim_end());
        events.iter().map(line).collect::<String>()
    };
    let table = |header: &str, before: &str, after: &str| {
        let row = |text: &String| format!("{before}\"{}\"{after}\n", text.replace('"', "\"\""));
        format!("{header}\n{}", events.iter().map(row).collect::<String>())
    };
    let filtered = list(
        |text| json!({"logStreamName": STREAM, "timestamp": AT, "message": text, "ingestionTime": AT, "eventId": "39"}),
    );
    let event_lines = filtered
        .as_array()
        .unwrap()
        .iter()
        .map(|event| format!("{event}\n"));
    vec![
        (
            "filter-log-events",
            pretty(json!({"events": filtered, "searchedLogStreams": []})),
        ),
        ("its events, a line each", event_lines.collect()),
        ("its messages", pretty(list(|text| json!(text)))),
        (
            "its text output",
            lines(
                &format!("EVENTS\t39\t{AT}\t{STREAM}\t"),
                &format!("\n\t{AT}\n"),
            ),
        ),
        (
            "tail",
            lines(&format!("2026-03-02T10:15:00.250000+00:00 {STREAM} "), "\n"),
        ),
        ("tail --format json", events.iter().map(|text| {
            let indented = serde_json::from_str(text).map(|entry| format!("\n{}", pretty(entry)));
            let text = indented.as_ref().unwrap_or(text).trim_end();
            format!("2026-03-02T10:15:00.250000+00:00 {STREAM} {text}\n")
        }).collect()),
        ("Docker's file", events.iter().map(|text| json!({"log": text, "stream": "stdout", "time": "2026-03-02T10:15:00.250000001Z"}).to_string() + "\n").collect()),
        ("tail --format short", lines("2026-03-02T10:15:00 ", "\n")),
        ("an export to S3", lines("2026-03-02T10:15:00.250Z ", "\n")),
        (
            "the console's CSV",
            table(
                "timestamp,message,logStreamName",
                &format!("{AT},"),
                &format!(",{STREAM}"),
            ),
        ),
        (
            "Insights' CSV",
            table(
                "@timestamp,@message,@log",
                "2026-03-02 10:15:00.250,",
                ",1234:/aws/lambda/orders",
            ),
        ),
        (
            "a spreadsheet's CSV",
            table(
                "Failures\n\n@timestamp;@message",
                "2026-03-02 10:15:00.250;",
                "",
            ),
        ),
        (
            "Insights' JSON",
            pretty(list(|text| {
                let message = serde_json::from_str(text).unwrap_or(json!(text));
                json!({"@timestamp": "2026-03-02 10:15:00.250", "@message": message})
            })),
        ),
        (
            "get-query-results",
            pretty(json!({
                "results": list(|text| json!([{"field": "@message", "value": text}, {"field": "@ptr", "value": "Cm"}])),
                "statistics": {"recordsMatched": 5.0},
                "status": "Complete",
            })),
        ),
        (
            "a subscription",
            json!({
                "messageType": "DATA_MESSAGE",
                "logEvents": list(|text| json!({"id": "39", "timestamp": AT, "message": text})),
            })
            .to_string(),
        ),
    ]
}

#[test]
fn every_export_of_a_log_gives_the_same_failures() {
    // Lambda makes one event of an entry, and a container one of each line.
    for (name, opening) in [
        ("powertools-typescript.log", ""),
        ("console-json.log", ""),
        ("console-text.log", "2026-"),
        ("logging-text.log", "["),
        ("python-runtime-text.log", ""),
        ("spring.log", ""),
        ("celery.log", ""),
    ] {
        let (log, mut events) = (recorded(name), Vec::<String>::new());
        for line in log.split_inclusive('\n') {
            match events.last_mut() {
                Some(event) if !line.starts_with(opening) => *event += line,
                _ => events.push(line.into()),
            }
        }
        let expected = described(&failures(&log));
        assert_eq!(expected.len(), 4, "{name}");
        for (export, file) in exports(&events) {
            assert_eq!(described(&failures(file)), expected, "{name} as {export}");
        }
    }
}

#[test]
fn an_export_gives_its_time_to_an_entry_without_one() {
    let untimed = ["its messages", "tail --format short", "get-query-results"];
    for (export, file) in exports(&[ENTRY.into()]) {
        let at = (!untimed.contains(&export)).then_some(AT);
        assert_eq!(failures(file)[0].at, at, "{export}");
    }
}

#[test]
fn encodings_line_ends_and_gzip_change_nothing() {
    for name in [
        "pino.log",
        "console-text.log",
        "spring.log",
        "failed_jobs.csv",
    ] {
        let log = recorded(name);
        let windows = format!("\u{feff}{}", log.replace('\n', "\r\n"));
        let utf16 =
            |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let (start, end) = log.as_bytes().split_at(log.len() / 2);
        for (saved, file) in [
            ("on Windows", windows.clone().into_bytes()),
            ("with CR", log.replace('\n', "\r").into_bytes()),
            ("by PowerShell", utf16(u16::to_le_bytes)),
            ("big-endian", utf16(u16::to_be_bytes)),
            ("gzipped", gzip(utf16(u16::to_le_bytes))),
            ("gzipped in parts", [gzip(start), gzip(end)].concat()),
        ] {
            assert_eq!(failures(file), failures(&log), "{name} {saved}");
        }
    }
}

#[test]
fn a_log_copied_from_a_terminal_or_a_page_gives_the_same_failures() {
    let log = recorded("console-text.log");
    for copied in [log.replace('\n', "  \n"), log.replace(' ', "\u{a0}")] {
        assert_eq!(failures(copied), failures(&log));
    }
}

#[test]
fn the_traces_of_interleaved_streams_stay_apart() {
    let events = [
        ("a", "ERROR failed messageId=m-1"),
        ("b", "ERROR failed messageId=m-2"),
        ("a", "java.io.IOException: one"),
        ("b", "java.io.IOException: two"),
        ("b", "\tat a.B.c(B.java:1)"),
        ("a", "\tat a.B.c(B.java:1)"),
    ];
    let line = |(stream, text)| format!("2026-03-02T10:15:00.250000+00:00 web/{stream} {text}\n");
    let mut found = described(&failures(events.map(line).concat()));
    found.sort();
    assert_eq!(
        found,
        [
            "m-1 | java.io.IOException | one",
            "m-2 | java.io.IOException | two"
        ]
    );
}

#[test]
fn a_broken_line_costs_only_itself() {
    for broken in [
        &br#"{"messageId":"m-0","error":{"na"#[..],
        b"{",
        b"[",
        b"]",
        b"\"",
        b"caf\xe9",
    ] {
        let file = [ENTRY.as_bytes(), broken, b"\n", ENTRY.as_bytes()].concat();
        assert_eq!(
            described(&failures(file)),
            ["m-1 | - | boom"; 2],
            "{broken:?}"
        );
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_the_reason() {
    let packed = gzip(ENTRY.repeat(9));
    let endless = |start: &'static str| Box::new(start.as_bytes().chain(io::repeat(b'x')));
    let cases: [(Box<dyn Read>, &str); 4] = [
        (
            Box::new(&b"PK\x03\x04\x14\0\0\0\x08\0"[..]),
            "not a text file",
        ),
        (Box::new(&packed[..packed.len() - 12]), "could not be read"),
        (endless("INFO\n"), "line 2 is longer than 8 MiB"),
        (
            endless("timestamp,message\n1,a\n2,\""),
            "line 3 is longer than 8 MiB",
        ),
    ];
    for (file, why) in cases {
        let error = try_reading(file).unwrap_err();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn failures_are_handed_over_before_the_file_ends() {
    let start = ENTRY.repeat(2);
    let endless = start.as_bytes().chain(io::repeat(b'\n'));
    assert_eq!(
        read_log(endless, |logged| Err(logged.id)),
        Err("m-1".into())
    );
}
