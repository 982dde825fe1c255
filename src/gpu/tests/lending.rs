//! Lent memory, while everything around it changes or fails.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use glam::UVec2;

use super::{PAINTERS, SIZE, Studio};
use crate::commands::headless::FrameReceiver;
use crate::draw::Drawing;
use crate::gpu::device::GpuError;
use crate::gpu::offscreen::FORMAT;
use crate::gpu::{DrawnBy, Painters, Renderer};
use crate::sim::tests::everything;
use crate::testing::{Ledger, as_discrete, eventually, gpu};
use crate::workers::{Config, Pace, SimError, Simulation};

const DRAWINGS: [Drawing; 2] = [Drawing::Sprites, Drawing::Points];
const WAYS: [(DrawnBy, Drawing); 4] = [
    (DrawnBy::Gpu, Drawing::Sprites),
    (DrawnBy::Gpu, Drawing::Points),
    (DrawnBy::Workers, Drawing::Sprites),
    (DrawnBy::Workers, Drawing::Points),
];

impl Studio {
    /// One turn of a window's loop. Returns whether it had a new picture.
    fn run_frame(&mut self, simulation: &mut Simulation) -> Result<bool, SimError> {
        self.renderer.prepare(simulation, &self.picture).unwrap();
        let is_new = self.renderer.take(&mut simulation.frame()?);
        self.renderer.draw(&self.target.view, &self.picture, None);
        Ok(is_new)
    }
}

#[test]
fn sizes_worker_counts_and_ways_of_drawing_change_under_running_workers() {
    let Some(gpu) = gpu() else { return };
    // Each change of the drawing is then a change of the painter too.
    let painters = Painters { sprites: DrawnBy::Gpu, points: DrawnBy::Workers };
    let new_studio = |size| Studio {
        renderer: Renderer::new(&gpu, Config::small().capacity, FORMAT, painters).unwrap(),
        ..Studio::of_points(&gpu, DrawnBy::Workers, size)
    };
    let mut studio = new_studio(SIZE);
    let mut simulation = Simulation::playing(&everything(), Config::small());
    let mut random = fastrand::Rng::with_seed(1);
    simulation.set_pace(Pace::Lockstep(u64::MAX)).unwrap();
    let mut pictures = 0;
    while pictures < 200 {
        match random.u8(..12) {
            0 => studio.resize(UVec2::new(random.u32(1..900), random.u32(1..300))),
            1 => simulation.set_threads(random.usize(1..9)).unwrap(),
            2 => {
                (studio.picture.drawing, studio.picture.look.bloom) =
                    (DRAWINGS[random.usize(..2)], random.u8(..2).into())
            }
            _ => {}
        }
        pictures += u32::from(studio.run_frame(&mut simulation).unwrap());
        simulation.wait();
    }
    let steps = simulation.after(0).frame().unwrap().step();
    for drawing in DRAWINGS {
        let mut fresh = new_studio(studio.picture.viewport.size);
        studio.picture.drawing = drawing;
        fresh.picture = studio.picture;
        assert!(studio.render(&mut simulation) == fresh.still(&everything(), steps));
    }
}

#[test]
fn a_panic_frees_the_workers_at_the_barrier_and_the_last_picture_stays() {
    let Some(gpu) = gpu() else { return };
    for (painter, drawing) in WAYS {
        let mut studio = Studio::of_points(&gpu, painter, SIZE);
        studio.picture.drawing = drawing;
        let config = Config::small().threads(4).probed(|worker, step| assert_ne!((worker, step), (3, 31)));
        let mut simulation = Simulation::playing(&everything(), config);
        let before = studio.render(simulation.after(30));
        simulation.play().unwrap();
        eventually(|| studio.run_frame(&mut simulation).is_err());
        drop(simulation);
        studio.renderer.draw(&studio.target.view, &studio.picture, None);
        assert!(studio.target.read(&gpu).unwrap() == before && before.total() > 1.0);
    }
}

#[test]
fn lent_memory_outlives_its_device_and_its_renderer() {
    for (painter, drawing) in WAYS {
        let Some(gpu) = gpu() else { return };
        let mut studio = Studio::of_points(&gpu, painter, UVec2::splat(2048));
        studio.picture.drawing = drawing;
        let (gate, has_come) = (Arc::new(Mutex::new(())), Arc::new(AtomicBool::new(false)));
        let (closed, waiting, come) = (gate.lock().unwrap(), gate.clone(), has_come.clone());
        let config = Config::small().probed(move |_, step| {
            if step == 31 {
                come.store(true, SeqCst);
                drop(waiting.lock());
            }
        });
        let mut simulation = Simulation::playing(&everything(), config);
        (0..3).for_each(|_| studio.renderer.take_present(simulation.after(10), &studio.picture).unwrap());
        simulation.step_once().unwrap();
        eventually(|| has_come.load(SeqCst));

        gpu.device.destroy();
        assert!(matches!(gpu.wait(None), Err(GpuError::Lost(_))));
        drop((studio, gpu, closed));
        for _ in 0..4 {
            let mut frame = simulation.after(1).frame().unwrap();
            assert_ne!(frame.lent().drawn, Default::default(), "the workers go on writing");
        }
    }
}

#[test]
fn a_discrete_gpu_which_copies_its_loans_draws_what_one_that_reads_them_in_place_does() {
    let Some(gpu) = gpu() else { return };
    let frame_spec = |studio: &mut Studio| [40, 5, 90].map(|steps| studio.still(&everything(), steps));
    let in_place = PAINTERS.map(|painter| frame_spec(&mut Studio::on(&gpu, painter)));
    let discrete = as_discrete(gpu);
    assert!(PAINTERS.map(|painter| frame_spec(&mut Studio::on(&discrete, painter))) == in_place);
}

#[test]
fn workers_that_draw_allocate_nothing() {
    let Some(gpu) = gpu() else { return };
    for (painter, drawing) in WAYS {
        let ledger = &*Box::leak(Box::<Ledger>::default());
        let mut studio = Studio::of_points(&gpu, painter, SIZE);
        (studio.picture.drawing, studio.picture.look.bloom) = (drawing, 1.0);
        let config = Config::small().threads(3).counted_by(ledger);
        let mut simulation = Simulation::playing(&everything(), config);
        studio.render(simulation.after(2));
        let before = ledger.calls();
        for _ in 0..100 {
            studio.picture.camera.yaw += 0.01;
            studio.renderer.take_present(simulation.after(1), &studio.picture).unwrap();
        }
        assert_eq!(ledger.calls() - before, 0);
    }
}

#[test]
fn the_gpu_times_its_frames_where_it_has_timestamps() {
    let Some(mut studio) = Studio::of_the_gpu() else { return };
    let has_timestamps = studio.renderer.gpu.features.contains(wgpu::Features::TIMESTAMP_QUERY);
    studio.renderer = studio.renderer.timed();
    for _ in 0..3 {
        let started = std::time::Instant::now();
        studio.still(&everything(), 40);
        let time = studio.renderer.take_gpu_time();
        assert!(time.is_some() == has_timestamps && time.is_none_or(|time| time < started.elapsed()), "{time:?}");
    }
}
