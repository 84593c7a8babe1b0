//! Ten thousand boxes, in Welter's solids and in each peer's tree.

use avian3d::parry::bounding_volume::Aabb;
use avian3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use avian3d::parry::query::Ray;
use obvhs::bvh2::{Bvh2, builder::build_bvh2};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh};
use welter::glam::Vec3;
use welter::{Environment, Pose, Shape, Solid, SolidShape};
use welter_demo::scenes::draw;

pub struct City {
    pub env: Environment,
    /// The boxes are square to the axes, so that a peer's bounding box is its exact test too. The peers' boxes are
    /// grown by the padding that Welter's sight gives to solids, but not upward: a line that is higher than a solid looks over it.
    obvhs: (Bvh2, Vec<obvhs::aabb::Aabb>),
    wide: (CwBvh, Vec<obvhs::aabb::Aabb>),
    parry: (Bvh, Vec<Aabb>),
}

/// A random place on the ground within `reach` of the origin. It is item `n` of the series numbered `what`.
pub fn spot(n: usize, what: usize, reach: f32) -> Vec3 {
    Vec3::new(2.0 * draw([n, what, 0]) - 1.0, 0.0, 2.0 * draw([n, what, 1]) - 1.0) * reach
}

/// Boxes within `reach` of the origin, and their bounds.
pub fn boxes(count: usize, reach: f32) -> (Environment, impl Iterator<Item = Aabb>) {
    let all = (0..count).map(move |n| {
        let size = Vec3::from([0, 1, 2].map(|axis| 0.5 + 2.0 * draw([n, 9, axis])));
        (spot(n, 0, reach).with_y(0.5 * size.y), size)
    });
    let mut env = Environment::default();
    for (center, size) in all.clone() {
        let (id, shape) = (env.new_id(), SolidShape::new(&Shape::Cuboid { size }).unwrap());
        env.solids_mut().set(id, &Solid::new(&shape, Pose::at(center))).unwrap();
    }
    env.step();
    (env, all.map(|(center, size)| Aabb::new(center - 0.5 * size, center + 0.5 * size)))
}

/// Endless level rays within `reach` of the origin, each as its start and its direction.
pub fn rays(reach: f32) -> impl Iterator<Item = (Vec3, Vec3)> {
    (0..).map(move |n| (spot(n, 1, reach - 20.0).with_y(1.18), spot(n, 2, 1.0).normalize()))
}

impl City {
    pub fn new(reach: f32) -> Self {
        let (env, boxes) = boxes(10_000, reach);
        let padding = env.perception().padding();
        let padded = |it: Aabb| Aabb::new(it.mins - padding, (it.maxs + padding).with_y(it.maxs.y));
        let boxes: Vec<_> = boxes.map(padded).collect();
        let theirs: Vec<_> = boxes
            .iter()
            .map(|it| obvhs::aabb::Aabb::new(it.mins.to_array().into(), it.maxs.to_array().into()))
            .collect();
        let tree = build_bvh2(&theirs, obvhs::BvhBuildParams::slow_build(), &mut Default::default());
        let wide = build_cwbvh(&theirs, obvhs::BvhBuildParams::slow_build(), &mut Default::default());
        let ordered = |order: &[u32]| order.iter().map(|&index| theirs[index as usize]).collect();
        let (in_tree, in_wide) = (ordered(&tree.primitive_indices), ordered(&wide.primitive_indices));
        Self {
            env,
            obvhs: (tree, in_tree),
            wide: (wide, in_wide),
            parry: (Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), boxes),
        }
    }

    /// Whether a point is in a box or its padding. Welter ignores padding on a segment that ends there, and no peer does.
    pub fn touches(&self, point: Vec3) -> bool {
        let ways = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
        let lowered = point - Vec3::Y * self.env.perception().padding();
        ways.into_iter().any(|way| self.obvhs_blocks(lowered, way, 0.001))
    }

    fn obvhs_ray(from: Vec3, direction: Vec3, length: f32) -> obvhs::ray::Ray {
        obvhs::ray::Ray::new(from.to_array().into(), direction.to_array().into(), 0.0, length)
    }

    pub fn obvhs_blocks(&self, from: Vec3, direction: Vec3, length: f32) -> bool {
        let (tree, boxes) = &self.obvhs;
        !tree.ray_traverse_miss(Self::obvhs_ray(from, direction, length), |ray, index| {
            boxes[index].intersect_ray(ray)
        })
    }

    pub fn obvhs_distance(&self, from: Vec3, direction: Vec3, length: f32) -> f32 {
        let ((tree, boxes), mut hit) = (&self.obvhs, obvhs::ray::RayHit::none());
        tree.ray_traverse(Self::obvhs_ray(from, direction, length), &mut hit, |ray, index| {
            boxes[index].intersect_ray(ray)
        });
        hit.t.clamp(0.0, length)
    }

    pub fn wide_blocks(&self, from: Vec3, direction: Vec3, length: f32) -> bool {
        let (tree, boxes) = &self.wide;
        !tree.ray_traverse_miss(Self::obvhs_ray(from, direction, length), |ray, index| {
            boxes[index].intersect_ray(ray)
        })
    }

    pub fn wide_distance(&self, from: Vec3, direction: Vec3, length: f32) -> f32 {
        let ((tree, boxes), mut hit) = (&self.wide, obvhs::ray::RayHit::none());
        tree.ray_traverse(Self::obvhs_ray(from, direction, length), &mut hit, |ray, index| {
            boxes[index].intersect_ray(ray)
        });
        hit.t.clamp(0.0, length)
    }

    pub fn parry_blocks(&self, from: Vec3, direction: Vec3, length: f32) -> bool {
        use avian3d::parry::query::RayCast;
        let ((tree, boxes), ray) = (&self.parry, Ray::new(from, direction));
        tree.leaves(|node| node.cast_ray(&ray, length) <= length)
            .any(|index| boxes[index as usize].intersects_local_ray(&ray, length))
    }
}
