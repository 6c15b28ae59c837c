//! Which classes have passed messages to which.

use nixie_domain::{ClassId, ClassMoves, ClassStatus, MovedMessages, NamedClass};
use sqlx::{PgConnection, query_file};

use super::classes::CLASSES_SHOWN;
use crate::{Result, foundation::keys::SealedText};

pub async fn moves(db: &mut PgConnection, id: ClassId) -> Result<ClassMoves> {
    let rows = query_file!(
        "src/classes/triage/sql/origins_moves.sql",
        id.0,
        CLASSES_SHOWN
    );
    let (mut from, mut to) = (vec![], vec![]);
    for row in rows.fetch_all(db).await? {
        let side = if row.is_source { &mut from } else { &mut to };
        side.push(MovedMessages {
            class: NamedClass {
                id: ClassId(row.id),
                title: row.title.0,
            },
            messages: row.messages,
            status: row.status,
            assignee: row.assignee,
        });
    }
    Ok(ClassMoves { from, to })
}
