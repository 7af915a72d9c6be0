//! Text as JSON.

/// `text` in quotes, with what JSON cannot hold escaped.
pub fn json_string(text: &str) -> String {
    let escaped = text.chars().map(|char| match char {
        '"' | '\\' => format!("\\{char}"),
        '\0'..' ' => format!("\\u{:04x}", u32::from(char)),
        _ => char.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
