//! The name that a function has in its source.

/// Drops the signature that glslang (`shade(vf3;`) and C++ or OpenCL compilers (`_Z5shadeDv3_f`) add to a name.
pub fn demangle(name: &[u8]) -> &[u8] {
    let plain = match name.strip_prefix(b"_Z") {
        Some(mangled) => itanium(mangled),
        None => name.split(|&byte| byte == b'(').next(),
    };
    plain.filter(|plain| !plain.is_empty()).unwrap_or(name)
}

/// A name is its length and its bytes. Between `N` and `E` stand several, of which the last is the function's.
fn itanium(mangled: &[u8]) -> Option<&[u8]> {
    let Some(nested) = mangled.strip_prefix(b"N") else {
        return Some(counted(mangled.strip_prefix(b"L").unwrap_or(mangled))?.0);
    };
    let first = counted(nested.strip_prefix(b"K").unwrap_or(nested));
    std::iter::successors(first, |(_, rest)| counted(rest)).last().map(|(name, _)| name)
}

fn counted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    rest.split_at_checked(str::from_utf8(digits).ok()?.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn signatures_go_and_other_names_stay() {
        for (name, plain) in [
            ("shade(vf3;f1;", "shade"),
            ("main(", "main"),
            ("_Z5shadeDv3_f", "shade"),
            ("_ZL5shadev", "shade"),
            ("_ZNK5Light5shadeEf", "shade"),
            ("src.main", "src.main"),
            ("(", "("),
            ("_Z99cut", "_Z99cut"),
        ] {
            assert_eq!(demangle(name.as_bytes()), plain.as_bytes());
        }
    }
}
