//! The objects in S3 that messages point to.

mod presence;
pub mod store;

use std::collections::HashMap;

use nixie_letters::{Fetched, S3Object};
use sqlx::PgConnection;

pub use self::presence::{Presence, check};
use self::store::{ObjectState, Pointer};
use crate::{
    Result,
    foundation::queues::{QueueSettings, Queues},
};

pub const NOT_ALLOWED: &str = "The object was not checked, and may be gone. Nixie reads and checks an extended \
                               client's object only where its bucket and key are within the queue's \
                               `payload_buckets` in the config file.";
pub const DENIED: &str = "The object was not checked, because AWS denied access. It may be gone, which S3 tells only \
                          to those with s3:ListBucket. Allow that and s3:GetObject, as `nixie init --policy-only` does.";

impl Pointer {
    /// A pointer is only its sender's claim, so the queue's config decides whether it is followed.
    pub fn allowed_object(&self, settings: &QueueSettings) -> Option<&S3Object> {
        let object = self.object.as_ref()?;
        let mut buckets = settings.payload_buckets.iter();
        buckets.any(|bucket| bucket.holds(object)).then_some(object)
    }
}

/// What the page says of the object, for each of the messages that points to one.
pub async fn remarks(
    db: &mut PgConnection,
    queues: &Queues,
    messages: &[i64],
) -> Result<HashMap<i64, String>> {
    let mut remarks = HashMap::new();
    for (message, queue, state) in store::states(db, messages).await? {
        let settings = queues.settings_of(queue);
        let is_fetching = settings.is_some_and(|settings| !settings.payload_buckets.is_empty());
        remarks.insert(message, words(state, is_fetching));
    }
    Ok(remarks)
}

fn words(state: ObjectState, is_fetching: bool) -> String {
    match state {
        ObjectState::Fetched => "Nixie shows and searches its own copy of the object.".into(),
        ObjectState::TooLarge => format!(
            "The object is past the limit of {} MiB, so it is not shown or searched.",
            Fetched::MAX_BYTES >> 20
        ),
        ObjectState::Gone => "The object was gone when Nixie last looked for it.".into(),
        ObjectState::Denied if is_fetching => DENIED.into(),
        ObjectState::Failed if is_fetching => {
            "The object was not checked, because S3 did not give it. Nixie keeps trying.".into()
        }
        ObjectState::Waiting if is_fetching => {
            "The object was not checked yet. Nixie is about to fetch it.".into()
        }
        _ => NOT_ALLOWED.into(),
    }
}
