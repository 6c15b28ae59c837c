//! One row for each pair.

use leptos::prelude::*;
use nixie_domain::{count, number};

use super::rows::Row;
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    ui::*,
};

const PAGE_SIZE: usize = 250;
const SOURCES_SHOWN: usize = 3;
const COLUMNS: [(&str, &str); 5] = [
    ("Queue", ""),
    ("Owner", "owner"),
    ("Intake", "intake"),
    ("Parked", "parked"),
    ("Findings", "found"),
];

/// Its name in the URL, its label, and which rows it has.
type Tab = (&'static str, &'static str, fn(&Row) -> bool);
const TABS: [Tab; 4] = [
    ("all", "All", |_| true),
    ("loss", "Can lose messages", Row::can_lose),
    ("intake", "Intake problems", Row::has_intake_problem),
    ("taken-in", "Taken in", |row| row.queue.is_some()),
];

pub fn page(mut rows: Vec<Row>, control: AnyView, coverage: AnyView) -> PageResult<Screen> {
    let has_none = rows.is_empty();
    let text = query("filter").unwrap_or_default().trim().to_lowercase();
    rows.retain(|row| row.mentions(&text));
    let (shown, _, is_shown) = TABS
        .into_iter()
        .find(|(name, ..)| query("tab").as_deref() == Some(*name))
        .unwrap_or(TABS[0]);
    let tabs = TABS.map(|(name, words, has)| {
        let size = rows.iter().filter(|&row| has(row)).count();
        let href = here_with("tab", Some(name.into()));
        tab(href, words, Some(number(size as i64)), name == shown)
    });
    rows.retain(is_shown);

    let start = query_as::<usize>("cursor").unwrap_or(0).min(rows.len());
    let end = rows.len().min(start + PAGE_SIZE);
    let next = (end < rows.len()).then(|| end.to_string());
    let list = match &rows[start..end] {
        [] if has_none => view! {
            <Empty title="No queues">
                "The " <a href="/">"first steps"</a> " show how to add one."
            </Empty>
        }
        .into_any(),
        [] => view! {
            <Empty title="No queue matches"><a href="/queues">"Show them all"</a> "."</Empty>
        }
        .into_any(),
        some => table(&COLUMNS, some.iter().map(line)),
    };
    screen(
        "Queues",
        view! {
            <Heading
                title="Queues"
                about="Will we lose anything? Every queue in the account is checked, and the worst is first."
            >
                {control}
            </Heading>
            {coverage}
            <div class="tab-bar">
                <nav class="tabs" aria-label="Queues to show">{tabs}</nav>
                <form class="narrowing" action="/queues">
                    {hidden("tab", shown)}
                    <input
                        name="filter"
                        value=query("filter")
                        aria-label="Filter by queue, owner or check"
                        placeholder="Filter by queue, owner or check"
                    />
                </form>
            </div>
            <div class="pairs">{list}</div>
            <Pager next />
        },
    )
}

fn line(row: &Row) -> AnyView {
    let (id, name) = (format!("pair-{}", row.id), row.name.clone());
    let href = link("/queues", &[("pair", Some(row.id.clone()))]);
    let sources = match row.sources.split_at_checked(SOURCES_SHOWN) {
        _ if row.sources.is_empty() => None,
        Some((first, rest @ [_, ..])) => {
            Some(format!("From {} and {} more", first.join(", "), rest.len()))
        }
        _ => Some(format!("From {}", row.sources.join(", "))),
    };
    let sources = sources.map(|words| view! { <span class="clipped">{words}</span> });
    let owner = match row.owner.clone() {
        Some(owner) => owner.into_any(),
        None => view! { <span class="quiet">"No owner"</span> }.into_any(),
    };
    let parked = row.queue.as_ref().map(|queue| number(queue.counts.parked));
    let parked = parked.map(|figure| view! { <span>{figure}</span> });
    let found = row.pair.as_ref().filter(|pair| pair.findings > 0);
    let found = found.map(|pair| {
        let (all, worst) = (
            count(pair.findings, "finding"),
            pair.checks.first().cloned(),
        );
        let worst = worst.map(|check| view! { <span class="tag">{check}</span> });
        view! { <div class="meta"><span>{all}</span>{worst}</div> }
    });
    let (intake, verdict) = (row.intake_badge(), row.findings_badge());
    view! {
        <tr id=id>
            <td><a class="subject" href=href>{name}</a>{sources}</td>
            <td class="owner">{owner}</td>
            <td class="intake">{intake}</td>
            <td class="parked">{parked}</td>
            <td class="found">{verdict}{found}</td>
        </tr>
    }
    .into_any()
}
