//! Control requests, which libopencm3 would serve without checking.

use system_tests::{Board, Simulator, on_both_boards};

use crate::requests::get_info;
use crate::wire::Wire;

on_both_boards!(control_requests_are_vetted_and_leave_the_session_alone);

fn control_requests_are_vetted_and_leave_the_session_alone(board: Board) {
    let mut token = Simulator::start(board);
    let mut wire = Wire::unlocked(&token);
    let cases = [
        ("the second configuration", "800601020000ff00", "stall"),
        ("a string beyond the last", "800604030904ff00", "stall"),
        ("the status of endpoint 15", "820000008f000200", "stall"),
        ("halting endpoint 127", "020300007f000000", "stall"),
        ("the third interface", "810a000002000100", "stall"),
        ("SET_CONFIGURATION as a read", "800901000000ffff", "stall"),
        ("a vendor's request", "c000000000004000", "stall"),
        ("a short line coding", "2120000000000100 00", "stall"),
        ("1200 baud", "2120000000000700 b0040000000008", ""),
        ("the line coding", "a12100000000ff00", "b0040000000008"),
        ("dropping DTR", "2122000000000000", ""),
    ];
    for (case, request, answer) in cases {
        let line = format!("usb-control {request}");
        assert_eq!(token.control(&line), answer, "{case}");
    }
    wire.sealed(get_info()).unwrap();
}
