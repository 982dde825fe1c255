//! Every command and flag. Scripts depend on these names.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use glam::UVec2;

use crate::commands::bench::BenchMode;
use crate::commands::export;
use crate::commands::flags::parse::{self, ThreadList};
use crate::commands::flags::{Aiming, Force, SimulationFlags};
use crate::commands::scene::Scene;
use crate::draw::Drawing;
use crate::format::YAxis;
use crate::gpu::{DrawnBy, Painters};

const EXAMPLES: &str = "\
Examples:
  sparkbox -t 4                       open the sandbox with four threads; H opens the menu
  sparkbox my.toml                    try your own effect; it reloads when you save
  sparkbox --scene storm -t 2         watch FPS follow the thread count
  sparkbox bench -t 1-8               compare thread counts
  sparkbox check my.toml              validate an effect and see what it does
  sparkbox convert fire -o my.toml    start an effect from a preset, a .pex or a .plist
  sparkbox export my.toml -o my.png --as sheet";

const BENCH_EXAMPLES: &str = "\
Examples:
  sparkbox bench
  sparkbox bench my-world.toml --baseline yesterday.json
  sparkbox bench --mode sim --scene million -t 1,2,4 --json run.json --plot run.svg
  sparkbox bench --effect fire --particles 250k --draw sprites";

const EXPORT_EXAMPLES: &str = "\
Examples:
  sparkbox export explosion -o boom.png --as sheet --size 128x128
  sparkbox export fire -o fire.gif --as gif --loop --seconds 2
  sparkbox export slash -o slash.png --as sheet --frames 16 --trim --pot
  sparkbox export my.pex -o frames --as frames --alpha premultiplied
  sparkbox export muzzle -o muzzle.png --as sheet --directions 8 --hue 180
  sparkbox export *.toml        (runs their [[export]] tables)";

/// A particle-effects sandbox with a multi-threaded SIMD simulation
#[derive(Parser)]
#[command(name = "sparkbox", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub sandbox: SandboxFlags,
}

#[derive(Subcommand)]
pub(super) enum CliCommand {
    /// Compare thread counts on the same work
    #[command(after_help = BENCH_EXAMPLES)]
    Bench(BenchFlags),
    /// List the presets, the worlds and the scenes
    List,
    /// Validate effects, play each once without a GPU, and report what happens
    Check(CheckFlags),
    /// Write an import or a preset as an editable native file, with its textures
    Convert(ConvertFlags),
    /// Render an effect to PNG frames, a sprite sheet, a GIF or an APNG, with no display
    #[command(after_help = EXPORT_EXAMPLES)]
    Export(ExportFlags),
}

#[derive(Args)]
pub(super) struct ImportFlags {
    /// Which way y points in a .pex or .plist file [default: guessed]
    #[arg(long, value_name = "WAY", value_parser = parse::y_axis())]
    pub y_axis: Option<YAxis>,
}

#[derive(Args)]
pub(super) struct PainterFlags {
    /// Who makes the pixels. Auto is the workers on a software adapter and for a scene's points, or else the GPU
    #[arg(long, value_name = "WHO", default_value = "auto")]
    drawn_by: DrawnBy,
    /// Who draws points. Auto follows --drawn-by
    #[arg(long, value_name = "WHO", default_value = "auto")]
    points_on: DrawnBy,
}

impl PainterFlags {
    pub fn chosen(&self) -> Painters {
        Painters::new(self.drawn_by, self.points_on)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Quality {
    Full,
    /// Bloom and tone mapping start off
    Cheap,
}

#[derive(Args)]
pub(super) struct SandboxFlags {
    /// A preset's name, or an effect or world file
    #[arg(value_name = "EFFECT")]
    pub effects: Vec<PathBuf>,
    #[command(flatten)]
    pub pool: SimulationFlags,
    /// The window's size in logical pixels [default: 1280x720, or what fits the monitor]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    pub size: Option<UVec2>,
    /// Do not wait for the display
    #[arg(long)]
    pub no_vsync: bool,
    /// Show only the particles
    #[arg(long)]
    pub no_hud: bool,
    /// How particles are drawn [default: sprites, or points for a scene without matter]
    #[arg(long, value_name = "HOW")]
    pub draw: Option<Drawing>,
    #[command(flatten)]
    pub painters: PainterFlags,
    /// Whether to start with bloom and tone mapping; G changes it
    #[arg(long, value_name = "HOW", default_value = "full")]
    pub quality: Quality,
    /// Play a scene unpaced and without vsync; FPS then counts new steps
    #[arg(long, value_name = "NAME", value_parser = parse::scene)]
    pub scene: Option<&'static Scene>,
    /// The scene's population [default: for storm and million as points, enough for every core]
    #[arg(long, value_name = "N", requires = "scene", value_parser = parse::particles)]
    pub particles: Option<usize>,
    /// Quit after this many frames
    #[arg(long, value_name = "N", value_parser = parse::frames)]
    pub frames: Option<u64>,
    /// Record what you do, to replay or benchmark later
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    pub record: Option<PathBuf>,
    /// Play a recording, and print its state hash at the end
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "seed", "max_particles"])]
    pub replay: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
    #[command(flatten)]
    pub import: ImportFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Simd {
    Auto,
    Scalar,
}

#[derive(Args)]
pub(super) struct BenchFlags {
    /// An effect, a world or a recording to time as it is, drawn as the window draws it
    #[arg(group = "work", conflicts_with = "particles")]
    pub file: Option<PathBuf>,
    /// Thread counts, as in 1,2,4 or 1-8 [default: a sweep up to this machine's cores]
    #[arg(short, long, value_name = "LIST", value_parser = parse::thread_list, allow_negative_numbers = true)]
    pub threads: Option<ThreadList>,
    /// The scene to run [default: storm]
    #[arg(long, value_name = "NAME", group = "work", value_parser = parse::scene)]
    pub scene: Option<&'static Scene>,
    /// Run many copies of a preset or an effect file instead
    #[arg(long, group = "work")]
    pub effect: Option<PathBuf>,
    /// Run a recording instead, all of it unless --steps is fewer
    #[arg(long, value_name = "FILE", group = "work", conflicts_with_all = ["particles", "seed"])]
    pub replay: Option<PathBuf>,
    /// What a frame includes [default: offscreen]
    #[arg(long)]
    pub mode: Option<BenchMode>,
    /// The population [default: the scene's own; with no work and no --steps given, one that suits the cores]
    #[arg(long, value_name = "N", value_parser = parse::particles)]
    pub particles: Option<usize>,
    /// Timed steps in each run [default: what fits in about half a minute in all]
    #[arg(long, value_name = "N", value_parser = parse::steps)]
    pub steps: Option<u64>,
    /// Runs of each thread count, taken in turn
    #[arg(long, value_name = "N", default_value = "5", value_parser = parse::repeats)]
    pub repeats: usize,
    /// The seed of every random number [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The picture's size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse::size)]
    pub size: UVec2,
    /// How particles are drawn [default: points, or sprites for a FILE]
    #[arg(long, value_name = "HOW")]
    pub draw: Option<Drawing>,
    #[command(flatten)]
    pub painters: PainterFlags,
    /// The best instructions that the processor has, or the scalar reference
    #[arg(long, value_name = "HOW", default_value = "auto")]
    pub simd: Simd,
    /// Print all that was measured, and not only the one table
    #[arg(long)]
    pub verbose: bool,
    /// Set this run beside an earlier one, whose report --json wrote
    #[arg(long, value_name = "RUN.json")]
    pub baseline: Option<PathBuf>,
    /// Write the report as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write a line for every frame; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a chart of FPS and speed-up against threads
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub import: ImportFlags,
}

#[derive(Args)]
pub(super) struct CheckFlags {
    /// A preset's name, or an effect or world file
    #[arg(value_name = "EFFECT", required = true)]
    pub effects: Vec<PathBuf>,
    /// How long to play [default: until it ends, or 10]
    #[arg(long, value_name = "S", value_parser = parse::seconds, allow_negative_numbers = true)]
    pub seconds: Option<f64>,
    #[command(flatten)]
    pub aiming: Aiming,
    #[command(flatten)]
    pub pool: SimulationFlags,
    /// Write the report as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the particles alive at the end as CSV; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    #[command(flatten)]
    pub import: ImportFlags,
}

#[derive(Args)]
pub(super) struct ConvertFlags {
    /// A preset's name, or an effect or world file
    pub effect: PathBuf,
    /// The file to write; textures go beside it
    #[arg(short, long, value_name = "FILE.toml")]
    pub output: PathBuf,
    #[command(flatten)]
    pub force: Force,
    #[command(flatten)]
    pub import: ImportFlags,
}

#[derive(Args)]
pub(super) struct ExportFlags {
    /// A preset's name, or an effect, a world or a recording. Without -o, any number of effects
    #[arg(required = true, value_name = "EFFECT")]
    pub effects: Vec<PathBuf>,
    #[command(flatten)]
    pub options: export::Options,
    #[command(flatten)]
    pub import: ImportFlags,
}
