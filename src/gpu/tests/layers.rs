//! Scrolling, mattes, ramps, pivots, tilts, chosen frames, pieces, hues and the order of drawing.

use super::{Studio, textured};
use crate::effect::color::to_oklab;
use crate::effect::sprite::Image;
use crate::effect::{BlendSpace, Effect};
use crate::testing::effect;

const RED: [f32; 3] = [255.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 255.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 255.0];
const WHITE: [f32; 3] = [255.0; 3];
const BLACK: [f32; 3] = [0.0; 3];
const STILL: &str = "burst = 1\nblend = 'alpha'\n";

fn painted(side: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    Image::new(side, side, (0..side * side).map(|index| color(index % side, index / side)).collect())
}

/// Red and green over blue and white.
fn quarters() -> Image {
    painted(64, |x, y| [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]][(x / 32 + y / 32 * 2) as usize])
}

/// From black on the left to white on the right.
fn slope() -> Image {
    painted(64, |x, _| [x * 4 + 2, x * 4 + 2, x * 4 + 2, 255].map(|byte| byte as u8))
}

fn studios() -> impl Iterator<Item = Studio> {
    Studio::both().map(|mut studio| {
        studio.picture.look.space = BlendSpace::Display;
        studio
    })
}

#[test]
fn a_texture_scrolls_and_wraps_on_a_sprite_a_ring_a_beam_and_a_trail() {
    for mut studio in studios() {
        let mut render = |keys: &str, steps| studio.still(&textured(&format!("{STILL}{keys}"), &quarters()), steps);
        let sprite = render("sprite = 'a.png'\nsize = 64\nscroll = [1, 0]", 15);
        [(-24, GREEN), (0, RED), (24, GREEN)].into_iter().for_each(|(x, color)| sprite.expect(x, 16, color));
        let rising = render("sprite = 'a.png'\nsize = 64\nscroll = [0, 1]", 15);
        [(-24, RED), (0, BLUE), (24, RED)].into_iter().for_each(|(y, color)| rising.expect(-16, y, color));

        let ring = "sprite = 'a.png'\nsize = 80\nring = { width = 20, wrap = 1 }\nscroll = [1, 0]";
        let [early, late] = [1, 31].map(|steps| render(ring, steps));
        [(35, RED), (24, BLUE), (0, BLACK), (-25, WHITE), (-36, GREEN)]
            .into_iter()
            .for_each(|(x, color)| early.expect(x, 0, color));
        late.expect(35, 0, GREEN);

        let trail = "speed = 60\ndirection = 0\nsize = 0\ntrail = { texture = 'a.png', life = 1, width = 20, tile = 40, scroll = ";
        let [fixed, moved] = ["[0, 0]", "[1, 1]"].map(|scroll| render(&format!("{trail}{scroll} }}"), 30));
        assert!(fixed.at(10, 5) != fixed.at(25, -5) && moved.at(10, 5) == fixed.at(25, -5), "{:?}", moved.at(10, 5));

        let beam = |scroll| {
            let keys = format!("{STILL}sprite = 'a.png'\nsize = 20\nbeam = {{ jitter = 0, scroll = [{scroll}, 0] }}");
            let mut effect = textured(&keys, &quarters());
            effect.about.target = Some(glam::Vec3::X * 60.0);
            effect
        };
        let [fixed, moved] = [0, 1].map(|scroll| studio.still(&beam(scroll), 30));
        assert!(fixed.at(15, 5) != fixed.at(45, 5) && moved.at(15, 5) == fixed.at(45, 5));
    }
}

#[test]
fn erosion_reads_the_matte_whose_band_travels_and_which_can_confine() {
    for mut studio in studios() {
        let mut row = |keys: &str| {
            let picture = studio.still(&textured(&format!("{STILL}sprite = 'square'\nsize = 64\n{keys}"), &slope()), 1);
            [-24, -8, 8, 24].map(|x| (f32::from(picture.at(x, 0)[0]) / 255.0 * 8.0).round() as u8)
        };
        assert_eq!(row("matte = { image = 'a.png' }\nerode = 0.5"), [0, 0, 8, 8]);
        assert_eq!(row("matte = { image = 'a.png', band = 0.25 }\nerode = 0.4\ncutout = true"), [0, 8, 0, 0]);
        assert_eq!(row("matte = { image = 'a.png', band = 0.25 }\nerode = 0.6\ncutout = true"), [0, 0, 8, 0]);
        assert_eq!(row("matte = { image = 'a.png', band = 0.25 }\nerode = 1"), [0; 4]);
        assert_eq!(row("matte = { image = 'a.png', confine = true }"), [1, 3, 5, 7]);
        assert_eq!(row("matte = { image = 'a.png', confine = true, scroll = [15, 0] }"), [7, 1, 3, 5]);
    }
}

#[test]
fn a_ramp_colours_by_brightness_smoothly_or_in_steps() {
    for mut studio in studios() {
        let keys = format!("{STILL}sprite = 'a.png'\nsize = 64\ncolor_space = 'srgb'\nramp = ['#f00', '#00f']");
        studio.still(&textured(&keys, &slope()), 1).expect(-16, 0, [189.0, 0.0, 66.0]);
        let steps = studio.still(&textured(&format!("{keys}\nramp_steps = true"), &slope()), 1);
        [(-30, RED), (-3, RED), (2, BLUE)].into_iter().for_each(|(x, color)| steps.expect(x, 0, color));
    }
}

#[test]
fn a_sprite_turns_about_its_pivot_and_is_tilted_after_its_spin() {
    for mut studio in studios() {
        let mut bounds = |keys: &str| {
            let picture =
                studio.still(&effect(&format!("{STILL}sprite = 'square'\nsize = 20\naspect = 2\n{keys}")), 30);
            let pixels = (-47..47).flat_map(|y| (-60..60).map(move |x| glam::IVec2::new(x, y)));
            let lit: Vec<_> = pixels.filter(|at| picture.at(at.x, at.y)[0] > 150).collect();
            let [least, greatest] =
                [glam::IVec2::min, glam::IVec2::max].map(|end| lit.iter().copied().reduce(end).unwrap());
            [greatest.x - least.x + 1, least.y, greatest.y + 1]
        };
        assert_eq!(bounds("pivot = [0, -0.5]")[1..], [0, 40]);
        assert_eq!(bounds("pivot = [0, -0.5]\nangle = 180\naspect_curve = [1, 0]")[1..], [-20, 0]);
        assert_eq!(bounds("tilt = 60")[1..], [-10, 10]);
        let turned = bounds("tilt = 60\nspin = 180\npivot = [-0.5, 0]");
        assert!((39..=40).contains(&turned[0]) && turned[1..] == [0, 10], "{turned:?}");
        assert_eq!(bounds("tilt = 60\nupright = true")[1..], [-20, 20]);
    }
}

#[test]
fn a_frame_is_held_drawn_or_dealt() {
    for mut studio in studios() {
        let mut frames = |frame: &str| {
            let keys = "burst = 9\ndistribute = 'even'\nshape = 'line'\nextent = [96, 0]\nsprite = 'a.png'\nsize = 10";
            let effect =
                textured(&format!("{keys}\nflipbook = {{ columns = 2, rows = 2, frame = {frame} }}"), &quarters());
            let picture = studio.still(&effect, 40);
            let frame_at =
                |x| [RED, GREEN, BLUE, WHITE].iter().position(|color| picture.at(x, 0)[..3] == color.map(|c| c as u8));
            (-4..=4).map(|place| frame_at(12 * place).unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(frames("2"), [2; 9]);
        assert_eq!(frames("[3, 0, 1]"), [3, 0, 1].repeat(3));
        let drawn = frames("[1, 2]");
        assert!(
            drawn.contains(&1) && drawn.contains(&2) && drawn.iter().all(|frame| (1..=2).contains(frame)),
            "{drawn:?}"
        );
    }
}

#[test]
fn pieces_start_as_the_whole_picture() {
    for mut studio in studios() {
        studio.resize(glam::UVec2::splat(96));
        for (count, blend) in [(1, "alpha"), (2, "add"), (23, "alpha"), (23, "add")] {
            let keys = format!("sprite = 'a.png'\nblend = '{blend}'\n");
            let whole = studio.still(&textured(&format!("{keys}burst = 1\nsize = 64"), &quarters()), 1);
            let cut = format!("{keys}burst = {count}\nshape = 'pieces'\nextent = [64, 0]");
            assert!(studio.still(&textured(&cut, &quarters()), 1).resembles(&whole), "{count}, {blend}");
            let parted = studio.still(&textured(&format!("{cut}\noutward = true\nspeed = 20"), &quarters()), 20);
            assert!(!parted.resembles(&whole));
        }
    }
}

#[test]
fn things_are_drawn_by_layer_by_file_by_depth_or_newest_behind() {
    let sprite = |color, z| {
        format!("[[emitter]]\n{STILL}sprite = 'square'\nsize = 30\ncolor = '{color}'\noffset = [0, 0, {z}]\n")
    };
    let beam = format!("[[emitter]]\n{STILL}beam = {{ jitter = 0 }}\nsprite = 'square'\nsize = 8\ncolor = '#00f'\n");
    let text = [sprite("#f00", 9), sprite("#0f0", -9), beam].concat();
    for mut studio in studios() {
        let ordered = |order| Effect::from_toml(&format!("order = '{order}'\ntarget = [50, 0]\n{text}")).unwrap();
        for (order, color) in [("layers", GREEN), ("file", BLUE), ("depth", RED)] {
            studio.still(&ordered(order), 2).expect(6, 0, color);
        }
        studio.picture.camera.yaw = std::f32::consts::PI;
        studio.still(&ordered("depth"), 2).expect(-6, 0, GREEN);
        studio.picture.camera.yaw = 0.0;

        // Enough of them for several blocks.
        let ageing =
            "rate = 9000\nblend = 'alpha'\nsprite = 'square'\ncolor = [[0.2, '#f00'], [0.2, '#0f0']]\nsize = 9";
        studio.still(&effect(ageing), 30).expect(0, 0, RED);
        studio.still(&effect(&format!("{ageing}\nnewest_behind = true")), 30).expect(0, 0, GREEN);
        let covered = format!("{ageing}\nnewest_behind = true\n{}", sprite("#00f", 0));
        studio.still(&effect(&covered), 30).expect(0, 0, BLUE);
    }
}

#[test]
fn a_hue_turns_colours_images_and_ramps_alike_and_keeps_their_lightness() {
    let orange = painted(4, |_, _| [200, 120, 60, 255]);
    for mut studio in studios() {
        for keys in ["sprite = 'square'\ncolor = '#c8783c'", "sprite = 'a.png'", "sprite = 'square'\nramp = '#c8783c'"]
        {
            let [before, after] = [0.0, 150.0].map(|hue| {
                studio.picture.hue = hue;
                let [red, green, blue, _] =
                    studio.still(&textured(&format!("{STILL}size = 9\n{keys}"), &orange), 1).at(0, 0);
                to_oklab([red, green, blue])
            });
            let turn = glam::Vec2::new(before.y, before.z).angle_to(glam::Vec2::new(after.y, after.z)).to_degrees();
            assert!((after.x - before.x).abs() < 0.01 && (turn - 150.0).abs() < 3.0, "{keys}: {before} {after}");
        }
    }
}

#[test]
fn fine_detail_fades_between_mip_levels_and_does_not_pop() {
    // The stripes are whole at a size of 64, and an even grey at 32. They lie level, since the picture's width is odd,
    // which would put every pixel's centre on the edge of an upright one.
    let stripes = painted(128, |_, y| if y % 4 < 2 { [0, 0, 0, 255] } else { [255; 4] });
    for mut studio in Studio::both() {
        let contrasts = [32, 36, 40, 64].map(|size| {
            let picture = studio.still(&textured(&format!("{STILL}sprite = 'a.png'\nsize = {size}"), &stripes), 1);
            let column = || (-12..12).map(|y| i32::from(picture.at(0, y)[0]));
            column().max().unwrap() - column().min().unwrap()
        });
        assert!(contrasts.windows(2).all(|pair| (30..150).contains(&(pair[1] - pair[0]))), "{contrasts:?}");
    }
}
