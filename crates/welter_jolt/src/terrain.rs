//! Makes the Jolt shapes that only a static body can have: meshes, heightfields and planes.

use oxijolt::{HeightFieldSettings, limits};
use welter::glam::{IVec2, Mat3, Quat, UVec2, Vec2, Vec3};
use welter::{HeightCell, HeightField, Leaf, Pose};

use crate::Result;

/// A heightfield is given to Jolt in tiles with this many cells along each side. Jolt's own heightfields are square, and cannot
/// leave out single triangles, so a tile with a hole has to be a mesh.
const TILE_CELLS: u32 = 128;
/// A tile of coarse cells has fewer, so that it is at most this many metres wide. Jolt limits how far any shape reaches.
const TILE_WIDTH: f32 = 512.0;
/// Jolt's heightfields have at least this many samples along each side.
const FEWEST_SAMPLES: u32 = 3;
/// Jolt takes a sample of this height for none.
const NO_SAMPLE: f32 = f32::MAX;

/// A Jolt shape, and its pose in the body's frame.
type Part = (oxijolt::Shape, Pose);

/// Makes a mesh of vertices that are in the leaf's frame.
pub(crate) fn mesh(
    leaf: Leaf<'_>,
    vertices: impl Iterator<Item = Vec3>,
    triangles: impl Iterator<Item = [u32; 3]>,
) -> Result<Part> {
    let is_mirrored = leaf.basis.determinant() < 0.0;
    let wound: Vec<_> = triangles.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }).collect();
    let placed: Vec<_> = vertices.map(|vertex| leaf.place(vertex).into()).collect();
    Ok((oxijolt::Shape::new_mesh(&placed, &wound)?.0, Pose::IDENTITY))
}

/// Makes the largest plane that Jolt allows. One that is not alone leaves room for other parts to move the centre of mass, from
/// which Jolt measures a shape's reach.
pub(crate) fn plane(leaf: Leaf<'_>, normal: Vec3, is_alone: bool) -> Result<Part> {
    let normal = (leaf.basis.inverse().transpose() * normal.normalize()).normalize();
    // Jolt bounds a plane by a cube behind it, whose corners reach farther once it is turned.
    let share = if is_alone && normal.cmpeq(Vec3::ZERO).bitmask().count_ones() == 2 { 0.999 } else { 0.5 };
    let reach = share * (limits::MAX_SHAPE_EXTENT - leaf.origin.abs().max_element());
    Ok((oxijolt::Shape::new_plane(normal.into(), 0.0, reach)?, Pose::at(leaf.origin)))
}

/// Makes a shape that nothing touches, for voxels that have all been dug out. Jolt allows no compound without parts.
pub(crate) fn nothing() -> Result<oxijolt::Shape> {
    let samples = [NO_SAMPLE; (FEWEST_SAMPLES * FEWEST_SAMPLES) as usize];
    Ok(oxijolt::Shape::new_height_field(FEWEST_SAMPLES, &samples, &HeightFieldSettings::default())?)
}

pub(crate) fn add_height_field(leaf: Leaf<'_>, field: &HeightField, parts: &mut Vec<Part>) -> Result<()> {
    let cells = field.nodes() - 1;
    let cell_size =
        field.size() / cells.as_vec2() * Vec2::new(leaf.basis.x_axis.length(), leaf.basis.z_axis.length());
    let side = ((TILE_WIDTH / cell_size.max_element()) as u32).clamp(FEWEST_SAMPLES - 1, TILE_CELLS);
    for place in grid((cells + side - 1) / side) {
        let first = place * side;
        let tile = Tile { leaf, field, first, cells: (cells - first).min(UVec2::splat(side)) };
        if tile.is_whole() && is_unsheared(leaf.basis) {
            parts.push(tile.to_height_field()?);
        } else {
            parts.extend(tile.to_mesh()?);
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

    fn to_height_field(&self) -> Result<Part> {
        // Jolt splits a cell along its other diagonal, so its grid is laid a quarter turn round. It starts from the tile's
        // corner of least X and greatest Z.
        let start = UVec2::new(0, self.cells.y);
        let is_mirrored = self.leaf.basis.determinant() < 0.0;
        let [along, across] = if is_mirrored { [IVec2::X, IVec2::NEG_Y] } else { [IVec2::NEG_Y, IVec2::X] };

        let count = (self.cells.max_element() + 1).max(FEWEST_SAMPLES);
        let sample =
            |at: UVec2| self.height(start.checked_add_signed(along * at.x as i32 + across * at.y as i32)?);
        let samples: Vec<_> = grid(UVec2::splat(count)).map(|at| sample(at).unwrap_or(NO_SAMPLE)).collect();

        let step = |way: IVec2| {
            let plan = way.as_vec2() * self.cell_size();
            Vec3::new(plan.x, 0.0, plan.y)
        };
        let [x, y, z] = [step(along), Vec3::Y, step(across)].map(|axis| self.leaf.basis * axis);
        let scale = Vec3::new(x.length(), y.length(), z.length());
        let rotation = Quat::from_mat3(&Mat3::from_cols(x / scale.x, y / scale.y, z / scale.z));
        let settings = HeightFieldSettings::default().scale(scale.into()).bits_per_sample(16);
        // Composing poses makes the rotation a unit one to the last bits, as Jolt needs.
        let pose = Pose::at(self.leaf.place(self.point(start.as_vec2())))
            .transform_pose(Pose::new(Vec3::ZERO, rotation));
        Ok((oxijolt::Shape::new_height_field(count, &samples, &settings)?, pose))
    }

    /// Gives `None` if the tile is all hole.
    fn to_mesh(&self) -> Result<Option<Part>> {
        let size = self.cells.as_vec2() * self.cell_size();
        let mut piece =
            HeightField::from_fn(self.cells + 1, size, |node| self.height(node).unwrap_or_default())?;
        let cell = |cell: UVec2| self.field.cell(self.first + cell).unwrap_or_default();
        piece.set_cells([UVec2::ZERO, self.cells - 1], cell)?;
        // Each vertex is placed from the whole field's corner, so that it has the same bits in the tiles that share it.
        let vertices = grid(self.cells + 1)
            .map(|node| self.point(node.as_vec2()).with_y(self.height(node).unwrap_or_default()));
        piece.triangles().next().map(|_| mesh(self.leaf, vertices, piece.triangles())).transpose()
    }
}
