//! Splits Protobuf's bytes into fields, one level at a time.

use crate::encodings::as_text;

/// How deep in its file a type can be for Confluent's frame to be known.
const MAX_INDEXES: u64 = 4;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Varint(u64),
    Fixed64(u64),
    Bytes(&'a [u8]),
    Fixed32(u32),
}

/// A field's number, and one of its values.
pub type Field<'a> = (u32, Value<'a>);

/// `None` unless every byte belongs to a field.
pub fn fields(mut bytes: &[u8]) -> Option<Vec<Field<'_>>> {
    let mut fields = Vec::new();
    while !bytes.is_empty() {
        let tag = u32::try_from(varint(&mut bytes)?).ok()?;
        if tag >> 3 == 0 {
            return None;
        }
        fields.push((tag >> 3, value(tag & 7, &mut bytes)?));
    }
    Some(fields)
}

/// The numbers of a packed list.
pub fn unpack(wire_type: u32, mut bytes: &[u8]) -> Option<Vec<Value<'_>>> {
    let mut values = Vec::new();
    while !bytes.is_empty() {
        values.push(value(wire_type, &mut bytes)?);
    }
    Some(values)
}

/// Much text also parses as fields. It is only taken for them if it starts with a line feed, which
/// is the tag of a string in field 1, and the lengths of its strings add up.
pub fn plain_text(bytes: &[u8]) -> Option<&str> {
    let is_string = |field: &Field| matches!(field.1, Value::Bytes(_));
    let is_message =
        || bytes.starts_with(b"\n") && fields(bytes).is_some_and(|all| all.iter().all(is_string));
    as_text(bytes).filter(|_| !is_message())
}

/// The message in gRPC's or Confluent's frame. Both start with a zero, and no message does.
pub fn without_frame(bytes: &[u8]) -> Option<&[u8]> {
    let Some((&[0, header @ ..], mut rest)) = bytes.split_first_chunk::<5>() else {
        return Some(bytes);
    };
    let is_grpc = u32::from_be_bytes(header) as usize == rest.len() && !rest.starts_with(&[0]);
    if !is_grpc {
        let indexes = varint(&mut rest).filter(|count| *count <= 2 * MAX_INDEXES)? / 2;
        for _ in 0..indexes {
            varint(&mut rest)?;
        }
    }
    Some(rest)
}

fn value<'a>(wire_type: u32, rest: &mut &'a [u8]) -> Option<Value<'a>> {
    Some(match wire_type {
        0 => Value::Varint(varint(rest)?),
        1 => Value::Fixed64(u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?)),
        2 => {
            let length = usize::try_from(varint(rest)?).ok()?;
            Value::Bytes(rest.split_off(..length)?)
        }
        5 => Value::Fixed32(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?)),
        _ => return None,
    })
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *rest.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}
