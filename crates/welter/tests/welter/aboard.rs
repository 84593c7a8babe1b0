//! What is on a vessel under way travels with it.

use welter::glam::{Mat3, Vec3};
use welter::{
    Boat, BodyMotion, Fire, Id, MassProperties, Pose, SeaState, Shape, Smoke, Solid, SolidShape, Wind,
    Windage, Wound,
};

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

    fn build_cabin(&mut self) {
        let walls =
            [[-2.5, -3.0, -2.3, 3.0], [2.3, -3.0, 2.5, 3.0], [-2.5, -3.0, 2.5, -2.8], [-2.5, 2.8, 2.5, 3.0]];
        let walls = walls.map(|[x0, z0, x1, z1]| block([x0, 1.5, z0], [x1, 4.0, z1]));
        let rest = [block([-2.5, -1.5, -6.0], [2.5, 1.5, 6.0]), block([-2.5, 4.0, -3.0], [2.5, 4.2, 3.0])];
        self.1 = SolidShape::new(&Shape::compound(walls.into_iter().chain(rest))).unwrap();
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
                ship.build_cabin();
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

#[test]
fn a_flame_aboard_leans_by_the_apparent_wind_and_stands_upright_in_a_cabin() {
    let lean = |wind: f32, in_cabin: bool| {
        let mut ship = Ship::new(SPEED);
        if in_cabin {
            ship.build_cabin();
        }
        ship.0.env.winds_mut().set_wind(&Wind::new(Vec3::NEG_Z * wind).with_gustiness(0.0)).unwrap();
        ship.run(60, |env, pose| {
            env.fires_mut()
                .set_source(Id::from_key(1), &Fire::torch(), pose.transform_point(Vec3::Y * 2.5))
                .unwrap();
        });
        let air = ship.0.env.air_velocity(ship.pose().transform_point(Vec3::Y * 2.5)).unwrap();
        assert!((air.z + if in_cabin { SPEED } else { wind }).abs() < 0.2, "{air}");
        ship.0.env.fires().plumes().next().unwrap().rise.normalize().z
    };
    assert!(lean(0.0, false) > 0.7 && lean(2.0 * SPEED, false) < -0.7);
    assert!(lean(SPEED, false).abs() < 0.05 && lean(0.0, true).abs() < 0.01 && lean(20.0, true).abs() < 0.01);
}

#[test]
fn a_ships_own_cabin_takes_none_of_her_wind_but_shelters_a_crate() {
    let mut ship = Ship::new(0.0);
    ship.build_cabin();
    ship.0.env.winds_mut().set_wind(&Wind::new(Vec3::X * 10.0).with_gustiness(0.0)).unwrap();
    ship.run(1, |_, _| {});
    let felt = |mass: f32, radius_of_gyration: f32| {
        let inverse_inertia = Mat3::IDENTITY / (mass * radius_of_gyration * radius_of_gyration);
        let mass = MassProperties::new(mass, Vec3::Y * 2.0, inverse_inertia, Vec3::NEG_Y * 9.81);
        let body = BodyMotion::dynamic(Pose::IDENTITY, Vec3::ZERO, Vec3::ZERO, mass);
        ship.0.env.winds().load(&body, Some(&Windage::new(1.0)), None).unwrap().apparent.x
    };
    assert_eq!([felt(9.0e4, 3.6), felt(20.0, 0.4)], [10.0, 0.0]);
}
