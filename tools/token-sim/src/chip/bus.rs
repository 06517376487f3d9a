//! The memory map. A debugger reaches the chip through the same `Bus` as the core.

use super::rcc::Gated;
use super::system_control::{DWT_CTRL, DWT_CYCCNT};
use super::{CCM, Chip, FACTORY_DATA, RngHealth, SRAM, SRAM_SIZE, flash, gpio, usb};
use crate::cpu::{Access, Bus, Fault, Ledger, Memory, Request, Route, Stop};

const PWR_CR: u32 = 0x4000_7000;
const SYSCFG_MEMRMP: u32 = 0x4001_3800;
const MAP_FLASH: u32 = 0;
const MAP_SRAM: u32 = 3;
const GPIOA: u32 = 0x4002_0000;
const GPIO_END: u32 = GPIOA + 0x400 * gpio::PORTS as u32;

enum Device {
    Watchdog,
    Power,
    Syscfg,
    Gpio(usize),
    Rcc,
    FlashController,
    Usb,
    Rng,
    SystemControl,
}

impl Chip {
    /// The device that holds the register, if it is fit to be used.
    fn device_at(&self, address: u32, size: usize) -> Result<Device, Fault> {
        let (device, gate) = match address {
            0x4000_3000..0x4000_3400 => (Device::Watchdog, None),
            PWR_CR => (Device::Power, Some(Gated::Power)),
            SYSCFG_MEMRMP => (Device::Syscfg, Some(Gated::Syscfg)),
            GPIOA..GPIO_END => {
                let port = (address - GPIOA) as usize / 0x400;
                (Device::Gpio(port), Some(Gated::Gpio(port)))
            }
            0x4002_3800..0x4002_3c00 => (Device::Rcc, None),
            0x4002_3c00..0x4002_4000 => (Device::FlashController, None),
            0x5000_0000..0x5004_0000 => (Device::Usb, Some(Gated::Usb)),
            0x5006_0800..0x5006_0c00 => (Device::Rng, Some(Gated::Rng)),
            0xe000_0000..0xe010_0000 => (Device::SystemControl, None),
            _ => return Err(Fault::UnknownRegister(address)),
        };
        gate.map_or(Ok(()), |gate| self.peripherals.rcc.require_clock(gate))?;
        if size != 4 {
            return Err(Fault::NotModelled("access to part of a register"));
        }
        Ok(device)
    }

    /// Comes before each access, so that nothing happens after the watchdog should have bitten.
    fn catch_up(&mut self, ledger: &Ledger) -> Result<(), Stop> {
        self.time.catch_up(ledger.cycles);
        if self.peripherals.watchdog.has_bitten(self.time.now()) {
            return Err(Stop::Reset);
        }
        Ok(())
    }

    fn apply_clock(&mut self) -> Result<(), Fault> {
        let rcc = &self.peripherals.rcc;
        self.time.set_clock(rcc.core_hertz());
        rcc.require_wait_states(self.peripherals.flash.wait_states())
    }

    fn remap(&mut self, mode: u32) -> Result<(), Fault> {
        self.peripherals.sram_at_zero = match mode & 3 {
            MAP_FLASH => false,
            MAP_SRAM => true,
            _ => return Err(Fault::NotModelled("system memory or the FSMC at address 0")),
        };
        self.request = Some(Request::Reroute);
        Ok(())
    }
}

impl Bus for Chip {
    fn memories(&self) -> &[Memory] {
        &self.memories
    }

    fn route(&self, address: u32, access: Access) -> Result<Route, Fault> {
        let target = match address {
            ..SRAM_SIZE if self.peripherals.sram_at_zero => SRAM + address,
            ..flash::SIZE if !self.peripherals.sram_at_zero && access != Access::Write => {
                flash::BASE + address
            }
            _ => address,
        };
        let memory = self.memories.iter().find(|memory| memory.contains(target));
        match (memory.map(Memory::base), access) {
            (Some(flash::BASE | FACTORY_DATA), _) if self.peripherals.flash.is_shut => {
                Err(Fault::Forbidden(access, address))
            }
            (Some(CCM), Access::Fetch) => Err(Fault::CodeInCcm),
            (Some(flash::BASE), Access::Write) => Ok(Route::Device),
            (Some(flash::BASE | SRAM | CCM), _) | (Some(_), Access::Read) => {
                Ok(Route::Memory(target))
            }
            (None, _) if address & !0xfff == DWT_CTRL => Ok(Route::TimedDevice),
            (None, _) if address >= 0x4000_0000 => Ok(Route::Device),
            _ => Err(Fault::Forbidden(access, address)),
        }
    }

    fn read(&mut self, address: u32, size: usize, ledger: &mut Ledger) -> Result<u32, Stop> {
        self.catch_up(ledger)?;
        Ok(match self.device_at(address, size)? {
            Device::Watchdog => self.peripherals.watchdog.read(address)?,
            Device::Power => self.peripherals.power_control,
            Device::Syscfg if self.peripherals.sram_at_zero => MAP_SRAM,
            Device::Syscfg => MAP_FLASH,
            Device::Gpio(port) => {
                self.watch_led();
                let pressed = self
                    .button
                    .is_down(self.time.now())
                    .then_some(self.board.button);
                self.peripherals.gpio.read(port, address, pressed)?
            }
            Device::Rcc => self.peripherals.rcc.read(address)?,
            Device::FlashController => self.peripherals.flash.read(address)?,
            Device::Usb => {
                if address == usb::GINTSTS {
                    self.poll_usb(ledger.cycles)?;
                }
                self.peripherals.otg.read(address)?
            }
            Device::Rng => {
                let clocked = self.peripherals.rcc.has_48_megahertz();
                let health = if clocked {
                    self.rng_health
                } else {
                    RngHealth::ClockError
                };
                self.peripherals.rng.read(address, health)?
            }
            Device::SystemControl => {
                if let (DWT_CYCCNT, Some(profiler)) = (address, &mut self.profiler) {
                    profiler.counter_was_read(ledger);
                }
                self.peripherals.system.read(address, self.time.cycles())?
            }
        })
    }

    fn write(
        &mut self,
        address: u32,
        size: usize,
        value: u32,
        ledger: &mut Ledger,
    ) -> Result<(), Stop> {
        self.catch_up(ledger)?;
        if self.flash.memory.contains(address) {
            let bytes = &value.to_le_bytes()[..size];
            return self
                .peripherals
                .flash
                .program(address, bytes, &mut self.flash, &mut self.time);
        }
        match self.device_at(address, size)? {
            Device::Watchdog => self
                .peripherals
                .watchdog
                .write(address, value, self.time.now())?,
            Device::Power => self.peripherals.power_control = value,
            Device::Syscfg => self.remap(value)?,
            Device::Gpio(port) => self.peripherals.gpio.write(port, address, value)?,
            Device::Rcc => {
                self.peripherals.rcc.write(address, value)?;
                self.apply_clock()?;
            }
            Device::FlashController => {
                self.peripherals
                    .flash
                    .write(address, value, &mut self.flash, &mut self.time)?;
                self.apply_clock()?;
            }
            Device::Usb => self.peripherals.otg.write(address, value)?,
            Device::Rng => self.peripherals.rng.write(address, value)?,
            Device::SystemControl => {
                self.peripherals
                    .system
                    .write(address, value, self.time.cycles())?
            }
        }
        Ok(())
    }

    fn revision(&self, address: u32) -> Option<u64> {
        self.flash
            .memory
            .contains(address)
            .then_some(self.flash.operations)
    }

    fn fpu_enabled(&self) -> bool {
        self.peripherals.system.fpu_enabled()
    }

    fn take_request(&mut self) -> Option<Request> {
        self.request.take()
    }
}
