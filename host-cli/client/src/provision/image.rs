//! Firmware images, in the formats of `docs/boards.md`.

use std::fmt;

use object::LittleEndian;
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use sha2::{Digest, Sha256};

use super::{Error, Result};
use crate::Board;

const BOOT_ADDRESS: u32 = 0x0800_0000;
const BOOT_SIZE_LIMIT: usize = 16 << 10;
const FIRMWARE_ADDRESS: u32 = 0x0802_0000;

const MAGIC: &[u8; 4] = b"PQW1";
const VECTOR_TABLE_SIZE: usize = 64;
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u8; 3]);

impl Version {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let parts: Option<Vec<u8>> = text.split('.').map(|part| part.parse().ok()).collect();
        parts?.try_into().ok().map(Self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

/// What an update carries, known to be whole.
#[derive(Clone, Debug)]
pub struct Firmware {
    pub board: Board,
    pub version: Version,
    /// What the token will report.
    pub hash: [u8; 32],
    bytes: Vec<u8>,
}

impl Firmware {
    pub const SIZE_LIMIT: usize = (256 << 10) - 16;

    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let header = bytes.get(VECTOR_TABLE_SIZE..).unwrap_or_default();
        let Some((length, version, board)) = parse_header(header) else {
            return Err(bad("it is not a firmware image that this host-cli knows"));
        };
        let fits = length == bytes.len() && length <= Self::SIZE_LIMIT && length % 4 == 0;
        let hash = verified_hash(&bytes)
            .filter(|_| fits)
            .ok_or_else(|| bad("the firmware image is damaged"))?;
        Ok(Self {
            board: board.trim_end_matches('\0').parse()?,
            version,
            hash,
            bytes,
        })
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

fn parse_header(header: &[u8]) -> Option<(usize, Version, &str)> {
    let (length, rest) = header.strip_prefix(MAGIC)?.split_first_chunk()?;
    let (&[patch, minor, major, _], rest) = rest.split_first_chunk()?;
    Some((
        u32::from_le_bytes(*length) as usize,
        Version([major, minor, patch]),
        str::from_utf8(rest.first_chunk::<20>()?).ok()?,
    ))
}

fn verified_hash(bytes: &[u8]) -> Option<[u8; 32]> {
    let (checked, crc) = bytes.split_last_chunk()?;
    let (hashed, hash) = checked.split_last_chunk()?;
    let whole = CRC.checksum(checked).to_le_bytes() == *crc && Sha256::digest(hashed) == *hash;
    whole.then_some(*hash)
}

/// What a debugger writes: the boot stage and the firmware.
#[derive(Clone, Debug)]
pub struct Image {
    pub(super) boot: Vec<u8>,
    pub firmware: Firmware,
}

impl Image {
    pub const ELF_SIZE_LIMIT: usize = 64 << 20;

    pub fn carried(board: Board) -> Self {
        let elf = token_images::elf(board.name()).expect("every board has an image");
        Self::from_elf(elf).expect("the build makes whole images")
    }

    /// Refuses a program that would write anywhere else, such as over the keys.
    pub fn from_elf(elf: &[u8]) -> Result<Self> {
        // The parser reads headers in place, so it needs them aligned.
        let mut words = vec![0_u32; elf.len().div_ceil(4)];
        let aligned = &mut object::bytes_of_slice_mut(&mut words)[..elf.len()];
        aligned.copy_from_slice(elf);
        let segments = segments(aligned).ok_or_else(|| bad("it is not a 32-bit ELF file"))?;
        let (mut boot, mut firmware) = (Vec::new(), Vec::new());
        for (address, bytes) in segments {
            let (part, start, limit) = match address {
                ..FIRMWARE_ADDRESS => (&mut boot, BOOT_ADDRESS, BOOT_SIZE_LIMIT),
                _ => (&mut firmware, FIRMWARE_ADDRESS, Firmware::SIZE_LIMIT),
            };
            if address != start + part.len() as u32 || part.len() + bytes.len() > limit {
                return Err(bad(format!(
                    "it is not the token's firmware: the bytes at {address:#010x} are out of place"
                )));
            }
            part.extend(bytes);
        }
        if boot.is_empty() {
            return Err(bad("it has no boot stage"));
        }
        let firmware = Firmware::new(firmware)?;
        Ok(Self { boot, firmware })
    }
}

/// The bytes to load, by address.
fn segments(file: &[u8]) -> Option<Vec<(u32, &[u8])>> {
    let elf = ElfFile32::<LittleEndian>::parse(file).ok()?;
    let mut segments = Vec::new();
    for header in elf.elf_program_headers() {
        if header.p_type(LittleEndian) == PT_LOAD && header.p_filesz(LittleEndian) > 0 {
            let bytes = header.data(LittleEndian, file).ok()?;
            segments.push((header.p_paddr(LittleEndian), bytes));
        }
    }
    segments.sort_by_key(|&(address, _)| address);
    Some(segments)
}

fn bad(problem: impl Into<String>) -> Error {
    Error::BadImage(problem.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_carried_image_names_its_board() {
        for board in Board::ALL {
            assert_eq!(Image::carried(board).firmware.board, board);
        }
    }

    #[test]
    fn a_changed_or_shortened_image_is_refused() {
        let whole = Image::carried(Board::default()).firmware.bytes;
        let header_and_trailer = (60..100).chain(whole.len() - 40..whole.len());
        for at in header_and_trailer.step_by(3).chain([0, whole.len() / 2]) {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            assert!(Firmware::new(changed).is_err(), "{at}");
            assert!(Firmware::new(whole[..at].to_vec()).is_err(), "{at}");
        }
    }

    #[test]
    fn versions_compare_as_numbers() {
        assert!(Version::parse("0.10.0").unwrap() > Version::parse("0.9.9").unwrap());
    }
}
