//! The tables inside an emitter.

use glam::Vec3;

use super::choice::choice;
use super::schema::record;
use super::values::{Curve, EmitterName, Frames, ImageName, Points, Span};

/// The limit on lengths, speeds and pulls. Over the longest life, squared distances stay finite.
pub(crate) const FAR: f32 = 1e6;

choice!(#[derive(Default)] Blend { #[default] Add = "add", Alpha = "alpha" });

record! {
    #[derive(Copy)]
    Attractor {
        /// Its place, from the birthplace.
        at: Vec3 = Vec3::ZERO, Move, Pixels -FAR..=FAR;
        /// The pull close by. Below zero it pushes.
        strength: f32 = 500.0, Move, Acceleration -FAR..=FAR;
        /// The distance at which the pull has halved.
        radius: f32 = 200.0, Move, Pixels 1.0..=FAR;
    }
}

record! {
    Vortex {
        /// A point of the axis, from the birthplace.
        at: Vec3 = Vec3::ZERO, Move, Pixels -FAR..=FAR;
        /// The direction of the axis. The whirl is anticlockwise seen from its tip.
        axis: Vec3 = Vec3::Z, Move, Ratio -FAR..=FAR;
        /// The push around the axis, close by.
        strength: f32 = 500.0, Move, Acceleration -FAR..=FAR;
        /// The pull towards the axis, close by.
        pull: f32 = 0.0, Move, Acceleration -FAR..=FAR;
        /// The distance at which both have halved.
        radius: f32 = 200.0, Move, Pixels 1.0..=FAR;
    }
}

impl Vortex {
    /// Whether the axis leans away from z, or the centre lies outside the xy plane.
    pub fn leaves_plane(&self) -> bool {
        self.axis.x != 0.0 || self.axis.y != 0.0 || self.at.z != 0.0
    }
}

record! {
    Noise {
        /// The typical push.
        strength: f32 = 200.0, Move, Acceleration 0.0..=FAR;
        /// The width of the largest swirls.
        scale: f32 = 100.0, Move, Pixels 1.0..=FAR;
        /// How often the pattern turns over.
        speed: f32 = 0.3, Move, Hertz 0.0..=60.0;
    }
}

record! {
    Orbit {
        /// The distance from the centre at birth.
        radius: Span = Span::fixed(100.0), Move, Pixels -FAR..=FAR;
        /// The distance at death, drawn apart from the one at birth. That one if left out.
        end_radius: Option<Span> = None, Move, Pixels -FAR..=FAR;
        /// Where on the circle a particle starts.
        angle: Span = Span::new(0.0, 360.0), Move, Degrees -FAR..=FAR;
        /// How fast it goes round, anticlockwise.
        speed: Span = Span::fixed(90.0), Move, DegreesPerSecond -FAR..=FAR;
        /// Repeat the starting angles this many times around the circle.
        arms: u32 = 1, Move, Count 1.0..=360.0;
        /// Added to the starting angle for every 100 px of radius, which bends arms into spirals.
        twist: f32 = 0.0, Move, Degrees -1e4..=1e4;
        /// Leans the top of the circle away from the viewer.
        tilt: f32 = 0.0, Move, Degrees -180.0..=180.0;
    }
}

record! {
    Seek {
        /// The speed at which it flies to the target.
        speed: Span = Span::fixed(400.0), Move, Speed 0.0..=FAR;
        /// The fastest that it turns. With too little, it circles a near target.
        turn: f32 = 360.0, Move, DegreesPerSecond 0.0..=FAR;
        /// This near the target it arrives, and dies.
        radius: f32 = 8.0, Move, Pixels 0.0..=FAR;
        /// How much it seeks over life. At 0 it flies free, and does not arrive.
        curve: Curve = Curve::constant(1.0), Move, Ratio 0.0..=1.0;
    }
}

record! {
    #[derive(Copy)]
    Blast {
        /// The kick at its centre, which falls evenly to nothing at the radius. Below zero it sucks.
        speed: f32 = 900.0, Move, Speed -1e4..=1e4;
        /// How far it reaches.
        radius: f32 = 80.0, Move, Pixels 1.0..=1e4;
    }
}

record! {
    Ring {
        /// From the outer edge inwards.
        width: f32 = 10.0, Look, Pixels 0.0..=1e4;
        /// Multiplies the width over life.
        width_curve: Curve = Curve::constant(1.0), Look, Ratio 0.0..=100.0;
        /// The share of the width over which it fades, on the inside.
        softness: f32 = 0.0, Look, Ratio 0.0..=1.0;
        /// Wrap the sprite round it so many times, clockwise and with its top outwards. It lies flat if left out.
        wrap: Option<u32> = None, Look, Count 1.0..=256.0;
    }
}

record! {
    Matte {
        /// What `erode` reads in place of the sprite's alpha: this image's brightness over black.
        image: ImageName = ImageName("noise".into()), Look;
        /// Show only a band of this width. As `erode` goes from 0 to 1, it travels from black to white.
        band: Option<f32> = None, Look, Ratio 0.01..=1.0;
        /// Also multiply the sprite by it. `erode` then reads the product.
        confine: bool = false, Look;
        /// Its own widths and heights a second.
        scroll: Vec3 = Vec3::ZERO, Look, Hertz -100.0..=100.0;
    }
}

record! {
    Path {
        /// From the shape's centre. Repeat the first to close it.
        points: Points = Points(vec![Vec3::ZERO, Vec3::new(100.0, 60.0, 0.0), Vec3::X * 200.0]), Emit, Pixels -FAR..=FAR;
        /// Curve through the points.
        smooth: bool = false, Emit;
        /// Over life: the share of its length at which a particle is. Any other motion is added to that.
        follow: Option<Curve> = None, Emit, Ratio 0.0..=1.0;
    }
}

record! {
    Floor {
        /// Its height in the world.
        y: f32 = -250.0, Move, Pixels -FAR..=FAR;
        /// The share of the falling speed that a bounce gives back.
        bounce: Span = Span::fixed(0.5), Move, Ratio 0.0..=1.0;
        /// The share of the sideways speed that an impact takes. Sliding has a drag of ten times this.
        friction: f32 = 0.2, Move, Ratio 0.0..=1.0;
        /// End a particle's life when it lands.
        kill: bool = false, Move;
    }
}

record! {
    Bounds {
        /// The least x, y and z. Where both corners have the same z, depth is not limited.
        min: Vec3 = Vec3::new(-640.0, -360.0, 0.0), Move, Pixels -FAR..=FAR;
        /// The greatest x, y and z.
        max: Vec3 = Vec3::new(640.0, 360.0, 0.0), Move, Pixels -FAR..=FAR;
    }
}

record! {
    Flipbook {
        /// Frames across the image. A folder, a GIF and an atlas bring their own grid.
        columns: u32 = 1, Look, Count 1.0..=64.0;
        /// Frames down the image. They play left to right, then top to bottom.
        rows: u32 = 1, Look, Count 1.0..=64.0;
        /// How many of them to play. All if left out.
        frames: Option<u32> = None, Look, Count 1.0..=4096.0;
        /// Loop at this many frames a second. Once over the life if left out.
        fps: Option<f32> = None, Look, Hertz 0.0..=1000.0;
        /// Start each particle on a frame of its own.
        random_start: bool = false, Look;
        /// Hold this frame, from 0. A range is drawn, and any other list is dealt in the order of birth.
        frame: Option<Frames> = None, Look, Count 0.0..=4095.0;
    }
}

impl Flipbook {
    pub fn frame_count(&self) -> u32 {
        self.frames.unwrap_or(self.columns * self.rows)
    }

    /// The frames that particles take in the order of their birth, if `frame` is a list and not a range.
    pub fn dealt_frames(&self) -> Option<&[u32]> {
        let frames = self.frame.as_ref()?;
        if frames.as_range().is_some() { None } else { Some(&frames.0) }
    }
}

record! {
    Trigger {
        /// The name of the emitter to start.
        emit: EmitterName = EmitterName::default(), Trigger;
        /// How likely it is to start.
        chance: f32 = 1.0, Trigger, Ratio 0.0..=1.0;
        /// Tint the new particles with this particle's colour at that moment.
        inherit_color: bool = false, Trigger;
    }
}
