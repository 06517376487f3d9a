//! The README and docs/ are true: their examples run, their links resolve, their options exist.

mod commands;
mod examples;
mod links;
mod page;
mod script;
