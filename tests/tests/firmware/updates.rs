//! The bounds of staging. The tests of `update` cover whole images and power cuts.

use system_tests::Simulator;
use token_protocol::messages::failure::Code;
use token_protocol::messages::request::Kind;
use token_protocol::messages::{BeginUpdate, FinishUpdate};

use crate::requests::*;
use crate::wire::Wire;

const MAX_IMAGE_BYTES: u32 = 262_128;

fn begin(size: u32) -> Kind {
    Kind::BeginUpdate(BeginUpdate { size })
}

fn write(length: usize) -> Kind {
    Kind::WriteUpdate(blob(&vec![0; length]))
}

#[test]
fn an_image_is_whole_words_that_fit_in_staging() {
    let token = Simulator::native();
    let mut wire = Wire::unlocked(&token);
    for size in [0, 1001, MAX_IMAGE_BYTES + 4] {
        assert_eq!(wire.sealed(begin(size)), Err(Code::ImageDamaged));
    }
    wire.sealed(begin(MAX_IMAGE_BYTES)).unwrap();
}

#[test]
fn any_step_that_strays_from_the_announced_size_ends_the_update() {
    let token = Simulator::native();
    let mut wire = Wire::unlocked(&token);
    let strays = [
        (write(8), Code::BadRequest),
        (write(3), Code::BadRequest),
        (
            Kind::FinishUpdate(FinishUpdate::default()),
            Code::OutOfOrder,
        ),
    ];
    for (stray, code) in strays {
        wire.sealed(begin(12)).unwrap();
        wire.sealed(write(8)).unwrap();
        assert_eq!(wire.sealed(stray), Err(code));
        assert_eq!(wire.sealed(write(4)), Err(Code::OutOfOrder));
    }
}
