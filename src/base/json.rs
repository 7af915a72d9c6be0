//! Text as JSON.

/// `text` in quotes, with escapes for what JSON cannot hold and what could steer a terminal.
pub fn json_string(text: &str) -> String {
    let escaped = text.chars().map(|char| match char {
        '"' | '\\' => format!("\\{char}"),
        _ if char.is_control() => format!("\\u{:04x}", u32::from(char)),
        _ => char.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
