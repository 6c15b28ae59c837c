//! Handing the audit trail's checkpoints to the outside, and telling of a trail that was changed.

use nixie_domain::{AlertKind, Checkpoint, Medium};
use sqlx::PgConnection;

use super::{
    Route,
    conditions::Condition,
    store::{firing, outbox},
};
use crate::{Engine, Result, audit, export::json_line};

impl Engine {
    pub(super) async fn tell_of_trail(&self, db: &mut PgConnection) -> Result<()> {
        while let Some(checkpoint) = audit::take_unannounced(db).await? {
            let Checkpoint {
                seq,
                hash,
                signed_at,
                public_key,
                signature,
            } = &checkpoint;
            // A warning, so that no usual log level drops it.
            tracing::warn!(
                seq,
                hash,
                signed_at,
                public_key,
                signature,
                "audit checkpoint"
            );
            let summary =
                format!("The audit trail is signed up to event {seq}. Keep this checkpoint");
            let alert = self
                .tell(
                    db,
                    AlertKind::Checkpoint,
                    summary,
                    json_line(&checkpoint).trim_end().into(),
                )
                .await?;
            firing::resolve(db, &[alert]).await?;
        }
        match (
            audit::flaw_found(db).await?,
            firing::of_changed_trail(db).await?,
        ) {
            (Some(flaw), None) => {
                _ = self
                    .tell(
                        db,
                        AlertKind::TrailChanged,
                        "The audit trail has been changed".into(),
                        flaw.to_string(),
                    )
                    .await?
            }
            (None, Some(alert)) => firing::resolve(db, &[alert]).await?,
            _ => {}
        }
        Ok(())
    }

    async fn tell(
        &self,
        db: &mut PgConnection,
        kind: AlertKind,
        summary: String,
        detail: String,
    ) -> Result<i64> {
        let condition = Condition {
            queue: None,
            kind,
            subject: 0,
            summary,
            detail: Some(detail),
            path: "/audit?tab=proof".into(),
        };
        let alert = firing::fire(db, &condition).await?;
        let hearing = self
            .alerting
            .routes
            .iter()
            .filter(|route| hears(route, kind));
        outbox::post(
            db,
            &Vec::from_iter(hearing.map(|route| (alert, route.audience.name.as_str()))),
        )
        .await?;
        Ok(alert)
    }
}

/// A checkpoint must wake nobody.
fn hears(Route { audience, channel }: &Route, kind: AlertKind) -> bool {
    let is_wanted =
        audience.on.contains(&kind) || audience.on.is_empty() && audience.owners.is_empty();
    is_wanted && (kind, channel.medium()) != (AlertKind::Checkpoint, Medium::Pagerduty)
}
