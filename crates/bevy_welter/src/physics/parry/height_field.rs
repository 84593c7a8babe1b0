//! Gives Parry's heightfields in Welter's terms. Parry keeps its heights and cells in columns that run along Z.

use bevy::prelude::*;
use welter::{HeightCell, HeightField, Result, Shape};

use super::parry_shape::{self as parry, HeightFieldCellStatus as Status};

pub(super) fn convert(field: &parry::HeightField) -> Shape {
    // What a heightfield cannot hold, such as a height of NaN, a mesh can lose triangle by triangle.
    whole(field).map_or_else(
        |_| {
            let (vertices, triangles) = field.to_trimesh();
            Shape::mesh(vertices, triangles)
        },
        |converted| Shape::HeightField(converted).scaled(field.scale().signum().with_y(1.0)),
    )
}

fn whole(field: &parry::HeightField) -> Result<HeightField> {
    let mut converted =
        HeightField::from_fn(nodes(field), field.scale().xz().abs(), |node| height(field, node))?;
    let plain = vec![Status::empty(); field.nrows()];
    for corners in
        differences(field.cells_statuses().data().chunks(field.nrows()), std::iter::repeat(&plain[..]))
    {
        converted.set_cells(corners, |place| cell(field, place))?;
    }
    Ok(converted)
}

/// Gives `converted`, which was made from `old`, with the changes from that to `new`. It is `None` if the grid has changed.
pub(super) fn edited(
    converted: &HeightField,
    old: &parry::HeightField,
    new: &parry::HeightField,
) -> Option<HeightField> {
    if (nodes(old), old.scale()) != (nodes(new), new.scale()) {
        return None;
    }
    let (mut converted, rows) = (converted.clone(), new.nrows());
    for corners in differences(new.heights().data().chunks(rows + 1), old.heights().data().chunks(rows + 1)) {
        converted.set_heights(corners, |node| height(new, node)).ok()?;
    }
    for corners in
        differences(new.cells_statuses().data().chunks(rows), old.cells_statuses().data().chunks(rows))
    {
        converted.set_cells(corners, |place| cell(new, place)).ok()?;
    }
    Some(converted)
}

fn nodes(field: &parry::HeightField) -> UVec2 {
    UVec2::new(field.ncols() as u32, field.nrows() as u32) + 1
}

fn height(field: &parry::HeightField, node: UVec2) -> f32 {
    field.heights()[(node.y as usize, node.x as usize)] * field.scale().y
}

fn cell(field: &parry::HeightField, place: UVec2) -> HeightCell {
    let status = field.cell_status(place.y as usize, place.x as usize);
    let has =
        [Status::LEFT_TRIANGLE_REMOVED, Status::RIGHT_TRIANGLE_REMOVED].map(|gone| !status.contains(gone));
    HeightCell::new(status.contains(Status::ZIGZAG_SUBDIVISION), has)
}

/// Gives the corners of a rectangle for each run of neighbouring columns that differ.
fn differences<'a, T: PartialEq + 'a>(
    new: impl Iterator<Item = &'a [T]>,
    old: impl Iterator<Item = &'a [T]>,
) -> Vec<[UVec2; 2]> {
    let mut rectangles = Vec::<[UVec2; 2]>::new();
    for ((new, old), x) in new.zip(old).zip(0..) {
        let differs = |(new, old): (&T, &T)| new != old;
        let Some(first) = new.iter().zip(old).position(differs) else { continue };
        let last = new.iter().zip(old).rposition(differs).unwrap_or(first);
        let [low, high] = [first, last].map(|z| UVec2::new(x, z as u32));
        match rectangles.last_mut() {
            Some(run) if run[1].x + 1 == x => *run = [run[0].min(low), run[1].max(high)],
            _ => rectangles.push([low, high]),
        }
    }
    rectangles
}
