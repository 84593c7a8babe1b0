//! Drawn blood, judged on pixels, and blood on a published model.

use std::time::Duration;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::Hdr;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::{Environment, Pose, SolidFilter, SolidShape};
use welter_demo::{model::Model, scenes::draw};

use crate::meter::Meter;
use crate::stage::Stage;

const GREY: Color = Color::srgb(0.5, 0.5, 0.5);

/// Blood is bright red, and all else is grey. The camera shows 80 pixels a metre.
fn slab(stage: Stage) -> Stage {
    let mut stage = stage.flat();
    stage.app.insert_resource(GlobalAmbientLight { brightness: 1500.0, ..default() });
    stage.app.world_mut().resource_mut::<BloodLook>().wet = Color::linear_rgb(0.8, 0.0, 0.0);
    stage.edit(stage.camera).insert(crate::drawn::from_above(2.4));
    stage.look(Vec3::Y * 10.0, Vec3::NEG_Y);
    stage
}

fn solid(stage: &mut Stage, low: [f32; 3], high: [f32; 3]) -> Entity {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    let block = stage.block(high - low, low.midpoint(high), Stage::unlit(GREY));
    stage.edit(block).insert(Solid::new(Shape::Cuboid { size: high - low })).id()
}

fn with_floor() -> Stage {
    let mut stage = slab(Stage::new(default()));
    solid(&mut stage, [-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    stage
}

fn pour(stage: &mut Stage, point: Vec3, radius: f32, age: f32) {
    stage.app.world_mut().commands().pour_blood(point, radius, age);
}

fn is_blood(color: &Vec3) -> bool {
    color.x > color.y + 0.25
}

/// The points of the scene that are drawn with blood on them, and those that are not.
fn bloody(stage: &mut Stage) -> [Vec<Vec3>; 2] {
    let (colors, points) = (stage.colors(), stage.points(Duration::ZERO));
    [true, false].map(|wanted| {
        let pixels = colors.iter().zip(&points).filter(|(color, _)| is_blood(color) == wanted);
        pixels.filter_map(|(_, (_, point))| *point).collect()
    })
}

#[test]
fn a_pool_stops_at_a_ledge_and_a_wall_goes_round_a_post_and_leaves_a_boot_clean_from_every_pitch_and_kind_of_camera()
 {
    let mut stage = with_floor();
    solid(&mut stage, [-2.0, 0.0, -2.0], [0.4, 0.15, 2.0]);
    solid(&mut stage, [-0.45, 0.15, -2.0], [-0.4, 0.2, 2.0]);
    stage.block(Vec3::new(0.12, 0.07, 0.28), Vec3::new(0.1, 0.185, 0.1), Stage::unlit(GREY));
    solid(&mut stage, [-0.025, 0.15, 0.3], [0.025, 0.4, 0.35]);
    pour(&mut stage, Vec3::Y, 0.9, 0.0);
    stage.run(0.1);
    for projection in [crate::drawn::from_above(2.4), Projection::default()] {
        stage.edit(stage.camera).insert(projection);
        for eye in [[0.0, 3.0, 0.0], [2.0, 2.0, 1.0], [1.0, 0.45, 2.5], [-0.1, 0.5, -0.3]].map(Vec3::from) {
            stage.look(eye, Vec3::Y * 0.15 - eye);
            let [red, clean] = bloody(&mut stage);
            let is_on_top = |point: &Vec3| (point.y - 0.15).abs() < 0.002 && point.x.abs() < 0.4001;
            let strays: Vec<_> = red.iter().filter(|point| !is_on_top(point)).collect();
            assert!(red.len() > 500 && strays.len() <= 3, "from {eye}: {} and {strays:?}", red.len());
            // No hole, but for pixels that straddle an edge.
            let holes = clean
                .iter()
                .filter(|it| is_on_top(it) && it.xz().length() < 0.6 && it.x.abs() < 0.38)
                .count();
            assert!(holes < red.len() / 100, "from {eye}: {holes} of {}", red.len());
        }
    }
}

#[test]
fn it_looks_the_same_with_msaa_taa_and_hdr_and_turning_it_off_draws_and_holds_nothing() {
    let mut stage = with_floor();
    pour(&mut stage, Vec3::Y, 0.5, 0.0);
    stage.run(0.1);
    let area = |stage: &mut Stage| stage.colors().iter().filter(|it| is_blood(it)).count() as f32 / 6400.0;
    let plain = area(&mut stage);
    assert!((plain / (std::f32::consts::PI * 0.25) - 1.0).abs() < 0.25, "{plain}");
    stage.edit(stage.camera).insert(Msaa::Sample4);
    let multisampled = area(&mut stage);
    stage.edit(stage.camera).insert((Hdr, Msaa::Off, TemporalAntiAliasing::default()));
    // Its history is started afresh, now that the marks can be drawn for this kind of camera.
    stage.colors();
    stage.edit(stage.camera).insert(TemporalAntiAliasing::default());
    let areas = [multisampled, area(&mut stage)];
    assert!(areas.iter().all(|area| (area - plain).abs() < 0.02), "{areas:?} against {plain}");

    let held = |stage: &Stage| stage.app.world().resource::<BudgetUse>().gpu_memory.total();
    assert!(held(&stage) > 1_000_000);
    stage.app.world_mut().resource_mut::<BloodLook>().enabled = false;
    assert_eq!((area(&mut stage), held(&stage)), (0.0, 0));
}

#[test]
fn two_hundred_overlapping_marks_are_one_slick_that_neither_flickers_nor_shrinks_nor_takes_an_entity() {
    let meter = Meter::default();
    let mut stage = slab(Stage::with(default(), |app| meter.install(app)));
    solid(&mut stage, [-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    crate::drawn::sun(&mut stage);
    stage.run(0.1);
    stage.colors();
    let entities = stage.app.world().entities().count_spawned();
    for n in 0..200 {
        let place = Vec2::new((n % 20) as f32 - 9.5, (n / 20) as f32 - 4.5) * 0.11;
        pour(&mut stage, Vec3::new(place.x, 1.0, place.y), 0.15 + 0.05 * draw(n as u32), 0.0);
    }
    stage.run(0.05);
    let first = stage.colors();
    assert_eq!(stage.app.world().resource::<WelterState>().blood().marks().len(), 200);
    assert_eq!(stage.app.world().entities().count_spawned(), entities);
    // A rim or a seam inside it would be a step from one pixel to the next.
    let inner = (0..first.len()).filter(|&n| Stage::place(n).abs().cmplt(Vec2::new(4.0, 1.8)).all());
    assert!(inner.clone().all(|n| is_blood(&first[n]) && first[n].distance(first[n + 1]) < 0.04));

    meter.reset();
    for seconds in [0.02, 1.0] {
        stage.run(seconds);
        let next = stage.colors();
        assert!(inner.clone().all(|n| first[n].distance(next[n]) < 0.015));
        assert!(first.iter().zip(&next).all(|(first, next)| first.y > next.y - 0.02));
    }
    meter.assert_none("blood::visibility::prepare");
}

#[test]
fn it_is_lit_by_the_scene_glossy_and_red_when_wet_and_dull_and_brown_when_dry_and_then_fades() {
    let mut stage = with_floor();
    stage.app.insert_resource(BloodLook::default()).insert_resource(GlobalAmbientLight::NONE);
    for (x, age) in [(-1.1, 0.0), (0.0, 150.0), (1.1, 315.0)] {
        pour(&mut stage, Vec3::new(x, 1.0, 0.0), 0.4, age);
    }
    stage.run(0.05);
    let middles = |stage: &mut Stage| {
        let colors = stage.colors();
        [-4.4, 0.0, 4.4].map(|x| Stage::at(&colors, x, 0.0))
    };
    assert!(middles(&mut stage)[..2].iter().all(|color| color.max_element() < 0.01));
    let sun = crate::drawn::sun(&mut stage);
    stage.edit(sun).insert(DirectionalLight { illuminance: 4000.0, ..default() });
    let [wet, dry, faded] = middles(&mut stage);
    assert!(wet.x > 4.0 * wet.y && (1.3..2.2).contains(&(dry.x / dry.y)) && dry.y > dry.z, "{wet}, {dry}");
    assert!(faded.y > 0.4, "{faded}");
    stage.edit(sun).insert(Transform::default().looking_to(Vec3::NEG_Y, Vec3::X));
    let [wet, dry, _] = middles(&mut stage);
    assert!(wet.y > 0.6 && dry.y < 0.3, "{wet}, {dry}");
}

#[test]
fn a_slanting_droplet_is_drawn_where_the_game_has_it_and_leaves_a_long_stain_that_rides_its_solid() {
    let mut stage = slab(Stage::new(default()));
    let raft = solid(&mut stage, [-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let mut settings = BloodSettings::default();
    (settings.cone, settings.diameters, settings.stain_radii) = (0.0, [0.004; 2], [0.1; 2]);
    stage.app.insert_resource(settings);
    stage.run(0.1);
    stage
        .app
        .world_mut()
        .commands()
        .spatter(Wound::shot(Vec3::new(-1.4, 0.22, 0.0), Vec3::X).with_area(1.0 / 2400.0));
    stage.run(0.15);
    let span = |stage: &mut Stage| {
        let colors = stage.colors();
        let red = (0..colors.len()).filter(|&n| colors[n].x > colors[n].y + 0.1);
        red.fold(Rect::EMPTY, |rect, n| rect.union_point(Stage::place(n) / 4.0))
    };
    let (drawn, state) = (span(&mut stage), stage.app.world().resource::<WelterState>());
    let (head, _) = state.blood().droplets()[0].at(state.clock().seconds() - 1.0 / 60.0).unwrap();
    assert!((drawn.max.x - head.x).abs() < 0.02 && drawn.height() < 0.04, "{drawn:?} against {head}");

    stage.run(1.0);
    let stain = span(&mut stage);
    assert!(stain.width() > 1.6 * stain.height() && stain.height() > 0.08, "{stain:?}");
    stage.edit(raft).get_mut::<Transform>().unwrap().translation.z = 0.5;
    assert!((span(&mut stage).center() - stain.center()).abs_diff_eq(Vec2::NEG_Y * 0.5, 0.015));
}

#[test]
fn blood_spilled_on_published_stairs_lies_on_the_treads_and_none_in_the_air_or_inside() {
    let Some(folder) = crate::float::published_models() else { return };
    let model = Model::read(&folder.join("stairs.glb")).unwrap();
    let faces: Vec<_> = model.triangles.iter().map(|face| face.map(|n| model.vertices[n as usize])).collect();
    let (mut env, id) = (Environment::default(), welter::Id::from_key(0));
    let shape = SolidShape::new(&Shape::mesh(model.vertices.clone(), model.triangles.clone())).unwrap();
    env.solids_mut().set(id, &welter::Solid::new(&shape, Pose::IDENTITY)).unwrap();
    for z in [0.5, 2.0, 3.5] {
        let wound = welter::Wound::severance(Vec3::new(0.0, 6.5 - z, z), Vec3::NEG_Y).with_area(1.0);
        env.blood_mut().spatter(&wound).unwrap();
    }
    (0..1800).for_each(|_| env.step());

    let (blood, mut treads) = (env.blood(), std::collections::BTreeSet::new());
    for mark in blood.marks().iter().filter(|mark| blood.plots()[mark.plot as usize].solid.is_some()) {
        let center = blood.center_of(mark).unwrap();
        let distance = |&[a, b, c]: &[Vec3; 3]| {
            use avian3d::parry::query::PointQuery;
            avian3d::parry::shape::Triangle::new(a, b, c).distance_to_local_point(center, true)
        };
        assert!(faces.iter().map(distance).fold(f32::MAX, f32::min) < 0.001, "{center} is in the air");
        let open = center + mark.normal * 0.005;
        let is_outside =
            [Vec3::Y, Vec3::Z, Vec3::NEG_Z, Vec3::new(0.0, 0.4, 1.0), mark.normal].iter().any(|&way| {
                !env.solids().is_blocked(open, open + way * 20.0, &SolidFilter::new(Stops::BLOOD)).unwrap()
            });
        assert!(is_outside, "{center} is inside");
        if mark.normal.y > 0.999 && mark.streak.is_none() {
            treads.insert((10.0 * center.y).round() as i32);
            assert!(env.blood_at(center).unwrap().is_some());
        }
    }
    assert!(treads.len() >= 7 && blood.marks().len() > 300 && !blood.is_moving(), "{treads:?}");
}
