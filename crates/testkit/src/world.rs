//! What every test starts from: a queue pair named `orders`, an account for each role, and a running Nixie.

use std::{fs, os::unix::fs::PermissionsExt};

use nixie_engine::{Database, Keyring, SealedText, SecretKey};
use nixie_postgres::Postgres;
use nixie_sandbox::{Cloud, Proxy, REGION, Receiver, Sqs};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::{postgres::Tokens, *};

pub struct World {
    // Declared first, so that it is gone before its database.
    pub nixie: Option<Nixie>,
    pub source: Queue,
    pub dlq: Queue,
    pub sqs: Sqs,
    /// Lambda, CloudWatch and move tasks, in front of SQS.
    pub cloud: Cloud,
    /// Between Nixie and AWS. The test's own calls go round it.
    pub proxy: Proxy,
    pub db: Database,
    pub postgres: TestDatabase,
    pub folder: TempDir,
    tokens: Tokens,
    relays: Option<Relays>,
}

impl World {
    pub async fn start() -> Self {
        Self::prepare("orders").await.serving().await
    }

    /// With more lines in the table of the `orders` queue.
    pub async fn with(more: &str) -> Self {
        let world = Self::prepare("orders").await;
        world.configure("", more);
        world.serving().await
    }

    /// Nixie is not running yet. A source that ends in `.fifo` makes a FIFO pair.
    pub async fn prepare(source: &str) -> Self {
        Self::around(
            source,
            TestDatabase::cloned().await,
            TempDir::new().unwrap(),
        )
        .await
    }

    /// The same for `orders`, on a Postgres server of its own that the test may stop or copy.
    pub async fn on_own_server() -> Self {
        let database = TestDatabase::on(Postgres::temporary().await.unwrap()).await;
        Self::around("orders", database, TempDir::new().unwrap()).await
    }

    /// The same, with commits that reach the disk.
    pub async fn durable() -> Self {
        // Postgres may run as another user.
        let folder = tempfile::Builder::new()
            .permissions(fs::Permissions::from_mode(0o755))
            .tempdir()
            .unwrap();
        let postgres = Postgres::start(&folder.path().join("db")).await.unwrap();
        Self::around("orders", TestDatabase::on(postgres).await, folder).await
    }

    async fn around(
        source: &str,
        (postgres, tokens): (TestDatabase, Tokens),
        folder: TempDir,
    ) -> Self {
        let sqs = Sqs::start().await.unwrap();
        let pair = sqs.create_pair(source, 1, 1).await.unwrap();
        let db = Database::open(&postgres.url()).await.unwrap();

        let cloud = Cloud::start(&sqs).await.unwrap();
        let world = Self {
            nixie: None,
            source: Queue::new(sqs.client(), pair.source),
            dlq: Queue::new(sqs.client(), pair.dlq),
            proxy: Proxy::start(cloud.endpoint()).await.unwrap(),
            cloud,
            folder,
            sqs,
            db,
            postgres,
            tokens,
            relays: None,
        };
        world.configure("", "");
        world
    }

    /// Processes that start from now on reach Postgres and AWS through relays. The test's own calls go round them.
    pub async fn add_relays(&mut self) {
        self.relays = Some(Relays {
            postgres: Relay::to_postgres(&self.postgres.url()).await,
            aws: Relay::to_http(self.proxy.endpoint()).await,
        });
    }

    pub fn relays(&self) -> &Relays {
        self.relays.as_ref().expect("call add_relays first")
    }

    /// Writes the config, with more lines at its top and after the `orders` queue's own.
    pub fn configure(&self, top: &str, more: &str) {
        let intake = if more.starts_with("intake") {
            ""
        } else {
            "intake = 'move'"
        };
        let queue = format!(
            "name = 'orders'\nurl = '{}'\n{intake}\nbusiness_keys = ['/orderId']",
            self.dlq.url
        );
        self.write_config(&format!(
            "listen = '127.0.0.1:0'\n{top}\n[[queues]]\n{queue}\n{more}"
        ));
    }

    /// With more lines in the table of `orders`, and then a chat route whose receiver is given too.
    pub async fn alerting(more: &str) -> (Self, Receiver) {
        let (world, chat) = (
            Self::prepare("orders").await,
            Receiver::start().await.unwrap(),
        );
        world.configure(PUBLIC_URL, &format!("{more}\n{}", chat_route(&chat)));
        (world.serving().await, chat)
    }

    pub async fn pair(&self, name: &str) -> (Queue, Queue) {
        let pair = self.sqs.create_pair(name, 1, 1).await.unwrap();
        (
            Queue::new(self.sqs.client(), pair.source),
            Queue::new(self.sqs.client(), pair.dlq),
        )
    }

    /// A queue named `other` that shares the dead-letter queue of `orders`.
    pub async fn second_source(&self) -> Queue {
        let (other, _) = self.pair("other").await;
        let policy = json!({ "deadLetterTargetArn": "arn:aws:sqs:us-east-1:000000000000:orders-dlq", "maxReceiveCount": 1 });
        other.set("RedrivePolicy", &policy.to_string()).await;
        other
    }

    pub fn write_config(&self, text: &str) {
        self.save("nixie.toml", text);
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = nixie_command();
        command
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .kill_on_drop(true)
            .env_clear()
            .envs([
                ("PATH", &*std::env::var("PATH").unwrap()),
                ("NIXIE_CONFIG", "nixie.toml"),
                ("NIXIE_SECRET_KEY", KEY),
                ("DATABASE_URL", &self.postgres.url()),
                ("AWS_ENDPOINT_URL", self.proxy.endpoint()),
                ("AWS_REGION", REGION),
                ("AWS_ACCESS_KEY_ID", "dummy"),
                ("AWS_SECRET_ACCESS_KEY", "dummy"),
                ("AWS_EC2_METADATA_DISABLED", "true"),
            ]);
        if let Some(Relays { postgres, aws }) = &self.relays {
            command.envs([
                ("DATABASE_URL", &postgres.url),
                ("AWS_ENDPOINT_URL", &aws.url),
            ]);
        }
        command
    }

    /// Loads a dump, whose accounts have these tokens, in place of the database that was prepared.
    pub async fn with_dump(mut self, dump: &str, tokens: Tokens) -> Self {
        (self.postgres, self.tokens) = (TestDatabase::empty().await, tokens);
        let mut psql = Command::new("psql");
        psql.args(["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"])
            .arg(self.postgres.url());
        let loaded = Finished::run(&mut psql, dump).await;
        assert_eq!(loaded.status, 0, "{}", loaded.error);
        self
    }

    /// The binary opens the database first, so that it is what migrates.
    pub async fn migrating(mut self) -> Self {
        self.serve().await;
        self.db = Database::open(&self.postgres.url()).await.unwrap();
        self
    }

    pub async fn serving(mut self) -> Self {
        self.serve().await;
        self
    }

    pub async fn serve(&mut self) {
        self.nixie = Some(Nixie::start(&mut self.command("serve")).await);
    }

    /// As `kill -9` does.
    pub async fn kill(&mut self) {
        self.nixie.take().unwrap().kill().await;
    }

    pub fn url(&self) -> &str {
        &self.nixie.as_ref().unwrap().url
    }

    /// The API as the account of this name: a role's, or `both` for a triager who is an approver too.
    pub fn acting(&self, name: &str) -> Caller {
        Caller::new(self.url(), self.token(name))
    }

    pub fn token(&self, name: &str) -> &str {
        let (_, token) = self.tokens.iter().find(|(each, _)| *each == name).unwrap();
        token
    }

    /// Adds an account with roles such as "approver:hr viewer", and gives its API.
    pub async fn person(&self, name: &str, roles: &str) -> Caller {
        Caller::new(
            self.url(),
            &postgres::add_account(&self.db, name, roles).await,
        )
    }

    pub async fn run(&self, arguments: &str) -> Finished {
        Finished::run(&mut self.command(arguments), "").await
    }

    /// `nixie replay`, with only the API's address and a role's token.
    pub async fn replay_command(&self, role: &str, arguments: &str) -> Finished {
        let mut command = self.command(&format!("replay {arguments}"));
        command
            .env_remove("DATABASE_URL")
            .env_remove("NIXIE_CONFIG")
            .env("NIXIE_URL", self.url())
            .env("NIXIE_TOKEN", self.token(role));
        Finished::run(&mut command, "").await
    }

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), bytes).unwrap();
    }

    /// As a superuser who has switched the triggers off.
    pub async fn tamper(&self, statements: &str) {
        self.sql(&format!(
            "BEGIN; SET LOCAL session_replication_role = replica; {statements}; COMMIT"
        ))
        .await;
    }

    pub async fn dump(&self) -> String {
        let dump = Finished::run(Command::new("pg_dump").arg(self.postgres.url()), "").await;
        assert_eq!(dump.status, 0, "{}", dump.error);
        dump.out
    }

    /// The dump, and all the sealed text in it as a holder of the key reads it. Letters stay sealed.
    pub async fn opened_dump(&self) -> String {
        let key = SecretKey::parse("KEY", KEY).unwrap();
        Keyring::unlock(&self.db, key, vec![]).await.unwrap();
        let dump = self.dump().await;
        let cells = dump.split(['\t', '\n']);
        let cells = cells.filter_map(|cell| hex::decode(cell.strip_prefix(r"\\x01")?).ok());
        let texts = cells.filter_map(|cell| SealedText::open(&[&[1], &cell[..]].concat()).ok());
        Vec::from_iter(texts).join("\n") + &dump
    }

    pub async fn get(&self, path: &str) -> Value {
        self.acting("viewer").get(path).await.ok()
    }

    pub async fn list(&self, path: &str) -> Vec<Value> {
        self.acting("viewer").list(path).await
    }

    pub async fn sql(&self, statements: &str) {
        sqlx::raw_sql(sqlx::AssertSqlSafe(statements))
            .execute(self.db.pool())
            .await
            .unwrap();
    }
}
