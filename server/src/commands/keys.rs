//! `nixie keys`.

use anyhow::Result;
use nixie_domain::{Actor, SealingKey, count};
use nixie_engine::Database;

pub async fn run(db: &Database) -> Result<()> {
    let keys = db.sealing_keys(&Actor::operator()).await?;
    for SealingKey {
        id,
        public_key,
        current,
        records,
        ..
    } in &keys
    {
        println!(
            "Key {id}{} seals {}. Its public key is {public_key}",
            if *current { ", the current one," } else { "" },
            count(*records, "record")
        );
    }
    println!("{}", SealingKey::progress(&keys));
    Ok(())
}
