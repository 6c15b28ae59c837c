//! The folder that holds a database: `data/`, `socket/`, `lock` and `postgres.log`.

use std::{
    fmt::Display,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::installation::Installation;

/// No port is opened: the number only names the socket.
pub const PORT: &str = "5432";
const SUPERUSER: &str = "nixie";
/// Under plain `C`, Postgres would fold the case of ASCII letters only.
const LOCALE: &str = if cfg!(target_os = "macos") {
    "en_US.UTF-8"
} else {
    "C.UTF-8"
};
/// A socket's path has at most 107 bytes on Linux and 103 on macOS.
const LONGEST_SOCKET_FOLDER: usize = 103 - "/.s.PGSQL.".len() - PORT.len();

pub struct Cluster {
    pub installation: Installation,
    pub dir: PathBuf,
    pub socket_dir: PathBuf,
    lock: File,
    scratch: Option<TempDir>,
    _spare_socket_dir: Option<TempDir>,
}

impl Cluster {
    pub fn durable(dir: &Path) -> Result<Cluster> {
        fs::create_dir_all(dir).with_context(|| {
            format!(
                "cannot create {}; choose a folder that you can write to",
                dir.display()
            )
        })?;
        Self::open(dir.canonicalize()?, None)
    }

    pub fn temporary() -> Result<Cluster> {
        let scratch = TempDir::with_prefix("nixie-postgres-")
            .context("cannot create a temporary folder; set TMPDIR to one that you can write to")?;
        Self::open(scratch.path().canonicalize()?, Some(scratch))
    }

    fn open(dir: PathBuf, scratch: Option<TempDir>) -> Result<Cluster> {
        let installation = Installation::find()?;
        let version = installation.major_version()?;
        installation.ensure_reachable(&dir)?;
        let lock = lock(&dir)?;

        let mut socket_dir = dir.join("socket");
        let mut spare = None;
        if !suits_a_socket(&socket_dir) {
            let made = TempDir::with_prefix_in("nixie-socket-", "/tmp")
                .context("cannot create a socket folder in /tmp; choose a short, plain path for the database")?;
            socket_dir = spare.insert(made).path().to_owned();
        }
        installation.make_private(&socket_dir)?;

        let cluster = Cluster {
            installation,
            dir,
            socket_dir,
            lock,
            scratch,
            _spare_socket_dir: spare,
        };
        if cluster.data_dir().exists() {
            cluster.ensure_written_by(version)?;
        } else {
            cluster.initialise()?;
        }
        Ok(cluster)
    }

    pub fn is_temporary(&self) -> bool {
        self.scratch.is_some()
    }

    pub fn data_dir(&self) -> PathBuf {
        self.dir.join("data")
    }

    pub fn url(&self) -> String {
        url(self.socket_dir.display())
    }

    pub fn url_in_use(dir: &Path) -> Option<String> {
        let held = File::open(dir.join("lock"))
            .ok()?
            .try_lock_shared()
            .is_err();
        let pid_file = fs::read_to_string(dir.join("data/postmaster.pid")).ok();
        // The fifth line is the socket's folder.
        pid_file.filter(|_| held)?.lines().nth(4).map(url)
    }

    /// Works aside and renames, so that an interrupted first run leaves no half-made database.
    fn initialise(&self) -> Result<()> {
        let draft = self.dir.join("data.unfinished");
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        self.installation.make_private(&draft)?;
        let output = self
            .installation
            .command("initdb")
            // The socket's folder is the access control.
            .args(["--auth", "trust", "--username", SUPERUSER])
            .args([
                "--encoding",
                "UTF8",
                "--locale",
                LOCALE,
                "--lc-messages",
                "C",
            ])
            .args(self.is_temporary().then_some("--no-sync"))
            .env("PGDATA", &draft)
            .output()
            .context("cannot run initdb; reinstall PostgreSQL")?;
        ensure!(
            output.status.success(),
            "cannot create a database in {}: {}",
            self.dir.display(),
            String::from_utf8_lossy(&output.stderr)
                .trim()
                .replace('\n', " ")
        );
        fs::rename(draft, self.data_dir())?;
        if !self.is_temporary() {
            File::open(&self.dir)?.sync_all()?;
        }
        Ok(())
    }

    fn ensure_written_by(&self, version: u32) -> Result<()> {
        let data = self.data_dir();
        let written = fs::read_to_string(data.join("PG_VERSION")).with_context(|| {
            format!(
                "{} is not a database that this user can read; choose another folder",
                data.display()
            )
        })?;
        let written = written.trim();
        ensure!(
            written == version.to_string(),
            "{} was written by PostgreSQL {written}, not {version}; put version {written} first on PATH, or run pg_upgrade",
            data.display()
        );
        Ok(())
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Closing is not enough while a child of another thread is between fork and exec.
        let _ = self.lock.unlock();
    }
}

fn url(socket_dir: impl Display) -> String {
    format!("postgres://{SUPERUSER}@localhost:{PORT}/postgres?host={socket_dir}")
}

fn lock(dir: &Path) -> Result<File> {
    let shown = dir.display();
    let file = File::create(dir.join("lock"))
        .with_context(|| format!("cannot write in {shown}; choose a folder that you own"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!(
                "another Nixie is using the database in {shown}; stop it, or choose another folder"
            )
        }
        Err(TryLockError::Error(error)) => {
            bail!("cannot lock {shown} ({error}); choose a folder on a local disk")
        }
    }
}

/// Postgres, libpq and URLs each give other characters a meaning, and libpq cannot escape a comma.
fn suits_a_socket(dir: &Path) -> bool {
    let bytes = dir.as_os_str().as_encoded_bytes();
    bytes.len() <= LONGEST_SOCKET_FOLDER
        && bytes
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(byte))
}
