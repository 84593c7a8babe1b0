//! Solids hold in what is drawn, and a cutaway view looks in.

use std::time::Duration;

use avian3d::prelude::{Collider, ColliderDensity, LinearVelocity, PhysicsPlugins, RigidBody};
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{flame_pixels, smokeless_bonfire, stage, watch};
use crate::stage::Stage;

#[test]
fn nothing_of_a_bonfire_in_a_sealed_room_shows_outside_and_a_cutaway_shows_it_all() {
    let mut stage = stage();
    let ceiling = stage.room(Vec3::new(5.0, 2.4, 5.0));
    stage.block(Vec3::new(40.0, 0.2, 40.0), Vec3::NEG_Y * 0.15, Color::WHITE.into());
    stage.block(Vec3::new(6.0, 3.0, 0.2), Vec3::new(0.0, 4.1, -2.6), Color::WHITE.into());
    stage.look(Vec3::new(5.0, 4.5, 7.0), Vec3::new(-5.0, -2.2, -7.0));
    stage.run(0.1);
    let cold = stage.picture();
    stage.spawn((Fire::bonfire(), Transform::default()));
    for tier in Tier::ALL {
        stage.app.insert_resource(Budget::pinned(tier));
        stage.run(2.0);
        watch(&mut stage, 2.0);
        assert!(
            stage.app.world().resource::<Particles>().in_use() > 20
                && stage.used().line("fire_lights").unwrap().used == 1.0
        );
        assert_eq!(stage.picture().unlike(&cold, 0.02), 0, "{tier:?}");
    }

    stage.edit(ceiling).remove::<Mesh3d>();
    let mut look = FireLook::default();
    (look.light, look.embers) = (0.0, 0.0);
    stage.app.insert_resource(look);
    stage.look(Vec3::Y * 12.0, Vec3::NEG_Y);
    let cutaway = stage.picture();
    assert!(flame_pixels(&cutaway).count() > 100);
    stage.edit(stage.camera).insert(EffectCutoff::above(-0.5));
    assert_eq!(flame_pixels(&stage.picture()).count(), 0);
    stage.app.insert_resource(FireLook::default());
    watch(&mut stage, 0.5);
    assert_eq!(stage.used().line("fire_lights").unwrap().used, 0.0);
}

#[test]
fn nothing_of_a_bonfire_and_its_smoke_shows_outside_a_dome_or_a_round_hut() {
    let dome = Sphere::new(2.6).mesh().uv(24, 16);
    for shell in [dome, Cylinder::new(2.2, 4.6).mesh().resolution(12).build()] {
        let mut stage = stage();
        let mut look = FireLook::default();
        look.light = 0.0;
        stage.app.insert_resource(look);
        stage.wall(Vec3::new(40.0, 0.2, 40.0), Vec3::NEG_Y * 0.1);
        let hut = stage.block(Vec3::ONE, Vec3::ZERO, Color::srgb(0.2, 0.2, 0.2).into());
        let mesh = stage.app.world_mut().resource_mut::<Assets<Mesh>>().add(shell);
        stage.edit(hut).insert((Mesh3d(mesh), LevelFromMeshes::default()));
        stage.look(Vec3::new(4.0, 4.0, 7.0), Vec3::new(-4.0, -2.7, -7.0));
        stage.run(0.2);
        let cold = stage.picture();
        stage.spawn((Fire::bonfire(), Smoke::grenade(), Transform::from_xyz(0.5, 0.0, 0.0)));
        for tier in [Tier::Performance, Tier::High] {
            stage.app.insert_resource(Budget::pinned(tier));
            stage.run(3.0);
            watch(&mut stage, 1.0);
            let leaks = stage.picture().unlike(&cold, 0.02);
            // The shell has no thickness and fills about 8,000 pixels. Flat walls can line a curve only so closely.
            assert!(leaks < 40, "{tier:?}: {leaks}");
        }
        stage.edit(hut).insert(Visibility::Hidden);
        assert!(stage.picture().0.iter().filter(|color| color.x > 0.2).count() > 1000);
    }
}

#[test]
fn a_flame_spreads_along_a_ceiling() {
    let mut stage = stage();
    let mut look = FireLook::default();
    (look.light, look.embers) = (0.0, 0.0);
    stage.app.insert_resource(look);
    stage.edit(stage.camera).insert(crate::drawn::from_above(9.6));
    stage.look(Vec3::Z * 10.0, Vec3::NEG_Z);
    stage.spawn((smokeless_bonfire(), Transform::default()));
    stage.run(1.0);
    // The top of the flames, and how wide they are just under the height of the ceiling, in metres.
    let measure = |stage: &mut Stage| {
        let places: Vec<_> = flame_pixels(&stage.picture())
            .map(|pixel| (pixel - Vec2::new(128.0, 96.0)) / Vec2::new(20.0, -20.0))
            .collect();
        let under = places.iter().filter(|place| (1.1..1.5).contains(&place.y));
        (
            places.iter().map(|place| place.y).fold(0.0, f32::max),
            2.0 * under.map(|place| place.x.abs()).fold(0.0, f32::max),
        )
    };
    let free = measure(&mut stage);
    stage.spawn((Solid::new(Shape::cuboid(12.0, 0.2, 12.0)), Transform::from_xyz(0.0, 1.6, 0.0)));
    stage.run(1.0);
    let roofed = measure(&mut stage);
    assert!(free.0 > 2.2 && roofed.0 < 1.6 && roofed.1 > 1.25 * free.1, "{free:?} and {roofed:?}");
}

#[test]
fn smoke_is_drawn_only_where_the_rules_have_some_round_a_corner_and_beside_a_crate() {
    let mut stage = stage();
    stage.app.insert_resource(GlobalAmbientLight { brightness: 2000.0, ..default() });
    stage.edit(stage.camera).insert(crate::drawn::from_above(9.6));
    stage.look(Vec3::Y * 10.0, Vec3::NEG_Y);
    for (size, x, z) in [(Vec3::new(0.2, 30.0, 6.0), 0.8, -3.0), (Vec3::new(0.5, 30.0, 0.5), -0.9, 0.4)] {
        stage.spawn((Solid::new(Shape::Cuboid { size }), Transform::from_xyz(x, 0.0, z)));
    }
    let mut smoke = Smoke::grenade();
    (smoke.radius, smoke.rise, smoke.scatter, smoke.amount, smoke.rate, smoke.burst) =
        ([3.0, 3.1], 0.0, 0.0, 80.0, 0.0, 1);
    stage.spawn((smoke, Transform::from_xyz(0.0, 0.0, -0.5)));
    stage.run(1.5);
    for tier in Tier::ALL {
        stage.app.insert_resource(Budget::pinned(tier));
        stage.run(0.5);
        let (picture, state) = (stage.picture(), stage.state());
        let density = |place: Vec2| {
            state.smoke(Vec3::new(place.x, state.smokes().puffs()[0].position.y, -place.y)).unwrap()
        };
        let corners = [Vec2::ZERO, Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        let (mut hidden, mut leaks, mut thick, mut gaps) = (0, 0, 0, 0);
        for (pixel, color) in
            picture.0.iter().enumerate().filter(|&(pixel, _)| Stage::place(pixel).length() < 2.2)
        {
            let densities = corners.map(|corner| density(Stage::place(pixel) + 0.2 * corner));
            let (is_hidden, is_thick) =
                (densities.iter().all(|&it| it == 0.0), densities.iter().all(|&it| it > 0.3));
            (hidden, leaks) = (hidden + u32::from(is_hidden), leaks + u32::from(is_hidden && color.x > 0.03));
            (thick, gaps) = (thick + u32::from(is_thick), gaps + u32::from(is_thick && color.x < 0.03));
        }
        assert!(hidden > 500 && thick > 500, "{hidden} and {thick}");
        assert!(
            leaks < hidden / 50 && gaps < thick / 50,
            "{tier:?}: {leaks} of {hidden}, and {gaps} of {thick}"
        );
    }
}

#[test]
fn sparks_bounce_off_a_solid_or_a_mesh_and_drops_die_at_it() {
    for is_solid in [true, false] {
        let mut stage = Stage::new(default()).flat();
        stage.app.insert_resource(GlobalAmbientLight { brightness: 2000.0, ..default() });
        // The camera sees the near side of the mesh, and no side of the solid.
        let (size, turn) =
            (Vec3::new(0.05, 9.0, 4.0), Quat::from_rotation_y(if is_solid { 0.0 } else { 0.4 }));
        let wall = stage.block(size, Vec3::X, Stage::unlit(Color::BLACK));
        stage.edit(wall).insert(Transform::from_translation(Vec3::X).with_rotation(turn));
        if is_solid {
            stage.edit(wall).insert(Solid::new(Shape::Cuboid { size }));
        }
        stage.run(0.1);
        for (glow, comes_back) in [(1.0, true), (0.0, false)] {
            let mut burst = Burst::new(Vec3::ZERO, 100).with_velocity(Vec3::X * 8.0, Vec3::splat(0.5));
            (burst.size, burst.gravity, burst.seconds, burst.glow) = ([0.2; 2], 0.0, 1.5, glow);
            stage.app.world_mut().resource_mut::<Particles>().emit(burst);
            watch(&mut stage, 0.5);
            let picture = stage.picture();
            let lit: Vec<_> = (0..)
                .zip(&picture.0)
                .filter(|(_, color)| color.x > 0.05)
                .map(|(pixel, _)| Stage::place(pixel).x)
                .collect();
            assert!(
                lit.iter().all(|&x| x < 1.0) && (lit.len() > 50) == comes_back,
                "{is_solid}, {glow}: {} pixels",
                lit.len()
            );
            watch(&mut stage, 1.5);
        }
    }
}

#[test]
fn spray_does_not_come_up_through_a_deck() {
    let mut stage = Stage::with(default(), |app| _ = app.add_plugins(PhysicsPlugins::default()));
    stage.app.insert_resource(GlobalAmbientLight { brightness: 2000.0, ..default() });
    stage.look(Vec3::new(0.0, 5.0, 4.0), Vec3::new(0.0, -4.0, -4.0));
    stage.run(0.1);
    let deck = stage.block(Vec3::new(60.0, 0.05, 60.0), Vec3::Y * 0.6, Stage::unlit(Color::BLACK));
    let most_lit = |stage: &mut Stage| {
        let falling = (
            RigidBody::Dynamic,
            Collider::sphere(0.25),
            ColliderDensity(3000.0),
            LinearVelocity(Vec3::NEG_Y * 12.0),
        );
        stage.spawn((falling, Transform::from_xyz(0.0, 0.3, 0.0)));
        let lit = (0..6).map(|_| {
            stage.frames(2, Duration::from_secs(1) / 30);
            stage.picture().0[..256 * 95].iter().filter(|color| color.x > 0.03).count()
        });
        lit.max().unwrap()
    };
    assert_eq!(most_lit(&mut stage), 0);
    stage.edit(deck).despawn();
    // From the deck's height, the upper half of the picture is black sky.
    stage.look(Vec3::new(0.0, 0.6, 6.0), Vec3::NEG_Z);
    assert!(most_lit(&mut stage) > 100);
}
