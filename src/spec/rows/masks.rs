//! Which bits of the memory and image operands leave an access plain.
//!
//! Any other bit makes it ordered: it is volatile, or takes part in the memory model's ordering, or says something of
//! other accesses. An ordered access happens exactly as written.

use crate::spec::{ImageOperands, MemoryAccess};

/// Lists each named bit of a mask as plain or as ordered; one that is left out fails the build.
macro_rules! bits {
    ($mask:ident; plain { $($plain:ident)+ } ordered { $($ordered:ident)+ }) => {
        impl $mask {
            pub(crate) const fn is_plain(self) -> bool {
                self.0 & !($(Self::$plain.0)|+) == 0
            }
        }

        const _: () = assert!(
            $($mask::$plain.0)|+ | $($mask::$ordered.0)|+ == $mask::ALL.0,
            concat!("a bit of ", stringify!($mask), " is not classified")
        );
    };
}

bits! { MemoryAccess;
    plain { ALIGNED NONTEMPORAL }
    ordered {
        VOLATILE MAKE_POINTER_AVAILABLE MAKE_POINTER_VISIBLE NON_PRIVATE_POINTER
        ALIAS_SCOPE_INTEL_MASK NO_ALIAS_INTEL_MASK
    }
}

bits! { ImageOperands;
    plain { BIAS LOD GRAD CONST_OFFSET OFFSET CONST_OFFSETS OFFSETS SAMPLE MIN_LOD SIGN_EXTEND ZERO_EXTEND NONTEMPORAL }
    ordered { MAKE_TEXEL_AVAILABLE MAKE_TEXEL_VISIBLE NON_PRIVATE_TEXEL VOLATILE_TEXEL }
}
