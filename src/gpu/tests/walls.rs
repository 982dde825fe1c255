use super::Studio;
use crate::format::worlds::read;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::Command;
use crate::sim::tests::worlds::start;
use crate::testing::effect;
use crate::workers::{Config, Simulation};
use crate::world::{Surface, Wall};

#[test]
fn a_wall_is_drawn_and_nothing_shows_beyond_it_between_steps() {
    for mut studio in Studio::both() {
        let wall = Wall {
            mounting: Default::default(),
            points: [[20.0, -900.0], [20.0, 900.0]].map(Into::into).into(),
            surface: Surface { bounce: 1.0, ..Surface::default() },
        };
        let spray = effect(
            "rate = 900\nspeed = [300, 2500]\ndirection = 0\nspread = 60\nsize = 3\nstretch = 0.05\ncolor = '#f00'",
        );
        let mut simulation = Simulation::playing(&spray, Config::small());
        simulation.send(Command::Walls(WallGrid::bake(vec![wall]).map(Into::into))).unwrap();
        for lead in [0.0, 0.5, 0.99] {
            studio.picture.lead = lead;
            let picture = studio.render(simulation.after(5));
            picture.expect(20, 0, [14.0, 88.0, 82.0]);
            assert!(
                (-9..9).any(|y| picture.at(14, y)[0] > 100)
                    && (26..63).all(|x| (-47..47).all(|y| picture.at(x, y)[0] == 0)),
                "lead {lead}"
            );
        }
    }
}

#[test]
fn each_sort_of_wall_has_its_colours_and_joints_merge() {
    for mut studio in Studio::both() {
        let wall = |points: &[[f32; 2]], surface| Wall {
            mounting: Default::default(),
            points: points.iter().copied().map(Into::into).collect(),
            surface,
        };
        let walls = vec![
            wall(
                &[[-50.0, 30.0], [-40.0, -30.0], [-5.0, -35.0], [0.0, 10.0]],
                Surface { bounce: 0.0, ..Surface::default() },
            ),
            wall(&[[-20.0, 35.0], [50.0, -10.0]], Surface { bounce: 1.0, ..Surface::default() }),
            wall(&[[15.0, -30.0], [55.0, -30.0]], Surface { absorb: true, ..Surface::default() }),
        ];
        let mut simulation = Simulation::new(Config::small()).unwrap();
        simulation.send(Command::Walls(WallGrid::bake(walls).map(Into::into))).unwrap();
        let picture = studio.render(simulation.after(1));
        picture.expect(-40, -29, [52.0, 57.0, 72.0]);
        picture.expect(30, -30, [10.0, 2.0, 16.0]);
        picture.matches_reference("walls");
    }
}

#[test]
fn a_solid_body_is_filled_and_is_drawn_where_it_will_be_between_steps() {
    const STEEL: [f32; 3] = [112.0, 122.0, 144.0];
    let wedge = "[[wall]]\npoints = [[-40, -25], [0, -20], [-25, 35], [-40, -25]]\nthickness = 2\nmotion = 'free'\n\
                 density = 3\nvelocity = [1200, 0]";
    let world = read(wedge, None, None).unwrap();
    let pictures = Studio::both().map(|mut studio| {
        let mut simulation = start(world.clone(), Config::small());
        // It moves 20 px in a step.
        let at_step = studio.render(simulation.after(1));
        at_step.expect(-5, -5, STEEL);
        at_step.expect(18, -10, [0.0; 3]);
        studio.picture.lead = 0.75;
        let between_steps = studio.render(simulation.after(1));
        between_steps.expect(48, -17, STEEL);
        between_steps.expect(12, -10, [0.0; 3]);
        between_steps
    });
    let pictures: Vec<_> = pictures.collect();
    assert!(pictures.iter().all(|picture| picture.resembles(&pictures[0])));
}
