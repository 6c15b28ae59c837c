//! Where Postgres's programs are, and who runs them.

use std::{
    env, fs,
    os::unix::{
        fs::{PermissionsExt, chown},
        process::CommandExt,
    },
    path::{self, Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use nix::unistd::{Uid, User};

const OLDEST_VERSION: u32 = 15;

pub struct Installation {
    bin: PathBuf,
    /// Stands in for root, as whom Postgres refuses to run.
    stand_in: Option<User>,
}

impl Installation {
    pub fn find() -> Result<Installation> {
        let path = env::var_os("PATH").unwrap_or_default();
        let bin = env::split_paths(&path)
            .chain(debian_folders_newest_first())
            .find(|bin| bin.join("initdb").is_file() && bin.join("postgres").is_file())
            .with_context(|| {
                format!(
                    "cannot find initdb and postgres; install PostgreSQL {OLDEST_VERSION} or later \
                     (apt install postgresql, or brew install postgresql) and put them on PATH"
                )
            })?;
        let stand_in = Uid::effective().is_root().then(|| {
            User::from_name("nobody").ok().flatten().context(
                "Postgres will not run as root and there is no user nobody; run Nixie as another user",
            )
        });
        Ok(Installation {
            bin: path::absolute(bin)?,
            stand_in: stand_in.transpose()?,
        })
    }

    /// The environment is emptied because PG* variables change settings and others hold secrets.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.bin.join(program));
        let kept = env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH");
        command
            .env_clear()
            .envs(kept)
            .env("LC_ALL", "C")
            .env("TZ", "UTC");
        command.current_dir("/").stdin(Stdio::null());
        if let Some(user) = &self.stand_in {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }

    pub fn major_version(&self) -> Result<u32> {
        let bin = self.bin.display();
        let output = self.command("postgres").arg("--version").output();
        let version = output.ok().and_then(|output| {
            let banner = String::from_utf8_lossy(&output.stdout);
            banner
                .split(|c: char| !c.is_ascii_digit())
                .find_map(|digits| digits.parse().ok())
        });
        let version = version.with_context(|| {
            let user = self.stand_in.as_ref().map_or("this user", |user| &user.name);
            format!("cannot run {bin}/postgres as {user}; install PostgreSQL where every user can run it")
        })?;
        ensure!(
            version >= OLDEST_VERSION,
            "{bin} holds PostgreSQL {version}; put version {OLDEST_VERSION} or later first on PATH"
        );
        Ok(version)
    }

    /// Lets the stand-in through `dir` if it is empty. A folder that is in use keeps its permissions.
    pub fn ensure_reachable(&self, dir: &Path) -> Result<()> {
        let Some(user) = &self.stand_in else {
            return Ok(());
        };
        if fs::read_dir(dir)?.next().is_none() {
            fs::set_permissions(dir, fs::Permissions::from_mode(0o711))?;
        }
        ensure!(
            self.command("postgres")
                .arg("--version")
                .current_dir(dir)
                .output()
                .is_ok(),
            "under root, Postgres runs as {}, who cannot reach {}; \
             choose a folder such as /var/lib/nixie, or run Nixie as another user",
            user.name,
            dir.display()
        );
        Ok(())
    }

    /// Makes a folder that only Postgres's user can enter.
    pub fn make_private(&self, dir: &Path) -> Result<()> {
        let make = || {
            fs::create_dir_all(dir)?;
            fs::set_permissions(dir, fs::Permissions::from_mode(0o700))?;
            match &self.stand_in {
                Some(user) => chown(dir, Some(user.uid.as_raw()), Some(user.gid.as_raw())),
                None => Ok(()),
            }
        };
        make().with_context(|| {
            format!(
                "cannot make {} private; choose a folder that you own",
                dir.display()
            )
        })
    }
}

fn debian_folders_newest_first() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten();
    let mut versions: Vec<u32> = entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    versions.sort_unstable();
    versions
        .into_iter()
        .rev()
        .map(|version| format!("/usr/lib/postgresql/{version}/bin").into())
}
