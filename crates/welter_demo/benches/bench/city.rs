//! Ten thousand boxes, in Welter's solids and in each peer's tree.

use avian3d::parry::bounding_volume::Aabb;
use avian3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use avian3d::parry::query::Ray;
use obvhs::bvh2::{Bvh2, builder::build_bvh2};
use welter::glam::Vec3;
use welter::{Environment, Pose, Shape, Solid, SolidShape};
use welter_demo::scenes::draw;

pub struct City {
    pub env: Environment,
    /// The boxes are square to the axes, so that a peer's bounding box is its exact test too.
    obvhs: (Bvh2, Vec<obvhs::aabb::Aabb>),
    parry: (Bvh, Vec<Aabb>),
}

/// A place on the ground within `reach` of the origin.
pub fn spot(n: usize, what: usize, reach: f32) -> Vec3 {
    Vec3::new(2.0 * draw([n, what, 0]) - 1.0, 0.0, 2.0 * draw([n, what, 1]) - 1.0) * reach
}

impl City {
    pub fn new(reach: f32) -> Self {
        let (mut env, mut boxes) = (Environment::default(), Vec::new());
        for n in 0..10_000 {
            let size = Vec3::from([0, 1, 2].map(|axis| 0.5 + 2.0 * draw([n, 9, axis])));
            let (id, center) = (env.new_id(), spot(n, 0, reach).with_y(0.5 * size.y));
            let solid = Solid::new(&SolidShape::new(&Shape::Cuboid { size }).unwrap(), Pose::at(center));
            env.solids_mut().set(id, &solid).unwrap();
            boxes.push(Aabb::new(center - 0.5 * size, center + 0.5 * size));
        }
        let theirs: Vec<_> = boxes
            .iter()
            .map(|it| obvhs::aabb::Aabb::new(it.mins.to_array().into(), it.maxs.to_array().into()))
            .collect();
        let tree = build_bvh2(&theirs, obvhs::BvhBuildParams::slow_build(), &mut Default::default());
        let ordered = tree.primitive_indices.iter().map(|&index| theirs[index as usize]).collect();
        Self {
            env,
            obvhs: (tree, ordered),
            parry: (Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), boxes),
        }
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

    pub fn parry_blocks(&self, from: Vec3, direction: Vec3, length: f32) -> bool {
        use avian3d::parry::query::RayCast;
        let ((tree, boxes), ray) = (&self.parry, Ray::new(from, direction));
        tree.leaves(|node| node.cast_ray(&ray, length) <= length)
            .any(|index| boxes[index as usize].intersects_local_ray(&ray, length))
    }
}
