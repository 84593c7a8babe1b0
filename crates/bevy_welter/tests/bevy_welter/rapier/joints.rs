//! Bodies that are joined by impulse joints and by multibody joints.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_welter::prelude::*;

use super::Setup;
use crate::harness::{Game, assert_near};

const FAR: Vec3 = Vec3::new(500.0, 0.0, 0.0);

/// Hinges a pontoon to one that lies 3 m before it along X.
fn hinge(game: &mut Game, [first, second]: [Entity; 2], is_multibody: bool) {
    let joint = RevoluteJointBuilder::new(Vec3::Z).local_anchor1(Vec3::X * 1.5).local_anchor2(Vec3::X * -1.5);
    match is_multibody {
        true => game.edit(second).insert(MultibodyJoint::new(first, joint.into())),
        false => game.edit(second).insert(ImpulseJoint::new(first, joint)),
    };
}

fn chain(game: &mut Game, is_multibody: bool) -> [Entity; 3] {
    let links = [0.0, 3.0, 6.0].map(|x| game.spawn_pontoon(x).id());
    hinge(game, [links[0], links[1]], is_multibody);
    hinge(game, [links[1], links[2]], is_multibody);
    links
}

fn cases() -> impl Iterator<Item = (Setup, bool)> {
    Setup::usual().into_iter().flat_map(|setup| [(setup, false), (setup, true)])
}

#[test]
fn a_hinged_chain_floats_at_its_density_and_drifts_with_a_current() {
    for (case @ (setup, is_multibody), density) in cases().flat_map(|case| [(case, 10.0), (case, 300.0)]) {
        let mut game = setup.start();
        let links = chain(&mut game, is_multibody);
        links.into_iter().for_each(|link| game.set_density(link, density));
        game.water().current = Vec3::Z;
        setup.run(&mut game, 15.0);
        for link in links {
            assert_near(game.height(link), 0.5 - density / 1000.0, 0.005, (case, density));
            assert!(game.velocity(link).distance(Vec3::Z) < 0.02, "{case:?} {}", game.velocity(link));
        }
    }
}

#[test]
fn a_parked_chain_stands_still_under_a_blow_and_drifts_on_whole() {
    for case @ (setup, is_multibody) in cases() {
        let mut game = setup.start();
        let (links, anchor) = (chain(&mut game, is_multibody), game.spawn(ZoneAnchor::sphere(60.0)));
        game.water().current = Vec3::Z;
        setup.run(&mut game, 12.0);
        game.move_to(anchor, FAR);
        setup.run(&mut game, 0.2);
        let places = links.map(|link| game.pose(link).position);
        let ram =
            (RigidBody::KinematicVelocityBased, Collider::ball(0.5), Velocity::linear(Vec3::NEG_Y * 4.0));
        game.spawn((ram, Transform::from_translation(places[2] + Vec3::Y * 2.0)));
        setup.run(&mut game, 2.0);
        for (link, place) in links.into_iter().zip(places) {
            assert!(
                game.has::<Parked>(link) && game.pose(link).position.distance(place) < 1.0e-4,
                "{case:?}"
            );
        }

        game.edit(anchor).despawn();
        setup.run(&mut game, 0.1);
        setup.watch(&mut game, 2.0, |game| {
            for link in links {
                assert_near(game.height(link), 0.2, 0.02, case);
                assert_near(game.velocity(link).z, 1.0, 0.03, case);
            }
        });
    }
}

#[test]
fn a_chain_is_not_parked_while_one_link_is_in_the_zone() {
    for is_multibody in [false, true] {
        let setup = Setup::plain(60);
        let mut game = setup.start();
        let links: Vec<_> = (0..20_u8).map(|n| game.spawn_pontoon(3.0 * f32::from(n)).id()).collect();
        links.windows(2).for_each(|pair| hinge(&mut game, [pair[0], pair[1]], is_multibody));
        let loose = game.spawn_pontoon(60.0).id();
        game.spawn(ZoneAnchor::sphere(5.0));
        setup.run(&mut game, 0.3);
        assert!(
            game.has::<Parked>(loose) && !links.iter().any(|&it| game.has::<Parked>(it)),
            "{is_multibody}"
        );
    }
}

#[test]
fn a_joint_that_comes_or_goes_between_parked_bodies_counts_when_they_resume() {
    for case @ (setup, is_multibody) in cases() {
        let mut game = setup.start();
        let [a, b] = [-10.0, -7.0].map(|x| game.spawn_pontoon(x).id());
        let (links, anchor) = (chain(&mut game, is_multibody), game.spawn(ZoneAnchor::sphere(60.0)));
        setup.run(&mut game, 8.0);
        game.move_to(anchor, FAR);
        setup.run(&mut game, 0.2);
        hinge(&mut game, [a, b], is_multibody);
        game.edit(links[2]).remove::<(ImpulseJoint, MultibodyJoint)>();
        setup.run(&mut game, 1.0);
        [a, b, links[2]].into_iter().for_each(|it| assert_near(game.height(it), 0.2, 0.005, case));

        game.edit(anchor).despawn();
        for body in [b, links[2]] {
            game.edit(body).insert(ExternalForce { force: Vec3::X * 1000.0, ..default() });
        }
        setup.run(&mut game, 5.0);
        let gap = |a: Entity, b: Entity| game.pose(a).position.distance(game.pose(b).position);
        assert!(game.pose(a).position.x > -9.0 && gap(links[1], links[2]) > 5.0, "{case:?}");
        assert_near(gap(a, b), 3.0, 0.01, case);
        assert_near(game.height(links[2]), 0.2, 0.02, case);
    }
}
