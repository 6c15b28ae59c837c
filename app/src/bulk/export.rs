//! Choosing the columns of an export. A download is the form itself, so it has what is ticked at that moment.

use leptos::prelude::*;
use nixie_domain::{
    Actor, ColumnChoice, ExportPreview, MAX_EXPORT_COLUMNS, OwnColumn, Problem, count,
};
use nixie_engine::Engine;

use super::{download, key_downloads, selection_facts, selection_so_far};
use crate::{
    error::PageResult,
    frame::{Screen, screen},
    request::of_request,
    ui::*,
};

const ABOUT: &str =
    "One row for each message. Secrets stay masked, and each download goes into the audit trail.";

pub async fn page(engine: Engine, actor: Actor) -> PageResult<Screen> {
    let selection = selection_so_far(&engine, &actor).await?;
    let tallies = engine.search().tally(&actor, &selection, None).await?;
    let total: i64 = tallies.iter().map(|tally| tally.counts.total()).sum();
    let conditions = selection_facts(&engine, &actor, &selection).await?;
    let choice = of_request(|request| ColumnChoice::from_query(request.uri.query()?))
        .unwrap_or_else(ColumnChoice::usual);
    let (columns, mistake) = match choice.columns() {
        Ok(columns) => (columns, None),
        Err(mistake) => (vec![], Some(mistake)),
    };
    let preview = engine
        .exports()
        .preview(&actor, &selection, &columns)
        .await?;
    let body = if total == 0 {
        view! { <Empty title="No message matches">"Go back and widen the selection."</Empty> }
            .into_any()
    } else {
        let whole = download("messages.jsonl", "Whole messages as JSON Lines", &selection);
        let (picked, keys) = (
            hidden_parameters(selection.parameters()),
            key_downloads(&selection),
        );
        let (own, fields) = (own_columns(&choice), payload_fields(&choice, &preview));
        let rows = first_rows(preview, mistake);
        view! {
            <form class="stack" action="/bulk/export#rows">{picked} {own} {fields} {rows}</form>
            <Card title="Other downloads"><div class="toolbar">{whole} {keys}</div></Card>
        }
        .into_any()
    };
    let title = format!("Export {}", count(total, "message"));
    screen(
        title.clone(),
        view! { <Heading title about=ABOUT /> <dl class="facts">{conditions}</dl> {body} },
    )
}

fn column_tick(choice: &ColumnChoice, name: String, label: AnyView) -> AnyView {
    let checked = choice.named.contains(&name);
    view! {
        <label class="tick">
            <input type="checkbox" name="column" value=name checked=checked /><span>{label}</span>
        </label>
    }
    .into_any()
}

fn own_columns(choice: &ColumnChoice) -> AnyView {
    let tick = |own: &OwnColumn| column_tick(choice, own.to_string(), own.words().into_any());
    let ticks = Vec::from_iter(OwnColumn::ALL.iter().map(tick));
    view! { <Card title="Nixie's columns"><div class="column-ticks">{ticks}</div></Card> }
        .into_any()
}

fn payload_fields(choice: &ColumnChoice, preview: &ExportPreview) -> AnyView {
    let mut fields = preview.fields.clone();
    // A link can name a field that the sample lacks, and the form must not drop it.
    for name in &choice.named {
        if name.parse::<OwnColumn>().is_err() && fields.iter().all(|(seen, _)| seen != name) {
            fields.push((name.clone(), String::new()));
        }
    }
    let ticks = Vec::from_iter(fields.into_iter().map(|(pointer, example)| {
        let name = pointer.clone();
        let label = view! { <code>{pointer}</code> " " <span class="clipped">{example}</span> };
        column_tick(choice, name, label.into_any())
    }));
    let sample = count(preview.sampled, "message");
    let about = match preview.fields.is_empty() {
        true => format!("A sample of {sample} has no JSON fields."),
        false => format!("Seen in a sample of {sample}, each with an example."),
    };
    let typed = choice.typed.clone().unwrap_or_default();
    let help = format!(
        "Write each as a JSON Pointer, where * is every item of an array. An export takes up to {MAX_EXPORT_COLUMNS} columns."
    );
    view! {
        <Card title="Fields of the payload">
            <p class="quiet">{about}</p>
            <div class="column-ticks">{ticks}</div>
            <TextBox
                label="Other fields, one on each line"
                name="more_columns"
                text=typed
                placeholder="/lines/*/sku"
                code=true
            />
            <p class="fine">{help}</p>
        </Card>
    }
    .into_any()
}

fn first_rows(preview: ExportPreview, mistake: Option<Problem>) -> AnyView {
    let unseen = (!preview.unseen.is_empty()).then(|| {
        let fields = preview.unseen.join(", ");
        notice(
            "warn",
            format!("No message of the sample has {fields}. Letter case counts."),
        )
    });
    let rows = match mistake {
        Some(mistake) => notice("bad", mistake.to_string()),
        None => sheet(preview.header, preview.rows),
    };
    view! {
        <section id="rows" class="card" aria-label="First rows">
            <div class="split"><h2>"First rows"</h2><button class="small">"Update the preview"</button></div>
            {unseen}
            {rows}
            <div class="toolbar">
                <button class="primary" formaction="/files/messages.csv">"Download CSV"</button>
                <button formaction="/files/messages.jsonl">"Download JSON Lines"</button>
            </div>
        </section>
    }
    .into_any()
}

fn sheet(header: Vec<String>, rows: Vec<Vec<String>>) -> AnyView {
    let header = header
        .into_iter()
        .map(|name| view! { <th scope="col">{name}</th> })
        .collect_view();
    let row = |cells: Vec<String>| {
        let cells = cells.into_iter().map(|cell| view! { <td>{cell}</td> });
        view! { <tr>{cells.collect_view()}</tr> }
    };
    let rows = rows.into_iter().map(row).collect_view();
    view! {
        <div class="sheet" tabindex="0" role="group" aria-label="Preview of the file">
            <table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>
        </div>
    }
    .into_any()
}
