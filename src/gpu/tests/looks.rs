//! What the keys of an effect look like.

use super::{Studio, textured};
use crate::effect::BlendSpace;
use crate::effect::color::Rgba;
use crate::effect::color::unpremultiply;
use crate::effect::sprite::{Builtin, Image};
use crate::testing::effect;
use crate::workers::{Config, Simulation};

const SQUARE: &str = "burst = 1\nlife = 9\nsprite = 'square'\nsize = 40";

#[test]
fn blending_adds_or_covers_in_either_space() {
    for mut studio in Studio::both() {
        let layers = effect(&format!(
            "{SQUARE}\ncolor = '#800000'\naspect = 2\n[[emitter]]\n{SQUARE}\ncolor = '#808000'\noffset = [-30, 0]\n\
         [[emitter]]\n{SQUARE}\ncolor = '#0000ff80'\nblend = 'alpha'\noffset = [30, 0]"
        ));
        let light = studio.still(&layers, 1);
        light.expect(0, 0, [128.0, 0.0, 0.0]);
        light.expect(-15, 0, [176.0, 128.0, 0.0]);
        light.expect(15, 0, [92.0, 0.0, 188.0]);
        light.matches_reference("blending");
        studio.picture.look.space = BlendSpace::Display;
        let display = studio.still(&layers, 1);
        display.expect(-15, 0, [255.0, 128.0, 0.0]);
        display.expect(15, 0, [64.0, 0.0, 128.0]);
    }
}

#[test]
fn one_texel_gives_the_light_of_each_blend_pair() {
    for mut studio in Studio::both() {
        (studio.picture.look.space, studio.picture.look.background) = (BlendSpace::Display, Rgba([60, 60, 60, 255]));
        let (t, ta, c, ca) = (0.8, 0.6, 0.5, 0.4);
        for (source, destination, light, kept) in [
            (770, 1, t * c * ta * ta * ca, 1.0),
            (770, 772, t * c * ta * ta * ca, 1.0),
            (770, 771, t * c * ta * ta * ca, 1.0 - ta * ca),
            (1, 771, t * c * ta * ca, 1.0 - ta * ca),
            (1, 1, t * c * ta, 1.0),
            (772, 1, t * c * ta, 1.0),
            (1, 772, t * c * ta, 1.0),
            (772, 771, t * c * ta, 1.0 - ta * ca),
        ] {
            let texel = Image::new(1, 1, vec![[204, 204, 204, 153]]);
            let effect = crate::format::tests::one_sprite(source, destination, c, ca, &texel);
            studio.still(&effect, 70).expect(0, 0, [255.0 * light + 60.0 * kept; 3]);
        }
    }
}

#[test]
fn red_to_green_is_not_muddy() {
    for mut studio in Studio::both() {
        let band = |space, y| {
            format!(
                "rate = 60\nspeed = 120\ndirection = 0\nsprite = 'square'\nblend = 'alpha'\nsize = 2\naspect = 12\ncolor = ['#f00', '#0f0']\ncolor_space = '{space}'\noffset = [-60, {y}]"
            )
        };
        let bands = effect(&[band("oklab", 30), band("srgb", 0), band("linear", -30)].join("\n[[emitter]]\n"));
        let picture = studio.still(&bands, 120);
        // The particle there is 30 steps old. Oklab's midpoint is #d0a800.
        picture.expect(-2, 30, [208.0, 168.0, 0.0]);
        picture.expect(-2, 0, [128.0, 128.0, 0.0]);
        picture.expect(-2, -30, [188.0, 188.0, 0.0]);
        picture.matches_reference("gradients");
    }
}

#[test]
fn the_picture_and_the_library_agree_on_a_particle() {
    for mut studio in Studio::both() {
        studio.picture.look.space = BlendSpace::Display;
        let keys = "burst = 1\nlife = 0.02\ncolor = '#ffe0c0'\non_death = { emit = 'b', inherit_color = true }\n[[emitter]]\nname = 'b'\nburst = 1\n\
                sprite = 'square'\nsize = [20, 60]\nend_size = [9, 40]\nsize_curve = [0.5, 1.3]\ncolor = ['#fff', '#8cf']\n\
                palette = ['#fcc', '#cfc', '#ccf']\nstart_color = [[0.5, 1], [0.6, 2], 1]\nend_color = [1, [0.5, 1], [0.5, 1], [0.7, 1]]";
        for seed in 0..8 {
            let mut simulation = Simulation::playing(&effect(keys), Config::small().seed(seed));
            let (size, [r, g, b, a]) = simulation.after(35).each(|particle| (particle.size(), particle.color()))[0];
            let picture = studio.render(&mut simulation);
            picture.expect(0, 0, [r, g, b].map(|channel| 255.0 * channel * a));
            assert!((picture.total() / (size * size * g * a) - 1.0).abs() < 0.02);
        }
    }
}

#[test]
fn flipbooks_play_in_reading_order_and_never_bleed() {
    for mut studio in Studio::both() {
        let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [0, 255, 255], [255, 0, 255]];
        let pixel = |index: usize| {
            let [r, g, b] = colors[index % 150 / 50 + index / (150 * 50) * 3];
            [r, g, b, 255]
        };
        let book = Image::new(150, 100, (0..150 * 100).map(pixel).collect());
        let emitter = |rest: &str| format!("burst = 1\nsprite = 'book.png'\nflipbook = {{ columns = 3, rows = 2{rest}");
        for size in [60.0, 7.3, 1.5] {
            let mut simulation =
                Simulation::playing(&textured(&emitter(&format!(" }}\nsize = {size}")), &book), Config::small());
            for (frame, color) in colors.into_iter().enumerate() {
                let picture = studio.render(simulation.after(if frame == 0 { 5 } else { 10 }));
                let lit = [0, 1, 2].map(|channel| picture.pixels.iter().any(|pixel| pixel[channel] > 0));
                assert_eq!(lit, color.map(|channel| channel > 0), "frame {frame} at size {size}");
            }
        }
        let looping = emitter(
            ", frames = 5, fps = 12 }\nrate = 12\nspeed = 130\ndirection = 0\nsize = 10\naspect = 5\noffset = [-58, 0]",
        );
        let picture = studio.still(&textured(&looping, &book), 51);
        picture.expect(-2, 0, [255.0, 0.0, 0.0]);
        picture.matches_reference("flipbook");
    }
}

#[test]
fn an_image_is_upright_keeps_its_shape_and_turns_anticlockwise() {
    for mut studio in Studio::both() {
        let pixel = |index| if index % 32 < 16 && index / 32 < 8 { [255, 0, 0, 255] } else { [0, 0, 255, 255] };
        let flag = Image::new(32, 16, (0..32 * 16).map(pixel).collect());
        let upright = studio.still(&textured("burst = 1\nsprite = 'a.png'\nsize = 64", &flag), 1);
        upright.expect(-20, 10, [255.0, 0.0, 0.0]);
        upright.expect(-20, -10, [0.0, 0.0, 255.0]);
        upright.expect(-20, 18, [0.0; 3]);
        for turn in ["angle = 90", "spin = 180", "end_angle = 180", "face_launch = true"] {
            studio.still(&textured(&format!("burst = 1\nsprite = 'a.png'\nsize = 64\n{turn}"), &flag), 30).expect(
                -10,
                -20,
                [255.0, 0.0, 0.0],
            );
        }
    }
}

#[test]
fn stretch_trails_behind_but_not_past_the_birthplace() {
    for mut studio in Studio::both() {
        let streak = effect("burst = 1\nsprite = 'square'\nspeed = 120\ndirection = 0\nstretch = 0.25");
        let span = |picture: Image| {
            let lit: Vec<_> = (-63..63).filter(|&x| picture.at(x, 0)[0] > 200).collect();
            (lit[0], lit[lit.len() - 1])
        };
        assert_eq!((span(studio.still(&streak, 25)), span(studio.still(&streak, 5))), ((19, 51), (-1, 11)));
        studio
            .still(&effect("burst = 24\nspeed = [60, 150]\nspread = 360\nstretch = 0.15\nsize = 5"), 18)
            .matches_reference("stretch");
    }
}

#[test]
fn the_built_in_sprites_and_bloom_look_as_they_did() {
    for mut studio in Studio::both() {
        let placed = |(index, name): (i32, &&str)| {
            format!(
                "burst = 1\nsprite = '{name}'\nsize = 28\noffset = [{}, {}]",
                index % 3 * 40 - 40,
                31 - index / 3 * 31
            )
        };
        studio
            .still(&effect(&(0..).zip(Builtin::NAMES).map(placed).collect::<Vec<_>>().join("\n[[emitter]]\n")), 1)
            .matches_reference("sprites");

        let bright = effect("burst = 1\nsprite = 'disc'\nsize = 12\ncolor = '#ff6020'\nbrightness = 40");
        assert_eq!(studio.still(&bright, 1).at(20, 0), [0, 0, 0, 255]);
        (studio.picture.look.bloom, studio.picture.look.tone_map) = (1.0, true);
        let glowing = studio.still(&bright, 1);
        assert!(glowing.at(20, 0)[0] > 40 && glowing.at(0, 0)[2] > 230);
        glowing.matches_reference("bloom");
    }
}

#[test]
fn a_tiny_particle_fades_by_its_area_and_does_not_shimmer() {
    for mut studio in Studio::both() {
        studio.picture.look.space = BlendSpace::Display;
        for size in [0.5, 0.8, 1.3, 2.5] {
            let keys = format!("burst = 1\nsprite = 'square'\nsize = {size}\nspeed = 11\ndirection = 30");
            let mut simulation = Simulation::playing(&effect(&keys), Config::small());
            for _ in 0..8 {
                let total = studio.render(simulation.after(1)).total();
                assert!((total / (size * size) - 1.0).abs() < 0.04, "{total} at size {size}");
            }
        }
    }
}

#[test]
fn transparent_pictures_composite_as_direct_ones_look() {
    for mut studio in Studio::both() {
        let smoke =
            "burst = 40\nspeed = [0, 60]\nspread = 360\nsize = 40\nsprite = 'dot'\nblend = 'alpha'\nopacity = 0.3";
        let fire = effect(&format!(
            "{smoke}\ncolor = '#456'\n[[emitter]]\nburst = 30\nspeed = [0, 50]\nspread = 360\nsize = 20\ncolor = '#f62'"
        ));
        (studio.picture.look.space, studio.picture.is_transparent) = (BlendSpace::Display, true);
        let premultiplied = studio.still(&fire, 30);
        let straightened = |image: &Image| {
            Image::new(image.width, image.height, image.pixels.iter().copied().map(unpremultiply).collect())
        };
        let straight = straightened(&premultiplied);
        studio.picture.is_transparent = false;
        for ground in [0, 128, 255] {
            studio.picture.look.background = Rgba([ground, ground, ground, 255]);
            for ((direct, layer), straight) in
                studio.still(&fire, 30).pixels.iter().zip(&premultiplied.pixels).zip(&straight.pixels)
            {
                let [direct, layer, straight] = [direct, layer, straight].map(|pixel| pixel.map(f32::from));
                for c in 0..3 {
                    assert!(
                        ((layer[c] + f32::from(ground) * (1.0 - layer[3] / 255.0)).min(255.0) - direct[c]).abs() <= 2.0
                    );
                    assert!(ground > 0 || (straight[c] * straight[3] / 255.0 - direct[c]).abs() <= 2.0);
                }
            }
        }

        // Tone mapping makes white a little grey, as it does in the window.
        (studio.picture.look, studio.picture.is_transparent) =
            (crate::effect::Look { tone_map: false, ..Default::default() }, true);
        let white = straightened(&studio.still(&effect(smoke), 30));
        let over_white =
            |pixel: &[u8; 4]| 255.0 - f32::from(255 - *pixel[..3].iter().min().unwrap()) * f32::from(pixel[3]) / 255.0;
        assert!(white.pixels.iter().all(|pixel| over_white(pixel) >= 254.0) && white.at(0, 0)[3] > 128);
    }
}

#[test]
fn every_frame_of_a_flipbook_gets_its_share_of_the_steps() {
    for mut studio in Studio::both() {
        let book = Image::new(7, 7, (1..=49).map(|frame| [5 * frame, 0, 0, 255]).collect());
        for (life, drawn) in [(49, 48), (50, 49), (98, 97)] {
            let keys = "burst = 1\nsize = 20\nblend = 'alpha'\nsprite = 'b.png'\nflipbook = { columns = 7, rows = 7 }";
            let effect = textured(&format!("{keys}\nlife = {}", life as f32 / 60.0), &book);
            let (mut simulation, mut shares) = (Simulation::playing(&effect, Config::small()), [0; 49]);
            (0..drawn)
                .for_each(|_| shares[(usize::from(studio.render(simulation.after(1)).at(0, 0)[0]) + 2) / 5 - 1] += 1);
            assert!(
                shares[0] > 0 && shares.iter().all(|share| [drawn / 49, usize::div_ceil(drawn, 49)].contains(share)),
                "{shares:?}"
            );
        }
    }
}

#[test]
fn a_small_disc_covers_each_pixel_as_a_circle_does() {
    for mut studio in Studio::both() {
        studio.resize(glam::UVec2::splat(32));
        studio.picture.look.space = crate::effect::BlendSpace::Display;
        for radius in [2, 3, 6] {
            let picture = studio
                .still(&effect(&format!("burst = 1\nsprite = 'disc'\nblend = 'alpha'\nsize = {}", 2 * radius)), 1);
            for (x, y) in (0..radius).flat_map(|x| (0..radius).map(move |y| (x, y))) {
                let sample =
                    |n: i32| (x as f32 + (n % 16) as f32 / 16.0 + 0.03).hypot(y as f32 + (n / 16) as f32 / 16.0 + 0.03);
                let covered = (0..256).filter(|&n| sample(n) < 0.975 * radius as f32).count();
                assert!(
                    covered.abs_diff(picture.at(x, y)[0].into()) < 45,
                    "radius {radius} at {x}, {y}: {:?}, not {covered}",
                    picture.at(x, y)
                );
            }
        }
    }
}

#[test]
fn a_backdrop_lies_behind_a_transparent_picture_and_follows_the_camera() {
    use crate::draw::Backdrop;
    for mut studio in Studio::both() {
        (studio.picture.is_transparent, studio.picture.camera.zoom) = (true, 2.0);
        studio.renderer.backdrop = Some(Backdrop::Image(Image::new(20, 20, vec![[0, 0, 200, 255]; 400]).into()));
        let picture = studio.still(&effect("burst = 1\nsprite = 'square'\ncolor = '#f00'"), 1);
        [(0, [255.0, 0.0, 200.0]), (18, [0.0, 0.0, 200.0]), (22, [0.0; 3])]
            .into_iter()
            .for_each(|(x, color)| picture.expect(x, 0, color));
    }
}
