//! A changed plan is a new plan, which takes the place of a pending one.

use nixie_domain::{
    Actor, AuditAction, Control, Plan, Problem, Replay, ReplayId, ReplayState, Subject, WarningKind,
};
use sqlx::PgConnection;

use super::{Lineage, Plans, earlier::EarlierRequest};
use crate::{
    Result,
    foundation::audit,
    replays::{
        store::{plans, runs::Run},
        transitions::lock_for_decision,
    },
};

impl Plans {
    /// Asks again without the messages of one warning. If that fails, the old request stands.
    pub async fn revise(
        &self,
        actor: &Actor,
        id: ReplayId,
        leave_out: WarningKind,
    ) -> Result<Replay> {
        let earlier = self.earlier(actor, id).await?;
        let (mut tx, run) =
            lock_for_decision(&self.db, actor, id, |own| Control::Cancel.action(own)).await?;
        run.check_can_be_revised(&mut tx, actor).await?;
        let (plan, _) = plans::whole(&mut tx, id).await?;
        tx.commit().await?;
        earlier.check_has_its_edit(id)?;
        let mut warnings = run.plan.warnings.iter();
        let why = match warnings.find(|warning| warning.kind == leave_out && !warning.left_out) {
            None => "This plan has no such warning.",
            Some(warning) if warning.messages == run.plan.total() => {
                "That would leave nothing. Cancel the replay instead."
            }
            Some(_) => {
                let EarlierRequest {
                    mut request,
                    authors,
                    ..
                } = earlier;
                request.include.retain(|&kind| kind != leave_out);
                request.leave_out.push(leave_out);
                let lineage = Lineage {
                    revises: Some((id, plan)),
                    authors,
                };
                return self.make_request(actor, &request, lineage).await;
            }
        };
        Err(Problem::Conflict(why.into()).into())
    }
}

impl Run {
    pub(super) async fn check_can_be_revised(
        &self,
        db: &mut PgConnection,
        actor: &Actor,
    ) -> Result<()> {
        audit::check_seen(
            db,
            actor,
            &AuditAction::Revise { into: self.id },
            &Subject::Replay(self.id),
        )
        .await?;
        let why =
            "Only a request for a staged replay that still waits for approval can be revised.";
        let can = self.state == ReplayState::Pending && !self.plan.native;
        Ok(can
            .then_some(())
            .ok_or_else(|| Problem::Conflict(why.into()))?)
    }
}

/// A revision selects only what the old plan held, so what that plan left out has to be carried over.
pub fn keep_omissions(plan: &mut Plan, old: &Plan) {
    for out in &old.left_out {
        match plan
            .left_out
            .iter_mut()
            .find(|new| (new.why, &new.example) == (out.why, &out.example))
        {
            Some(new) => new.messages += out.messages,
            None => plan.left_out.push(out.clone()),
        }
    }
    for out in old.warnings.iter().filter(|warning| warning.left_out) {
        match plan.warnings.iter_mut().find(|new| new.kind == out.kind) {
            Some(new) => new.messages += out.messages,
            None => plan.warnings.push(out.clone()),
        }
    }
}
