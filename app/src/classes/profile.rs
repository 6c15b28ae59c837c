//! What a class's messages have in common. Each figure links to the messages that it counts.

use leptos::prelude::*;
use nixie_domain::{Class, Filter, Profile, Share, count, number};

use crate::ui::*;

pub fn card(class: &Class, profile: &Profile) -> Option<AnyView> {
    if profile.sampled == 0 {
        return None;
    }
    let to = |share: &Share| {
        link(
            &format!("/classes/{}", class.id),
            &[("q", Some(share.q.clone()))],
        ) + "#messages"
    };
    let distinctive = profile.distinctive.iter().map(|share| {
        let others = (profile.others_sampled > 0)
            .then(|| format!("{} of the others", percent(share.others, profile.others_sampled)));
        view! {
            <li>
                <a href=to(share)><strong>{percent(share.messages, profile.sampled)}</strong> " " {words(share)}</a>
                <span class="quiet">{others}</span>
            </li>
        }
    });
    let breakdown = |shares: &[Share]| {
        let name = match shares[0].filter {
            Filter::Version => "Consumer version",
            Filter::Source => "Source",
            _ => "Kind of payload",
        };
        let value = |share: &Share| {
            view! {
                <a href=to(share) title=share.value.clone()>
                    <span class="clipped">{share.value.clone()}</span> " "
                    <span class="count">{percent(share.messages, profile.sampled)}</span>
                    <progress
                        max=profile.sampled
                        value=share.messages
                        aria-hidden="true"
                    ></progress>
                </a>
            }
        };
        view! { <div><h3>{name}</h3>{shares.iter().map(value).collect_view()}</div> }
    };
    let basis = match (
        profile.sampled < class.counts.total(),
        profile.others_sampled,
    ) {
        (true, 0) => format!(" Figures are of its newest {}.", number(profile.sampled)),
        (true, others) => format!(
            " Figures are of its newest {}, against {} from the queue's other classes.",
            number(profile.sampled),
            number(others)
        ),
        (false, 0) => String::new(),
        (false, others) => format!(
            " The others are {} from the queue's other classes.",
            count(others, "recent message")
        ),
    };
    let distinctive = (!profile.distinctive.is_empty())
        .then(|| view! { <ul class="distinctive">{distinctive.collect_view()}</ul> });
    let breakdowns = profile
        .breakdowns
        .chunk_by(|a, b| a.filter == b.filter)
        .map(breakdown)
        .collect_view();
    let grouping = how_grouped(class);
    let card = view! {
        <Card title="What they have in common">
            {distinctive}
            <div class="breakdowns">{breakdowns}</div>
            <p class="fine">{grouping} {basis}</p>
        </Card>
    };
    Some(card.into_any())
}

/// Rounds to 0% only for none, and to 100% only for all.
fn percent(part: i64, whole: i64) -> String {
    let rounded = (part * 100 + whole / 2) / whole;
    format!(
        "{}%",
        if 0 < part && part < whole {
            rounded.clamp(1, 99)
        } else {
            rounded
        }
    )
}

fn words(share: &Share) -> AnyView {
    let code = |text: &str| view! { <code>{text.to_owned()}</code> };
    let start = match share.filter {
        Filter::Version => "have version ",
        Filter::Source => "come from ",
        Filter::Kind => "are of the kind ",
        Filter::Lacks => "lack ",
        _ => return ("have ", code(&share.value.replacen('=', " = ", 1))).into_any(),
    };
    (start, code(&share.value)).into_any()
}

fn how_grouped(class: &Class) -> AnyView {
    match (class.rule, class.has_error) {
        (Some(_), _) => view! {
            "Gathered by " <a href=link_to_queue("/rules", &class.queue)>"a rule"</a> "."
        }.into_any(),
        (None, true) => "Grouped by their error, apart from ids, numbers and times.".into_any(),
        (None, false) => view! {
            "These carry no error, so they are grouped by source and kind of payload. They may have failed for different reasons. "
            <a href=link_to_queue("/failures", &class.queue)>
                "Find the reasons in the consumer's log"
            </a>
            "."
        }.into_any(),
    }
}

pub fn affected(class: &Class, profile: Profile) -> AnyView {
    let at_least = if profile.sampled < class.counts.total() {
        "At least "
    } else {
        ""
    };
    let key = |key: String| {
        view! {
            <a class="tag" href=link("/search", &[("q", Some(Filter::Key.with(&key)))])>
                {key.clone()}
            </a>
        }
    };
    let body = match profile.distinct_keys {
        0 => view! {
            <p class="quiet">
                "No business key, such as an order id, could be read from these messages."
            </p>
        }
        .into_any(),
        keys => view! {
            <div class="keys">{profile.keys.into_iter().map(key).collect_view()}</div>
            <a href=format!("/affected?class={}", class.id)>
                {format!("{at_least}{}: see or export them", count(keys, "business key"))}
            </a>
        }
        .into_any(),
    };
    view! { <Card title="Who is affected">{body}</Card> }.into_any()
}
