//! Ids, states, the access policy and the types that cross the wire. No I/O; builds for wasm.

mod access;
mod accounts;
mod advice;
mod alerts;
mod audit;
mod audit_actions;
mod causes;
mod classes;
mod conflicts;
mod drills;
mod evidence;
mod exports;
mod failures;
mod fields;
mod forms;
mod health;
mod ids;
mod json;
mod key_lists;
mod messages;
mod paging;
mod problem;
mod queues;
mod replays;
mod retention;
mod roles;
mod rules;
mod search;
mod selection;
mod subject;
mod tasks;
mod timeline;
mod times;
mod words;

pub use access::*;
pub use accounts::*;
pub use advice::*;
pub use alerts::*;
pub use audit::*;
pub use audit_actions::*;
pub use causes::*;
pub use classes::*;
pub use drills::*;
pub use evidence::*;
pub use exports::*;
pub use failures::*;
pub use fields::*;
pub use forms::*;
pub use health::*;
pub use ids::*;
pub use json::*;
pub use key_lists::*;
pub use messages::*;
pub use paging::*;
pub use problem::*;
pub use queues::*;
pub use replays::*;
pub use retention::*;
pub use roles::*;
pub use rules::*;
pub use search::*;
pub use selection::*;
pub use subject::*;
pub use tasks::*;
pub use timeline::*;
pub use times::*;
pub use words::*;

/// Declares types that cross the wire and appear in the OpenAPI document. A name there is public, so a type
/// that is renamed keeps it with `schema(as = Name)`.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
        $item
    )*};
}
pub(crate) use wire;

/// Declares an enum that has one snake_case spelling in JSON, URLs and, given a type name, Postgres.
macro_rules! keyword {
    ($(in $postgres:literal:)? $(#[$meta:meta])* pub enum $name:ident $variants:tt) => {
        $crate::wire! {
            #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
            #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
            #[serde(rename_all = "snake_case")]
            #[strum(serialize_all = "snake_case")]
            $(#[cfg_attr(
                feature = "server",
                derive(sqlx::Type),
                sqlx(type_name = $postgres, rename_all = "snake_case")
            )])?
            $(#[$meta])*
            pub enum $name $variants
        }

        impl $name {
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
        }
    };
}
pub(crate) use keyword;
