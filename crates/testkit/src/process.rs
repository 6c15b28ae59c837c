use std::{
    process::Stdio,
    sync::{Arc, Mutex},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, Command},
};

/// A running `nixie serve`. It is killed when dropped.
pub struct Nixie {
    pub url: String,
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Nixie {
    pub async fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let address = loop {
            let line = lines
                .next_line()
                .await
                .unwrap()
                .expect("nixie stopped before it listened");
            let entry: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("{line}"));
            if let Some(address) = entry["address"].as_str() {
                break address.to_owned();
            }
        };
        let log = Arc::<Mutex<String>>::default();
        let writer = log.clone();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                if !line.contains(r#""level":"INFO""#) {
                    println!("{line}");
                }
                *writer.lock().unwrap() += &(line + "\n");
            }
        });
        Self {
            url: format!("http://{address}"),
            child,
            log,
        }
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().unwrap() as i32)
    }

    /// Sends SIGTERM, and gives the exit status.
    pub async fn terminate(mut self) -> Option<i32> {
        self.signal(Signal::SIGTERM);
        self.child.wait().await.unwrap().code()
    }

    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }
}

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub out: String,
    pub error: String,
}

impl Finished {
    pub async fn run(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that refuses its arguments does not read its input.
        _ = child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .await;
        let output = child.wait_with_output().await.unwrap();
        let [out, error] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code().unwrap(),
            out,
            error,
        }
    }
}

/// The binary that Cargo built beside the running test or benchmark.
pub fn nixie_command() -> Command {
    let own = std::env::current_exe().unwrap();
    Command::new(own.parent().unwrap().with_file_name("nixie"))
}
