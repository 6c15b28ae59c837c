use nixie_aws::AwsError;
use nixie_domain::Problem;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const READ_ONLY: &str = "25006";
const LOCK_NOT_AVAILABLE: &str = "55P03";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Problem),
    #[error("Postgres: {0}")]
    Database(#[from] sqlx::Error),
    #[error("{0}")]
    Aws(#[from] AwsError),
    /// What is stored is not what Nixie wrote.
    #[error("{0}")]
    Damaged(String),
    /// Nixie cannot start as it was set up. The text names the cause and the fix.
    #[error("{0}")]
    Setup(String),
}

impl Error {
    /// Whether the rows being written may have caused this error, rather than the state of the database.
    pub(crate) fn may_be_caused_by_data(&self) -> bool {
        match self {
            Self::Database(cause) if is_outage(cause) => false,
            // SQLSTATE classes: read-only, deadlock, privileges, locks, the operating system.
            Self::Database(cause) => !is_in_class(cause, &["25", "40", "42", "55", "58"]),
            _ => true,
        }
    }

    /// For a write that only goes along with a read, which must work without it.
    pub(crate) fn unless_read_only(self) -> Result<()> {
        match &self {
            Self::Database(cause) if is_in_class(cause, &[READ_ONLY]) => Ok(()),
            _ => Err(self),
        }
    }

    pub(crate) fn busy() -> Problem {
        Problem::Unavailable(
            "Nixie is busy with another change, and this one waited too long for its turn. Try again shortly.".into(),
        )
    }

    /// Turns a violation of the named constraint into `problem`, and leaves any other error as it is.
    pub(crate) fn on_constraint(self, name: &str, problem: impl FnOnce() -> Problem) -> Self {
        match &self {
            Self::Database(sqlx::Error::Database(cause)) if cause.constraint() == Some(name) => {
                problem().into()
            }
            _ => self,
        }
    }
}

/// This is the only way in which an error reaches a person. Its cause goes to the log instead.
impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let problem = match &error {
            Error::Refused(problem) => return problem.clone(),
            Error::Database(cause) if is_outage(cause) => Problem::database_unavailable(),
            Error::Database(cause) if is_in_class(cause, &[LOCK_NOT_AVAILABLE]) => Error::busy(),
            Error::Database(cause) if is_in_class(cause, &[READ_ONLY]) => Problem::Unavailable(
                "Nixie's database is read-only for now, so nothing can be changed. New dead letters wait in SQS.".into(),
            ),
            Error::Aws(cause) => Problem::Unavailable(format!("{cause}. Nothing was changed.")),
            _ => Problem::Internal,
        };
        tracing::error!(%error, "a request failed");
        problem
    }
}

fn is_outage(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut => true,
        // SQLSTATE classes: connection, insufficient resources, operator intervention.
        _ => is_in_class(error, &["08", "53", "57"]),
    }
}

fn is_in_class(error: &sqlx::Error, classes: &[&str]) -> bool {
    let code = error.as_database_error().and_then(|cause| cause.code());
    code.is_some_and(|code| classes.iter().any(|class| code.starts_with(class)))
}
