//! A replay in words, the same on a page and in a terminal.

use crate::{Plan, REHEARSAL, Replay, SendCounts, SendMode, Stage, count, number, span};

impl Replay {
    pub fn title(&self) -> String {
        format!(
            "Replay {}: {} from {}",
            self.id,
            count(self.counts.total, "message"),
            self.queue
        )
    }

    /// What goes before the name of each approver.
    pub fn approved_as(&self) -> &'static str {
        if self.break_glass.is_some() {
            "Broke glass"
        } else {
            "Approved by"
        }
    }

    pub fn name_of(&self, stage: &Stage) -> &'static str {
        match stage.number {
            REHEARSAL => "Rehearsal",
            _ if self.stages.len() == 1 => "Everything",
            1 => "Canary",
            number if number as usize == self.stages.len() => "The rest",
            _ => "Ramp",
        }
    }
}

impl SendCounts {
    pub fn words(self) -> String {
        let mut words = format!(
            "{} of {} sent, {} came back",
            number(self.sent),
            number(self.total),
            number(self.returned)
        );
        for (value, what) in [(self.in_doubt, "in doubt"), (self.not_sent, "not sent")] {
            if value > 0 {
                words += &format!(", {} {what}", number(value));
            }
        }
        words
    }
}

impl Plan {
    /// What an approver must know besides the `warnings`, which are about particular messages.
    pub fn notices(&self) -> Vec<String> {
        let notices = [
            self.native.then(|| {
                "This is AWS's own redrive, the one exception to a frozen, staged plan. It moves the whole queue as it is, \
                 with whatever has arrived by then. There is no canary, and it cannot halt itself."
                    .into()
            }),
            self.rehearsal.as_ref().map(|rehearsal| {
                let staging = &rehearsal.destination;
                format!("The rehearsal puts real data into {}: unmasked copies of {}.", staging.name, count(staging.messages, "message"))
            }),
            self.unsure_notice(),
            (self.send == SendMode::Verbatim && self.total() > 0 && !self.is_all_unsure()).then(|| "Envelopes are sent as they are, so the consumer must be able to read them.".into()),
        ];
        notices
            .into_iter()
            .flatten()
            .chain(
                self.remarks.iter().map(|remark| {
                    format!("{}: {}", count(remark.messages, "message"), remark.text)
                }),
            )
            .chain(self.left_out.iter().map(|out| out.words()))
            .collect()
    }

    /// The rest of the plan, as names and values. `rate` is the one in force.
    pub fn terms(&self, rate: f64) -> Vec<(&'static str, String)> {
        let what = match &self.edit {
            Some(edit) if edit.messages > 0 => "Edited messages. The originals are kept",
            _ => self.form_in_words(),
        };
        let mut terms = vec![("Sends", what.into())];
        terms.extend(self.rehearsal.as_ref().map(|rehearsal| {
            let staging = &rehearsal.destination;
            (
                "Rehearses",
                format!(
                    "With {} on {}. Then it waits for a person",
                    number(staging.messages),
                    staging.name
                ),
            )
        }));
        let sizes: Vec<_> = self.stages.iter().copied().map(number).collect();
        let pause = if self.pause_between_stages {
            ". A person starts each after the first"
        } else {
            ""
        };
        let least = match self.least_seconds_in(1) {
            0 => String::new(),
            seconds => format!(" for at least {}, and", span(seconds)),
        };
        terms.push((
            "Stages",
            format!(
                "{}, each watched{least} until the consumer has finished with it{pause}",
                sizes.join(", then ")
            ),
        ));
        let slowed = if rate < self.rate_per_second {
            format!(", slowed from {}", self.rate_per_second)
        } else {
            String::new()
        };
        terms.push(("Pace", format!("At most {rate} a second{slowed}")));
        terms.extend(self.max_backlog.map(|bound| {
            (
                "Waits",
                format!(
                    "While a destination holds {} or more",
                    count(bound, "message")
                ),
            )
        }));
        terms.extend((!self.native).then(|| match self.tolerance {
            0.0 => ("Halts", "As soon as one message comes back".into()),
            _ => (
                "Halts",
                format!(
                    "When more than {} of the sent messages come back",
                    self.tolerance_in_words()
                ),
            ),
        }));
        terms.extend(
            (self.approvers > 1).then(|| ("Needs", count(self.approvers.into(), "approver"))),
        );
        let rehearsing = self
            .rehearsal
            .as_ref()
            .map_or(0, |_| self.least_seconds_in(REHEARSAL));
        terms.push((
            "Takes",
            format!(
                "At least {}",
                span(rehearsing + self.seconds_for(self.total(), rate, self.stages.len()))
            ),
        ));
        terms
    }
}
