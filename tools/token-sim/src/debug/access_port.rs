//! The debug port's registers, and the memory access port behind them (ARM Debug Interface v5).

use super::target::Target;
use crate::Error;

const CTRL_STAT: u32 = 0x4;
const STICKYERR: u32 = 1 << 5;
/// Each request's acknowledgement is the bit above it.
const POWER_REQUESTS: u32 = 1 << 28 | 1 << 30;
const SELECT: u32 = 0x8;

const CSW: u32 = 0x00;
const SIZE: u32 = 0b11;
const INCREMENT: u32 = 1 << 4;
const DEVICE_ENABLED: u32 = 1 << 6;
const TAR: u32 = 0x04;
const DRW: u32 = 0x0c;
const BD0: u32 = 0x10;
const BD3: u32 = 0x1c;
const IDR: u32 = 0xfc;
const AHB_AP_ID: u32 = 0x2477_0011;

pub enum Space {
    DebugPort,
    AccessPort,
}

pub struct DebugPort {
    pub target: Target,
    /// A read's result comes out with the next scan.
    pub last_read: u32,
    status: u32,
    select: u32,
    transfer_control: u32,
    address: u32,
}

impl DebugPort {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            last_read: 0,
            status: 0,
            select: 0,
            transfer_control: 0,
            address: 0,
        }
    }

    /// A write if there is a value, and otherwise a read.
    pub fn access(
        &mut self,
        space: Space,
        register: u32,
        written: Option<u32>,
    ) -> Result<(), Error> {
        let port_answers = self.select >> 24 == 0 && self.status & STICKYERR == 0;
        self.last_read = match space {
            Space::DebugPort => self.own_register(register, written),
            Space::AccessPort if port_answers => {
                self.port_register(self.select & 0xf0 | register, written)?
            }
            Space::AccessPort => 0,
        };
        Ok(())
    }

    fn own_register(&mut self, register: u32, written: Option<u32>) -> u32 {
        match (register, written) {
            (CTRL_STAT, None) => return self.status | (self.status & POWER_REQUESTS) << 1,
            (CTRL_STAT, Some(value)) => {
                self.status = value & POWER_REQUESTS | self.status & STICKYERR & !value
            }
            (SELECT, None) => return self.select,
            (SELECT, Some(value)) => self.select = value,
            _ => {}
        }
        0
    }

    fn port_register(&mut self, register: u32, written: Option<u32>) -> Result<u32, Error> {
        match (register, written) {
            (CSW, None) => return Ok(self.transfer_control | DEVICE_ENABLED),
            (CSW, Some(value)) => self.transfer_control = value & (SIZE | INCREMENT),
            (TAR, None) => return Ok(self.address),
            (TAR, Some(value)) => self.address = value,
            (DRW, _) => {
                let (address, size) = (self.address, 1 << (self.transfer_control & SIZE).min(2));
                if self.transfer_control & INCREMENT != 0 {
                    self.address = address & !0xfff | address.wrapping_add(size) & 0xfff;
                }
                return self.transfer(address, size as usize, written);
            }
            (BD0..=BD3, _) => {
                return self.transfer(self.address & !0xf | register & 0xf, 4, written);
            }
            (IDR, None) => return Ok(AHB_AP_ID),
            _ => {}
        }
        Ok(0)
    }

    /// Narrow data travels in the byte lanes of its address.
    fn transfer(&mut self, address: u32, size: usize, written: Option<u32>) -> Result<u32, Error> {
        let lane = 8 * (address % 4);
        let result = self
            .target
            .access(address, size, written.map(|value| value >> lane))?;
        if result.is_none() {
            self.status |= STICKYERR;
        }
        Ok(result.unwrap_or_default() << lane)
    }
}
