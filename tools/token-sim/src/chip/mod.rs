//! The STM32F407 and STM32F207 on their boards, after ST's manuals RM0090 and RM0033.
//!
//! Only what the token needs is modelled. Any other register is a fault, never a guess.

mod board;
mod bus;
mod button;
mod flash;
mod gpio;
mod profiler;
mod rcc;
mod rng;
mod system_control;
mod time;
pub mod usb;
mod watchdog;

use std::time::Duration;

pub use board::{BOARDS, Board, Hardware};
pub use flash::Flash;
pub use profiler::Profiler;
pub use rcc::ResetCause;
pub use rng::{DR as RNG_DATA_REGISTER, RngHealth};

use crate::cpu::{Bus, Fault, Memory, Request, memory};
use gpio::{Pin, PinMode};

const SRAM: u32 = 0x2000_0000;
const SRAM_SIZE: u32 = 128 << 10;
const CCM: u32 = 0x1000_0000;
const CCM_SIZE: u32 = 64 << 10;
const FACTORY_DATA: u32 = 0x1fff_7800;
const FACTORY_DATA_SIZE: u32 = 1 << 10;
const UNIQUE_ID: u32 = 0x1fff_7a10;
const FLASH_KIBIBYTES: u32 = 0x1fff_7a22;

/// Reads of the USB status that are closer than this have had no real work between them.
const POLL_CYCLES: u64 = 2000;
/// After this many such reads, with nothing on the wire, the firmware is waiting.
const POLLS_UNTIL_IDLE: u32 = 8;
const USB_MIN_CORE_HERTZ: u32 = 14_200_000;

pub struct Chip {
    pub board: &'static Board,
    pub flash: Flash,
    pub time: time::Time,
    pub button: button::Button,
    pub host: usb::Host,
    pub rng_health: RngHealth,
    pub profiler: Option<Profiler>,
    /// Flash, factory data, and then the RAMs.
    memories: Vec<Memory>,
    peripherals: Peripherals,
    request: Option<Request>,
    last_poll: u64,
    fruitless_polls: u32,
}

/// All that a reset clears.
struct Peripherals {
    rcc: rcc::Rcc,
    gpio: gpio::Gpio,
    flash: flash::FlashController,
    rng: rng::Rng,
    watchdog: watchdog::Watchdog,
    system: system_control::SystemControl,
    otg: usb::Otg,
    power_control: u32,
    sram_at_zero: bool,
}

impl Peripherals {
    fn new(board: &'static Board, flash: &Flash, reset_flags: u32) -> Self {
        Self {
            rcc: rcc::Rcc::new(board, reset_flags),
            gpio: gpio::Gpio::new(),
            flash: flash::FlashController::new(flash),
            rng: rng::Rng::default(),
            watchdog: watchdog::Watchdog::new(),
            system: system_control::SystemControl::new(board),
            otg: usb::Otg::new(),
            power_control: 0,
            sram_at_zero: false,
        }
    }
}

impl Chip {
    pub fn new(board: &'static Board, flash: Flash) -> Self {
        let factory = Memory::new(FACTORY_DATA, FACTORY_DATA_SIZE);
        let engrave = |address: u32, bytes: &[u8]| {
            let cells = &factory.cells()[(address - FACTORY_DATA) as usize..];
            memory::store(cells, bytes.iter().copied());
        };
        engrave(UNIQUE_ID, &flash.unique_id());
        engrave(FLASH_KIBIBYTES, &((flash::SIZE >> 10) as u16).to_le_bytes());
        let mut memories = vec![flash.memory.clone(), factory, Memory::new(SRAM, SRAM_SIZE)];
        memories.extend(board.has_ccm.then(|| Memory::new(CCM, CCM_SIZE)));
        let mut chip = Self {
            board,
            peripherals: Peripherals::new(board, &flash, 0),
            flash,
            time: time::Time::default(),
            button: button::Button::default(),
            host: usb::Host::default(),
            rng_health: RngHealth::Ok,
            profiler: None,
            memories,
            request: None,
            last_poll: 0,
            fruitless_polls: 0,
        };
        chip.reset(ResetCause::PowerOn);
        chip
    }

    /// SRAM, and CCM if there is any.
    pub fn rams(&self) -> &[Memory] {
        &self.memories[2..]
    }

    /// RAM keeps its contents through a reset, and comes up with noise after a loss of power.
    pub fn reset(&mut self, cause: ResetCause) {
        let mut reset_flags = cause as u32;
        if cause == ResetCause::PowerOn {
            let mut noise = fastrand::Rng::with_seed(self.time.cycles());
            for ram in self.rams() {
                memory::store(ram.cells(), std::iter::repeat_with(|| noise.u8(..)));
            }
            self.button.let_go();
        } else {
            reset_flags |= self.peripherals.rcc.reset_flags;
        }
        self.peripherals = Peripherals::new(self.board, &self.flash, reset_flags);
        self.time.set_clock(self.peripherals.rcc.core_hertz());
        self.host = usb::Host::default();
        self.fruitless_polls = 0;
        if let Some(profiler) = &mut self.profiler {
            profiler.abandon_region();
        }
    }

    pub fn vector(&self, number: u32) -> Option<u32> {
        let cells = self.cells(self.peripherals.system.vector_table + 4 * number, 4)?;
        Some(memory::load_word(cells))
    }

    pub fn is_lit(&self, led: Pin) -> bool {
        self.peripherals.gpio.drives_high(led)
    }

    /// `None` until the watchdog is started.
    pub fn time_until_watchdog_bites(&self) -> Option<Duration> {
        Some(
            self.peripherals
                .watchdog
                .bites_at?
                .saturating_sub(self.time.now()),
        )
    }

    /// Whether the core paused because it has nothing to do. Asking starts the count again.
    pub fn take_idleness(&mut self) -> bool {
        self.watch_led();
        std::mem::take(&mut self.fruitless_polls) >= POLLS_UNTIL_IDLE
    }

    fn watch_led(&mut self) {
        self.button
            .watch(self.time.now(), self.is_lit(self.board.blue_led));
    }

    /// The host moves on whenever the firmware looks, which is all that polling code can tell.
    fn poll_usb(&mut self, executed: u64) -> Result<(), Fault> {
        let in_a_loop = executed - std::mem::replace(&mut self.last_poll, executed) < POLL_CYCLES;
        self.fruitless_polls = if in_a_loop {
            self.fruitless_polls + 1
        } else {
            0
        };
        // A received packet takes the firmware two polls. After those, spare it the wait.
        if self.fruitless_polls > 2 {
            self.time
                .pass(self.host.busy_until.saturating_sub(self.time.now()));
        }
        if self.host.is_detached() && self.peripherals.otg.is_attached() {
            self.check_usb_wiring()?;
        }
        let busy_until = self.host.busy_until;
        self.host.step(self.time.now(), &mut self.peripherals.otg)?;
        if self.host.busy_until != busy_until {
            self.fruitless_polls = 0;
        } else if self.fruitless_polls >= POLLS_UNTIL_IDLE {
            self.request = Some(Request::Pause);
        }
        Ok(())
    }

    fn check_usb_wiring(&self) -> Result<(), Fault> {
        let Peripherals { rcc, gpio, .. } = &self.peripherals;
        let modes = [9, 11, 12].map(|number| gpio.mode(Pin::new('A', number)));
        if modes
            != [
                PinMode::Input,
                PinMode::Alternate(10),
                PinMode::Alternate(10),
            ]
        {
            return Err(Fault::Misuse(
                "USB needs PA9 as an input, and PA11 and PA12 on AF10",
            ));
        }
        if !rcc.has_48_megahertz() || rcc.core_hertz() < USB_MIN_CORE_HERTZ {
            return Err(Fault::Misuse(
                "USB needs 48 MHz from the PLL, and a core at 14.2 MHz",
            ));
        }
        Ok(())
    }
}
