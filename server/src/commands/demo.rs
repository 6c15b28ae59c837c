//! The real product, on services that last as long as the process.

use std::{net::Ipv4Addr, sync::Arc};

use anyhow::Result;
use nixie_aws::Aws;
use nixie_domain::{Actor, Capacity, IntakeMode, Role};
use nixie_engine::{
    Alerting, Audience, Channel, ConfiguredRoute, Database, Engine, Keyring, People, QueueSettings,
    SecretKey, Settings, SignOn, Staging,
};
use nixie_postgres::Postgres;
use nixie_sandbox::{Cloud, REGION, Receiver, Shop, ShopQueue};

use super::print;
use crate::{
    config::{DEFAULT_CHECKPOINT_EVERY, DEFAULT_KEEP_FAILURES_FOR, DEFAULT_REQUEST_EXPIRY_HOURS},
    connections, service,
    web::{self, demo::PASSWORD},
};

const USUAL_PORT: u16 = 8080;

pub async fn run(port: Option<u16>) -> Result<()> {
    let stop = service::stop_signal()?;
    let listen = |port| service::listen((Ipv4Addr::LOCALHOST, port).into());
    let listener = match listen(port.unwrap_or(USUAL_PORT)).await {
        Err(_) if port.is_none() => listen(0).await?,
        listener => listener?,
    };
    service::start_log("warn");

    let emulator = nixie_sandbox::Sqs::start().await?;
    let shop = Shop::open(&emulator).await?;
    let cloud = Cloud::start(&emulator).await?;
    shop.set_up_account(&emulator, &cloud).await?;
    let chat = Receiver::start().await?;
    let public_url = format!("http://{}", listener.local_addr()?);
    let postgres = Postgres::temporary().await?;
    let db = Database::open(&postgres.url()).await?;
    for &role in Role::PEOPLE {
        People::new(db.clone())
            .add(
                &Actor::operator(),
                role.into(),
                &[role.into()],
                None,
                PASSWORD.into(),
            )
            .await?;
    }
    let keys = Keyring::unlock(&db, SecretKey::generate(), vec![]).await?;
    let settings = Settings {
        queues: shop.queues().into_iter().map(settings_for).collect(),
        request_expiry: time::Duration::hours(1) * DEFAULT_REQUEST_EXPIRY_HOURS,
        count_lag: None,
        keep_failures_for: DEFAULT_KEEP_FAILURES_FOR,
        alerting: Arc::new(Alerting {
            public_url: Some(public_url.parse()?),
            routes: vec![ConfiguredRoute {
                audience: Audience {
                    name: "shop-chat".into(),
                    owners: vec![],
                    on: vec![],
                },
                channel: Channel::slack(chat.url().parse()?),
            }],
        }),
        metrics_namespace: None,
        sign_on: SignOn::default(),
        mail: None,
        checkpoint_every: DEFAULT_CHECKPOINT_EVERY,
    };
    let (engine, workers) =
        Engine::start(db, keys, Aws::emulated(cloud.endpoint(), REGION), settings).await?;
    let site = web::demo::site(&engine, shop)?;

    print(format!("Nixie's demo is at {public_url}"))?;
    print(format!(
        "Sign in there with one click, or by a role's name with the password {PASSWORD}."
    ))?;
    print("Ctrl-C stops it, and nothing is kept.")?;
    tokio::join!(
        connections::serve(vec![(listener, site)], stop.clone()),
        service::work(&engine, workers, &stop),
    );
    Ok(())
}

fn settings_for(queue: ShopQueue) -> QueueSettings {
    let staging = queue.staging.map(|pair| Staging {
        url: pair.source,
        dead_letter_url: pair.dlq,
    });
    QueueSettings {
        owner: Some(queue.owner),
        business_keys: queue.business_keys,
        staging,
        drill: true,
        capacity: Some(Capacity {
            workers: 20.0,
            seconds_per_message: 0.25,
            live_per_day: 400_000.0,
        }),
        ..QueueSettings::new(queue.name, queue.pair.dlq, IntakeMode::Move)
    }
}
