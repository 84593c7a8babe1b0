//! Bounded waters and shores from components.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;
use bevy_welter::welter::Pose;

use crate::harness::{ENGINES, Game, assert_near};

#[test]
fn a_pool_is_carried_by_its_entity_floats_bodies_and_answers_queries() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let placed = Transform::from_xyz(50.0, 8.0, 0.0)
            .with_rotation(Pose::IDENTITY.turned(Vec3::Y * std::f32::consts::FRAC_PI_2).rotation);
        let pool = game
            .world_mut()
            .spawn((Water::lake(Region::rectangle(20.0, 6.0).moved(Vec2::X * 10.0), 2.0), placed))
            .id();
        let body =
            game.spawn_box(Vec3::new(2.0, 1.0, 2.0), 300.0, Transform::from_xyz(50.0, 9.0, -15.0)).id();
        game.run(6.0);
        assert!(game.get::<InWater>(body).water == pool && game.is_asleep(body), "{engine:?}");
        game.edit(pool).get_mut::<Water>().unwrap().level = -1.0;
        game.run(6.0);
        assert_near(game.height(body), 7.2, 0.01, engine);

        let ocean = game.ocean;
        let ask = move |welter: Welter| {
            let waters = [[50.0, 9.0, -15.0], [50.0, 5.0, -15.0], [50.0, 9.0, 15.0]]
                .map(|point| welter.water_at(point.into()));
            assert_eq!(waters, [Some(pool), Some(ocean), Some(ocean)]);
            assert_eq!(
                welter.water_sample(Vec3::new(50.0, 6.5, -5.0)).map(|it| (it.depth, it.bed_depth)),
                Some((0.5, Some(1.0)))
            );
            let (water, hit) =
                welter.water_hit(Vec3::new(50.0, 10.0, -5.0), Vec3::new(50.0, -10.0, -5.0)).unwrap();
            assert!(water == pool && (hit.distance - 3.0).abs() < 1e-3);
        };
        game.world_mut().run_system_once(ask).unwrap();
    }
}

#[test]
fn a_shore_is_baked_from_static_colliders_as_they_come_and_go_and_not_from_kinematic_ones() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        game.edit(game.ocean)
            .insert((Water::ocean(SeaState::STORM), Shore::new(64.0, 64.0).with_spacing(1.0)));
        let is_calm = |game: &mut Game| {
            game.tick();
            game.state().waters().sample(Vec3::ZERO).unwrap().unwrap().velocity == Vec3::ZERO
        };
        assert!(!is_calm(&mut game));
        for kind in [BodyKind::Kinematic, BodyKind::Static] {
            let island = game.spawn_block(kind, Vec3::new(9.0, 4.0, 9.0), Transform::IDENTITY);
            assert_eq!(is_calm(&mut game), kind == BodyKind::Static, "{engine:?}");
            game.edit(island).despawn();
            assert!(!is_calm(&mut game));
        }
    }
}
