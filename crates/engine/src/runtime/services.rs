//! Each service, with what it needs.

use super::Engine;
use crate::{
    classes::{causes::Causes, triage::Triage},
    desk::{
        details::Details, discards::Discards, exports::Exports, holds::Holds, lookup::Lookup,
        merges::Merges, notes::Notes, people::People, reports::FailureReports, rules::Rules,
        suggestions::Suggestions,
    },
    foundation::{database::Database, queues::Queues, submissions::Submissions},
    messages::{key_lists::KeyLists, search::Search},
    observers::{
        alerts::Alerts,
        audit_review::{AuditReview, Evidence},
        configuration::Configuration,
        doctor::Doctor,
        drills::Drills,
        live::Live,
        mail::Mail,
        metrics::Metrics,
    },
    replays::{decisions::Replays, planning::Plans},
    upkeep::{removal::Erasures, teaching::Teaching},
};

impl Engine {
    pub fn database(&self) -> &Database {
        &self.db
    }

    pub fn queues(&self) -> Queues {
        self.queues.clone()
    }

    pub fn submissions(&self) -> Submissions {
        Submissions {
            db: self.db.clone(),
            keys: self.keys.clone(),
        }
    }

    pub fn search(&self) -> Search {
        Search {
            db: self.db.clone(),
            keys: self.keys.clone(),
        }
    }

    pub fn lookup(&self) -> Lookup {
        Lookup {
            db: self.db.clone(),
            search: self.search(),
        }
    }

    pub fn key_lists(&self) -> KeyLists {
        KeyLists {
            db: self.db.clone(),
            keys: self.keys.clone(),
        }
    }

    pub fn triage(&self) -> Triage {
        Triage {
            db: self.db.clone(),
        }
    }

    pub fn causes(&self) -> Causes {
        Causes {
            db: self.db.clone(),
        }
    }

    pub fn plans(&self) -> Plans {
        Plans {
            db: self.db.clone(),
            keys: self.keys.clone(),
            queues: self.queues.clone(),
            search: self.search(),
            request_expiry: self.settings.request_expiry,
        }
    }

    pub fn replays(&self) -> Replays {
        Replays {
            db: self.db.clone(),
            keys: self.keys.clone(),
            queues: self.queues.clone(),
        }
    }

    pub fn people(&self) -> People {
        People::with(self.db.clone(), self.settings.sign_on.clone())
    }

    pub fn holds(&self) -> Holds {
        Holds {
            db: self.db.clone(),
        }
    }

    pub fn merges(&self) -> Merges {
        Merges {
            db: self.db.clone(),
        }
    }

    pub fn rules(&self) -> Rules {
        Rules {
            db: self.db.clone(),
            keys: self.keys.clone(),
        }
    }

    pub fn suggestions(&self) -> Suggestions {
        Suggestions {
            db: self.db.clone(),
            keys: self.keys.clone(),
        }
    }

    pub fn notes(&self) -> Notes {
        Notes {
            db: self.db.clone(),
        }
    }

    pub fn details(&self) -> Details {
        Details {
            db: self.db.clone(),
            keys: self.keys.clone(),
            queues: self.queues.clone(),
        }
    }

    pub fn discards(&self) -> Discards {
        Discards {
            db: self.db.clone(),
            search: self.search(),
        }
    }

    pub fn exports(&self) -> Exports {
        Exports {
            db: self.db.clone(),
            search: self.search(),
            details: self.details(),
        }
    }

    pub fn failures(&self) -> FailureReports {
        FailureReports {
            db: self.db.clone(),
            keys: self.keys.clone(),
            queues: self.queues.clone(),
            keep_for: self.settings.keep_failures_for,
        }
    }

    pub fn alerts(&self) -> Alerts {
        Alerts {
            db: self.db.clone(),
            queues: self.queues.clone(),
            alerting: self.settings.alerting.clone(),
        }
    }

    pub fn audit(&self) -> AuditReview {
        AuditReview::new(self.db.clone(), Some(self.keys.clone()))
    }

    pub fn evidence(&self) -> Evidence {
        Evidence {
            db: self.db.clone(),
            keys: self.keys.clone(),
            audit: self.audit(),
            search: self.search(),
            replays: self.replays(),
        }
    }

    pub fn configuration(&self) -> Configuration {
        Configuration {
            db: self.db.clone(),
            settings: self.settings.clone(),
            count_lag: self.count_lag,
        }
    }

    pub fn doctor(&self) -> Doctor {
        Doctor {
            db: self.db.clone(),
            queues: self.queues.clone(),
            aws: self.aws.clone(),
            alerting: self.settings.alerting.clone(),
        }
    }

    pub fn drills(&self) -> Drills {
        Drills {
            db: self.db.clone(),
            keys: self.keys.clone(),
            queues: self.queues.clone(),
            count_lag: self.count_lag,
        }
    }

    pub fn live(&self) -> Live {
        Live {
            db: self.db.clone(),
            state: self.live.clone(),
        }
    }

    pub fn mail(&self) -> Mail {
        Mail {
            db: self.db.clone(),
            settings: self.settings.mail.clone(),
        }
    }

    pub fn metrics(&self) -> Metrics {
        Metrics {
            db: self.db.clone(),
            queues: self.queues.clone(),
            alerts: self.alerts(),
            aws: self.aws.clone(),
            namespace: self.settings.metrics_namespace.clone(),
            roster: self.roster.clone(),
        }
    }

    pub fn teaching(&self) -> Teaching {
        Teaching {
            db: self.db.clone(),
            keys: self.keys.clone(),
        }
    }

    pub fn erasures(&self) -> Erasures {
        Erasures {
            db: self.db.clone(),
            keys: self.keys.clone(),
        }
    }
}
