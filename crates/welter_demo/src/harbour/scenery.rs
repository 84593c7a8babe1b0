//! The harbour's meshes. Their colours are in their vertices.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;

use super::quay::{BED, CANAL, EDGE, FRONTS, LIGHTHOUSE, OIL, TOP};
use super::town::House;
use crate::looks::meshes::{block, merged, patch};
use crate::looks::pieces::{BARK, masonry, pine, stick};
use crate::noise::{noise, smoothstep};
use crate::scenes::draw;

const IRON: Vec3 = Vec3::splat(0.025);
const PLASTERS: [Vec3; 5] = [
    Vec3::new(0.72, 0.62, 0.46),
    Vec3::new(0.62, 0.36, 0.16),
    Vec3::new(0.5, 0.17, 0.11),
    Vec3::new(0.3, 0.42, 0.46),
    Vec3::new(0.75, 0.72, 0.66),
];

fn rough(place: Vec2, size: f32) -> f32 {
    noise(place / size + 300.0, 1024, 3) - 0.5
}

/// Revolves an outline about the Y axis. `outline` takes a share of the way down, and gives a radius, a height and a colour.
fn lathe(rows: u32, outline: impl Fn(f32) -> (f32, f32, Vec3)) -> Mesh {
    patch(20, rows, |at| {
        let ((radius, y, color), out) = (outline(at.y), Vec2::from_angle(-TAU * at.x));
        (Vec3::new(out.x * radius, y, out.y * radius), color)
    })
}

/// A block whose sides are faced with stones down to where the water hides them.
pub fn wharf(size: Vec3, center: Vec3) -> Mesh {
    let faced = (center.y + 0.5 * size.y + 1.2).max(0.3);
    let sides = [
        (0.0, size.x, size.z),
        (PI, size.x, size.z),
        (FRAC_PI_2, size.z, size.x),
        (-FRAC_PI_2, size.z, size.x),
    ];
    let is_seen = |&(turn, length, depth): &(f32, f32, f32)| {
        let middle = center + Quat::from_rotation_y(turn) * Vec3::Z * 0.5 * depth;
        length > 1.0 && middle.z > FRONTS - 1.0 && middle.x.abs() < 59.0
    };
    let facing = sides.into_iter().filter(is_seen).map(|(turn, length, depth)| {
        masonry(Vec3::new(length, faced, 0.3))
            .translated_by(Vec3::new(0.0, 0.5 * (size.y - faced) + 0.012 + 0.002 * turn, 0.5 * depth - 0.14))
            .rotated_by(Quat::from_rotation_y(turn))
    });
    merged(facing.chain([block(size - 0.02, Vec3::ZERO, Vec3::splat(0.14))]))
}

/// Builds a wharf's top, worn in patches, green where it is wet, and black where the oil lies.
pub fn paving(size: Vec3, center: Vec3) -> Mesh {
    let cells = (2.0 * size).ceil().as_uvec3();
    let top = patch(cells.x, cells.z, |at| {
        let point = center + size * Vec3::new(at.x - 0.5, 0.5, at.y - 0.5);
        let place = point.xz();
        let stone = Vec3::new(0.36, 0.33, 0.29) * (1.0 + 0.9 * rough(place, 5.0));
        let weed = smoothstep(0.6, -0.1, point.y);
        let oil = smoothstep(1.9, 1.2, place.distance(OIL) + rough(place, 1.0));
        (point, stone.lerp(Vec3::new(0.15, 0.19, 0.1), weed).lerp(Vec3::splat(0.03), oil))
    });
    top.translated_by(-center)
}

pub fn barrel() -> Mesh {
    lathe(24, |down| {
        let along = (2.4 * down - 1.2).clamp(-1.0, 1.0);
        let is_hoop = (along.abs() - 0.4).abs() < 0.06 || (along.abs() - 0.9).abs() < 0.06;
        let radius = (0.43 - 0.09 * along * along) * f32::from(down > 0.0 && down < 1.0);
        (radius.max(1.0e-3), -0.55 * along, if is_hoop { IRON } else { Vec3::new(0.26, 0.13, 0.06) })
    })
}

pub fn brazier() -> Mesh {
    let bowl = lathe(4, |down| (0.33 * (1.0 - down * down).max(0.01), 0.06 - 0.26 * down, IRON));
    let foot = lathe(1, |down| (0.05 + 0.17 * down, -1.7 - 0.3 * down, IRON));
    merged([bowl, foot, stick(Vec3::Y * -1.8, Vec3::Y * -0.15, 0.045, IRON)])
}

/// Builds one mesh of a house's walls and roof, and one of its lit panes.
pub fn house(house: &House) -> (Mesh, Mesh) {
    let (&House { number, door, size, storeys }, ridge) = (house, house.ridge());
    let chance = |what: u32| draw((number, what + 10));
    let (plaster, half) = (PLASTERS[(number as usize * 3 + (2.0 * chance(0)) as usize) % 5], 0.5 * size.x);
    let tiles = Vec3::new(0.3, 0.1, 0.055).lerp(Vec3::new(0.11, 0.11, 0.13), f32::from(chance(1) > 0.65));
    let timber = |from: [f32; 2], to: [f32; 2]| {
        let [from, to] = [from, to].map(|[x, y]| Vec3::new(x, y, 0.0));
        let beam = block(Vec3::new(0.16, from.distance(to), 0.12), Vec3::ZERO, BARK);
        beam.rotated_by(Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()))
            .translated_by(from.midpoint(to))
    };
    let slope = |side: f32| {
        patch(if door.z == FRONTS { 16 } else { 4 }, 28, move |at| {
            let (step, reach) = ((at.y * 14.0).fract(), at.y * 1.06);
            let color = tiles * (0.65 + 0.6 * step + 0.45 * draw([at.x, (at.y * 14.0).floor(), side]));
            let y = ridge + 0.14 + 0.1 * step - (ridge - size.y) * reach;
            (Vec3::new(side * half * reach, y, -0.5 * size.z + side * (0.5 - at.x) * (size.z + 0.9)), color)
        })
    };
    let mut parts = vec![
        block(size + Vec3::Y * 3.0, Vec3::new(0.0, 0.5 * size.y - 1.5, -0.5 * size.z), plaster),
        patch(1, 1, |at| {
            (Vec3::new((at.x - 0.5) * size.x * at.y.max(0.01), ridge.lerp(size.y, at.y), 0.0), plaster)
        }),
        masonry(Vec3::new(size.x, 0.9, 0.2)).translated_by(Vec3::Y * 0.45),
        masonry(Vec3::new(0.75, 2.0, 0.6)).translated_by(house.chimney() - door - Vec3::Y),
        slope(1.0),
        slope(-1.0),
    ];
    let bays = if size.x > 6.3 { 4 } else { 3 };
    let across = |bay: f32| (size.x - 0.16) * (bay / bays as f32 - 0.5);
    parts.extend((0..=bays).map(|bay| timber([across(bay as f32), 0.9], [across(bay as f32), size.y])));
    parts.extend((1..=storeys).map(|n| n as f32 * House::STOREY).map(|y| timber([-half, y], [half, y])));
    parts.extend([-half, half].map(|x| timber([x, size.y], [0.0, ridge]).translated_by(Vec3::Z * 0.36)));

    // The loft's window is always lit, so no house is without panes.
    let mut windows = vec![(Vec2::new(0.0, size.y + 0.95), true)];
    for (storey, bay) in (0..storeys).flat_map(|storey| (0..bays).map(move |bay| (storey, bay))) {
        let (foot, luck) = (storey as f32 * House::STOREY, chance(10 + 4 * storey + bay));
        let [left, x, right] = [0.0, 0.5, 1.0].map(|share| across(bay as f32 + share));
        if storey == 0 && bay == number % bays {
            parts.push(block(Vec3::new(1.15, 2.0, 0.3), Vec3::new(x, 1.0, 0.0), 1.8 * BARK));
        } else if storey > 0 && luck > 0.8 {
            parts.push(timber([left, foot], [right, foot + House::STOREY]));
        } else {
            windows.push((Vec2::new(x, foot + 1.45), luck < 0.3));
        }
    }
    let mut panes = Vec::new();
    for (middle, is_lit) in windows {
        parts.push(block(Vec3::new(0.82, 1.0, 0.08), middle.extend(0.0), BARK));
        let quarters = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|way| {
            block(
                Vec3::new(0.28, 0.37, 0.1),
                (middle + Vec2::from(way) * Vec2::new(0.17, 0.215)).extend(0.0),
                Vec3::new(0.05, 0.07, 0.1),
            )
        });
        if is_lit { &mut panes } else { &mut parts }.extend(quarters);
    }
    (merged(parts).translated_by(door), merged(panes).translated_by(door))
}

/// Builds one mesh of the lighthouse's tower, and one of its lantern.
pub fn lighthouse() -> (Mesh, Mesh) {
    let (white, red) = (Vec3::splat(0.8), Vec3::new(0.5, 0.05, 0.04));
    let band = |n: u32| {
        lathe(1, move |down| {
            let y = 1.1 * (n as f32 + 1.0 - down);
            (1.4 - 0.09 * y, y, if n.is_multiple_of(2) { white } else { red })
        })
    };
    let gallery = stick(Vec3::Y * 5.5, Vec3::Y * 5.7, 1.3, IRON);
    let cap = lathe(1, |down| (0.01 + 0.95 * down, 7.5 - 0.8 * down, red));
    let bars = (0..8).map(|n| Quat::from_rotation_y(TAU * n as f32 / 8.0) * Vec3::X * 0.66);
    let bars = bars.map(|foot| stick(foot.with_y(5.7), foot.with_y(6.7), 0.04, IRON));
    let tower = merged((0..5).map(band).chain([gallery, cap]).chain(bars));
    (
        tower.translated_by(LIGHTHOUSE),
        stick(Vec3::Y * 5.7, Vec3::Y * 6.7, 0.6, white).translated_by(LIGHTHOUSE),
    )
}

/// Bollards along the edge, and timber fenders down the wall.
pub fn moorings() -> Mesh {
    let is_clear = |x: f32| (x - CANAL[0]).abs() > CANAL[1] + 0.2 && (x - 25.0).abs() > 1.7;
    let places = (-16..16).map(|n| 4.4 * n as f32).filter(|&x| is_clear(x) && is_clear(x + 2.2));
    merged(places.flat_map(|x| {
        let bollard = lathe(6, |down| {
            (
                [0.01, 0.17, 0.19, 0.11, 0.11, 0.12, 0.16][(6.0 * down).round() as usize],
                0.45 * (1.0 - down),
                IRON,
            )
        });
        let fender = stick(
            Vec3::new(x + 2.2, -1.5, EDGE + 0.14),
            Vec3::new(x + 2.2, TOP + 0.2, EDGE + 0.14),
            0.13,
            1.3 * BARK,
        );
        [bollard.translated_by(Vec3::new(x, TOP, EDGE - 0.22)), fender]
    }))
}

/// The harbour's bed, and the wooded hill behind the town.
pub fn land() -> Mesh {
    let height = |place: Vec2| {
        TOP - 0.1
            + 0.2 * (-12.0 - place.y).clamp(0.0, 32.0)
            + smoothstep(-40.0, -130.0, place.y) * (16.0 + 30.0 * rough(place, 60.0))
    };
    let hill = patch(90, 50, |at| {
        let place = Vec2::new(600.0 * (at.x - 0.5), -220.0 + 200.0 * at.y);
        let shore = smoothstep(80.0, 300.0, place.x.abs());
        (Vec3::new(place.x, height(place).lerp(-2.0, shore), place.y), Vec3::new(0.07, 0.1, 0.04))
    });
    let bed = patch(8, 16, |at| {
        (
            Vec3::new(400.0 * (at.x - 0.5), BED - 30.0 * smoothstep(0.3, 1.0, at.y), 150.0 * at.y - 22.0),
            Vec3::new(0.2, 0.18, 0.12),
        )
    });
    let pines = (0..300_u32).map(|n| {
        let place = Vec2::new(190.0 * (draw((n, 0_u32)) - 0.5), -47.0 - 60.0 * draw((n, 1_u32)));
        pine(Vec3::new(place.x, height(place) - 0.5, place.y), 7.0 + 6.0 * draw((n, 2_u32)), draw(n))
    });
    merged([hill, bed].into_iter().chain(pines))
}
