//! The `nixie` binary: commands, configuration, HTTP, sessions and the JSON API.
#![recursion_limit = "256"]
// See `commands::print`.
#![deny(clippy::print_stdout)]

mod api;
mod bodies;
mod commands;
mod config;
mod connections;
mod environment;
mod events;
mod gates;
mod metrics;
mod service;
mod sso;
mod transfer;
mod web;

use std::process::ExitCode;

use clap::Parser;
use nixie_domain::Problem;
use nixie_engine::Error;

/// Reading a message makes many small allocations, and the system's allocator is slower at them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A wrong call or config. The text names the cause and the fix.
fn usage_error(text: impl Into<String>) -> anyhow::Error {
    Error::Setup(text.into()).into()
}

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = commands::Cli::parse().run().await else {
        return ExitCode::SUCCESS;
    };
    let (status, text) = match error.downcast_ref() {
        Some(error @ (Error::Setup(_) | Error::Refused(Problem::Invalid(_)))) => {
            (2, error.to_string())
        }
        Some(error) => (1, error.to_string()),
        None => (1, format!("{error:#}")),
    };
    eprintln!(
        "nixie: {}",
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    );
    ExitCode::from(status)
}
