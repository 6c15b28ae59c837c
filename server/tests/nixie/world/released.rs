use nixie_engine::Database;
use nixie_postgres::Postgres;
use tokio::process::Command;

use super::{Finished, World};

impl World {
    /// Serves a dump, whose accounts have these tokens, in place of the database that was prepared.
    pub async fn serving_dump(mut self, dump: &str, tokens: Vec<(&'static str, String)>) -> Self {
        self.postgres = Postgres::temporary().await.unwrap();
        self.tokens = tokens;
        let mut psql = Command::new("psql");
        psql.args(["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"])
            .arg(self.postgres.url());
        let loaded = Finished::run(&mut psql, dump).await;
        assert_eq!(loaded.status, 0, "{}", loaded.error);
        // The binary comes first, so that it is what migrates.
        self.serve().await;
        self.db = Database::open(&self.postgres.url()).await.unwrap();
        self
    }
}
