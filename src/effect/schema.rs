//! Describes each key once. The file reader, the writer, the editor and the test of the manual all
//! walk these descriptions, so a new key needs a line in a `record!` and the code that obeys it.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::choice::Choice;
use super::color::Rgba;
use super::values::{Channels, Curve, EmitterName, Frames, Gradient, ImageName, Palette, Points, Span};

/// One key of an effect file.
pub(crate) struct Key {
    pub name: &'static str,
    #[cfg_attr(not(any(feature = "editor", test)), expect(dead_code, reason = "shown by the editor"))]
    pub help: &'static str,
    pub group: Group,
    pub unit: Unit,
    /// What each number in the value must stay within.
    pub limits: RangeInclusive<f32>,
}

/// Where an artist looks for a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Emit,
    Move,
    Look,
    Trigger,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Ratio,
    Count,
    Seconds,
    PerSecond,
    Hertz,
    Pixels,
    Speed,
    Acceleration,
    Degrees,
    DegreesPerSecond,
    Celsius,
}

impl Unit {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Ratio | Self::Count => "",
            Self::Seconds => "s",
            Self::PerSecond | Self::Hertz => "/s",
            Self::Pixels => "px",
            Self::Speed => "px/s",
            Self::Acceleration => "px/s²",
            Self::Degrees => "°",
            Self::DegreesPerSecond => "°/s",
            Self::Celsius => "°C",
        }
    }
}

/// A key's value, by its type.
pub(crate) enum Field<'a> {
    Flag(&'a mut bool),
    Count(&'a mut u32),
    Number(&'a mut f32),
    Span(&'a mut Span),
    Vector(&'a mut Vec3),
    Text(&'a mut String),
    Image(&'a mut ImageName),
    Emitter(&'a mut EmitterName),
    Color(&'a mut Rgba),
    Gradient(&'a mut Gradient),
    Palette(&'a mut Palette),
    Curve(&'a mut Curve),
    Channels(&'a mut Channels),
    Points(&'a mut Points),
    Frames(&'a mut Frames),
    Choice(&'a mut dyn Choice),
    Optional(&'a mut dyn Optional),
    Record(&'a mut dyn Record),
    List(&'a mut dyn List),
}

impl Field<'_> {
    /// The value, unless it is optional and left out.
    pub fn present(self) -> Option<Self> {
        match self {
            Self::Optional(optional) => optional.get(),
            field => Some(field),
        }
    }
}

pub(crate) trait Value {
    fn field(&mut self) -> Field<'_>;
}

macro_rules! values {
    ($($variant:ident($type:ty)),*) => {
        $(impl Value for $type {
            fn field(&mut self) -> Field<'_> {
                Field::$variant(self)
            }
        })*
    };
}

values!(Flag(bool), Count(u32), Number(f32), Span(Span), Vector(Vec3), Text(String), Color(Rgba));
values!(Image(ImageName), Emitter(EmitterName), Gradient(Gradient), Palette(Palette), Curve(Curve), Channels(Channels));
values!(Points(Points), Frames(Frames));

/// A table of keys.
pub(crate) trait Record {
    fn keys(&self) -> &'static [Key];
    /// The values, in the order of [`Record::keys`].
    fn fields(&mut self) -> Vec<Field<'_>>;
    /// Another table of this type, with every key at its default.
    fn defaults(&self) -> Box<dyn Record>;
    /// The names of the keys that differ from their defaults.
    fn changed_keys(&self) -> Vec<&'static str>;
    /// Puts a key back to its default.
    #[cfg(feature = "editor")]
    fn reset(&mut self, key: &str);
}

impl<T: Choice> Value for T {
    fn field(&mut self) -> Field<'_> {
        Field::Choice(self)
    }
}

/// A value that may be left out.
pub(crate) trait Optional {
    fn get(&mut self) -> Option<Field<'_>>;
    /// The value, made first if it was left out.
    fn insert(&mut self) -> Field<'_>;
    #[cfg(feature = "editor")]
    fn remove(&mut self);
}

impl<T: Value + Default> Optional for Option<T> {
    fn get(&mut self) -> Option<Field<'_>> {
        self.as_mut().map(T::field)
    }

    fn insert(&mut self) -> Field<'_> {
        self.get_or_insert_default().field()
    }

    #[cfg(feature = "editor")]
    fn remove(&mut self) {
        *self = None;
    }
}

impl<T: Value + Default> Value for Option<T> {
    fn field(&mut self) -> Field<'_> {
        Field::Optional(self)
    }
}

/// Any number of tables of one type, up to the key's upper limit.
pub(crate) trait List {
    fn items(&mut self) -> Vec<&mut dyn Record>;
    fn append(&mut self) -> &mut dyn Record;
    #[cfg(feature = "editor")]
    fn delete(&mut self, index: usize);
}

impl<T: Record + Default> List for Vec<T> {
    fn items(&mut self) -> Vec<&mut dyn Record> {
        self.iter_mut().map(|item| item as &mut dyn Record).collect()
    }

    fn append(&mut self) -> &mut dyn Record {
        self.push_mut(T::default())
    }

    #[cfg(feature = "editor")]
    fn delete(&mut self, index: usize) {
        self.remove(index);
    }
}

impl<T: Record + Default> Value for Vec<T> {
    fn field(&mut self) -> Field<'_> {
        Field::List(self)
    }
}

/// Declares a struct whose fields are keys: `name: Type = default, Group, Unit min..=max;`.
/// The doc comment is the key's help. Keys without numbers leave out the unit and the limits.
macro_rules! record {
    ($(#[$meta:meta])* $record:ident {
        $($(#[doc = $help:literal])+
        $name:ident: $type:ty = $default:expr, $group:ident $(, $unit:ident $limits:expr)?;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct $record {
            $($(#[doc = $help])+ pub $name: $type,)*
        }

        impl Default for $record {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        const _: () = {
            use $crate::effect::schema::{Field, Group, Key, Record, Unit, Value};

            const KEYS: &[Key] = &[$(Key {
                name: stringify!($name),
                help: concat!($($help),+).trim_ascii(),
                group: Group::$group,
                unit: record!(@first $(Unit::$unit,)? Unit::Ratio,),
                limits: record!(@first $($limits,)? 0.0..=1.0,),
            }),*];

            impl Record for $record {
                fn keys(&self) -> &'static [Key] {
                    KEYS
                }

                fn fields(&mut self) -> Vec<Field<'_>> {
                    vec![$(self.$name.field()),*]
                }

                fn defaults(&self) -> Box<dyn Record> {
                    Box::new(Self::default())
                }

                #[cfg(feature = "editor")]
                fn reset(&mut self, key: &str) {
                    $(if key == stringify!($name) { self.$name = $default })*
                }

                fn changed_keys(&self) -> Vec<&'static str> {
                    let usual = Self::default();
                    [$((self.$name != usual.$name).then_some(stringify!($name))),*].into_iter().flatten().collect()
                }
            }

            impl Value for $record {
                fn field(&mut self) -> Field<'_> {
                    Field::Record(self)
                }
            }
        };
    };
    (@first $first:expr, $($rest:expr,)*) => { $first };
}

pub(crate) use record;
