//! Heat, changes of material, fire and support.

use std::collections::BTreeMap;

use super::bodies::{TANK, pool};
use super::matter_edits::{fill, filled};
use crate::commands::check::{MaterialOutcome, materials_in};
use crate::workers::{Config, Particle, Simulation};

pub(super) fn slab(material: &str, [left, bottom, right, top]: [i32; 4]) -> String {
    fill(material, &format!("{:?}", [[left, bottom], [right, bottom], [right, top], [left, top]]))
}

impl Simulation {
    pub(crate) fn materials(&mut self) -> BTreeMap<String, MaterialOutcome> {
        materials_in(&self.frame().unwrap())
    }

    pub(crate) fn count_of(&mut self, material: &str) -> u64 {
        self.materials().get(material).map_or(0, |found| found.count)
    }

    pub(super) fn burning(&mut self) -> usize {
        self.each(|particle| particle.speck().is_some_and(|speck| speck.condition.is_burning))
            .into_iter()
            .filter(|&burns| burns)
            .count()
    }

    fn height_of(&mut self, material: &str) -> f64 {
        self.materials()[material].mean_position[1]
    }
}

#[test]
fn conduction_evens_heat_out_and_keeps_its_total() {
    // The air takes from one half what it gives to the other.
    let halves = [("hot", 320, -60), ("cold", -270, 0)].map(|(name, temperature, left)| {
        format!("[[material]]\nname = '{name}'\nform = 'solid'\nconductivity = 0.25\ntemperature = {temperature}\n")
            + &slab(name, [left, -150, left + 60, -90])
    });
    let mut simulation = filled(&(halves.concat() + TANK), Config::small());
    let total = |simulation: &mut Simulation| {
        simulation.materials().values().map(|found| found.count as f64 * found.temperature).sum::<f64>()
    };
    let before = total(&mut simulation);
    let exchanged = (320.0 - simulation.after(30).materials()["hot"].temperature) * simulation.count_of("hot") as f64;
    let lost = before - total(&mut simulation);
    assert!(exchanged > 8000.0 && lost.abs() < 0.03 * exchanged, "{lost} of {exchanged}");
    let [hot, cold] = ["hot", "cold"].map(|name| simulation.after(900).materials()[name].temperature);
    assert!(hot - cold < 120.0 && hot > cold, "{hot} {cold}");
}

#[test]
fn lava_sets_to_stone_and_boils_water_and_nothing_is_left_hanging() {
    let mut simulation = filled(&(pool("water") + &slab("lava", [-30, 0, 30, 50])), Config::small());
    let (water, lava) = (simulation.count_of("water"), simulation.count_of("lava"));
    let has_steam = (0..30).any(|_| simulation.after(10).counts().live > simulation.counts().matter);
    assert!(has_steam && simulation.after(900).count_of("lava") == 0 && simulation.count_of("stone") == lava);
    assert!(
        simulation.count_of("water") < water - 20 && simulation.height_of("stone") < -115.0,
        "{:?}",
        simulation.materials()
    );
}

#[test]
fn ice_melts_and_water_freezes_and_neither_loses_a_particle() {
    let mut warm =
        filled(&format!("{}temperature = 90\n{}", pool("water"), slab("ice", [-20, -20, 20, 10])), Config::small());
    let all = warm.counts().matter;
    assert!(warm.count_of("ice") > 50 && warm.after(600).count_of("water") == all, "{:?}", warm.materials());

    let tables = format!(
        "{TANK}{}temperature = -250\n{}",
        slab("stone", [-150, -150, 150, -110]),
        slab("water", [-150, -110, 150, -95])
    );
    let mut cold = filled(&tables, Config::small());
    let water = cold.count_of("water");
    assert!(
        cold.after(600).count_of("ice") > water / 3 && cold.count_of("ice") + cold.count_of("water") == water,
        "{:?}",
        cold.materials()
    );
}

#[test]
fn oil_rises_through_water_and_burns_on_it() {
    let mut simulation = filled(&(slab("oil", [-150, -150, 150, -130]) + &pool("water")), Config::small());
    let is_on_top = |particle: Particle<'_>| particle.emitter() == "oil" && particle.place().y > -55.0;
    let risen = simulation.after(900).each(is_on_top).into_iter().filter(|&is| is).count() as u64;
    assert!(risen > simulation.count_of("oil") * 2 / 3, "{risen}");

    let slick = format!(
        "{}{}temperature = 500\n{}",
        pool("water"),
        slab("oil", [-150, -30, -130, -14]),
        slab("oil", [-150, -30, 150, -14])
    );
    let mut simulation = filled(&slick, Config::small());
    let oil = simulation.count_of("oil");
    assert!(simulation.after(900).count_of("oil") < oil / 4, "{:?}", simulation.materials());
}

#[test]
fn fire_runs_along_wood_and_water_puts_it_out() {
    let beam = format!(
        "{TANK}{}temperature = 600\n{}",
        slab("wood", [-150, -150, -130, -134]),
        slab("wood", [-150, -150, 150, -134])
    );
    let mut simulation = filled(&beam, Config::small());
    let front = |simulation: &mut Simulation| {
        let burning = simulation
            .each(|particle| particle.speck().filter(|speck| speck.condition.is_burning).map(|_| particle.place().x));
        burning.into_iter().flatten().fold(f32::MIN, f32::max)
    };
    let speed = -(front(simulation.after(60)) - front(simulation.after(240))) / 4.0;
    assert!((8.0..40.0).contains(&speed), "{speed} px/s");

    let mut doused = filled(&(beam + &slab("water", [-150, 300, 150, 360])), Config::small());
    assert!(doused.after(45).burning() > 10 && doused.after(150).burning() == 0);
}

#[test]
fn what_is_joined_to_a_wall_stays_and_what_is_cut_off_falls() {
    let shelf = slab("stone", [-150, 100, -30, 120]);
    let mut simulation = filled(&format!("{TANK}{shelf}{}", slab("wood", [20, 100, 100, 120])), Config::small());
    let before = simulation.height_of("stone");
    assert!(simulation.after(120).height_of("stone") == before && simulation.height_of("wood") < -130.0);

    let melting = format!("{TANK}{}temperature = 200\n{shelf}", slab("ice", [-150, 96, -125, 124]));
    assert!(filled(&melting, Config::small()).after(120).height_of("stone") < -120.0);
}

#[test]
fn a_worlds_own_material_changes_as_its_keys_say() {
    let wax =
        "[[material]]\nname = 'wax'\nlike = 'stone'\ncolor = '#eed'\nabove = { temperature = 60, becomes = 'oil' }\n";
    let at = |temperature| {
        let tables = format!("{TANK}{wax}{}temperature = {temperature}", slab("wax", [-40, -150, 40, -110]));
        filled(&tables, Config::small()).after(2).materials().into_keys().collect::<Vec<_>>()
    };
    assert_eq!((at(55), at(65)), (vec!["wax".to_owned()], vec!["oil".to_owned()]));
}

#[test]
fn heat_alone_leaves_the_motion_of_one_liquid_as_it_was() {
    let places = |keys: &str| {
        filled(&format!("{TANK}{}{keys}", slab("water", [-150, -150, 0, 0])), Config::small()).after(60).places()
    };
    assert_eq!(places(""), places("temperature = 60"));
}
