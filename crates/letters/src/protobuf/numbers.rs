//! Protobuf's numbers as JSON, with all their digits.

use prost_reflect::Kind;
use time::{OffsetDateTime, format_description::well_known::Rfc3339};

use super::wire::{Field, Value};
use crate::encodings::quoted;

/// `None` if the value is not written as one of this kind is.
pub fn declared(value: Value, kind: &Kind) -> Option<String> {
    Some(match (value, kind) {
        (Value::Varint(bits), Kind::Int32 | Kind::Int64)
        | (Value::Fixed64(bits), Kind::Sfixed64) => (bits as i64).to_string(),
        (Value::Varint(bits), Kind::Uint32 | Kind::Uint64)
        | (Value::Fixed64(bits), Kind::Fixed64) => bits.to_string(),
        (Value::Varint(bits), Kind::Sint32 | Kind::Sint64) => {
            ((bits >> 1) as i64 ^ -((bits & 1) as i64)).to_string()
        }
        (Value::Varint(bits @ ..=1), Kind::Bool) => (bits == 1).to_string(),
        (Value::Varint(bits), Kind::Enum(names)) => {
            let number = i32::try_from(bits as i64).ok()?;
            (names.get_value(number)).map_or(number.to_string(), |it| quoted(it.name()))
        }
        (Value::Fixed64(bits), Kind::Double) => float(format!("{:?}", f64::from_bits(bits))),
        (Value::Fixed32(bits), Kind::Float) => float(format!("{:?}", f32::from_bits(bits))),
        (Value::Fixed32(bits), Kind::Fixed32) => bits.to_string(),
        (Value::Fixed32(bits), Kind::Sfixed32) => (bits as i32).to_string(),
        _ => return None,
    })
}

/// JSON has no number for `NaN` or `inf`.
fn float(text: String) -> String {
    match text.ends_with(|last: char| last.is_ascii_digit()) {
        true => text,
        false => quoted(&text),
    }
}

/// A float if that is short, such as `12.5`. An integer's bits hardly ever make a short float.
pub fn guessed_64(bits: u64) -> String {
    short(f64::from_bits(bits).to_string(), 12).unwrap_or(bits.to_string())
}

pub fn guessed_32(bits: u32) -> String {
    short(f32::from_bits(bits).to_string(), 7).unwrap_or(bits.to_string())
}

fn short(float: String, max_chars: usize) -> Option<String> {
    let is_number = float.ends_with(|last: char| last.is_ascii_digit()) && float != "-0";
    (is_number && float.len() <= max_chars).then_some(float)
}

/// A `google.protobuf.Timestamp` in RFC 3339.
pub fn timestamp(fields: &[Field]) -> Option<String> {
    let (mut seconds, mut nanos) = (0, 0);
    for &field in fields {
        match field {
            (1, Value::Varint(bits)) => seconds = i128::from(bits as i64),
            (2, Value::Varint(bits)) => nanos = i128::from(bits),
            _ => return None,
        }
    }
    let time = OffsetDateTime::from_unix_timestamp_nanos(seconds * 1_000_000_000 + nanos).ok()?;
    Some(quoted(&time.format(&Rfc3339).ok()?))
}
