//! The points of a target that a viewer looks for.
//!
//! Every target has a figure: a few points spread over an upright body, which faces the viewer. A building or a vehicle also has
//! blocks, which are boxes. A block's points are spread around the place where it is nearest to the viewer.

use glam::{Mat3, Vec2, Vec3};

use super::eye::Eye;
use super::{Actor, Sight};
use crate::base::Id;
use crate::geometry::{LastBlocker, OrientedBox, Passes, SolidFilter, Solids};

/// The points, across the body from -1 to 1 and up it from 0 to 1. The first stands for the actor's focus. They are irregular,
/// so that no spacing of bars hides them all.
const POINTS: [[f32; 2]; 16] = [
    [0.0, 0.65],
    [0.0, Actor::HEAD_SHARE],
    [-1.0, 0.77],
    [0.8, 0.72],
    [0.35, 0.45],
    [-0.55, 0.17],
    [-0.3, 0.86],
    [0.45, 0.81],
    [0.55, 0.6],
    [-0.75, 0.55],
    [1.0, 0.5],
    [-0.15, 0.39],
    [-0.9, 0.33],
    [0.7, 0.27],
    [0.15, 0.21],
    [0.9, 0.1],
];
/// The head, the shoulders, a hip and a leg decide whether a figure is seen. The other points only measure how much of it shows.
const KEY_POINTS: usize = 6;
const MAN: Vec2 = Vec2::new(Actor::SIZE.x, Actor::SIZE.y);
/// The points keep to this share of a body's width, since it is round.
const WIDTH_SHARE: f32 = 0.85;
/// Lines to the sides of a target start this many metres to that side of the eye, as from two eyes. So no one bar blocks them all.
const EYE_SPREAD: f32 = 0.035;
/// A box is a block if it is longer than the first of these, or farther than the second from its actor's feet, in metres. One that
/// is no wider than the third, such as a pike, never is.
const BLOCK_LENGTH: f32 = 2.5;
const BLOCK_DISTANCE: f32 = 2.0;
const BLOCK_WIDTH: f32 = 0.5;

/// What lines of sight are tested against.
pub(super) struct Obstacles<'a> {
    pub solids: &'a Solids,
    pub filter: SolidFilter,
    pub last: LastBlocker,
}

impl<'a> Obstacles<'a> {
    #[inline]
    pub fn new(solids: &'a Solids, filter: SolidFilter) -> Self {
        Self { solids, filter, last: LastBlocker::default() }
    }

    /// Whether a step within one body crosses no solid. A shoulder must not show through the wall that it leans on.
    fn are_joined(&self, from: Vec3, to: Vec3) -> bool {
        from == to
            || !self.solids.blocks(
                from,
                to,
                &self.filter.with_padding(0.0).passing(Passes::CarriersAndActors),
            )
    }

    /// Gives `visit` the end of each clear line until it gives true. `point` gives each line's end by its number.
    #[inline]
    fn any_clear(
        &self,
        (eye, side): (Vec3, Vec3),
        (count, point): (usize, impl Fn(usize) -> Option<Vec3>),
        mut visit: impl FnMut(Vec3) -> bool,
    ) -> bool {
        let line = |n: usize| Some([eye + side * (EYE_SPREAD * POINTS[n][0]), point(n)?]);
        self.solids.any_clear_line((count, line), (&self.filter, &self.last), |[from, to]| {
            self.are_joined(eye, from) && visit(to)
        })
    }
}

/// The level unit direction across the view from an eye to a point.
#[inline]
fn side_of(eye: Vec3, point: Vec3) -> Vec3 {
    Vec3::new(eye.z - point.z, 0.0, point.x - eye.x).normalize_or(Vec3::X)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Figure {
    pub focus: Vec3,
    /// The world Y of its bottom, and its width and height.
    bottom: f32,
    size: Vec2,
}

impl Figure {
    /// Someone of the usual size who stands at a point.
    #[inline]
    pub fn standing(feet: Vec3) -> Self {
        Self { focus: feet + Vec3::Y * Sight::EYE_HEIGHT, bottom: feet.y, size: MAN }
    }

    pub fn of(actor: &Actor) -> Self {
        let (feet, focus) = (actor.pose.position, actor.focus());
        if let Some(size) = actor.size {
            return Self { focus, bottom: feet.y, size: Vec2::new(size.x.min(size.z), size.y) };
        } else if actor.height == Sight::EYE_HEIGHT {
            return Self::standing(feet);
        }
        // The focus is the head, and what is high over the actor's position, such as a flag, is no taller than a man.
        let height = (actor.height / Actor::HEAD_SHARE).clamp(0.0, BLOCK_LENGTH);
        Self {
            focus,
            bottom: focus.y - Actor::HEAD_SHARE * height,
            size: Vec2::new(MAN.x.min(0.8 * height), height),
        }
    }

    #[inline]
    fn any_clear(
        &self,
        eye: Vec3,
        count: usize,
        obstacles: &Obstacles,
        mut visit: impl FnMut(Vec3) -> bool,
    ) -> bool {
        let side = side_of(eye, self.focus);
        let point = |n: usize| {
            let ([across, up], focus) = (POINTS[n], self.focus);
            let point = (focus + side * (0.5 * WIDTH_SHARE * self.size.x * across))
                .with_y(self.bottom + self.size.y * up);
            Some(if n == 0 { focus } else { point })
        };
        obstacles.any_clear((eye, side), (count, point), |point| {
            obstacles.are_joined(self.focus, point) && visit(point)
        })
    }

    /// Gives the first of the key points that no solid hides.
    #[inline]
    pub fn first_shown(&self, eye: Vec3, obstacles: &Obstacles) -> Option<Vec3> {
        let mut shown = Some(eye).filter(|&eye| eye == self.focus);
        if shown.is_none() {
            self.any_clear(eye, KEY_POINTS, obstacles, |point| shown.replace(point).is_none());
        }
        shown
    }

    /// Gives the head, if `point` is the focus and that is lower. Any other point is shown only when a solid hides the head.
    #[inline]
    pub fn head_over(&self, point: Vec3) -> Option<Vec3> {
        let head = self.focus.with_y(self.bottom + self.size.y * Actor::HEAD_SHARE);
        (point == self.focus && head.y > point.y + 0.01).then_some(head)
    }

    /// Whether no solid hides a point that is straight over the focus.
    pub fn shows(&self, eye: Vec3, point: Vec3, obstacles: &Obstacles) -> bool {
        obstacles
            .any_clear((eye, Vec3::ZERO), (1, |_| Some(point)), |_| obstacles.are_joined(self.focus, point))
    }

    /// Gives the share of the figure that no solid hides.
    pub fn exposure(&self, eye: Vec3, obstacles: &Obstacles) -> f32 {
        let mut shown = 0_u8;
        self.any_clear(eye, POINTS.len(), obstacles, |_| (shown += 1, false).1);
        f32::from(shown) / POINTS.len() as f32
    }
}

impl Actor {
    /// The top of the head, as viewers take it to be.
    pub(crate) fn crown(&self) -> Vec3 {
        let Figure { focus, bottom, size } = Figure::of(self);
        focus.with_y(bottom + size.y)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Block(OrientedBox);

impl Block {
    /// Gives an actor's blocks: its own size if that is large, and its large or outlying solids.
    #[inline]
    pub fn all_of<'a>(
        id: Id,
        actor: &Actor,
        solids: &'a Solids,
    ) -> impl Iterator<Item = Self> + Clone + use<'a> {
        let feet = actor.pose.position;
        let own = actor.size.map(|size| {
            let back = actor.pose.basis().z_axis.with_y(0.0).normalize_or(Vec3::Z);
            let basis = Mat3::from_cols(Vec3::Y.cross(back), Vec3::Y, back);
            OrientedBox { center: feet + Vec3::Y * 0.5 * size.y, basis, half: 0.5 * size }
        });
        let is_block = move |it: &OrientedBox| {
            let size = 2.0 * it.half;
            let is_wide = size.cmpgt(Vec3::splat(BLOCK_WIDTH)).bitmask().count_ones() >= 2;
            is_wide && (size.max_element() > BLOCK_LENGTH || it.center.distance(feet) > BLOCK_DISTANCE)
        };
        own.into_iter().chain(solids.boxes_of(id)).filter(is_block).map(Self)
    }

    /// The farthest that the block reaches from a point.
    pub fn reach_from(&self, point: Vec3) -> f32 {
        self.0.center.distance(point) + self.0.half.length()
    }

    /// The farthest that the block reaches from a point along an axis, to either side.
    pub fn reach_along(&self, point: Vec3, axis: Vec3) -> f32 {
        (self.0.center - point).dot(axis).abs() + self.0.reach(axis)
    }

    pub fn nearest(&self, eye: Vec3) -> Vec3 {
        self.0.nearest(eye)
    }

    /// The point that is looked at first: the nearest, or the one in the middle of a cone that does not hold that.
    pub fn focus(&self, eye: &Eye) -> Vec3 {
        let nearest = self.nearest(eye.position);
        match eye.cone.filter(|_| !eye.faces(nearest, nearest.distance(eye.position))) {
            Some((forward, _)) => self.nearest(eye.position + forward * self.0.entry(eye.position, forward)),
            None => nearest,
        }
    }

    /// Gives `visit` each point in range and in the cone that no solid hides, until it gives true.
    pub fn any_shown(
        &self,
        (eye, range): (&Eye, f32),
        obstacles: &Obstacles,
        visit: impl FnMut(Vec3) -> bool,
    ) -> bool {
        if self.nearest(eye.position).distance(eye.position) > range {
            return false;
        }
        let (focus, side) = (self.focus(eye), side_of(eye.position, self.0.center));
        // The points keep to the part of the block that can be in range.
        let spread = |axis: Vec3| {
            let (middle, reach) = ((self.0.center - focus).dot(axis), self.0.reach(axis));
            [(middle - reach).max(-0.7 * range), (middle + reach).min(0.7 * range)]
        };
        let ([left, right], [low, high]) = (spread(side), spread(Vec3::Y));
        let point = |n: usize| {
            let [across, up] = POINTS[n];
            let offset =
                side * (left + (right - left) * (0.5 + 0.48 * across)) + Vec3::Y * (low + (high - low) * up);
            Some(if n == 0 { focus } else { self.nearest(focus + offset) })
                .filter(|&point| eye.covers(point, range))
        };
        obstacles.any_clear((eye.position, side), (POINTS.len(), point), visit)
    }

    /// Gives the share of the block that no solid hides, and its weight among its actor's blocks.
    pub fn exposure(&self, eye: Vec3, obstacles: &Obstacles) -> (f32, f32) {
        let mut shown = 0_u8;
        self.any_shown((&Eye { position: eye, cone: None }, f32::MAX), obstacles, |_| (shown += 1, false).1);
        (
            f32::from(shown) / POINTS.len() as f32,
            self.0.reach(side_of(eye, self.0.center)) * self.0.reach(Vec3::Y),
        )
    }
}
