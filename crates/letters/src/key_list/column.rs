//! Finds the delimiter and the column of keys in a file's first rows.

use std::cmp::Reverse;

use super::{
    Columns, key,
    rows::{self, Cell, Row},
    shown,
};
use crate::text::one_line;

const CHOOSE: &str = "choose one by its name or number";
const SAMPLE_ROWS: usize = 100;
const MAX_NAMES: usize = 200;
const MAX_LISTED_CHARS: usize = 2000;
/// The earlier wins a tie, because it is less likely to be part of a value.
const DELIMITERS: &[u8] = b"\t|;,";
/// A pipe does not separate the keys of a plain list, because keys like `auth0|7` have one.
const LIST_SEPARATORS: [char; 3] = [',', ';', '\t'];

/// The delimiter and the column. There is no column in one pasted line, where every cell is a key.
type Found = Result<(u8, Option<KeyColumn>), String>;

pub fn find(head: &[u8], choice: Option<&str>, key_names: &[String]) -> Found {
    let text = String::from_utf8_lossy(head);
    let declared = pattern!(r#"^\s*"?(?i:sep)=([\t -~])"#).captures(&text);
    let delimiters = declared.as_ref().map_or(DELIMITERS, |it| it[1].as_bytes());
    let mut samples = Vec::from_iter(delimiters.iter().map(|&it| Sample::new(head, it)));
    samples.sort_by_key(|it| Reverse(it.rows.iter().filter(|row| row.cells.len() > 1).count()));
    let table = &samples[0];
    let list = samples.iter().find(|it| it.delimiter != b'|');
    let list = list.unwrap_or(table);

    let number = choice.and_then(|choice| choice.parse::<usize>().ok());
    let name = choice.filter(|_| number.is_none());
    let headers = samples.iter().flat_map(|sample| {
        let rows = sample.rows.iter().enumerate();
        rows.filter(|(_, row)| row.cells.len() > 1 || sample.delimiter == list.delimiter)
            .map(move |(at, row)| (sample, at, matching_columns(row, name, key_names)))
            .filter(|(.., matching)| !matching.is_empty())
    });
    // A title or a query can mention the key too, but the row below it has another width.
    let header = headers.min_by_key(|&(sample, at, _)| {
        let (row, below) = (&sample.rows[at], sample.rows.get(at + 1));
        let differs = below.is_some_and(|below| below.cells.len() != row.cells.len());
        (differs, row.line, row.cells.len() == 1)
    });
    if let Some((sample, at, matching)) = header {
        let row = &sample.rows[at];
        return match (number, &matching[..]) {
            (Some(number), _) => sample.column(Some(at), index_of(row, number)?),
            (None, &[index]) => sample.column(Some(at), index),
            _ => unclear(
                row,
                format!("where more than one column could be the key: {CHOOSE}"),
            ),
        };
    }

    if choice.is_none()
        && let Some(delimiter) = pasted_line_delimiter(head, list)?
    {
        return Ok((delimiter, None));
    }
    find_unnamed(
        table,
        name,
        number,
        key_names.first().map_or("the key's name", String::as_str),
    )
}

/// For a file in which no header has the wanted name.
fn find_unnamed(
    table: &Sample,
    name: Option<&str>,
    number: Option<usize>,
    key_name: &str,
) -> Found {
    // Rows with one cell above a table are titles.
    let is_table_row = |row: &Row| row.filled().count() > 1;
    let at = table.rows.iter().position(is_table_row).unwrap_or(0);
    let Some(row) = table.rows.get(at) else {
        return Ok((table.delimiter, None));
    };
    let index = match (name, number) {
        (Some(name), _) => {
            return unclear(row, format!("and no column is named “{name}”: {CHOOSE}"));
        }
        (_, Some(number)) => index_of(row, number)?,
        _ if is_table_row(row) => {
            let fix = format!("{CHOOSE}, or give one key a line below the header {key_name}");
            return unclear(
                row,
                format!("which is several columns, none of them {key_name}: {fix}"),
            );
        }
        _ => row.cells.iter().take_while(|it| it.text.is_empty()).count(),
    };
    if has_digit(row.text(index)) || row.text(index).is_empty() {
        return table.column(None, index);
    }
    let below = table.rows[at + 1..].iter().map(|row| row.text(index));
    let mut below = below.filter(|text| !key::is_absent(text)).peekable();
    if number.is_some() && below.peek().is_some() && below.all(has_digit) {
        return table.column(Some(at), index);
    }
    // It could head any other column, whose values must not pass for keys.
    let fix = format!(
        "choose that column by its name if it holds the keys, or put the header {key_name} above them"
    );
    unclear(
        row,
        format!("which could be a header other than {key_name}: {fix}"),
    )
}

/// The first rows, split by one of the possible delimiters.
struct Sample {
    delimiter: u8,
    rows: Vec<Row>,
}

impl Sample {
    /// A row that cannot be read ends the sample. It is reported when the whole file is read.
    fn new(head: &[u8], delimiter: u8) -> Self {
        let rows = rows::read(head, delimiter).take(SAMPLE_ROWS);
        let rows = rows.map_while(Result::ok).collect();
        Self { delimiter, rows }
    }

    fn column(&self, header: Option<usize>, index: usize) -> Found {
        let (titles, rows) = self.rows.split_at(header.unwrap_or(0));
        let top = &rows[0];
        let first = rows.get(usize::from(header.is_some()));
        // Sorting a file, or joining two, can leave keys above the header, where titles are skipped.
        let shape = |text| [has_digit(text), has_space(text), is_date(text)];
        if let Some(row) = titles.iter().find(|row| {
            row.filled().count() >= top.filled().count().min(2)
                && !row.text(index).is_empty()
                && first.is_none_or(|first| shape(first.text(index)) == shape(row.text(index)))
        }) {
            return Err(row.refusal("which looks like data above the header: move the header to the top, or delete this line"));
        }
        let first = first.unwrap_or(top);
        // Without a header, the first row may only happen to have one value.
        let deciding_rows = if header.is_some() { &rows[..1] } else { rows };
        let column = KeyColumn {
            index,
            header: header.map(|_| top.clone()),
            width: top.cells.len(),
            first_row_width: first.cells.len(),
            is_only_column: deciding_rows.iter().all(|row| row.filled().count() == 1),
            keys_have_spaces: header.is_some() && has_space(first.text(index)),
        };
        Ok((self.delimiter, Some(column)))
    }
}

pub struct KeyColumn {
    index: usize,
    header: Option<Row>,
    width: usize,
    /// Some exports end each row of data with a delimiter that the header lacks.
    first_row_width: usize,
    is_only_column: bool,
    keys_have_spaces: bool,
}

impl KeyColumn {
    pub fn names(&self) -> Columns {
        let names = self.header.as_ref().map(column_names).unwrap_or_default();
        let listed = names.iter().find(|(index, _)| *index == self.index);
        let unlisted = || Some(shown(self.header.as_ref()?.text(self.index)));
        Columns {
            chosen: listed.map(|(_, name)| name.clone()).or_else(unlisted),
            all: names.into_iter().map(|(_, name)| name).collect(),
        }
    }

    /// `None` for a title or a header. Refuses a row in which the key may be in another cell.
    pub fn cell<'a>(&self, row: &'a Row) -> Result<Option<&'a Cell>, String> {
        let (text, cell) = (row.text(self.index), row.cells.get(self.index));
        if let Some(header) = &self.header {
            if row.line <= header.line || same_name(text, header.text(self.index)) {
                return Ok(None);
            }
            if header.filled().any(|name| same_name(text, name)) {
                return Err(row.refusal("which looks like totals or another table's header: delete that line, or upload each table by itself"));
            }
        }
        let (width, is_bare) = (row.cells.len(), cell.is_some_and(|cell| !cell.is_quoted));
        if self.is_only_column {
            if row.filled().count() > 1
                || text.is_empty()
                || is_bare && text.contains(LIST_SEPARATORS)
            {
                return Err(row.refusal("where one key was expected: give each key a line, in double quotes if it holds a comma"));
            }
            if is_bare && has_space(text) && !self.keys_have_spaces {
                return Err(row.refusal("which could be a note, a formatted number or several keys: give each key a line, in double quotes if it holds a space"));
            }
            return Ok(cell);
        }
        let extra_cells = row.cells.get(self.width..);
        let is_padded = width == self.first_row_width
            && extra_cells.is_some_and(|cells| cells.iter().all(|cell| cell.text.is_empty()));
        // Cells that are missing after the first column cannot have moved it.
        let is_short = self.index == 0 && (2..self.width).contains(&width);
        if width != self.width && !is_padded && !is_short {
            return Err(row.refusal(&format!(
                "where {} columns were expected, not {width}: mend or delete that line",
                self.width
            )));
        }
        Ok(cell)
    }
}

/// The index and name of each column that has one, as [`Columns`] gives them.
fn column_names(header: &Row) -> Vec<(usize, String)> {
    let named = (0..header.cells.len()).filter(|&index| !header.text(index).is_empty());
    let names = named.map(|index| (index, shown(header.text(index))));
    let names = Vec::from_iter(names.take(MAX_NAMES));
    let distinct = |(index, name): &(usize, String)| {
        let is_repeated = names.iter().any(|(at, other)| at != index && other == name);
        let number = index + 1 - border(header);
        match is_repeated || name.parse::<usize>().is_ok() {
            true => (*index, format!("{name} (column {number})")),
            false => (*index, name.clone()),
        }
    };
    names.iter().map(distinct).collect()
}

fn matching_columns(row: &Row, choice: Option<&str>, key_names: &[String]) -> Vec<usize> {
    let names = choice.map(|_| column_names(row)).unwrap_or_default();
    if let Some((index, _)) = names.iter().find(|(_, name)| Some(&**name) == choice) {
        return vec![*index];
    }
    let matches = |text| match choice {
        Some(choice) => same_name(text, choice),
        None => key_names.iter().any(|name| same_name(text, name)),
    };
    Vec::from_iter((0..row.cells.len()).filter(|&index| matches(row.text(index))))
}

fn index_of(row: &Row, number: usize) -> Result<usize, String> {
    let count = row.cells.len().saturating_sub(2 * border(row));
    if !(1..=count).contains(&number) {
        let fix = format!("choose one from 1 to {count}");
        return unclear(row, format!("and no column {number}: {fix}"));
    }
    Ok(number - 1 + border(row))
}

/// How many cells on each side are no columns, as in mysql's `| a | b |`.
fn border(row: &Row) -> usize {
    let has_bars = row.source.starts_with("| ") && row.source.trim_end().ends_with(" |");
    usize::from(has_bars && row.text(0).is_empty())
}

/// A refusal that lists the columns to choose from.
fn unclear<T>(row: &Row, problem: String) -> Result<T, String> {
    let names = Vec::from_iter(row.filled().take(MAX_NAMES).map(shown)).join(", ");
    let names = one_line(&names, MAX_LISTED_CHARS);
    Err(format!("Line {} has “{names}”, {problem}.", row.line))
}

/// `None` unless the file is one line of keys, which must not look like one row of a table.
fn pasted_line_delimiter(head: &[u8], list: &Sample) -> Result<Option<u8>, String> {
    let [row] = &list.rows[..] else {
        return Ok(None);
    };
    if row.source.contains([',', ' ']) && key::damage(rows::trim(&row.source)).is_some() {
        return Err(row.refusal(
            "which could be one value or several: put each key on a line of its own, as plain text",
        ));
    }
    let line = if row.cells.len() > 1 {
        list
    } else {
        &Sample::new(head, b' ')
    };
    let keys = Vec::from_iter(line.rows.iter().flat_map(Row::filled));
    let is_key = |text: &&str| {
        let is_amount = text.contains('.') && text.parse::<f64>().is_ok();
        has_digit(text)
            && !(is_amount || is_date(text) || has_space(text) || text.contains(LIST_SEPARATORS))
    };
    Ok((keys.len() > 1 && keys.iter().all(is_key)).then_some(line.delimiter))
}

/// Ignores letter case and punctuation, so `order_id`, `Order ID` and `orderId` are one name.
fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
        && (letters(one).next().is_some() || !one.is_empty() && one == other)
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn has_space(text: &str) -> bool {
    text.contains(char::is_whitespace)
}

fn is_date(text: &str) -> bool {
    pattern!(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{2,4})($|[T ])")
        .is_match(text)
}
