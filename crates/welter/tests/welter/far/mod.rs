//! Neither a result nor a cost depends on what happens far away.

mod costs;
mod pressure;
mod twins;

use welter::glam::Vec3;
use welter::{Environment, FireShape, Flammable, Id, Pose, Shape};

const FAR: Vec3 = Vec3::new(2000.0, 0.0, 0.0);

/// A place in a square grid of `count` things around `center`.
fn grid_place(n: usize, count: usize, spacing: f32, center: Vec3) -> Vec3 {
    let side = count.isqrt() + 1;
    center
        + (Vec3::new((n % side) as f32, 0.0, (n / side) as f32) - Vec3::new(0.5, 0.0, 0.5) * side as f32)
            * spacing
}

fn add_flammable(env: &mut Environment, size: Vec3, place: Vec3) -> Id {
    let (id, shape) = (env.new_id(), FireShape::new(&Shape::Cuboid { size }).unwrap());
    let pose = Pose::at(place + Vec3::Y * 0.5 * size.y);
    env.fires_mut().set_flammable(id, &Flammable::WOOD.with_fuel(600.0), &shape, pose).unwrap();
    id
}

fn burn_barns(env: &mut Environment, count: usize, center: Vec3) {
    for n in 0..count {
        let barn = add_flammable(env, Vec3::new(14.0, 8.0, 10.0), grid_place(n, count, 25.0, center));
        env.fires_mut().ignite(barn).unwrap();
    }
}
