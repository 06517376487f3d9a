//! What a figure was measured on. Every report begins with this.

use serde::Serialize;
use token_client::Info;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    Model,
    Hardware,
}

#[derive(Serialize)]
pub struct Setting {
    pub board: String,
    pub core: String,
    pub clock: Clock,
    /// The board's full clock, at which milliseconds are given.
    pub clock_hz: u32,
    pub wait_states: u32,
    /// SHA-256 of the image.
    pub firmware: String,
    pub version: String,
    pub backend: String,
    pub compiler: String,
    pub flags: String,
    /// Of host-cli, and so of the images that it carries.
    pub commit: &'static str,
}

impl Setting {
    pub fn new(info: &Info, zero_wait_states: bool) -> Self {
        let firmware = &info.firmware;
        Self {
            board: firmware.board.clone(),
            core: firmware.core.clone(),
            clock: if info.simulated {
                Clock::Model
            } else {
                Clock::Hardware
            },
            clock_hz: info.clock_hz,
            wait_states: if info.simulated || zero_wait_states {
                0
            } else {
                info.wait_states
            },
            firmware: hex::encode(&firmware.hash),
            version: firmware.version.clone(),
            backend: firmware.backend.clone(),
            compiler: firmware.compiler.clone(),
            flags: firmware.flags.clone(),
            commit: env!("HOST_CLI_COMMIT"),
        }
    }

    pub fn headline(&self) -> String {
        let source = match self.clock {
            Clock::Model => "cycles from the simulator's model, not from hardware",
            Clock::Hardware if self.wait_states == 0 => {
                "cycles from the chip's DWT counter, at a slowed clock"
            }
            Clock::Hardware => "cycles from the chip's DWT counter, at full speed",
        };
        let (core, megahertz) = (self.core.to_uppercase(), self.clock_hz / 1_000_000);
        format!(
            "{} (Cortex-{core}, {megahertz} MHz), {} wait states: {source}",
            self.board, self.wait_states
        )
    }

    pub fn lines(&self) -> [String; 3] {
        [
            self.headline(),
            format!(
                "Firmware {}, {} back end, SHA-256 {}",
                self.version, self.backend, self.firmware
            ),
            format!(
                "Built by {} with {}; host-cli at commit {}",
                self.compiler, self.flags, self.commit
            ),
        ]
    }
}
