//! The Proof tab: checkpoints, the public key and evidence downloads.

use leptos::prelude::*;
use nixie_domain::{ChainStatus, FormReply};

use super::{day_fields, queue_field};
use crate::{error::PageResult, request::caller, ui::*};

#[server(prefix = "/forms", endpoint = "sign-checkpoint")]
async fn sign_checkpoint() -> PageResult<FormReply> {
    let (engine, actor) = caller()?;
    engine.audit().checkpoint(&actor).await?;
    Ok(FormReply::Done)
}

pub fn section(standing: ChainStatus, queues: &[String]) -> AnyView {
    let key = standing.public_key.unwrap_or_default();
    let latest = standing.checkpoint.map(|latest| {
        view! {
            <dl class="facts">
                {fact("Up to event", latest.seq)}
                {fact("Signed", latest.signed_at)}
                {fact("Hash", view! { <code class="clipped">{latest.hash}</code> })}
            </dl>
        }
    });
    let download = latest.is_some().then(|| {
        view! {
            <a class="button" href="/files/checkpoint.json" download>"Download the checkpoint"</a>
        }
    });
    let (queue, check_evidence) = (
        queue_field(queues, true),
        format!("nixie audit verify --evidence evidence.zip \\\n  --public-key {key}"),
    );
    view! {
        <div class="columns even">
            <div>
                <Card title="Checkpoint">
                    <p class="quiet">
                        "Keep one where Nixie's administrators cannot change it. Against that, a cut or rewritten trail shows."
                    </p>
                    {latest.map_or(
                        notice("plain", "The trail has not been signed yet."),
                        IntoAny::into_any
                    )}
                    <Form to=SignCheckpoint::PATH class="toolbar">
                        <button class="primary">"Verify and sign now"</button> {download}
                    </Form>
                    {verbatim("nixie audit verify --checkpoint checkpoint.json".into())}
                </Card>
                <Card title="Public key">
                    <p class="quiet">
                        "Nixie signs with a key that is not in its database. Note this half of it now, and check against your note later."
                    </p>
                    {verbatim(key)}
                </Card>
            </div>
            <Card title="Evidence">
                <p class="quiet">
                    "One signed ZIP file, with a summary to print and the events. Events outside its scope are in it only as hashes."
                </p>
                <form class="filters" action="/files/evidence.zip">
                    <label>
                        "Replay"
                        <input
                            name="replay"
                            inputmode="numeric"
                            placeholder="Its number"
                            required
                        />
                    </label>
                    <button>"Download for a replay"</button>
                </form>
                <form class="filters" action="/files/evidence.zip">
                    {queue} {day_fields(true)} <button>"Download for a period"</button>
                </form>
                <p class="quiet">"Anyone can check it offline:"</p>
                {verbatim(check_evidence)}
            </Card>
        </div>
    }
    .into_any()
}
