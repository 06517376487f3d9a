//! Small programs, compiled here, that each show one behaviour of the models.

mod agreement;
mod bare;
mod cycles;
mod faults;
mod flash;
mod leaks;
mod limits;
mod peripherals;
mod program;
