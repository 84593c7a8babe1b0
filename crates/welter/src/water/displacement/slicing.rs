//! Turns a shape's parts into pieces short enough to follow the waves.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::piece::{Form, Piece};
use super::revolution::Revolution;
use super::{closed_mesh, polyhedron};
use crate::base::{Error, Result, check_range};
use crate::geometry::{Bounds, Leaf, Polytope, Shape, outline};

/// A part is cut into slices about this long, in metres.
const SLICE_LENGTH: f32 = 3.0;
/// No part that floats is longer than this, in metres.
const MAX_LENGTH: f32 = 4.0e4;
/// The most slices along a part's longest axis, and along its second longest.
const MAX_SLICES: [usize; 2] = [8, 3];
/// The most corners that a convex hull keeps, and that the hull of a mesh keeps.
pub(super) const MAX_HULL_VERTICES: usize = 256;
pub(super) const MAX_MESH_VERTICES: usize = 64;
/// A slice of a closed mesh that has less than this share of the volume that it was cut from is empty but for rounding.
const EMPTY_SHARE: f32 = 1.0e-4;

/// The results of the slow work on one leaf, kept so that a moved leaf can reuse them: its hull, and that
/// hull's slices.
#[derive(Debug)]
pub(super) struct Sliced {
    shape: Shape,
    whole: (Form, Vec3),
    /// The two axes that the leaf is cut along, each with its number of slices.
    plan: [(usize, usize); 2],
    slices: Vec<Slice>,
}

/// Adds a leaf's pieces. If `earlier` was made from the same shape, its hull and slices are reused, which
/// gives the same bits.
pub(super) fn slice(leaf: Leaf<'_>, earlier: Option<&Sliced>, pieces: &mut Vec<Piece>) -> Result<Sliced> {
    let earlier = earlier.filter(|earlier| earlier.shape == *leaf.shape);
    let (form, scale) = earlier.map_or_else(|| form_of(leaf.shape), |earlier| Ok(earlier.whole.clone()))?;
    let basis = leaf.basis * Mat3::from_diagonal(scale);
    let extents = |sign: f32| Vec3::from(Vec3::AXES.map(|axis| sign * form.extent(sign * axis)));
    let (low, high) = (extents(-1.0), extents(1.0));
    let lengths = (high - low) * Vec3::from([0, 1, 2].map(|axis| basis.col(axis).length()));
    for length in lengths.to_array() {
        check_range("scaled size", length, 0.5 * Shape::SIZES.start()..=MAX_LENGTH)?;
    }
    // A box's variance is L²/12. The inverse is taken before the stretch, where it is well conditioned.
    let inverse =
        basis.try_inverse().ok_or(Error::Invalid { field: "scale", problem: "flattens the shape" })?;
    let thinness =
        inverse.transpose() * isotropic_floor(form.moments().covariance * 12.0).inverse() * inverse;

    // The two longest axes are each cut into slices of about `SLICE_LENGTH`.
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| lengths[b].total_cmp(&lengths[a]));
    let plan =
        [0, 1].map(|n| (axes[n], ((lengths[axes[n]] / SLICE_LENGTH + 0.5) as usize).clamp(1, MAX_SLICES[n])));
    let slices = match earlier.filter(|earlier| earlier.plan == plan) {
        Some(earlier) => earlier.slices.clone(),
        None => cut_up(form.clone(), (low, high), plan),
    };
    pieces.extend(slices.iter().map(|(form, scale, shift)| {
        Piece::new(form.clone(), basis * Mat3::from_diagonal(*scale), leaf.origin + basis * *shift, thinness)
    }));
    Ok(Sliced { shape: leaf.shape.clone(), whole: (form, scale), plan, slices })
}

impl Piece {
    /// A convex leaf as one piece, for water that has no waves.
    pub(in crate::water) fn whole(leaf: Leaf<'_>) -> Result<Self> {
        let (form, scale) = form_of(leaf.shape)?;
        Ok(Self::new(form, leaf.basis * Mat3::from_diagonal(scale), leaf.origin, Mat3::ZERO))
    }
}

fn cut_up(form: Form, (low, high): (Vec3, Vec3), plan: [(usize, usize); 2]) -> Vec<Slice> {
    let mut slices = vec![(form, Vec3::ONE, Vec3::ZERO)];
    for (axis, count) in plan.into_iter().filter(|&(_, count)| count > 1) {
        let stop = |index: usize| low[axis] + (high[axis] - low[axis]) * (index as f32 / count as f32);
        let split = |whole: &Slice| (0..count).map(|n| slab(whole, axis, stop(n), stop(n + 1))).collect();
        if let Some(finer) = slices.iter().map(split).collect::<Option<Vec<Vec<_>>>>() {
            slices = finer.into_iter().flatten().flatten().collect();
        }
    }
    slices
}

/// Keeps a sliver's covariance from being singular after rounding.
fn isotropic_floor(covariance: Mat3) -> Mat3 {
    covariance + Mat3::IDENTITY * (1.0e-4 * covariance.diagonal().element_sum())
}

/// Gives a form of about unit size, and the scale that stretches it to the shape's size.
fn form_of(shape: &Shape) -> Result<(Form, Vec3)> {
    let upright = |revolution, radius: f32, height: f32| {
        (Form::Revolution(revolution), Vec3::new(radius, 0.5 * height, radius))
    };
    Ok(match *shape {
        Shape::Cuboid { size } => (Form::Cube, 0.5 * size),
        Shape::Sphere { radius } => (Form::Revolution(Revolution::capsule(0.0)), Vec3::splat(radius)),
        Shape::Capsule { radius, length } => {
            (Form::Revolution(Revolution::capsule(0.5 * length / radius)), Vec3::splat(radius))
        }
        Shape::Cylinder { radius, height } => upright(Revolution::CYLINDER, radius, height),
        Shape::Cone { radius, height } => upright(Revolution::CONE, radius, height),
        Shape::ConvexHull { ref points } => unit_form(Form::Hull, Polytope::hull(points, MAX_HULL_VERTICES)?),
        Shape::Mesh { ref vertices, ref triangles } => {
            let hull = Polytope::hull(&outline(shape), MAX_MESH_VERTICES)?;
            match closed_mesh::enclosed(vertices, triangles, hull.moments().volume) {
                Some(solid) => unit_form(Form::Polyhedron, solid),
                None => unit_form(Form::Hull, hull),
            }
        }
        Shape::Rounded { ref shape, .. } => form_of(shape)?,
        _ => return Err(Error::Invalid { field: "shape", problem: "is not a single convex part" }),
    })
}

fn unit_form(form: fn(Arc<Polytope>) -> Form, mut solid: Polytope) -> (Form, Vec3) {
    let scale = Bounds::of(&solid.vertices).half();
    solid.vertices.iter_mut().for_each(|vertex| *vertex /= scale);
    (form(solid.into()), scale)
}

/// A form, with the scale and shift that place it in the frame of the form that it was cut from.
type Slice = (Form, Vec3, Vec3);

/// Gives the part of a slice from `low` to `high` along an axis, or `None` if the slice cannot be cut that
/// way. The part itself is `None` if it is empty, as in the middle of a ring.
fn slab((form, scale, shift): &Slice, axis: usize, low: f32, high: f32) -> Option<Option<Slice>> {
    let (mut scale, mut shift) = (*scale, *shift);
    let form = match form {
        Form::Cube => {
            (scale[axis], shift[axis]) = (0.5 * (high - low), 0.5 * (low + high));
            Form::Cube
        }
        Form::Revolution(revolution) => {
            (axis == 1).then_some(Form::Revolution(Revolution { low, high, ..*revolution }))?
        }
        Form::Hull(hull) => {
            Form::Hull(Polytope::hull(&hull.slab_points(axis, low, high), usize::MAX).ok()?.into())
        }
        Form::Polyhedron(solid) => {
            let part = polyhedron::slab(solid, axis, low, high);
            let share = part.moments().volume / solid.moments().volume;
            if share.abs() < EMPTY_SHARE {
                return Some(None);
            }
            (share > 0.0).then(|| Form::Polyhedron(part.into()))?
        }
    };
    Some(Some((form, scale, shift)))
}
