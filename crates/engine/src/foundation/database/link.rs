//! What is known of one connection to Postgres from the bytes that pass on it.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use tokio_util::sync::CancellationToken;

/// After this long without an answer, Postgres is asked whether one is on its way.
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// An answer that broke off looks like a connection at rest, since the bytes may be encrypted. None rests for this
/// long: the pools ping theirs, and Postgres ends a transaction that does.
const LONGEST_REST: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    Asked,
    /// Nixie has yet to take what Postgres sent.
    Delivering,
    Answered,
}

/// The last thing that happened on a connection.
#[derive(Clone, Copy, PartialEq)]
pub struct Traffic {
    turn: Turn,
    pub at: Instant,
}

impl Traffic {
    fn now(turn: Turn) -> Self {
        let at = Instant::now();
        Self { turn, at }
    }

    pub fn is_overdue(self) -> bool {
        match self.turn {
            Turn::Asked => self.at.elapsed() > ANSWER_WITHIN,
            Turn::Delivering => false,
            Turn::Answered => self.at.elapsed() > LONGEST_REST,
        }
    }
}

pub struct Link {
    /// It ends the backend's `application_name`. Unlike a process id, it is never that of another backend.
    pub tag: String,
    /// Cancelled once the backend has its tag, or never will.
    pub introduced: CancellationToken,
    last: Mutex<Traffic>,
}

impl Link {
    pub fn new() -> Self {
        Self {
            tag: format!("{:016x}", fastrand::u64(..)),
            introduced: CancellationToken::new(),
            last: Mutex::new(Traffic::now(Turn::Asked)),
        }
    }

    pub fn note(&self, turn: Turn) {
        *self.last.lock().expect("no holder panics") = Traffic::now(turn);
    }

    pub fn last(&self) -> Traffic {
        *self.last.lock().expect("no holder panics")
    }
}
