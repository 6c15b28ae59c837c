use nixie_letters::read_log_events;
use serde_json::json;

use super::{ID, described, failures, summary};

/// `#` before a digit stands for `ID`.
fn with_ids(log: &str) -> String {
    log.replace('#', ID)
}

fn assert_each_reads_as(cases: &[(&str, &[&str])]) {
    for (log, expected) in cases {
        assert_eq!(described(&failures(with_ids(log))), *expected, "{log}");
    }
}

#[test]
fn json_entries_are_read_however_their_keys_are_spelled() {
    assert_each_reads_as(&[
        (
            r#"{"messageId":"m-1","exception_name":"ExceptionGroup","exception":"+ Exception Group Traceback\n  +-+---- 1 ----\n    | ValueError: bad sku"}"#,
            &["m-1 | ValueError | bad sku"],
        ),
        (
            r#"{"container_name":"web","log":"{\"messageId\":\"m-1\",\"error\":\"boom\"}"}"#,
            &["m-1 | - | boom"],
        ),
        (
            r#"{"messageId": "m-1", "price": NaN, "error": "\u001b[31mboom\u001b[0m"}"#,
            &["m-1 | - | boom"],
        ),
        (
            r#"{"messageId":"m-1","error":"no such order"}"#,
            &["m-1 | - | no such order"],
        ),
        (
            r#"{"level":"warn","message_id":"m-1","err":{"name":"Busy","message":"later"}}"#,
            &["m-1 | Busy | later"],
        ),
        (
            r#"{"MessageID":"m-1","error_type":"Gone","error_message":"no order"}"#,
            &["m-1 | Gone | no order"],
        ),
        (
            r#"{"log.level":"error","messaging.message.id":"m-1","error.type":"Gone","error.message":"no order"}"#,
            &["m-1 | Gone | no order"],
        ),
        (
            r#"{"level_name":"ERROR","context":{"messageId":"m-1","exception":{"class":"Gone","message":"no order","code":0}}}"#,
            &["m-1 | Gone | no order"],
        ),
        (
            r#"{"messageId":"m-1","error":{"name":"AggregateError","message":"","code":"ETIMEDOUT"}}"#,
            &["m-1 | AggregateError | ETIMEDOUT"],
        ),
        (
            r#"{"messageId":"m-1","error":"'sku'","exception":"Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'sku'"}"#,
            &["m-1 | KeyError | 'sku'"],
        ),
        (
            r#"{"level":"error","record":{"messageId":"m-1"},"error":"boom"}"#,
            &["m-1 | - | boom"],
        ),
        (
            r#"{"level":"error","messageIds":["m-1","m-2"],"error":"boom"}"#,
            &["m-1 | - | boom", "m-2 | - | boom"],
        ),
        (
            r#"{"level":"error","messageId":"sns-1","sqsMessageId":"m-1","error":"boom"}"#,
            &["m-1 | - | boom"],
        ),
        (
            r#"{"level":"error","messageId":"m-1","error":{"reason":"locked"}}"#,
            &[r#"m-1 | - | {"reason":"locked"}"#],
        ),
        (
            r#"{"messageId":"m-1","error":{"name":"TypeError","message":"fetch failed","cause":{"code":"ECONNREFUSED"}}}"#,
            &["m-1 | TypeError | fetch failed\nCaused by: ECONNREFUSED"],
        ),
        (
            r##"{"level":"ERROR","message":"Error processing message #1.","stack_trace":"java.lang.IllegalStateException: closed\n\tat a.B.c(B.java:1)\n"}"##,
            &["#1 | java.lang.IllegalStateException | closed"],
        ),
    ]);
}

#[test]
fn text_entries_are_read_with_or_without_a_trace() {
    assert_each_reads_as(&[
        (
            "failed {\n  messageId: 'm-1',\n  body: { error: 'its own' },\n  error: 'boom'\n}",
            &["m-1 | - | boom"],
        ),
        (
            "failed { messageId: 'm-1', reason: 'retry', body: { error: 'its own' }, error: 'boom' }",
            &["m-1 | - | boom"],
        ),
        (
            "failed { messageId: 'm-1', error: { status: 429 } }",
            &["m-1 | - | { status: 429 }"],
        ),
        (
            "ERROR message_id=m-1\n  + Exception Group Traceback (most recent call last):\n  | ExceptionGroup: in a TaskGroup (1 sub-exception)\n  +-+---------------- 1 ----------------\n    | ValueError: bad sku\n    +------------------------------------",
            &["m-1 | ValueError | bad sku"],
        ),
        (
            "ERROR MessageId=m-1\nSystem.InvalidOperationException: no order\n ---> System.TimeoutException: late\n   at Shop.Db.Load()\n   --- End of inner exception stack trace ---\n   at Shop.Orders.Handle()",
            &[
                "m-1 | System.InvalidOperationException | no order\nCaused by: System.TimeoutException: late",
            ],
        ),
        (
            "ERROR message_id=m-1\nValueError: 1 error\nmessage\nERROR message_id=m-2 error=boom",
            &["m-1 | ValueError | 1 error", "m-2 | - | boom"],
        ),
        (
            r#"time=2026-03-02T10:15:00Z level=error msg="failed" message_id=m-1 error="no \"such\" order""#,
            &[r#"m-1 | - | no "such" order"#],
        ),
        (
            "ERROR Failed to process message #1: no such order",
            &["#1 | - | no such order"],
        ),
        (
            "orders.message.failed { messageId: 'm-1', error: 'no such order' }",
            &["m-1 | - | no such order"],
        ),
        (
            "orders.message.failed { messageId: 'm-1', error: [TypeError: no sku] }",
            &["m-1 | TypeError | no sku"],
        ),
        (
            "2026-03-02T10:15:00.000Z\t#7\tERROR\tfailed {\"messageId\":\"m-1\",\"error\":\"boom\"}",
            &["m-1 | - | boom"],
        ),
        (
            "[2026-03-02 10:15:00,000: ERROR/ForkPoolWorker-1] Task shop.charge[t-1] raised unexpected: ValueError('no such order')",
            &["t-1 | ValueError | no such order"],
        ),
        (
            "ERROR Error processing message #1; #2.\njava.lang.IllegalStateException: closed\n\tat a.B.c(B.java:1)",
            &[
                "#1 | java.lang.IllegalStateException | closed",
                "#2 | java.lang.IllegalStateException | closed",
            ],
        ),
        (
            "\x1b[31mERROR\x1b[0m message_id=m-1 error=boom",
            &["m-1 | - | boom"],
        ),
    ]);
}

#[test]
fn what_is_no_failure_is_passed_over() {
    assert_each_reads_as(&[
        (
            r#"{"level":"info","message":"done","messageId":"m-1","error":null}"#,
            &[],
        ),
        (
            r#"{"level":"info","message":"received","messageId":"m-1","error":"a payload's own"}"#,
            &[],
        ),
        (
            r#"{"message":"received","messageId":"m-1","body":{"error":"a payload's own"}}"#,
            &[],
        ),
        (
            r#"{"level":"error","message":"orders.message.failed","messageId":"m-1"}"#,
            &[],
        ),
        (
            r#"{"level":"error","messageId":"m-1","error":"[object Object]"}"#,
            &[],
        ),
        (
            "INFO Processed message #1\njava.lang.IllegalStateException: closed\n\tat a.B.c(B.java:1)",
            &[],
        ),
        (
            "[2026-03-02 10:15:00,000: INFO/MainProcess] Task shop.charge[t-1] succeeded in 0.1s: None",
            &[],
        ),
    ]);
}

#[test]
fn lambdas_own_errors_belong_to_the_invocation() {
    assert_each_reads_as(&[
        (
            "2026-03-02T10:15:03.000Z #1 Task timed out after 3.00 seconds\n\nEND RequestId: #1\nREPORT RequestId: #1\tDuration: 3000.00 ms\tStatus: timeout",
            &["invocation #1 | Sandbox.Timedout | Task timed out after 3.00 seconds"],
        ),
        (
            "REPORT RequestId: #1\tDuration: 3000.00 ms\tBilled Duration: 3000 ms\tStatus: timeout",
            &["invocation #1 | Sandbox.Timedout | Task timed out after 3.00 seconds"],
        ),
        (
            "REPORT RequestId: #1\tDuration: 95.10 ms\tStatus: error\tError Type: Runtime.OutOfMemory",
            &["invocation #1 | Runtime.OutOfMemory | -"],
        ),
        (
            "RequestId: #1 Error: Runtime exited with error: signal: killed\nRuntime.ExitError",
            &["invocation #1 | Runtime.ExitError | Runtime exited with error: signal: killed"],
        ),
        (
            r##"{"time":"2026-03-02T10:15:03Z","type":"platform.report","record":{"requestId":"#1","metrics":{"durationMs":3000.0},"status":"timeout"}}"##,
            &["invocation #1 | Sandbox.Timedout | Task timed out after 3.00 seconds"],
        ),
        (
            "START RequestId: #1 Version: $LATEST\nEND RequestId: #1\nREPORT RequestId: #1\tDuration: 9.00 ms",
            &[],
        ),
        // Between two invocations' lines, it could be either's.
        (
            "START RequestId: #1 Version: 1\n[ERROR] KeyError: 'sku'\nTraceback (most recent call last):\nEND RequestId: #2",
            &[],
        ),
    ]);
}

#[test]
fn an_error_that_names_no_message_is_counted() {
    let long = json!({"level": "error", "messageId": "m".repeat(129), "error": "boom"});
    let log = format!("{{\"level\":\"error\",\"error\":\"boom\"}}\n\n{long}\n");
    let summary = summary(log);
    assert_eq!(
        (summary.lines, summary.failures, summary.without_id),
        (2, 0, 2)
    );
}

#[test]
fn a_time_is_taken_only_if_its_zone_is_known() {
    for (time, at) in [
        (json!("2026-03-02T10:15:00.250Z"), Some(1_772_446_500_250)),
        (
            json!("2026-03-02 11:15:00,250+0100"),
            Some(1_772_446_500_250),
        ),
        (json!(1_772_446_500_250_i64), Some(1_772_446_500_250)),
        (json!(1_772_446_500.25), Some(1_772_446_500_250)),
        (json!("2026-03-02 10:15:00"), None),
        (json!("2026-13-02T10:15:00Z"), None),
        (json!(7), None),
    ] {
        let entry = json!({"time": time, "messageId": "m-1", "error": "boom"});
        assert_eq!(failures(entry.to_string())[0].at, at, "{time}");
    }
}

#[test]
fn a_trace_is_put_together_from_events_that_come_together() {
    let line = with_ids("ERROR Error processing message #1.");
    let read = |pause: i64| {
        let trace = [
            "java.lang.IllegalStateException: closed",
            "\tat a.B.c(B.java:1)",
        ];
        read_log_events([(5, &*line), (5 + pause, trace[0]), (5 + pause, trace[1])])
    };
    assert_eq!(
        described(&read(1)),
        ["#1 | java.lang.IllegalStateException | closed"]
    );
    assert_eq!(read(1)[0].at, Some(5));
    assert_eq!(read(60_000), []);
}

#[test]
fn a_long_entrys_context_keeps_its_ids_and_no_half_of_a_word() {
    let entry =
        json!({"body": "x".repeat(5000), "error": "boom", "messageId": "m-1", "orderId": 7});
    let context = failures(entry.to_string()).remove(0).context;
    assert_eq!(context, r#"{"error":"boom","messageId":"m-1","orderId":7}"#);

    let line = format!("ERROR message_id=m-1 error=boom token={}", "x".repeat(5000));
    assert_eq!(
        failures(line)[0].context,
        "ERROR message_id=m-1 error=boom…"
    );
}
