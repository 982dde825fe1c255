//! A perspective camera that shows a flat effect exactly as an orthographic one would.

use std::ops::Range;

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

/// The distance from the eye to the focal plane, in logical pixels.
const FOCAL_LENGTH: f32 = 1400.0;
/// The near plane, as a share of the focal length. Anything nearer to the eye is not drawn.
pub(crate) const NEAREST: f32 = 0.05;
pub(crate) const LEAST_ZOOM: f32 = 0.01;
const MOST_ZOOM: f32 = 100.0;
const RADIANS_PER_PIXEL: f32 = 0.006;
/// The distances at which a pointer's ray may hit the xy plane, as multiples of its distance to the focal plane.
const PICKING_RANGE: Range<f32> = 0.05..20.0;

/// The size of a render target, and how many of its pixels make one logical pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewport {
    pub size: UVec2,
    pub scale: f32,
}

impl Viewport {
    pub fn logical_size(self) -> Vec2 {
        self.size.as_vec2() / self.scale
    }

    /// The offset from the centre to a `pixel`, in logical pixels with y up. The `pixel` is counted from the top left.
    fn offset_to(self, pixel: Vec2) -> Vec2 {
        (pixel - self.size.as_vec2() / 2.0) * Vec2::new(1.0, -1.0) / self.scale
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    /// The point in the middle of the view. The focal plane passes through it.
    pub target: Vec3,
    /// Logical pixels to a world unit, in the focal plane.
    pub zoom: f32,
    pub yaw: f32,
    pub pitch: f32,
    /// From the eye to the target, in logical pixels.
    distance: f32,
    /// Slides the frame across the focal plane without moving the eye.
    shift: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self { target: Vec3::ZERO, zoom: 1.0, yaw: 0.0, pitch: 0.0, distance: FOCAL_LENGTH, shift: Vec2::ZERO }
    }
}

impl Camera {
    /// A crop of the default view, around a rectangle of the xy plane.
    pub fn framing(centre: Vec2, extent: Vec2, viewport: Viewport) -> Self {
        let zoom = (viewport.logical_size() / extent).min_element();
        Self { shift: centre, zoom, distance: FOCAL_LENGTH * zoom, ..Self::default() }
    }

    /// The camera's axes in the world: right, up and towards the eye.
    fn axes(&self) -> Mat3 {
        Mat3::from_rotation_y(self.yaw) * Mat3::from_rotation_x(self.pitch)
    }

    /// The distance from the eye to the target, in world units.
    #[cfg(feature = "editor")]
    pub fn distance_in_world(&self) -> f32 {
        self.distance / self.zoom
    }

    pub fn towards_eye(&self) -> Vec3 {
        self.axes().z_axis
    }

    /// World to clip space. `w` is 1 in the focal plane, so sizes are simply divided by it.
    pub fn projection(&self, viewport: Viewport) -> Mat4 {
        let stretch = 2.0 * self.zoom / viewport.logical_size();
        let depth = Vec4::W - (self.shift * stretch).extend(0.0).extend(0.0);
        let lens = Mat4::from_cols(Vec4::X * stretch.x, Vec4::Y * stretch.y, depth * -self.zoom / self.distance, depth);
        lens * Mat4::from_mat3(self.axes().transpose()) * Mat4::from_translation(-self.target)
    }

    /// The point of the focal plane under a pixel.
    pub fn to_world(self, pixel: Vec2, viewport: Viewport) -> Vec3 {
        self.target + self.axes() * (viewport.offset_to(pixel) / self.zoom + self.shift).extend(0.0)
    }

    /// The point of the xy plane under a pixel, unless the pixel is past the plane's horizon.
    pub fn to_plane(self, pixel: Vec2, viewport: Viewport) -> Option<Vec2> {
        let eye = self.target + self.axes().z_axis * (self.distance / self.zoom);
        let ray = self.to_world(pixel, viewport) - eye;
        let along_ray = -eye.z / ray.z;
        PICKING_RANGE.contains(&along_ray).then(|| (eye + ray * along_ray).truncate())
    }

    /// The pixel over a point, unless the point is behind the eye.
    pub fn to_pixel(self, point: Vec3, viewport: Viewport) -> Option<Vec2> {
        let clip = self.projection(viewport) * point.extend(1.0);
        (clip.w > NEAREST).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * viewport.size.as_vec2())
    }

    /// Moves the view so that what was under one pixel is under another.
    pub fn pan(&mut self, from: Vec2, to: Vec2, viewport: Viewport) {
        self.target += self.to_world(from, viewport) - self.to_world(to, viewport);
    }

    /// Zooms, keeping what is under `pixel` there.
    pub fn zoom_at(&mut self, pixel: Vec2, factor: f32, viewport: Viewport) {
        let held = self.to_world(pixel, viewport);
        self.zoom = (self.zoom * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        self.target += held - self.to_world(pixel, viewport);
    }

    /// Orbits around the target. `moved` is the pointer's movement in logical pixels.
    pub fn orbit(&mut self, moved: Vec2) {
        let limit = std::f32::consts::FRAC_PI_2;
        self.yaw -= moved.x * RADIANS_PER_PIXEL;
        self.pitch = (self.pitch - moved.y * RADIANS_PER_PIXEL).clamp(-limit, limit);
    }
}

/// Where the person is pointing.
#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub pixel: Vec2,
    pub camera: Camera,
    pub viewport: Viewport,
}
