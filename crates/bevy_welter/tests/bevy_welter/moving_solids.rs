//! Dynamic and kinematic bodies as solids.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near, set_gravity};
use crate::sight::{duel, is_seen};

/// Halfway along the line of sight of a [`duel`].
const ON_THE_LINE: Transform = Transform::from_xyz(5.0, 1.18, 0.0);

fn weightless_duel(engine: Engine) -> (Game, Entity, Entity) {
    let (mut game, player, enemy) = duel(engine);
    set_gravity(game.world_mut(), Vec3::ZERO);
    (game, player, enemy)
}

#[test]
fn a_lorry_hides_a_man_until_it_has_driven_off() {
    for engine in ENGINES {
        let (mut game, _, enemy) = duel(engine);
        game.spawn_wall(Vec3::new(60.0, 1.0, 60.0), Transform::from_xyz(0.0, -0.5, 0.0));
        let lorry = game.spawn_box(Vec3::new(2.5, 3.0, 7.0), 300.0, Transform::from_xyz(5.0, 1.5, 0.0)).id();
        game.run(3.0);
        assert!(game.is_asleep(lorry) && !is_seen(&mut game, enemy), "{engine:?}");
        game.move_to(lorry, Vec3::new(5.0, 1.5, 4.0));
        assert!(is_seen(&mut game, enemy), "{engine:?}");
    }
}

/// Ticks, and tests the line between the duellists' eyes. A whole man would show round the small things that are put on it.
fn is_line_clear(game: &mut Game) -> bool {
    game.tick();
    let (state, eye) = (game.state(), Vec3::Y * 1.18);
    !state.solids().is_blocked(eye, eye + Vec3::X * 10.0, &state.perception().filter()).unwrap()
}

#[test]
fn a_falling_crate_blocks_a_line_of_sight_only_while_it_passes() {
    for engine in ENGINES {
        let (mut game, ..) = duel(engine);
        let falling = game.spawn_box(Vec3::ONE, 300.0, Transform::from_xyz(5.0, 3.0, 0.0)).id();
        game.tick();
        let mut hidden = 0;
        for _ in 0..60 {
            let (gap, seen) = ((game.height(falling) - 1.18).abs(), is_line_clear(&mut game));
            assert_eq!(seen, gap > 0.5 + 0.08, "{engine:?} at {gap}");
            hidden += u32::from(!seen);
        }
        assert!(hidden > 8, "{engine:?}");
    }
}

#[test]
fn what_is_narrower_than_a_man_hides_no_one_unless_the_game_makes_it_a_solid() {
    let (bullet, hand, spear) = (Vec3::splat(0.02), Vec3::new(0.05, 0.2, 0.1), Vec3::new(0.05, 3.0, 0.05));
    let (door, crate_) = (Vec3::new(0.04, 2.0, 0.9), Vec3::splat(0.4));
    for engine in ENGINES {
        for (size, solids, hides) in
            [(bullet, 0, false), (spear, 0, false), (hand, 1, false), (door, 1, true), (crate_, 1, true)]
        {
            let (mut game, ..) = weightless_duel(engine);
            let body = game.spawn_box(size, 900.0, ON_THE_LINE).id();
            assert_eq!(is_line_clear(&mut game), !hides, "{engine:?} {size}");
            assert_eq!(game.state().solids().solid_count(), solids, "{engine:?} {size}");
            game.edit(body).insert(Solid::default());
            assert!(!is_line_clear(&mut game), "{engine:?} {size}");
            game.edit(body).remove::<Solid>();
            assert_eq!(is_line_clear(&mut game), !hides, "{engine:?} {size}");
        }
    }
}

#[test]
fn size_is_that_of_the_whole_body_and_a_mapped_layer_overrules_it() {
    let (mut game, ..) = weightless_duel(Engine::Avian);
    let plank = |z: f32| (Collider::cuboid(0.03, 2.0, 0.15), Transform::from_xyz(0.0, 0.0, z));
    let gate = game.spawn((RigidBody::Kinematic, ON_THE_LINE, children![plank(0.0)]));
    assert!(is_line_clear(&mut game));
    let second = game.spawn((plank(0.3), ChildOf(gate)));
    assert!(!is_line_clear(&mut game));
    game.edit(second).despawn();
    assert!(is_line_clear(&mut game));

    game.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(0.1, 0.07, 0.2),
        CollisionLayers::new(0b100, 0b100),
        ON_THE_LINE,
    ));
    assert!(is_line_clear(&mut game));
    game.world_mut().resource_mut::<LayerStops>().set(0b100, Stops::ALL);
    assert!(!is_line_clear(&mut game));
}

#[test]
fn someone_inside_a_moving_body_sees_out_and_is_seen() {
    for engine in ENGINES {
        let (mut game, player, enemy) = weightless_duel(engine);
        game.spawn_box(Vec3::splat(3.0), 300.0, Transform::from_xyz(10.0, 1.5, 0.0));
        assert!(is_seen(&mut game, enemy) && game.ask(move |it| it.sees(enemy, player)), "{engine:?}");
    }
}

#[test]
fn a_crate_takes_the_blood_that_was_meant_for_the_wall_and_carries_it_away() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        set_gravity(game.world_mut(), Vec3::ZERO);
        let wall = game.spawn_wall(Vec3::new(0.2, 6.0, 6.0), Transform::from_xyz(2.5, 1.5, 0.0));
        let crate_ = game.spawn_box(Vec3::new(1.0, 3.0, 3.0), 300.0, Transform::from_xyz(1.0, 1.5, 0.0)).id();
        game.order(|commands| commands.spatter(Wound::shot(Vec3::Y * 1.5, Vec3::X)));
        let mut hit = Vec::new();
        for _ in 0..30 {
            game.tick();
            hit.extend(game.world_mut().resource_mut::<Messages<Stained>>().drain().map(|it| it.entity));
        }
        assert!(
            !hit.contains(&Some(wall)) && hit.iter().filter(|&&it| it == Some(crate_)).count() > 50,
            "{engine:?}"
        );
        let smelled = |game: &mut Game| game.ask(|it| it.scent(Vec3::new(0.0, 1.5, 100.0)).is_some());
        assert!(!smelled(&mut game));
        game.move_to(crate_, Vec3::new(1.0, 1.5, 100.0));
        game.tick();
        assert!(smelled(&mut game), "{engine:?}");
    }
}

#[test]
fn a_hinged_door_holds_back_heat_and_smoke_until_it_swings_open() {
    let mut game = Game::dry(Engine::Avian);
    set_gravity(game.world_mut(), Vec3::ZERO);
    let post = game.spawn((RigidBody::Static, Transform::from_xyz(1.0, 2.0, -3.0)));
    let door = game.spawn_box(Vec3::new(0.05, 6.0, 6.0), 600.0, Transform::from_xyz(1.0, 2.0, 0.0)).id();
    game.spawn(RevoluteJoint::new(post, door).with_hinge_axis(Vec3::Y).with_local_anchor2(Vec3::NEG_Z * 3.0));
    game.spawn(Fire::bonfire());
    game.spawn((Smoke::grenade(), Transform::from_xyz(0.0, 1.0, 0.0)));
    let behind = |game: &mut Game| {
        game.ask(|it| [it.heat(Vec3::new(1.3, 1.0, 0.0)), it.smoke(Vec3::new(1.3, 1.0, 0.0))])
    };
    game.run(1.5);
    assert_eq!(behind(&mut game), [0.0; 2]);
    game.edit(door).insert((AngularVelocity(Vec3::Y * FRAC_PI_2), LinearVelocity(Vec3::X * 3.0 * FRAC_PI_2)));
    game.run(1.0);
    assert!(behind(&mut game).iter().all(|&it| it > 0.01), "{:?}", behind(&mut game));
}

#[test]
fn a_boat_is_no_shore() {
    for engine in ENGINES {
        let heights = [false, true].map(|has_boat| {
            let mut game = Game::new(engine);
            let ocean = game.ocean;
            game.edit(ocean)
                .insert((Water::ocean(SeaState::MODERATE).with_blend_seconds(0.0), Shore::new(40.0, 40.0)));
            if has_boat {
                // Its deckhouse has a shape of its own, and no collider.
                let deckhouse = Solid::new(Shape::cuboid(8.0, 1.0, 8.0));
                game.spawn_box(Vec3::new(10.0, 1.0, 10.0), 300.0, Transform::default()).with_child(deckhouse);
            }
            game.run(1.0);
            game.ask(|it| it.water_height(Vec3::ZERO)).unwrap()
        });
        assert!(heights[0].abs() > 0.01 && heights[0] == heights[1], "{engine:?} {heights:?}");
    }
}

#[test]
fn grass_burns_on_the_ground_round_a_crate_and_past_a_man_and_oil_burns_on_a_deck() {
    let mut game = Game::dry(Engine::Avian);
    set_gravity(game.world_mut(), Vec3::ZERO);
    game.spawn_wall(Vec3::new(60.0, 1.0, 60.0), Transform::from_xyz(0.0, -0.5, 0.0));
    game.spawn_box(Vec3::new(12.0, 1.0, 4.0), 300.0, Transform::from_xyz(0.0, 4.5, 20.0));
    game.spawn_box(Vec3::new(1.0, 1.0, 4.0), 300.0, Transform::from_xyz(2.0, 0.7, 0.0)).insert(Team(0));
    let trails = [Vec3::ZERO, Vec3::new(0.0, 5.0, 20.0)].map(|place| {
        let trail =
            game.spawn((GroundFuel::oil(Region::rectangle(10.0, 1.0)), Transform::from_translation(place)));
        game.order(|commands| _ = commands.entity(trail).ignite());
        place
    });
    game.run(10.0);
    for place in trails {
        assert!(game.ask(move |it| it.is_scorched(place + Vec3::X * 4.5)), "{place}");
    }
    let on_deck = game.ask(|it| it.heat(Vec3::new(4.0, 5.3, 20.0)));
    assert!(on_deck > 1.0);
    assert_near(game.ask(|it| it.heat(Vec3::new(4.0, 0.3, 20.0))), 0.0, 0.0, "under the deck");
}

#[test]
fn coarse_terrain_of_three_kilometres_hides_a_man_on_jolt() {
    let (mut game, _, enemy) = duel(Engine::Jolt);
    let plateau = Shape::height_field(&[1.0; 65 * 65], 65, Vec2::splat(3000.0)).unwrap();
    game.spawn((JoltBody::STATIC, JoltCollider::new(plateau)));
    game.move_to(enemy, Vec3::new(10.0, -3.0, 0.0));
    assert!(!is_seen(&mut game, enemy));
}
