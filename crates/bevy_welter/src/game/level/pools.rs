//! Finds the level surfaces in a mesh that stands for water. It may be a sheet or a closed body, in several pieces and at
//! several heights.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use welter::{Error, Region, Result, Water};

use super::outline::{Coverage, rect_of};

/// Faces whose heights are no more than this many metres apart belong to one surface.
const SAME_HEIGHT: f32 = 0.01;
/// A surface that falls by more than this many metres from one side to the other is no lake.
const MAX_FALL: f32 = 0.5;

const SLOPES: Error = Error::Invalid {
    field: "water mesh",
    problem: "slopes, so it is no lake; spawn a `Water::river` for it",
};
const TOO_MANY_HOLES: Error = Error::Invalid {
    field: "holes",
    problem: "are more than the 15 that a lake can have, so the smallest are filled",
};

/// One lake, in the frame of the triangles that it was found in.
pub(super) struct Pool {
    pub outline: Region,
    pub holes: Vec<Region>,
    /// The surface's mean height.
    pub level: f32,
    /// The height of the lowest point, if the mesh is a closed body.
    pub bottom: Option<f32>,
}

impl Pool {
    pub fn covers(&self, point: Vec2) -> bool {
        self.outline.contains(point) && !self.holes.iter().any(|hole| hole.contains(point))
    }
}

#[derive(Clone, Copy)]
struct Face {
    corners: [Vec3; 3],
    center: Vec3,
    /// The face's normal, as long as twice its area.
    normal: Vec3,
    heights: [f32; 2],
}

impl Face {
    fn new(corners: [Vec3; 3]) -> Self {
        let [a, b, c] = corners;
        let heights = [a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)];
        Self { corners, center: a + ((b - a) + (c - a)) / 3.0, normal: (b - a).cross(c - a), heights }
    }

    fn is_steep(&self) -> bool {
        self.normal.y.abs() <= self.normal.xz().length()
    }
}

/// The area that some faces have as seen from above, times two, and their mean of a value by that area.
fn mean<'a>(faces: impl IntoIterator<Item = &'a Face>, value: impl Fn(&Face) -> DVec3) -> (f64, DVec3) {
    let (area, sum) = faces.into_iter().fold((0.0, DVec3::ZERO), |(area, sum), face| {
        let weight = f64::from(face.normal.y.abs());
        (area + weight, sum + value(face) * weight)
    });
    (area, sum / area)
}

fn center_of<'a>(faces: impl IntoIterator<Item = &'a Face>) -> (f64, DVec3) {
    mean(faces, |face| face.center.as_dvec3())
}

/// If the faces are a closed body, gives the sign that the Y of the normals has on its top. Such a body covers the ground
/// twice, with faces that point opposite ways and lie at different heights.
fn top_side(faces: &[Face]) -> Option<f32> {
    let [(up, top), (down, bottom)] =
        [1.0, -1.0].map(|side| center_of(faces.iter().filter(|face| face.normal.y * side > 0.0)));
    let thickness = (top.y - bottom.y) as f32;
    (up.min(down) > 0.5 * up.max(down) && thickness.abs() > SAME_HEIGHT).then_some(thickness.signum())
}

/// Whether a surface falls to one side. Waves that are modelled in the mesh have height too, but it does not follow their
/// place.
fn slopes(faces: &[Face]) -> bool {
    let [low, high] = faces.iter().fold([f32::MAX, f32::MIN], |[low, high], face| {
        [low.min(face.heights[0]), high.max(face.heights[1])]
    });
    let middle = center_of(faces).1;
    let offset = |face: &Face| face.center.as_dvec3() - middle;
    let variance = mean(faces, |face| offset(face) * offset(face)).1;
    let covariance = mean(faces, |face| offset(face) * offset(face).y).1.xz();
    let explained = (covariance * covariance / variance.xz().max(DVec2::splat(1.0e-12))).element_sum();
    high - low > MAX_FALL && explained > 0.5 * variance.y
}

/// Gives each lake, and an error for each thing that had to be left out.
pub(super) fn find_pools(triangles: &[[Vec3; 3]]) -> Vec<Result<Pool>> {
    let faces: Vec<_> = triangles.iter().copied().map(Face::new).collect();
    let top_side = top_side(&faces);
    let is_surface = |face: &Face| !face.is_steep() && top_side.is_none_or(|side| face.normal.y * side > 0.0);
    let mut surface: Vec<_> = faces.iter().copied().filter(is_surface).collect();
    surface.sort_by(|a, b| a.heights[0].total_cmp(&b.heights[0]));

    // A gap in the faces' heights parts two surfaces, which may lie over each other.
    let (mut reached, mut pools) = (f32::MIN, Vec::new());
    let layers = surface.chunk_by(|last, next| {
        reached = reached.max(last.heights[1]);
        next.heights[0] <= reached + SAME_HEIGHT
    });
    for layer in layers {
        add_pools(layer, top_side.map(|_| triangles.as_flattened()), &mut pools);
    }
    pools
}

/// Adds the lakes of one layer. `body` holds the vertices of a closed mesh.
fn add_pools(layer: &[Face], body: Option<&[Vec3]>, pools: &mut Vec<Result<Pool>>) {
    let coverage = Coverage::new(layer.iter().map(|face| face.corners.map(Vec3::xz)));
    for piece in coverage.pieces() {
        if piece.holes.len() > Water::MAX_DRY_REGIONS {
            pools.push(Err(TOO_MANY_HOLES));
        }
        let rings: Vec<_> =
            [&piece.rim].into_iter().chain(piece.holes.iter().take(Water::MAX_DRY_REGIONS)).collect();
        let mut holes = coverage.polygons(&rings, Water::MAX_CORNERS);
        let mut pool = Pool { outline: holes.remove(0), holes, level: 0.0, bottom: None };

        let area = rect_of(&pool.outline).inflate(SAME_HEIGHT);
        let is_own = |face: &Face| area.contains(face.center.xz()) && pool.covers(face.center.xz());
        let own: Vec<_> = layer.iter().copied().filter(is_own).collect();
        let faces = if own.is_empty() { layer } else { &own };
        pool.level = center_of(faces).1.y as f32;
        let under = body.into_iter().flatten().filter(|vertex| area.contains(vertex.xz()));
        pool.bottom = under.map(|vertex| vertex.y).reduce(f32::min);
        pools.push(if slopes(faces) { Err(SLOPES) } else { Ok(pool) });
    }
}
