//! Things that are parented, scaled, mirrored or teleported, or whose assets come late.

use std::time::Duration;

use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::Pose;
use welter_demo::offscreen;

use crate::checks::Checks;
use crate::drawn::mean;
use crate::particles::spark;
use crate::stage::{Stage, colors, unlike};

/// Each is the transform of a parent and of its child. They turn about this axis.
fn placements(axis: Vec3) -> [(&'static str, [Transform; 2]); 6] {
    let (moved, turn) = (Transform::from_translation(0.5 * (1.0 - axis)), Quat::from_axis_angle(axis, 0.7));
    let (turned, scaled) = (moved.with_rotation(turn), |x, y, z| moved.with_scale(Vec3::new(x, y, z)));
    [
        ("turned", [turned, turned]),
        ("scaled", [scaled(1.5, 0.6, 0.8), turned]),
        ("mirrored in X", [scaled(-1.0, 1.0, 1.0), turned]),
        ("mirrored in Y", [turned, scaled(1.0, -1.0, 1.0)]),
        ("mirrored in Z", [turned, scaled(1.0, 1.0, -1.0)]),
        ("mirrored twice", [scaled(-1.0, 1.0, 1.0), scaled(1.0, 1.0, -1.0)]),
    ]
}

/// Gives the parent and the child.
fn spawn_under(stage: &mut Stage, [outer, inner]: [Transform; 2], child: impl Bundle) -> [Entity; 2] {
    let parent = stage.app.world_mut().spawn((outer, Visibility::Visible)).id();
    [parent, stage.app.world_mut().spawn((inner, child, ChildOf(parent))).id()]
}

/// The mean place of the pixels that are so, in metres right and up.
fn middle(picture: &[Vec3], is_so: impl Fn(Vec3) -> bool) -> Vec2 {
    let places = || picture.iter().zip(0..).filter(|it| is_so(*it.0)).map(|it| Stage::place(it.1));
    places().sum::<Vec2>() / places().count() as f32
}

fn smokeless(mut thing: Flammable) -> Flammable {
    (thing.flame.smoke, thing.flame.height) = (0.0, 0.5);
    thing
}

fn flames_stand_on_their_fuel(stage: &mut Checks) {
    let shape = Shape::compound([(Pose::at(Vec3::new(1.8, 0.9, 0.0)), Shape::cuboid(0.3, 0.3, 0.3))]);
    for (name, placement) in placements(Vec3::Z) {
        let [parent, thing] =
            spawn_under(stage, placement, (smokeless(Flammable::OIL), FlammableShape(shape.clone())));
        stage.app.world_mut().commands().entity(thing).ignite();
        stage.run(1.0);
        let (name, fuel) =
            (format!("flames {name}"), stage.state().fires().plumes().next().unwrap().center());
        let offset = middle(&stage.picture(&name), |color| color.x > 0.5) - fuel.xy();
        stage.check(&name, offset, |it| it.x.abs() < 0.15 && (-0.1..0.5).contains(&it.y));
        stage.edit(parent).despawn();
    }
}

fn particles_slow_down_with_time(stage: &mut Checks) {
    let mut spark = spark(Vec3::ZERO, LinearRgba::WHITE).with_velocity(Vec3::X * 8.0, Vec3::ZERO);
    spark.seconds = 1.0;
    stage.app.world_mut().resource_mut::<Particles>().emit(spark);
    stage.frames(1, Duration::ZERO);
    stage.app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.25);
    stage.frames(5, Duration::from_millis(200));
    stage.app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
    let place = middle(&stage.picture("a slowed spark"), |color| color.x > 0.5);
    stage.check("a slowed spark", place, |it| it.abs_diff_eq(Vec2::X * 2.0, 0.05));
    stage.run(1.0);
}

fn late_assets_are_charred(stage: &mut Checks) {
    let ruin =
        stage.app.world_mut().spawn((smokeless(Flammable::CLOTH.with_fuel(1.0)), Visibility::Visible)).id();
    stage.app.world_mut().commands().entity(ruin).ignite();
    stage.run(3.0);
    assert!(stage.edit(ruin).contains::<Burnt>() && !stage.edit(ruin).contains::<OnFire>());
    let check = |stage: &mut Checks, name: &str, is_right: fn(&Vec3) -> bool| {
        let color = Stage::at(&stage.picture(name), 0.0, 0.0);
        stage.check(name, color, is_right);
    };
    let is_charred = |color: &Vec3| (0.1..0.35).contains(&color.x) && (0.1..0.35).contains(&color.z);
    let plank = stage.block(Vec3::ONE, Vec3::ZERO, Stage::unlit(Color::WHITE));
    stage.frames(2, Duration::ZERO);
    let model =
        stage.app.world_mut().spawn((Transform::IDENTITY, Visibility::Inherited)).add_child(plank).id();
    stage.frames(2, Duration::ZERO);
    stage.edit(model).insert(ChildOf(ruin));
    check(stage, "a late mesh", is_charred);

    let late = stage.app.world().resource::<Assets<StandardMaterial>>().reserve_handle();
    stage.edit(plank).insert(MeshMaterial3d(late.clone()));
    stage.frames(3, Duration::ZERO);
    let load = |stage: &mut Checks, color| {
        let mut materials = stage.app.world_mut().resource_mut::<Assets<StandardMaterial>>();
        materials.insert(&late, Stage::unlit(color)).unwrap();
    };
    load(stage, Color::WHITE);
    check(stage, "a late material", is_charred);
    load(stage, Color::linear_rgb(1.0, 0.0, 0.0));
    stage.frames(1, Duration::ZERO);
    check(stage, "a material that is edited", |color| color.x < 0.35 && color.x > color.z + 0.03);
    stage.edit(ruin).remove::<Flammable>();
    stage.app.world_mut().resource_mut::<FireLook>().charring = false;
    check(stage, "charring is turned off", |color| color.abs_diff_eq(Vec3::X, 0.01));
    stage.edit(ruin).despawn();
}

fn blood_rides_its_solid(stage: &mut Checks) {
    let size = Vec3::new(3.0, 1.0, 3.0);
    for (name, placement) in placements(Vec3::Y) {
        // Bevy would cull the outside of a mirrored mesh.
        let two_sided = StandardMaterial { cull_mode: None, ..Stage::unlit(Color::WHITE) };
        let slab = stage.block(size, Vec3::ZERO, two_sided);
        let [parent, solid] =
            spawn_under(stage, placement, (Solid::new(Shape::Cuboid { size }), Visibility::Visible));
        stage.edit(slab).insert(ChildOf(solid));
        stage.run(0.1);
        let over =
            stage.edit(solid).get::<GlobalTransform>().unwrap().translation() + Vec3::new(0.5, 1.0, 0.3);
        stage.app.world_mut().commands().pour_blood(over, 0.3, 0.0);
        stage.run(0.5);
        stage.edit(parent).get_mut::<Transform>().unwrap().translation -= Vec3::new(3.0, 0.0, 1.0);
        stage.run(0.1);
        let name = format!("blood {name}");
        let drawn = middle(&stage.picture(&name), |color| color.y < 0.5 && color.x > 0.02);
        let gap = drawn.distance(Vec2::new(over.x - 3.0, 1.0 - over.z));
        stage.check(&name, gap, |&gap| gap < 0.1);
        stage.edit(parent).despawn();
    }
}

/// Where water is drawn, and how many pixels have it or lack it against what `is_wet` says.
fn misplaced(stage: &mut Stage, is_wet: impl Fn(&WelterState, Vec3) -> bool) -> [usize; 2] {
    stage.run(0.1);
    let points = stage.points(Duration::ZERO);
    let wrong =
        points.iter().filter(|(ray, it)| it.is_some() != is_wet(stage.state(), ray.origin.with_y(-0.3)));
    [points.iter().filter(|it| it.1.is_some()).count(), wrong.count()]
}

fn lakes_lie_where_the_game_has_them(stage: &mut Checks) {
    let outline = Region::polygon([[0.0, 0.0], [3.0, 0.0], [0.0, 2.0]].map(Vec2::from));
    let flattened = ("with no size", [Transform::IDENTITY, Transform::from_scale(Vec3::ZERO)]);
    for (name, placement) in placements(Vec3::Y).into_iter().chain([flattened]) {
        let [parent, _] = spawn_under(stage, placement, Water::lake(outline.clone(), 2.0));
        let counts = misplaced(stage, |state, point| state.waters().at(point).unwrap().is_some());
        stage.check(&format!("a lake {name}"), counts, |&[wet, wrong]| wet > 1100 && wrong < 20);
        stage.edit(parent).despawn();
    }
}

fn hulls_keep_water_out_unless_they_are_hidden(stage: &mut Checks) {
    let (center, half) = (Vec3::new(1.5, 0.0, 0.8), Vec3::new(1.0, 2.0, 0.5));
    let shape = Shape::compound([(Pose::at(center), Shape::Cuboid { size: 2.0 * half })]);
    for (name, placement) in placements(Vec3::Y) {
        let [parent, hull] = spawn_under(stage, placement, ());
        stage.frames(1, Duration::ZERO);
        stage.edit(hull).insert(WaterExclusion(shape.clone()));
        let inward = stage.edit(hull).get::<GlobalTransform>().unwrap().affine().inverse();
        let counts =
            misplaced(stage, |_, point| (inward.transform_point3(point) - center).abs().cmpgt(half).any());
        stage.check(&format!("a hull {name}"), counts[1], |&wrong| wrong < 20);
        stage.edit(parent).despawn();
    }

    let viewer =
        stage.app.world_mut().spawn((Sight::new(1.0), Team(0), Transform::from_xyz(-5.0, 0.0, 0.0))).id();
    let camera = stage.camera;
    stage.edit(camera).insert(FogOfWar::of(viewer));
    let boat = stage.app.world_mut().spawn((Team(1), Visibility::Visible)).id();
    stage.run(0.1);
    let without = stage.picture("no boat");
    let late = stage.block(Vec3::ONE, Vec3::Y, Stage::unlit(Color::WHITE));
    stage.edit(late).insert((ChildOf(boat), WaterExclusion(shape), RenderLayers::from_layers(&[0, 3])));
    let first = colors(&offscreen::capture_frame(&mut stage.app, Duration::ZERO).unwrap());
    let shares = [first, stage.picture("a hidden boat")].map(|picture| unlike(&without, &picture, 0.0));
    stage.check("a hidden boat's late model", shares, |&shares| shares == [0.0; 2]);
    stage.edit(camera).remove::<FogOfWar>();
    let share = unlike(&without, &stage.picture("the boat shows"), 0.3);
    let layers = stage.edit(late).get::<RenderLayers>().unwrap().iter().collect::<Vec<_>>();
    stage.check("the boat shows", (share, layers), |it| it.0 > 0.005 && it.1 == [0, 3]);
    [viewer, boat].into_iter().for_each(|entity| stage.edit(entity).despawn());
}

fn a_teleport_throws_no_lasting_spray(stage: &mut Checks) {
    let wader =
        stage.app.world_mut().spawn((WaterSensor::default(), Transform::from_xyz(-9.0, 50.0, 0.0))).id();
    stage.run(0.1);
    // Into the water, and then to and fro in it. Every frame has one tick and a step of the ripples.
    stage.app.insert_resource(Time::<Fixed>::from_hz(30.0));
    for x in [4.0, -4.0, 4.0, -4.0] {
        stage.edit(wader).insert(Transform::from_xyz(x, 0.0, 0.0));
        stage.frames(1, Duration::from_millis(34));
    }
    stage.frames(1, Duration::from_millis(34));
    stage.picture("a teleported wader");
    let camera = stage.camera;
    stage.edit(camera).get_mut::<Camera>().unwrap().is_active = false;
    stage.frames(120, Duration::from_millis(66));
    let flying = stage.app.world().resource::<Particles>().in_use();
    stage.check("spray eight seconds after a teleport", flying, |&count| count == 0);
    stage.edit(wader).despawn();
}

fn a_mirrored_camera_sees_water_from_above(stage: &mut Checks) {
    let camera = stage.camera;
    stage.look(Vec3::Y * 0.15, Vec3::NEG_Y);
    stage.run(0.1);
    let plain = mean(&stage.picture("just over the water"));
    stage.edit(camera).get_mut::<Transform>().unwrap().scale.x = -1.0;
    let mirrored = mean(&stage.picture("a mirrored camera"));
    stage.check("a mirrored camera", [plain, mirrored], |_| {
        plain.z > 0.05 && mirrored.abs_diff_eq(plain, 0.005)
    });
    stage.look(Vec3::Y * 10.0, Vec3::NEG_Y);
}

fn water_adds_no_prepass_and_takes_none_away(stage: &mut Checks, sea: Entity, empty: Save) {
    let own = stage
        .app
        .world_mut()
        .spawn((Camera3d::default(), Camera { is_active: false, ..default() }, DepthPrepass))
        .id();
    let cameras = [stage.camera, own];
    let have = |stage: &Checks| cameras.map(|it| stage.app.world().entity(it).contains::<DepthPrepass>());
    stage.frames(1, Duration::ZERO);
    stage.check("cameras get no prepass", have(stage), |&have| have == [false, true]);

    stage.edit(sea).despawn();
    stage.app.world_mut().load_state(empty);
    stage.frames(4, Duration::from_secs(3));
    stage.check("the game's prepass stays", have(stage), |&have| have == [false, true]);
    stage.edit(own).despawn();
    stage.app.world_mut().spawn(Water::ocean(SeaState::STILL));
    let counts = misplaced(stage, |_, _| true);
    stage.check("water comes back", counts[1], |&wrong| wrong == 0);
}

fn a_cone_of_sight_points_where_the_game_has_it(stage: &mut Checks) {
    let floor = stage.block(Vec3::new(20.0, 0.1, 20.0), Vec3::NEG_Y, Stage::unlit(Color::WHITE));
    for (name, placement) in placements(Vec3::Y) {
        let [parent, viewer] = spawn_under(stage, placement, (Sight::new(4.0).with_cone(0.9), Team(0)));
        let (camera, eye) = (stage.camera, placement[0].transform_point(placement[1].translation));
        stage.edit(camera).insert(FogOfWar::of(viewer).with_style(FogStyle::DARKNESS));
        let ring =
            (0..24).map(|n| eye + 2.0 * Vec3::new((n as f32 / 3.82).cos(), 0.0, (n as f32 / 3.82).sin()));
        let others: Vec<_> = ring
            .map(|at| (stage.app.world_mut().spawn((Team(1), Transform::from_translation(at))).id(), at))
            .collect();
        stage.run(0.2);
        let is_seen = |other| stage.app.world().get::<SeenBy>(other).unwrap().now.contains(Team(0).into());
        let ruled: Vec3 = others.iter().filter(|it| is_seen(it.0)).map(|it| it.1 - eye).sum();
        let name = format!("a cone {name}");
        let drawn = middle(&stage.picture(&name), |color| color.x > 0.9) - Vec2::new(eye.x, -eye.z);
        stage.check(&name, drawn.angle_to(Vec2::new(ruled.x, -ruled.z)), |angle| angle.abs() < 0.2);
        others.into_iter().map(|it| it.0).chain([parent]).for_each(|entity| stage.edit(entity).despawn());
        stage.edit(camera).remove::<FogOfWar>();
    }
    stage.edit(floor).despawn();
}

#[test]
fn things_are_drawn_where_the_game_has_them_however_they_are_placed_and_whenever_they_load() {
    let stage = &mut Checks::on(Stage::new(default()).flat());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    let empty = Save::new(stage.state());
    let mut look = stage.app.world_mut().resource_mut::<FireLook>();
    (look.embers, look.haze, look.light) = (0.0, 0.0, 0.0);
    flames_stand_on_their_fuel(stage);
    particles_slow_down_with_time(stage);
    late_assets_are_charred(stage);

    stage.look(Vec3::Y * 10.0, Vec3::NEG_Y);
    blood_rides_its_solid(stage);
    a_cone_of_sight_points_where_the_game_has_it(stage);
    lakes_lie_where_the_game_has_them(stage);
    let sea = stage.app.world_mut().spawn(Water::ocean(SeaState::STILL)).id();
    a_mirrored_camera_sees_water_from_above(stage);
    hulls_keep_water_out_unless_they_are_hidden(stage);
    a_teleport_throws_no_lasting_spray(stage);
    water_adds_no_prepass_and_takes_none_away(stage, sea, empty);
}
