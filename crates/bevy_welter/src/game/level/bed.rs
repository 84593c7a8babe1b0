//! Measures how far a level's ground lies under a sheet of water, so that the lake fills its basin and not the room below.

use bevy::prelude::*;

use super::frame::Map;
use super::meshes::MeshShape;
use super::outline::rect_of;
use super::pools::Pool;

/// The ground is measured at this many places along each side of the lake's box.
const SAMPLES: u32 = 64;
/// The least depth, in metres, of a lake that has no ground at all in some places.
const OPEN_DEPTH: f32 = 10.0;
/// The lake reaches this many metres and this share of its depth past the deepest sample, for the dips between them.
const MARGIN: (f32, f32) = (0.05, 0.02);

/// A solid mesh, with the map from its frame to the world.
pub(super) struct Ground<'a> {
    pub mesh: &'a MeshShape,
    pub to_world: Map,
}

/// What a vertical line through the lake meets.
#[derive(Clone, Copy, Default)]
struct Sample {
    meets_ground: bool,
    /// How far the first face under the surface is, in metres.
    depth: Option<f32>,
}

/// The height of a triangle over a point, unless the point is outside it.
fn height_over([a, b, c]: [Vec3; 3], point: Vec2) -> Option<f32> {
    // A point on the edge between two triangles must not slip through both.
    const SEAM: f32 = 1.0e-3;
    let (ab, ac, ap) = (b - a, c - a, point - a.xz());
    let shares = Vec2::new(ap.perp_dot(ac.xz()), ab.xz().perp_dot(ap)) / ab.xz().perp_dot(ac.xz());
    let is_inside = shares.min_element() >= -SEAM && shares.element_sum() <= 1.0 + SEAM;
    is_inside.then_some(a.y + ab.y * shares.x + ac.y * shares.y)
}

/// Gives the depth at which a lake reaches the ground everywhere. `from_world` maps the world to the lake's frame.
pub(super) fn depth_to_ground(pool: &Pool, from_world: &Map, grounds: &[Ground]) -> f32 {
    let area = rect_of(&pool.outline);
    let step = area.size() / SAMPLES as f32;
    let place = |index: u32| area.min + (UVec2::new(index % SAMPLES, index / SAMPLES).as_vec2() + 0.5) * step;
    let mut samples = vec![Sample::default(); (SAMPLES * SAMPLES) as usize];

    for ground in grounds {
        let map = from_world.after(&ground.to_world);
        if map.footprint(ground.mesh.bounds).intersect(area).is_empty() {
            continue;
        }
        for [a, b, c] in ground.mesh.triangles().map(|corners| corners.map(|corner| map.place(corner))) {
            let [low, high] =
                [a.min(b).min(c), a.max(b).max(c)].map(|corner| (corner.xz() - area.min) / step);
            let [first, end] = [low, high + 1.0].map(|it| it.as_uvec2().min(UVec2::splat(SAMPLES)));
            for index in (first.y..end.y).flat_map(|z| (first.x..end.x).map(move |x| z * SAMPLES + x)) {
                let Some(height) = height_over([a, b, c], place(index)) else { continue };
                let (sample, depth) = (&mut samples[index as usize], pool.level - height);
                sample.meets_ground = true;
                if depth >= 0.0 && sample.depth.is_none_or(|nearest| depth < nearest) {
                    sample.depth = Some(depth);
                }
            }
        }
    }

    let wet = (0..).zip(samples).filter(|&(index, _)| pool.covers(place(index)));
    let depths =
        wet.filter_map(|(_, sample)| if sample.meets_ground { sample.depth } else { Some(OPEN_DEPTH) });
    depths.reduce(f32::max).map_or(OPEN_DEPTH, |depth| depth * (1.0 + MARGIN.1) + MARGIN.0)
}
