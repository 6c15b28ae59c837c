//! The long fault run. Its argument is the schedule's seed.

#[path = "../tests/nixie/soak/mod.rs"]
mod soak;
#[allow(dead_code, unused_imports)]
#[path = "../tests/nixie/world/mod.rs"]
mod world;

#[tokio::main]
async fn main() {
    let seed = std::env::args().skip(1).find(|word| word != "--bench");
    soak::run(soak::Scale {
        seed: seed.map_or(1, |seed| seed.parse().expect("the seed is a whole number")),
        messages: 100_000,
        rounds: 20,
        kills: 200,
        freezes: 4,
        restarts: 4,
    })
    .await;
}
