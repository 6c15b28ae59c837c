//! Writes a message's fields as JSON: as its type declares them, or else by number and by guess.

use base64::{Engine, prelude::BASE64_STANDARD};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::{
    numbers,
    wire::{self, Field, Value},
};
use crate::{Pointers, encodings::quoted, json::Json, mask::names_a_secret};

/// What lies deeper is written as base64. Each level can take another pass over its bytes.
const MAX_DEPTH: usize = 32;
/// Bytes that only parse with a higher field number are more likely an id than a message.
const MAX_GUESSED_NUMBER: u32 = 2047;
const MIN_TEXT_BYTES: usize = 3;

/// In its methods, `path` is the JSON Pointer of what is written, with `*` for any index.
pub struct Writer<'a> {
    pointers: &'a Pointers,
    /// Without this, only a field that is masked by its name gets that name.
    has_names: bool,
    pub has_text: bool,
    /// Whether some field is not in its type.
    pub has_unknown: bool,
    /// Whether some field is not what its type says.
    pub has_misfit: bool,
}

impl<'a> Writer<'a> {
    pub fn new(pointers: &'a Pointers, has_names: bool) -> Self {
        Self {
            pointers,
            has_names,
            has_text: false,
            has_unknown: false,
            has_misfit: false,
        }
    }

    pub fn message(
        &mut self,
        mut fields: Vec<Field>,
        of_type: Option<&MessageDescriptor>,
        path: &str,
    ) -> String {
        fields.sort_by_key(|field| field.0);
        let mut members = Vec::new();
        for repeats in fields.chunk_by(|one, next| one.0 == next.0) {
            let number = repeats[0].0;
            let values = Vec::from_iter(repeats.iter().map(|field| field.1));
            let field = of_type.and_then(|it| it.get_field(number));
            let kind = field.as_ref().map(|field| kind_of(field, &fields));
            self.has_unknown |= field.is_none();
            members.push(match (&field, &kind) {
                (Some(field), Some(kind))
                    if self.has_names || self.pointers.masks_name(field.name()) =>
                {
                    let path = format!("{path}/{}", field.name());
                    member(field.name(), &self.declared(&values, field, kind, &path))
                }
                _ => {
                    let name = (number == 2).then(|| secret_name(&fields, path)).flatten();
                    let name = name.map_or(number.to_string(), String::from);
                    let of_type = kind.as_ref().and_then(Kind::as_message);
                    let path = format!("{path}/{number}");
                    member(&name, &self.undeclared(&values, of_type, &path))
                }
            });
        }
        format!("{{{}}}", members.join(","))
    }

    fn declared(
        &mut self,
        values: &[Value],
        field: &FieldDescriptor,
        kind: &Kind,
        path: &str,
    ) -> String {
        if field.is_map()
            && let Some(entry) = kind.as_message()
            && let Some(map) = self.map(values, entry, path)
        {
            return map;
        }
        if let ([value], false) = (values, field.is_list()) {
            return self.value(*value, kind, path);
        }
        let is_number = !matches!(kind, Kind::String | Kind::Bytes | Kind::Message(_));
        let (path, mut items) = (format!("{path}/*"), Vec::new());
        for &value in values {
            let packed = match value {
                Value::Bytes(bytes) if is_number => wire::unpack(kind.wire_type() as u32, bytes),
                _ => None,
            };
            for value in packed.unwrap_or(vec![value]) {
                items.push(self.value(value, kind, &path));
            }
        }
        format!("[{}]", items.join(","))
    }

    fn map(&mut self, values: &[Value], entry: &MessageDescriptor, path: &str) -> Option<String> {
        let kinds = [entry.get_field(1)?.kind(), entry.get_field(2)?.kind()];
        let entries = values.iter().map(|&value| {
            let fields = nested(value, path)?;
            match fields[..] {
                [(1, key), (2, value)] => Some([Some(key), Some(value)]),
                [(1, key)] => Some([Some(key), None]),
                [(2, value)] => Some([None, Some(value)]),
                [] => Some([None, None]),
                _ => None,
            }
        });
        let entries = entries.collect::<Option<Vec<_>>>()?;
        let (path, mut members) = (format!("{path}/*"), Vec::new());
        for [key, value] in entries {
            let key = key.map_or(quoted(""), |key| self.value(key, &kinds[0], &path));
            let value = value.map_or("null".into(), |value| self.value(value, &kinds[1], &path));
            members.push(member(&Json::of_valid(&key).text(), &value));
        }
        Some(format!("{{{}}}", members.join(",")))
    }

    fn value(&mut self, value: Value, kind: &Kind, path: &str) -> String {
        let json = match (value, kind) {
            (Value::Bytes(bytes), Kind::String) => {
                str::from_utf8(bytes).ok().map(|text| self.text(text))
            }
            (Value::Bytes(bytes), Kind::Bytes) => Some(base64(bytes)),
            (_, Kind::Message(of_type)) => nested(value, path).map(|fields| {
                let is_time = of_type.full_name() == "google.protobuf.Timestamp";
                let time = is_time.then(|| numbers::timestamp(&fields)).flatten();
                time.unwrap_or_else(|| self.message(fields, Some(of_type), path))
            }),
            _ => numbers::declared(value, kind),
        };
        self.has_misfit |= json.is_none();
        json.unwrap_or_else(|| self.guess(value, None, path))
    }

    /// Nothing in the bytes marks a list of one, but a `mask` pointer must find its item too.
    fn undeclared(
        &mut self,
        values: &[Value],
        of_type: Option<&MessageDescriptor>,
        path: &str,
    ) -> String {
        let any_item = format!("{path}/*");
        let is_list = (self.pointers.masked.iter()).any(|pointer| pointer.contains(&any_item));
        if let ([value], false) = (values, is_list) {
            return self.guess(*value, of_type, path);
        }
        let items = (values.iter()).map(|&value| self.guess(value, of_type, &any_item));
        format!("[{}]", Vec::from_iter(items).join(","))
    }

    fn guess(&mut self, value: Value, of_type: Option<&MessageDescriptor>, path: &str) -> String {
        let bytes = match value {
            Value::Varint(number) => return number.to_string(),
            Value::Fixed64(bits) => return numbers::guessed_64(bits),
            Value::Fixed32(bits) => return numbers::guessed_32(bits),
            Value::Bytes(bytes) => bytes,
        };
        if let Some(text) = wire::plain_text(bytes) {
            return self.text(text);
        }
        match nested(value, path) {
            Some(fields) if fields.iter().all(|field| field.0 <= MAX_GUESSED_NUMBER) => {
                self.message(fields, of_type, path)
            }
            _ => base64(bytes),
        }
    }

    fn text(&mut self, text: &str) -> String {
        self.has_text |= text.trim().len() >= MIN_TEXT_BYTES;
        quoted(text)
    }
}

fn nested<'a>(value: Value<'a>, path: &str) -> Option<Vec<Field<'a>>> {
    match value {
        Value::Bytes(bytes) if path.matches('/').count() < MAX_DEPTH => wire::fields(bytes),
        _ => None,
    }
}

/// The value of a `google.protobuf.Any` has the type that the field before it names.
fn kind_of(field: &FieldDescriptor, fields: &[Field]) -> Kind {
    if field.full_name() == "google.protobuf.Any.value"
        && let [(1, Value::Bytes(url)), ..] = fields
        && let Ok(url) = str::from_utf8(url)
        && let Some((_, name)) = url.rsplit_once('/')
        && let Some(of_type) = field.parent_pool().get_message_by_name(name)
    {
        return Kind::Message(of_type);
    }
    field.kind()
}

/// A map's entry or a header has a name in field 1. If that is a secret's, field 2 is written
/// under it, so that it is masked.
fn secret_name<'a>(fields: &[Field<'a>], path: &str) -> Option<&'a str> {
    let [(1, Value::Bytes(name)), (2, _), ref rest @ ..] = *fields else {
        return None;
    };
    let name = wire::plain_text(name).filter(|_| rest.is_empty() || !path.is_empty())?;
    (!name.contains(' ') && names_a_secret(name)).then_some(name)
}

fn member(name: &str, json: &str) -> String {
    format!("{}:{json}", quoted(name))
}

fn base64(bytes: &[u8]) -> String {
    quoted(&BASE64_STANDARD.encode(bytes))
}
