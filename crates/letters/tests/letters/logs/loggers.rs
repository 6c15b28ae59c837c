//! Each language's loggers were given the same four errors, with one success among them.

use nixie_letters::{Layout, LogSummary, Logged, Mask, read_failure};

use super::{described, failures, recorded, summary};

const JAVASCRIPT: [&str; 4] = [
    "#1 | TypeError | Cannot read properties of undefined (reading 'sku')",
    r#"#2 | ZodError | [
  {
    "expected": "number",
    "code": "invalid_type",
    "path": [
      "quantity"
    ],
    "message": "Invalid input: expected number, received string"
  }
]"#,
    "#3 | Error | could not save the order\nCaused by: RangeError: pool is exhausted",
    "#4 | PaymentError | gateway refused (code 503)",
];
const PYTHON: [&str; 4] = [
    "#1 | KeyError | 'sku'",
    "#2 | ValidationError | 1 validation error for Order
quantity
  Input should be a valid integer, unable to parse string as an integer [type=int_parsing, input_value='two', input_type=str]
    For further information visit https://errors.pydantic.dev/2.14/v/int_parsing",
    "#3 | RuntimeError | could not save the order\nCaused by: TimeoutError: pool is exhausted",
    "#4 | PaymentError | gateway refused",
];
const CAUSE: &str = "\nCaused by: RangeError: pool is exhausted";
const PYTHON_CAUSE: &str = "\nCaused by: TimeoutError: pool is exhausted";
const CODE: &str = " (code 503)";

/// `unlogged` is what that logger leaves out.
fn assert_reads(name: &str, errors: &[&str], unlogged: &[&str]) {
    let expected = errors.iter().map(|error| {
        let kind = if name.contains("runtime") {
            "invocation "
        } else {
            ""
        };
        let whole = format!("{kind}{error}");
        unlogged
            .iter()
            .fold(whole, |error, part| error.replace(part, ""))
    });
    let log = recorded(name);
    assert_eq!(
        described(&failures(&log)),
        Vec::from_iter(expected),
        "{name}"
    );
    let LogSummary {
        without_id,
        without_error,
        ..
    } = summary(&log);
    assert_eq!((without_id, without_error), (0, 0), "{name}");
}

#[test]
fn javascript_loggers_give_the_same_errors() {
    for (name, unlogged) in [
        ("powertools-typescript.log", &[][..]),
        ("console-text.log", &[]),
        ("console-json.log", &[]),
        ("console-arguments.log", &[]),
        ("console-arguments-json.log", &[]),
        ("console-object.log", &[CAUSE]),
        ("pino.log", &[]),
        ("pino-pretty.log", &[CODE]),
        ("bunyan.log", &[CAUSE, CODE]),
        ("winston.log", &[CAUSE, CODE]),
        ("node-runtime-text.log", &[CAUSE]),
        ("node-runtime-json.log", &[CAUSE]),
    ] {
        assert_reads(name, &JAVASCRIPT, unlogged);
    }
}

#[test]
fn python_loggers_give_the_same_errors() {
    for (name, unlogged) in [
        ("powertools-python.log", &[][..]),
        ("logging-text.log", &[]),
        ("logging-json.log", &[PYTHON_CAUSE]),
        ("python-json-logger.log", &[]),
        ("structlog.log", &[]),
        ("structlog-dict.log", &[]),
        ("loguru.log", &[]),
        ("celery.log", &[]),
        ("python-runtime-text.log", &[PYTHON_CAUSE]),
        ("python-runtime-json.log", &[PYTHON_CAUSE]),
    ] {
        assert_reads(name, &PYTHON, unlogged);
    }
}

#[test]
fn springs_wrappers_are_taken_off_the_listeners_exception() {
    let errors = [
        r#"#1 | java.lang.NullPointerException | Cannot invoke "String.length()" because "sku" is null"#,
        r#"#2 | java.lang.NumberFormatException | For input string: "two""#,
        "#3 | java.lang.IllegalStateException | could not save the order\nCaused by: java.sql.SQLException: pool is exhausted",
        "#4 | java.lang.RuntimeException | ERROR: duplicate key value violates unique constraint \"orders_pkey\"\n  Detail: Key (id)=(7) already exists.",
    ];
    assert_reads("spring.log", &errors, &[]);
}

#[test]
fn laravels_failed_jobs_are_read_by_uuid() {
    let errors = [
        "#1 | DivisionByZeroError | Division by zero",
        r#"#2 | App\Jobs\PaymentError | gateway said "no", twice"#,
        "#3 | RuntimeException | could not save the order\nCaused by: OverflowException: pool is exhausted",
    ];
    for name in ["failed_jobs.csv", "failed_jobs.json", "failed_jobs.tsv"] {
        assert_reads(name, &errors, &[]);
    }
}

#[test]
fn an_error_that_the_logger_lost_is_counted_and_not_made_up() {
    let log = recorded("winston-nested.log");
    let ids: Vec<_> = described(&failures(&log))
        .iter()
        .map(|described| described[..2].to_owned())
        .collect();
    assert_eq!(ids, ["#2", "#4"]);
    let expected = LogSummary {
        lines: 5,
        entries: 5,
        layouts: [Layout::Json].into(),
        broken_json: 0,
        failures: 2,
        repeated_by_requests: 0,
        without_id: 0,
        without_error: 2,
    };
    assert_eq!(summary(&log), expected);
}

#[test]
fn a_stack_keeps_its_frames() {
    for (name, frame) in [
        (
            "powertools-typescript.log",
            "at file:///var/task/index.mjs:5:19",
        ),
        ("console-text.log", "at file:///var/task/index.mjs:5:19"),
        (
            "node-runtime-text.log",
            "at file:///var/task/index.mjs:5:19",
        ),
        ("powertools-python.log", "line 5, in missing"),
        ("logging-json.log", "line 5, in missing"),
        ("python-runtime-text.log", "line 5, in missing"),
        ("spring.log", "at com.shop.Orders.work(Orders.java:4)"),
        ("failed_jobs.csv", "intdiv(1, 0)"),
    ] {
        let stack = failures(recorded(name)).remove(0).failure.stack;
        assert!(
            stack.as_ref().is_some_and(|stack| stack.contains(frame)),
            "{name}: {stack:?}"
        );
    }
}

fn classes(log: &str) -> Vec<String> {
    let class = |logged: Logged| read_failure(&logged.failure, None, &Mask::default()).fingerprint;
    failures(log).into_iter().map(class).collect()
}

#[test]
fn an_error_has_one_class_whichever_logger_wrote_it() {
    for (first, others) in [
        (
            "powertools-typescript.log",
            [
                "console-text.log",
                "console-json.log",
                "console-arguments.log",
                "pino.log",
            ],
        ),
        (
            "powertools-python.log",
            [
                "logging-text.log",
                "structlog-dict.log",
                "loguru.log",
                "celery.log",
            ],
        ),
    ] {
        for name in others {
            assert_eq!(
                classes(&recorded(name)),
                classes(&recorded(first)),
                "{name}"
            );
        }
    }
}

#[test]
fn a_status_that_is_only_in_a_property_splits_a_class() {
    for name in ["powertools-typescript.log", "console-text.log"] {
        let log = recorded(name);
        assert_ne!(
            classes(&log)[3],
            classes(&log.replace("503", "403"))[3],
            "{name}"
        );
    }
}
