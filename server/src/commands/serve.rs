use std::{path::Path, sync::Arc};

use anyhow::Result;
use axum::Router;
use nixie_engine::{Engine, Keyring};
use tokio::sync::SetOnce;

use crate::{config::Config, connections, environment, metrics, service, usage_error, web};

pub async fn run(config: Option<&Path>, local_db: Option<&Path>) -> Result<()> {
    let stop = service::stop_signal()?;
    let config = Config::load(config.ok_or_else(|| {
        usage_error("no config file is named; pass --config FILE or set NIXIE_CONFIG")
    })?)?;
    let no_key = "NIXIE_SECRET_KEY is not set; make a key with `openssl rand -base64 32`, and keep it safe: stored messages cannot be read without it";
    let (current, old) = environment::secret_keys()?.ok_or_else(|| usage_error(no_key))?;
    // A migration can take long, and loses nothing by being cut short.
    let opening = stop.run_until_cancelled(environment::database(local_db));
    let Some((db, _postgres)) = opening.await.transpose()? else {
        return Ok(());
    };
    let keys = Keyring::unlock(&db, current, old).await?;
    let aws = environment::aws().await?;
    let listener = service::listen(config.listen).await?;
    let private = match config.metrics_listen {
        Some(address) => Some(service::listen(address).await?),
        None => None,
    };

    service::start_log("info");
    let starting = stop.run_until_cancelled(Engine::start(db, keys, aws, config.settings));
    let Some((engine, workers)) = starting.await.transpose()? else {
        return Ok(());
    };
    let sso = config.provider.map_or_else(Router::new, web::sso::routes);
    let site = web::site(&engine, config.public_url.as_ref(), sso)?;
    let mut sites = vec![(listener, site)];
    sites.extend(private.map(|private| (private, metrics::open(&engine))));
    service::run(engine, workers, sites, stop).await
}
