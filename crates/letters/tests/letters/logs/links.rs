//! Errors that name no message, or more than one. `#` before a digit stands for `ID`.

use proptest::{collection::vec, prelude::*};

use super::{ID, described, failures};
use crate::seeded;

fn joined(lines: &[&str]) -> Vec<String> {
    described(&failures(lines.join("\n").replace('#', ID)))
}

#[test]
fn an_invocations_error_joins_the_message_that_it_was_working_on() {
    let log = [
        "START RequestId: #7 Version: $LATEST",
        "2026-03-02T10:15:07.120Z\t#7\tINFO\tWorking on message #1",
        "2026-03-02T10:15:07.130Z\t#7\tERROR\tInvoke Error \t{\"errorType\":\"Error\",\"errorMessage\":\"boom\"}",
        "END RequestId: #7",
    ];
    assert_eq!(
        joined(&log),
        ["#1 | Error | boom", "invocation #7 | Error | boom"]
    );
}

#[test]
fn a_bare_verb_starts_and_ends_the_work() {
    let log = [
        "10:15:07.100 [pool-1] INFO  c.s.Worker - Start #1",
        "10:15:07.105 [pool-1] INFO  c.s.Worker - Done #1",
        "10:15:07.110 [pool-1] INFO  c.s.Worker - Start #2",
        "10:15:07.120 [pool-1] ERROR c.s.Worker - Handler failed: boom",
    ];
    assert_eq!(joined(&log), ["#2 | - | boom"]);
}

#[test]
fn an_invocations_error_undoes_the_success_of_a_step() {
    let log = [
        "2026-03-02T10:15:07.120Z\t#7\tINFO\tWorking on message #1",
        "2026-03-02T10:15:07.125Z\t#7\tINFO\tFetched the customer successfully",
        "2026-03-02T10:15:07.130Z\t#7\tERROR\tInvoke Error \t{\"errorType\":\"Error\",\"errorMessage\":\"boom\"}",
    ];
    assert_eq!(
        joined(&log),
        ["#1 | Error | boom", "invocation #7 | Error | boom"]
    );
}

#[test]
fn an_error_that_is_logged_twice_stays_with_its_message() {
    let log = [
        "10:15:07.100 [pool-1] INFO  c.s.Worker - Working on message #1",
        "10:15:07.110 [pool-1] INFO  c.s.Worker - Working on message #2",
        "10:15:07.120 [pool-1] ERROR c.s.Worker - Failed message #2: boom",
        "10:15:07.120 [pool-1] ERROR c.s.Worker - Error was",
        "java.lang.IllegalStateException: boom",
        "\tat a.B.c(B.java:1)",
    ];
    assert_eq!(
        joined(&log),
        [
            "#2 | - | boom",
            "#2 | java.lang.IllegalStateException | boom"
        ]
    );
}

#[test]
fn what_is_done_about_an_error_does_not_replace_it() {
    let log = [
        "ERROR Failed to process message #1: boom",
        "ERROR Failed to change the visibility of message #1: access denied",
        "ERROR Sending message #1 to the DLQ: too many tries",
    ];
    assert_eq!(joined(&log), ["#1 | - | boom"]);
}

#[test]
fn an_id_that_nothing_names_is_kept_in_case_it_is_a_messages() {
    for log in [
        "[#1] Processing failed: boom",
        "2026-03-02T10:15:07.120Z\t#7\tERROR\t#1 Processing failed: boom",
    ] {
        assert_eq!(joined(&[log]), ["invocation #1 | - | boom"], "{log}");
    }
    let log = ["ERROR [#1] shelf is empty", "ERROR [#1] rolled it back"];
    assert_eq!(joined(&log), ["invocation #1 | - | shelf is empty"]);
}

#[test]
fn an_error_joins_by_its_thread_or_job() {
    let threads = [
        "10:15:07.100 [pool-1] INFO  c.s.Worker - Working on message #1",
        "10:15:07.110 [pool-2] INFO  c.s.Worker - Working on message #2",
        "10:15:07.120 [pool-1] ERROR c.s.Worker - Handler failed: boom",
    ];
    assert_eq!(joined(&threads), ["#1 | - | boom"]);
    let sidekiq = [
        "2026-03-02T10:15:07.100Z pid=7 tid=ox1 class=ShipJob jid=b4a577 INFO: start",
        "2026-03-02T10:15:07.110Z pid=7 tid=ox1 class=ShipJob jid=b4a577 elapsed=0.01 INFO: fail",
        "2026-03-02T10:15:07.120Z pid=7 tid=ox1 WARN: RuntimeError: boom",
    ];
    assert_eq!(joined(&sidekiq), ["b4a577 | RuntimeError | boom"]);
}

#[test]
fn what_is_uncertain_joins_nothing() {
    let start = "10:15:07.100 [pool-1] INFO  c.s.Worker - Working on message #1";
    let error = "10:15:07.120 [pool-1] ERROR c.s.Worker - Handler failed: boom";
    let cases: [&[&str]; 21] = [
        &[
            start,
            "10:15:07.110 [pool-1] INFO  c.s.Worker - Working on message #2",
            error,
        ],
        &[
            start,
            "10:15:07.110 [pool-1] INFO  c.s.Worker - done",
            error,
        ],
        &[
            start,
            "10:15:07.110 [pool-2] INFO  c.s.Worker - Deleted message #1",
            error,
        ],
        &[
            start,
            "10:15:07.120 [pool-2] ERROR c.s.Worker - Handler failed: boom",
        ],
        &[
            start,
            "10:15:07.050 [pool-1] ERROR c.s.Worker - Handler failed: boom",
        ],
        &[
            start,
            "11:15:07.120 [pool-1] ERROR c.s.Worker - Handler failed: boom",
        ],
        &["INFO Working on message #1", "ERROR Handler failed: boom"],
        &["ERROR Failed to process order #1: boom"],
        &["ERROR Error occurred while processing #1"],
        &["ERROR Message #1 failed with an error"],
        &["INFO Message #1 uses the fallback (TimeoutError)"],
        &["ERROR Handler failed: duplicate of message #1"],
        &["ERROR Either message #1 or message #2 failed: boom"],
        &["INFO Message #1 has an error field: boom"],
        &["INFO Retrying previously failed message #1: order 7"],
        &["WARN Message #1 failed: attempt 3 of 5"],
        &["ERROR Error processing message #1 from queue orders"],
        &["ERROR Error processing message #1, order ORD-7"],
        &[
            start,
            "10:15:07.110 [pool-1] INFO  c.s.Worker - Waiting for messages",
            error,
        ],
        &[
            start,
            "10:15:07.120 [pool-1] ERROR c.s.Worker - Error receiving messages: boom",
        ],
        &[
            start,
            "10:15:07.120 [pool-1] WARN  c.s.Worker - Retrying call: Error: boom",
        ],
    ];
    for log in cases {
        assert!(joined(log).is_empty(), "{log:?}");
    }
}

#[test]
fn a_message_that_the_error_names_is_not_the_one_that_failed() {
    let found = joined(&["ERROR Failed to process message #1: no message #2"]);
    assert_eq!(found, [format!("#1 | - | no message {ID}2")]);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn interleaved_threads_keep_their_own_errors(steps in vec((0..4_usize, any::<bool>()), 0..40)) {
        let (mut working, mut log, mut expected) = ([None; 4], String::new(), Vec::new());
        for (number, (thread, fails)) in steps.into_iter().enumerate() {
            let fields = match working[thread].take() {
                None => {
                    working[thread] = Some(number);
                    format!("level=info msg=received message_id=m-{number}")
                }
                Some(message) if fails => {
                    expected.push(format!("m-{message} | - | boom {number}"));
                    format!("level=error msg=failed error=\"boom {number}\"")
                }
                Some(_) => "level=info msg=done".into(),
            };
            log += &format!("thread=t{thread} {fields}\n");
        }
        prop_assert_eq!(described(&failures(log)), expected);
    }
}
