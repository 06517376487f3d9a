//! The boards that the firmware runs on.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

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
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let board = Self::ALL
            .into_iter()
            .find(|board| board.name().eq_ignore_ascii_case(name));
        let names = Self::ALL.map(Self::name).join(" and ");
        board.ok_or_else(|| Error::Input(format!("unknown board {name:?}: there are {names}")))
    }
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
