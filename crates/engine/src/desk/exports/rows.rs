//! One message as one line of an export. Every cell comes from the masked message that its page shows.

use nixie_domain::{ExportColumn, ExportLayout, Message, MessageDetail, OwnColumn};
use serde::{Serialize, Serializer, de::IgnoredAny};
use serde_json::{Value, json};

use crate::foundation::export;

/// The last column of every row, which says why other cells are empty.
const PROBLEM: &str = "problem";
/// Columns can overlap, so a row could otherwise be many times the size of its payload.
const MAX_ROW_BYTES: usize = 16 << 20;

/// A JSON object that keeps its members in order.
struct Members<'a>(Vec<(&'a str, Value)>);

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

pub fn names(columns: &[ExportColumn]) -> impl Iterator<Item = &str> {
    columns.iter().map(ExportColumn::name).chain([PROBLEM])
}

pub fn line(layout: &ExportLayout, detail: &MessageDetail) -> String {
    match layout {
        ExportLayout::Whole => export::json_line(detail),
        ExportLayout::JsonLines(columns) => {
            let members = names(columns).zip(values(columns, detail));
            export::json_line(&Members(members.collect()))
        }
        ExportLayout::Csv(columns) => export::csv_line(texts(columns, detail).into_iter()),
    }
}

/// The cells as people read them.
pub fn texts(columns: &[ExportColumn], detail: &MessageDetail) -> Vec<String> {
    let mut texts = Vec::from_iter(values(columns, detail).into_iter().map(text_of));
    for (column, text) in columns.iter().zip(&mut texts) {
        if let Some(time) = time_in_words(column, &detail.message) {
            *text = time;
        }
    }
    texts
}

/// Empty if it is gone or cannot be opened.
pub fn payload(detail: &MessageDetail) -> &str {
    let contents = &detail.contents;
    contents.payload.as_ref().unwrap_or(&contents.body)
}

fn values(columns: &[ExportColumn], detail: &MessageDetail) -> Vec<Value> {
    let mut problem = detail
        .problem
        .clone()
        .or_else(|| why_no_fields(columns, detail));
    let (mut values, mut room) = (vec![], MAX_ROW_BYTES);
    for column in columns {
        values.push(match column {
            ExportColumn::Own(own) => own_value(*own, detail),
            ExportColumn::Field(pointer) => {
                let found = nixie_letters::masked_values_at(payload(detail), pointer);
                let sizes = found.iter().map(|text| size_of::<Value>() + text.len());
                match room.checked_sub(sizes.sum::<usize>()) {
                    Some(left) => {
                        room = left;
                        field_value(pointer, found)
                    }
                    None => {
                        problem = Some("Fields past 16 MiB in one row are left empty.".into());
                        Value::Null
                    }
                }
            }
        });
    }
    values.push(json!(problem));
    values
}

fn own_value(column: OwnColumn, detail: &MessageDetail) -> Value {
    let (message, failure) = (&detail.message, &detail.failure);
    match column {
        OwnColumn::Id => json!(message.id),
        OwnColumn::SqsMessageId => json!(message.sqs_message_id),
        OwnColumn::BusinessKeys => json!(message.business_keys),
        OwnColumn::Queue => json!(message.queue),
        OwnColumn::State => json!(message.state),
        OwnColumn::Class => json!(message.class),
        OwnColumn::ClassTitle => json!(message.class_title),
        OwnColumn::ErrorType => json!(failure.error_type),
        OwnColumn::ErrorText => json!(failure.error_text),
        OwnColumn::SentAt => json!(message.sent_at),
        OwnColumn::AgeIsAtLeast => json!(message.age_is_at_least),
        OwnColumn::FailedAt => json!(message.failed_at),
        OwnColumn::ArrivedAt => json!(message.arrived_at),
    }
}

/// A number stays text, so that no reader rounds it.
fn field_value(pointer: &str, found: Vec<String>) -> Value {
    if found.is_empty() || pointer.split('/').all(|step| step != "*") {
        found.into_iter().next().map_or(Value::Null, Value::String)
    } else {
        Value::from(found)
    }
}

fn text_of(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(items) => Vec::from_iter(items.into_iter().map(text_of)).join(", "),
        other => other.to_string(),
    }
}

fn time_in_words(column: &ExportColumn, message: &Message) -> Option<String> {
    let ExportColumn::Own(own) = column else {
        return None;
    };
    Some(match own {
        OwnColumn::SentAt if message.age_is_at_least => message.sent_at.utc() + " or earlier",
        OwnColumn::SentAt => message.sent_at.utc(),
        OwnColumn::FailedAt => match message.failed_at {
            Some(at) => at.utc(),
            None => "before Nixie started watching".into(),
        },
        OwnColumn::ArrivedAt => message.arrived_at.utc(),
        _ => return None,
    })
}

fn why_no_fields(columns: &[ExportColumn], detail: &MessageDetail) -> Option<String> {
    if let Some(removal) = detail.message.removed {
        return Some(removal.words().into());
    }
    let wants_fields = columns.iter().any(|column| column.pointer().is_some());
    (wants_fields && serde_json::from_str::<IgnoredAny>(payload(detail)).is_err())
        .then(|| "Its payload is not JSON.".into())
}

#[cfg(test)]
mod tests {
    use nixie_domain::{ClassId, Contents, Failure, MessageId, MessageState, Removal, Timestamp};
    use time::macros::datetime;

    use super::*;

    fn loaded(body: &str) -> MessageDetail {
        let message = Message {
            id: MessageId(7),
            sqs_message_id: "sqs-7".into(),
            queue: "orders".into(),
            class: ClassId(1),
            class_title: "Timeout".into(),
            state: MessageState::Parked,
            business_keys: vec![],
            preview: String::new(),
            returns: 0,
            vanished: false,
            discard_confirmed: false,
            removed: None,
            sent_at: Timestamp(datetime!(2026-03-01 14:30 UTC)),
            age_is_at_least: true,
            failed_at: None,
            arrived_at: Timestamp(datetime!(2026-03-14 09:00 UTC)),
        };
        MessageDetail {
            message,
            contents: Contents {
                body: body.into(),
                ..Contents::default()
            },
            has_original: true,
            remarks: vec![],
            failure: Failure::default(),
            problem: None,
        }
    }

    fn columns(names: &str) -> Vec<ExportColumn> {
        names.split(' ').map(|name| name.parse().unwrap()).collect()
    }

    #[test]
    fn a_time_says_no_more_than_is_known() {
        assert_eq!(
            texts(&columns("sent_at failed_at arrived_at"), &loaded("{}")),
            [
                "2026-03-01 14:30:00 UTC or earlier",
                "before Nixie started watching",
                "2026-03-14 09:00:00 UTC",
                ""
            ]
        );
    }

    #[test]
    fn json_lines_keep_the_order_of_columns_and_the_digits_of_numbers() {
        let layout = ExportLayout::JsonLines(columns("sent_at failed_at /n /all/* /none/*"));
        assert_eq!(
            line(&layout, &loaded(r#"{"n":9007199254740993.10,"all":[1]}"#)).trim_end(),
            r#"{"sent_at":"2026-03-01T14:30:00Z","failed_at":null,"/n":"9007199254740993.10","/all/*":["1"],"/none/*":null,"problem":null}"#
        );
    }

    #[test]
    fn a_message_without_fields_still_has_a_row_that_says_why() {
        let mut erased = loaded("");
        erased.message.removed = Some(Removal::Erased);
        for (one, problem) in [
            (loaded(r#"{"b":1}"#), ""),
            (loaded("<a>1</a>"), "Its payload is not JSON."),
            (erased, "It has been erased."),
        ] {
            assert_eq!(texts(&columns("id /a"), &one), ["7", "", problem]);
        }
    }

    #[test]
    fn overlapping_columns_cannot_multiply_a_payload() {
        let body = format!(r#"{{"a":["{}"],"b":1}}"#, "x".repeat(MAX_ROW_BYTES / 2));
        let row = texts(&columns("/a /a/0 /b"), &loaded(&body));
        assert!(row[0].len() > MAX_ROW_BYTES / 2 && row[1].is_empty() && row[2] == "1");
        assert!(row[3].contains("16 MiB"));
    }
}
