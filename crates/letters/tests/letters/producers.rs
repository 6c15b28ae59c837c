//! What is read from each producer besides its error, and the variants that have no sample.

use nixie_letters::{Attribute, AttributeValue, Letter, Pointers, Remark, original, read};
use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{
    envelope, finds, keyed, letter, payload, reading,
    samples::sample,
    seeded, with_attributes,
    wrappers::{base64, gzip, nestings, wrapped},
};

#[test]
fn business_keys_reach_each_producers_payload() {
    for (name, pointer, value) in [
        (
            "lambda-destination-python",
            "/shipmentId",
            "9007199254740993",
        ),
        ("sns-subscription-no-error", "/list", "weekly"),
        (
            "eventbridge-rule-throttled",
            "/detail/orderId",
            "ord_HMr1CV",
        ),
        ("scheduler-queue-missing", "/accountId", "50318"),
        ("masstransit-fault", "/sku", "SKU-40217"),
        ("nservicebus-wrapped", "/AmountCents", "126154"),
        ("nservicebus-unwrapped", "/TimesheetId", "66120"),
        ("rebus-error-details", "/Table", "12"),
        ("wolverine-binary-envelope", "/loanId", "730144"),
        ("celery-task", "/0/0", "4417"),
        ("symfony-php-serialized", "/customer", "Café Øresund"),
        ("symfony-php-base64", "/deliveryId", "dlv_4Tq9Zr1c"),
        ("symfony-json", "/depot", "north"),
        ("laravel-job", "/email", "pickup.58204@example.com"),
        ("spring-kafka-dlt", "/transferId", "881204"),
        ("cloudevents-json", "/lockerNo", "23"),
        ("cloudevents-json", "/data/lockerNo", "23"),
    ] {
        let reading = read(&sample(name), &keyed(&[pointer]));
        assert_eq!(
            reading.business_keys,
            [(pointer.into(), value.into())],
            "{name}"
        );
        assert!(finds(&reading, value), "{name}");
    }
    assert_eq!(payload(&sample("lambda-kinesis-pointer")), None);
    assert!(finds(
        &reading(&sample("s3-object-created")),
        "price list (autumn).csv"
    ));
    assert!(finds(
        &reading(&sample("wolverine-binary-envelope")),
        "RenewalLimitException"
    ));
}

#[test]
fn origins_stacks_and_aliases_are_read() {
    for (name, origin, stack, alias) in [
        ("lambda-dlq-runtime-killed", "", "", "678816d4"),
        (
            "lambda-destination-node",
            "total-basket:$LATEST",
            "basket.mjs:31",
            "69998b43",
        ),
        (
            "lambda-kinesis-pointer",
            "to 49655404859688829461355603928330207627645128475447930710",
            "",
            "6a5803fb",
        ),
        (
            "lambda-kafka-pointer",
            "document-scans-2, from 4837979",
            "",
            "5d6df6c7",
        ),
        ("pipes-kinesis-pointer", "pipe/van-positions-to-map", "", ""),
        ("sns-wrapped-envelope", "topic reservations", "", "137ef4e5"),
        (
            "eventbridge-rule-throttled",
            "stateMachine:dispatch",
            "",
            "e2fdbc8f",
        ),
        ("scheduler-queue-missing", "trial-ending", "", "55aa2ed2"),
        ("masstransit-fault", "reserve-stock", "", "5de55689"),
        (
            "nservicebus-wrapped",
            "claims",
            "OpenClaimHandler.cs",
            "a18da3b9",
        ),
        (
            "rebus-error-details",
            "seating",
            "SeatPartyHandler.cs",
            "6f413fd7",
        ),
        (
            "wolverine-binary-envelope",
            "sqs://loans",
            "RenewLoanHandler.cs",
            "2445972d",
        ),
        ("celery-task", "reports.monthly", "", "e0d6695f"),
        ("symfony-php-serialized", "transport async", "#2 {main}", ""),
        ("symfony-json", "transport async", "#2 {main}", ""),
        ("laravel-job", "", "", "8439ef47"),
        (
            "kafka-connect-converter",
            "offset 2374567, connector receipts-sink",
            "JsonConverter.java",
            "",
        ),
        (
            "spring-kafka-dlt",
            "topic transfers, partition 4",
            "TransferListener.java",
            "",
        ),
        ("cloudevents-json", "lockers.example.com", "", "f8226320"),
    ] {
        let reading = reading(&sample(name));
        for (found, part) in [
            (reading.origin, origin),
            (reading.stack, stack),
            (reading.aliases.first().cloned(), alias),
        ] {
            assert!(
                found
                    .as_ref()
                    .map_or(part.is_empty(), |found| !part.is_empty()
                        && found.contains(part)),
                "{name}: {found:?}"
            );
        }
    }
}

#[test]
fn with_no_error_a_framework_names_the_kind() {
    for (name, kind) in [
        ("celery-task", "reports.tasks.build_statement"),
        ("laravel-job", r"App\Jobs\SendPickupReminder"),
        ("masstransit-skipped", "Shop.Contracts:WishlistShared"),
        ("spring-cloud-aws", "com.example.campus.EnrolmentRequested"),
        ("cloudevents-json", "com.example.locker.opened"),
        ("s3-object-created", "s3:ObjectCreated:Put"),
    ] {
        assert_eq!(
            reading(&sample(name)).title,
            format!("No error known: {kind}")
        );
    }
}

#[test]
fn an_s3_pointer_is_known_in_any_pairing_and_inside_an_envelope() {
    let place = json!({ "s3BucketName": "b", "s3Key": "k" });
    let pointer = json!(["com.amazon.sqs.javamessaging.MessageS3Pointer", place]);
    for parked in [
        letter(&pointer),
        with_attributes(letter(&place), &[("SQSLargePayloadSize", "9")]),
    ] {
        assert_eq!(
            (reading(&parked).format, reading(&parked).remarks),
            ("extended-client", vec![Remark::ObjectNotChecked])
        );
        assert_eq!(original(&parked), Some(parked));
    }
    assert_eq!(reading(&letter(place)).format, "plain-json");
    assert!(
        reading(&envelope(&pointer.to_string()))
            .remarks
            .contains(&Remark::ObjectNotChecked)
    );
}

#[test]
fn masstransit_details_are_read_where_they_were_sent() {
    let details = [
        ("MT-Fault-ExceptionType", "Shop.NoStock"),
        ("MT-Fault-StackTrace", "at Shop.Reserve()"),
        ("MT-Fault-RetryCount", "2"),
        (
            "MT-Fault-InputAddress",
            "amazonsqs://r/scope/stock?durable=false",
        ),
    ];
    let reading = reading(&with_attributes(sample("masstransit-fault"), &details));
    assert_eq!(
        [
            reading.error_type,
            reading.stack,
            reading.claimed_destination
        ]
        .map(Option::unwrap),
        ["Shop.NoStock", "at Shop.Reserve()", "stock"]
    );
    assert_eq!(reading.attempts, Some(3));
}

#[test]
fn a_dotnet_body_can_be_absent_compressed_or_marked() {
    let wrapped = |body: String| {
        payload(&letter(
            json!({ "Headers": { "NServiceBus.MessageId": "m" }, "Body": body }),
        ))
    };
    assert_eq!(wrapped("empty message".into()), None);
    assert_eq!(wrapped(base64("\u{feff}{}")).unwrap(), "{}");
    assert_eq!(wrapped(base64(gzip("<a/>"))).unwrap(), "<a/>");
}

#[test]
fn rebus_gives_its_last_whole_exception_in_any_culture() {
    let failure = |details: String| {
        let reading = reading(&letter(
            json!({ "headers": { "rbs2-error-details": details }, "body": "e30=" }),
        ));
        (
            reading.error_type,
            reading.error_text.unwrap(),
            reading.attempts,
        )
    };
    for time in [
        "09/11/2026 19:05:42 +00:00",
        "9/11/2026 7:05:42 PM +02:00",
        "11.09.2026 19.05.42 +00:00",
        "2026-09-11T19:05:42.9238729+00:00",
    ] {
        let one = |name| {
            format!("{time}: Db.{name} (0x80004005): no row: 7\r\n\r\nat all\r\n   at Db.Get()")
        };
        let details = format!(
            "3 unhandled exceptions: {}\r\n\r\n{}\r\n\r\n{time}: Db.Cut: no r",
            one("First"),
            one("Last")
        );
        assert_eq!(
            failure(details),
            (
                Some("Db.Last".into()),
                "no row: 7\r\n\r\nat all".into(),
                Some(3)
            ),
            "{time}"
        );
        assert_eq!(
            failure(format!("{time}: Db.Cut: no r")),
            (Some("Db.Cut".into()), "no r".into(), None)
        );
    }
    assert_eq!(
        failure("Received an empty message".into()),
        (None, "Received an empty message".into(), None)
    );
}

#[test]
fn spring_kafka_numbers_can_be_binary() {
    let mut parked = with_attributes(letter("{}"), &[("kafka_dlt-exception-fqcn", "a.Wrapper")]);
    for (name, bytes) in [
        ("kafka_dlt-original-topic", &b"transfers"[..]),
        ("kafka_dlt-original-partition", &0_u32.to_be_bytes()),
        ("kafka_dlt-original-offset", &668_161_u64.to_be_bytes()),
        ("retry_topic-attempts", &50_u32.to_be_bytes()),
    ] {
        parked.attributes.insert(
            name.into(),
            Attribute {
                data_type: "Binary".into(),
                value: AttributeValue::Binary(bytes.into()),
            },
        );
    }
    let reading = reading(&parked);
    assert_eq!(
        (reading.error_type.unwrap().as_str(), reading.attempts),
        ("a.Wrapper", Some(50))
    );
    assert_eq!(
        reading.origin.unwrap(),
        "topic transfers, partition 0, offset 668161"
    );
}

#[test]
fn celery_and_cloudevents_have_two_encodings() {
    for body in [
        json!({ "headers": { "task": "t" }, "body": base64("[[1]]"), "properties": { "body_encoding": "base64" } }),
        json!({ "specversion": "1.0", "id": "1", "source": "s", "type": "t", "data_base64": base64("[[1]]") }),
    ] {
        assert_eq!(
            (
                reading(&letter(&body)).title.as_str(),
                payload(&letter(&body)).unwrap().as_str()
            ),
            ("No error known: t", "[[1]]")
        );
    }
}

pub fn wolverine(headers: &[(&str, &str)], data: &str) -> Letter {
    let mut bytes = [&[0; 8][..], &(headers.len() as i32).to_le_bytes()].concat();
    for text in headers.iter().flat_map(|&(name, value)| [name, value]) {
        bytes.push(text.len() as u8);
        bytes.extend(text.bytes());
    }
    bytes.extend(
        (data.len() as i32)
            .to_le_bytes()
            .into_iter()
            .chain(data.bytes()),
    );
    letter(base64(bytes))
}

#[test]
fn a_wolverine_envelope_with_no_failure_is_its_own_original() {
    let parked = wolverine(
        &[("message-type", "Renew"), ("api-key", "hunter2")],
        r#"{"pin":"hunter3"}"#,
    );
    assert_eq!(
        (reading(&parked).format, reading(&parked).title.as_str()),
        ("wolverine", "No error known: Renew")
    );
    assert!(!format!("{:?}", reading(&parked)).contains("hunter"));
    assert_eq!(original(&parked), Some(parked));
    let fragment = with_attributes(letter("0LpCocAQ"), &[("wolverine-fragment-id", "f")]);
    assert_eq!(reading(&fragment).remarks, [Remark::Fragment]);
}

fn laravel(command: &str) -> Letter {
    letter(
        json!({ "job": r"Illuminate\Queue\CallQueuedHandler@call", "displayName": "J", "data": { "command": command } }),
    )
}

#[test]
fn php_is_shown_as_json() {
    let command = "O:1:\"J\":3:{s:9:\"\0J\0secret\";s:7:\"a\";}é!\";s:1:\"l\";a:6:{i:0;b:1;i:1;d:0.5;i:2;d:INF;i:3;r:1;i:4;E:3:\"S:A\";i:5;C:1:\"K\":2:{}}}}s:1:\"n\";N;}";
    let list = json!({ "0": true, "1": 0.5, "2": "INF", "3": null, "4": "S:A", "5": "}}" });
    let shown: Value = serde_json::from_str(&payload(&laravel(command)).unwrap()).unwrap();
    assert_eq!(
        shown,
        json!({ "@class": "J", "secret": "a\";}é!", "l": list, "n": null })
    );
    assert!(
        reading(&laravel(command))
            .preview
            .contains(r#""secret":"[masked]""#)
    );
}

#[test]
fn php_that_is_broken_or_too_deep_is_left_as_it_is() {
    let deep = "a:1:{i:0;".repeat(20_000) + "N;" + &"}".repeat(20_000);
    for command in [
        "eyJpdiI6IiJ9",
        "s:99999999999999999999:\"",
        "a:4000000000:{}",
        "N;N;",
        &deep,
    ] {
        assert_eq!(
            payload(&laravel(command)).unwrap(),
            json!({ "command": command }).to_string()
        );
    }
    let mut cut = sample("symfony-php-serialized");
    cut.body.truncate(2000);
    assert_eq!(
        (reading(&cut).format, original(&cut)),
        ("symfony-php", None)
    );
}

/// A Symfony envelope around a PHP value, with slashes added.
fn symfony(message: &str) -> Letter {
    let class = r"Symfony\Component\Messenger\Envelope";
    let php = format!("O:36:\"{class}\":1:{{s:45:\"\0{class}\0message\";{message}}}");
    letter(
        php.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\0', r"\0"),
    )
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn no_producers_encoding_lets_a_secret_through(wrappers in nestings(), secret in "[a-z]{8}7zq", key in select(&["apiKey", "member"][..])) {
        let inner = json!({ key: secret, "id": 48113 }).to_string();
        let php = format!("O:1:\"J\":2:{{s:9:\"\0J\0{key}\";s:11:\"{secret}\";s:2:\"id\";i:48113;}}");
        for bare in [
            letter(json!({ "Headers": { "NServiceBus.MessageId": "m" }, "Body": base64(&inner) })),
            letter(json!({ "headers": { "rbs2-msg-id": "m" }, "body": base64(gzip(&inner)) })),
            letter(json!({ "headers": { "task": "t", "kwargsrepr": format!("{{'{key}': '{secret}'}}") }, "body": base64(&inner) })),
            letter(json!({ "specversion": "1.0", "id": "1", "source": "s", "type": "t", "data_base64": base64(&inner) })),
            wolverine(&[("message-type", "Renew"), (key, &secret)], &inner),
            laravel(&php),
            symfony(&php),
        ] {
            let parked = letter(wrapped(&bare.body, &wrappers));
            let reading = crate::shown(&parked, &Pointers { masked: vec!["/member".into()], ..keyed(&["/apiKey", "/member"]) });
            prop_assert!(finds(&reading, "48113") && !format!("{reading:?}").contains("7zq"), "{reading:?}");
        }
    }
}

#[test]
fn nested_causes_join_the_stack() {
    let cause = json!({ "errorType": "java.net.ConnectException", "errorMessage": "refused", "stackTrace": ["a.B.c(B.java:1)"] });
    let request = json!({ "functionArn": "f", "condition": "RetriesExhausted" });
    let lambda = letter(
        json!({ "requestContext": request, "requestPayload": {}, "responsePayload": { "errorType": "a.Failed", "cause": cause } }),
    );
    assert!(
        reading(&lambda)
            .stack
            .unwrap()
            .ends_with("Caused by: java.net.ConnectException: refused\n\tat a.B.c(B.java:1)")
    );

    let stamps = json!([{ "exceptionClass": "Failed", "flattenException": { "trace_as_string": "#0 {main}", "previous": { "class": "PDOException", "message": "gone" } } }]);
    let headers = json!({ r"X-Message-Stamp-Symfony\Component\Messenger\Stamp\ErrorDetailsStamp": stamps.to_string() });
    let symfony = with_attributes(
        letter("{}"),
        &[("X-Symfony-Messenger", &headers.to_string())],
    );
    assert!(
        reading(&symfony)
            .stack
            .unwrap()
            .starts_with("#0 {main}\nCaused by: PDOException: gone")
    );
}
