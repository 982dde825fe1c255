//! Every public item, used as a game would use it. A change that needs an edit here breaks somebody's program.

use std::error::Error;
use std::fmt::Debug;
use std::hash::Hash;
use std::path::Path;

use sparkbox::{
    Aim, Atlas, Batch, Config, DrawList, Effect, EffectId, Event, EventKind, Frame, Handle, LoadError, Particle, Play,
    RibbonSegment, Runtime, RuntimeError, SimError, Simulation, State, Vertex, View,
};

const DOT: &str = "name = 'dot'\n[[emitter]]\nname = 'up'\nburst = 1\nspeed = 60\nlife = 9\nsize = 7\ncolor = '#f00'\n";

fn near<const N: usize>(found: [f32; N], wanted: [f32; N]) -> bool {
    found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-3)
}

const _: () = {
    const fn is_data<T: Clone + Debug + Default + Send + Sync + 'static>() {}
    const fn is_key<T: Copy + Debug + Ord + Hash + Send + Sync + 'static>() {}
    const fn is_error<T: Error + Send + Sync + 'static>() {}
    const fn is_view<T: Copy>() {}
    const fn is_movable<T: Send + 'static>() {}
    is_data::<Effect>();
    is_data::<Config>();
    is_data::<Aim>();
    is_key::<EffectId>();
    is_error::<LoadError>();
    is_error::<SimError>();
    is_view::<Batch<'_>>();
    is_view::<Particle<'_>>();
    is_view::<RibbonSegment<'_>>();
    is_movable::<Simulation>();
    is_movable::<Runtime>();
    is_movable::<State>();
    is_movable::<DrawList>();
    is_data::<View>();
    is_data::<Vertex>();
    is_key::<Handle>();
    is_error::<RuntimeError>();
    is_view::<Play>();
};

#[test]
fn an_effect_is_loaded_run_and_read() -> Result<(), Box<dyn Error>> {
    let effect = Effect::from_toml(DOT)?;
    assert!(effect.name() == "dot" && effect.warnings().is_empty() && Some(&effect) != Effect::preset("fire").as_ref());
    let mut simulation = Simulation::new(Config::default().threads(2usize).capacity(100usize).seed(5u64))?;
    let dot = simulation.add(&effect)?;
    simulation.spawn(dot, [1.0, 2.0, 3.0])?;
    simulation.advance(30u64)?;
    {
        let frame: Frame<'_> = simulation.frame()?;
        assert_eq!((frame.step(), frame.live(), frame.batches().len()), (30u64, 1usize, 2));
        let batch = frame.batches().find(|batch| !batch.is_empty()).unwrap();
        let particle = batch.particles().next().unwrap();
        assert_eq!((batch.len(), particle.effect(), particle.emitter()), (1usize, dot, "up"));
        assert!(near(particle.position(), [1.0, 32.0, 3.0]) && near(particle.velocity(), [0.0, 60.0, 0.0]));
        assert!(near([particle.age(), particle.size()], [0.5, 7.0]) && near(particle.color(), [1.0, 0.0, 0.0, 1.0]));
        assert_eq!(batch.positions().map(|column| column[0]), particle.position());
        assert_eq!(batch.velocities().map(|column| column[0]), particle.velocity());
    }
    simulation.clear()?;
    simulation.advance(1)?;
    assert_eq!(simulation.frame()?.live(), 0);
    Ok(simulation.play()?)
}

#[test]
fn errors_can_be_told_apart() {
    let missing: LoadError = Effect::load("no such.toml").unwrap_err().clone();
    assert_eq!((missing.path(), missing.line()), (Path::new("no such.toml"), None));
    assert_eq!(Effect::from_toml("[[emitter]]\nbrust = 1").unwrap_err().line(), Some(2usize));
    let cause = |error| match error {
        SimError::Threads => "threads",
        SimError::Capacity | SimError::Memory { capacity: 0usize.., megabytes: 0u64.., .. } => "room",
        SimError::Position | SimError::Aim | SimError::NoTarget => "place",
        SimError::Spawn(std::io::Error { .. }) | SimError::WorkerFailed => "system",
        SimError::TooManyEffects | SimError::Busy => "full",
        _ => "new",
    };
    let refusal = |config| Simulation::new(config).err().map(cause);
    assert_eq!(refusal(Config::default().threads(0)), Some("threads"));
    assert_eq!(refusal(Config::default().capacity(0)), Some("room"));
    let mut simulation = Simulation::new(Config::default().threads(1).capacity(9)).unwrap();
    let dot = simulation.add(&Effect::from_toml(DOT).unwrap()).unwrap();
    assert_eq!(simulation.spawn(dot, [f32::NAN; 3]).map_err(cause), Err("place"));
}

#[test]
fn an_effect_is_aimed_and_its_trail_is_read() -> Result<(), Box<dyn Error>> {
    let mut simulation = Simulation::new(Config::default().threads(1).capacity(100))?;
    let dot = simulation.add(&Effect::from_toml(&format!("{DOT}trail = {{ life = 1 }}"))?)?;
    simulation.spawn_aimed(dot, [0.0; 3], Aim::default().angle(90.0).scale(2.0).target([9.0; 3]))?;
    simulation.advance(30)?;
    let frame = simulation.frame()?;
    let segments: Vec<_> = frame.batches().flat_map(Batch::segments).collect();
    let newest = segments.last().unwrap();
    assert_eq!((frame.segments(), newest.effect(), newest.emitter()), (segments.len(), dot, "up"));
    assert!(near(newest.ends()[0], [-60.0, 0.0, 0.0]) && near(newest.ends()[1], [-58.0, 0.0, 0.0]));
    assert!(near([newest.widths()[0]], [20.0]) && near(newest.colors()[0], [1.0, 0.0, 0.0, 1.0]));
    Ok(())
}

#[test]
fn a_game_plays_draws_and_rolls_back() -> Result<(), Box<dyn Error>> {
    let mut runtime = Runtime::new(100usize)?;
    let effect = Effect::from_bytes(DOT.as_bytes(), |_image: &str| None::<Vec<u8>>)?;
    let dot: EffectId = runtime.add(&effect)?;
    runtime.reload(dot, &effect)?;
    runtime.set_walls(&[[[-9.0, -50.0], [9.0, -50.0]]], 8.0)?;
    let play = Play::at([1.0, 2.0, 0.0]).seed(7u64).hue(0.0).aim(Aim::default()).layer(3u32).floor(-9.0).attached();
    let start: Handle = runtime.play(dot, play)?;
    runtime.turn_to(start, 0.0);
    runtime.set_target(start, [0.0; 3]);
    runtime.update(0.25f32);
    runtime.move_to(start, [11.0, 2.0, 0.0]);
    runtime.stop(start);
    runtime.update(0.25f64);

    let view = View::default().look_at([1.0, 2.0]).zoom(2.0).screen([200.0, 200.0]).y_down();
    let mut list = DrawList::default();
    runtime.draw(&view.perspective(1400.0).pixel_size(1.0).layers(1u32 << 3), &mut list);
    let &[Vertex { position, uv, color }, _, _, _] = list.vertices() else { panic!("one quad") };
    assert!(near(position, [113.0, 33.0]) && uv < [1.0; 2] && color == [255u8, 0, 0, 0]);
    let atlas: &Atlas = runtime.atlas();
    assert!(atlas.pixels().len() == (4u32 * atlas.width() * atlas.height()) as usize && atlas.revision() > 0u32);

    let mut state = State::default();
    let hash: u64 = runtime.hash();
    runtime.save(&mut state);
    runtime.kill(start);
    runtime.update(1.0 / 60.0);
    let &[event]: &[Event] = runtime.events() else { panic!("one event") };
    assert_eq!((event.handle(), event.kind(), event.position()), (start, EventKind::Ended, [11.0, 2.0, 0.0]));
    assert!(![EventKind::Arrived, EventKind::Impact].contains(&event.kind()));
    runtime.restore(&state)?;
    assert_eq!((runtime.is_alive(start), runtime.live(), runtime.hash()), (true, 1usize, hash));

    let cause = |error| match error {
        RuntimeError::Capacity | RuntimeError::Memory | RuntimeError::AtlasFull => "room",
        RuntimeError::TooManyEffects | RuntimeError::TooManyStarts => "full",
        RuntimeError::ForeignEffect | RuntimeError::ForeignState => "foreign",
        RuntimeError::NotFinite | RuntimeError::Aim | RuntimeError::Layer | RuntimeError::NoTarget => "option",
        RuntimeError::Walls(String { .. }) => "walls",
        _ => "new",
    };
    assert_eq!(runtime.restore(&State::default()).map_err(cause), Err("foreign"));
    Ok(())
}
