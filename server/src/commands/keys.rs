//! `nixie keys`.

use anyhow::Result;
use nixie_domain::{Actor, SealingKey, count};
use nixie_engine::{Database, sealing_keys};

use super::print;

pub async fn run(db: &Database) -> Result<()> {
    let keys = sealing_keys(db, &Actor::operator()).await?;
    for SealingKey {
        id,
        public_key,
        current,
        records,
        ..
    } in &keys
    {
        print(format!(
            "Key {id}{} seals {}. Its public key is {public_key}",
            if *current { ", the current one," } else { "" },
            count(*records, "record")
        ))?;
    }
    print(SealingKey::progress(&keys))?;
    Ok(())
}
