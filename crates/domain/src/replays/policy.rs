use crate::{Capacity, DEFAULT_RATE, Plan, count, number, percent, span, wire};

wire! {
    /// A queue's floors and ceilings for replays. By default there are none.
    #[derive(Copy)]
    #[serde(default, deny_unknown_fields)]
    pub struct Policy {
        pub approvers: u32,
        pub require_rehearsal: bool,
        pub max_rate_per_second: Option<f64>,
        pub min_observe_seconds: i64,
        pub max_tolerance: Option<f64>,
        /// The most messages in the first stage.
        pub max_canary: Option<i64>,
        pub max_backlog: Option<i64>,
        pub pause_between_stages: bool,
        /// Whether an approver may approve their own request.
        pub break_glass: bool,
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            approvers: 1,
            require_rehearsal: false,
            max_rate_per_second: None,
            min_observe_seconds: 0,
            max_tolerance: None,
            max_canary: None,
            max_backlog: None,
            pause_between_stages: false,
            break_glass: false,
        }
    }
}

impl Policy {
    /// "2 approvers, break glass allowed".
    pub fn words(&self) -> String {
        let rules = [
            Some(count(self.approvers.into(), "approver")),
            Some(
                if self.break_glass {
                    "break glass allowed"
                } else {
                    "no break glass"
                }
                .into(),
            ),
            self.require_rehearsal.then(|| "a rehearsal".into()),
            self.pause_between_stages
                .then(|| "a pause between stages".into()),
            self.max_rate_per_second
                .map(|rate| format!("at most {rate} a second")),
            (self.min_observe_seconds > 0)
                .then(|| format!("a watch of at least {}", span(self.min_observe_seconds))),
            self.max_tolerance
                .map(|share| format!("a tolerance of at most {share}")),
            self.max_canary
                .map(|size| format!("a canary of at most {}", number(size))),
            self.max_backlog
                .map(|size| format!("a backlog of at most {}", number(size))),
        ];
        Vec::from_iter(rules.into_iter().flatten()).join(", ")
    }

    pub fn default_rate(&self, capacity: Option<Capacity>) -> f64 {
        let rate = capacity.map_or(DEFAULT_RATE, |capacity| capacity.default_rate());
        rate.min(self.max_rate_per_second.unwrap_or(rate))
    }

    /// The first rule that a plan breaks, as a sentence.
    pub fn objection_to(&self, plan: &Plan) -> Option<String> {
        let watch = plan
            .least_seconds_in(1)
            .min(plan.least_seconds_in(crate::REHEARSAL));
        let rule = if self.require_rehearsal && plan.rehearsal.is_none() {
            "a rehearsal".into()
        } else if let Some(ceiling) = self
            .max_rate_per_second
            .filter(|&ceiling| plan.rate_per_second > ceiling)
        {
            format!("a rate of at most {ceiling} a second")
        } else if watch < self.min_observe_seconds {
            format!(
                "a watch of at least {} ({} seconds)",
                span(self.min_observe_seconds),
                self.min_observe_seconds
            )
        } else if let Some(ceiling) = self
            .max_tolerance
            .filter(|&ceiling| plan.tolerance > ceiling)
        {
            format!(
                "a tolerance of at most {ceiling}, which is {}% of the sent messages",
                percent(ceiling)
            )
        } else if let Some(ceiling) = self
            .max_canary
            .filter(|ceiling| plan.stages.first() > Some(ceiling))
        {
            format!("a first stage of at most {}", count(ceiling, "message"))
        } else if let Some(ceiling) = self
            .max_backlog
            .filter(|&ceiling| plan.max_backlog.is_none_or(|bound| bound > ceiling))
        {
            format!("a backlog bound of at most {}", number(ceiling))
        } else if self.pause_between_stages && !plan.pause_between_stages {
            "a pause between stages".into()
        } else if plan.approvers < self.approvers {
            count(self.approvers.into(), "approver")
        } else {
            return None;
        };
        Some(format!("This queue's policy requires {rule}."))
    }
}
