//! The long fault run. Its argument is the schedule's seed.

use nixie_testkit::soak;
#[tokio::main]
async fn main() {
    let seed = std::env::args().skip(1).find(|word| word != "--bench");
    let reach = soak::run(soak::Scale {
        seed: seed.map_or(1, |seed| seed.parse().expect("the seed is a whole number")),
        messages: 100_000,
        rounds: 20,
        kills: 500,
        freezes: 4,
        restarts: 4,
        silences: 8,
    })
    .await;
    assert!(
        reach.freezes_in_a_step > 0 && reach.spoilt_calls > 0 && reach.sends_in_doubt > 0,
        "every promise held, but the faults missed their mark"
    );
}
