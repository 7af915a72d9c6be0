//! The form that the tables are written in.

/// An exhaustive `match` on `$value`, from rows of a result and the variants of `$kind` that have it.
macro_rules! rows {
    ($value:expr, $kind:ident; $($row:expr => { $($name:ident)+ })+) => {
        match $value {
            $($($kind::$name)|+ => $row,)+
        }
    };
}

pub(crate) use rows;
