//! Lets one thread at a time hold a large inflated text, which with its copies takes tens of megabytes.

use std::{
    cell::RefCell,
    io::{self, Read},
    rc::{Rc, Weak},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// No more than a letter itself can be.
const FREE_BYTES: usize = 1 << 20;

type Guard = MutexGuard<'static, ()>;

/// Keep it for as long as what was inflated. It is not `Send`, so it cannot be held across an `await`.
#[derive(Default)]
pub struct Turn(Option<Rc<Guard>>);

impl Turn {
    /// Inflates up to one byte more than `limit`, and gives what came before any error too.
    pub fn inflate(&mut self, decoder: impl Read, limit: usize) -> (Vec<u8>, io::Result<usize>) {
        let (mut decoder, mut inflated) = (decoder.take(limit as u64 + 1), Vec::new());
        let mut outcome = (decoder.by_ref().take(FREE_BYTES as u64)).read_to_end(&mut inflated);
        if outcome.is_ok() && inflated.len() == FREE_BYTES {
            self.0.get_or_insert_with(wait_for_turn);
            outcome = decoder.read_to_end(&mut inflated);
        }
        (inflated, outcome)
    }
}

/// A thread that has the turn shares it, as when it masks what it has decoded.
fn wait_for_turn() -> Rc<Guard> {
    static TURN: Mutex<()> = Mutex::new(());
    thread_local!(static HELD: RefCell<Weak<Guard>> = const { RefCell::new(Weak::new()) });
    HELD.with_borrow_mut(|held| {
        let wait = || Rc::new(TURN.lock().unwrap_or_else(PoisonError::into_inner));
        let guard = held.upgrade().unwrap_or_else(wait);
        *held = Rc::downgrade(&guard);
        guard
    })
}
