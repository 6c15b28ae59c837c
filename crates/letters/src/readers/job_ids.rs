//! An ActiveJob or Sidekiq job, which its logs name by the job's id. The rest of it is plain JSON.

use super::Report;
use crate::{Letter, json::Object};

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    let aliases = match active_job_id(body) {
        Some(id) => vec![id],
        None => {
            let jid = body.string("jid").filter(|_| body.has("class"))?;
            // Sidekiq carries an ActiveJob as its one argument.
            let first = body.get("args").and_then(|args| args.items().next());
            let wrapped = first.and_then(|job| active_job_id(&job.members()));
            std::iter::once(jid).chain(wrapped).collect()
        }
    };
    Some(Report {
        aliases,
        ..Report::default()
    })
}

fn active_job_id(job: &Object) -> Option<String> {
    job.get("job_class").and_then(|_| job.string("job_id"))
}
