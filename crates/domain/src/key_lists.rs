use crate::{KeyListId, wire};

pub const MAX_UPLOAD_BYTES: usize = 100 << 20;

wire! {
    /// Business keys that someone says have already taken effect. Counts are as of the upload.
    pub struct KeyList {
        pub id: KeyListId,
        pub queue: String,
        /// The business key that the list is of, as its JSON Pointer.
        pub key: String,
        /// The column that was read, if the file had a header.
        pub column: Option<String>,
        /// Every column of that header, any of which can be asked for in its place.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub columns: Vec<String>,
        /// Distinct keys.
        pub keys: i64,
        /// Keys that no message of the queue has.
        pub unmatched: i64,
        /// Parked messages that have one of the keys.
        pub matching_parked: i64,
        /// Parked messages that lack this business key, or whose key is listed only with other leading zeros or letter case.
        pub unchecked_parked: i64,
    }

    #[derive(Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct KeyListOptions {
        pub queue: String,
        /// One of the queue's `business_keys`; needed if it has several.
        pub key: Option<String>,
        /// A column's name or number, where the header does not tell.
        pub column: Option<String>,
    }
}
