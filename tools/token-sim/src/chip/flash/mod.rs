//! The flash: its cells, the file that keeps them, and the controller that changes them.

mod cells;
mod controller;
mod file;

pub use cells::Flash;
pub use controller::FlashController;

use std::ops::Range;

pub const BASE: u32 = 0x0800_0000;
pub const SIZE: u32 = 1 << 20;
const SECTORS: usize = 12;
const ERASED: u8 = 0xff;

/// A sector's offsets: four of 16 KiB, one of 64 KiB, and seven of 128 KiB.
fn sector_range(sector: usize) -> Range<usize> {
    let start = |sector: usize| match sector {
        0..=4 => sector * (16 << 10),
        _ => (sector - 4) * (128 << 10),
    };
    start(sector)..start(sector + 1)
}

fn sector_of(offset: usize) -> usize {
    (1..SECTORS)
        .take_while(|sector| sector_range(*sector).start <= offset)
        .count()
}
