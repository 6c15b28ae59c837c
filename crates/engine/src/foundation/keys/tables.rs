//! The tables that hold sealed text, as the catalog lists them. No index says which key a text is under.

use sqlx::{AssertSqlSafe, PgConnection, query_as, query_file_as, query_scalar};

use crate::Result;

/// Its names come quoted from the catalog, so they are safe in a statement.
pub struct SealedTable {
    pub name: String,
    pub columns: Vec<String>,
    pub pages: i64,
}

impl SealedTable {
    pub async fn all(db: &mut PgConnection) -> Result<Vec<Self>> {
        let tables = query_file_as!(SealedTable, "src/foundation/keys/sql/sealed_tables.sql");
        Ok(tables.fetch_all(db).await?)
    }

    /// A piece of SQL for each column, joined.
    pub fn each_column(&self, between: &str, piece: impl Fn(&str) -> String) -> String {
        Vec::from_iter(self.columns.iter().map(|column| piece(column))).join(between)
    }

    /// The condition that a row has text under one of the keys in `$1`.
    pub fn is_under_keys(&self) -> String {
        self.each_column(" OR ", |column| format!("key_of({column}) = ANY($1)"))
    }

    /// Reads the whole table, unless it finds some.
    pub async fn has_text_under(&self, db: &mut PgConnection, keys: &[i16]) -> Result<bool> {
        let (name, is_under_keys) = (&self.name, self.is_under_keys());
        let sql = format!("SELECT EXISTS (SELECT FROM {name} WHERE {is_under_keys})");
        let any = query_scalar::<_, bool>(AssertSqlSafe(sql)).bind(keys);
        Ok(any.fetch_one(db).await?)
    }

    /// For each column and key, that key and how many texts it seals there. Reads the whole table.
    pub async fn count_by_key(&self, db: &mut PgConnection) -> Result<Vec<(i16, i64)>> {
        let name = &self.name;
        let sql = self.each_column(" UNION ALL ", |column| {
            format!("SELECT key_of({column}), count(*) FROM {name} WHERE {column} IS NOT NULL GROUP BY 1")
        });
        let counts = query_as::<_, (i16, i64)>(AssertSqlSafe(sql));
        Ok(counts.fetch_all(db).await?)
    }
}
