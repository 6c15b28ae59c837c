//! Writing downloads as JSON Lines and CSV.

use futures::{Stream, stream};
use nixie_domain::{Page, Paging};
use serde::Serialize;

use crate::Result;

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
        .write_record(cells.map(as_text))
        .expect("memory can be written");
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("cells are text")
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula, or from changing its digits.
fn as_text(cell: String) -> String {
    let is_formula = cell.starts_with(['\t', '\r', '\n'])
        || cell
            .trim_start()
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = cell.starts_with(|c: char| c.is_ascii_digit()) && cell.parse::<f64>().is_ok();
    // Longer numbers are shown, and saved again, with an exponent.
    let keeps_its_digits = cell.len() < 12
        && cell
            .parse::<u64>()
            .is_ok_and(|number| number.to_string() == cell);
    if is_formula || is_number && !keeps_its_digits {
        format!("'{cell}")
    } else {
        cell
    }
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
            ("a\";=1\nKöln", "\"a\"\";=1\nKöln\""),
        ] {
            assert_eq!(
                csv_line([cell.into()].into_iter()),
                format!("{written}\r\n")
            );
        }
    }
}
