use super::Studio;
use crate::sim::collide::grid::WallGrid;
use crate::sim::command::Command;
use crate::testing::effect;
use crate::workers::{Config, Simulation};
use crate::world::{Surface, Wall};

#[test]
fn a_wall_is_drawn_and_nothing_shows_beyond_it_between_steps() {
    let Some(mut studio) = Studio::new() else { return };
    let wall = Wall {
        points: [[20.0, -900.0], [20.0, 900.0]].map(Into::into).into(),
        surface: Surface { bounce: 1.0, ..Surface::default() },
    };
    let spray =
        effect("rate = 900\nspeed = [300, 2500]\ndirection = 0\nspread = 60\nsize = 3\nstretch = 0.05\ncolor = '#f00'");
    let mut simulation = Simulation::playing(&spray, Config::small());
    simulation.send(Command::Walls(WallGrid::bake(vec![wall]).map(Into::into))).unwrap();
    for lead in [0.0, 0.5, 0.99] {
        studio.picture.lead = lead;
        let picture = studio.shoot(simulation.after(5));
        picture.expect(20, 0, [14.0, 88.0, 82.0]);
        assert!(
            (-9..9).any(|y| picture.at(14, y)[0] > 100)
                && (26..63).all(|x| (-47..47).all(|y| picture.at(x, y)[0] == 0)),
            "lead {lead}"
        );
    }
}
