use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use nixie_postgres::Postgres;
use tempfile::TempDir;

fn psql(url: &str, sql: &str) -> Option<String> {
    let output = Command::new("psql")
        .args(["-XAtq", "-c", sql, url])
        .output()
        .expect("psql is on PATH");
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn reachable_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

async fn refusal(dir: &Path) -> String {
    Postgres::start(dir)
        .await
        .err()
        .expect("the start is refused")
        .to_string()
}

#[tokio::test]
async fn a_temporary_server_is_private_survives_a_restart_and_leaves_nothing() {
    let mut postgres = Postgres::temporary().await.unwrap();
    let url = postgres.url();
    let facts = "select current_user, current_setting('server_encoding'), lower('É'), current_setting('listen_addresses')";
    assert_eq!(psql(&url, facts).unwrap(), "nixie|UTF8|é|");
    let socket_dir = psql(&url, "show unix_socket_directories").unwrap();
    assert_eq!(
        fs::metadata(&socket_dir).unwrap().permissions().mode() & 0o777,
        0o700
    );

    let data_dir = psql(&url, "create table kept as select 42; show data_directory").unwrap();
    postgres.stop().await.unwrap();
    assert_eq!(psql(&url, "table kept"), None);
    postgres.restart().await.unwrap();
    assert_eq!(psql(&url, "table kept").unwrap(), "42");

    drop(postgres);
    assert!(!Path::new(&data_dir).exists() && !Path::new(&socket_dir).exists());
}

#[tokio::test]
async fn an_awkward_folder_keeps_its_data_for_one_owner_at_a_time() {
    let folder = reachable_folder();
    let dir = folder
        .path()
        .join(format!("it's a, \"b\" & 100% $é {}", "long".repeat(30)));
    let first = Postgres::start(&dir).await.unwrap();
    assert_eq!(
        psql(&first.url(), "create table kept as select 42; show fsync").unwrap(),
        "on"
    );
    assert!(refusal(&dir).await.starts_with("another Nixie is using"));

    drop(first);
    let second = Postgres::start(&dir).await.unwrap();
    assert_eq!(psql(&second.url(), "table kept").unwrap(), "42");
}

#[tokio::test]
async fn a_server_that_lost_its_owner_is_taken_over() {
    let folder = reachable_folder();
    let orphan = Postgres::start(folder.path()).await.unwrap();
    psql(&orphan.url(), "create table kept as select 42").unwrap();
    // Frees the folder as the owner's death would.
    fs::remove_file(folder.path().join("lock")).unwrap();

    let heir = Postgres::start(folder.path()).await.unwrap();
    drop(orphan);
    assert_eq!(psql(&heir.url(), "table kept").unwrap(), "42");
}

#[tokio::test]
async fn a_start_that_fails_says_why() {
    let folder = reachable_folder();
    drop(Postgres::start(folder.path()).await.unwrap());
    let data = folder.path().join("data");

    fs::write(
        data.join("postgresql.auto.conf"),
        "shared_buffers = 'plenty'",
    )
    .unwrap();
    let message = refusal(folder.path()).await;
    assert!(
        message.contains("contains errors") && message.ends_with("postgres.log"),
        "{message}"
    );

    fs::write(data.join("PG_VERSION"), "12\n").unwrap();
    assert!(
        refusal(folder.path())
            .await
            .contains("written by PostgreSQL 12")
    );

    if nix::unistd::Uid::effective().is_root() {
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).unwrap();
        assert!(
            refusal(&folder.path().join("inner"))
                .await
                .contains("nobody, who cannot reach")
        );
    }
}
