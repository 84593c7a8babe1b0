//! Makes the Jolt shapes that only a static body can have: meshes, heightfields and planes.

use std::collections::BTreeMap;

use oxijolt::{HeightFieldSettings, limits};
use welter::glam::{IVec2, Mat3, Quat, UVec2, Vec2, Vec3};
use welter::{HeightCell, HeightField, Leaf, Pose};

use crate::Result;
use crate::sector::{Sector, StaticPart};

/// A heightfield is given to Jolt in tiles with this many cells along each side. Jolt's own heightfields are square, and cannot
/// leave out single triangles, so a tile with a hole has to be a mesh.
const TILE_CELLS: u32 = 128;
/// A tile of coarse cells has fewer, so that it is at most this many metres wide. Jolt limits how far any shape reaches.
const TILE_WIDTH: f32 = 512.0;
/// Jolt's heightfields have at least this many samples along each side.
const FEWEST_SAMPLES: u32 = 3;
/// Jolt stores a heightfield in blocks with this many samples along each side.
const BLOCK_SAMPLES: u32 = 2;
/// Jolt takes a sample of this height for none.
const NO_SAMPLE: f32 = f32::MAX;

/// Adds a mesh of vertices that are in the leaf's frame, as one part for each sector that it needs.
pub(crate) fn add_mesh(
    leaf: Leaf<'_>,
    vertices: impl Iterator<Item = Vec3>,
    triangles: impl Iterator<Item = [u32; 3]>,
    parts: &mut Vec<StaticPart>,
) -> Result<()> {
    let is_mirrored = leaf.basis.determinant() < 0.0;
    let mut placed: Vec<_> = vertices.map(|vertex| leaf.place(vertex)).collect();
    let (mut sectors, mut pieces) = (BTreeMap::<Sector, Vec<_>>::new(), Vec::new());
    for [a, b, c] in triangles {
        pieces.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
        while let Some(mut triangle) = pieces.pop() {
            let corners = triangle.map(|index| placed[index as usize]);
            if let Some(sector) = Sector::holding(corners) {
                sectors.entry(sector).or_default().push(triangle);
            } else if !is_beyond_any_world(corners) {
                // A triangle that is too large is cut in two, across its longest edge.
                let edges = Vec3::from([0, 1, 2].map(|n| corners[n].distance(corners[(n + 1) % 3])));
                triangle.rotate_left(edges.max_position());
                let ([a, b, c], middle) = (triangle, placed.len() as u32);
                placed.push(placed[a as usize].midpoint(placed[b as usize]));
                pieces.extend([[a, middle, c], [middle, b, c]]);
            }
        }
    }
    for (sector, mut triangles) in sectors {
        // Jolt checks the reach of every vertex, so each sector gets only its own.
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        for index in triangles.as_flattened_mut() {
            *index = used.partition_point(|other| other < index) as u32;
        }
        let own: Vec<_> =
            used.iter().map(|&index| (placed[index as usize] - sector.center()).into()).collect();
        parts.push((sector, oxijolt::Shape::new_mesh(&own, &triangles)?.0, Pose::at(sector.center())));
    }
    Ok(())
}

/// Whether a triangle lies so far out that no body could touch it, wherever in Jolt's world its own body stood.
fn is_beyond_any_world(corners: [Vec3; 3]) -> bool {
    let [a, b, c] = corners;
    let nearest = Vec3::ZERO.clamp(a.min(b).min(c), a.max(b).max(c));
    nearest.length() > 2.0 * Vec3::splat(limits::MAX_POSITION).length()
}

/// Makes the largest plane that Jolt allows. One that is not alone leaves room for other parts to move the centre of mass, from
/// which Jolt measures a shape's reach.
pub(crate) fn plane(leaf: Leaf<'_>, normal: Vec3, is_alone: bool) -> Result<StaticPart> {
    let normal = (leaf.basis.inverse().transpose() * normal.normalize()).normalize();
    // Jolt bounds a plane by a cube behind it, whose corners reach farther once it is turned.
    let share = if is_alone && normal.cmpeq(Vec3::ZERO).bitmask().count_ones() == 2 { 0.999 } else { 0.5 };
    let reach = share * (limits::MAX_SHAPE_EXTENT - leaf.origin.abs().max_element());
    Ok((Sector::default(), oxijolt::Shape::new_plane(normal.into(), 0.0, reach)?, Pose::at(leaf.origin)))
}

/// Makes a shape that nothing touches, for voxels that have all been dug out. Jolt allows no compound without parts.
pub(crate) fn nothing() -> Result<oxijolt::Shape> {
    let samples = [NO_SAMPLE; (FEWEST_SAMPLES * FEWEST_SAMPLES) as usize];
    Ok(oxijolt::Shape::new_height_field(FEWEST_SAMPLES, &samples, &HeightFieldSettings::default())?)
}

pub(crate) fn add_height_field(
    leaf: Leaf<'_>,
    field: &HeightField,
    parts: &mut Vec<StaticPart>,
) -> Result<()> {
    let cells = field.nodes() - 1;
    let cell_size =
        field.size() / cells.as_vec2() * Vec2::new(leaf.basis.x_axis.length(), leaf.basis.z_axis.length());
    let side = ((TILE_WIDTH / cell_size.max_element()) as u32).clamp(FEWEST_SAMPLES - 1, TILE_CELLS);
    for place in grid((cells + side - 1) / side) {
        let first = place * side;
        let tile = Tile { leaf, field, first, cells: (cells - first).min(UVec2::splat(side)) };
        let is_regular = tile.is_whole() && is_unsheared(leaf.basis);
        match is_regular.then(|| tile.to_height_field()).transpose()?.flatten() {
            Some(part) => parts.push(part),
            None => tile.add_as_mesh(parts)?,
        }
    }
    Ok(())
}

/// The places of a grid of this size, row by row.
fn grid(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

fn is_unsheared(basis: Mat3) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| basis.col(axis).normalize());
    [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < 1.0e-5)
}

/// A rectangle of a heightfield's cells.
struct Tile<'a> {
    leaf: Leaf<'a>,
    field: &'a HeightField,
    first: UVec2,
    cells: UVec2,
}

impl Tile<'_> {
    fn is_whole(&self) -> bool {
        grid(self.cells).all(|cell| self.field.cell(self.first + cell) == Some(HeightCell::WHOLE))
    }

    fn cell_size(&self) -> Vec2 {
        self.field.size() / (self.field.nodes() - 1).as_vec2()
    }

    /// Gives the point at height zero, in the field's frame, that lies this many cells from the tile's first corner.
    fn point(&self, cells: Vec2) -> Vec3 {
        let plan = (self.first.as_vec2() + cells) * self.cell_size() - 0.5 * self.field.size();
        Vec3::new(plan.x, 0.0, plan.y)
    }

    fn height(&self, node: UVec2) -> Option<f32> {
        self.field.height(self.first + node).filter(|_| node.cmple(self.cells).all())
    }

    /// Gives `None` if the tile is too wide or too steep for one Jolt shape.
    fn to_height_field(&self) -> Result<Option<StaticPart>> {
        // Jolt splits a cell along its other diagonal, so its grid is laid a quarter turn round. It starts from the tile's
        // corner of least X and greatest Z.
        let start = UVec2::new(0, self.cells.y);
        let is_mirrored = self.leaf.basis.determinant() < 0.0;
        let [along, across] = if is_mirrored { [IVec2::X, IVec2::NEG_Y] } else { [IVec2::NEG_Y, IVec2::X] };

        let count = (self.cells.max_element() + 1).max(FEWEST_SAMPLES);
        let sample =
            |at: UVec2| self.height(start.checked_add_signed(along * at.x as i32 + across * at.y as i32)?);
        let heights = || grid(UVec2::splat(count)).map(sample);
        let (low, high) =
            heights().flatten().fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it), high.max(it)));
        // The tile's own origin is put halfway up, since Jolt measures its reach from there too.
        let middle = low.midpoint(high);
        let samples: Vec<_> = heights().map(|height| height.map_or(NO_SAMPLE, |it| it - middle)).collect();

        let step = |way: IVec2| {
            let plan = way.as_vec2() * self.cell_size();
            Vec3::new(plan.x, 0.0, plan.y)
        };
        let [x, y, z] = [step(along), Vec3::Y, step(across)].map(|axis| self.leaf.basis * axis);
        let scale = Vec3::new(x.length(), y.length(), z.length());
        let rotation = Quat::from_mat3(&Mat3::from_cols(x / scale.x, y / scale.y, z / scale.z));
        let settings = HeightFieldSettings::default().scale(scale.into()).bits_per_sample(16);
        // Composing poses makes the rotation a unit one to the last bits, as Jolt needs.
        let pose = Pose::at(self.leaf.place(self.point(start.as_vec2()).with_y(middle)))
            .transform_pose(Pose::new(Vec3::ZERO, rotation));
        // Jolt bounds a heightfield by its whole square in whole blocks, even where that has no samples.
        let size = Vec3::splat((count.next_multiple_of(BLOCK_SAMPLES) - 1) as f32).with_y(0.5 * (high - low));
        let ends = [Vec3::ZERO, x * size.x, z * size.z, (x + z) * size.x].map(|way| pose.position + way);
        Sector::holding(ends.into_iter().flat_map(|end| [end - y * size.y, end + y * size.y]))
            .filter(|_| (size * scale).max_element() < limits::MAX_SHAPE_EXTENT - 1.0)
            .map(|sector| Ok((sector, oxijolt::Shape::new_height_field(count, &samples, &settings)?, pose)))
            .transpose()
    }

    fn add_as_mesh(&self, parts: &mut Vec<StaticPart>) -> Result<()> {
        let size = self.cells.as_vec2() * self.cell_size();
        let mut piece =
            HeightField::from_fn(self.cells + 1, size, |node| self.height(node).unwrap_or_default())?;
        let cell = |cell: UVec2| self.field.cell(self.first + cell).unwrap_or_default();
        piece.set_cells([UVec2::ZERO, self.cells - 1], cell)?;
        // Each vertex is placed from the whole field's corner, so that it has the same bits in the tiles that share it.
        let vertices = grid(self.cells + 1)
            .map(|node| self.point(node.as_vec2()).with_y(self.height(node).unwrap_or_default()));
        add_mesh(self.leaf, vertices, piece.triangles(), parts)
    }
}
