//! Texts inside structs: UTF-8 with a closing NUL, in arrays that hold the longest there can be.

use std::ffi::c_char;

/// A name of up to 64 characters, in UTF-8 with a closing NUL.
pub type BoresightName = [c_char; 260];

/// A text of up to 200 characters, in UTF-8 with a closing NUL.
pub type BoresightText = [c_char; 804];

/// As much of `text` as fits, cut between characters.
pub fn c_text<const BYTES: usize>(text: &str) -> [c_char; BYTES] {
    let mut array = [0; BYTES];
    let fitting = &text.as_bytes()[..text.floor_char_boundary(BYTES - 1)];
    for (to, &byte) in array.iter_mut().zip(fitting) {
        *to = byte as c_char;
    }
    array
}
