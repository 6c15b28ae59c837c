//! The real binary, on a real Postgres, talking through the real SDK to an SQS emulator.

mod access;
mod api;
mod applied;
mod audit;
mod commands;
mod copying;
mod edits;
mod faults;
mod fifo;
mod functions;
mod intake;
mod model;
mod native;
mod pace;
mod pages;
mod policy;
mod rehearsal;
mod replay_command;
mod replays;
mod returns;
mod triage;
mod warnings;
mod world;
