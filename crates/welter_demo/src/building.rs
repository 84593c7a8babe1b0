//! Lays out buildings as boxes.

use welter::glam::{Vec3, Vec3Swizzles};

/// The least and the greatest corner of a box.
pub type Block = [Vec3; 2];

/// The boxes of a wall along X or Z, on the line at `place`, with this half thickness. Each opening has its two ends, its sill and its
/// lintel, and they are in order.
pub fn wall(
    (axis, place, half): (Vec3, f32, f32),
    [start, end]: [f32; 2],
    [bottom, top]: [f32; 2],
    openings: &[[f32; 4]],
) -> Vec<Block> {
    let corner = |along: f32, y: f32, side: f32| axis * along + axis.zyx() * (place + side) + Vec3::Y * y;
    let piece =
        |[from, to]: [f32; 2], [low, high]: [f32; 2]| [corner(from, low, -half), corner(to, high, half)];
    let (mut blocks, mut from) = (Vec::new(), start);
    for &[left, right, sill, lintel] in openings {
        blocks.push(piece([from, left], [bottom, top]));
        blocks.extend(
            [[bottom, bottom + sill], [bottom + lintel, top]].map(|heights| piece([left, right], heights)),
        );
        from = right;
    }
    blocks.push(piece([from, end], [bottom, top]));
    blocks.retain(|[low, high]| high.y > low.y);
    blocks
}

/// The top and the legs of a table, from the least corner of its place on the floor.
pub fn table([x, y, z]: [f32; 3], [width, depth]: [f32; 2]) -> Vec<Block> {
    let feet = [x + 0.1, x + width - 0.22].into_iter().flat_map(|x| [[x, z + 0.1], [x, z + depth - 0.22]]);
    let legs = feet.map(|[x, z]| [[x, y, z], [x + 0.12, y + 0.7, z + 0.12]]);
    std::iter::once([[x, y + 0.7, z], [x + width, y + 0.8, z + depth]])
        .chain(legs)
        .map(|it| it.map(Vec3::from))
        .collect()
}
