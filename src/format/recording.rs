//! A run as JSON Lines: a header, then one entry a line, so that any whole prefix can be played.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Weak};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{LoadError, Problem, files, images, native};
use crate::effect::baked::BakedEffect;
use crate::effect::parts::Attractor;
use crate::effect::sprite::Image;
use crate::sim::command::{Command, Cue};
use crate::sim::report::StateHash;
use crate::sim::{EffectId, MAX_CAPACITY, MAX_EFFECTS, MAX_KINDS};

const FORMAT: u32 = 1;
const MAX_BYTES: usize = 1 << 30;
/// Over the whole file. Each edit bakes its effect's emitters again, at about 4 kB each.
const MAX_BAKED: usize = 250_000;
const MAX_PIXELS: usize = 1 << 28;
/// Within this, a force's arithmetic stays finite.
const FORCE_LIMITS: std::ops::RangeInclusive<f32> = 1e-3..=1e7;

#[derive(Serialize, Deserialize)]
struct Header {
    sparkbox: String,
    format: u32,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    capacity: usize,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// How many steps came before it.
    step: u64,
    #[serde(flatten)]
    event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    /// Images are numbered in the order in which they appear.
    Image {
        png: String,
    },
    Load {
        effect: u8,
        toml: String,
        images: BTreeMap<String, usize>,
    },
    Spawn {
        effect: u8,
        at: [f32; 3],
    },
    Drag {
        to: [f32; 3],
        steps: u32,
    },
    Force {
        at: [f32; 3],
        strength: f32,
        radius: f32,
    },
    Release {},
    Silence {
        effect: u8,
    },
    Clear {},
    Restart {},
    /// The run got this far.
    Mark {},
    End {
        state_hash: String,
    },
}

pub(crate) struct Writer<W> {
    sink: W,
    images: Vec<Weak<Image>>,
}

impl<W: Write> Writer<W> {
    pub fn start(sink: W, seed: u64, capacity: usize) -> io::Result<Self> {
        let mut writer = Self { sink, images: Vec::new() };
        writer.line(&Header { sparkbox: "recording".into(), format: FORMAT, seed, capacity })?;
        Ok(writer)
    }

    pub fn cue(&mut self, Cue { step, command }: &Cue) -> io::Result<()> {
        let event = match command {
            Command::Load(effect, baked) => {
                let source = &baked.source;
                let numbered = source.images.iter().map(|(name, image)| Ok((name.clone(), self.image(*step, image)?)));
                Event::Load {
                    effect: effect.0,
                    toml: native::write::to_text(source),
                    images: numbered.collect::<io::Result<_>>()?,
                }
            }
            Command::Spawn(effect, at) => Event::Spawn { effect: effect.0, at: at.to_array() },
            Command::Drag { to, steps } => Event::Drag { to: to.to_array(), steps: *steps },
            Command::Force(Some(force)) => {
                Event::Force { at: force.at.into(), strength: force.strength, radius: force.radius }
            }
            Command::Force(None) => Event::Release {},
            Command::Silence(effect) => Event::Silence { effect: effect.0 },
            Command::Clear => Event::Clear {},
            Command::Restart => Event::Restart {},
            // These decide when and where steps are computed and shown, and not what happens in them.
            Command::Pace(_) | Command::Step | Command::Workers(_) | Command::Draw(_) => return Ok(()),
        };
        self.line(&Entry { step: *step, event })
    }

    /// Notes that the run has reached `step` and, given a hash, that it ends there.
    pub fn reached(&mut self, step: u64, end: Option<StateHash>) -> io::Result<()> {
        self.line(&Entry {
            step,
            event: end.map_or(Event::Mark {}, |hash| Event::End { state_hash: hash.to_string() }),
        })
    }

    fn image(&mut self, step: u64, image: &Arc<Image>) -> io::Result<usize> {
        if let Some(known) = self.images.iter().position(|known| known.as_ptr() == Arc::as_ptr(image)) {
            return Ok(known);
        }
        self.line(&Entry { step, event: Event::Image { png: STANDARD.encode(images::encode_png(image)?) } })?;
        self.images.push(Arc::downgrade(image));
        Ok(self.images.len() - 1)
    }

    fn line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.sink.write_all(&line)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub seed: u64,
    pub capacity: usize,
    pub cues: Vec<Cue>,
    pub steps: u64,
    /// The hash at the last step. A recording that was cut short has none.
    pub state_hash: Option<StateHash>,
}

pub(crate) fn load(path: &Path) -> Result<Recording, LoadError> {
    files::read_at_most(path, MAX_BYTES).and_then(|bytes| read(&bytes)).map_err(|problem| problem.in_file(path))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Recording, Problem> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut lines =
        (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')).filter(|(_, line)| !line.trim_ascii().is_empty());
    let header = lines.next().and_then(|(_, line)| serde_json::from_slice::<Header>(line).ok());
    let header = header
        .filter(|header| header.sparkbox == "recording")
        .ok_or_else(|| Problem::new("is not a sparkbox recording"))?;
    if header.format > FORMAT {
        return Err(Problem::new(format!(
            "is format {}, from a newer sparkbox; this one reads format {FORMAT}",
            header.format
        )));
    } else if header.format != FORMAT {
        return Err(Problem::new(format!("must be {FORMAT}")).about("format").at(bytes, 0));
    } else if !(1..=MAX_CAPACITY).contains(&header.capacity) {
        return Err(Problem::new(format!("must be from 1 to {MAX_CAPACITY}")).about("capacity").at(bytes, 0));
    }

    let recording =
        Recording { seed: header.seed, capacity: header.capacity, cues: Vec::new(), steps: 0, state_hash: None };
    let mut reader = Reader { recording, images: Vec::new(), kinds: [0; MAX_EFFECTS], baked: 0, pixels: 0 };
    for (number, line) in lines {
        let taken = match serde_json::from_slice(line) {
            Ok(entry) => reader.take(entry),
            // A crash cut the last line short.
            Err(_) if !line.ends_with(b"\n") => break,
            Err(error) => Err(Problem::new(format!("is not a valid entry: {error:.200}"))),
        };
        taken.map_err(|problem| Problem { line: Some(number), ..problem })?;
    }
    Ok(reader.recording)
}

struct Reader {
    recording: Recording,
    images: Vec<Arc<Image>>,
    /// The emitters that each effect has now.
    kinds: [usize; MAX_EFFECTS],
    baked: usize,
    pixels: usize,
}

impl Reader {
    fn take(&mut self, Entry { step, event }: Entry) -> Result<(), Problem> {
        if step < self.recording.steps {
            return Err(Problem::new("goes back in time").about("step"));
        }
        (self.recording.steps, self.recording.state_hash) = (step, None);
        let place = |at: [f32; 3]| {
            Some(Vec3::from(at)).filter(|at| at.is_finite()).ok_or_else(|| Problem::new("a place must be finite"))
        };
        let command = match event {
            Event::Image { png } => return self.image(&png),
            Event::Load { effect, toml, images } => {
                Command::Load(EffectId(effect), self.baked(effect, &toml, &images)?)
            }
            Event::Spawn { effect, at } => Command::Spawn(EffectId(effect), place(at)?),
            Event::Drag { to, steps } => Command::Drag { to: place(to)?, steps },
            Event::Force { at, strength, radius }
                if [strength.abs(), radius].iter().all(|x| FORCE_LIMITS.contains(x)) =>
            {
                Command::Force(Some(Attractor { at: place(at)?, strength, radius }))
            }
            Event::Force { .. } => {
                return Err(Problem::new(format!("a force's strength and radius must be within {FORCE_LIMITS:?}")));
            }
            Event::Release {} => Command::Force(None),
            Event::Silence { effect } => Command::Silence(EffectId(effect)),
            Event::Clear {} => Command::Clear,
            Event::Restart {} => Command::Restart,
            Event::Mark {} => return Ok(()),
            Event::End { state_hash } => {
                let hash = u64::from_str_radix(&state_hash, 16)
                    .map_err(|_| Problem::new("must be hexadecimal").about("state_hash"))?;
                self.recording.state_hash = Some(StateHash(hash));
                return Ok(());
            }
        };
        self.recording.cues.push(Cue { step, command });
        Ok(())
    }

    fn image(&mut self, png: &str) -> Result<(), Problem> {
        let bytes = STANDARD.decode(png).map_err(|_| Problem::new("is not base64"));
        let image = bytes.and_then(|bytes| images::decode(&bytes)).map_err(|problem| problem.about("png"))?;
        self.pixels += image.pixels.len();
        self.images.push(Arc::new(image));
        if self.pixels > MAX_PIXELS {
            Err(Problem::new(format!("the images have more than {MAX_PIXELS} pixels in all")))
        } else {
            Ok(())
        }
    }

    fn baked(
        &mut self,
        effect: u8,
        toml: &str,
        numbers: &BTreeMap<String, usize>,
    ) -> Result<Arc<BakedEffect>, Problem> {
        let mut image = |name: &str| {
            numbers
                .get(name)
                .and_then(|&number| self.images.get(number))
                .cloned()
                .ok_or_else(|| Problem::new("the image was not recorded"))
        };
        let source = native::read(toml, &mut image)?;
        self.kinds[usize::from(effect)] = source.emitters.len();
        self.baked += source.emitters.len();
        if self.kinds.iter().sum::<usize>() > MAX_KINDS || self.baked > MAX_BAKED {
            return Err(Problem::new(format!(
                "has more than {MAX_KINDS} emitters at once, or {MAX_BAKED} over all its edits"
            )));
        }
        Ok(BakedEffect::bake(Arc::new(source)))
    }
}
