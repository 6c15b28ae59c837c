//! Trying a field on a queue's newest messages.

use std::time::{Duration, Instant};

use nixie_domain::{FieldChange, FieldPreview, FieldRole};
use sqlx::PgConnection;

use super::{moves::Moves, values::Values};
use crate::{
    Result,
    classes::grouping::store::{arrivals, regroupings, rules},
    desk::reclassifying,
    foundation::{
        keys::Keyring,
        queues::{self, QueueId},
    },
    messages::stored,
};

const SAMPLE: i64 = 500;
const MAX_TIME: Duration = Duration::from_secs(5);
const CLASSES_SHOWN: usize = 10;

pub async fn on_newest(
    db: &mut PgConnection,
    keys: &Keyring,
    queue: QueueId,
    new: &FieldChange,
) -> Result<FieldPreview> {
    let total = regroupings::size_of(db, queue).await?;
    let mut classifier = rules::classifier_of(db, queue).await?;
    let (mut values, mut moves) = (Values::new(new, &classifier.pointers), Moves::default());
    queues::add_pointer(&mut classifier.pointers, new.role, &new.pointer);

    let newest = arrivals::newest_messages(db, queue, i64::MAX, SAMPLE).await?;
    let (started, mut tried) = (Instant::now(), 0);
    while tried < newest.len() && started.elapsed() < MAX_TIME {
        let left = &newest[tried..];
        let (done, classified) = reclassifying::read_again(db, keys, &classifier, left).await?;
        // A title that was read with a new business key could show what is masked today.
        if new.role != FieldRole::BusinessKey {
            moves.add(classified);
        }
        for message in stored::arrivals(db, &left[..done]).await?.into_iter().rev() {
            if let Ok(letter) = keys.open(message.first) {
                values.add(&letter);
            }
        }
        tried += done;
    }

    let (tried, mut classes) = (tried as i64, moves.classes(db, queue).await?);
    let moved: i64 = classes.iter().map(|class| class.messages).sum();
    let class_count = classes.len() as i64;
    classes.truncate(CLASSES_SHOWN);
    Ok(FieldPreview {
        tried,
        total: total.max(tried),
        warning: values.warning(tried >= total),
        found: values.found,
        masked: values.masked,
        unmasked: values.unmasked,
        examples: values.examples,
        moved,
        class_count,
        classes,
    })
}
