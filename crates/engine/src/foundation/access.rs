//! Authorization. A use case names an action and a subject, and gets the [`Scope`] that its lists need.

use std::ops::DerefMut;

use nixie_domain::{Action, Actor, AuditAction, Problem, Subject};
use sqlx::{PgConnection, query_scalar};

use crate::{
    Result,
    foundation::{audit, database::Database, text::storable},
};

/// The queues in which an actor may do something. Every list takes one.
#[derive(Clone)]
pub struct Scope {
    /// Both fields are None if the scope is every queue.
    names: Option<Vec<String>>,
    ids: Option<Vec<i32>>,
}

impl Scope {
    /// The scope of Nixie's own work, which no actor has asked for. Its results must not be shown unfiltered.
    pub(crate) fn everything() -> Self {
        Self {
            names: None,
            ids: None,
        }
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.names.is_none()
    }

    pub(crate) fn includes(&self, queue: &str) -> bool {
        self.names()
            .is_none_or(|names| names.iter().any(|name| name == queue))
    }

    pub(crate) fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The argument of the SQL function `is_within`.
    pub(crate) fn ids(&self) -> Option<&[i32]> {
        self.ids.as_deref()
    }

    /// Narrows the scope to the named queue, if one is named. A queue outside the scope is reported as not found.
    pub(crate) async fn narrowed_to(
        self,
        db: &mut PgConnection,
        queue: Option<&str>,
    ) -> Result<Self> {
        let Some(queue) = queue else { return Ok(self) };
        let narrow = Self::of(db, vec![storable(queue)]).await?;
        match self.includes(queue) && narrow.ids() != Some(&[]) {
            true => Ok(narrow),
            false => Err(Problem::not_found("queue", queue).into()),
        }
    }

    async fn of(db: &mut PgConnection, names: Vec<String>) -> Result<Self> {
        let ids = query_scalar!("SELECT id FROM queues WHERE name = ANY($1)", &names)
            .fetch_all(db)
            .await?;
        Ok(Self {
            names: Some(names),
            ids: Some(ids),
        })
    }
}

impl Database {
    /// Asks the policy, within the subject's queue if it has one, and records a refusal in the audit trail.
    pub async fn authorize(
        &self,
        actor: &Actor,
        action: Action,
        subject: &Subject,
    ) -> Result<Scope> {
        if let (Ok(()), None) = (actor.may(action), actor.scope(action)) {
            return Ok(Scope::everything());
        }
        let db = self.pool().acquire().await?;
        Ok(self.authorize_on(db, actor, action, subject).await?.1)
    }

    /// Authorizes an action that is known only inside a transaction. A refusal rolls the transaction back.
    pub(crate) async fn authorize_on<Db: DerefMut<Target = PgConnection>>(
        &self,
        mut db: Db,
        actor: &Actor,
        action: Action,
        subject: &Subject,
    ) -> Result<(Db, Scope)> {
        let refusal = match decide(&mut db, actor, action, subject).await? {
            Ok(scope) => return Ok((db, scope)),
            Err(refusal) => refusal,
        };
        drop(db);
        let refused = AuditAction::Refuse {
            attempt: action.words().into(),
        };
        let mut tx = self.write().await?;
        audit::record(&mut tx, actor, refused, subject, None).await?;
        tx.commit().await?;
        Err(refusal.into())
    }
}

async fn decide(
    db: &mut PgConnection,
    actor: &Actor,
    action: Action,
    subject: &Subject,
) -> Result<Result<Scope, Problem>> {
    let names = match (actor.may(action), actor.scope(action)) {
        (Err(refusal), _) => return Ok(Err(refusal)),
        (Ok(()), None) => return Ok(Ok(Scope::everything())),
        (Ok(()), Some(names)) => names,
    };
    if let Some(hidden) = subject.hidden() {
        // A subject that does not exist is refused too: it could come to exist, in any queue, before it is read.
        let queue = audit::queue_of(db, subject).await?;
        let Some(queue) = queue.filter(|queue| actor.sees(queue) || names.contains(queue)) else {
            return Ok(Err(hidden));
        };
        if let Err(why) = actor.within(&queue).may(action) {
            return Ok(Err(Problem::Forbidden(format!("In {queue}: {why}"))));
        }
    }
    Ok(Ok(Scope::of(db, names).await?))
}
