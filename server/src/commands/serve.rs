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
    let (site, private_site) = (Arc::new(SetOnce::new()), Arc::new(SetOnce::new()));
    let (mut fronts, mut addresses) = (vec![], vec![]);
    let private = config.metrics_listen.map(|at| (at, &private_site));
    for (address, site) in [(config.listen, &site)].into_iter().chain(private) {
        let listener = service::listen(address).await?;
        addresses.push(listener.local_addr()?);
        fronts.push((listener, web::starting::until(site.clone())));
    }

    let starting = async {
        let (db, postgres) = environment::database(local_db).await?;
        let keys = Keyring::unlock(&db, current, old).await?;
        let aws = environment::aws().await?;
        service::start_log("info");
        let (engine, workers) = Engine::start(db, keys, aws, config.settings).await?;
        let sso = config.provider.map_or_else(Router::new, web::sso::routes);
        // `with_state` builds the routes once, and every request shares them.
        _ = site.set(web::site(&engine, config.public_url.as_ref(), sso)?.with_state(()));
        _ = private_site.set(metrics::open(&engine).with_state(()));
        anyhow::Ok((engine, workers, postgres))
    };
    let running = async {
        let _stop_listening = stop.clone().drop_guard();
        // An upgrade can take long, and loses nothing by being cut short.
        let started = stop.run_until_cancelled(starting).await.transpose()?;
        let Some((engine, workers, postgres)) = started else {
            return anyhow::Ok(None);
        };
        for address in addresses {
            tracing::info!(%address, "listening");
        }
        service::work(&engine, workers, &stop).await;
        Ok(postgres)
    };
    // A private Postgres outlasts the requests that are still open.
    let (postgres, ()) = tokio::join!(running, connections::serve(fronts, stop.clone()));
    drop(postgres?);
    tracing::info!("stopped");
    Ok(())
}
