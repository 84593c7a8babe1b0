//! A closed surface of triangles, and the moments of the volume inside it.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_vector, require};
use crate::math::{Checksum, Hashable, outer};

/// A solid whose triangles wind anticlockwise when seen from outside. It is convex, unless it was made from a closed mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Polytope {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// How a solid's volume is spread out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VolumeMoments {
    pub volume: f32,
    pub center: Vec3,
    /// The mean of `r rᵀ` over the volume, with `r` measured from the centre.
    pub covariance: Mat3,
}

impl VolumeMoments {
    /// The same solid after the map `p ↦ basis p + origin`.
    pub fn mapped(&self, basis: Mat3, origin: Vec3) -> Self {
        Self {
            volume: self.volume * basis.determinant().abs(),
            center: basis * self.center + origin,
            covariance: basis * self.covariance * basis.transpose(),
        }
    }
}

impl Polytope {
    pub fn check(&self) -> Result<()> {
        let is_vertex = |&index: &u32| (index as usize) < self.vertices.len();
        require("hull", self.triangles.len() >= 4 && self.triangles.as_flattened().iter().all(is_vertex))?;
        self.vertices.iter().try_for_each(|&vertex| check_vector("hull", vertex, 1.0e15))
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }

    /// The triangle's outward normal, twice as long as its area.
    pub fn area_normal(&self, triangle: [u32; 3]) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a)
    }

    /// Integrates the volume as a sum of tetrahedra, one for each triangle, that share the mean vertex.
    pub fn moments(&self) -> VolumeMoments {
        let apex = self.vertices.iter().sum::<Vec3>() / self.vertices.len() as f32;
        let (mut volume, mut first, mut second) = (0.0, Vec3::ZERO, Mat3::ZERO);
        for &triangle in &self.triangles {
            let [a, b, c] = self.corners(triangle).map(|corner| corner - apex);
            // These are the closed forms for the volume and the first and second moments of a tetrahedron
            // with one corner at the apex.
            let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += part;
            first += sum * (part / 4.0);
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (part / 20.0);
        }
        let offset = first / volume;
        VolumeMoments { volume, center: apex + offset, covariance: second / volume - outer(offset, offset) }
    }

    /// The same solid, scaled and moved to have the volume and centre of `wanted`.
    pub fn resized_to(mut self, wanted: &VolumeMoments) -> Self {
        let present = self.moments();
        let growth = libm::cbrtf(wanted.volume / present.volume);
        self.vertices
            .iter_mut()
            .for_each(|vertex| *vertex = wanted.center + (*vertex - present.center) * growth);
        self
    }

    /// Puts each vertex's stand-in in its place. It drops the triangles that lose a corner so, and the vertices that no triangle
    /// has.
    pub fn merge_vertices(&mut self, stand_ins: &[u32]) {
        let (old, mut numbers) = (std::mem::take(&mut self.vertices), vec![None; stand_ins.len()]);
        self.triangles.retain_mut(|triangle| {
            let [a, b, c] = triangle.map(|index| stand_ins[index as usize] as usize);
            let is_whole = a != b && b != c && c != a;
            if is_whole {
                *triangle = [a, b, c].map(|index| {
                    *numbers[index].get_or_insert_with(|| {
                        self.vertices.push(old[index]);
                        self.vertices.len() as u32 - 1
                    })
                });
            }
            is_whole
        });
    }

    /// Points whose hull is the part of this convex solid from `low` to `high` along one axis.
    pub fn slab_points(&self, axis: usize, low: f32, high: f32) -> Vec<Vec3> {
        let mut points: Vec<Vec3> =
            self.vertices.iter().copied().filter(|vertex| (low..=high).contains(&vertex[axis])).collect();
        for &triangle in &self.triangles {
            let [a, b, c] = self.corners(triangle);
            // Each edge is walked once in each direction, so taking the rising one finds it once.
            for (from, to) in [(a, b), (b, c), (c, a)] {
                for cut in [low, high].into_iter().filter(|&cut| from[axis] < cut && cut < to[axis]) {
                    let mut point = from + (to - from) * ((cut - from[axis]) / (to[axis] - from[axis]));
                    point[axis] = cut;
                    points.push(point);
                }
            }
        }
        points
    }
}

impl Hashable for Polytope {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.vertices.as_slice(), self.triangles.as_slice()));
    }
}
