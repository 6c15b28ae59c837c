//! One error in many layouts. `@ID` stands for the message's id.

use nixie_letters::{Layout, Letter, Pointers, read};
use serde_json::json;

use super::{ID, described, failures, summary};

fn assert_reads(error_type: &str, logs: &[&str]) {
    for log in logs {
        let log = log.replace("@ID", &format!("{ID}1"));
        let expected = format!("#1 | {error_type} | shelf is empty");
        assert_eq!(described(&failures(&log)), [expected], "{log}");
    }
}

#[test]
fn an_error_without_a_type_gets_no_label_and_no_fields() {
    assert_reads(
        "-",
        &[
            "Error handling message @ID: shelf is empty",
            "2026/03/02 10:15:07 main.go:41: could not process message @ID: shelf is empty",
            "ERROR:root:Failed to process message @ID: shelf is empty",
            r#"time=2026-03-02T10:15:07.120Z level=WARN msg="handler failed, will retry" message_id=@ID error="shelf is empty""#,
            r#"time="2026-03-02T10:15:07Z" level=error msg="could not handle message @ID: shelf is empty" worker=alpha"#,
            r#"2026/03/02 10:15:07 ERROR handler failed message_id=@ID err="shelf is empty""#,
            "2026-03-02T10:15:07.120Z ERROR handle{message_id=@ID}: worker: failed error=shelf is empty attempt=3",
            "2026-03-02 10:15:07 [error    ] handler failed     error='shelf is empty' message_id=@ID",
            "2026-03-02T10:15:07.120Z\terror\tworker/main.go:41\tfailed\t{\"message_id\": \"@ID\", \"error\": \"shelf is empty\"}",
            "10:15:07.120 [main] ERROR com.shop.Worker [messageId=@ID] - Processing failed: shelf is empty",
            "2026-03-02T10:15:07Z 7 TID-ox1 ShipWorker/orders/@ID ERROR: Processor failed: shelf is empty",
            r#"[2026-03-02T10:15:07.120000+00:00] app.ERROR: shelf is empty {"messageId":"@ID"} []"#,
            r#"{"level":"error","message":"shelf is empty","messageId":"@ID"}"#,
            r#"{"@t":"2026-03-02T10:15:07Z","@l":"Error","@mt":"Message {Id} failed: {Why}","Id":"@ID","Why":"shelf is empty"}"#,
            "ERROR Handler failed: shelf is empty (message @ID)",
            "failed processing SQS message (id=@ID): shelf is empty",
            "WARN Could not process message [id=@ID, attempt=2]: shelf is empty",
            "INFO Failed to process message @ID: shelf is empty",
            r#"level=info msg="message failed, leaving it" message_id=@ID error="shelf is empty""#,
            r#"level=warn msg="retrying later" messageID=@ID reason="shelf is empty""#,
            r#"level=warning msg="message @ID will be retried: shelf is empty""#,
            r#"ERROR Error processing message @ID: "shelf is empty""#,
            "ERROR Error processing message @ID: shelf is empty. Will retry in 30s",
            "ERROR Error processing message @ID: shelf is empty (attempt 3 of 5)",
            "ERROR Error processing message @ID shelf is empty",
            "ERROR Error processing message @ID, shelf is empty",
            "Error shelf is empty while processing @ID",
            r#"ERROR Got "shelf is empty" when handling message @ID"#,
            "ERROR Error saving the order while processing @ID: shelf is empty",
            "ERROR error while consuming @ID => shelf is empty",
            "Failed @ID: shelf is empty",
            "ERROR Message @ID failed → shelf is empty",
            "ERROR Message @ID failed with shelf is empty",
            "ERROR MessageId: @ID | Status: FAILED | Error: shelf is empty",
            "2026/03/02 10:15:07 recovered from panic while handling message @ID: shelf is empty",
            r#"[10:15:07 WRN] Message "@ID" was rejected: "shelf is empty""#,
            "WARN Invalid message @ID: shelf is empty",
            r#"{"severity":"ERROR","msg":"Order rejected","data":{"msgId":"@ID","errMsg":"shelf is empty"}}"#,
        ],
    );
}

#[test]
fn an_exception_keeps_its_type_and_loses_its_location() {
    assert_reads(
        "Error",
        &[
            "2026-03-02T10:15:07.120Z\t8f507cfc-4bd6-4c5e-9a3b-0d2f6c1e7a10\tERROR\tCould not handle record @ID: Error: shelf is empty\n    at ship (/var/task/index.js:41:11)",
        ],
    );
    assert_reads(
        "System.InvalidOperationException",
        &[
            "fail: Shop.Worker[0]\n      Gave up on message ID @ID.\n      System.InvalidOperationException: shelf is empty\n         at Shop.Worker.Run() in /src/Worker.cs:line 41",
            "2026-03-02 10:15:07.1200|ERROR|Shop.Worker|Failed on message @ID|System.InvalidOperationException: shelf is empty\n   at Shop.Worker.Run()",
            r#"{"LogLevel":"Error","Message":"Failed","Exception":"System.InvalidOperationException: shelf is empty    at Shop.Worker.Run()","Scopes":[{"MessageId":"@ID"}]}"#,
        ],
    );
    assert_reads(
        "RuntimeError",
        &[
            "ERROR Message @ID failed: RuntimeError - shelf is empty",
            "INFO  2026-03-02T10:15:07.120Z pid=7 tid=ox1 jid=@ID class=ShipJob: shelf is empty (RuntimeError)",
            r#"INFO  2026-03-02T10:15:07.120Z pid=7 tid=ox1 context=Job raised exception job={"args" => ["to: Oslo"], "jid" => "@ID"}: shelf is empty (RuntimeError)"#,
            r#"{"pid":7,"tid":"ox1","lvl":"INFO","msg":"shelf is empty (RuntimeError)","ctx":{"context":"Job raised exception","job":{"jid":"@ID"}}}"#,
            "[2026-03-02 10:15:07,120: INFO/ForkPoolWorker-1] Task shop.ship[@ID] raised expected: RuntimeError('shelf is empty')",
            "E, [2026-03-02T10:15:07.120000 #7] ERROR -- : [ActiveJob] [ShipJob] [@ID] Error performing ShipJob (Job ID: @ID) from Shoryuken(q) in 7.1ms: RuntimeError (shelf is empty):",
            r#"{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"severityNumber":17,"body":{"stringValue":"failed"},"attributes":[{"key":"messaging.message.id","value":{"stringValue":"@ID"}},{"key":"exception.type","value":{"stringValue":"RuntimeError"}},{"key":"exception.message","value":{"stringValue":"shelf is empty"}}]}]}]}]}"#,
            r#"{"status":"error","message":"failed","attributes":{"messageId":"@ID","error":{"kind":"RuntimeError","message":"shelf is empty"}}}"#,
        ],
    );
    assert_reads(
        "RuntimeException",
        &[
            r#"[2026-03-02 10:15:07] production.ERROR: shelf is empty {"messageId":"@ID","exception":"[object] (RuntimeException(code: 0): shelf is empty at /srv/app/Jobs/Ship.php:41)"}"#,
            "[2026-03-02 10:15:07] production.ERROR: shelf is empty {\"messageId\":\"@ID\",\"exception\":\"[object] (RuntimeException(code: 0): shelf is empty at /srv/Ship.php:41)\n[stacktrace]\n#0 {main}\n\"} ",
        ],
    );
}

#[test]
fn a_summary_says_what_was_seen_and_what_was_missing() {
    let log = [
        r#"{"level":"error","error":"boom"}"#,
        r#"{"level":"error","messageId":"m-1","err"#,
        "ERROR Failed to process message message_id=m-2",
    ];
    let seen = summary(log.join("\n"));
    assert_eq!((seen.lines, seen.entries, seen.failures), (3, 3, 0));
    assert_eq!(
        (seen.without_id, seen.broken_json, seen.without_error),
        (1, 1, 1)
    );
    assert_eq!(Vec::from_iter(seen.layouts), [Layout::Json, Layout::Text]);
}

#[test]
fn a_list_that_is_cut_short_is_counted_as_broken() {
    assert_eq!(summary(r#"[{"level":"info"},{"level":"#).broken_json, 1);
}

#[test]
fn cut_json_after_text_is_counted_as_broken() {
    for (log, broken) in [
        (r#"ERROR Job failed {"messageId":"m-1","err"#, 1),
        (r#"INFO Parameters {"order"=>7}"#, 0),
    ] {
        assert_eq!(summary(log).broken_json, broken, "{log}");
    }
}

#[test]
fn a_ruby_job_goes_by_its_own_ids() {
    let job = json!({"job_class": "ShipJob", "job_id": "job-1", "arguments": [7]});
    let carried = json!({"class": "JobWrapper", "jid": "b4a577", "args": [job]});
    for (body, aliases) in [(job, &["job-1"][..]), (carried, &["b4a577", "job-1"])] {
        let letter = Letter {
            body: body.to_string(),
            ..Letter::default()
        };
        let reading = read(&letter, &Pointers::default());
        assert_eq!(reading.aliases, aliases);
        assert_eq!(reading.format, "plain-json");
    }
}
