use std::process::ExitCode;

pub const MEGABYTE: f64 = 1e6;

/// Prints each figure beside its target, and remembers a miss.
#[derive(Default)]
pub struct Report {
    misses: usize,
}

impl Report {
    pub fn at_least(&mut self, what: &str, figure: f64, target: f64, from: String) {
        self.line(
            what,
            figure,
            figure >= target,
            format!("at least {target}"),
            from,
        );
    }

    pub fn at_most(&mut self, what: &str, figure: f64, target: f64, from: String) {
        self.line(
            what,
            figure,
            figure <= target,
            format!("at most {target}"),
            from,
        );
    }

    pub fn memory(&mut self, when: &str, bytes: f64) {
        self.at_most(
            &format!("Resident MB, {when}"),
            bytes / MEGABYTE,
            256.0,
            String::new(),
        );
    }

    /// A figure that has no target.
    pub fn note(&self, what: &str, figure: f64) {
        println!("{what:<58} {figure:>8.2}");
    }

    fn line(&mut self, what: &str, figure: f64, is_met: bool, target: String, from: String) {
        self.misses += usize::from(!is_met);
        let verdict = if is_met { "meets " } else { "MISSES" };
        println!("{what:<58} {figure:>8.2}  {verdict} {target:<15} {from}");
    }

    pub fn status(self) -> ExitCode {
        println!("\nTargets missed: {}", self.misses);
        ExitCode::from(u8::from(self.misses > 0))
    }
}
