//! Protobuf messages as JSON.

mod schema;

pub use schema::Schema;
