use leptos::prelude::*;
use nixie_domain::{Actor, AffectedKey, Filter, MessageState, count, number};
use nixie_engine::Engine;

use super::{key_downloads, selection_facts};
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let selection = selection()?;
    let affected = engine
        .search()
        .affected(&actor, &selection, &paging(100))
        .await?;
    let conditions = selection_facts(&engine, &actor, &selection).await?;
    let mut about = format!(
        "{} in these messages.",
        count(affected.keys, "distinct business key")
    );
    if affected.without_key > 0 {
        about += &format!(
            " No key could be read from {}.",
            count(affected.without_key, "message")
        );
    }
    let list = match affected.items.is_empty() {
        true if affected.without_key == 0 => view! {
            <Empty title="No message matches">"Go back and widen the selection."</Empty>
        }
        .into_any(),
        true => view! {
            <Empty title="No business keys">
                "A queue's "
                <code>"business_keys"</code>
                " in the config file say where its payloads have one, such as an order id. An admin can also pick one on a message's page."
            </Empty>
        }
        .into_any(),
        false => table(
            &[
                ("Key", ""),
                ("Field", "field"),
                ("Messages", "figure"),
                ("States", ""),
            ],
            affected.items.into_iter().map(row),
        ),
    };
    screen(
        "Who is affected",
        view! {
            <Heading title="Who is affected" about>{key_downloads(&selection)}</Heading>
            <dl class="facts">{conditions}</dl>
            {list}
            <Pager next=affected.next />
        },
    )
}

fn row(
    AffectedKey {
        key,
        fields,
        messages,
        counts,
        ..
    }: AffectedKey,
) -> AnyView {
    let states = MessageState::ALL
        .iter()
        .filter(|&&state| counts.of(state) > 0);
    let states = states.map(|&state| {
        badge(
            format!(
                "{} {}",
                number(counts.of(state)),
                state.words().to_lowercase()
            ),
            state.label().1,
        )
    });
    view! {
        <tr>
            <td><a class="subject" href=link("/search", &[("q", Some(Filter::Key.with(&key)))])>{key.clone()}</a></td>
            <td class="field"><code>{fields.join(", ")}</code></td>
            <td class="figure">{number(messages)}</td>
            <td><div class="actions">{states.collect_view()}</div></td>
        </tr>
    }
    .into_any()
}
