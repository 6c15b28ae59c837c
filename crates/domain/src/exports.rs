//! The columns of an export, which a page and the API both read from a URL.

use std::str::FromStr;

use crate::{Problem, keyword};

pub const MAX_EXPORT_COLUMNS: usize = 100;
const MAX_NAME_BYTES: usize = 256;

keyword! {
    /// What Nixie knows of a message, named as in the API.
    pub enum OwnColumn {
        Id, SqsMessageId, BusinessKeys, Queue, State, Class, ClassTitle, ErrorType, ErrorText,
        SentAt, AgeIsAtLeast, FailedAt, ArrivedAt,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExportColumn {
    Own(OwnColumn),
    /// A JSON Pointer into the payload, in which `*` is any array index.
    Field(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExportLayout {
    /// JSON Lines with all of each message.
    Whole,
    JsonLines(Vec<ExportColumn>),
    Csv(Vec<ExportColumn>),
}

/// Columns as someone asked for them, unchecked, so that a form can show a mistake again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnChoice {
    /// Each `column` parameter.
    pub named: Vec<String>,
    /// The form's box, `more_columns`, with one on each line.
    pub typed: Option<String>,
}

/// What a page shows before a download. All of it is masked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportPreview {
    /// How many messages were looked at.
    pub sampled: i64,
    /// The JSON Pointer of each field that those have, with an example.
    pub fields: Vec<(String, String)>,
    /// The chosen fields that none of them has.
    pub unseen: Vec<String>,
    pub header: Vec<String>,
    /// The first rows, with long cells cut short.
    pub rows: Vec<Vec<String>>,
}

impl OwnColumn {
    pub fn words(self) -> &'static str {
        match self {
            Self::Id => "Id in Nixie",
            Self::SqsMessageId => "Id in SQS",
            Self::BusinessKeys => "Business keys",
            Self::Queue => "Queue",
            Self::State => "State",
            Self::Class => "Class id",
            Self::ClassTitle => "Class title",
            Self::ErrorType => "Error type",
            Self::ErrorText => "Error text",
            Self::SentAt => "First sent",
            Self::AgeIsAtLeast => "May be older (FIFO)",
            Self::FailedAt => "Last failed",
            Self::ArrivedAt => "Taken in",
        }
    }
}

impl ExportColumn {
    pub fn name(&self) -> &str {
        match self {
            Self::Own(own) => <&'static str>::from(*own),
            Self::Field(pointer) => pointer,
        }
    }

    pub fn pointer(&self) -> Option<&str> {
        match self {
            Self::Own(_) => None,
            Self::Field(pointer) => Some(pointer.as_str()),
        }
    }
}

impl FromStr for ExportColumn {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        let is_escape = |after_tilde: &str| after_tilde.starts_with(['0', '1']);
        let why = if let Ok(own) = name.parse::<OwnColumn>() {
            return Ok(Self::Own(own));
        } else if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            format!("A column's name is one line of at most {MAX_NAME_BYTES} bytes.")
        } else if !name.starts_with('/') {
            let own = Vec::from_iter(OwnColumn::ALL.iter().map(ToString::to_string));
            format!(
                "“{name}” is not a column. A field of the payload starts with a slash, as in /shipTo/city or \
                 /lines/*/sku. Nixie's own columns are {}.",
                own.join(", ")
            )
        } else if !name.split('~').skip(1).all(is_escape) {
            format!("“{name}” is not a JSON Pointer. Within a key, write ~ as ~0 and / as ~1.")
        } else {
            return Ok(Self::Field(name.into()));
        };
        Err(Problem::Invalid(why))
    }
}

impl ColumnChoice {
    /// Other parameters are passed over.
    pub fn from_query(query: &str) -> Option<Self> {
        let mut choice = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            match &*name {
                "column" if !value.is_empty() => choice.named.push(value.into()),
                // Even an empty box shows that the form was sent, perhaps with every tick removed.
                "more_columns" => choice.typed = Some(value.into()),
                _ => {}
            }
        }
        (choice != Self::default()).then_some(choice)
    }

    /// For someone who has not chosen.
    pub fn usual() -> Self {
        let usual = [
            OwnColumn::Id,
            OwnColumn::BusinessKeys,
            OwnColumn::Queue,
            OwnColumn::State,
            OwnColumn::ClassTitle,
            OwnColumn::ErrorText,
            OwnColumn::SentAt,
            OwnColumn::FailedAt,
        ];
        Self {
            named: usual.map(|own| own.to_string()).into(),
            typed: None,
        }
    }

    /// In the order given, and each once.
    pub fn columns(&self) -> Result<Vec<ExportColumn>, Problem> {
        let lines = self.typed.as_deref().unwrap_or_default().lines();
        let typed = lines.map(str::trim).filter(|line| !line.is_empty());
        let mut columns = vec![];
        for name in self.named.iter().map(String::as_str).chain(typed) {
            let column: ExportColumn = name.parse()?;
            if !columns.contains(&column) {
                columns.push(column);
            }
            if columns.len() > MAX_EXPORT_COLUMNS {
                return Err(Problem::Invalid(format!(
                    "An export takes at most {MAX_EXPORT_COLUMNS} columns. Choose fewer, or download the whole messages."
                )));
            }
        }
        if columns.is_empty() {
            return Err(Problem::invalid("Choose at least one column."));
        }
        Ok(columns)
    }
}

impl ExportLayout {
    pub fn from_query(query: &str, csv: bool) -> Result<Self, Problem> {
        Ok(match (ColumnChoice::from_query(query), csv) {
            (None, false) => Self::Whole,
            (Some(choice), false) => Self::JsonLines(choice.columns()?),
            (choice, true) => Self::Csv(choice.unwrap_or_else(ColumnChoice::usual).columns()?),
        })
    }

    pub fn columns(&self) -> &[ExportColumn] {
        match self {
            Self::Whole => &[],
            Self::JsonLines(columns) | Self::Csv(columns) => columns,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(query: &str) -> Result<String, Problem> {
        let layout = ExportLayout::from_query(query, false)?;
        Ok(Vec::from_iter(layout.columns().iter().map(ExportColumn::name)).join(" "))
    }

    #[test]
    fn columns_come_in_the_order_given_and_once_each() {
        assert_eq!(
            names("column=/a,b&q=x&column=id&more_columns=+/c~1d/*+%0D%0A%0D%0Aid").unwrap(),
            "/a,b id /c~1d/*"
        );
    }

    #[test]
    fn with_no_choice_json_lines_are_whole_and_csv_has_the_usual_columns() {
        let layout = |csv| ExportLayout::from_query("queue=orders&column=", csv).unwrap();
        assert_eq!(layout(false), ExportLayout::Whole);
        assert_eq!(
            layout(true),
            ExportLayout::Csv(ColumnChoice::usual().columns().unwrap())
        );
    }

    #[test]
    fn a_bad_choice_is_refused_with_its_cause() {
        let many =
            |columns: usize| String::from_iter((0..columns).map(|n| format!("column=/{n}&")));
        assert!(names(&many(MAX_EXPORT_COLUMNS)).is_ok());
        for (query, cause) in [
            ("column=shipTo.city", "starts with a slash"),
            ("column=/a~b", "write ~ as ~0"),
            ("column=/a%0Ab", "one line"),
            (format!("column=/{}", "a".repeat(256)).as_str(), "256 bytes"),
            ("more_columns=", "at least one"),
            (many(MAX_EXPORT_COLUMNS + 1).as_str(), "at most 100"),
        ] {
            let why = names(query).unwrap_err().to_string();
            assert!(why.contains(cause), "{why}");
        }
    }
}
