use crate::{Problem, wire};

pub const MAX_PAGE_SIZE: i64 = 1000;
const DEFAULT_PAGE_SIZE: i64 = 100;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` of the next page, or null on the last one.
    pub next: Option<String>,
}

/// A list that is whole on one page.
impl<T> From<Vec<T>> for Page<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, next: None }
    }
}

wire! {
    #[derive(Default)]
    #[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
    pub struct Paging {
        /// 1 to 1,000 items; 100 unless given.
        pub limit: Option<i64>,
        /// The `next` of the previous page.
        pub cursor: Option<String>,
    }
}

impl Paging {
    pub fn new(limit: i64, cursor: Option<String>) -> Self {
        Self {
            limit: Some(limit),
            cursor,
        }
    }

    /// How many rows to fetch: one more than the page holds, to learn whether another follows.
    pub fn rows(&self) -> Result<i64, Problem> {
        match self.size() {
            size @ 1..=MAX_PAGE_SIZE => Ok(size + 1),
            size => Err(Problem::Invalid(format!(
                "A page holds 1 to 1,000 items, not {size}. Ask for at most {MAX_PAGE_SIZE}, and follow `next`."
            ))),
        }
    }

    /// The sort key of the previous page's last item.
    pub fn after<const N: usize>(&self) -> Result<Option<[i64; N]>, Problem> {
        let parse = |cursor: &str| {
            let key: Result<Vec<i64>, _> = cursor.split('.').map(str::parse).collect();
            key.ok()?.try_into().ok()
        };
        let cursor = self.cursor.as_deref().filter(|cursor| !cursor.is_empty());
        cursor
            .map(|cursor| parse(cursor).ok_or_else(Self::unknown_cursor))
            .transpose()
    }

    pub fn unknown_cursor() -> Problem {
        Problem::invalid(
            "That cursor does not belong to this list. Start again from its first page.",
        )
    }

    pub fn after_id(&self) -> Result<Option<i64>, Problem> {
        Ok(self.after()?.map(|[id]| id))
    }

    pub fn page<T, const N: usize>(
        &self,
        mut items: Vec<T>,
        key: impl Fn(&T) -> [i64; N],
    ) -> Page<T> {
        let more = items.len() as i64 > self.size();
        items.truncate(self.size() as usize);
        let last = items.last().filter(|_| more);
        let next = last.map(|last| key(last).map(|part| part.to_string()).join("."));
        Page { items, next }
    }

    /// Pages items whose sort key is not one of their fields.
    pub fn page_numbered<T>(&self, rows: Vec<(i64, T)>) -> Page<T> {
        let Page { items, next } = self.page(rows, |(number, _)| [*number]);
        Page {
            items: items.into_iter().map(|(_, item)| item).collect(),
            next,
        }
    }

    fn size(&self) -> i64 {
        self.limit.unwrap_or(DEFAULT_PAGE_SIZE)
    }
}
