//! The settings that are secret, and so come from the environment.

use std::{env, path::Path};

use anyhow::Result;
use nixie_aws::Aws;
use nixie_engine::{Database, SecretKey};
use nixie_postgres::Postgres;

use crate::usage_error;

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The current key and the earlier ones, if a current one is set.
pub fn secret_keys() -> Result<Option<(SecretKey, Vec<SecretKey>)>> {
    let Some(current) = variable("NIXIE_SECRET_KEY") else {
        return Ok(None);
    };
    let old = variable("NIXIE_OLD_SECRET_KEYS").unwrap_or_default();
    let old = old.split(',').filter(|key| !key.trim().is_empty());
    Ok(Some((
        SecretKey::parse("NIXIE_SECRET_KEY", &current)?,
        old.map(|key| SecretKey::parse("a key in NIXIE_OLD_SECRET_KEYS", key))
            .collect::<Result<_, _>>()?,
    )))
}

/// The migrated database, and the private server behind it if this process had to start one.
pub async fn database(local: Option<&Path>) -> Result<(Database, Option<Postgres>)> {
    let Some(dir) = local else {
        let unset = "DATABASE_URL is not set; set it to postgres://USER:PASSWORD@HOST:PORT/NAME, or pass --local-db DIR";
        return Ok((
            Database::open(&variable("DATABASE_URL").ok_or_else(|| usage_error(unset))?).await?,
            None,
        ));
    };
    let postgres = Postgres::start(dir)
        .await
        .map_err(|error| usage_error(format!("--local-db: {error:#}")))?;
    Ok((Database::open(&postgres.url()).await?, Some(postgres)))
}

pub async fn aws() -> Result<Aws> {
    let no_region = || usage_error("no AWS region is set; set AWS_REGION to the queues' region");
    Aws::from_env().await.ok_or_else(no_region)
}
