//! Most tests get a clone of one template, in a Postgres server that the first of them starts.

use std::{
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use nixie_domain::{Actor, Role};
use nixie_engine::{Database, People};
use nixie_postgres::Postgres;
use secrecy::ExposeSecret;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::sync::OnceCell;

use crate::PASSWORD;

/// Each account's name and API token.
pub type Tokens = Vec<(&'static str, String)>;

/// The server is never dropped. It clears itself away when this process ends.
static SHARED: OnceCell<(Postgres, Tokens)> = OnceCell::const_new();

pub enum TestDatabase {
    Shared { name: String },
    Own(Postgres),
}

impl TestDatabase {
    /// Migrated, with an account for each role.
    pub(crate) async fn cloned() -> (Self, Tokens) {
        (
            Self::from_template("prepared").await,
            shared().await.1.clone(),
        )
    }

    pub(crate) async fn empty() -> Self {
        Self::from_template("template0").await
    }

    pub(crate) async fn on(server: Postgres) -> (Self, Tokens) {
        let tokens = prepare(&server.url()).await;
        (Self::Own(server), tokens)
    }

    async fn from_template(template: &str) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test_{}", MADE.fetch_add(1, Ordering::Relaxed));
        execute(
            &shared().await.0,
            &format!("CREATE DATABASE {name} TEMPLATE {template}"),
        )
        .await;
        Self::Shared { name }
    }

    pub fn url(&self) -> String {
        match self {
            Self::Shared { name } => url_of(&SHARED.get().unwrap().0, name),
            Self::Own(server) => server.url(),
        }
    }

    pub fn server(&mut self) -> &mut Postgres {
        match self {
            Self::Shared { .. } => {
                panic!("other tests use this server; start from World::on_own_server")
            }
            Self::Own(server) => server,
        }
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if let (Self::Shared { name }, Some((server, _))) = (self, SHARED.get()) {
            _ = Command::new("dropdb")
                .args(["--force", "--maintenance-db", &server.url(), name])
                .output();
        }
    }
}

async fn shared() -> &'static (Postgres, Tokens) {
    SHARED
        .get_or_init(async || {
            let mut server = Postgres::temporary().await.unwrap();
            execute(&server, "ALTER SYSTEM SET max_connections = 600").await;
            server.restart().await.unwrap();
            execute(&server, "CREATE DATABASE prepared").await;
            let tokens = prepare(&url_of(&server, "prepared")).await;
            (server, tokens)
        })
        .await
}

fn url_of(server: &Postgres, database: &str) -> String {
    server.url().replace("/postgres?", &format!("/{database}?"))
}

async fn execute(server: &Postgres, statement: &str) {
    let mut db = PgConnection::connect(&server.url()).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement))
        .execute(&mut db)
        .await
        .unwrap();
}

async fn prepare(url: &str) -> Tokens {
    let (db, mut tokens) = (Database::open(url).await.unwrap(), vec![]);
    let accounts = Role::PEOPLE.iter().map(|&role| (role.into(), role.into()));
    for (name, roles) in accounts.chain([("both", "triager approver")]) {
        tokens.push((name, add_account(&db, name, roles).await));
    }
    // Postgres copies no database that is in use.
    db.close().await;
    tokens
}

/// With roles such as "approver:hr viewer". Gives its token.
pub(crate) async fn add_account(db: &Database, name: &str, roles: &str) -> String {
    let (people, operator) = (People::new(db.clone()), Actor::operator());
    let roles = Vec::from_iter(roles.split(' ').map(|role| role.parse().unwrap()));
    people
        .add(&operator, name, &roles, None, PASSWORD.into())
        .await
        .unwrap();
    let token = people
        .create_token(&operator, name, &Default::default())
        .await
        .unwrap();
    token.expose_secret().into()
}
