//! The failures that a person can fix, and whether they have.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub id: &'static str,
    pub problem: &'static str,
    /// The text of the button that fixes it.
    pub remedy: &'static str,
    /// The text of the button that breaks it.
    pub breakage: &'static str,
    pub fixed: bool,
}

pub struct Switch {
    id: &'static str,
    problem: &'static str,
    remedy: &'static str,
    breakage: &'static str,
    fixed: AtomicBool,
}

impl Switch {
    fn new(
        id: &'static str,
        problem: &'static str,
        remedy: &'static str,
        breakage: &'static str,
    ) -> Switch {
        Switch {
            id,
            problem,
            remedy,
            breakage,
            fixed: AtomicBool::new(false),
        }
    }

    fn already_fixed(self) -> Switch {
        self.fixed.store(true, SeqCst);
        self
    }

    pub fn is_fixed(&self) -> bool {
        self.fixed.load(SeqCst)
    }
}

pub struct Fixes {
    pub tax: Switch,
    pub schema: Switch,
    pub refunds: Switch,
    pub templates: Switch,
    pub consumer: Switch,
    pub speed: Switch,
}

impl Default for Fixes {
    fn default() -> Fixes {
        Fixes {
            tax: Switch::new(
                "tax",
                "Tax service is down",
                "Restore the tax service",
                "Break the tax service",
            ),
            schema: Switch::new(
                "schema",
                "Guest orders are rejected",
                "Deploy consumer 1.8.3",
                "Roll back to consumer 1.8.2",
            ),
            refunds: Switch::new(
                "refunds",
                "Refunds crash their consumer",
                "Fix the refund handler",
                "Break the refund handler",
            ),
            templates: Switch::new(
                "templates",
                "Shipping e-mail is broken",
                "Repair the template",
                "Break the template",
            ),
            consumer: Switch::new(
                "consumer",
                "Orders consumer is stopped",
                "Start the orders consumer",
                "Stop the orders consumer",
            )
            .already_fixed(),
            speed: Switch::new(
                "speed",
                "Orders consumer is slow",
                "Speed the orders consumer up",
                "Slow the orders consumer",
            )
            .already_fixed(),
        }
    }
}

impl Fixes {
    fn switches(&self) -> impl Iterator<Item = &Switch> {
        [
            &self.tax,
            &self.schema,
            &self.refunds,
            &self.templates,
            &self.consumer,
            &self.speed,
        ]
        .into_iter()
    }

    pub fn causes(&self) -> Vec<Cause> {
        let cause = |switch: &Switch| Cause {
            id: switch.id,
            problem: switch.problem,
            remedy: switch.remedy,
            breakage: switch.breakage,
            fixed: switch.is_fixed(),
        };
        self.switches().map(cause).collect()
    }

    pub fn set(&self, id: &str, fixed: bool) -> bool {
        let switch = self.switches().find(|switch| switch.id == id);
        switch
            .map(|switch| switch.fixed.store(fixed, SeqCst))
            .is_some()
    }
}
