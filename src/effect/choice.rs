//! Keys whose value is one of a few words.

/// One of a few named things.
pub(crate) trait Choice {
    fn names(&self) -> &'static [&'static str];
    fn chosen(&self) -> usize;
    fn choose(&mut self, index: usize);
}

/// Declares an enum whose variants have names in the file.
macro_rules! choice {
    ($(#[$meta:meta])* $choice:ident { $($(#[$own:meta])* $variant:ident = $name:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $choice { $($(#[$own])* $variant),* }

        impl $choice {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub const NAMES: &[&str] = &[$($name),*];
        }

        impl $crate::effect::choice::Choice for $choice {
            fn names(&self) -> &'static [&'static str] {
                Self::NAMES
            }

            fn chosen(&self) -> usize {
                *self as usize
            }

            fn choose(&mut self, index: usize) {
                *self = Self::ALL[index];
            }
        }
    };
}

pub(crate) use choice;
