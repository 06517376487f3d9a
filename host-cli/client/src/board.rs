//! The boards that the firmware runs on.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Board {
    #[default]
    Stm32f4Discovery,
    NucleoF207zg,
}

impl Board {
    pub const ALL: [Self; 2] = [Self::Stm32f4Discovery, Self::NucleoF207zg];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stm32f4Discovery => "stm32f4discovery",
            Self::NucleoF207zg => "nucleo-f207zg",
        }
    }

    pub fn core(self) -> &'static str {
        match self {
            Self::Stm32f4Discovery => "m4",
            Self::NucleoF207zg => "m3",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|board| board.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
