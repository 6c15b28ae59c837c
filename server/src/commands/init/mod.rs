//! `nixie init`: a first config, and the least IAM policy for it.

use crate::environment;
mod template;

use std::{fs, path::Path};

use anyhow::{Context, Result, bail};
use clap::Args;
use nixie_aws::{Aws, AwsLocation};
use nixie_domain::count;
use nixie_engine::{Discovered, discover, least_policies, propose_business_keys};

use super::print;
use crate::{
    config::{PartialConfig, REGION_RULE, ROLE_RULE, is_role},
    usage_error,
};

const MAX_POLICY_CHARS: usize = 6144;

#[derive(Args)]
#[command(
    after_help = "It writes the file that --config names, or nixie.toml, and the policies beside it."
)]
pub struct Arguments {
    /// Look in this region, in place of the environment's. Can be repeated
    #[arg(long, value_parser = |text: &str| AwsLocation::is_region(text).then(|| text.to_owned()).ok_or(REGION_RULE))]
    region: Vec<String>,
    /// Also look in the account of this role, by assuming it. Can be repeated
    #[arg(long, value_name = "ARN", value_parser = |text: &str| is_role(text).then(|| text.to_owned()).ok_or(ROLE_RULE))]
    role: Vec<String>,
    /// What those roles ask for as an external id
    #[arg(long, value_name = "ID", requires = "role")]
    external_id: Option<String>,
    /// Receive no message, and so propose no business keys. A sample raises its messages' receive counts
    #[arg(long)]
    no_sample: bool,
    /// Write only the IAM policies, for the config as it is now
    #[arg(long, conflicts_with_all = ["region", "role"])]
    policy_only: bool,
}

impl Arguments {
    pub async fn run(&self, config: Option<&Path>) -> Result<()> {
        let path = config.unwrap_or(Path::new("nixie.toml"));
        if !self.policy_only && path.exists() {
            return Err(usage_error(format!(
                "{} exists; name another file with --config, or pass --policy-only to write its IAM policy",
                path.display()
            )));
        }
        let aws = environment::aws().await?;
        if !self.policy_only {
            let mut queues = self.find(&aws).await?;
            if !self.no_sample {
                sample(&aws, &mut queues).await?;
            }
            write(path, &template::config(&queues))?;
            print(format!(
                "Wrote {}, with {}.",
                path.display(),
                count(queues.len() as i64, "dead-letter queue")
            ))?;
        }
        write_policies(&aws, path).await?;
        if !self.policy_only {
            print(format!(
                "Read its comments, then run: nixie doctor --config {}",
                path.display()
            ))?;
        }
        Ok(())
    }

    async fn find(&self, aws: &Aws) -> Result<Vec<Discovered>> {
        let regions = match &self.region[..] {
            [] => vec![None],
            regions => regions.iter().cloned().map(Some).collect(),
        };
        let (mut queues, mut problems) = (Vec::<Discovered>::new(), vec![]);
        for role in [None]
            .into_iter()
            .chain(self.role.iter().cloned().map(Some))
        {
            for region in regions.clone() {
                let external_id = self.external_id.clone().filter(|_| role.is_some());
                let (mut found, gaps) = discover(
                    aws,
                    &AwsLocation {
                        region,
                        role: role.clone(),
                        external_id,
                    },
                )
                .await;
                // A role can be in an account that has been looked at.
                found.retain(|new| queues.iter().all(|known| known.facts.url != new.facts.url));
                queues.extend(found);
                problems.extend(gaps);
            }
        }
        if let ([], [first, ..]) = (&queues[..], &problems[..]) {
            bail!("no dead-letter queue was found, and nothing was written. {first}");
        }
        warn_of(problems);
        Ok(queues)
    }
}

async fn sample(aws: &Aws, queues: &mut [Discovered]) -> Result<()> {
    let sampled = queues.iter().filter(|queue| queue.can_be_sampled()).count();
    if sampled > 0 {
        print(format!(
            "Looking at a few messages in {}, to propose business keys. None is deleted, but their receive counts rise by one. --no-sample skips this.",
            count(sampled as i64, "dead-letter queue")
        ))?;
        warn_of(propose_business_keys(aws, queues).await);
    }
    Ok(())
}

fn warn_of(problems: impl IntoIterator<Item = String>) {
    for problem in problems {
        eprintln!("nixie: the config may be incomplete. {problem}");
    }
}

async fn write_policies(aws: &Aws, config: &Path) -> Result<()> {
    let partial_config = PartialConfig::load(config)?;
    for (role, policy) in least_policies(
        aws,
        &Vec::from_iter(&partial_config.queues),
        partial_config.metrics_namespace.as_deref(),
    )
    .await?
    {
        let ending = role
            .iter()
            .flat_map(|role| {
                role.split([':', '/'])
                    .skip(4)
                    .filter(|part| *part != "role")
            })
            .map(|part| format!("-{part}"));
        let path = config.with_file_name(format!(
            "nixie-iam-policy{}.json",
            String::from_iter(ending)
        ));
        write(&path, &format!("{policy:#}\n"))?;
        if policy.to_string().len() > MAX_POLICY_CHARS {
            eprintln!(
                "nixie: {} is over the 6,144 characters of a managed policy; split its resources over several, or shorten them with *",
                path.display()
            );
        }
        print(format!(
            "Wrote {}, the least IAM policy for {}.",
            path.display(),
            role.as_deref().unwrap_or("Nixie's own credentials")
        ))?;
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
