//! Everything Nixie needs to run without a cloud: an embedded SQS, doubles of Lambda, CloudWatch, S3 and STS, receivers
//! of alerts, a proxy that makes them misbehave, and the demo's failing shop. None of it knows about Nixie's own code.

mod cloud;
mod exchange;
mod ids;
mod loopback;
mod protocol;
mod proxy;
mod receivers;
mod shop;
mod sqs;

pub use cloud::{Cloud, Counts};
pub use proxy::{Fault, Proxy};
pub use receivers::{Mail, MailServer, Posted, Receiver};
pub use shop::{Cause, Shop, ShopQueue};
pub use sqs::{QueuePair, REGION, Sqs, client_for};
