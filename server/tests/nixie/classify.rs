use nixie_testkit::*;
use serde_json::{Value, json};

/// With no config, database or AWS.
async fn classify(arguments: &[&str], input: &str) -> Finished {
    Finished::run(
        nixie_command().env_clear().arg("classify").args(arguments),
        input,
    )
    .await
}

fn message(error: &str) -> Value {
    json!({ "Body": orders(0..1)[0].failed_with(error).body })
}

fn lines(finished: &Finished) -> Vec<Value> {
    finished
        .out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[tokio::test]
async fn json_lines_and_the_aws_cli_s_output_give_the_same_line_for_each_message() {
    let messages = [
        message("order 48113 is late"),
        message("order 51877 is late"),
        json!({ "Body": "plain words" }),
    ];
    let finished = classify(
        &["--json"],
        &messages.each_ref().map(Value::to_string).join("\n"),
    )
    .await;
    let read = lines(&finished);
    assert_eq!(
        (finished.status, read.len(), &read[0]["class"]),
        (0, 3, &read[1]["class"])
    );
    assert_eq!(
        ["format", "error_type", "error_text", "attempts"].map(|field| &read[0][field]),
        [
            &json!("context-envelope"),
            &Value::Null,
            &json!("order 48113 is late"),
            &json!(3)
        ]
    );
    assert_eq!(
        (&read[2]["error_text"], &read[2]["attempts"]),
        (&Value::Null, &Value::Null)
    );

    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, format!("{:#}\n", json!({ "Messages": messages }))).unwrap();
    assert_eq!(
        lines(&classify(&[saved.path().to_str().unwrap(), "--json"], "").await),
        read
    );
}

#[tokio::test]
async fn the_table_has_the_largest_class_first_and_shows_no_secret_or_control_character() {
    let errors = [
        "\u{1b}[2J refused password=hunter2",
        "read timed out after 30 s",
        "read timed out after 31 s",
    ];
    let table = classify(
        &[],
        &errors.map(|error| message(error).to_string()).join("\n"),
    )
    .await
    .out;
    let rows: Vec<_> = table.lines().map(str::trim).collect();
    assert!(
        rows[1].starts_with("2  transient  context-envelope  read timed out after <"),
        "{table}"
    );
    assert!(
        rows[2].contains("refused") && !table.contains("hunter2") && !table.contains('\u{1b}'),
        "{table}"
    );
    assert_eq!(rows[4], "3 messages in 2 classes.");
}

#[tokio::test]
async fn what_cannot_be_read_is_named_by_its_line_and_the_rest_is_classified() {
    let finished = classify(
        &["--json"],
        &format!("{0}\n\n{{\"Body\": \n{0}\n", message("late")),
    )
    .await;
    assert_eq!((finished.status, lines(&finished).len()), (1, 2));
    assert!(finished.error.contains("line 3"), "{}", finished.error);

    let missing = classify(&["no-such-file"], "").await;
    assert!(
        missing.status == 2 && missing.error.contains("no-such-file"),
        "{missing:?}"
    );
}

#[tokio::test]
async fn suggested_merges_follow_the_table_and_stay_out_of_the_json_lines() {
    let messages = ["Oslo", "Lyon", "San Jose", "Porto", "Oslo"]
        .map(|city| message(&format!("no tax rate for {city}")).to_string());
    let input = messages.join("\n");

    let table = classify(&[], &input).await.out;
    let rows = Vec::from_iter(table.lines().map(str::trim));
    assert_eq!(
        rows[6..],
        [
            "5 messages in 4 classes.",
            "",
            "1 suggested merge would make 4 classes into 1:",
            "",
            "MESSAGES    CLASSES  PATTERN",
            "5          4  no tax rate for <varies>",
            "such as Oslo | Lyon | Porto | San Jose",
        ]
    );

    let finished = classify(&["--json"], &input).await;
    let read = lines(&finished);
    assert_eq!((finished.status, read.len()), (0, 5));
    assert_eq!(
        serde_json::from_str::<Value>(&finished.error).unwrap(),
        json!({
            "suggested_merge": "no tax rate for <varies>",
            "classes": [read[0]["class"], read[1]["class"], read[3]["class"], read[2]["class"]],
            "values": ["Oslo", "Lyon", "Porto", "San Jose"],
            "messages": 5,
        })
    );
}
