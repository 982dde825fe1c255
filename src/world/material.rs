//! The keys of a `[[material]]`. The keys for motion are stable only in narrow ranges, so change one at a time.

use crate::effect::choice::choice;
use crate::effect::color::Rgba;
use crate::effect::matter::{AIR_TEMPERATURE, TEMPERATURES};
use crate::effect::schema::record;

choice!(Form { Liquid = "liquid", Powder = "powder", Solid = "solid" });
choice!(Texture { Plain = "plain", Foam = "foam", Speckled = "speckled", Grain = "grain", Crystal = "crystal" });

record! {
    Material {
        /// What fills and other materials call it. A built-in one's name changes that one.
        name: String = String::new(), Emit;
        /// A solid sets where it comes to rest on a wall or on what has set, and moves as a powder until then.
        form: Form = Form::Liquid, Emit;
        /// Its colour until it is hot enough to glow.
        color: Rgba = Rgba::WHITE, Look;
        /// How its colour varies.
        texture: Texture = Texture::Plain, Look;
        /// Over water's.
        density: f32 = 1.0, Move, Ratio 0.1..=20.0;
        /// How it shares its velocity with its neighbours.
        viscosity: f32 = 0.015, Move, Ratio 0.005..=0.3;
        /// How far below the rest density its particles still pull together.
        cohesion: f32 = 0.002, Move, Ratio 0.0..=0.02;
        /// A push at short range, which keeps particles that pull together from pairing up.
        near_pressure: f32 = 0.002, Move, Ratio 0.0..=0.02;
        /// How it slows under load, in proportion to its speed.
        drag: f32 = 0.5, Move, Hertz 0.0..=50.0;
        /// How it slows under load, in proportion to its weight. It makes a pile stand.
        friction: f32 = 0.0, Move, Ratio 0.0..=2.0;
        /// The share of its sliding that touching a wall takes.
        grip: f32 = 0.0, Move, Ratio 0.0..=1.0;
        /// How a wall close by pulls it.
        adhesion: f32 = 0.0, Move, Ratio 0.0..=0.02;
        /// How a wall close by slows it.
        wall_drag: f32 = 0.0, Move, Ratio 0.0..=1.0;
        /// What it starts at.
        temperature: f32 = AIR_TEMPERATURE, Trigger, Celsius TEMPERATURES;
        /// The share of a difference in temperature that a neighbour evens out in a step.
        conductivity: f32 = 0.1, Trigger, Ratio 0.0..=0.25;
        /// What happens when it is heated.
        above: Option<Change> = None, Trigger;
        /// What happens when it is cooled.
        below: Option<Change> = None, Trigger;
        /// Makes it a fuel.
        burn: Option<Burn> = None, Trigger;
        /// It puts out fire in what lies under it.
        douses: bool = false, Trigger;
    }
}

record! {
    Change {
        /// Where it changes. It is required.
        temperature: Option<f32> = None, Trigger, Celsius TEMPERATURES;
        /// How many more degrees' worth of heat it must gain or lose there.
        latent_heat: f32 = 0.0, Trigger, Celsius 0.0..=5000.0;
        /// The material that it turns into. Without one, it is gone.
        becomes: String = String::new(), Trigger;
        /// A preset that starts there.
        effect: String = String::new(), Trigger;
    }
}

record! {
    Burn {
        /// It lights above this temperature.
        lights: f32 = 300.0, Trigger, Celsius TEMPERATURES;
        /// It goes out below this one.
        goes_out: f32 = 250.0, Trigger, Celsius TEMPERATURES;
        /// What a burning neighbour heats it by in a step, in the open air.
        spread: f32 = 25.0, Trigger, Celsius 0.0..=1000.0;
        /// How long a particle burns in the open air before it is gone.
        seconds: f32 = 3.0, Trigger, Seconds 0.1..=60.0;
        /// A preset that each burning particle starts now and then.
        effect: String = String::new(), Trigger;
        /// A preset that starts where it is put out.
        doused: String = String::new(), Trigger;
    }
}
