//! Finding a rehearsal's copies in the staging dead-letter queue. Other people's messages stay there.

use std::collections::BTreeSet;

use nixie_aws::{Sweep, VISIBILITY};

use super::{
    Watcher,
    blind_spots::{BlindSpot, GRACE, cannot_see},
};
use crate::{
    Error, Result,
    foundation::queues,
    replays::{
        returns::{self, ArrivalIdentity, halt_past_tolerance, recognise},
        store::runs::Run,
    },
};

impl Watcher {
    pub(super) async fn collect_rehearsal_returns(&self, run: &Run) -> Result<Option<BlindSpot>> {
        let Some(rehearsal) = &run.plan.rehearsal else {
            return Ok(None);
        };
        let url = &rehearsal.dead_letter_url;
        let depth = match self.queue.aws.facts(url).await {
            Ok(queue) if queue.dead_letter_arn.is_some() => {
                return Ok(Some(cannot_see(
                    "The staging one has its own redrive policy, so Nixie does not receive from it",
                    GRACE,
                )));
            }
            Ok(queue) => queue.depth.visible + queue.depth.in_flight,
            Err(error) => return Ok(Some(cannot_see(&error.to_string(), GRACE))),
        };
        let mut sweep = Sweep::new(&self.queue.aws, url, depth);
        let swept = async {
            while self.collect_more(run, &mut sweep).await? {}
            Ok(())
        };
        let swept = swept.await;
        sweep.release().await;
        match swept {
            Ok(()) => Ok((sweep.unseen() > 0).then(|| {
                cannot_see(
                    "Some of the staging one's messages did not show",
                    GRACE + VISIBILITY,
                )
            })),
            Err(Error::Aws(error)) => Ok(Some(cannot_see(&error.to_string(), GRACE))),
            Err(error) => Err(error),
        }
    }

    /// Handles the sweep's next messages, and gives false once there are no more.
    async fn collect_more(&self, run: &Run, sweep: &mut Sweep<'_>) -> Result<bool> {
        let received = sweep.next().await?;
        if received.is_empty() {
            return Ok(false);
        }
        let identities = received.iter().map(|one| {
            let parsed =
                nixie_letters::ParsedLetter::new(&one.letter, nixie_letters::Pointers::NONE);
            ArrivalIdentity::new(&self.keys, &one.sqs_message_id, &parsed)
        });
        let identities: Vec<_> = identities.collect();
        let (identities, mut locked) =
            (Vec::from_iter(&identities), BTreeSet::from([run.queue_id]));
        let (mut tx, returns) = loop {
            let mut tx = queues::lock_each(self.db.write().await?, locked.clone()).await?;
            match recognise(&mut tx, run.queue_id, &mut locked, &identities, true).await? {
                Some(returns) => break (tx, returns),
                None => tx.rollback().await?,
            }
        };
        let ours: Vec<_> = received
            .iter()
            .zip(&returns)
            .filter_map(|(one, back)| Some((one, (*back)?)))
            .collect();
        let pointers = queues::pointers_of(&mut tx, run.queue_id).await?;
        let errors: Vec<_> = ours
            .iter()
            .map(|(one, back)| (*back, nixie_letters::read(&one.letter, &pointers).title))
            .collect();
        returns::explain_rehearsal_returns(&mut tx, &errors).await?;
        halt_past_tolerance(&mut tx, &returns).await?;
        tx.commit().await?;
        // The rehearsal's messages hold real data, so they must not stay in staging.
        sweep
            .delete(
                &ours
                    .iter()
                    .map(|(one, _)| one.sqs_message_id.clone())
                    .collect::<Vec<_>>(),
            )
            .await?;
        Ok(true)
    }
}
