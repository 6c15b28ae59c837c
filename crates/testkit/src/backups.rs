//! What an operator does to Postgres, with Postgres's own tools.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use nixie_postgres::Postgres;
use tokio::process::Command;

use crate::{Finished, World, until};

const SOCKET: &str = ".s.PGSQL.5432";

/// The folder of a server, which holds `data/`, `socket/` and `postgres.log`. Copies of its files go there too.
fn folder_of(url: &str) -> PathBuf {
    let (_, sockets) = url.split_once("host=").unwrap();
    Path::new(sockets).parent().unwrap().into()
}

async fn run(world: &World, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(folder_of(&world.postgres.url()));
    let finished = Finished::run(&mut command, "").await;
    assert_eq!(finished.status, 0, "{program}: {}", finished.error);
    finished.out.trim().into()
}

/// Runs statements outside any transaction, and gives what they print.
pub async fn psql(world: &World, url: &str, statements: &[&str]) -> String {
    let mut arguments = vec!["-XAtq", "--set=ON_ERROR_STOP=1", url];
    arguments.extend(statements.iter().flat_map(|sql| ["--command", sql]));
    run(world, "psql", &arguments).await
}

/// Hands the database to a role that is no superuser, as on RDS, and gives its address.
pub async fn ordinary_owner(world: &World) -> String {
    world
        .sql(
            "CREATE ROLE desk LOGIN;
             ALTER DATABASE postgres OWNER TO desk;
             DO $$ DECLARE name text; BEGIN
                 FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
                     EXECUTE format('ALTER TABLE %I OWNER TO desk', name);
                 END LOOP;
                 FOR name IN SELECT sequencename FROM pg_sequences WHERE sequenceowner <> 'desk' LOOP
                     EXECUTE format('ALTER SEQUENCE %I OWNER TO desk', name);
                 END LOOP;
                 FOR name IN SELECT viewname FROM pg_views WHERE schemaname = 'public' LOOP
                     EXECUTE format('ALTER VIEW %I OWNER TO desk', name);
                 END LOOP;
             END $$",
        )
        .await;
    world.postgres.url().replace("//nixie@", "//desk@")
}

fn dump_of(world: &World) -> String {
    world.folder.path().join("nixie.dump").display().to_string()
}

pub async fn dump(world: &World) {
    let url = world.postgres.url();
    let arguments = ["--format=custom", "--file", &dump_of(world), &url];
    run(world, "pg_dump", &arguments).await;
}

/// Gives the new database's address.
pub async fn restore_into_new_database(world: &World) -> String {
    let old = world.postgres.url();
    psql(world, &old, &["CREATE DATABASE restored"]).await;
    let new = old.replace("/postgres?", "/restored?");
    let arguments = ["--exit-on-error", "--dbname", &new, &dump_of(world)];
    run(world, "pg_restore", &arguments).await;
    new
}

/// On the shared server, into a database that is made anew at the same address.
pub async fn restore_from_scratch(world: &World) {
    let url = world.postgres.url();
    let name = psql(world, &url, &["SELECT current_database()"]).await;
    let (drop, create) = (
        format!("DROP DATABASE {name} WITH (FORCE)"),
        format!("CREATE DATABASE {name}"),
    );
    psql(
        world,
        &url.replace(&format!("/{name}?"), "/postgres?"),
        &[&drop, &create],
    )
    .await;
    run(
        world,
        "pg_restore",
        &[
            "--exit-on-error",
            "--no-owner",
            "--dbname",
            &url,
            &dump_of(world),
        ],
    )
    .await;
}

pub async fn restore_in_place(world: &World) {
    let url = world.postgres.url();
    let arguments = [
        "--exit-on-error",
        "--clean",
        "--dbname",
        &url,
        &dump_of(world),
    ];
    run(world, "pg_restore", &arguments).await;
}

/// Postgres is stopped meanwhile.
pub async fn copy_cold(world: &mut World) {
    world.postgres.server().stop().await.unwrap();
    run(world, "cp", &["-a", "data", "backup"]).await;
    world.postgres.server().restart().await.unwrap();
}

pub async fn copy_hot(world: &World) {
    base_backup(world, "backup", &[]).await;
}

async fn base_backup(world: &World, into: &str, options: &[&str]) {
    let url = world.postgres.url();
    let arguments = ["--checkpoint=fast", "--no-sync", "-d", &url, "-D", into];
    run(world, "pg_basebackup", &[&arguments, options].concat()).await;
    // Postgres may run as another user.
    let data = fs::metadata(folder_of(&world.postgres.url()).join("data")).unwrap();
    let owner = format!("{}:{}", data.uid(), data.gid());
    run(world, "chown", &["-R", &owner, into]).await;
}

/// Stops Postgres, and puts the copy where its files were.
async fn replace_files(world: &mut World) {
    world.postgres.server().stop().await.unwrap();
    run(world, "mv", &["data", "lost"]).await;
    run(world, "cp", &["-a", "backup", "data"]).await;
}

pub async fn restore_files(world: &mut World) {
    replace_files(world).await;
    world.postgres.server().restart().await.unwrap();
}

/// Takes a base backup, and keeps all the WAL that follows it.
pub async fn start_archiving(world: &World) {
    let keep = [
        "ALTER SYSTEM SET wal_keep_size = '1GB'",
        "SELECT pg_reload_conf()",
    ];
    psql(world, &world.postgres.url(), &keep).await;
    copy_hot(world).await;
}

pub async fn mark_point_in_time(world: &World) {
    world.sql("SELECT pg_create_restore_point('wanted')").await;
}

pub async fn recover_to_point_in_time(world: &mut World) {
    replace_files(world).await;
    let data = folder_of(&world.postgres.url()).join("data");
    let recovery = "restore_command = 'cp ../lost/pg_wal/%f %p'
                    recovery_target_name = 'wanted'
                    recovery_target_action = 'promote'
                    hot_standby = off";
    fs::write(data.join("postgresql.auto.conf"), recovery).unwrap();
    run(
        world,
        "cp",
        &["-p", "data/PG_VERSION", "data/recovery.signal"],
    )
    .await;
    world.postgres.server().restart().await.unwrap();
}

/// Ends Postgres with no checkpoint, and starts it again.
pub async fn crash_postgres(world: &mut World) {
    let folder = folder_of(&world.postgres.url());
    let pid_file = folder.join("data/postmaster.pid");
    let pid = fs::read_to_string(&pid_file).unwrap();
    let pid = Pid::from_raw(pid.lines().next().unwrap().parse().unwrap());
    kill(pid, Signal::SIGQUIT).unwrap();
    until(async || pid_file.exists(), |running| !running).await;
    world.postgres.server().restart().await.unwrap();
    let log = fs::read_to_string(folder.join("postgres.log")).unwrap();
    assert!(log.contains("automatic recovery in progress"), "{log}");
}

/// A streaming replica. It lives in the folder of the world's server, so drop it first.
pub struct Replica(Postgres);

impl Replica {
    pub async fn of(world: &World) -> Self {
        let folder = folder_of(&world.postgres.url()).join("replica");
        fs::create_dir(&folder).unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        base_backup(world, "replica/data", &["--write-recovery-conf"]).await;
        let path = folder.join("data/postgresql.auto.conf");
        let settings = fs::read_to_string(&path).unwrap();
        fs::write(path, settings + "fsync = off\nshared_buffers = 32MB\n").unwrap();
        Self(Postgres::start(&folder).await.unwrap())
    }

    /// It gets all that is committed now, and soon nothing more.
    pub async fn fall_behind(&self, world: &World) {
        let (primary, url) = (world.postgres.url(), self.0.url());
        let now = psql(world, &primary, &["SELECT pg_current_wal_flush_lsn()"]).await;
        let until_true =
            async |sql: &str| until(async || psql(world, &url, &[sql]).await, |is| is == "t").await;
        until_true(&format!("SELECT pg_last_wal_replay_lsn() >= '{now}'")).await;
        let cut = [
            "ALTER SYSTEM SET primary_conninfo = ''",
            "SELECT pg_reload_conf()",
        ];
        psql(world, &url, &cut).await;
        until_true("SELECT count(*) = 0 FROM pg_stat_wal_receiver").await;
    }

    /// Stops the primary and promotes this, which then answers at the primary's address.
    pub async fn take_over(&self, world: &mut World) {
        world.postgres.server().stop().await.unwrap();
        let promoted = psql(world, &self.0.url(), &["SELECT pg_promote()"]).await;
        assert_eq!(promoted, "t");
        let [new, old] = [self.0.url(), world.postgres.url()]
            .map(|url| folder_of(&url).join("socket").join(SOCKET));
        symlink(new, old).unwrap();
    }
}
