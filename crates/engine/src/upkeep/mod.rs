//! What keeps stored data in line with the config, the keys and the law.

pub mod fetching;
pub mod indexing;
pub mod key_rotation;
pub mod registration;
pub mod regrouping;
mod remasking;
pub mod removal;
pub mod teaching;
pub mod tidying;
pub mod upgrade;
