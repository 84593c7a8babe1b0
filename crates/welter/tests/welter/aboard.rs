//! What is on a vessel under way travels with it.

use welter::glam::Vec3;
use welter::{Boat, Id, Pose, SeaState, Shape, Smoke, Solid, SolidShape, Wind, Wound};

use crate::engine::World;
use crate::shipyard::{assert_within, block};

const SPEED: f32 = 6.0;

/// A barge that is a solid too.
struct Ship(World, SolidShape);

impl Ship {
    fn new(speed: f32) -> Self {
        let mut world = World::at_sea(SeaState::STILL);
        let barge = world.barge(Pose::IDENTITY);
        let throttle = f32::from(speed > 0.0);
        world
            .helm(barge, Boat::new(Vec3::new(0.0, -0.9, 6.0)).with_top_speed(SPEED).with_helm(throttle, 0.0));
        let mut ship = Self(world, SolidShape::new(&Shape::cuboid(5.0, 3.0, 12.0)).unwrap());
        ship.run(1200, |_, _| {});
        ship
    }

    fn pose(&self) -> Pose {
        self.0.bodies[0].pose
    }

    fn run(&mut self, ticks: u32, mut each: impl FnMut(&mut welter::Environment, Pose)) {
        for _ in 0..ticks {
            let (id, pose) = (self.0.bodies[0].id, self.pose());
            self.0.env.solids_mut().set(id, &Solid::new(&self.1, pose).with_body(Some(id))).unwrap();
            each(&mut self.0.env, pose);
            self.0.step();
        }
    }

    /// The middle of the blood marks, in the ship's frame.
    fn stain(&self) -> Vec3 {
        let blood = self.0.env.blood();
        let marks = Vec::from_iter(blood.marks().iter().filter_map(|mark| blood.center_of(mark)));
        assert!(marks.len() > 5);
        self.pose().inverse().transform_point(marks.iter().sum::<Vec3>() / marks.len() as f32)
    }
}

#[test]
fn the_deck_has_the_ships_velocity_and_the_sea_beside_it_has_none() {
    let ship = Ship::new(SPEED);
    let velocity =
        |place: [f32; 3]| ship.0.env.deck_velocity(ship.pose().transform_point(place.into())).unwrap();
    assert_within(-velocity([1.0, 2.4, 3.0]).z, SPEED, 0.02);
    assert_eq!(velocity([4.0, 2.4, 3.0]), Vec3::ZERO);
}

#[test]
fn blood_that_is_shed_under_way_lands_where_it_would_at_rest() {
    for is_lasting in [false, true] {
        let stains = [0.0, SPEED].map(|speed| {
            let (mut ship, wound) =
                (Ship::new(speed), Wound::cut(Vec3::Y * 3.0, Vec3::X * 0.1 + Vec3::NEG_Y));
            if is_lasting {
                ship.run(150, |env, pose| {
                    env.blood_mut().set_wound(Id::from_key(1), &wound.carried(pose)).unwrap()
                });
            } else {
                ship.run(1, |env, pose| env.blood_mut().spatter(&wound.carried(pose)).unwrap());
                ship.run(150, |_, _| {});
            }
            ship.stain()
        });
        assert!(stains[0].distance(stains[1]) < 0.35, "{stains:?}");
    }
}

#[test]
fn smoke_rises_straight_on_a_ship_that_keeps_up_with_the_wind_and_stays_in_its_cabin() {
    for in_cabin in [false, true] {
        let seen = [0.0, SPEED].map(|speed| {
            let mut ship = Ship::new(speed);
            if in_cabin {
                let walls = [
                    [-2.5, -3.0, -2.3, 3.0],
                    [2.3, -3.0, 2.5, 3.0],
                    [-2.5, -3.0, 2.5, -2.8],
                    [-2.5, 2.8, 2.5, 3.0],
                ];
                let walls = walls.map(|[x0, z0, x1, z1]| block([x0, 1.5, z0], [x1, 4.0, z1]));
                let rest =
                    [block([-2.5, -1.5, -6.0], [2.5, 1.5, 6.0]), block([-2.5, 4.0, -3.0], [2.5, 4.2, 3.0])];
                ship.1 = SolidShape::new(&Shape::compound(walls.into_iter().chain(rest))).unwrap();
            } else {
                ship.0.env.winds_mut().set_wind(&Wind::new(Vec3::NEG_Z * speed).with_gustiness(0.0)).unwrap();
            }
            ship.run(240, |env, pose| {
                env.smokes_mut()
                    .set_source(Id::from_key(1), &Smoke::chimney(), pose.transform_point(Vec3::Y * 1.8))
                    .unwrap();
            });
            let (env, pose) = (&ship.0.env, ship.pose());
            let puffs = env.smokes().puffs();
            let middle = pose
                .inverse()
                .transform_point(puffs.iter().map(|it| it.position).sum::<Vec3>() / puffs.len() as f32);
            (middle, env.smoke(pose.transform_point(Vec3::Y * 3.6)).unwrap())
        });
        assert!(
            (in_cabin || seen[0].0.distance(seen[1].0) < 0.5)
                && seen[1].1 > 0.9 * seen[0].1
                && seen[1].1 > 1.0,
            "{in_cabin}: {seen:?}"
        );
    }
}
