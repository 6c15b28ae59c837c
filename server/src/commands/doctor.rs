//! `nixie doctor`, which needs no database and only reads.

use std::path::Path;

use anyhow::{Result, bail};
use clap::Args;
use nixie_domain::{Finding, Severity, count};
use nixie_engine::{Diagnosis, diagnose};
use serde_json::json;

use super::print;
use crate::{config::PartialConfig, environment};

#[derive(Args)]
pub struct Arguments {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Show each fix as Terraform, in place of an AWS CLI command
    #[arg(long, conflicts_with = "json")]
    terraform: bool,
}

impl Arguments {
    pub async fn run(&self, config: Option<&Path>) -> Result<()> {
        let partial_config = config
            .map(PartialConfig::load)
            .transpose()?
            .unwrap_or_default();
        let (queues, audiences) = (
            Vec::from_iter(&partial_config.queues),
            Vec::from_iter(&partial_config.audiences),
        );
        let Diagnosis {
            queues, findings, ..
        } = diagnose(&environment::aws().await?, &queues, &audiences).await;
        print(match self.json {
            true => {
                serde_json::to_string_pretty(&json!({ "queues": queues, "findings": findings }))?
            }
            false => self.report(queues, &findings),
        })?;
        let with = |severity| {
            findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count() as i64
        };
        match (with(Severity::Loss), queues, with(Severity::NotChecked)) {
            (losses @ 1.., ..) => bail!("{} can lose messages", count(losses, "finding")),
            (_, 0, 1..) => bail!("no queue could be read"),
            _ => Ok(()),
        }
    }

    fn report(&self, queues: usize, findings: &[Finding]) -> String {
        let mut lines = vec![];
        for group in findings.chunk_by(|a, b| a.severity == b.severity) {
            lines.push(format!(
                "{} ({})\n",
                group[0].severity.heading().to_uppercase(),
                group.len()
            ));
            for Finding {
                check,
                queue,
                message,
                fix,
                terraform,
                ..
            } in group
            {
                let fix = if self.terraform && !terraform.is_empty() {
                    terraform
                } else {
                    fix
                };
                let fix = String::from_iter(fix.lines().map(|line| format!("\n      {line}")));
                // A finding can quote untrusted text, such as an alarm's name.
                let message = message.replace(char::is_control, " ");
                lines.push(format!("  {queue}: {check}\n    {message}{fix}\n"));
            }
        }
        lines.push(format!(
            "Read {}, with {}.",
            count(queues as i64, "queue"),
            count(findings.len() as i64, "finding")
        ));
        lines.join("\n")
    }
}
