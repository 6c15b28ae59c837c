//! What a replay sends for each producer, and what the approver is told.

use nixie_letters::{Letter, Remark, original};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::{
    letter, moved_from, reading,
    samples::{sample, samples},
    text, with_attributes,
};

fn attribute_names(letter: &Letter) -> Vec<&str> {
    letter.attributes.keys().map(String::as_str).collect()
}

#[test]
fn each_sample_has_its_remarks_and_its_destination() {
    use Remark::*;
    let function = "arn:aws:lambda:eu-west-1:123456789012:function:assign-zone:$LATEST";
    for (name, remarks, claimed) in [
        ("envelope-missing-order-id", &[NoPayload][..], None),
        ("envelope-tax-503-with-payload", &[PayloadOnly], None),
        (
            "lambda-dlq-runtime-killed",
            &[DropsLambdaAttributes, FunctionNotNamed],
            None,
        ),
        ("lambda-destination-python", &[EventOnly], Some(function)),
        ("lambda-kinesis-pointer", &[StreamPointer], None),
        ("lambda-kafka-pointer", &[StreamPointer], None),
        ("pipes-kinesis-pointer", &[StreamPointer], None),
        ("sns-wrapped-envelope", &[NoPayload], None),
        (
            "eventbridge-rule-throttled",
            &[DropsEventBridgeAttributes, OneTarget, TargetNotAQueue],
            None,
        ),
        (
            "scheduler-queue-missing",
            &[MessageBodyOnly],
            Some("trial-reminders"),
        ),
        ("s3-test-event", &[TestEvent], None),
        ("extended-client-pointer", &[ObjectNotChecked], None),
        (
            "masstransit-fault",
            &[DropsMassTransitHeaders],
            Some("reserve-stock"),
        ),
        (
            "masstransit-skipped",
            &[DropsMassTransitHeaders, NoConsumer],
            None,
        ),
        (
            "nservicebus-wrapped",
            &[DropsNServiceBusHeaders],
            Some("claims"),
        ),
        (
            "nservicebus-unwrapped",
            &[DropsNServiceBusHeaders],
            Some("payroll"),
        ),
        ("rebus-error-details", &[DropsRebusHeaders], Some("seating")),
        (
            "wolverine-binary-envelope",
            &[BinaryEnvelope],
            Some("loans"),
        ),
        ("celery-task", &[], Some("reports-monthly")),
        ("symfony-php-base64", &[PhpEnvelope, TransportAlias], None),
        ("symfony-json", &[DropsSymfonyStamps, TransportAlias], None),
        ("kafka-connect-converter", &[FromTopic], None),
        ("spring-kafka-dlt", &[FromTopic], None),
    ] {
        let mut reading = reading(&sample(name));
        reading.remarks.retain(|remark| remark.applies(false));
        assert_eq!(
            (&reading.remarks[..], reading.claimed_destination.as_deref()),
            (remarks, claimed),
            "{name}"
        );
    }
}

#[test]
fn a_changed_or_missing_original_always_has_a_remark() {
    for (sample, parked) in samples() {
        let (remarks, name) = (reading(&parked).remarks, &sample["name"]);
        let only_on = |verbatim: bool| {
            remarks
                .iter()
                .any(|remark| remark.applies(verbatim) && !remark.applies(!verbatim))
        };
        let differs = original(&parked).as_ref() != Some(&parked);
        assert_eq!(
            (only_on(false), only_on(true)),
            (differs, differs),
            "{name}"
        );
        let offers_export = remarks
            .first()
            .is_some_and(|first| first.words().to_lowercase().contains("export"));
        assert_eq!(original(&parked).is_none(), offers_export, "{name}");
    }
}

#[test]
fn what_sqs_moved_keeps_only_the_warnings_about_its_content() {
    for (sample, parked) in samples() {
        let moved = moved_from("orders", parked);
        let remarks = reading(&moved).remarks;
        match sample["name"].as_str().unwrap() {
            "extended-client-pointer" => assert_eq!(remarks, [Remark::ObjectNotChecked]),
            "s3-test-event" => assert_eq!(remarks, [Remark::TestEvent]),
            name => assert_eq!(remarks, [], "{name}"),
        }
        assert_eq!(original(&moved), Some(moved));
    }
}

#[test]
fn a_remark_is_found_again_by_its_slug() {
    for remark in Remark::iter() {
        assert_eq!(<&str>::from(remark).parse(), Ok(remark));
    }
}

#[test]
fn headers_are_cut_out_and_every_other_byte_stays() {
    let body = |headers: &str| {
        format!(" {{ \"n\" : 1.50, \"headers\" : {{{headers}}} , \"body\":\"e30\\u003d\" }}\n")
    };
    let (kept, cut) = (
        r#""rbs2-msg-id" : "\u00e9""#,
        r#""rbs2-source\u002dqueue":"q""#,
    );
    for (headers, left) in [
        (format!("{cut},{kept}"), kept.into()),
        (format!("\n  {kept},\n  {cut}\n"), format!("\n  {kept}\n")),
        (
            format!("{kept}, {cut}, {cut}, \"x\":{{{cut}}}"),
            format!("{kept}, \"x\":{{{cut}}}"),
        ),
        (format!("{cut} , {cut}"), String::new()),
    ] {
        assert_eq!(original(&letter(body(&headers))).unwrap().body, body(&left));
    }
}

#[test]
fn nservicebus_loses_only_its_failure_headers() {
    let parked = sample("nservicebus-wrapped");
    let mut expected: Value = serde_json::from_str(&parked.body).unwrap();
    let failure = ["Retries", "ExceptionInfo", "TimeOfFailure", "FailedQ"];
    expected["Headers"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| !failure.contains(&name.split('.').nth(1).unwrap()));
    assert_eq!(
        serde_json::from_str::<Value>(&original(&parked).unwrap().body).unwrap(),
        expected
    );

    let bare = |headers| {
        with_attributes(
            letter("<a/>"),
            &[
                ("NServiceBus.AmazonSQS.Headers", headers),
                ("S3BodyKey", "k"),
            ],
        )
    };
    let parked = bare(r#"{"NServiceBus.FailedQ":"Sales.Orders.fifo","NServiceBus.MessageId":"m"}"#);
    assert_eq!(
        original(&parked),
        Some(bare(r#"{"NServiceBus.MessageId":"m"}"#))
    );
    assert_eq!(
        reading(&parked).claimed_destination.unwrap(),
        "Sales-Orders.fifo"
    );
    assert!(reading(&parked).remarks.contains(&Remark::ObjectNotChecked));
}

#[test]
fn masstransit_keeps_its_fault_address() {
    let parked = with_attributes(
        sample("masstransit-fault"),
        &[
            ("MT-Fault-Address", "a"),
            ("MT-Host-MachineName", "m"),
            ("tenant", "north"),
        ],
    );
    let sent = original(&parked).unwrap();
    assert_eq!(
        attribute_names(&sent),
        ["Content-Type", "MT-Fault-Address", "tenant"]
    );
    assert_eq!(sent.body, parked.body);
}

#[test]
fn symfony_json_loses_its_failure_stamps() {
    let parked = sample("symfony-json");
    let left = r#"{"X-Message-Stamp-Symfony\\Component\\Messenger\\Stamp\\BusNameStamp":"[{\"busName\":\"messenger.bus.default\"}]"}"#;
    assert_eq!(
        original(&parked),
        Some(with_attributes(
            parked.clone(),
            &[("X-Symfony-Messenger", left)]
        ))
    );
    assert!(
        reading(&parked)
            .remarks
            .contains(&Remark::KeepsFailureStamp)
    );
}

#[test]
fn a_rules_event_goes_by_its_target() {
    let to = |target| {
        with_attributes(
            sample("eventbridge-rule-throttled"),
            &[("TARGET_ARN", target)],
        )
    };
    let (queue, function) = (
        "arn:aws:sqs:r:1:packing",
        "arn:aws:lambda:r:1:function:pack",
    );
    assert_eq!(original(&to(queue)), Some(letter(&to(queue).body)));
    assert_eq!(
        [queue, function].map(|arn| reading(&to(arn)).claimed_destination.unwrap()),
        ["packing", function]
    );
    assert_eq!(original(&to("arn:aws:sns:r:1:news")), None);
}

#[test]
fn a_schedule_gives_the_message_that_it_asked_to_send() {
    let mut parked = sample("scheduler-queue-missing");
    assert_eq!(
        original(&parked),
        Some(letter(r#"{"accountId":50318,"daysLeft":3}"#))
    );
    let cut = with_attributes(parked.clone(), &[("IS_PAYLOAD_TRUNCATED", "true")]);
    assert_eq!(
        (original(&cut), reading(&cut).remarks[0]),
        (None, Remark::Truncated)
    );

    let attributes = json!({ "tenant": { "DataType": "String", "StringValue": "north" } });
    parked.body = json!({ "QueueUrl": "https://q/1/a.fifo", "MessageBody": "hi", "MessageGroupId": "g", "MessageAttributes": attributes }).to_string();
    let sent = original(&parked).unwrap();
    assert_eq!(sent.group_id(), Some("g"));
    assert_eq!(
        Vec::from_iter(sent.attributes),
        [("tenant".into(), text("north"))]
    );

    parked.body = r#"{"FunctionName":"f"}"#.into();
    assert_eq!(
        (original(&parked), reading(&parked).remarks[0]),
        (None, Remark::ApiRequest)
    );
    let templated = with_attributes(parked, &[("TARGET_ARN", "arn:aws:sqs:r:1:jobs")]);
    assert_eq!(original(&templated), Some(letter(&templated.body)));
}

#[test]
fn a_deadline_is_warned_of() {
    for body in [
        json!({ "headers": { "task": "t", "expires": "2026-01-01T00:00:00" }, "body": "W10=" }),
        json!({ "job": r"Illuminate\Queue\CallQueuedHandler@call", "displayName": "J", "retryUntil": 1 }),
        json!({ "headers": { "rbs2-time-to-be-received": "00:05:00" }, "body": "e30=" }),
    ] {
        assert_eq!(
            reading(&letter(&body)).remarks,
            [Remark::MayHaveExpired],
            "{body}"
        );
    }
}
