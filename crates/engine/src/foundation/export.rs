//! Writing downloads as JSON Lines and CSV.

use futures::{Stream, stream};
use nixie_domain::{Page, Paging};
use serde::Serialize;

use crate::Result;

/// The most that Excel keeps in a cell, in UTF-16 units. It spills the rest into another row.
const MAX_CELL_CHARS: usize = 32_767;
const CUT: &str = "… [cut]";
const CHUNK_BYTES: usize = 64 << 10;
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Every page of a list, with `batch` items in memory at a time.
pub fn json_lines<Item: Serialize, Loading>(
    batch: i64,
    load: impl Fn(Paging) -> Loading,
) -> impl Stream<Item = Result<String>>
where
    Loading: Future<Output = Result<Page<Item>>>,
{
    stream::try_unfold(Some(Paging::new(batch, None)), move |paging| {
        let loading = paging.map(&load);
        async move {
            let Some(loading) = loading else {
                return Ok(None);
            };
            let Page { items, next } = loading.await?;
            let lines = items.iter().map(json_line);
            Ok(Some((
                lines.collect(),
                next.map(|next| Paging::new(batch, Some(next))),
            )))
        }
    })
}

pub fn json_line(item: &impl Serialize) -> String {
    serde_json::to_string(item).expect("an item encodes") + "\n"
}

/// Joins lines into chunks that are worth a write, and makes each only when it is asked for.
pub fn in_chunks(mut lines: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let mut chunk = lines.next()?;
        while chunk.len() < CHUNK_BYTES
            && let Some(line) = lines.next()
        {
            chunk.push_str(&line);
        }
        Some(chunk)
    })
}

/// The byte order mark tells a spreadsheet that the file is UTF-8.
pub fn csv_header<'a>(names: impl Iterator<Item = &'a str>) -> String {
    format!("\u{feff}{}", csv_line(names.map(String::from)))
}

pub fn csv_line(cells: impl Iterator<Item = String>) -> String {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .buffer_capacity(256)
        .from_writer(vec![]);
    writer
        .write_record(cells.map(|cell| shortened(as_text(&cell), MAX_CELL_CHARS)))
        .expect("memory can be written");
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("cells are text")
}

/// At most `chars` UTF-16 units, which end by saying so if there were more.
pub fn shortened(text: String, chars: usize) -> String {
    if text.len() <= chars || text.encode_utf16().nth(chars).is_none() {
        return text;
    }
    let mut used = CUT.encode_utf16().count();
    let start = text.chars().take_while(|c| {
        used += c.len_utf16();
        used <= chars
    });
    start.chain(CUT.chars()).collect()
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula, or from changing its digits.
fn as_text(cell: &str) -> String {
    let is_formula =
        cell.starts_with(['\t', '\r', '\n']) || cell.trim_start().starts_with(FORMULA_STARTS);
    let is_number =
        cell.contains(|c: char| c.is_ascii_digit()) && cell.trim().parse::<f64>().is_ok();
    // Longer numbers are shown, and saved again, with an exponent.
    let keeps_its_digits = cell.len() < 12
        && cell
            .parse::<u64>()
            .is_ok_and(|number| number.to_string() == cell);
    let mut text = String::with_capacity(cell.len() + 1);
    if is_formula || is_number && !keeps_its_digits {
        text.push('\'');
    }
    // A spreadsheet that expects semicolons or tabs overlooks the quotes, and starts a new cell inside this one.
    for (index, part) in cell.split_inclusive([';', '\t', '\r', '\n']).enumerate() {
        if index > 0
            && part
                .trim_start_matches([' ', '"'])
                .starts_with(FORMULA_STARTS)
        {
            text.push('\'');
        }
        text.push_str(part);
    }
    text.replace('\0', "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_runs_or_loses_digits() {
        for (cell, written) in [
            ("48113", "48113"),
            ("0", "0"),
            ("007", r#""'007""#),
            ("12E3", r#""'12E3""#),
            ("9007199254740993", r#""'9007199254740993""#),
            (" =1+1", r#""' =1+1""#),
            ("@SUM(A1)", r#""'@SUM(A1)""#),
            ("-2", r#""'-2""#),
            (".50", r#""'.50""#),
            ("a\"; b\nKöln", "\"a\"\"; b\nKöln\""),
            ("a;=1\r\n @b", "\"a;'=1\r\n' @b\""),
        ] {
            assert_eq!(
                csv_line([cell.into()].into_iter()),
                format!("{written}\r\n")
            );
        }
    }

    #[test]
    fn a_cell_that_excel_cannot_hold_is_cut_and_says_so() {
        let cell = |text: String| {
            let line = csv_line([text].into_iter());
            line.trim_end().trim_matches('"').to_owned()
        };
        let full = "é".repeat(MAX_CELL_CHARS);
        assert_eq!(cell(full.clone()), full);
        for long in [full + "x", "📦".repeat(20_000), "=".repeat(MAX_CELL_CHARS)] {
            let cut = cell(long);
            let chars = cut.encode_utf16().count();
            assert!(cut.ends_with(CUT) && (MAX_CELL_CHARS - 1..=MAX_CELL_CHARS).contains(&chars));
        }
    }

    #[test]
    fn chunks_lose_no_line_and_take_no_more_than_they_need() {
        let lines = || (0..30_000).map(|n| format!("{n}\n"));
        let chunks = Vec::from_iter(in_chunks(lines()));
        assert_eq!(chunks.concat(), String::from_iter(lines()));
        assert!(chunks.iter().all(|chunk| chunk.len() < CHUNK_BYTES + 6));
    }
}
