//! What differs between the two boards and their chips.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::gpio::Pin;
use crate::cpu::Core;

/// One particular board.
#[derive(clap::Args)]
pub struct Hardware {
    /// stm32f4discovery or nucleo-f207zg
    #[arg(long, value_parser = Board::named)]
    pub board: &'static Board,
    /// Where the chip's flash is kept
    #[arg(long, value_name = "FILE")]
    pub flash: PathBuf,
    /// Wait if another simulator is using the flash file
    #[arg(long)]
    pub wait: bool,
}

pub struct Board {
    pub name: &'static str,
    pub core: Core,
    pub has_ccm: bool,
    /// The 8 MHz come from the ST-LINK, not from a crystal.
    pub external_clock: bool,
    pub max_megahertz: u32,
    pub vco_megahertz: RangeInclusive<u32>,
    pub cpuid: u32,
    pub device_id: u32,
    pub button: Pin,
    pub green_led: Pin,
    pub blue_led: Pin,
    pub red_led: Pin,
}

pub static BOARDS: [Board; 2] = [
    Board {
        name: "stm32f4discovery",
        core: Core::M4,
        has_ccm: true,
        external_clock: false,
        max_megahertz: 168,
        vco_megahertz: 100..=432,
        cpuid: 0x410f_c241,
        device_id: 0x413,
        button: Pin::new('A', 0),
        green_led: Pin::new('D', 12),
        blue_led: Pin::new('D', 15),
        red_led: Pin::new('D', 14),
    },
    Board {
        name: "nucleo-f207zg",
        core: Core::M3,
        has_ccm: false,
        external_clock: true,
        max_megahertz: 120,
        vco_megahertz: 192..=432,
        cpuid: 0x412f_c230,
        device_id: 0x411,
        button: Pin::new('C', 13),
        green_led: Pin::new('B', 0),
        blue_led: Pin::new('B', 7),
        red_led: Pin::new('B', 14),
    },
];

impl Board {
    fn named(name: &str) -> Result<&'static Self, String> {
        let found = BOARDS.iter().find(|board| board.name == name);
        found.ok_or_else(|| format!("the boards are {} and {}", BOARDS[0].name, BOARDS[1].name))
    }
}
