//! Turns the bytes of a file that a person saved into text, and text into a safe CSV cell.

/// Decodes UTF-8, or UTF-16 with a byte order mark. A byte that is neither becomes U+FFFD, and every line comes to
/// end in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// Like [`decode`], but no byte of a secret is lost: one that is not valid text is read as Latin-1.
pub fn decode_secret(bytes: &[u8]) -> String {
    let (_, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    if is_lossy { decode(encoding_rs::mem::decode_latin1(bytes).as_bytes()) } else { decode(bytes) }
}

/// The text as a CSV cell that a spreadsheet will not run as a formula.
pub fn inert_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_of_random_bytes_stay_distinct() {
        assert_eq!(decode_secret(b"\xE9\x80key"), "\u{E9}\u{80}key");
        assert_eq!(decode_secret("\u{FEFF}é key".as_bytes()), "é key");
    }
}
