//! Nixie on its worst day, as ratios from one run. Arguments choose among `PARTS`.

mod bare;
mod brakes;
mod large;
mod million;
mod pages;
mod report;
mod rig;
mod throughput;
mod upgrade;
mod wide;

use std::process::ExitCode;

use report::Report;

const PARTS: [&str; 6] = [
    "throughput",
    "large",
    "wide",
    "million",
    "brakes",
    "upgrade",
];

#[tokio::main]
async fn main() -> ExitCode {
    let asked = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    if let Some(unknown) = asked.iter().find(|word| !PARTS.contains(&word.as_str())) {
        eprintln!(
            "There is no benchmark named {unknown}. Choose from: reading {}",
            PARTS.join(" ")
        );
        return ExitCode::from(2);
    }
    let mut report = Report::default();
    for part in PARTS
        .into_iter()
        .filter(|part| asked.is_empty() || asked.iter().any(|word| word == part))
    {
        println!("\n== {part}");
        match part {
            "throughput" => throughput::run(&mut report).await,
            "large" => large::run(&mut report).await,
            "wide" => wide::run(&mut report).await,
            "brakes" => brakes::run(&mut report).await,
            "upgrade" => upgrade::run(&mut report).await,
            _ => million::run(&mut report).await,
        }
    }
    report.status()
}
