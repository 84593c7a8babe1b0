//! The walls around a source, as a few rectangles that a shader can test. An effect is drawn only where the line from its source
//! crosses none of them.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy::shader::load_shader_library;

use crate::render::gpu::shader_constants;

/// This is enough for a furnished room, or to line a dome.
pub const MAX_WALLS: usize = 18;

/// The WGSL struct `Wall`: a rectangle's middle, and the offsets from there to two of its sides.
#[derive(ShaderType, Clone, Copy, Debug, Default)]
pub struct Wall {
    pub(super) center: Vec3,
    pub(super) across: Vec3,
    pub(super) up: Vec3,
}

impl Wall {
    /// The length of the shorter side.
    pub fn width(&self) -> f32 {
        2.0 * self.across.length().min(self.up.length())
    }

    fn area(&self) -> f32 {
        4.0 * self.across.cross(self.up).length()
    }

    pub fn nearest_point(&self, point: Vec3) -> Vec3 {
        let along =
            |side: Vec3| side * ((point - self.center).dot(side) / side.length_squared()).clamp(-0.95, 0.95);
        self.center + along(self.across) + along(self.up)
    }

    /// The unit normal on the side from which the wall was found.
    pub(super) fn normal(&self) -> Vec3 {
        self.across.cross(self.up).normalize_or_zero()
    }

    /// The world Y of its highest corner.
    pub fn top(&self) -> f32 {
        self.center.y + self.across.y.abs() + self.up.y.abs()
    }

    /// Whether an eye is behind the wall's plane or higher than its top, and so may see what the wall hides from its source.
    pub fn is_seen_past(&self, eye: Vec3) -> bool {
        (eye - self.center).dot(self.normal()) < 0.0 || eye.y > self.top()
    }

    /// Gives the share of the way between two points at which it crosses the wall, if it does.
    fn crossing(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let [start, end] = [from, to].map(|point| (point - self.center).dot(self.across.cross(self.up)));
        let share = (start * end < 0.0).then(|| start / (start - end))?;
        let offset = from.lerp(to, share) - self.center;
        [self.across, self.up]
            .iter()
            .all(|side| offset.dot(*side).abs() <= side.length_squared())
            .then_some(share)
    }

    /// A rough measure of how much of the view from a point the wall fills.
    fn importance(&self, point: Vec3) -> f32 {
        self.area() / (self.area() + 4.0 * self.nearest_point(point).distance_squared(point))
    }
}

/// The WGSL struct `Walls`.
#[derive(ShaderType, Clone, Copy, Debug, Default)]
pub struct Walls {
    walls: [Wall; MAX_WALLS],
    count: u32,
}

impl Walls {
    /// Endless planes, each as a point and a unit normal, which is its `up`.
    pub fn of_planes(planes: impl Iterator<Item = (Vec3, Vec3)>) -> Self {
        let mut all = Self::default();
        for (wall, (center, up)) in all.walls.iter_mut().zip(planes) {
            (*wall, all.count) = (Wall { center, across: Vec3::ZERO, up }, all.count + 1);
        }
        all
    }

    pub fn iter(&self) -> impl Iterator<Item = &Wall> {
        self.walls[..self.count as usize].iter()
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether the line between two points crosses a wall.
    pub fn separate(&self, from: Vec3, to: Vec3) -> bool {
        self.first_crossing(from, to).is_some()
    }

    /// Gives the share of the way between two points at which it first crosses a wall, and that wall's place.
    pub(super) fn first_crossing(&self, from: Vec3, to: Vec3) -> Option<(f32, usize)> {
        let crossings =
            self.iter().enumerate().filter_map(|(place, wall)| Some((wall.crossing(from, to)?, place)));
        crossings.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub(super) fn is_full(&self) -> bool {
        self.count as usize == MAX_WALLS
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Wall> {
        self.walls[..self.count as usize].iter_mut()
    }

    /// Follows a shift of the origin.
    pub fn shift(&mut self, by: Vec3) {
        self.walls.iter_mut().for_each(|wall| wall.center -= by);
    }

    /// Adds a wall, which may take the place of a less important one, and gives its place.
    pub(super) fn add(&mut self, wall: Wall, source: Vec3) -> Option<usize> {
        let importance = |n: &usize| self.walls[*n].importance(source);
        let least = || {
            (0..MAX_WALLS)
                .min_by(|a, b| importance(a).total_cmp(&importance(b)))
                .filter(|n| importance(n) < wall.importance(source))
        };
        let place = Some(self.count as usize).filter(|&count| count < MAX_WALLS).or_else(least)?;
        (self.walls[place], self.count) = (wall, self.count.max(place as u32 + 1));
        Some(place)
    }
}

pub(super) fn plugin(app: &mut App) {
    shader_constants!(app, "welter::wall_constants", { MAX_WALLS });
    load_shader_library!(app, "walls.wgsl");
}
