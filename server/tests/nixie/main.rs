//! The real binary, on a real Postgres, talking through the real SDK to an SQS emulator.

mod access;
mod api;
mod audit;
mod commands;
mod faults;
mod fifo;
mod intake;
mod pages;
mod replays;
mod returns;
mod triage;
mod world;
