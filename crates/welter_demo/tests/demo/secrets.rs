//! A fogged camera's picture holds what its team perceives, in three dimensions, and no trace of anything else.

use bevy::camera::{RenderTarget, Viewport};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::checks::Checks;
use crate::fog::{opacities, yard};
use crate::stage::{Stage, unlike};

/// A place in the yard that is in the player's range and behind its wall, and one that is out of its range.
const BEHIND_WALL: Vec3 = Vec3::new(9.0, 0.0, -5.0);
const FAR_OFF: Vec3 = Vec3::new(-13.0, 0.0, -13.0);

fn pixel(stage: &Stage, point: Vec3) -> usize {
    let camera = stage.app.world().entity(stage.camera);
    let pixel = camera.get::<Camera>().unwrap().world_to_viewport(camera.get().unwrap(), point).unwrap();
    pixel.y as usize * Stage::SIZE.x as usize + pixel.x as usize
}

fn fog_at<const N: usize>(stage: &mut Stage, points: [Vec3; N]) -> [f32; N] {
    let fog = opacities(stage);
    points.map(|point| fog[pixel(stage, point)])
}

fn solid(stage: &mut Stage, size: Vec3, placed: Transform) -> Entity {
    let block = stage.block(size, Vec3::ZERO, Stage::unlit(Color::WHITE));
    stage.edit(block).insert((Solid::new(Shape::Cuboid { size }), placed)).id()
}

fn spawn(stage: &mut Stage, bundle: impl Bundle) -> Entity {
    stage.app.world_mut().spawn(bundle).id()
}

/// An enemy that gives off all that there is to give: a shadow, a lamp's light, a flame, smoke and blood.
fn spawn_betrayer(stage: &mut Stage, place: Vec3) {
    let enemy = stage.block(Vec3::new(1.0, 3.6, 1.0), place, Color::srgb(1.0, 0.0, 0.0).into());
    let mut engine = Smoke::chimney();
    (engine.rise, engine.amount, engine.life) = (0.2, 3.0, 3.0);
    let wound = Wound::shot(Vec3::Y, Vec3::new(0.5, -1.0, -0.5));
    stage.edit(enemy).insert(Team(1)).with_children(|parts| {
        parts.spawn((
            PointLight { shadow_maps_enabled: true, ..default() },
            Transform::from_xyz(1.0, 3.0, 0.0),
        ));
        parts.spawn((Fire::torch(), Transform::from_xyz(0.8, 0.5, 0.0)));
        parts.spawn((engine, Transform::from_xyz(0.0, 0.5, -0.8)));
        parts.spawn(wound);
    });
}

/// "No trace" means that the picture with the hidden thing equals the picture without it.
#[test]
fn what_the_team_does_not_perceive_leaves_no_trace() {
    let (stage, _) = yard(true);
    let mut stage = Checks::on(stage);
    crate::drawn::sun(&mut stage);
    let crate_ =
        stage.block(Vec3::ONE, FAR_OFF + Vec3::new(4.0, 0.5, -3.0), Color::srgb(0.6, 0.4, 0.2).into());
    stage.edit(crate_).insert((Flammable::CLOTH, Solid::new(Shape::cuboid(1.0, 1.0, 1.0))));
    spawn(&mut stage, (GroundFuel::oil(Region::circle(1.5)), Transform::from_translation(FAR_OFF)));
    stage.run(0.1);
    let without = stage.picture("without secrets");

    spawn_betrayer(&mut stage, BEHIND_WALL);
    spawn(&mut stage, (Smoke::grenade(), Transform::from_xyz(19.0, 0.0, -17.0)));
    stage.run(0.1);
    let mut commands = stage.app.world_mut().commands();
    commands.ignite_at(FAR_OFF, 1.0);
    commands.entity(crate_).ignite();
    commands.pour_blood(BEHIND_WALL + Vec3::new(1.5, 0.5, 0.0), 0.9, 0.0);
    for seconds in [0.3, 2.0] {
        stage.run(seconds);
        stage
            .app
            .world_mut()
            .resource_mut::<Particles>()
            .emit(Burst::new(BEHIND_WALL + Vec3::Y, 500).with_ring(1.0, 1.0));
        let with = stage.picture("with secrets");
        stage.check("the share that differs", unlike(&with, &without, 0.0), |&share| share == 0.0);
    }

    // A menu gives nothing away either. The same things do show to a team that perceives them.
    stage.app.insert_resource(FogEnabled(false));
    let unfogged = stage.picture("secrets in a menu");
    stage.app.world_mut().commands().scan(Team(0), Vec3::ZERO, 60.0, 0.6);
    stage.run(0.5);
    let scanned = stage.picture("secrets under a scan");
    for (name, place) in
        [("the enemy", BEHIND_WALL), ("the oil", FAR_OFF), ("the grenade", Vec3::new(19.0, 1.0, -17.0))]
    {
        let at = pixel(&stage, place);
        stage.check(name, unfogged[at].distance(scanned[at]), |&change| change > 0.05);
    }
}

#[test]
fn a_building_a_pool_and_scorch_are_drawn_as_they_were_last_seen() {
    let (stage, player) = yard(true);
    let mut stage = Checks::on(stage);
    crate::drawn::sun(&mut stage);
    stage.app.world_mut().resource_mut::<Particles>().layers = bevy::camera::visibility::RenderLayers::none();
    let (site, pool, grass) =
        (Vec3::new(-8.0, 0.0, -6.0), Vec3::new(0.0, 0.0, 7.0), Vec3::new(8.0, 0.0, 6.0));
    let fort = stage.block(Vec3::splat(4.0), site, Color::srgb(0.1, 0.2, 0.9).into());
    let roof = stage.block(Vec3::new(2.0, 1.0, 2.0), Vec3::Y * 2.5, Color::srgb(0.9, 0.2, 0.1).into());
    stage.edit(fort).insert((Team(1), Sightable::default().with_stays_shown(true))).add_child(roof);
    spawn(&mut stage, (GroundFuel::oil(Region::circle(1.5)), Transform::from_translation(grass)));
    stage.run(0.1);
    stage.app.world_mut().commands().pour_blood(pool + Vec3::Y, 1.2, 0.0);
    let look_from = |stage: &mut Checks, z: f32, name: &str| {
        stage.edit(player).insert(Transform::from_xyz(0.0, 0.0, z));
        stage.run(0.4);
        stage.picture(name)
    };
    let seen = look_from(&mut stage, 0.0, "memory seen");
    let left = look_from(&mut stage, 60.0, "memory left");
    let places = [site + Vec3::Y * 3.0, pool, grass].map(|place| pixel(&stage, place));
    stage.check("the roof and the pool are red", places.map(|at| left[at].x > 1.5 * left[at].y), |&it| {
        it == [true, true, false]
    });

    stage.edit(roof).insert(Transform::from_xyz(4.0, 0.0, 0.0));
    let changed = look_from(&mut stage, 60.0, "memory changed");
    stage.check("a changed fort", unlike(&changed, &left, 0.0), |&share| share == 0.0);
    stage.edit(fort).despawn();
    stage.app.world_mut().commands().clean_blood_at(pool, 3.0);
    stage.app.world_mut().commands().ignite_at(grass, 2.0);
    stage.run(8.0);
    let razed = look_from(&mut stage, 60.0, "memory razed");
    stage.check("a razed fort, a mopped pool and burnt grass", unlike(&razed, &left, 0.0), |&share| {
        share == 0.0
    });

    stage.app.world_mut().commands().douse_at(grass, 3.0);
    let back = look_from(&mut stage, 0.0, "memory corrected");
    stage.check("what the team finds", places.map(|at| back[at].distance(seen[at])), |it| {
        it.iter().all(|&change| change > 0.2)
    });
}

#[test]
fn in_split_screen_what_one_side_sees_leaves_no_trace_in_the_other() {
    let (stage, _) = yard(true);
    let mut stage = Checks::on(stage);
    crate::drawn::sun(&mut stage);
    let rival = spawn(&mut stage, (Sight::new(8.0), Team(2), Transform::from_xyz(12.0, 0.0, -4.0)));
    let half = |x| {
        Some(Viewport { physical_position: UVec2::X * x, physical_size: UVec2::new(128, 192), ..default() })
    };
    let first = stage.camera;
    stage.look(Vec3::new(7.0, 32.0, 12.0), Vec3::new(0.0, -2.0, -1.0));
    stage.edit(first).get_mut::<Camera>().unwrap().viewport = half(0);
    let shared = (
        stage.edit(first).get::<RenderTarget>().unwrap().clone(),
        *stage.edit(first).get::<Transform>().unwrap(),
    );
    let plain = (Camera3d::default(), Msaa::Off, Tonemapping::None, DebandDither::Disabled);
    spawn(
        &mut stage,
        (plain, shared, Camera { order: 1, viewport: half(128), ..default() }, FogOfWar::of(rival)),
    );
    // Both sides have this lamp's light, and the enemy would stand in it.
    spawn(
        &mut stage,
        (PointLight { shadow_maps_enabled: true, ..default() }, Transform::from_xyz(11.0, 3.0, -8.0)),
    );
    stage.run(0.1);
    let without = stage.picture("split without");
    spawn_betrayer(&mut stage, BEHIND_WALL);
    stage.run(2.0);
    let with = stage.picture("split with");
    let side = |picture: &[Vec3], side: usize| {
        picture.chunks(128).skip(side).step_by(2).flatten().copied().collect::<Vec<_>>()
    };
    let changes = [0, 1].map(|n| unlike(&side(&with, n), &side(&without, n), 0.0));
    stage.check("the shares that differ", changes, |&[blind, seeing]| blind == 0.0 && seeing > 0.01);
}

#[test]
fn the_fog_follows_slopes_storeys_and_a_first_person_camera() {
    let (stage, player) = yard(false);
    let (mut stage, dark) = (Checks::on(stage), FogOfWar::of(player).with_style(FogStyle::DARKNESS));
    let camera = stage.camera;
    stage.edit(camera).insert(dark);
    let is_clear = |fog: &f32| *fog < 0.02;

    let slope = Transform::from_xyz(-1.0, 0.0, -1.0)
        .with_rotation(welter::Pose::IDENTITY.turned(Vec3::X * 12_f32.to_radians()).rotation);
    let hill = solid(&mut stage, Vec3::new(6.0, 0.02, 28.0), slope);
    let enemy = stage.block(Vec3::new(1.0, 1.8, 1.0), Vec3::new(-1.0, 2.4, -8.0), Stage::unlit(Color::WHITE));
    stage.run(0.1);
    let fog = fog_at(
        &mut stage,
        [Vec3::new(1.0, 1.5, -8.0), Vec3::new(-1.0, 3.3, -8.0), Vec3::new(-1.0, 2.4, -7.5)],
    );
    stage.picture("fog on a slope");
    stage.check("the slope, and the top and the front of a man on it", fog, |fog| fog.iter().all(is_clear));
    [hill, enemy].into_iter().for_each(|entity| stage.edit(entity).despawn());

    let bridge = solid(&mut stage, Vec3::new(3.0, 0.4, 30.0), Transform::from_xyz(0.0, 3.8, 0.0));
    stage.look(Vec3::new(-22.0, 14.0, 0.0), Vec3::new(22.0, -12.0, 0.0));
    for (height, wanted) in [(0.0, [true, false, false]), (4.0, [false, true, true])] {
        stage.edit(player).insert(Transform::from_xyz(0.0, height, 0.0));
        stage.run(0.1);
        let fog = fog_at(&mut stage, [Vec3::new(0.0, 0.0, -8.0), Vec3::new(0.0, 4.0, -8.0), Vec3::Y * 4.0]);
        stage.picture(&format!("fog from {height} m"));
        stage.check("under the bridge and on it", fog, |fog| {
            fog.iter().zip(wanted).all(|(&fog, is_seen)| (fog - f32::from(!is_seen)).abs() < 0.02)
        });
    }
    stage.edit(bridge).despawn();

    stage.edit(player).insert(Transform::IDENTITY);
    solid(&mut stage, Vec3::new(20.0, 0.2, 20.0), Transform::from_xyz(0.0, 2.5, 0.0));
    solid(&mut stage, Vec3::new(20.0, 2.4, 0.2), Transform::from_xyz(0.0, 1.2, -6.0));
    solid(&mut stage, Vec3::new(0.5, 2.4, 0.5), Transform::from_xyz(-0.8, 1.2, -3.0));
    stage.look(Vec3::Y * 1.18, Vec3::NEG_Z);
    stage.run(0.1);
    let thickest = opacities(&mut stage).into_iter().fold(0.0, f32::max);
    stage.check("a room in first person", thickest, is_clear);
}

#[test]
fn any_number_of_allies_clear_the_fog_with_no_team_grid() {
    let (mut stage, player) = yard(false);
    stage
        .edit(stage.camera)
        .insert((crate::drawn::from_above(96.0), FogOfWar::of(player).with_style(FogStyle::DARKNESS)));
    stage.look(Vec3::Y * 30.0, Vec3::NEG_Y);
    let places: [_; 60] =
        std::array::from_fn(|n| Vec3::new(12.0 * (n % 10) as f32 - 54.0, 0.0, 15.0 * (n / 10) as f32 - 38.0));
    places.iter().for_each(|&place| {
        _ = spawn(&mut stage, (Sight::new(4.0), Team(0), Transform::from_translation(place)))
    });
    stage.run(0.1);
    assert!(fog_at(&mut stage, places).iter().all(|&fog| fog < 0.02));
    assert!(
        fog_at(&mut stage, [Vec3::new(48.0, 0.0, 29.0), Vec3::new(-48.0, 0.0, -30.0)])
            .iter()
            .all(|&fog| fog > 0.98)
    );
}

#[test]
fn a_hidden_boat_leaves_no_wake() {
    let mut stage =
        Stage::with(default(), |app| _ = app.add_plugins(avian3d::prelude::PhysicsPlugins::default()));
    crate::drawn::sun(&mut stage);
    let player = spawn(&mut stage, (Sight::new(5.0), Team(0)));
    stage.edit(stage.camera).insert(FogOfWar::of(player));
    for (team, is_known) in [(1, false), (0, true)] {
        use avian3d::prelude::*;
        stage.look(Vec3::new(0.0, 9.0, 6.0), Vec3::new(0.0, -9.0, -16.0));
        let hull = (
            RigidBody::Dynamic,
            Collider::cuboid(2.0, 1.0, 1.0),
            ColliderDensity(400.0),
            LinearVelocity(Vec3::new(5.0, -4.0, 0.0)),
        );
        spawn(&mut stage, (hull, Team(team), Transform::from_xyz(-2.0, 0.8, -10.0)));
        stage.frames(20, std::time::Duration::from_millis(33));
        let world = stage.app.world();
        assert_eq!(
            [world.resource::<Ripples>().running() > 0, world.resource::<Particles>().in_use() > 0],
            [is_known; 2]
        );
    }
}

#[test]
fn an_enemy_that_is_revealed_stands_clear_of_the_fog() {
    let (mut stage, player) = yard(false);
    stage.edit(stage.camera).insert(FogOfWar::of(player).with_style(FogStyle::DARKNESS));
    let enemy = spawn(&mut stage, (Team(1), Transform::from_translation(FAR_OFF)));
    stage.run(0.1);
    stage.app.world_mut().commands().entity(enemy).reveal_to(Team(0), 9.0);
    stage.run(0.1);
    let [own, beside] = fog_at(&mut stage, [FAR_OFF, FAR_OFF + Vec3::X * 2.0]);
    assert!(own < 0.02 && beside > 0.98, "{own}, {beside}");
}
