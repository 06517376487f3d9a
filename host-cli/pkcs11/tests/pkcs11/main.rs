//! The module that `make` has built, loaded by programs that we did not write.

mod c_interface;
mod fixture;
mod keys;
mod limits;
mod login;
mod python;
mod sharing;
mod signing;
