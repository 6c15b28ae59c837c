//! Everything Nixie needs to run without a cloud: a private Postgres, an embedded SQS, a proxy
//! that makes SQS misbehave, and the demo's failing shop. None of it knows about Nixie's own code.

mod ids;
mod loopback;
mod postgres;
mod proxy;
mod shop;
mod sqs;

pub use postgres::Postgres;
pub use proxy::{Fault, Proxy};
pub use shop::{Cause, Shop, ShopQueue};
pub use sqs::{QueuePair, REGION, Sqs, client_for};
