mod generate;
mod manual;
mod native;

pub(crate) use generate::random_effect;
