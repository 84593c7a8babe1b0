//! A triangle mesh with a tree over its triangles. It shares the vertices and indices of the shape that it was made from.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};
use crate::geometry::leaf::check_mesh;
use crate::geometry::{Bounds, Bounds4, Bvh, BvhQuery};

/// Up to this many triangles each have a box of their own in the tree, which is fastest and takes about 45 bytes for each.
const SMALL_MESH: usize = 1 << 16;
/// In a larger mesh this many share a box, which takes about 9.
const LARGE_RUN: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "MeshRecord", try_from = "MeshRecord")]
pub(super) struct TriangleMesh {
    vertices: Arc<[Vec3]>,
    triangles: Arc<[[u32; 3]]>,
    /// The tree, and the triangles' numbers in the order of its runs.
    tree: Arc<(Bvh, Vec<u32>)>,
    pub bounds: Bounds,
}

fn run_of(triangles: usize) -> usize {
    if triangles <= SMALL_MESH { 1 } else { LARGE_RUN }
}

impl TriangleMesh {
    pub fn new(vertices: Arc<[Vec3]>, triangles: Arc<[[u32; 3]]>) -> Result<Self> {
        check_mesh(&vertices, &triangles)?;
        let boxes =
            || triangles.iter().map(|corners| Bounds::of(&corners.map(|index| vertices[index as usize])));
        let (tree, bounds) =
            (Bvh::of_runs(boxes(), run_of(triangles.len())), boxes().fold(Bounds::EMPTY, Bounds::union));
        Ok(Self { vertices, triangles, tree: Arc::new(tree), bounds })
    }

    #[inline]
    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|index| self.vertices[index as usize])
    }

    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        (0..self.triangles.len()).map(|triangle| self.corners(triangle))
    }

    /// Offers each triangle that `query` may touch, until `visit` gives true.
    pub fn any_triangle(&self, query: &impl BvhQuery, visit: &mut dyn FnMut(&[Vec3; 3]) -> bool) -> bool {
        let (bvh, order) = &*self.tree;
        if run_of(order.len()) == 1 {
            return bvh.any(query, |triangle| visit(&self.corners(triangle)));
        }
        bvh.any(query, |run| {
            order[run * LARGE_RUN..].chunks(4).take(LARGE_RUN / 4).any(|four| {
                let corners =
                    [0, 1, 2, 3].map(|lane: usize| self.corners(four[lane.min(four.len() - 1)] as usize));
                let boxes = Bounds4::from_fn(|lane| Bounds::of(&corners[lane]));
                query.any_box(&[boxes], (1 << four.len()) - 1, |lane| visit(&corners[lane]))
            })
        })
    }
}

#[derive(Serialize, Deserialize)]
struct MeshRecord {
    vertices: Arc<[Vec3]>,
    triangles: Arc<[[u32; 3]]>,
}

impl From<TriangleMesh> for MeshRecord {
    fn from(TriangleMesh { vertices, triangles, .. }: TriangleMesh) -> Self {
        Self { vertices, triangles }
    }
}

impl TryFrom<MeshRecord> for TriangleMesh {
    type Error = Error;

    fn try_from(record: MeshRecord) -> Result<Self> {
        Self::new(record.vertices, record.triangles)
    }
}
