//! Which boards to provision, and by which way to reach each.

use std::fmt;

use crate::provision::records::{Inventory, Records};
use crate::provision::{Manifest, Probe, Result};
use crate::{Attached, Device, attached};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A board that may be blank.
    Probe(Probe),
    /// A board whose firmware runs.
    Token(Device),
}

impl Target {
    /// Every board that is plugged in, by either of its sockets, but the token that has `excluded`
    /// for its serial number.
    pub fn attached(manifest: &Manifest, excluded: Option<&str>) -> Result<Vec<Self>> {
        let inventory = Inventory::load(&manifest.inventory)?;
        Ok(paired(Probe::attached(), attached(), &inventory, excluded))
    }
}

/// A debugger stops a locked chip, so a probe is left alone if its chip is known to be running.
fn paired(
    mut probes: Vec<Probe>,
    tokens: Vec<Attached>,
    inventory: &Inventory,
    excluded: Option<&str>,
) -> Vec<Target> {
    probes.retain(|probe| {
        let chip = probe.serial().and_then(|probe| inventory.probes.get(probe));
        tokens.iter().all(|token| Some(&token.serial) != chip)
    });
    let serials = tokens.into_iter().map(|token| token.serial);
    let tokens = serials
        .filter(|serial| Some(serial.as_str()) != excluded)
        .map(|serial| Target::Token(Device::Serial(serial)));
    tokens
        .chain(probes.into_iter().map(Target::Probe))
        .collect()
}

impl From<Device> for Target {
    fn from(device: Device) -> Self {
        Probe::of(&device).map_or(Self::Token(device), Self::Probe)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Probe(probe) => probe.fmt(formatter),
            Self::Token(device) => device.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_token_is_reached_by_its_port_and_the_cas_not_at_all() {
        let mut inventory = Inventory::default();
        let pairs = [("01", "A1"), ("02", "A2"), ("0C", "CA")];
        inventory.probes = pairs
            .map(|(probe, chip)| (probe.into(), chip.into()))
            .into();
        let probes = ["01", "02", "03", "0C"].map(|serial| Probe::StLink(Some(serial.into())));
        let tokens = ["A1", "CA"].map(|serial| Attached {
            serial: serial.into(),
            port: String::new(),
        });
        let targets = paired(probes.into(), tokens.into(), &inventory, Some("CA"));
        let names: Vec<_> = targets.iter().map(Target::to_string).collect();
        assert_eq!(names, ["A1", "probe 02", "probe 03"]);
    }
}
