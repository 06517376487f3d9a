//! What the check has seen, and its verdict.

use std::collections::{BTreeMap, BTreeSet};

use crate::Error;
use crate::image::Functions;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leak {
    Branch,
    GuardedInstruction,
    Address,
    Operand,
}

impl Leak {
    fn description(self) -> &'static str {
        match self {
            Self::Branch => "secret branch",
            Self::GuardedInstruction => "secret condition on a load, store or slow instruction",
            Self::Address => "secret address",
            Self::Operand => "secret operand of a variable-time instruction",
        }
    }
}

struct Sighting {
    order: usize,
    link_register: u32,
}

#[derive(Default)]
pub struct Findings {
    pub marked_bytes: u64,
    pub secret_loads: u64,
    leaks: BTreeMap<(u32, Leak), Sighting>,
}

impl Findings {
    pub fn record(&mut self, address: u32, leak: Leak, link_register: u32) {
        let first = Sighting {
            order: self.leaks.len(),
            link_register,
        };
        self.leaks.entry((address, leak)).or_insert(first);
    }

    /// A summary if all is well.
    pub fn verdict(&self, functions: &Functions) -> Result<String, Error> {
        if self.leaks.is_empty() && (self.marked_bytes == 0 || self.secret_loads == 0) {
            let reason = "  it saw no secret in use; mark secrets with pq_mark_secret";
            return Err(Error::NotConstantTime(reason.into()));
        }
        if self.leaks.is_empty() {
            return Ok(format!(
                "constant time: no leak from {} bytes marked secret, in {} secret loads",
                self.marked_bytes, self.secret_loads
            ));
        }
        Err(Error::NotConstantTime(self.report(functions)))
    }

    /// The first leak of each kind in each function. The earliest is often the cause of the rest.
    fn report(&self, functions: &Functions) -> String {
        let mut leaks: Vec<_> = self.leaks.iter().collect();
        leaks.sort_by_key(|(_, sighting)| sighting.order);
        let mut shown = BTreeSet::new();
        leaks.retain(|((address, leak), _)| shown.insert((functions.containing(*address), *leak)));
        let lines = leaks.iter().map(|((address, leak), sighting)| {
            let (what, place) = (leak.description(), functions.describe(*address));
            format!(
                "  {what} in {place}, with lr = {:#010x}",
                sighting.link_register
            )
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}
