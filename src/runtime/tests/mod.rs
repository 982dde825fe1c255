//! The runtime, used as a game uses it.

mod drawing;
mod jobs;
mod loading;
mod rollback;
mod stock_shader;

use glam::Vec2;

use super::{DrawList, EventKind, Handle, Play, Runtime, View};
use crate::draw::mesh::Vertex;
use crate::effect::Effect;
use crate::sim::EffectId;
use crate::testing::effect;

const ORIGIN: Play = Play::at([0.0; 3]);
const FRAME: f64 = 1.0 / 60.0;
/// One square that stays for nine seconds.
const DOT: &str = "burst = 1\nlife = 9\nspeed = 0\nsize = 10\nblend = 'alpha'\nsprite = 'square'\n";

fn preset(name: &str) -> Effect {
    Effect::preset(name).unwrap()
}

fn with(keys: &str) -> (Runtime, EffectId) {
    let mut runtime = Runtime::new(10_000).unwrap();
    let id = runtime.add(&effect(keys)).unwrap();
    (runtime, id)
}

impl Runtime {
    fn vertices(&self, view: View) -> Vec<Vertex> {
        let mut list = DrawList::default();
        self.draw(&view, &mut list);
        list.vertices().to_vec()
    }

    fn centres_in(&self, view: View) -> Vec<Vec2> {
        let centre = |quad: &[Vertex]| Vec2::from(quad[0].position).midpoint(quad[2].position.into());
        self.vertices(view).chunks(4).map(centre).collect()
    }

    fn centres(&self) -> Vec<Vec2> {
        self.centres_in(View::default())
    }

    fn places_of(&self, handle: Handle, kind: EventKind) -> Vec<Vec2> {
        let events = self.events().iter().filter(|event| (event.handle(), event.kind()) == (handle, kind));
        events.map(|event| Vec2::from_slice(&event.position())).collect()
    }
}

#[track_caller]
fn assert_near(found: &[Vec2], wanted: &[[f32; 2]]) {
    let is_near = |(found, wanted): (&Vec2, &[f32; 2])| found.distance((*wanted).into()) < 0.01;
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(is_near), "{found:?} is not {wanted:?}");
}
