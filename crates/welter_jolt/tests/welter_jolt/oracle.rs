//! Our volumes against Jolt's own buoyancy call, which is exact for a box, a sphere and a hull.

use welter::glam::{Mat3, Vec3};
use welter::{Displacement, Pose, Shape};
use welter_jolt::exchange;
use welter_jolt::oxijolt::{self, BuoyancySettings};

use crate::{Harbour, at};

#[test]
fn volume_and_centre_match_the_impulse_that_jolt_applies() {
    let corner =
        |n: u32| Pose::IDENTITY.turned(Vec3::new(n as f32, (n * n) as f32, 1.0)).transform_point(Vec3::X);
    let points: Vec<Vec3> = (0..30).map(|n| corner(n) * Vec3::new(4.0, 0.8, 1.2) + 0.3).collect();
    let jolt_points: Vec<oxijolt::Vec3> = points.iter().map(|&point| point.into()).collect();
    let shapes = [
        (Shape::cuboid(9.0, 1.0, 2.0), oxijolt::Shape::new_box(oxijolt::Vec3::new(4.5, 0.5, 1.0))),
        (Shape::sphere(0.8), oxijolt::Shape::new_sphere(0.8)),
        (Shape::convex_hull(points), oxijolt::Shape::new_convex_hull_with_convex_radius(&jolt_points, 0.0)),
    ];
    let mut world = Harbour::still(60.0).world;
    for (shape, jolt_shape) in shapes {
        let (displacement, jolt_shape) = (Displacement::new(&shape).unwrap(), jolt_shape.unwrap());
        for trial in 0..60 {
            let pose = Pose::at(2.0 * corner(trial + 40)).turned(3.0 * corner(trial + 100));
            let center = pose.transform_point(displacement.center());
            let (surface, normal) =
                (center + 0.4 * corner(trial + 200), (Vec3::Y + 0.4 * corner(trial)).normalize());
            let ours = displacement.submerged(pose, surface, normal).unwrap();

            // With the fluid as dense as the body, unit gravity and a unit step, the change of
            // velocity is the wet share, and the change of spin gives that share's lever arm.
            let id = world.create_body(&jolt_shape, &at(pose).mass(1.0)).unwrap();
            let fluid = BuoyancySettings::default().surface(exchange::position(surface), normal.into());
            let fluid = fluid.buoyancy(1.0).linear_drag(0.0).angular_drag(0.0);
            let mut body = world.body_mut(id).unwrap();
            assert!(body.apply_buoyancy_impulse(&fluid, Vec3::NEG_Y.into(), 1.0).unwrap());
            let share = body.linear_velocity().y;
            let inertia = Mat3::from_cols_array_2d(&body.inverse_inertia().unwrap()).inverse();
            let lever = inertia * Vec3::from(body.angular_velocity()) / share;

            let our_share = ours.volume / displacement.volume();
            assert!((our_share / share - 1.0).abs() < 1e-3, "{our_share} against {share}: {shape:?}");
            assert!((ours.center - center).cross(Vec3::Y).abs_diff_eq(lever, 2e-3), "{lever}: {shape:?}");
            world.remove_body(id).unwrap();
        }
    }
}
