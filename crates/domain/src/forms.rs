use serde::{Deserialize, Serialize};

/// What a form's server function answers with, unless it is a [`Problem`](crate::Problem).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FormReply {
    /// The form's own page shows the change.
    Done,
    /// A path on this site.
    GoTo(String),
    /// HTML, such as a preview. With the wasm, each of its elements updates the one that has its id.
    Show(String),
}
