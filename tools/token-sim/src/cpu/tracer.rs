//! Follows execution from Unicorn's reports, keeping the ledger and making the silicon checks.
//!
//! Unicorn reports each block, but inside one only the instructions that we watch, and never one
//! that an IT block skips. Each report first accounts for what has gone by unreported.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::block::Block;
use super::timing::{BRANCH_PENALTY, Timing};
use super::{Bus, Core, Corruption, Fault, Ledger, Registers, Stop, memory};
use crate::image::{Functions, Image};
use crate::secrecy::Taint;
use crate::thumb::{ItState, Register};

pub struct Tracer {
    pub core: Core,
    pub ledger: Ledger,
    pub stack: Range<u32>,
    /// The most bytes of stack that have been in use.
    pub deepest_stack: u32,
    pub corruption: Option<Corruption>,
    taint: Option<Taint>,
    every_instruction: bool,
    measures_stack: bool,
    functions: Rc<Functions>,
    known: FxHashMap<(u32, ItState), Rc<Known>>,
    /// The block being run, and the first of its steps that the ledger lacks.
    current: Option<Rc<Known>>,
    position: usize,
    previous: Timing,
    /// Where execution goes on if it does not branch.
    fall_through: (u32, ItState),
    /// The instruction to blame for a fault: exact for the checks made here, else its block.
    pub(super) address: u32,
    pub(super) pause_at: u64,
}

struct Known {
    block: Block,
    function: usize,
    starts_function: bool,
}

/// Why a block may not run now.
pub(super) enum Refusal {
    Stop(Stop),
    /// Unicorn must translate `code` again, and from now on report the instructions at `watch`.
    Retranslate {
        code: Range<u32>,
        watch: Vec<u32>,
    },
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Stop(fault.into())
    }
}

impl Tracer {
    pub fn new(core: Core, image: &Image, stack: Range<u32>, taint: Option<Taint>) -> Self {
        let functions = vec![Default::default(); image.functions.len()];
        Self {
            core,
            ledger: Ledger {
                functions,
                ..Ledger::default()
            },
            stack,
            deepest_stack: 0,
            corruption: None,
            every_instruction: taint.is_some(),
            measures_stack: false,
            taint,
            functions: Rc::clone(&image.functions),
            known: FxHashMap::default(),
            current: None,
            position: 0,
            previous: Timing::REFILL,
            fall_through: Default::default(),
            address: 0,
            pause_at: 0,
        }
    }

    /// Keeps all of the ledger, at about a third of the speed.
    pub fn with_full_ledger(self) -> Self {
        Self {
            every_instruction: true,
            measures_stack: true,
            ..self
        }
    }

    pub fn taint(&mut self) -> Option<&mut Taint> {
        self.taint.as_mut()
    }

    pub(super) fn wants_every_instruction(&self) -> bool {
        self.every_instruction
    }

    /// To go with a new engine, which has no translations and watches nothing.
    pub(super) fn restart(&mut self) {
        self.known.clear();
        if let Some(taint) = &mut self.taint {
            taint.forget();
        }
        self.current = None;
        self.fall_through = Default::default();
    }

    pub(super) fn enter_block(
        &mut self,
        address: u32,
        size: u32,
        registers: Registers,
        bus: &impl Bus,
    ) -> Result<(), Refusal> {
        if let Some(left) = self.current.take() {
            self.pass_unreported(&left.block, left.block.steps.len(), registers);
        }
        self.address = address;
        if self.ledger.cycles >= self.pause_at {
            return Err(Refusal::Stop(Stop::Paused));
        }
        let branched = address != self.fall_through.0;
        let it = if branched {
            ItState::default()
        } else {
            self.fall_through.1
        };
        let known = self.recall(address, size, it, bus)?;
        self.check(&known.block, registers, bus)?;

        self.ledger.function = known.function;
        self.ledger.functions[known.function].calls += u64::from(known.starts_function);
        if branched {
            self.ledger.charge(BRANCH_PENALTY);
            self.previous = Timing::REFILL;
        }
        if let Some(corruption) = &mut self.corruption
            && corruption.follow(address, registers, bus)
        {
            self.corruption = None;
        }
        self.fall_through = (address + size, known.block.it_after);
        (self.current, self.position) = (Some(known), 0);
        Ok(())
    }

    /// Accounts for the current block up to and including the instruction at `address`, which is
    /// being executed. Does nothing if that is already done.
    pub(super) fn reach(&mut self, address: u32, registers: Registers) -> Result<(), Fault> {
        let Some(known) = self.current.take() else {
            return Ok(());
        };
        let ahead = &known.block.steps[self.position..];
        let result = match ahead
            .iter()
            .position(|step| step.instruction.address >= address)
        {
            Some(gap) if ahead[gap].instruction.address == address => {
                self.pass_unreported(&known.block, self.position + gap, registers);
                self.execute(&known.block, registers)
            }
            _ => Ok(()),
        };
        self.current = Some(known);
        result
    }

    fn execute(&mut self, block: &Block, registers: Registers) -> Result<(), Fault> {
        let step = &block.steps[self.position];
        self.position += 1;
        self.address = step.instruction.address;
        self.ledger.charge(step.timing.cycles_after(&self.previous));
        self.previous = step.timing;
        self.ledger.instructions += 1;
        self.ledger.variable_time += u64::from(step.timing.variable);
        if self.measures_stack {
            let stack = &mut self.ledger.stack;
            stack.pointer = registers.get(Register::SP);
            stack.lowest = stack.lowest.min(stack.pointer);
        }
        if let Some(taint) = &mut self.taint {
            taint.execute(&step.instruction, &step.timing, registers);
        }
        match step.instruction.operation.aligned_transfer() {
            Some(transfer) if step.watched && transfer.base != Register::PC => {
                require_aligned(registers.get(transfer.base))
            }
            _ => Ok(()),
        }
    }

    fn pass_unreported(&mut self, block: &Block, end: usize, registers: Registers) {
        let steps = &block.steps[self.position..end];
        let (Some(first), Some(last)) = (steps.first(), steps.last()) else {
            return;
        };
        let cycles = first.unreported.cycles_after(&self.previous) + last.elapsed - first.elapsed;
        self.ledger.charge(cycles);
        (self.previous, self.position) = (last.unreported, end);
        if let Some(taint) = &mut self.taint {
            for step in steps {
                taint.skip(&step.instruction, &step.timing, registers);
            }
        }
    }

    /// Compares the code each time, since Unicorn misses writes by an alias or the flash controller.
    fn recall(
        &mut self,
        address: u32,
        size: u32,
        it: ItState,
        bus: &impl Bus,
    ) -> Result<Rc<Known>, Refusal> {
        let code = bus.cells(address, size as usize).ok_or(Fault::Undefined)?;
        let changed = match self.known.get(&(address, it)) {
            Some(known) if !memory::holds(code, &known.block.code) => true,
            Some(known) if known.block.code.len() == code.len() => return Ok(Rc::clone(known)),
            _ => false,
        };
        let watch = if changed {
            self.known.remove(&(address, it));
            Vec::new()
        } else {
            let known = self.learn(address, memory::load(code), it);
            let watched = known.block.steps.iter().filter(|step| step.watched);
            let watch: Vec<_> = watched.map(|step| step.instruction.address).collect();
            if watch.is_empty() || self.every_instruction {
                return Ok(known);
            }
            watch
        };
        Err(Refusal::Retranslate {
            code: address..address + size,
            watch,
        })
    }

    fn learn(&mut self, address: u32, code: Vec<u8>, it: ItState) -> Rc<Known> {
        let function = self.functions.containing(address);
        let known = Rc::new(Known {
            block: Block::analyse(address, code.into(), it, self.core),
            function,
            starts_function: self.functions[function].start == address,
        });
        self.known.insert((address, it), Rc::clone(&known));
        known
    }

    fn check(&mut self, block: &Block, registers: Registers, bus: &impl Bus) -> Result<(), Fault> {
        let missing = match (self.core, block.dsp, block.float) {
            (Core::M3, Some(address), _) => Some((address, Fault::NoDsp)),
            (Core::M3, _, Some(address)) => Some((address, Fault::NoFpu)),
            (_, _, Some(address)) if !bus.fpu_enabled() => Some((address, Fault::FpuDisabled)),
            _ => None,
        };
        if let Some((address, fault)) = missing {
            self.address = address;
            return Err(fault);
        }
        for check in &block.alignment_checks {
            require_aligned(registers.get(check.register).wrapping_add(check.offset))
                .inspect_err(|_| self.address = check.instruction)?;
        }
        if block.stack_depth > 0 {
            let lowest = registers.get(Register::SP).wrapping_sub(block.stack_depth);
            if !self.stack.contains(&lowest) {
                return Err(Fault::StackOverflow(lowest));
            }
            self.deepest_stack = self.deepest_stack.max(self.stack.end - lowest);
        }
        Ok(())
    }
}

fn require_aligned(address: u32) -> Result<(), Fault> {
    if address.is_multiple_of(4) {
        Ok(())
    } else {
        Err(Fault::Unaligned)
    }
}
