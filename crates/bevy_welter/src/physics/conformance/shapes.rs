//! One shape of each kind. Each is a few metres across, and lopsided where its kind allows, so that a wrong turn or mirror shows.

use bevy::prelude::*;
use welter::{HeightCell, HeightField, Pose, Shape, Voxels};

/// What an engine can be expected to weigh of a shape.
#[derive(Clone, Copy)]
pub(super) enum Inside {
    /// The shape has an inside, and all of it has weight.
    Filled,
    /// The shape is a sheet or is endless, so a body needs another collider to have a weight.
    None,
    /// The shape is an open mesh whose hull holds this many m³. Engines differ on how much of that they weigh.
    Open(f32),
}

/// Gives a vector with parts from -1 to 1, which depends on the arguments alone.
pub(super) fn draw(trial: usize, what: u32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| 2.0 * welter::random((trial, [what, axis])) - 1.0))
}

/// Gives each kind's name, its shape, and what it has inside.
pub(super) fn every_kind() -> welter::Result<Vec<(&'static str, Shape, Inside)>> {
    let cells = (0..150).map(|n| (draw(n, 2) * 4.0).as_ivec3());
    let parts = [Shape::cuboid(2.0, 0.8, 1.5), Shape::sphere(0.7), Shape::cylinder(0.5, 2.0)];
    let placed = parts.into_iter().zip(0..).map(|(part, n)| (Pose::at(draw(n, 3)).turned(draw(n, 4)), part));
    let sail = Shape::mesh([Vec3::X * 2.5, Vec3::Y * 2.5, Vec3::splat(-1.5)], [[0, 1, 2]]);
    Ok(vec![
        ("cuboid", Shape::cuboid(1.5, 2.0, 3.0), Inside::Filled),
        ("sphere", Shape::sphere(1.2), Inside::Filled),
        ("capsule", Shape::capsule(0.8, 1.6), Inside::Filled),
        ("cylinder", Shape::cylinder(1.0, 2.0), Inside::Filled),
        ("cone", Shape::cone(1.3, 2.5), Inside::Filled),
        ("hull", Shape::convex_hull((0..12).map(|n| draw(n, 1) * 1.8)), Inside::Filled),
        ("rounded", Shape::cuboid(1.0, 2.0, 1.2).rounded(0.4), Inside::Filled),
        ("compound", Shape::compound(placed), Inside::Filled),
        ("triangle", sail, Inside::None),
        ("closed-mesh", ring(), Inside::Filled),
        ("open-mesh", open_pyramid(), Inside::Open(3.0 * 2.5 * 2.0 / 3.0)),
        ("heightfield", Shape::HeightField(rough_ground()?), Inside::None),
        ("voxels", Shape::Voxels(Voxels::new(Vec3::new(0.5, 0.4, 0.6), cells)?), Inside::Filled),
        ("half-space", Shape::half_space(Vec3::new(0.6, 0.8, 0.0)), Inside::None),
    ])
}

/// A closed ring with five sides and a square section, which lies flat. It fills under half of its hull.
pub(super) fn ring() -> Shape {
    const SIDES: u32 = 5;
    let section = [(2.0, -0.4), (2.0, 0.4), (1.5, 0.4), (1.5, -0.4)].map(|(out, up)| Vec3::new(out, up, 0.0));
    let turn =
        |side: u32| Pose::IDENTITY.turned(Vec3::Y * (std::f32::consts::TAU * side as f32 / SIDES as f32));
    let vertices = (0..SIDES).flat_map(|side| section.map(|corner| turn(side).transform_point(corner)));
    let triangles = (0..4 * SIDES).flat_map(|quad| {
        let corner = |along: u32, round: u32| (quad / 4 + along) % SIDES * 4 + (quad + round) % 4;
        [[corner(0, 0), corner(1, 0), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(0, 1)]]
    });
    Shape::mesh(vertices, triangles)
}

/// A leaning pyramid with no base. It is 3 by 2.5 m at the bottom, and 2 m high.
fn open_pyramid() -> Shape {
    let base = [(-1.5, -1.0), (-1.5, 1.5), (1.5, 1.5), (1.5, -1.0)].map(|(x, z)| Vec3::new(x, -1.0, z));
    Shape::mesh(base.into_iter().chain([Vec3::new(0.6, 1.0, 0.0)]), (0..4).map(|n| [n, (n + 1) % 4, 4]))
}

/// Ground of 12 by 7 nodes, with cells that are split either way, and cells that lack one triangle or both.
fn rough_ground() -> welter::Result<HeightField> {
    let nodes = UVec2::new(12, 7);
    let height = |node: UVec2| 0.4 * draw((10 * node.x + node.y) as usize, 0).x;
    let mut field = HeightField::from_fn(nodes, Vec2::new(5.0, 4.0), height)?;
    field.set_cells([UVec2::ZERO, nodes - 2], |cell| {
        let kind = (7 * cell.x + 4 * cell.y) % 9;
        HeightCell::new(kind % 2 == 1, [!matches!(kind, 4 | 5 | 8), kind < 6])
    })?;
    Ok(field)
}
