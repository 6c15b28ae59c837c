use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs::File,
    io::{self, BufWriter, IsTerminal, Read, Write},
    path::PathBuf,
};

use anyhow::{Result, bail};
use nixie_domain::{count, number};
use nixie_letters::{Pointers, Reading, Unreadable};
use serde::Serialize;

use crate::usage_error;

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines of SQS messages, or saved output of `aws sqs receive-message` [default: standard input]
    file: Option<PathBuf>,
    /// Print a line of JSON for each message, in place of a table of classes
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

struct Row {
    messages: i64,
    nature: &'static str,
    format: &'static str,
    title: String,
}

impl Arguments {
    pub fn run(&self) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        let (mut classes, mut unreadable, mut written) = (BTreeMap::new(), 0, Ok(()));
        let read = nixie_letters::read_dump(self.input()?, |letter| match letter {
            _ if written.is_err() => {}
            Ok(letter) => match nixie_letters::read(&letter, &Pointers::default()) {
                reading if self.json => written = write_line(&mut out, &reading),
                reading => {
                    classes
                        .entry(reading.fingerprint.clone())
                        .or_insert_with(|| Row::of(reading))
                        .messages += 1
                }
            },
            Err(Unreadable { line, why }) => {
                unreadable += 1;
                eprintln!("nixie: line {line}: {why}");
            }
        });
        read.map_err(|cause| usage_error(format!("cannot read the messages ({cause})")))?;
        if !self.json {
            written = write_table(&mut out, classes.into_values().collect());
        }
        match written.and_then(|()| out.flush()) {
            // As when the output goes to `head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            Ok(()) if unreadable > 0 => bail!(
                "{} could not be read, and the rest was classified",
                count(unreadable, "message")
            ),
            written => Ok(written?),
        }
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
            messages: 0,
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

fn write_table(out: &mut impl Write, mut rows: Vec<Row>) -> io::Result<()> {
    rows.sort_by_key(|row| Reverse(row.messages));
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
    } in &rows
    {
        // A terminal would obey a message's control characters.
        let title = title.replace(char::is_control, "\u{fffd}");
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
