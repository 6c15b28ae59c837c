//! Protobuf messages as JSON.

mod numbers;
mod schema;
mod wire;
mod writer;

pub use schema::Schema;
use writer::Writer;

use crate::Pointers;

/// No more than a letter itself can be. A message's fields take many times its size in memory.
const MAX_BYTES: usize = 1 << 20;

pub struct Message {
    pub json: String,
    /// The same whichever of its fields are set.
    pub kind: String,
}

impl Message {
    /// By name if the bytes fit the queue's schema, else by number if they hold some text.
    pub fn read(bytes: &[u8], pointers: &Pointers) -> Option<Self> {
        if bytes.len() > MAX_BYTES {
            return None;
        }
        let fields = wire::fields(wire::without_frame(bytes)?)?;
        let is_text = wire::plain_text(bytes).is_some();
        let of_type = pointers.schema.as_ref().map(Schema::message);
        if let Some(of_type) = of_type
            && (fields.iter()).any(|field| of_type.get_field(field.0).is_some())
        {
            let mut writer = Writer::new(pointers, true);
            let json = writer.message(fields.clone(), Some(of_type), "");
            let is_sure = match is_text {
                true => writer.has_text && !writer.has_unknown,
                false => writer.has_text || !writer.has_unknown,
            };
            if is_sure && !writer.has_misfit {
                let kind = format!("Protobuf {}", of_type.full_name());
                return Some(Self { json, kind });
            }
        }
        if is_text {
            return None;
        }
        let mut writer = Writer::new(pointers, false);
        let (json, kind) = (writer.message(fields, of_type, ""), "Protobuf".into());
        writer.has_text.then_some(Self { json, kind })
    }
}
