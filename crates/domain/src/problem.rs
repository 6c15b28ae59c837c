use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// Why a request was not carried out, in words that are safe to show to whoever made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Invalid(String),
    /// Invalid only until its writer says what is to become of the part that looks like a secret.
    #[error("{0}")]
    LooksSecret(String),
    #[error("{0}")]
    Throttled(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("Something went wrong inside Nixie. The cause is in its log.")]
    Internal,
}

impl Problem {
    pub fn not_found(noun: &str, name: impl Display) -> Self {
        Self::NotFound(format!("There is no {noun} “{name}”."))
    }

    pub fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid(why.into())
    }

    pub fn unreadable_form() -> Self {
        Self::invalid("That form could not be read. Reload the page and try again.")
    }

    pub fn session_ended() -> Self {
        Self::Unauthenticated("Your session has ended. Sign in again.".into())
    }

    pub fn database_unavailable() -> Self {
        Self::Unavailable(
            "Nixie cannot reach its database. It keeps trying, and new dead letters wait in SQS \
             until it can."
                .into(),
        )
    }

    pub fn title(&self) -> &'static str {
        match self {
            Self::Unauthenticated(_) => "Not signed in",
            Self::Forbidden(_) => "Not allowed",
            Self::NotFound(_) => "Not found",
            Self::Conflict(_) => "Not possible now",
            Self::Invalid(_) | Self::LooksSecret(_) => "Not accepted",
            Self::Throttled(_) => "Too many tries",
            Self::Internal => "Internal error",
            Self::Unavailable(_) => "Unavailable",
        }
    }

    pub fn status(&self) -> u16 {
        match self {
            Self::Unauthenticated(_) => 401,
            Self::Forbidden(_) => 403,
            Self::NotFound(_) => 404,
            Self::Conflict(_) => 409,
            Self::Invalid(_) | Self::LooksSecret(_) => 422,
            Self::Throttled(_) => 429,
            Self::Internal => 500,
            Self::Unavailable(_) => 503,
        }
    }
}
