//! Turns the bytes of a file that a person saved into text, and text into a safe CSV cell.

/// Decodes UTF-8, or UTF-16 with a byte order mark. A byte that is neither becomes U+FFFD, and every line comes to
/// end in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// The text as a CSV cell that a spreadsheet will not run as a formula.
pub fn inert_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}
