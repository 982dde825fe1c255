//! The keys of an `[[emitter]]`.

use glam::{Vec3, Vec4};

use super::choice::choice;
use super::color::{ColorSpace, Rgba};
use super::matter::{self, Matter};
use super::parts::{
    Attractor, Blast, Blend, Bounds, FAR, Flipbook, Floor, Matte, Noise, Orbit, Path, Ring, Seek, Trigger, Vortex,
};
use super::ribbon::{Beam, Trail};
use super::schema::record;
use super::values::{Channels, Curve, Gradient, ImageName, Palette, Span};

record! {
    Emitter {
        /// What triggers call this emitter. A reload keeps the particles of an emitter whose name stays.
        name: String = String::new(), Emit;
        /// Emit nothing.
        muted: bool = false, Emit;
        /// Its own random numbers, whatever its place in the file. Equal seeds and keys give equal particles.
        seed: Option<u32> = None, Emit, Count 0.0..=1e9;
        /// Make particles that push each other, and pour, pile and splash.
        matter: Option<Matter> = None, Emit;
        /// Particles born at once. A range is drawn for each burst.
        burst: Option<Span> = None, Emit, Count 0.0..=16e6;
        /// Repeat the burst this often.
        interval: Option<f32> = None, Emit, Seconds 0.001..=86_400.0;
        /// Particles born each second. A range is drawn once for each start.
        rate: Option<Span> = None, Emit, PerSecond 0.0..=1e8;
        /// Multiplies the rate over the duration.
        rate_curve: Curve = Curve::constant(1.0), Emit, Ratio 0.0..=10.0;
        /// A birth each time that it has moved this far: in a drag, in a game, or along a parent's path.
        spacing: Option<f32> = None, Emit, Pixels 0.01..=FAR;
        /// How long the births go on. Endless if left out.
        duration: Option<Span> = None, Emit, Seconds 0.0..=86_400.0;
        /// The wait before the first birth.
        delay: Span = Span::ZERO, Emit, Seconds 0.0..=86_400.0;
        /// How long a particle lives. A draw of zero or less is not born. 1 if left out, but matter then stays.
        life: Option<Span> = None, Emit, Seconds -1000.0..=1000.0;
        /// The most particles that one start of this emitter has alive.
        max_particles: Option<u32> = None, Emit, Count 1.0..=1e8;
        /// The most starts of this emitter that are emitting or have particles alive.
        max_instances: Option<u32> = None, Emit, Count 1.0..=1e8;
        /// Where particles appear. A cone also launches them in three dimensions.
        shape: Shape = Shape::Point, Emit;
        /// Space a burst evenly over the shape and over the fan.
        distribute: Distribution = Distribution::Random, Emit;
        /// Where the shape is laid.
        origin: ShapeOrigin = ShapeOrigin::Start, Emit;
        /// A line to be born along, with the shape `path`, or to follow.
        path: Option<Path> = None, Emit;
        /// The full size of a box, an image or all pieces, or a line from end to end. A picture of no height keeps its own shape.
        extent: Vec3 = Vec3::new(100.0, 0.0, 0.0), Emit, Pixels -FAR..=FAR;
        /// For an image: the file whose alpha births follow.
        mask: ImageName = ImageName::default(), Emit;
        /// Tint each particle with the mask's colour at its birthplace.
        mask_color: bool = false, Emit;
        /// The radius of a circle, ring or sphere, or of a cone's base.
        radius: f32 = 0.0, Emit, Pixels 0.0..=FAR;
        /// The width of a ring's band.
        thickness: f32 = 0.0, Emit, Pixels 0.0..=FAR;
        /// Moves the shape away from the place where the emitter starts.
        offset: Vec3 = Vec3::ZERO, Emit, Pixels -FAR..=FAR;

        /// The speed at launch.
        speed: Span = Span::ZERO, Move, Speed -FAR..=FAR;
        /// Multiplies how fast it moves, over life.
        speed_curve: Curve = Curve::constant(1.0), Move, Ratio 0.0..=10.0;
        /// The middle of the fan: 0 is right and 90 is up.
        direction: Span = Span::fixed(90.0), Move, Degrees -FAR..=FAR;
        /// The full width of the fan or the cone.
        spread: Span = Span::ZERO, Move, Degrees 0.0..=360.0;
        /// Launch away from the shape's centre instead of along the direction.
        outward: bool = false, Move;
        /// How much of the parent particle's velocity, or of a drag's, a particle starts with.
        inherit_velocity: Span = Span::ZERO, Move, Ratio -1.0..=1.0;
        /// A constant pull. None if left out, but matter then falls at 1000 px/s².
        gravity: Option<Vec3> = None, Move, Acceleration -FAR..=FAR;
        /// Multiplies the gravity over life.
        gravity_curve: Curve = Curve::constant(1.0), Move, Ratio 0.0..=10.0;
        /// Speed falls as exp(-drag * t).
        drag: Span = Span::ZERO, Move, Hertz 0.0..=100.0;
        /// Multiplies the drag over life.
        drag_curve: Curve = Curve::constant(1.0), Move, Ratio 0.0..=10.0;
        /// A push away from the birthplace.
        radial: Span = Span::ZERO, Move, Acceleration -FAR..=FAR;
        /// An anticlockwise push around the birthplace.
        tangential: Span = Span::ZERO, Move, Acceleration -FAR..=FAR;
        /// Up to 16 points that pull or push.
        attractors: Vec<Attractor> = Vec::new(), Move, Count 0.0..=16.0;
        /// A whirl around an axis.
        vortex: Option<Vortex> = None, Move;
        /// Swirling turbulence.
        noise: Option<Noise> = None, Move;
        /// Circle a centre that starts at the birthplace and moves as the particle otherwise would.
        orbit: Option<Orbit> = None, Move;
        /// Steer to the target.
        seek: Option<Seek> = None, Move;
        /// Level ground that stops particles from above.
        floor: Option<Floor> = None, Move;
        /// What a particle does when it meets a wall of a world.
        collide: Collide = Collide::Bounce, Move;
        /// What a particle does when it meets matter. With any but `pass`, a touch fires `on_impact`.
        in_matter: InMatter = InMatter::Pass, Move;
        /// What a particle gives the matter that it touches, in each step. Below zero it cools.
        heat: f32 = 0.0, Move, Celsius -5000.0..=5000.0;
        /// Where a particle lands or meets matter, it stays as this. A floor that kills is no place to stay.
        becomes: Option<Matter> = None, Move;
        /// At the emitter's start, a kick to matter, bodies and the particles that are alive.
        blast: Option<Blast> = None, Move;
        /// A box in the world outside which particles die, with no trigger.
        bounds: Option<Bounds> = None, Move;

        /// A built-in sprite, or an image file named from the effect file's folder.
        sprite: ImageName = ImageName("dot".into()), Look;
        /// Plays the sprite as a grid of frames.
        flipbook: Option<Flipbook> = None, Look;
        /// The sprite's widths and heights a second, to its right and up. It wraps.
        scroll: Vec3 = Vec3::ZERO, Look, Hertz -100.0..=100.0;
        /// Colours the sprite by its brightness over black, from black through to white.
        ramp: Option<Gradient> = None, Look;
        /// Give each of the ramp's colours a band of its own, with hard steps between.
        ramp_steps: bool = false, Look;
        /// Add light, or cover what is behind.
        blend: Blend = Blend::Add, Look;
        /// The colour over life.
        color: Gradient = Gradient::constant(Rgba::WHITE), Look;
        /// Where the colours of the gradient are mixed.
        color_space: ColorSpace = ColorSpace::Oklab, Look;
        /// Up to 16 colours; each particle is tinted by one.
        palette: Palette = Palette::default(), Look;
        /// A tint at birth: red, green, blue and alpha from 0 to 1, each drawn on its own.
        start_color: Option<Channels> = None, Look, Ratio -100.0..=100.0;
        /// The tint at death, drawn apart from the one at birth. That one if left out.
        end_color: Option<Channels> = None, Look, Ratio -100.0..=100.0;
        /// Multiplies the alpha over life.
        opacity: Curve = Curve::constant(1.0), Look, Ratio 0.0..=1.0;
        /// Multiplies the light. Above 1 it blooms and burns to white.
        brightness: f32 = 1.0, Look, Ratio 0.0..=1000.0;
        /// How deeply the light twinkles.
        flicker: f32 = 0.0, Look, Ratio 0.0..=1.0;
        /// The full width at birth. A draw below zero is zero.
        size: Span = Span::fixed(4.0), Look, Pixels -1e4..=1e4;
        /// The width at death, drawn apart from the one at birth. That one if left out.
        end_size: Option<Span> = None, Look, Pixels -1e4..=1e4;
        /// Multiplies the size over life.
        size_curve: Curve = Curve::constant(1.0), Look, Ratio 0.0..=100.0;
        /// Height over width. The sprite's own if left out.
        aspect: Option<f32> = None, Look, Ratio 0.01..=100.0;
        /// Multiplies the height over life.
        aspect_curve: Curve = Curve::constant(1.0), Look, Ratio 0.0..=100.0;
        /// The point of the sprite that lies at the particle, in widths and heights from its centre.
        pivot: Vec3 = Vec3::ZERO, Look, Ratio -100.0..=100.0;
        /// Lay the sprite along the velocity, with a tail as long as this much travel.
        stretch: f32 = 0.0, Look, Seconds 0.0..=10.0;
        /// The sprite's anticlockwise turn at birth.
        angle: Span = Span::ZERO, Look, Degrees -FAR..=FAR;
        /// The turn at death, drawn apart from the one at birth. That one if left out.
        end_angle: Option<Span> = None, Look, Degrees -FAR..=FAR;
        /// Add the direction drawn from the fan to the angle at birth.
        face_launch: bool = false, Look;
        /// How fast the sprite turns.
        spin: Span = Span::ZERO, Look, DegreesPerSecond -FAR..=FAR;
        /// Leans the top of the shape, and of the sprite after its spin, away from the viewer.
        tilt: f32 = 0.0, Look, Degrees -90.0..=90.0;
        /// Tilt only the shape, and leave the sprites facing the viewer.
        upright: bool = false, Look;
        /// How fast the sprite flips over, as falling paper does.
        tumble: Span = Span::ZERO, Look, DegreesPerSecond -FAR..=FAR;
        /// Over life: eats the sprite away from its thinnest parts, wholly at 1.
        erode: Curve = Curve::constant(0.0), Look, Ratio 0.0..=1.0;
        /// A second image, for erosion to read.
        matte: Option<Matte> = None, Look;
        /// Draw what is left of the sprite solid, however thin it is.
        cutout: bool = false, Look;
        /// Draw a ring that is `size` across. It is plain unless there is a `sprite`.
        ring: Option<Ring> = None, Look;
        /// Draw the sprite in sharp pixels of this size, and move it by whole ones.
        pixel: Option<f32> = None, Look, Pixels 0.01..=1000.0;
        /// Draw older particles over newer ones.
        newest_behind: bool = false, Look;
        /// Leave a ribbon along the path.
        trail: Option<Trail> = None, Look;
        /// Draw each particle as a bolt from its birthplace to the target, `size` wide. It does not move.
        beam: Option<Beam> = None, Look;
        /// For imports: squared counts the sprite's alpha twice in the light; unfaded leaves the particle's out.
        light: Light = Light::Normal, Look;

        /// Start an emitter where a particle's life ends.
        on_death: Option<Trigger> = None, Trigger;
        /// Start an emitter where a particle hits the floor or a wall.
        on_impact: Option<Trigger> = None, Trigger;
        /// Start an emitter where a particle that seeks arrives.
        on_arrive: Option<Trigger> = None, Trigger;
        /// Start an emitter along a particle's path; its burst is strung out over the last step.
        on_path: Option<Trigger> = None, Trigger;
        /// The time between a particle's path triggers. 0 is every step.
        path_interval: f32 = 0.0, Trigger, Seconds 0.0..=1000.0;
    }
}

choice!(Collide { Bounce = "bounce", Die = "die", None = "none" });
choice!(InMatter { Pass = "pass", Die = "die", Bounce = "bounce", Float = "float" });
choice!(Shape {
    Point = "point",
    Line = "line",
    Box = "box",
    Circle = "circle",
    Ring = "ring",
    Sphere = "sphere",
    Cone = "cone",
    Image = "image",
    Path = "path",
    Pieces = "pieces",
});
choice!(Distribution { Random = "random", Even = "even" });
choice!(ShapeOrigin { Start = "start", Target = "target" });

choice!(Light { Normal = "normal", Squared = "squared", Unfaded = "unfaded" });

/// What fires a trigger. One particle's events in one step happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Path,
    Impact,
    Death,
    Arrival,
}

impl Cause {
    pub const COUNT: usize = 4;
    pub const ALL: [Self; Self::COUNT] = [Self::Path, Self::Impact, Self::Death, Self::Arrival];

    pub fn key(self) -> &'static str {
        ["on_path", "on_impact", "on_death", "on_arrive"][self as usize]
    }
}

impl Emitter {
    /// The triggers, indexed by [`Cause`].
    pub fn triggers(&self) -> [Option<&Trigger>; Cause::COUNT] {
        [&self.on_path, &self.on_impact, &self.on_death, &self.on_arrive].map(Option::as_ref)
    }

    /// Each name of a sprite or an image file, with the key that holds it.
    pub fn images(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let texture = self.trail.as_ref().map(|trail| ("trail", &trail.texture.0));
        let mask = (!self.mask.0.is_empty()).then_some(("mask", &self.mask.0));
        let matte = self.matte.as_ref().map(|matte| ("matte", &matte.image.0));
        [("sprite", &self.sprite.0)].into_iter().chain(mask).chain(texture).chain(matte)
    }

    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let texture = self.trail.as_mut().map(|trail| &mut trail.texture.0);
        let matte = self.matte.as_mut().map(|matte| &mut matte.image.0);
        [&mut self.sprite.0, &mut self.mask.0].into_iter().chain(texture).chain(matte)
    }

    /// The key that needs a target, if there is one.
    pub fn key_needing_target(&self) -> Option<&'static str> {
        if self.beam.is_some() {
            Some("beam")
        } else if self.seek.is_some() {
            Some("seek")
        } else if self.origin == ShapeOrigin::Target {
            Some("origin")
        } else {
            None
        }
    }

    /// The curve by which its particles follow its path.
    pub fn follow(&self) -> Option<&Curve> {
        self.path.as_ref()?.follow.as_ref()
    }

    pub fn tilts_sprites(&self) -> bool {
        self.tilt != 0.0 && !self.upright
    }

    /// Whether its sprites need more than a single still texture that faces the viewer.
    pub fn is_layered(&self) -> bool {
        self.tilts_sprites()
            || self.scroll != Vec3::ZERO
            || self.matte.is_some()
            || self.ramp.is_some()
            || self.ring.as_ref().is_some_and(|ring| ring.wrap.is_some())
    }

    pub fn has_ribbon(&self) -> bool {
        self.trail.is_some() || self.beam.is_some()
    }

    /// The matter that it makes, at once or where its particles land.
    pub fn material(&self) -> Option<Matter> {
        self.matter.or(self.becomes)
    }

    /// Whether matter does anything to its particles.
    pub fn feels_matter(&self) -> bool {
        self.in_matter != InMatter::Pass || self.becomes.is_some()
    }

    /// In seconds. Infinite for matter that stays.
    pub fn life(&self) -> Span {
        self.life.unwrap_or(if self.matter.is_some() { Span::fixed(f32::INFINITY) } else { Span::ONE })
    }

    pub fn gravity(&self) -> Vec3 {
        self.gravity.unwrap_or(if self.matter.is_some() { Vec3::NEG_Y * matter::GRAVITY } else { Vec3::ZERO })
    }

    /// Whether its particles never die of age.
    pub fn stays(&self) -> bool {
        self.matter.is_some() && self.life.is_none()
    }

    /// Whether births go on after the first step.
    pub fn keeps_emitting(&self) -> bool {
        self.rate.is_some() || self.interval.is_some() || self.spacing.is_some()
    }

    /// Whether parts of its sprites are cut away by their alpha.
    pub fn erodes(&self) -> bool {
        self.cutout || self.erode.0.iter().any(|stop| stop.1 > 0.0)
    }

    /// The factors on a ribbon's colour and width, `t` of the way from its head to its tail.
    pub fn along_ribbon(&self, t: f32) -> (Vec4, f32) {
        if let Some(trail) = &self.trail {
            let color = trail.color.as_ref().map_or(Vec4::ONE, |color| color.at(t, self.color_space));
            (color * Vec4::ONE.with_w(trail.opacity.at(t)), trail.width_curve.at(t))
        } else {
            (Vec4::ONE, self.beam.as_ref().map_or(1.0, |beam| beam.width_curve.at(t)))
        }
    }

    pub fn is_endless(&self) -> bool {
        self.keeps_emitting() && self.duration.is_none()
    }

    pub fn has_pulls(&self) -> bool {
        self.radial != Span::ZERO || self.tangential != Span::ZERO
    }

    /// Whether a particle that starts in the xy plane can come to be outside it.
    pub fn leaves_plane(&self) -> bool {
        let has_volume = match self.shape {
            Shape::Point | Shape::Circle | Shape::Ring | Shape::Image | Shape::Path | Shape::Pieces => false,
            Shape::Line | Shape::Box => self.extent.z != 0.0,
            Shape::Sphere | Shape::Cone => true,
        };
        let has_tilted_shape = self.tilt != 0.0 && (self.shape != Shape::Point || self.follow().is_some());
        has_volume
            || has_tilted_shape
            || self.path.as_ref().is_some_and(|path| path.points.0.iter().any(|point| point.z != 0.0))
            || [self.offset, self.gravity()].iter().any(|vector| vector.z != 0.0)
            || self.attractors.iter().any(|attractor| attractor.at.z != 0.0)
            || self.vortex.as_ref().is_some_and(Vortex::leaves_plane)
            || self.orbit.as_ref().is_some_and(|orbit| orbit.tilt != 0.0)
    }

    /// Whether a force is measured from the place where the emitter was at each birth.
    pub fn needs_birthplace(&self) -> bool {
        self.has_pulls() || !self.attractors.is_empty() || self.vortex.is_some()
    }
}
