//! The galleon's meshes. Their colours are in their vertices, over one texture of planks.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;

use super::plan::{DECK, FLOOR, HATCH, HOLD, KEEL, MASTS, PLANKING, RAIL, STAIR_FOOT, carpentry, side};
use crate::looks::meshes::{block, merged, patch, shaded, tiled_box};
use crate::looks::pieces::stick;
use crate::looks::props::grain_at;
use crate::looks::texture::paint;
use crate::scenes::draw;

const OAK: Vec3 = Vec3::new(0.3, 0.15, 0.065);
const PINE: Vec3 = Vec3::new(0.62, 0.45, 0.27);
const TAR: Vec3 = Vec3::new(0.035, 0.028, 0.024);
const GOLD: Vec3 = Vec3::new(0.85, 0.52, 0.1);
const RED: Vec3 = Vec3::new(0.42, 0.04, 0.03);
const CANVAS: Vec3 = Vec3::new(0.86, 0.8, 0.66);

/// Eight planks that run along V, with tarred seams and butts.
pub(super) fn planks() -> Image {
    paint(512, 1, |_, place| {
        let plank = (8.0 * place.x) as u32;
        let (across, along) = ((8.0 * place.x).fract(), (place.y + draw(plank)).fract());
        let grain = 0.55 + 0.3 * grain_at(Vec2::new(along, (2.0 * place.x).fract())) + 0.22 * draw(plank + 9);
        Vec3::splat(if across < 0.05 || along < 0.005 { 0.25 } else { grain.min(1.0) })
    })
}

/// Lays the planks of a sheet along the ship. `across` gives a vertex's distance across them.
fn planked(mesh: Mesh, across: fn(Vec3) -> Vec2) -> Mesh {
    let positions =
        mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|it| it.as_float3()).unwrap_or_default();
    let uvs: Vec<_> = positions.iter().map(|&at| across(at.into()) * Vec2::new(0.5, 0.25)).collect();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}

fn timber([low, high]: [Vec3; 2], color: Vec3) -> Mesh {
    shaded(tiled_box(high - low, low.midpoint(high)), color)
}

/// One side between two stations and two heights, this far inside the planking's outer face.
fn strake(x: f32, [fore, aft]: [f32; 2], [low, high]: [f32; 2], inset: f32, color: Vec3) -> Mesh {
    let sheet = patch((12.0 * (aft - fore)) as u32, 2, |at| {
        let along = if (x > 0.0) == (inset > 0.0) { aft.lerp(fore, at.x) } else { fore.lerp(aft, at.x) };
        let point = side(along, low.lerp(high, at.y));
        (point.with_x(x * (point.x - inset).max(0.0)), color)
    });
    planked(sheet, |at| Vec2::new(at.y, at.z))
}

/// A level sheet from side to side, between two stations.
fn deck(y: f32, [fore, aft]: [f32; 2], color: Vec3) -> Mesh {
    let sheet =
        patch(2, 12, |at| (side(fore.lerp(aft, at.y), y) * Vec3::new(2.0 * at.x - 1.0, 1.0, 1.0), color));
    planked(sheet, |at| at.xz())
}

/// An upright sheet from side to side at a station.
fn partition(along: f32, heights: &[f32], color: Vec3) -> Mesh {
    let rows = heights.len() as u32 - 1;
    let point = |at: Vec2| {
        side(along, heights[(at.y * rows as f32).round() as usize]) * Vec3::new(2.0 * at.x - 1.0, 1.0, 1.0)
    };
    planked(patch(2, rows, |at| (point(at), color)), |at| Vec2::new(at.y, at.x))
}

fn sides(x: f32) -> Vec<Mesh> {
    let bands = [
        (KEEL, FLOOR, 0.5 * OAK),
        (FLOOR, 0.0, 0.6 * OAK),
        (0.0, 0.3, TAR),
        (0.3, 1.35, OAK),
        (1.35, DECK, GOLD),
        (DECK, 2.4, RED),
        (2.4, RAIL, TAR),
    ];
    let outer = bands.map(|(low, high, color)| strake(x, [-2.0, 2.0], [low, high], 0.0, color));
    let inner = [([-1.0, 1.0], [FLOOR, 0.0]), ([-1.0, 1.0], [0.0, DECK]), ([-2.0, 2.0], [DECK, RAIL])];
    let inner = inner.map(|(stations, heights)| {
        strake(x, stations, heights, PLANKING, if heights[0] < DECK { 0.8 * OAK } else { 1.3 * OAK })
    });
    let at = |along: f32, y: f32, inset: f32| (side(along, y) - Vec3::X * inset) * Vec3::new(x, 1.0, 1.0);
    let rail = (0..32)
        .map(|n| [n, n + 1].map(|n| at(0.125 * n as f32 - 2.0, RAIL, 0.12)))
        .map(|[from, to]| stick(from, to, 0.17, 0.7 * OAK));
    let ribs = [-0.9, -0.58, -0.26, 0.24, 0.56, 0.88].into_iter().flat_map(|along| {
        [[FLOOR, 0.0], [0.0, DECK - 0.2]]
            .map(|ends| ends.map(|y| at(along, y, PLANKING)))
            .map(|[from, to]| stick(from, to, 0.13, 0.55 * OAK))
    });
    let guns = [-0.7, -0.3, 0.3, 0.7].into_iter().flat_map(|along| {
        let port = at(along, 2.0, 0.0);
        let carriage = block(Vec3::new(0.9, 0.3, 0.5), at(along, DECK + 0.15, 0.75), RED);
        [
            stick(port - Vec3::X * x * 1.2, port + Vec3::X * x * 0.55, 0.13, TAR),
            block(Vec3::new(0.2, 0.5, 0.55), port, TAR),
            carriage,
        ]
    });
    let shrouds = MASTS.into_iter().flat_map(|[z, height, _]| {
        [0.6, 1.3, 2.0].map(|aft| {
            stick(at((z + aft) / HOLD, RAIL, 0.0), Vec3::new(0.0, DECK + 0.58 * height, z), 0.025, TAR)
        })
    });
    outer.into_iter().chain(inner).chain(rail).chain(ribs).chain(guns).chain(shrouds).collect()
}

pub(super) fn hull() -> Mesh {
    let floors = [
        deck(KEEL, [-2.0, 2.0], 0.5 * OAK),
        deck(FLOOR, [-1.0, 1.0], 0.45 * PINE),
        deck(DECK, [-2.0, -1.0], PINE),
        deck(DECK, [1.0, 2.0], PINE),
    ];
    let ends = [-1.0, 1.0].map(|along| partition(along, &[FLOOR, 0.0, DECK], 0.8 * OAK));
    let transom = partition(2.0, &[KEEL, FLOOR, 0.0, DECK, RAIL], OAK);
    let blocks = carpentry().into_iter().map(|it| timber(it, if it[1].y == DECK { PINE } else { OAK }));
    let beams = [-7.2, -4.65, -2.1, 1.9].map(|z| {
        timber([Vec3::new(-3.3, DECK - 0.4, z - 0.12), Vec3::new(3.3, DECK - 0.16, z + 0.12)], 0.55 * OAK)
    });
    let steps = (1..=12).map(|n| {
        let middle =
            Vec3::new(0.0, FLOOR, STAIR_FOOT).lerp(Vec3::new(0.0, DECK, HATCH[1].y), n as f32 / 12.3);
        timber(
            [middle - Vec3::new(HATCH[1].x, 0.07, 0.2), middle + Vec3::new(HATCH[1].x, 0.0, 0.2)],
            0.8 * PINE,
        )
    });
    let stringers = [-1.0, 1.0].map(|x| {
        stick(
            Vec3::new(x * HATCH[1].x, FLOOR, STAIR_FOOT),
            Vec3::new(x * HATCH[1].x, DECK - 0.1, HATCH[1].y),
            0.09,
            OAK,
        )
    });
    let castle = [
        timber([Vec3::new(-2.6, 4.2, 8.4), Vec3::new(2.6, 4.35, 11.9)], RED),
        timber([Vec3::new(-2.4, 3.85, 8.75), Vec3::new(2.4, 4.0, 11.55)], GOLD),
        timber([Vec3::new(-0.5, DECK, 8.74), Vec3::new(0.5, 3.6, 8.8)], 0.4 * OAK),
        timber([Vec3::new(-0.1, KEEL, 10.4), Vec3::new(0.1, 1.2, 11.9)], 0.5 * OAK),
    ];
    let windows = [-1.5, 0.0, 1.5].map(|x| block(Vec3::new(0.8, 0.7, 0.1), Vec3::new(x, 3.25, 11.5), TAR));
    let tops = MASTS.map(|[z, height, _]| Vec3::new(0.0, DECK + height, z));
    let sprit = Vec3::new(0.0, 5.0, -20.0);
    let spars = tops.into_iter().flat_map(|top| {
        let nest = top.with_y(DECK + 0.58 * (top.y - DECK));
        [
            stick(top.with_y(DECK), nest, 0.28, OAK),
            stick(nest, top, 0.16, OAK),
            stick(nest, nest + Vec3::Y * 0.2, 0.9, 0.6 * OAK),
        ]
    });
    let stays = [[sprit, tops[0]], [tops[0], tops[1]], [tops[1], Vec3::new(0.0, 4.3, 11.7)]]
        .map(|[from, to]| stick(from, to, 0.03, TAR));
    let parts = [
        sides(1.0),
        sides(-1.0),
        floors.into(),
        ends.into(),
        beams.into(),
        stringers.into(),
        castle.into(),
        windows.into(),
        stays.into(),
    ];
    merged(
        parts
            .into_iter()
            .flatten()
            .chain(blocks)
            .chain(steps)
            .chain(spars)
            .chain([transom, stick(Vec3::new(0.0, DECK, -11.5), sprit, 0.2, OAK)]),
    )
}

/// The yards and the sails of a mast. The yards lie along X, and the sails belly toward -Z.
pub(super) fn sails(height: f32) -> Mesh {
    let sail = |[foot, head, wide, narrow]: [f32; 4]| {
        let cloth = patch(24, 10, |at| {
            let (across, belly) = (2.0 * at.x - 1.0, (PI * (0.18 + 0.82 * at.y)).sin());
            let arch = 0.05 * (1.0 - at.y) * (FRAC_PI_2 * across).cos();
            let point = Vec3::new(
                across * wide.lerp(narrow, at.y),
                foot.lerp(head, at.y) + arch,
                -0.02 - 0.1 * belly * (1.0 - 0.55 * across * across),
            );
            (point * height, CANVAS * (1.0 - 0.07 * ((24.0 * at.x).round() % 2.0)))
        });
        let [from, to] = [-1.06, 1.06].map(|x| Vec3::new(x * narrow, head, -0.02) * height);
        [cloth, stick(from, to, 0.12, 0.6 * OAK)]
    };
    merged([[0.19, 0.55, 0.36, 0.33], [0.61, 0.92, 0.3, 0.2]].into_iter().flat_map(sail))
}

/// A ragged hole, which faces along X.
pub(super) fn hole() -> Mesh {
    let splinter = |n: u32| {
        let way = Vec2::from_angle(0.7 * n as f32).extend(0.0).zxy();
        stick(way * 0.42, way * 0.24 + Vec3::X * (0.4 * draw(n) - 0.2), 0.035, PINE)
    };
    merged((0..9).map(splinter).chain([stick(Vec3::X * -0.13, Vec3::X * 0.13, 0.31, 0.3 * TAR)]))
}

pub(super) fn pump() -> Mesh {
    merged([
        stick(Vec3::NEG_Y * 0.9, Vec3::Y * 2.1, 0.14, 0.7 * OAK),
        stick(Vec3::Y * 0.1, Vec3::new(0.9, 0.45, 0.0), 0.035, TAR),
    ])
}

/// The cage of a lantern, whose flame stands on the origin.
pub(super) fn lantern() -> Mesh {
    let bars = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|[x, z]| Vec3::new(0.08 * x, -0.05, 0.08 * z));
    let bars = bars.map(|foot| stick(foot, foot + Vec3::Y * 0.3, 0.008, TAR));
    let lids = [-0.05, 0.25].map(|y| block(Vec3::new(0.19, 0.025, 0.19), Vec3::Y * y, TAR));
    merged(bars.into_iter().chain(lids).chain([stick(Vec3::Y * 0.25, Vec3::Y * 0.7, 0.008, TAR)]))
}
