//! Random shapes and regions.

use welter::glam::{Vec2, Vec3};
use welter::{MAX_DISTANCE, Region, Shape, Voxels};

use super::dice::Dice;

pub fn shape(dice: &mut Dice) -> Shape {
    nested(dice, 3)
}

fn nested(dice: &mut Dice, depth: u32) -> Shape {
    let [a, b, c] = [(); 3].map(|()| dice.number(0.2..3.0, [*Shape::SIZES.start(), *Shape::SIZES.end()]));
    match dice.below(if depth == 0 { 12 } else { 15 }) {
        0..3 => Shape::cuboid(a, b, c),
        3 => dice.pick([Shape::sphere(a), Shape::capsule(a, 0.0)]),
        4 => Shape::capsule(a, b),
        5 => dice.pick([Shape::cylinder(a, b), Shape::cone(a, b)]),
        6 => Shape::convex_hull(cloud(dice, Vec3::new(a, b, c))),
        7 => {
            let vertices = cloud(dice, Vec3::new(a, b, c));
            let last = vertices.len().saturating_sub(1);
            let corner = |dice: &mut Dice| dice.count(0..last + 1, [0, last]) as u32;
            Shape::mesh(vertices, dice.list(3..8, [1, 40], |dice| [(); 3].map(|()| corner(dice))))
        }
        8 => {
            let heights = dice.list(9..10, [6, 30], |dice| dice.signed(0.5, MAX_DISTANCE));
            let columns = dice.count(3..4, [2, 3]);
            Shape::height_field(&heights, columns, Vec2::new(a, b) * 5.0).unwrap_or(Shape::compound([]))
        }
        9 => {
            let cell = |dice: &mut Dice| dice.vector(3.0, Voxels::MAX_COORDINATE as f32).as_ivec3();
            let cells = dice.list(1..12, [0, 60], cell);
            Voxels::new(Vec3::new(a, b, c), cells).map_or(Shape::compound([]), Shape::Voxels)
        }
        10 => nested(dice, 0).rounded(0.2 * a),
        11 if dice.one_in(4) => Shape::half_space(dice.vector(1.0, f32::MAX)),
        11 => Shape::cuboid(a, b, c).rounded(0.2 * a),
        12 => Shape::compound(dice.list(1..4, [1, 6], |dice| {
            let position = dice.vector(2.0, 1.0e4);
            (dice.pose_at(position), nested(dice, depth - 1))
        })),
        _ => {
            let scale =
                [(); 3].map(|()| dice.number(0.5..2.0, [1.0e-6, 1.0e6]) * dice.pick([1.0, 1.0, -1.0]));
            nested(dice, depth - 1).scaled(scale.into())
        }
    }
}

/// Some lie on a lattice, where many share a plane, and some are all but flat.
fn cloud(dice: &mut Dice, size: Vec3) -> Vec<Vec3> {
    let (middle, kind, thickness) =
        (dice.vector(0.5, MAX_DISTANCE), dice.below(4), dice.number(0.1..1.0, [0.0, 1.0]));
    dice.list(5..14, [4, 80], |dice| {
        let point = Vec3::from([(); 3].map(|()| dice.between(-1.0..1.0)));
        let point = match kind {
            0 => (point * 1.5).round(),
            1 => point - point.project_onto(Vec3::ONE) * (1.0 - thickness),
            _ => point,
        };
        middle + point * size
    })
}

pub fn region(dice: &mut Dice, usual: f32) -> Region {
    let [a, b] = [(); 2].map(|()| dice.number(0.3 * usual..usual, [1.0e-3, MAX_DISTANCE]));
    let region = match dice.below(3) {
        0 => Region::circle(a),
        1 => Region::rectangle(2.0 * a, 2.0 * b),
        _ => {
            Region::polygon(dice.list(3..7, [3, Region::MAX_CORNERS], |dice| dice.plan(usual, MAX_DISTANCE)))
        }
    };
    region.moved(dice.plan(2.0, MAX_DISTANCE))
}
