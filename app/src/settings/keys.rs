//! The secret keys, and how far a rotation has come.

use leptos::prelude::*;
use nixie_domain::{Actor, SealingKey, number};
use nixie_engine::{Engine, sealing_keys};

use crate::{error::PageResult, ui::*};

pub async fn section(engine: &Engine, actor: &Actor) -> PageResult<AnyView> {
    let keys = sealing_keys(engine.database(), actor).await?;
    let (left, all, words) = (
        SealingKey::records_left(&keys),
        keys.iter().map(|key| key.records).sum::<i64>(),
        SealingKey::progress(&keys),
    );
    let row = |key: SealingKey| {
        view! {
            <tr>
                <td>
                    <strong>{format!("Key {}", key.id)}</strong> " "
                    {key.current.then(|| badge("Current", "good"))}
                    <div class="meta">
                        "Public key "
                        <code class="clipped" title=key.public_key.clone()>
                            {key.public_key.clone()}
                        </code>
                    </div>
                </td>
                <td class="figure">{number(key.records)}</td>
                <td class="time">{when(key.added_at)}</td>
            </tr>
        }
    };
    let progress = (left > 0).then(|| view! {
        <progress max=all value=all - left aria-label="Records under the current key"></progress>
        <a href="/settings?tab=keys">"Count again"</a>
    });
    let section = view! {
        <div class="columns">
            {table(
                &[("Key", ""), ("Records", "figure"), ("Added", "time")],
                keys.into_iter().map(row)
            )}
            <Card title="Rotation">
                {notice(if left > 0 { "busy" } else { "good" }, words)}
                {progress}
                <p class="quiet">
                    "To rotate, first add the new key to "
                    <code>"NIXIE_OLD_SECRET_KEYS"</code>
                    " on every process. Then swap it with "
                    <code>"NIXIE_SECRET_KEY"</code> ". Drop the old one once it seals nothing."
                </p>
            </Card>
        </div>
    };
    Ok(section.into_any())
}
