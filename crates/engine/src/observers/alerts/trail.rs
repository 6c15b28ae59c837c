//! Alerts about the audit trail: each new checkpoint, and a trail that was changed.

use nixie_domain::{AlertKind, Checkpoint, Medium};
use sqlx::PgConnection;

use super::{
    Alerts,
    conditions::AlertCondition,
    settings::ConfiguredRoute,
    store::{alert_rows, outbox},
};
use crate::{Result, foundation::export::json_line, observers::audit_review::store::checks};

impl Alerts {
    pub(super) async fn announce_trail(&self, db: &mut PgConnection) -> Result<()> {
        while let Some(checkpoint) = checks::take_unannounced(db).await? {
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
                .fire_trail_alert(
                    db,
                    AlertKind::Checkpoint,
                    summary,
                    json_line(&checkpoint).trim_end().into(),
                )
                .await?;
            alert_rows::resolve(db, &[alert]).await?;
        }
        match (
            checks::flaw_found(db).await?,
            alert_rows::of_changed_trail(db).await?,
        ) {
            (Some(flaw), None) => {
                _ = self
                    .fire_trail_alert(
                        db,
                        AlertKind::TrailChanged,
                        "The audit trail has been changed".into(),
                        flaw.to_string(),
                    )
                    .await?
            }
            (None, Some(alert)) => alert_rows::resolve(db, &[alert]).await?,
            _ => {}
        }
        Ok(())
    }

    async fn fire_trail_alert(
        &self,
        db: &mut PgConnection,
        kind: AlertKind,
        summary: String,
        detail: String,
    ) -> Result<i64> {
        let condition = AlertCondition {
            queue: None,
            kind,
            subject: 0,
            summary,
            detail: Some(detail),
            causes: None,
            path: "/audit?tab=proof".into(),
        };
        let alert = alert_rows::fire(db, &condition).await?;
        let hearing = self
            .alerting
            .routes
            .iter()
            .filter(|route| hears(route, kind));
        outbox::post(
            db,
            &Vec::from_iter(hearing.map(|route| (alert, route.audience.name.as_str(), 1))),
        )
        .await?;
        Ok(alert)
    }
}

/// Whether the route gets this kind of alert. A checkpoint never goes to PagerDuty, because it must wake nobody.
fn hears(ConfiguredRoute { audience, channel }: &ConfiguredRoute, kind: AlertKind) -> bool {
    let is_wanted =
        audience.on.contains(&kind) || audience.on.is_empty() && audience.owners.is_empty();
    is_wanted && (kind, channel.medium()) != (AlertKind::Checkpoint, Medium::Pagerduty)
}
