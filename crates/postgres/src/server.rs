//! The running `postgres` process. Everything here blocks.

use std::{
    fs::{self, File},
    os::unix::{fs::OpenOptionsExt, net::UnixStream, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use super::cluster::{Cluster, PORT};

/// Long enough for recovery after a crash.
const PATIENCE: Duration = Duration::from_secs(300);
const FAST_SHUTDOWN: Signal = Signal::SIGINT;
const TEMPORARY_SETTINGS: [&str; 3] = [
    "--fsync=off",
    "--full_page_writes=off",
    "--max_wal_size=256MB",
];

/// Shuts down when dropped.
pub struct Server {
    process: Child,
    janitor: Option<Child>,
}

impl Server {
    pub fn start(cluster: &Cluster) -> Result<Server> {
        let data_dir = cluster.data_dir();
        stop_orphan(&data_dir)?;
        // A crash leaves a file that says "ready", and in a container even the id may recur.
        let stale = PidFile::read(&data_dir);

        let log_path = cluster.dir.join("postgres.log");
        let log = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(&log_path)?;
        let earlier_log_bytes = log.metadata()?.len() as usize;
        let mut command = cluster.installation.command("postgres");
        command
            .arg("-D")
            .arg(&data_dir)
            .arg("-k")
            .arg(&cluster.socket_dir);
        command.args(["-p", PORT, "--listen_addresses="]);
        if cluster.is_temporary() {
            command.args(TEMPORARY_SETTINGS);
        }
        // Its own group keeps a terminal's Ctrl-C away, so that Nixie can finish its work first.
        command.process_group(0).stdout(Stdio::null()).stderr(log);
        let process = command
            .spawn()
            .context("cannot run postgres; reinstall PostgreSQL")?;

        let mut server = Server {
            process,
            janitor: None,
        };
        if cluster.is_temporary() {
            server.janitor = Some(spawn_janitor(server.pid(), &cluster.dir)?);
        }
        let shown_log = log_path.display();
        let ready = wait_until(|| {
            if server.process.try_wait()?.is_some() {
                let log = fs::read(&log_path)?;
                let log = String::from_utf8_lossy(log.get(earlier_log_bytes..).unwrap_or_default());
                bail!(
                    "Postgres did not start: {}; see {shown_log}",
                    complaint(&log)
                );
            }
            let file = PidFile::read(&data_dir);
            Ok(file != stale && file.is_some_and(|file| file.ready))
        })?;
        ensure!(
            ready,
            "Postgres was not ready after {PATIENCE:?}; see {shown_log}"
        );
        Ok(server)
    }

    fn pid(&self) -> Pid {
        Pid::from_raw(self.process.id().cast_signed())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Once the process has been waited for, its id may be someone else's.
        if matches!(self.process.try_wait(), Ok(None)) && kill(self.pid(), FAST_SHUTDOWN).is_ok() {
            let _ = self.process.wait();
        }
        if let Some(janitor) = &mut self.janitor {
            let _ = janitor.kill();
            let _ = janitor.wait();
        }
    }
}

/// Clears a temporary server away if this process dies without dropping it, which closes the pipe.
fn spawn_janitor(server: Pid, dir: &Path) -> Result<Child> {
    Command::new("/bin/sh")
        .args([
            "-c",
            r#"read -r _; kill -QUIT "$1"; sleep 2; rm -rf "$2""#,
            "nixie-janitor",
        ])
        .arg(server.to_string())
        .arg(dir)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot run /bin/sh, which a temporary database needs")
}

/// The caller holds the folder's lock, so a server still running there was left by a killed Nixie.
fn stop_orphan(data_dir: &Path) -> Result<()> {
    // The file alone proves nothing: it may be a copy, or name an id that has been used again.
    let Some(orphan) = PidFile::read(data_dir)
        .filter(|file| file.data_dir == data_dir && UnixStream::connect(&file.socket).is_ok())
    else {
        return Ok(());
    };
    let pid = orphan.pid;
    tracing::warn!(%pid, "restarting a Postgres that an earlier run left behind");
    ensure!(
        kill(pid, FAST_SHUTDOWN).is_ok()
            && wait_until(|| Ok(!data_dir.join(PidFile::NAME).exists()))?,
        "an earlier run left Postgres running on {}; stop it with `kill -INT {pid}`",
        data_dir.display()
    );
    Ok(())
}

/// What a server says about itself, a fact a line.
#[derive(PartialEq)]
struct PidFile {
    pid: Pid,
    data_dir: PathBuf,
    started: String,
    socket: PathBuf,
    ready: bool,
}

impl PidFile {
    const NAME: &str = "postmaster.pid";

    fn read(data_dir: &Path) -> Option<PidFile> {
        let bytes = fs::read(data_dir.join(Self::NAME)).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().collect();
        let [pid, data_dir, started, port, socket_dir, .., status] = lines[..] else {
            return None;
        };
        Some(PidFile {
            pid: Pid::from_raw(pid.parse().ok().filter(|&pid| pid > 0)?),
            data_dir: data_dir.into(),
            started: started.into(),
            socket: format!("{socket_dir}/.s.PGSQL.{port}").into(),
            ready: status.trim() == "ready",
        })
    }
}

fn complaint(log: &str) -> &str {
    let fatal = log
        .lines()
        .find_map(|line| line.split_once("FATAL:").or(line.split_once("PANIC:")));
    let line = fatal.map(|(_, cause)| cause).or(log.lines().last());
    line.unwrap_or("it gave no reason").trim()
}

fn wait_until(mut done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if done()? {
            return Ok(true);
        }
        sleep(Duration::from_millis(10));
    }
    Ok(false)
}
