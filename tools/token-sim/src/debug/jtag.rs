//! The scan chain: TDI, the chip's boundary-scan TAP, the core's debug TAP, TDO.

use super::access_port::{DebugPort, Space};
use crate::Error;

const DEBUG_TAP_ID: u64 = 0x4ba0_0477;
const DEBUG_IR_BITS: u32 = 4;
const DPACC: u64 = 0b1010;
const APACC: u64 = 0b1011;
const DEBUG_IDCODE: u64 = 0b1110;
const ACCESS_BITS: u32 = 35;
const ACK_OK: u64 = 0b010;
const BOUNDARY_IR_BITS: u32 = 5;
const BOUNDARY_IDCODE: u64 = 0b00001;
const CAPTURED_IR: u64 = 0b01;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scan {
    Data,
    Instruction,
}

/// The TAP controller of IEEE 1149.1.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Reset,
    Idle,
    Select(Scan),
    Capture(Scan),
    Shift(Scan),
    Exit1(Scan),
    Pause(Scan),
    Exit2(Scan),
    Update(Scan),
}

impl State {
    fn next(self, tms: bool) -> Self {
        match (self, tms) {
            (Self::Reset | Self::Select(Scan::Instruction), true) => Self::Reset,
            (Self::Reset | Self::Idle | Self::Update(_), false) => Self::Idle,
            (Self::Idle | Self::Update(_), true) => Self::Select(Scan::Data),
            (Self::Select(Scan::Data), true) => Self::Select(Scan::Instruction),
            (Self::Select(scan), false) => Self::Capture(scan),
            (Self::Capture(scan) | Self::Shift(scan) | Self::Exit2(scan), false) => {
                Self::Shift(scan)
            }
            (Self::Capture(scan) | Self::Shift(scan), true) => Self::Exit1(scan),
            (Self::Exit1(scan) | Self::Pause(scan), false) => Self::Pause(scan),
            (Self::Pause(scan), true) => Self::Exit2(scan),
            (Self::Exit1(scan) | Self::Exit2(scan), true) => Self::Update(scan),
        }
    }
}

#[derive(Clone, Copy)]
struct ShiftRegister {
    bits: u64,
    length: u32,
}

impl ShiftRegister {
    const BYPASS: Self = Self::new(0, 1);

    const fn new(bits: u64, length: u32) -> Self {
        Self { bits, length }
    }

    fn shift(&mut self, incoming: bool) -> bool {
        let outgoing = self.bits & 1 != 0;
        self.bits = self.bits >> 1 | u64::from(incoming) << (self.length - 1);
        outgoing
    }
}

pub struct Chain {
    state: State,
    boundary_id: u64,
    boundary_instruction: u64,
    boundary: ShiftRegister,
    debug_instruction: u64,
    debug: ShiftRegister,
}

impl Chain {
    pub fn new(device_id: u32) -> Self {
        Self {
            state: State::Reset,
            boundary_id: 0x0600_0041 | u64::from(device_id) << 12,
            boundary_instruction: BOUNDARY_IDCODE,
            boundary: ShiftRegister::BYPASS,
            debug_instruction: DEBUG_IDCODE,
            debug: ShiftRegister::BYPASS,
        }
    }

    pub fn tdo(&self) -> bool {
        self.debug.bits & 1 != 0
    }

    /// A rising edge of TCK.
    pub fn clock(&mut self, tms: bool, tdi: bool, port: &mut DebugPort) -> Result<(), Error> {
        if let State::Shift(_) = self.state {
            self.debug.shift(self.boundary.shift(tdi));
        }
        self.state = self.state.next(tms);
        match self.state {
            State::Reset => {
                (self.boundary_instruction, self.debug_instruction) =
                    (BOUNDARY_IDCODE, DEBUG_IDCODE);
            }
            State::Capture(Scan::Instruction) => {
                self.boundary = ShiftRegister::new(CAPTURED_IR, BOUNDARY_IR_BITS);
                self.debug = ShiftRegister::new(CAPTURED_IR, DEBUG_IR_BITS);
            }
            State::Update(Scan::Instruction) => {
                (self.boundary_instruction, self.debug_instruction) =
                    (self.boundary.bits, self.debug.bits);
            }
            State::Capture(Scan::Data) => self.capture_data(port),
            State::Update(Scan::Data) => self.update_data(port)?,
            _ => {}
        }
        Ok(())
    }

    fn capture_data(&mut self, port: &DebugPort) {
        self.boundary = match self.boundary_instruction {
            BOUNDARY_IDCODE => ShiftRegister::new(self.boundary_id, 32),
            _ => ShiftRegister::BYPASS,
        };
        self.debug = match self.debug_instruction {
            DEBUG_IDCODE => ShiftRegister::new(DEBUG_TAP_ID, 32),
            DPACC | APACC => {
                ShiftRegister::new(u64::from(port.last_read) << 3 | ACK_OK, ACCESS_BITS)
            }
            _ => ShiftRegister::BYPASS,
        };
    }

    fn update_data(&self, port: &mut DebugPort) -> Result<(), Error> {
        let space = match self.debug_instruction {
            DPACC => Space::DebugPort,
            APACC => Space::AccessPort,
            _ => return Ok(()),
        };
        let bits = self.debug.bits;
        let written = (bits & 1 == 0).then_some((bits >> 3) as u32);
        port.access(space, (bits as u32 & 0b110) << 1, written)
    }
}
