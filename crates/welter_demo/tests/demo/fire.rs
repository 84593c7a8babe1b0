//! Drawn fire, judged on pixels and on its lights.

use std::collections::BTreeSet;
use std::time::Duration;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::asset::RenderAssetUsages;
use bevy::camera::Hdr;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_welter::prelude::*;
use welter_demo::offscreen;

use crate::meter::Meter;
use crate::stage::{Stage, colors};

const FRAME: Duration = Duration::from_millis(17);

fn look(stage: &mut Stage) -> Mut<'_, FireLook> {
    stage.app.world_mut().resource_mut()
}

/// Nothing is drawn of a fire but its flames.
fn flames_alone() -> Stage {
    let mut stage = Stage::new(default()).flat();
    let mut look = look(&mut stage);
    (look.embers, look.haze, look.light) = (0.0, 0.0, 0.0);
    stage
}

fn smokeless(mut fire: Fire) -> Fire {
    fire.flame.smoke = 0.0;
    fire
}

/// Where the pixels that pass a test are, in metres.
fn places(colors: &[Vec3], test: impl Fn(Vec3) -> bool) -> Vec<Vec2> {
    (0..colors.len()).filter(|&n| test(colors[n])).map(Stage::place).collect()
}

fn flames(stage: &mut Stage) -> Vec<Vec2> {
    places(&stage.colors(), |color| color.x > 0.5)
}

fn span(places: &[Vec2]) -> Rect {
    places.iter().fold(Rect::EMPTY, |rect, &place| rect.union_point(place))
}

#[test]
fn a_flame_has_a_hot_core_and_redder_tips_that_move_and_lean_downwind() {
    let mut stage = flames_alone();
    stage.app.world_mut().spawn((smokeless(Fire::bonfire()), Transform::from_xyz(0.0, -3.0, 0.0)));
    stage.run(0.1);
    let still = stage.colors();
    let [core, tips] =
        [places(&still, |it| it.y > 0.95), places(&still, |it| it.x > 0.5 && it.y < 0.55 * it.x)];
    assert!(
        core.len() > 300 && span(&tips).max.y > span(&core).max.y + 0.4,
        "{:?}",
        [span(&core), span(&tips)]
    );
    stage.run(0.2);
    let later = stage.colors();
    assert!(still.iter().zip(later).filter(|(a, b)| (a.x - b.x).abs() > 0.3).count() > 150);

    let lean = |stage: &mut Stage, wind: f32| {
        stage.app.insert_resource(Wind::new(Vec3::X * wind));
        stage.run(0.1);
        let high: Vec<_> = flames(stage).into_iter().filter(|place| place.y > -1.5).collect();
        high.iter().sum::<Vec2>().x / high.len() as f32
    };
    let leans = [-5.0, 0.0, 5.0].map(|wind| lean(&mut stage, wind));
    assert!(leans[0] < -0.8 && leans[1].abs() < 0.3 && leans[2] > 0.8, "{leans:?}");
}

#[test]
fn flames_follow_the_shape_and_the_motion_of_what_burns() {
    let mut stage = flames_alone();
    let mut oil = Flammable::OIL;
    oil.flame = Flame::new(50.0, 0.4, 1.0, 0.0);
    let beam = stage.app.world_mut().spawn((oil, FlammableShape(Shape::cuboid(6.0, 0.2, 0.2)))).id();
    stage.app.world_mut().commands().entity(beam).ignite();
    stage.run(1.0);
    let lying = span(&flames(&mut stage));
    assert!(lying.width() > 5.0 && lying.height() < 1.6, "{lying:?}");
    stage.edit(beam).insert(Transform::from_xyz(4.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(1.57)));
    stage.run(1.0);
    let standing = span(&flames(&mut stage));
    assert!(standing.width() < 1.2 && standing.height() > 5.0 && standing.min.x > 3.0, "{standing:?}");
}

#[test]
fn under_taa_a_fire_that_is_put_out_leaves_no_trail_after_three_frames() {
    let mut stage = flames_alone();
    (look(&mut stage).haze, look(&mut stage).light) = (1.0, 1.0);
    stage.app.insert_resource(ClearColor(Color::srgb(0.2, 0.2, 0.2)));
    stage.edit(stage.camera).insert((Hdr, TemporalAntiAliasing::default()));
    // Its light enters TAA's history, where its flames do not.
    stage.block(Vec3::new(9.0, 5.0, 1.0), Vec3::new(0.0, -1.0, -3.0), Color::WHITE.into());
    stage.colors();
    (0..12).for_each(|_| offscreen::frame(&mut stage.app, FRAME).unwrap());
    let cold = stage.colors();
    let fire =
        stage.app.world_mut().spawn((smokeless(Fire::bonfire()), Transform::from_xyz(0.0, -2.0, 0.0))).id();
    (0..30).for_each(|_| offscreen::frame(&mut stage.app, FRAME).unwrap());
    // Away from the wall's edges, which TAA's jitter moves.
    let changed = |colors: &[Vec3]| {
        let is_inner = |n: usize| Stage::place(n).x.abs() < 4.0 && (Stage::place(n).y - 1.5).abs() > 0.2;
        (0..cold.len())
            .filter(|&n| is_inner(n) && Stage::place(n).y > -3.2 && colors[n].distance(cold[n]) > 0.02)
            .count()
    };
    assert!(changed(&stage.colors()) > 10_000);
    stage.app.world_mut().commands().entity(fire).douse();
    stage.app.world_mut().flush();
    (0..2).for_each(|_| offscreen::frame(&mut stage.app, FRAME).unwrap());
    assert_eq!(changed(&colors(&offscreen::capture_frame(&mut stage.app, FRAME).unwrap())), 0);
}

#[test]
fn haze_bends_what_is_behind_a_fire_and_nothing_in_front_of_it() {
    let mut stage = flames_alone();
    look(&mut stage).brightness = 0.0;
    for n in -12..=12 {
        let x = 0.3 * n as f32;
        stage.block(Vec3::new(0.15, 9.0, 0.1), Vec3::new(x, 0.0, -5.0), Stage::unlit(Color::WHITE));
        stage.block(
            Vec3::new(0.15, 1.0, 0.1),
            Vec3::new(x, 0.0, 4.0),
            Stage::unlit(Color::srgb(1.0, 0.0, 0.0)),
        );
    }
    stage.app.world_mut().spawn((smokeless(Fire::bonfire()), Transform::from_xyz(0.0, -3.0, 0.0)));
    stage.run(0.1);
    let [plain, hazy] = [0.0, 3.0].map(|haze| {
        look(&mut stage).haze = haze;
        stage.colors()
    });
    let is_near = |color: Vec3| color.x > color.y + 0.01;
    assert!(places(&plain, is_near).len() > 1000);
    assert!(plain.iter().zip(&hazy).all(|(&a, &b)| a == b || !(is_near(a) || is_near(b))));
    assert!(plain.iter().zip(&hazy).filter(|(a, b)| a.distance(**b) > 0.2).count() > 1000);
}

#[test]
fn a_supplied_flipbook_replaces_the_flames() {
    let mut stage = flames_alone();
    stage.app.world_mut().spawn(smokeless(Fire::bonfire()));
    stage.run(0.1);
    let (size, format) = (Extent3d { width: 8, height: 8, ..default() }, TextureFormat::Rgba8UnormSrgb);
    let blue =
        Image::new_fill(size, TextureDimension::D2, &[0, 0, 255, 255], format, RenderAssetUsages::all());
    let blue = stage.app.world_mut().resource_mut::<Assets<Image>>().add(blue);
    look(&mut stage).flipbook = Some(FlameFlipbook::new(blue, 2, 2));
    let picture = stage.colors();
    assert!(places(&picture, |it| it.z > 0.9).len() > 1000 && places(&picture, |it| it.x > 0.1).is_empty());
}

#[test]
fn what_has_burnt_is_charred_and_its_twin_is_not_and_burnt_ground_is_scorched() {
    let mut stage = flames_alone();
    stage.look(Vec3::Y * 10.0, Vec3::NEG_Y);
    let pale = Stage::unlit(Color::srgb(0.8, 0.8, 0.8));
    stage.block(Vec3::new(20.0, 1.0, 20.0), Vec3::NEG_Y * 0.5, pale.clone());
    let burnt = stage.block(Vec3::ONE, Vec3::new(-5.0, 0.5, -3.0), pale);
    let twin = stage.edit(burnt).clone_and_spawn();
    stage.edit(twin).insert((Flammable::WOOD, Transform::from_xyz(-5.0, 0.5, 3.0)));
    let (mut cloth, mut oil) = (Flammable::CLOTH.with_fuel(1.0), GroundFuel::oil(Region::circle(2.0)));
    (cloth.flame.smoke, oil.flame.smoke, oil.burn_seconds) = (0.0, 0.0, 0.5);
    stage.edit(burnt).insert(cloth);
    let slick = stage.app.world_mut().spawn((oil, Transform::from_xyz(3.0, 0.0, 0.0))).id();
    stage.app.world_mut().commands().entity(burnt).ignite().commands().entity(slick).ignite();
    stage.run(7.0);
    let picture = stage.colors();
    let brightness = |x: f32, y: f32| Stage::at(&picture, x, y).x;
    assert!(brightness(-5.0, 3.0) < 0.3 && brightness(-5.0, -3.0) > 0.78, "{}", brightness(-5.0, 3.0));
    let dark = places(&picture, |color| color.x < 0.65).into_iter().filter(|place| place.x > -4.0);
    let (count, widest) =
        dark.fold((0, 0.0_f32), |(count, widest), it| (count + 1, widest.max(it.distance(Vec2::X * 3.0))));
    assert!((11.0..15.0).contains(&(count as f32 / 400.0)) && widest < 2.45, "{count}, {widest}");
}

/// The lights that shine: each one's entity, place, intensity, and all else about it.
fn lights(stage: &mut Stage) -> Vec<(Entity, Vec3, f32, PointLight)> {
    let world = stage.app.world_mut();
    let mut all = world.query::<(Entity, &GlobalTransform, &PointLight, &InheritedVisibility)>();
    let shining = all.iter(world).filter(|(.., shown)| shown.get());
    shining
        .map(|(entity, placed, light, _)| (entity, placed.translation(), light.intensity, *light))
        .collect()
}

#[test]
fn twenty_fires_share_the_tier_s_lights_which_fade_as_they_pass_and_nothing_is_allocated() {
    let meter = Meter::default();
    let mut stage = Stage::with(default(), |app| meter.install(app));
    stage.edit(stage.ocean).despawn();
    for n in 0..20 {
        stage.app.world_mut().spawn((Fire::campfire(), Transform::from_xyz(5.0 * n as f32, 0.0, 0.0)));
    }
    stage.look(Vec3::new(0.0, 2.0, 8.0), Vec3::NEG_Z);
    stage.run(8.0);
    let _gpu = stage.stop_drawing();
    let walk = |stage: &mut Stage, step: i32| {
        let x = 95.0 - 0.25 * (step - 380).abs() as f32;
        stage.look(Vec3::new(x, 2.0, 8.0), Vec3::NEG_Z);
        offscreen::frame(&mut stage.app, FRAME).unwrap();
    };
    for (tier, allowed) in [(Tier::High, 8), (Tier::Performance, 2), (Tier::Balanced, 4)] {
        stage.app.insert_resource(Budget::pinned(tier));
        (0..760).for_each(|step| walk(&mut stage, step));
        let entities = stage.app.world().entities().count_spawned();
        let (mut before, mut pool, mut lit) = (lights(&mut stage), BTreeSet::new(), BTreeSet::new());
        meter.reset();
        for step in 0..760 {
            walk(&mut stage, step);
            let now = lights(&mut stage);
            let brightest = now.iter().chain(&before).map(|light| light.2).fold(0.0, f32::max);
            for (one, other) in [(&now, &before), (&before, &now)] {
                let mut passing =
                    one.iter().filter(|light| other.iter().all(|it| (it.0, it.1) != (light.0, light.1)));
                assert!(passing.all(|light| light.2 < 0.2 * brightest), "{tier:?}: {before:?} to {now:?}");
            }
            assert!(now.iter().all(|light| !light.3.shadow_maps_enabled));
            pool.extend(now.iter().map(|light| light.0));
            lit.extend(now.iter().map(|light| light.1.x as i32));
            before = now;
        }
        assert_eq!((pool.len(), lit.len()), (allowed, 20), "{tier:?}");
        assert_eq!(stage.app.world().entities().count_spawned(), entities);
        meter.assert_none("assign_lights");
    }
}

#[test]
fn flicker_changes_only_intensity_and_only_as_many_lights_cast_shadows_as_are_asked_to() {
    let mut stage = Stage::new(default()).flat();
    for x in [-3.0, 0.0, 3.0] {
        stage.app.world_mut().spawn((Fire::campfire(), Transform::from_xyz(x, 0.0, 0.0)));
    }
    stage.app.insert_resource(Wind::new(Vec3::X * 4.0));
    look(&mut stage).shadows = 2;
    stage.run(1.0);
    let (_gpu, first) = (stage.stop_drawing(), lights(&mut stage));
    assert_eq!((first.len(), first.iter().filter(|light| light.3.shadow_maps_enabled).count()), (3, 2));
    let mut range = [f32::MAX, 0.0];
    for _ in 0..120 {
        offscreen::frame(&mut stage.app, FRAME).unwrap();
        let now = lights(&mut stage);
        let rest = |light: &(Entity, Vec3, f32, PointLight)| {
            format!("{:?}", (light.1, PointLight { intensity: 0.0, ..light.3 }))
        };
        assert!(now.iter().map(rest).eq(first.iter().map(rest)));
        range = [range[0].min(now[0].2), range[1].max(now[0].2)];
    }
    assert!((1.15..2.0).contains(&(range[1] / range[0])), "{range:?}");
}

#[test]
fn a_fence_has_flames_where_it_burns_and_char_where_it_has_burnt_and_neither_beyond() {
    let mut stage = Stage::new(default()).flat();
    let (size, mut wood) = (Vec3::new(16.0, 2.0, 0.1), Flammable::WOOD.with_fuel(8.0));
    wood.flame.smoke = 0.0;
    let fence = stage.block(size, Vec3::ZERO, Stage::unlit(Color::srgb(0.0, 0.6, 0.6)));
    stage.edit(fence).insert((wood, FlammableShape(Shape::Cuboid { size })));
    stage.edit(stage.camera).insert(Projection::default());
    stage.look(Vec3::Z * 16.0, Vec3::ZERO);
    stage.run(0.1);
    let fresh = stage.colors();
    stage.app.world_mut().commands().ignite_at(Vec3::X * -8.0, 1.0);
    stage.run(50.0);
    stage.colors();
    let (colors, points) = (stage.colors(), stage.points(Duration::ZERO));
    let front = stage.state().fires().thing_plumes().next().unwrap().center().x;
    let share = |span: std::ops::Range<f32>, is_so: &dyn Fn(usize) -> bool| {
        let on_fence = |&pixel: &usize| {
            points[pixel].1.is_some_and(|point| span.contains(&point.x) && point.z.abs() < 0.1)
        };
        let pixels: Vec<_> = (0..colors.len()).filter(on_fence).collect();
        pixels.iter().filter(|&&pixel| is_so(pixel)).count() as f32 / pixels.len() as f32
    };
    assert!(share(-7.9..front - 2.5, &|pixel| colors[pixel].max_element() < 0.5 * fresh[pixel].y) > 0.95);
    assert!(share(front - 0.5..front + 0.5, &|pixel| colors[pixel].x > 0.5) > 0.3);
    assert!(share(front + 3.0..7.9, &|pixel| colors[pixel].distance(fresh[pixel]) < 0.03) > 0.95);
}
