//! Profiles what the firmware times: the regions between one function's reads of the cycle counter.

use crate::cpu::{Ledger, Profile};

pub struct Profiler {
    timing_function: usize,
    region_start: Option<Ledger>,
    pub profile: Profile,
}

impl Profiler {
    pub fn new(timing_function: usize) -> Self {
        Self {
            timing_function,
            region_start: None,
            profile: Profile::default(),
        }
    }

    pub(super) fn counter_was_read(&mut self, ledger: &Ledger) {
        if ledger.function == self.timing_function {
            match self.region_start.take() {
                Some(start) => self.profile.add_region(&start, ledger),
                None => self.region_start = Some(ledger.clone()),
            }
        }
    }

    pub(super) fn abandon_region(&mut self) {
        self.region_start = None;
    }
}
