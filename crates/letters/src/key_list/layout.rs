//! Works out from a file's first lines where its keys are.

use std::slice;

use super::{
    column::Column,
    header::{check_titles, has_digit, has_space, is_date, looks_like_name, same_name},
    key,
    lines::{Line, unpadded},
    refusal,
    rows::{Cell, Row, Rows},
};
use crate::text::one_line;

const MAX_NAME_CHARS: usize = 200;
/// The later wins a tie, as it is less likely to be part of a value.
const DELIMITERS: [char; 4] = [',', ';', '|', '\t'];
/// What parts two values in a list of one column. A pipe does not: keys like `auth0|7` have one.
const LIST_DELIMITERS: [char; 3] = [',', ';', '\t'];

pub struct Layout {
    pub delimiters: Vec<char>,
    /// `None` for one pasted line, where every cell is a key.
    column: Option<Column>,
}

impl Layout {
    /// Takes Excel's `sep=` line out of `head`.
    pub fn of(
        head: &mut Vec<Line>,
        choice: Option<&str>,
        key_names: &[String],
    ) -> Result<Self, String> {
        let declared = head.first().and_then(declared_delimiter);
        head.drain(..usize::from(declared.is_some()));
        let candidates = declared.as_ref().map_or(&DELIMITERS[..], slice::from_ref);
        let tables: Vec<_> = candidates
            .iter()
            .map(|&delimiter| Table::of(head, &[delimiter]))
            .collect();
        let list = Table::of(head, &LIST_DELIMITERS);

        let number = choice.and_then(|choice| choice.parse::<usize>().ok());
        let chosen_name = choice.filter(|_| number.is_none());
        let names = chosen_name.map_or_else(
            || key_names.iter().map(String::as_str).collect(),
            |name| vec![name],
        );

        let in_tables = tables.iter().flat_map(|table| {
            table
                .headers(&names)
                .filter(|&at| table.rows[at].cells.len() > 1)
                .map(move |at| (table, at))
        });
        let in_list = list
            .headers(&names)
            .filter(|&at| list.rows[at].cells.len() == 1)
            .map(|at| (&list, at));
        // A title or a query can mention the key too, but the row below it does not line up.
        let header = in_tables
            .chain(in_list)
            .min_by_key(|&(table, at)| (!table.lines_up(at), table.rows[at].line));
        if let Some((table, at)) = header {
            let index = match number {
                Some(number) => numbered(&table.rows[at], number)?,
                None => named(&table.rows[at], &names)?,
            };
            return table.layout(Some(at), index);
        }

        let widest = tables
            .iter()
            .filter(|table| table.split_rows() > 0)
            .max_by_key(|table| table.split_rows());
        let table = widest.unwrap_or(&list);
        let Some(at) = table.first_full_row() else {
            return Ok(Self {
                delimiters: LIST_DELIMITERS.into(),
                column: None,
            });
        };
        let row = &table.rows[at];
        if let Some(name) = chosen_name {
            return Err(row.refusal(&format!(
                "and no column is named “{name}”: choose one by its name or number"
            )));
        }
        if let Some(number) = number {
            let index = numbered(row, number)?;
            return table.layout(table.has_name(at, index).then_some(at), index);
        }
        if let [line] = &head[..]
            && let Some(delimiters) = pasted(line)?
        {
            return Ok(Self {
                delimiters,
                column: None,
            });
        }

        let name = names.first().unwrap_or(&"the key's name");
        if row.filled().count() > 1 {
            return Err(row.refusal(&format!("which is several columns, none of them {name}: choose one by its name or number, or give one key a line below the header {name}")));
        }
        let index = row
            .cells
            .iter()
            .take_while(|cell| cell.text.is_empty())
            .count();
        // With no digit it could head any other column, whose values must not pass for keys.
        if !has_digit(row.text(index)) {
            return Err(row.refusal(&format!("which could be a header other than {name}: choose that column if it holds the keys, or put the header {name} above them")));
        }
        let mut layout = table.layout(None, index)?;
        if let Some(column) = &mut layout.column {
            column.stands_alone = true;
        }
        Ok(layout)
    }

    pub fn column_name(&self) -> Option<String> {
        let column = self.column.as_ref()?;
        Some(one_line(
            column.header.as_ref()?.text(column.index),
            MAX_NAME_CHARS,
        ))
    }

    pub fn key_cells<'a>(&self, row: &'a Row) -> Result<&'a [Cell], String> {
        match &self.column {
            Some(column) => Ok(column.cell(row)?.map_or(&[], slice::from_ref)),
            None => Ok(&row.cells),
        }
    }
}

/// The first rows, split in one of the possible ways.
struct Table {
    delimiters: Vec<char>,
    rows: Vec<Row>,
}

impl Table {
    fn of(head: &[Line], delimiters: &[char]) -> Self {
        let rows = Rows::new(head.iter().cloned().map(Ok), delimiters);
        Self {
            rows: rows.map_while(Result::ok).collect(),
            delimiters: delimiters.into(),
        }
    }

    fn headers(&self, names: &[&str]) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&at| self.rows[at].filled().any(|text| is_among(text, names)))
    }

    fn lines_up(&self, at: usize) -> bool {
        self.rows
            .get(at + 1)
            .is_none_or(|next| next.cells.len() == self.rows[at].cells.len())
    }

    fn split_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.cells.len() > 1).count()
    }

    /// The first row that is no title over several columns.
    fn first_full_row(&self) -> Option<usize> {
        let is_full = |row: &Row| row.filled().count() > 1;
        self.rows
            .iter()
            .position(is_full)
            .or((!self.rows.is_empty()).then_some(0))
    }

    fn has_name(&self, at: usize, index: usize) -> bool {
        let below = self.rows[at + 1..].iter().map(|row| row.text(index));
        looks_like_name(
            self.rows[at].text(index),
            &Vec::from_iter(below.filter(|text| !text.is_empty())),
        )
    }

    fn layout(&self, header: Option<usize>, index: usize) -> Result<Layout, String> {
        if let Some(at) = header {
            check_titles(&self.rows, at, index)?;
        }
        let top = &self.rows[header.unwrap_or(0)];
        let first = self.rows.get(header.map_or(0, |at| at + 1)).unwrap_or(top);
        let stands_alone = header.is_some() && top.filled().count() == 1 || top.cells.len() == 1;
        let column = Column {
            index,
            header: header.map(|_| top.clone()),
            width: top.cells.len(),
            padded_width: first.cells.len(),
            stands_alone,
            has_spaces: header.is_some() && has_space(first.text(index)),
        };
        Ok(Layout {
            delimiters: self.delimiters.clone(),
            column: Some(column),
        })
    }
}

fn declared_delimiter(line: &Line) -> Option<char> {
    let text = line.text.trim_matches(['"', ' ']).to_ascii_lowercase();
    text.strip_prefix("sep=")?.chars().next()
}

fn is_among(text: &str, names: &[&str]) -> bool {
    names.iter().any(|name| same_name(text, name))
}

fn named(header: &Row, names: &[&str]) -> Result<usize, String> {
    let mut indexes = (0..header.cells.len()).filter(|&index| is_among(header.text(index), names));
    match (indexes.next(), indexes.next()) {
        (Some(index), None) => Ok(index),
        _ => {
            Err(header
                .refusal("where more than one column could be the key: choose one by its number"))
        }
    }
}

fn numbered(row: &Row, number: usize) -> Result<usize, String> {
    let border = usize::from(row.has_border);
    let count = row.cells.len().saturating_sub(2 * border);
    if (1..=count).contains(&number) {
        Ok(number - 1 + border)
    } else {
        Err(row.refusal(&format!(
            "and no column {number}: choose one from 1 to {count}"
        )))
    }
}

/// What parts the keys of a lone line, unless it looks like one row of a table.
fn pasted(line: &Line) -> Result<Option<Vec<char>>, String> {
    let text = unpadded(&line.text);
    if text.contains([',', ' ']) && key::damage(text).is_some() {
        return Err(refusal(
            line.number,
            text,
            "which could be one value or several: put each key on a line of its own, as plain text",
        ));
    }
    let delimiters: &[char] = if text.contains(LIST_DELIMITERS) {
        &LIST_DELIMITERS
    } else {
        &[' ', '\u{a0}']
    };
    let table = Table::of(slice::from_ref(line), delimiters);
    let keys: Vec<_> = table.rows.iter().flat_map(Row::filled).collect();
    let are_words = delimiters == LIST_DELIMITERS
        && keys
            .iter()
            .all(|key| !has_digit(key) && !looks_like_name(key, &[]));
    let are_alike = are_words || keys.iter().all(|key| has_digit(key));
    let are_keys = keys.len() > 1
        && are_alike
        && !keys
            .iter()
            .any(|key| is_date(key) || has_space(key) || is_amount(key));
    Ok(are_keys.then(|| delimiters.into()))
}

fn is_amount(text: &str) -> bool {
    text.contains('.') && text.parse::<f64>().is_ok()
}
