//! What one leaf of a shape becomes in a solid: a convex part, or many pieces under a tree of their own.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::grid_frame::GridFrame;
use super::mesh::TriangleMesh;
use super::part::Part;
use super::primitive::Primitive;
use crate::base::{Result, check_point};
use crate::geometry::{Bounds, BvhQuery, HeightField, Leaf, Shape, Voxels};
use crate::math::Checksum;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Member {
    Convex(Part),
    Mesh(TriangleMesh),
    HeightField { frame: Box<GridFrame>, field: HeightField },
    Voxels { frame: Box<GridFrame>, voxels: Voxels },
}

impl Member {
    pub fn new(leaf: Leaf<'_>) -> Result<Self> {
        let frame = || GridFrame::new(leaf.basis, leaf.origin).map(Box::new);
        Ok(match leaf.shape {
            Shape::Mesh { vertices, triangles } => {
                let is_in_place = leaf.basis == Mat3::IDENTITY && leaf.origin == Vec3::ZERO;
                let placed = || vertices.iter().map(|&vertex| leaf.place(vertex)).collect();
                Self::Mesh(TriangleMesh::new(
                    if is_in_place { vertices.clone() } else { placed() },
                    triangles.clone(),
                )?)
            }
            Shape::HeightField(field) => Self::HeightField { frame: frame()?, field: field.clone() },
            Shape::Voxels(voxels) => Self::Voxels { frame: frame()?, voxels: voxels.clone() },
            _ => Self::Convex(Part::new(leaf)?),
        })
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Convex(part) => part.bounds(),
            Self::Mesh(mesh) => mesh.bounds,
            Self::HeightField { frame, field } => frame.outside(field.tiles.bounds()),
            Self::Voxels { frame, voxels } => frame.outside(voxels.blocks.bounds()),
        }
    }

    /// Refuses a member that reaches out of the world, unless it is meant to be endless.
    pub fn check(&self) -> Result<()> {
        let bounds = self.bounds();
        if !matches!(self, Self::Convex(Part::HalfSpace { .. })) {
            check_point("shape", bounds.low.abs().max(bounds.high.abs()))?;
        }
        bounds.check()
    }

    /// Offers each piece that `query` may touch, until `visit` gives true. It returns whether that happened.
    pub fn any_primitive(&self, query: &impl BvhQuery, visit: &mut dyn FnMut(Primitive) -> bool) -> bool {
        match self {
            Self::Convex(part) => visit(Primitive::Part(part)),
            Self::Mesh(mesh) => mesh.any_triangle(query, &mut |corners| visit(Primitive::Triangle(corners))),
            Self::HeightField { frame, field } => field.any_triangle(&frame.query(query), &mut |corners| {
                visit(Primitive::Triangle(&corners.map(|corner| frame.place(corner))))
            }),
            Self::Voxels { frame, voxels } => {
                voxels.any_cell(&frame.query(query), &mut |cell| visit(Primitive::Voxel(&(&**frame, cell))))
            }
        }
    }

    pub fn is_grid(&self) -> bool {
        matches!(self, Self::HeightField { .. } | Self::Voxels { .. })
    }

    /// If both are the same heightfield or voxels but for edits, visits boxes around those, and gives true.
    pub fn visit_edits(&self, old: &Self, mut visit: impl FnMut(Bounds)) -> bool {
        match (self, old) {
            (Self::HeightField { frame, field }, Self::HeightField { frame: old_frame, field: old }) => {
                frame == old_frame && field.visit_changes(old, |area| visit(frame.outside(area)))
            }
            (Self::Voxels { frame, voxels }, Self::Voxels { frame: old_frame, voxels: old }) => {
                frame == old_frame && voxels.visit_changes(old, |area| visit(frame.outside(area)))
            }
            _ => false,
        }
    }

    /// For a heightfield or voxels, gives a digest of what lies near `area`.
    pub fn digest_within(&self, area: Bounds) -> Option<Checksum> {
        match self {
            Self::HeightField { frame, field } => {
                let grid = (field.nodes().to_array(), field.size());
                Some(Checksum::of(((&**frame, grid), field.tiles.digest_within(&frame.query(&area)))))
            }
            Self::Voxels { frame, voxels } => Some(Checksum::of((
                (&**frame, voxels.cell_size()),
                voxels.blocks.digest_within(&frame.query(&area)),
            ))),
            _ => None,
        }
    }
}

/// Two digests of a shape's members. The first is of the convex parts, and of all the meshes' triangles as one list. The
/// second adds the grids.
pub(super) fn digests_of(members: &[Member]) -> [Checksum; 2] {
    let convex =
        members.iter().filter_map(|it| if let Member::Convex(part) = it { Some(part) } else { None });
    let meshes = members.iter().filter_map(|it| if let Member::Mesh(mesh) = it { Some(mesh) } else { None });
    let mut sum = Checksum::of(convex.clone().count());
    convex.for_each(|part| sum.add(part));
    sum.add(meshes.clone().map(|mesh| mesh.triangles().len()).sum::<usize>());
    meshes.flat_map(TriangleMesh::triangles).for_each(|corners| sum.add(corners));
    let without_grids = sum;
    for member in members {
        match member {
            Member::HeightField { frame, field } => sum.add((0_u32, (&**frame, field))),
            Member::Voxels { frame, voxels } => sum.add((1_u32, (&**frame, voxels))),
            Member::Convex(_) | Member::Mesh(_) => {}
        }
    }
    [without_grids, sum]
}
