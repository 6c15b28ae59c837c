//! Nixie's use cases, SQL and workers. It knows nothing of HTTP or pages.
//!
//! Each folder is a layer, and may use only those before it here: `foundation`, `messages`, `classes`, `replays`,
//! `desk`, `observers`, `upkeep`, `runtime`. `tests/structure` keeps it so.

mod classes;
mod desk;
mod error;
mod foundation;
mod messages;
mod observers;
mod replays;
mod runtime;
mod upkeep;

pub use self::{
    desk::people::{People, SESSION_LIFETIME, SessionPass, SignOn, SsoIdentity},
    error::{Error, Result},
    foundation::{
        database::Database,
        keys::{Keyring, SealedText, SecretKey, random},
        mailer::Mailer,
        progress::WorkerHealth,
        queues::{ProtobufType, QueueSettings, Staging, Thresholds},
        submissions::{Submission, SubmissionClaim, SubmissionOutcome},
        text::secrets_objection,
    },
    observers::{
        alerts::{Alerting, Audience, Channel, ConfiguredRoute},
        audit_review::{AuditReview, AuditorInput, read_checkpoints, verify_evidence},
        configuration::Settings,
        doctor::{
            Check, Diagnosis, Discovered, diagnose, discover, least_policies, propose_business_keys,
        },
        live::LiveState,
        mail::MailSettings,
        metrics::{MetricValues, QueueMetrics},
    },
    replays::restore::after_restore,
    runtime::{Engine, Workers},
    upkeep::key_rotation::sealing_keys,
};
