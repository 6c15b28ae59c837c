use serde::{Deserialize, Serialize};

use crate::keyword;

keyword! {
    /// What becomes of a note if part of it looks like a secret.
    #[derive(Default)]
    pub enum OnSecret {
        /// It is saved with that part masked.
        #[default]
        Mask,
        /// Nothing is saved, and the error names that part.
        Refuse,
        /// It is saved as typed, and the audit trail says so.
        Keep,
    }
}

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
