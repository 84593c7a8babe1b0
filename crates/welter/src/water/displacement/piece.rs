//! One piece of a shape: a simple form, stretched and placed.

use std::sync::Arc;

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::{cube, cut::Cut, hull, revolution::Revolution};
use crate::base::{Result, check_range, require};
use crate::geometry::{Bounds, Polytope, VolumeMoments};
use crate::math::{Checksum, Hashable};

/// The shapes that a plane can cut. Each is about unit size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Form {
    Cube,
    Revolution(Revolution),
    Hull(Arc<Polytope>),
    /// A closed mesh that is not convex.
    Polyhedron(Arc<Polytope>),
}

impl Form {
    pub fn moments(&self) -> VolumeMoments {
        match self {
            Self::Cube => cube::MOMENTS,
            Self::Revolution(revolution) => revolution.moments(),
            Self::Hull(solid) | Self::Polyhedron(solid) => solid.moments(),
        }
    }

    /// The greatest `direction · p` over the form, for a unit direction.
    #[inline(always)]
    pub fn extent(&self, direction: Vec3) -> f32 {
        match self {
            Self::Cube => cube::extent(direction),
            Self::Revolution(revolution) => revolution.extent(direction),
            Self::Hull(solid) | Self::Polyhedron(solid) => hull::extent(solid, direction),
        }
    }

    #[inline(always)]
    fn cut(&self, normal: Vec3, offset: f32) -> Cut {
        match self {
            Self::Cube => cube::cut(normal, offset),
            Self::Revolution(revolution) => revolution.cut(normal, offset),
            Self::Hull(polytope) => hull::cut(polytope, normal, offset),
            Self::Polyhedron(solid) => {
                // Simplifying can push a thin wall's two sides through each other, which must not give a negative waterplane.
                let cut = hull::cut(solid, normal, offset);
                if cut.section.z_axis.z > 0.0 { cut } else { Cut { section: Mat3::ZERO, ..cut } }
            }
        }
    }
}

/// A form, stretched and placed in a shape. A plane stays a plane under any stretch, so a piece is cut
/// in its form's frame and the result is mapped back. That makes every scale exact.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    form: Form,
    /// The map from the form's frame to the shape's is `p ↦ basis p + origin`.
    basis: Mat3,
    origin: Vec3,
    volume_scale: f32,
    /// The piece's volume, centre and covariance, in the shape's frame.
    pub moments: VolumeMoments,
    /// For a unit direction `d` in the shape's frame, `d · (thinness d)` is one over the square of the
    /// thickness along `d`. The thickness is that of the whole part, so slicing adds no frontal area.
    pub thinness: Mat3,
}

/// How a piece lies in the water, along world axes and from the caller's reference point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Immersion {
    /// How far the lowest point is under the plane. It is negative for a dry piece.
    pub depth: f32,
    pub volume: f32,
    pub center: Vec3,
    /// The integral of `(x, z, 1) (x, z, 1)ᵀ` over the section at the waterline.
    pub waterplane: Mat3,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPiece {
    form: Form,
    basis: Mat3,
    origin: Vec3,
    thinness: Mat3,
}

impl SavedPiece {
    pub(super) fn into_live(self) -> Result<Piece> {
        let Self { form, basis, origin, thinness } = self;
        if let Form::Hull(solid) | Form::Polyhedron(solid) = &form {
            solid.check()?;
        }
        let piece = Piece::new(form, basis, origin, thinness);
        check_range("volume", piece.moments.volume, 0.0..=1.0e18).and(check_range(
            "radius",
            piece.radius(),
            0.0..=1.0e12,
        ))?;
        require(
            "piece",
            piece.moments.center.is_finite() && piece.moments.covariance.is_finite() && thinness.is_finite(),
        )?;
        Ok(piece)
    }
}

impl Piece {
    pub(super) fn saved(&self) -> SavedPiece {
        SavedPiece {
            form: self.form.clone(),
            basis: self.basis,
            origin: self.origin,
            thinness: self.thinness,
        }
    }

    pub(super) fn new(form: Form, basis: Mat3, origin: Vec3, thinness: Mat3) -> Self {
        let moments = form.moments().mapped(basis, origin);
        Self { form, basis, origin, volume_scale: basis.determinant().abs(), moments, thinness }
    }

    /// A bound on the distance from the shape's origin to any point of the piece.
    pub(super) fn radius(&self) -> f32 {
        let reach = |axis: Vec3| {
            let local = self.basis.transpose() * axis;
            axis.dot(self.origin) + local.length() * self.form.extent(local.normalize())
        };
        Vec3::from(Vec3::AXES.map(|axis| reach(axis).max(reach(-axis)))).length()
    }

    /// The box around the piece, in its shape's frame.
    pub(super) fn bounds(&self) -> Bounds {
        let [low, high] =
            [-1.0, 1.0].map(|sign| sign * Vec3::from(Vec3::AXES.map(|axis| self.extent(sign * axis))));
        Bounds { low, high }
    }

    /// How far the piece reaches from its shape's origin along a unit direction.
    pub fn extent(&self, direction: Vec3) -> f32 {
        let (stretched, stretch) = self.basis.mul_transpose_vec3(direction).normalize_and_length();
        direction.dot(self.origin) + self.form.extent(stretched) * stretch
    }

    /// Cuts the piece where `normal · p < offset`, with its shape turned by `rotation` and put at `position`.
    #[inline(always)]
    pub fn immerse(&self, rotation: &Mat3, position: Vec3, normal: Vec3, offset: f32) -> Immersion {
        let (basis, origin) = (*rotation * self.basis, *rotation * self.origin + position);
        // The plane is taken into the form's frame, and its normal is made unit length again.
        let rows = basis.transpose();
        let stretched = rows * normal;
        let stretch = stretched.length();
        let shrink = 1.0 / stretch;
        let (normal_here, offset_here) = (stretched * shrink, (offset - normal.dot(origin)) * shrink);

        let depth = (offset_here + self.form.extent(-normal_here)) * stretch;
        let dry = Immersion { depth, volume: 0.0, center: origin, waterplane: Mat3::ZERO };
        if depth <= 0.0 {
            return dry;
        }
        if offset_here >= self.form.extent(normal_here) {
            return Immersion {
                volume: self.moments.volume,
                center: *rotation * self.moments.center + position,
                ..dry
            };
        }
        let cut = self.form.cut(normal_here, offset_here);
        // Rounding can leave a sliver with no volume to divide by.
        if cut.volume < 1.0e-20 {
            return dry;
        }
        // World X and Z are linear in the section's coordinates, so the waterplane's moments follow from the
        // section's.
        let chart = cut.chart.transpose();
        let (x, z) = (chart * rows.x_axis + Vec3::Z * origin.x, chart * rows.z_axis + Vec3::Z * origin.z);
        let (by_x, by_z) = (cut.section * x, cut.section * z);
        let waterplane = super::cut::plane_moments(
            cut.section.z_axis.z,
            [by_x.z, by_z.z],
            [x.dot(by_x), x.dot(by_z), z.dot(by_z)],
        );
        Immersion {
            depth,
            volume: (cut.volume * self.volume_scale).min(self.moments.volume),
            center: basis * (cut.moment * (1.0 / cut.volume)) + origin,
            waterplane: waterplane * (self.volume_scale * shrink),
        }
    }
}

impl Hashable for Piece {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.basis, self.thinness], self.origin));
        match &self.form {
            Form::Cube => sum.add(0_u32),
            Form::Revolution(revolution) => sum.add((1_u32, revolution)),
            Form::Hull(polytope) => sum.add((2_u32, &**polytope)),
            Form::Polyhedron(solid) => sum.add((3_u32, &**solid)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Pose, random, rotation_matrix};

    /// Raising the water by `h` adds `h` times the waterplane's area to the volume, and likewise
    /// for its moments. That ties each form's section to its volume, which closed forms check.
    #[test]
    fn the_waterplane_is_the_rate_at_which_volume_grows() {
        let corner = |n: u32| Vec3::from([0_u32, 1, 2].map(|axis| 2.0 * random([n, axis]) - 1.0));
        let hull = Polytope::hull(&(0..40).map(corner).collect::<Vec<_>>(), 64).unwrap();
        let revolutions =
            [Revolution::CYLINDER, Revolution::CONE, Revolution::capsule(0.0), Revolution::capsule(0.7)]
                .map(Form::Revolution);
        for form in revolutions.into_iter().chain([Form::Cube, Form::Hull(hull.into())]) {
            let piece =
                Piece::new(form, Mat3::from_diagonal(Vec3::new(1.5, -0.8, 1.1)), Vec3::X, Mat3::IDENTITY);
            for trial in 100..150 {
                let rotation = rotation_matrix(Pose::IDENTITY.turned(3.0 * corner(trial)).rotation);
                let level = (rotation * piece.moments.center).y + 0.2 * corner(trial + 100).x;
                let [under, at, over] = [-0.01, 0.0, 0.01]
                    .map(|rise| piece.immerse(&rotation, Vec3::ZERO, Vec3::Y, level + rise));
                let moments = |wet: Immersion| Vec3::new(wet.center.x, wet.center.z, 1.0) * wet.volume;
                let growth = (moments(over) - moments(under)) / 0.02;
                assert!(
                    growth.abs_diff_eq(at.waterplane.z_axis, 0.01 * growth.z),
                    "{piece:?}: {growth} {at:?}"
                );

                // Tilting the water about Z wets each spot in proportion to its x.
                let [left, right] = [-0.005, 0.005]
                    .map(|slope| piece.immerse(&rotation, Vec3::ZERO, Vec3::new(-slope, 1.0, 0.0), level));
                let growth = (moments(right) - moments(left)) / 0.01;
                assert!(
                    growth.abs_diff_eq(at.waterplane.x_axis, 0.02 * growth.x),
                    "{piece:?}: {growth} {at:?}"
                );
            }
        }
    }
}
