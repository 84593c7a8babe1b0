//! The galleon's shape. Her bow is -Z, and her waterline is at 0.

use bevy::prelude::*;
use welter::{Pose, Shape};

use crate::building::{Block, wall};

/// The heights of the hold's floor, the deck and the rail.
pub(super) const FLOOR: f32 = -1.5;
/// The height of the galleon's deck over her waterline, in metres.
pub const DECK: f32 = 1.6;
pub(super) const RAIL: f32 = 2.6;
pub(super) const KEEL: f32 = -2.1;
/// The hold runs this far fore and aft of its bulkhead.
pub(super) const HOLD: f32 = 8.0;
pub(super) const PLANKING: f32 = 0.25;
/// The heights and the half widths of her section amidships.
const SECTION: [[f32; 2]; 5] = [[KEEL, 1.6], [FLOOR, 3.0], [0.0, 3.55], [DECK, 3.5], [RAIL, 3.25]];
/// The width and the height of the door in the bulkhead.
pub(super) const DOOR: Vec2 = Vec2::new(1.4, 2.2);
/// The least and the greatest X and Z of the hatchway, and the foot of the stair under it.
pub(super) const HATCH: [Vec2; 2] = [Vec2::new(-0.9, 2.6), Vec2::new(0.9, 7.0)];
pub(super) const STAIR_FOOT: f32 = 2.2;
/// Each mast's Z and height, and the area of its sails.
pub(super) const MASTS: [[f32; 3]; 2] = [[-8.6, 17.0, 130.0], [0.0, 21.0, 200.0]];
pub(super) const PUMP: Vec3 = Vec3::new(-2.2, FLOOR, 1.0);
pub(super) const CARGO: [[f32; 2]; 7] =
    [[-1.8, -6.6], [-0.4, -6.9], [1.5, -6.4], [-1.9, -4.9], [0.5, -5.2], [-1.9, -2.6], [2.0, 5.5]];

/// A point of the starboard side. `along` is -2 at the stem, -1 and 1 at the ends of the hold, and 2 at the transom.
pub(super) fn side(along: f32, y: f32) -> Vec3 {
    let [[low, narrow], [high, wide]] =
        *SECTION.array_windows().find(|[_, top]| y <= top[0]).unwrap_or(&[SECTION[3], SECTION[4]]);
    let (half, out, rise) =
        (narrow + (wide - narrow) * (y - low) / (high - low), (along.abs() - 1.0).max(0.0), y - KEEL);
    let (overhang, taper) = if along < 0.0 { (-4.2 - 0.55 * rise, 0.99) } else { (2.4 + 0.3 * rise, 0.3) };
    Vec3::new(half * (1.0 - taper * out * out), y, HOLD * along.clamp(-1.0, 1.0) + overhang * out)
}

/// The convex hull of the side at some places and heights, and of a second point for each.
fn hull(stations: &[f32], heights: &[f32], pair: impl Fn(Vec3) -> [Vec3; 2]) -> Shape {
    Shape::convex_hull(
        stations.iter().flat_map(|&along| heights.iter().map(move |&y| side(along, y))).flat_map(pair),
    )
}

fn across(point: Vec3) -> [Vec3; 2] {
    [point, point.with_x(-point.x)]
}

/// The inside of the fore hold for -1, and of the after hold for 1. It reaches into the planking, so that no sea shows at the wall.
pub(super) fn hold(end: f32) -> Shape {
    hull(&[0.0125 * end, 1.02 * end], &[FLOOR, 0.0, DECK - 0.15], |point| across(point - Vec3::X * 0.05))
}

/// The deck round its hatchway, the bulkhead, and the stern castle.
pub(super) fn carpentry() -> Vec<Block> {
    let ([low, high], edge) = (HATCH, side(0.0, DECK).x - 0.1);
    let deck = [
        [-edge, -HOLD, edge, low.y],
        [-edge, high.y, edge, HOLD],
        [-edge, low.y, low.x, high.y],
        [high.x, low.y, edge, high.y],
    ];
    let deck = deck.map(|[x0, z0, x1, z1]| [Vec3::new(x0, DECK - 0.15, z0), Vec3::new(x1, DECK, z1)]);
    let bulkhead = wall(
        (Vec3::X, 0.0, 0.1),
        [-2.9, 2.9],
        [FLOOR, DECK - 0.15],
        &[[-0.5 * DOOR.x, 0.5 * DOOR.x, 0.0, DOOR.y]],
    );
    let wings = [-3.35, 2.9].map(|x| [Vec3::new(x, -0.5, -0.1), Vec3::new(x + 0.45, DECK - 0.15, 0.1)]);
    let castle = [Vec3::new(-2.35, DECK, 8.8), Vec3::new(2.35, 4.2, 11.5)];
    deck.into_iter().chain(bulkhead).chain(wings).chain([castle]).collect()
}

pub(super) fn collider() -> Shape {
    let ends: [&[f32]; 2] = [&[-2.0, -1.75, -1.4, -1.0], &[1.0, 1.5, 2.0]];
    let ends = ends.map(|stations| hull(stations, &[KEEL, FLOOR, 0.0, DECK], across));
    let strakes = [([-1.0, 1.0], [FLOOR, 0.0]), ([-1.0, 1.0], [0.0, DECK])];
    let bulwarks =
        [[-1.95, -1.55], [-1.55, -1.0], [-1.0, 1.0], [1.0, 2.0]].map(|stations| (stations, [DECK, RAIL]));
    let walls = strakes.into_iter().chain(bulwarks).flat_map(|(stations, heights)| {
        [1.0, -1.0].map(|x| {
            hull(&stations, &heights, |point| {
                [point, point - Vec3::X * PLANKING].map(|it| it.with_x(x * it.x))
            })
        })
    });
    let stair =
        [[FLOOR, STAIR_FOOT], [FLOOR, STAIR_FOOT + 0.3], [DECK, HATCH[1].y], [DECK - 0.2, HATCH[1].y]];
    let stair = Shape::convex_hull(stair.into_iter().flat_map(|[y, z]| across(Vec3::new(HATCH[1].x, y, z))));
    let hulls = ends.into_iter().chain(walls).chain([hull(&[-1.0, 1.0], &[KEEL, FLOOR], across), stair]);
    let blocks = carpentry()
        .into_iter()
        .map(|[low, high]| (Pose::at(low.midpoint(high)), Shape::Cuboid { size: high - low }));
    let masts = MASTS.map(|[z, ..]| (Pose::at(Vec3::new(0.0, DECK + 2.0, z)), Shape::cylinder(0.28, 3.9)));
    Shape::compound(hulls.map(|shape| (Pose::IDENTITY, shape)).chain(blocks).chain(masts))
}
