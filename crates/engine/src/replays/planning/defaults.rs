//! A plan's settings, before it has any messages.

use nixie_domain::{Plan, ReplayRequest, SendMode, WarningKind};

use crate::foundation::queues::QueueSettings;

/// What the request leaves open comes from the queue's policy.
pub fn plan_settings(request: &ReplayRequest, settings: &QueueSettings) -> Plan {
    let policy = settings.policy;
    let rate_per_second = request
        .rate_per_second
        .unwrap_or(policy.default_rate(settings.capacity));
    Plan {
        send: if request.native {
            SendMode::Verbatim
        } else {
            request.send.unwrap_or_default()
        },
        tolerance: request.tolerance.unwrap_or(0.0),
        observe_seconds: request
            .observe_seconds
            .unwrap_or(policy.min_observe_seconds),
        least_seconds: Some(
            request
                .observe_seconds
                .unwrap_or(policy.min_observe_seconds),
        ),
        keeps_order: !request.include.contains(&WarningKind::BehindGroup),
        rate_per_second: if request.native {
            rate_per_second.floor().clamp(1.0, 500.0)
        } else {
            rate_per_second
        },
        max_backlog: request
            .max_backlog
            .or(policy.max_backlog)
            .filter(|_| !request.native),
        pause_between_stages: request.pause_between_stages || policy.pause_between_stages,
        approvers: policy.approvers,
        native: request.native,
        redirected: request.destination.is_some(),
        ..Plan::default()
    }
}
