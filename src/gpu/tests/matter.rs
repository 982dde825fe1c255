use super::Studio;
use crate::effect::sprite::Image;
use crate::testing::effect;
use crate::workers::{Config, Simulation};

const BLOB: &str = "burst = 220\ngravity = [0, 0]\n";

/// The greatest change of green over two pixels, across the blob's middle. Light may change slowly there.
fn roughness(picture: &Image) -> u8 {
    (-16..14).map(|x| picture.at(x, 0)[1].abs_diff(picture.at(x + 2, 0)[1])).max().unwrap()
}

#[test]
fn liquids_are_a_surface_with_an_edge_and_sand_is_grains() {
    for mut studio in Studio::both() {
        let [water, goo, sand] =
            ["water", "goo", "sand"].map(|matter| studio.still(&effect(&format!("{BLOB}matter = '{matter}'")), 4));
        let rough = [&water, &goo, &sand].map(roughness);
        assert!(rough[0] < 16 && rough[1] < 16 && rough[2] > 30, "{rough:?}");
        let ([red, _, blue, _], [_, green, goo_blue, _]) = (water.at(0, 0), goo.at(0, 0));
        assert!(blue > 150 && red < 60 && green > 130 && goo_blue < 70 && water.at(55, 0) == [0, 0, 0, 255]);
        assert!((20..45).any(|y| water.at(0, y)[0] > red + 40), "it has no edge");
        water.matches_reference("water");

        let mut red_at_speed = |matter| {
            let fast = effect(&format!("{BLOB}matter = '{matter}'\nspeed = 1200\ndirection = 0\noffset = [-40, 0]"));
            studio.still(&fast, 3).at(0, 0)[0]
        };
        assert!(red_at_speed("water") > red + 80 && red_at_speed("goo").abs_diff(goo.at(0, 0)[0]) < 12);
    }
}

#[test]
fn particles_show_over_matter_and_any_number_of_workers_draw_the_same() {
    for mut studio in Studio::both() {
        let both = effect(&format!(
            "burst = 9\nsprite = 'square'\nblend = 'alpha'\ncolor = '#f00'\n[[emitter]]\n{BLOB}matter = 'water'"
        ));
        let [one, five] =
            [1, 5].map(|threads| studio.render(Simulation::playing(&both, Config::small().threads(threads)).after(9)));
        one.expect(0, 0, [255.0, 0.0, 0.0]);
        assert!(one == five && one.at(12, 0)[2] > 150);
    }
}
