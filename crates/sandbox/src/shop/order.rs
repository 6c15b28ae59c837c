//! An invented order, which is the same on every run.

use fastrand::Rng;

/// SKU, name and price in cents.
const CATALOGUE: [(&str, &str, u32); 8] = [
    ("PEN-014", "Fountain pen, medium nib", 4800),
    ("INK-203", "Blue-black ink, 50 ml", 1250),
    ("NTB-110", "Dotted notebook, A5", 1690),
    ("ENV-025", "Laid envelopes, pack of 25", 890),
    ("WAX-007", "Sealing wax, crimson", 640),
    ("PAP-080", "Cotton letter paper, 80 sheets", 2200),
    ("OPN-002", "Brass letter opener", 2950),
    ("SCL-001", "Postal scale", 3475),
];

/// What about an order will trip a consumer up.
#[derive(Clone, Copy, PartialEq)]
pub enum Snag {
    NeedsSalesTax,
    GuestCheckout,
    Truncated,
    Refunded,
    Disputed,
    Untracked,
    WantsInvoice,
}

pub struct Line {
    pub sku: &'static str,
    pub name: &'static str,
    pub quantity: u32,
    pub unit_cents: u32,
}

pub struct Order {
    pub id: u32,
    pub lines: Vec<Line>,
    pub snag: Option<Snag>,
}

impl Order {
    pub fn new(id: u32, snag: Option<Snag>) -> Order {
        let mut rng = Rng::with_seed(id.into());
        let count = rng.usize(1..=4);
        let products = rng.choose_multiple(CATALOGUE, count);
        let line = |(sku, name, unit_cents)| Line {
            sku,
            name,
            quantity: rng.u32(1..=3),
            unit_cents,
        };
        Order {
            id,
            lines: products.into_iter().map(line).collect(),
            snag,
        }
    }

    /// Differs for 600 orders in a row, so that failures do not wait on each other in a FIFO group.
    pub fn customer(&self) -> String {
        format!("customer-{}", 1000 + self.id * 37 % 600)
    }

    pub fn email(&self) -> String {
        format!("{}@example.com", self.customer())
    }

    pub fn total_cents(&self) -> u32 {
        self.lines
            .iter()
            .map(|line| line.quantity * line.unit_cents)
            .sum()
    }

    /// An order that fails at checkout is neither paid for nor written about.
    pub fn passes_checkout(&self) -> bool {
        !matches!(
            self.snag,
            Some(Snag::NeedsSalesTax | Snag::GuestCheckout | Snag::Truncated)
        )
    }
}
