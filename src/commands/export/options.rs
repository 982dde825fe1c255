//! What an export is asked for: its flags, as the command line and the editor both set them.

use std::fmt;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use glam::{UVec2, Vec2};

use crate::commands::error::Error;
use crate::commands::flags::{Aiming, Force, SimulationFlags, parse};
use crate::effect::color::Rgba;
use crate::format::files::has_extension;
use crate::gpu::DrawnBy;

pub(crate) const MAX_FRAMES: u64 = 1_000_000;
/// The largest texture that desktop GPUs load.
pub(crate) const MAX_SHEET_SIDE: u32 = 16_384;
pub(crate) const MAX_EXTRUSION: u32 = 64;
pub(crate) const MAX_DIRECTIONS: u32 = 360;
pub(crate) const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=100.0;
/// The limits on the numbers of `--view`.
const FURTHEST_VIEW: f32 = 1e7;
const SMALLEST_VIEW_SIDE: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Form {
    /// One PNG
    Still,
    /// Numbered PNGs
    Frames,
    /// One PNG of all the frames, with a JSON atlas for Phaser and PixiJS
    Sheet,
    /// An animated GIF
    Gif,
    /// An animated PNG, with every colour and soft edges
    Apng,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Background {
    Transparent,
    Color(Rgba),
}

impl fmt::Display for Background {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Color(color) = self { color.fmt(f) } else { f.write_str("transparent") }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Alpha {
    #[default]
    Straight,
    Premultiplied,
}

/// A rectangle of the xy plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    pub centre: Vec2,
    pub extent: Vec2,
}

// What is left out is chosen to suit the effect.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub(crate) struct Options {
    /// The file to write or, for frames, a folder [default: those of each file's [[export]] tables]
    #[arg(short, long, value_name = "PATH", default_value = "", hide_default_value = true)]
    #[arg(value_parser = OsStringValueParser::new().map(PathBuf::from))]
    pub output: PathBuf,
    /// What to write [default: gif for a .gif, apng for an .apng, still for a .png]
    #[arg(long = "as", value_name = "FORM")]
    pub form: Option<Form>,
    /// A frame's size in pixels [default: the effect's own, within a limit]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    pub size: Option<UVec2>,
    /// The part of the world to show: its centre and its size [default: the effect's bounds]
    #[arg(long, value_name = "X,Y,W,H", value_parser = region, allow_hyphen_values = true)]
    pub view: Option<Region>,
    /// Frames a second [default: 30]
    #[arg(long, value_name = "N", value_parser = parse::fps, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// The length [default: until the effect ends, at most 10; 3 if it is endless]
    #[arg(long, value_name = "S", value_parser = parse::seconds, allow_negative_numbers = true)]
    pub seconds: Option<f64>,
    /// Spread exactly so many frames over the length; with --fps, they make the length
    #[arg(long, value_name = "N", value_parser = frames, allow_negative_numbers = true)]
    pub frames: Option<u64>,
    /// The moment of a still, or of the first frame [default: the fullest, or the start]
    #[arg(long, value_name = "S", value_parser = parse::seconds, allow_negative_numbers = true)]
    pub at: Option<f64>,
    /// Make an endless effect, or the sustained part of another, repeat seamlessly
    #[arg(long = "loop")]
    pub looped: bool,
    /// Play so many times as fast: 0.5 takes twice as long [default: 1]
    #[arg(long, value_name = "F", value_parser = speed, allow_negative_numbers = true)]
    pub speed: Option<f64>,
    /// Turn the hue of every colour by so many degrees, keeping its lightness
    #[arg(long, value_name = "DEG", value_parser = parse::angle, allow_negative_numbers = true)]
    pub hue: Option<f32>,
    /// Flip every frame left to right
    #[arg(long)]
    pub mirror: bool,
    /// Put so many evenly spaced angles in one sheet, with an animation for each
    #[arg(long, value_name = "N", value_parser = directions, allow_negative_numbers = true)]
    pub directions: Option<u32>,
    /// A hex colour, black, grey, white or transparent [default: transparent; for a GIF, the effect's own]
    #[arg(long, value_name = "COLOR", value_parser = background)]
    pub background: Option<Background>,
    /// How transparent pixels hold their colour
    #[arg(long, value_name = "HOW", default_value = "straight")]
    pub alpha: Alpha,
    /// Leave out bloom and tone mapping
    #[arg(long)]
    pub no_glow: bool,
    /// Frames to a row of a sheet [default: what makes it squarest]
    #[arg(long, value_name = "N", value_parser = columns, allow_negative_numbers = true)]
    pub columns: Option<u32>,
    /// Clear pixels between the frames of a sheet [default: 2]
    #[arg(long, value_name = "N", value_parser = padding, allow_negative_numbers = true)]
    pub padding: Option<u32>,
    /// Repeat the edges of a sheet's frames so many pixels outwards
    #[arg(long, value_name = "N", value_parser = extrusion, allow_negative_numbers = true)]
    pub extrude: Option<u32>,
    /// Crop each frame of a sheet to what it shows; the atlas says where it belongs
    #[arg(long)]
    pub trim: bool,
    /// Round a sheet's sides up to powers of two
    #[arg(long)]
    pub pot: bool,
    /// Sample without blur, snap to pixels, and make every pixel opaque or clear
    #[arg(long)]
    pub pixel_art: bool,
    /// Use only these colours: a list such as '#102030,#a0b0c0', or those of a .gpl, a .hex or an image
    #[arg(long, value_name = "COLORS|FILE")]
    pub palette: Option<String>,
    /// Who makes the pixels. The workers need no graphics adapter, and make the same on every machine [default: workers]
    #[arg(long, value_name = "WHO", default_value = "auto", hide_default_value = true)]
    pub drawn_by: DrawnBy,
    #[command(flatten)]
    pub aiming: Aiming,
    #[command(flatten)]
    pub pool: SimulationFlags,
    #[command(flatten)]
    pub force: Force,
}

impl Options {
    pub fn speed(&self) -> f64 {
        self.speed.unwrap_or(1.0)
    }

    /// The export's length, if the flags fix it.
    pub fn given_seconds(&self) -> Option<f64> {
        self.seconds.or(self.frames.zip(self.fps).map(|(frames, fps)| frames as f64 / fps))
    }

    /// What each direction adds to the angle, in degrees.
    pub fn direction_angles(&self) -> impl ExactSizeIterator<Item = f32> + use<> {
        let count = self.directions.unwrap_or(1);
        (0..count).map(move |direction| 360.0 * direction as f32 / count as f32)
    }

    pub fn flags() -> clap::Command {
        Self::augment_args(clap::Command::new("export").no_binary_name(true))
    }

    pub fn from_words(words: &[String]) -> Result<Self, clap::Error> {
        clap::FromArgMatches::from_arg_matches(&Self::flags().try_get_matches_from(words)?)
    }

    /// What is to be written, unless some flags contradict it or each other.
    pub fn checked_form(&self) -> Result<Form, Error> {
        let by_name = [("gif", Form::Gif), ("apng", Form::Apng), ("png", Form::Still)];
        let named =
            by_name.into_iter().find(|&(extension, _)| has_extension(&self.output, &[extension])).map(|(_, form)| form);
        let usage = |message: &str| Err(Error::Usage(message.into()));
        let Some(form) = self.form.or(named) else {
            return usage("say what to write with --as still, frames, sheet, gif or apng");
        };
        let of_sheets = [
            ("--columns", self.columns.is_some()),
            ("--padding", self.padding.is_some()),
            ("--extrude", self.extrude.is_some()),
            ("--directions", self.directions.is_some()),
            ("--trim", self.trim),
            ("--pot", self.pot),
        ];
        let sheet_flags: Vec<_> =
            of_sheets.into_iter().filter(|&(_, is_given)| is_given).map(|(flag, _)| flag).collect();
        let implied_fps = self.frames.zip(self.seconds).map(|(frames, seconds)| frames as f64 / seconds);
        if form != Form::Sheet && !sheet_flags.is_empty() {
            usage(&format!("only a sheet has {}, so add --as sheet", sheet_flags.join(" and ")))
        } else if self.frames.is_some() && form == Form::Still {
            usage("a still is one picture, so --frames needs --as frames, sheet, gif or apng")
        } else if self.frames.is_some() && self.fps.is_some() && self.seconds.is_some() {
            usage("any two of --frames, --fps and --seconds fix the third, so leave one out")
        } else if implied_fps.is_some_and(|fps| !parse::FRAME_RATES.contains(&fps)) {
            usage("--frames over --seconds must come to from 0.01 to 1000 frames a second")
        } else {
            Ok(form)
        }
    }
}

#[cfg(feature = "editor")]
impl Options {
    /// The arguments that ask for this.
    pub fn to_words(&self) -> Vec<String> {
        fn text(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        let name = |value: Option<clap::builder::PossibleValue>| value.map(|value| value.get_name().to_owned());
        let Self { aiming, pool, .. } = self;
        let valued = [
            ("-o", Some(as_argument(&self.output.to_string_lossy()))),
            ("--as", name(self.form.and_then(|form| form.to_possible_value()))),
            ("--size", self.size.map(|size| format!("{}x{}", size.x, size.y))),
            (
                "--view",
                self.view
                    .map(|Region { centre, extent }| format!("{},{},{},{}", centre.x, centre.y, extent.x, extent.y)),
            ),
            ("--frames", text(self.frames)),
            ("--fps", text(self.fps)),
            ("--seconds", text(self.seconds)),
            ("--at", text(self.at)),
            ("--speed", text(self.speed)),
            ("--hue", text(self.hue)),
            ("--directions", text(self.directions)),
            ("--background", text(self.background)),
            ("--alpha", if self.alpha == Alpha::default() { None } else { name(self.alpha.to_possible_value()) }),
            ("--columns", text(self.columns)),
            ("--padding", text(self.padding)),
            ("--extrude", text(self.extrude)),
            ("--palette", self.palette.as_deref().map(as_argument)),
            ("--drawn-by", if self.drawn_by == DrawnBy::Auto { None } else { name(self.drawn_by.to_possible_value()) }),
            ("--angle", text(aiming.angle)),
            ("--scale", text(aiming.scale)),
            ("--target", aiming.target.map(|target| format!("{},{}", target.x, target.y))),
            ("--seed", text(pool.seed)),
            ("--threads", text(pool.threads)),
            ("--max-particles", text(pool.max_particles)),
        ];
        let switches = [
            ("--loop", self.looped),
            ("--mirror", self.mirror),
            ("--no-glow", self.no_glow),
            ("--trim", self.trim),
            ("--pot", self.pot),
            ("--pixel-art", self.pixel_art),
            ("--force", self.force.force),
        ];
        let mut words = Vec::new();
        for (flag, value) in valued {
            if let Some(value) = value {
                words.extend([flag.to_owned(), value]);
            }
        }
        for (flag, is_on) in switches {
            if is_on {
                words.push(flag.to_owned());
            }
        }
        words
    }
}

/// A path that cannot be taken for a flag.
#[cfg(feature = "editor")]
pub(crate) fn as_argument(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.into() }
}

fn frames(text: &str) -> Result<u64, String> {
    parse::count_in(text, 1..=MAX_FRAMES)
}

fn columns(text: &str) -> Result<u32, String> {
    parse::count_in(text, 1..=MAX_SHEET_SIDE.into()).map(|count| count as u32)
}

fn padding(text: &str) -> Result<u32, String> {
    parse::count_in(text, 0..=MAX_SHEET_SIDE.into()).map(|count| count as u32)
}

fn extrusion(text: &str) -> Result<u32, String> {
    parse::count_in(text, 0..=MAX_EXTRUSION.into()).map(|count| count as u32)
}

fn directions(text: &str) -> Result<u32, String> {
    parse::count_in(text, 1..=MAX_DIRECTIONS.into()).map(|count| count as u32)
}

fn speed(text: &str) -> Result<f64, String> {
    let speed = text.trim().parse().ok().filter(|speed| SPEEDS.contains(speed));
    speed.ok_or_else(|| format!("give a number from {} to {}", SPEEDS.start(), SPEEDS.end()))
}

fn region(text: &str) -> Result<Region, String> {
    match parse::numbers(text, FURTHEST_VIEW).as_deref() {
        Some(&[x, y, width, height]) if width.min(height) >= SMALLEST_VIEW_SIDE => {
            Ok(Region { centre: Vec2::new(x, y), extent: Vec2::new(width, height) })
        }
        _ => Err("give the centre and then the size, as in 0,100,400,300".into()),
    }
}

fn background(text: &str) -> Result<Background, String> {
    let color = match &text.trim().to_lowercase()[..] {
        "transparent" => return Ok(Background::Transparent),
        "black" => Some(Rgba::BLACK),
        "white" => Some(Rgba::WHITE),
        "gray" | "grey" => Rgba::parse("808080"),
        hex => Rgba::parse(hex).filter(|color| color.0[3] == u8::MAX),
    };
    color
        .map(Background::Color)
        .ok_or_else(|| "give an opaque colour such as '#102030', black, grey, white or transparent".into())
}
