//! A level that is loaded and unloaded a hundred times.

use std::sync::atomic::Ordering::Relaxed;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::counting::LIVE_BYTES;
use crate::harness::{ENGINES, Game};

/// Something of every system under one root, with some of it parked and some disabled.
fn load(game: &mut Game) -> Entity {
    let at = Transform::from_xyz;
    let (root, grid) =
        (game.spawn(Transform::IDENTITY), GridSettings::new(Vec3::splat(-16.0), Vec3::splat(32.0), 1.0));
    let mut smoke = Smoke::chimney();
    (smoke.life, smoke.rate) = (0.2, 20.0);
    let rig = (Hull::new(-0.2, 0.5), Boat::new(Vec3::NEG_Y).with_helm(1.0, 0.0), Sail::new(4.0, Vec3::Y));
    let mut flammable = Flammable::WOOD;
    flammable.flame.smoke = 0.0;
    let mut grass = GroundFuel::grass(Region::circle(3.0));
    grass.flame.smoke = 0.0;
    let parts = [
        game.spawn((Water::ocean(SeaState::SLIGHT), Shore::new(32.0, 32.0).with_spacing(2.0))),
        game.spawn((
            Sight::new(20.0),
            Team(0),
            ZoneAnchor::sphere(40.0),
            WaterSensor::default(),
            at(-8.0, 0.0, 0.0),
        )),
        game.spawn((Team(1), Wound::cut(Vec3::Y, Vec3::NEG_Y), flammable, at(0.0, 2.0, 0.0))),
        game.spawn((grass, at(0.0, 2.0, 0.0))),
        game.spawn((smoke, WindVolume::updraught(1.0, 4.0, 2.0), TeamGrid::new(Team(0), grid))),
        game.spawn_wall(Vec3::new(8.0, 4.0, 8.0), Transform::IDENTITY),
        game.spawn_pontoon(12.0).insert(rig).id(),
        game.spawn_pontoon(200.0).insert((flammable, Team(1))).id(),
        game.spawn_pontoon(20.0).id(),
    ];
    game.edit(root).add_children(&parts);
    game.order(|commands| {
        commands.entity(parts[2]).ignite().wound(Wound::shot(Vec3::Y * 3.0, Vec3::NEG_Y));
        commands.entity(parts[3]).ignite();
    });
    game.run(0.2);
    game.edit(parts[8]).insert(Disabled);
    game.run(0.2);
    assert!(game.pools_in_use().len() >= 13 && game.has::<Parked>(parts[7]), "{:?}", game.pools_in_use());
    root
}

#[test]
fn a_hundred_levels_leave_nothing_behind() {
    if !crate::alone::is_alone() {
        return;
    }
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        // Blood that is in the air when its level goes is not to land on the plane at height 0.
        game.world_mut().resource_mut::<BloodSettings>().ground = None;
        let mut left = Vec::with_capacity(100);
        for round in 0..100 {
            let root = load(&mut game);
            game.edit(root).despawn();
            game.run(0.3);
            let lasting = game.pools_in_use().into_iter().filter(|it| it.0 != "max_droplets");
            assert_eq!(lasting.collect::<Vec<_>>(), [], "{engine:?} {round}");
            let perception = game.state().perception();
            assert!(game.state().zone().parked().count() == 0 && perception.grid(Team(0).into()).is_none());
            assert!(game.world().get_resource::<JoltWorld>().is_none_or(|jolt| jolt.body_count() == 0));
            let entities =
                game.world_mut().query_filtered::<(), Allow<Disabled>>().iter(game.world()).count();
            (game.entries, game.exits) = default();
            crate::log::forget();
            left.push((entities, LIVE_BYTES.load(Relaxed)));
        }
        let most = |rounds: &[(usize, usize)]| rounds.iter().map(|it| it.1).max().unwrap();
        let grown = most(&left[60..]).saturating_sub(most(&left[20..60]));
        println!("{engine:?}: {} bytes after 60 levels, and {grown} more after 100", most(&left[20..60]));
        assert!(left.iter().all(|it| it.0 == left[0].0), "{engine:?}: {left:?}");
        // Less than one id for each entity of the last forty levels.
        assert!(grown < 40 * 10 * 8, "{engine:?}: {left:?}");
        game.run(20.0);
        assert_eq!(game.pools_in_use(), []);
    }
}
