//! Which version of the simulation's rules an effect is baked for.

/// The version of the rules of motion that an effect follows. Recordings of format 1 and 2 replay by the earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RulesVersion {
    First,
    Second,
    #[default]
    Current,
}
