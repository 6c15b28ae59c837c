use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs::File,
    io::{self, BufWriter, IsTerminal, Read, Write},
    path::PathBuf,
};

use anyhow::{Result, bail};
use nixie_domain::{count, number};
use nixie_letters::{Pointers, Reading, Suggestion, Unreadable};
use serde::Serialize;

use crate::usage_error;

/// With `--json`, later classes are not kept for suggestions, so that a dump can be of any size.
const MAX_CLASSES_KEPT: usize = 50_000;
const VALUES_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines of SQS messages, or saved output of `aws sqs receive-message` [default: standard input]
    file: Option<PathBuf>,
    /// Print a line of JSON for each message, in place of a table of classes. Suggested merges go to standard error
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    class: &'a str,
    title: &'a str,
    format: &'a str,
    error_type: Option<&'a str>,
    error_text: Option<&'a str>,
    attempts: Option<u32>,
}

#[derive(Serialize)]
struct SuggestionLine<'a> {
    suggested_merge: &'a str,
    classes: Vec<&'a str>,
    values: Vec<&'a str>,
    messages: i64,
}

struct Row {
    class: String,
    has_error: bool,
    messages: i64,
    nature: &'static str,
    format: &'static str,
    title: String,
}

impl Arguments {
    pub fn run(&self) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        let (mut classes, mut unreadable, mut written) =
            (BTreeMap::<String, Row>::new(), 0, Ok(()));
        let read = nixie_letters::read_dump(self.input()?, |letter| match letter {
            _ if written.is_err() => {}
            Ok(letter) => {
                let reading = nixie_letters::read(&letter, &Pointers::default());
                if self.json {
                    written = write_line(&mut out, &reading);
                }
                if let Some(row) = classes.get_mut(&reading.fingerprint) {
                    row.messages += 1;
                } else if !self.json || classes.len() < MAX_CLASSES_KEPT {
                    classes.insert(reading.fingerprint.clone(), Row::of(reading));
                }
            }
            Err(Unreadable { line, why }) => {
                unreadable += 1;
                eprintln!("nixie: line {line}: {why}");
            }
        });
        read.map_err(|cause| usage_error(format!("cannot read the messages ({cause})")))?;
        let rows = classes.into_values().collect();
        match written.and_then(|()| self.write_summary(&mut out, rows)) {
            // As when the output goes to `head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            Ok(()) if unreadable > 0 => bail!(
                "{} could not be read, and the rest was classified",
                count(unreadable, "message")
            ),
            written => Ok(written?),
        }
    }

    fn write_summary(&self, out: &mut impl Write, mut rows: Vec<Row>) -> io::Result<()> {
        rows.sort_by_key(|row| Reverse(row.messages));
        let errors = Vec::from_iter(rows.iter().filter(|row| row.has_error));
        let titles = errors
            .iter()
            .map(|row| (row.title.as_str(), row.messages as u64));
        let suggestions = nixie_letters::suggest_merges(&Vec::from_iter(titles));
        let lines = Vec::from_iter(
            suggestions
                .iter()
                .map(|one| SuggestionLine::of(one, &errors)),
        );
        if !self.json {
            write_table(out, &rows)?;
            write_suggestions(out, &lines)?;
            return out.flush();
        }
        out.flush()?;
        for line in &lines {
            writeln!(io::stderr(), "{}", serde_json::to_string(line)?)?;
        }
        Ok(())
    }

    fn input(&self) -> Result<Box<dyn Read>> {
        match self.file.as_ref().filter(|path| path.as_os_str() != "-") {
            Some(path) => Ok(Box::new(File::open(path).map_err(super::unreadable(path))?)),
            None if io::stdin().is_terminal() => {
                Err(usage_error("name a file of SQS messages, or pipe them in"))
            }
            None => Ok(Box::new(io::stdin())),
        }
    }
}

impl<'a> SuggestionLine<'a> {
    fn of(suggestion: &'a Suggestion, rows: &[&'a Row]) -> Self {
        let classes = suggestion.classes.iter();
        let members = classes.clone().map(|(index, _)| rows[*index]);
        Self {
            suggested_merge: &suggestion.pattern,
            classes: members.clone().map(|row| row.class.as_str()).collect(),
            values: classes.map(|(_, value)| value.as_str()).collect(),
            messages: members.map(|row| row.messages).sum(),
        }
    }
}

impl Row {
    fn of(reading: Reading) -> Self {
        let nature =
            nixie_letters::nature(reading.error_type.as_deref(), reading.error_text.as_deref());
        let nature = nature.map_or("-", |nature| {
            if nature.permanent {
                "permanent"
            } else {
                "transient"
            }
        });
        Self {
            class: reading.fingerprint,
            has_error: reading.has_error,
            messages: 1,
            nature,
            format: reading.format,
            title: reading.title,
        }
    }
}

fn write_line(out: &mut impl Write, reading: &Reading) -> io::Result<()> {
    let line = Line {
        class: &reading.fingerprint,
        title: &reading.title,
        format: reading.format,
        error_type: reading.error_type.as_deref(),
        error_text: reading.error_text.as_deref(),
        attempts: reading.attempts,
    };
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)
}

fn write_table(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    let width = rows
        .iter()
        .map(|row| row.format.len())
        .max()
        .unwrap_or(0)
        .max("FORMAT".len());
    writeln!(
        out,
        "{:>9}  {:9}  {:width$}  CLASS",
        "MESSAGES", "NATURE", "FORMAT"
    )?;
    for Row {
        messages,
        nature,
        format,
        title,
        ..
    } in rows
    {
        let title = printable(title);
        writeln!(
            out,
            "{:>9}  {nature:9}  {format:width$}  {title}",
            number(*messages)
        )?;
    }
    let classes = if rows.len() == 1 {
        "1 class".into()
    } else {
        format!("{} classes", number(rows.len() as i64))
    };
    writeln!(
        out,
        "\n{} in {classes}.",
        count(rows.iter().map(|row| row.messages).sum(), "message")
    )
}

fn write_suggestions(out: &mut impl Write, lines: &[SuggestionLine]) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let merges = lines.len() as i64;
    let classes: usize = lines.iter().map(|line| line.classes.len()).sum();
    writeln!(
        out,
        "\n{} would make {} classes into {}:\n\n{:>9}  {:>9}  PATTERN",
        count(merges, "suggested merge"),
        number(classes as i64),
        number(merges),
        "MESSAGES",
        "CLASSES"
    )?;
    for line in lines {
        let examples = line.values[..line.values.len().min(VALUES_SHOWN)].join(" | ");
        writeln!(
            out,
            "{:>9}  {:>9}  {}\n{:22}such as {}",
            number(line.messages),
            number(line.classes.len() as i64),
            printable(line.suggested_merge),
            "",
            printable(&examples)
        )?;
    }
    Ok(())
}

/// A terminal would obey a message's control characters.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
