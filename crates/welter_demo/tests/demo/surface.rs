//! Every kind of water as it is drawn: its shape, its edges, its motion and what shows through it.

use std::f32::consts::TAU;
use std::time::Duration;

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter_demo::offscreen;

use crate::drawn::{from_above, mean, sun};
use crate::stage::Stage;

const TICK: Duration = Duration::from_nanos(16_666_667);

fn kinds() -> [(&'static str, welter::Water); 5] {
    let beach: Vec<_> =
        (0..33 * 33).map(|n| 2.0 - 0.4 * ((n % 33) as f32 - 16.0) + 0.5 * ((n / 33) as f32).sin()).collect();
    let beach = DepthMap::new(&beach, 33, Vec2::splat(96.0)).unwrap();
    let star = Region::polygon((0..10).map(|n| Vec2::from_angle(TAU * n as f32 / 10.0) * [11.0, 5.0][n % 2]));
    let path = [[-12.0, 1.0, -6.0], [-3.0, 0.3, 1.0], [5.0, -0.6, -2.0], [14.0, -0.8, 4.0]];
    let dry =
        [Region::circle(2.0).moved(Vec2::X * 4.0), Region::rectangle(3.0, 5.0).moved(Vec2::NEG_ONE * 4.0)];
    [
        ("shore", welter::Water::ocean(SeaState::STORM).with_depth_map(beach).with_level(0.5).with_dry(dry)),
        ("round lake", welter::Water::lake(Region::circle(8.0), 3.0).with_sea(SeaState::CALM)),
        (
            "pool",
            welter::Water::lake(Region::rectangle(17.0, 9.0), 3.0)
                .with_sea(SeaState::MODERATE)
                .with_level(-0.7),
        ),
        ("polygon", welter::Water::lake(star, 3.0).with_sea(SeaState::SLIGHT).with_animate(false)),
        ("river", welter::Water::river(path.map(|point| RiverPoint::new(point.into(), 6.0, 2.0)))),
    ]
}

#[test]
fn every_kind_of_water_is_drawn_within_a_centimetre_of_the_game_s_and_only_where_it_is_on_every_tier() {
    let (mut stage, middle) = (Stage::new(default()), Vec3::new(310.0, 12.0, -45.0));
    stage
        .edit(stage.ocean)
        .insert(Transform::from_translation(middle).with_rotation(Quat::from_rotation_y(0.6)));
    for (tier, (name, water)) in Tier::ALL.into_iter().flat_map(|tier| kinds().map(|kind| (tier, kind))) {
        stage.app.insert_resource(Budget::pinned(tier));
        stage.set_water(&water);
        let eye = middle + Vec3::new(1.0, 8.0, 7.0);
        stage.look(eye, middle - eye);
        let points = stage.points(Duration::from_millis(7));

        let (world, mut worst, mut counts) = (stage.app.world(), 0.0_f32, [0; 3]);
        let (waters, id) =
            (world.resource::<WelterState>().waters(), world.get::<WelterId>(stage.ocean).unwrap().0);
        let lead = (world.resource::<Time<Fixed>>().overstep_fraction() - 1.0) / 60.0;
        let surface = waters.surface_after(id, lead).unwrap();
        for (ray, point) in points {
            let hit = waters.first_hit(ray.origin, ray.get_point(16.0)).unwrap();
            if let Some(point) = point.filter(|point| point.distance(eye) < 15.0) {
                let is_near_water = [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z]
                    .iter()
                    .any(|step| waters.at(point + 0.01 * step).unwrap().is_some());
                assert!(is_near_water, "{name} is drawn at {point}");
                if waters.at(point).unwrap().is_some() {
                    worst = worst.max((point.y - surface.height(point.xz()).unwrap()).abs());
                }
            }
            counts[if hit.is_none() { 0 } else { 1 + usize::from(point.is_none()) }] += 1;
        }
        println!("{tier:?}: {:.1} mm at worst on the {name}", 1e3 * worst);
        // The game's surface is a part of a tick ahead, so a few pixels along the edges differ.
        assert!(
            worst < 0.01 && counts[1] > 10_000 && counts[2] < 100,
            "{tier:?}, {name}: {worst} m, {counts:?}"
        );
    }
}

#[test]
fn motion_vectors_are_within_half_a_pixel_of_the_formula_s_and_zero_when_frozen() {
    let waves = [(Vec2::new(0.6, 0.8), 9.0, 0.4), (Vec2::X, 4.0, 0.12)];
    let offset = |rest: Vec2, seconds: f32| {
        let swing = |&(way, length, height): &(Vec2, f32, f32)| {
            let (sin, cos) =
                (TAU * way.dot(rest) / length - (9.81 * TAU / length).sqrt() * seconds).sin_cos();
            height * Vec3::new(-way.x * sin, cos, -way.y * sin)
        };
        waves.iter().map(swing).sum::<Vec3>()
    };
    let sea = SeaState::from_waves(waves.map(|(way, length, height)| Wave::new(way, length, height)));
    let (mut stage, current, frame) =
        (Stage::new(default()), Vec3::new(0.5, 0.0, -0.3), Duration::from_millis(70));
    stage.edit(stage.camera).insert(MotionVectorPrepass);
    let water = welter::Water::ocean(sea).with_current(current);
    stage.set_water(&water);

    for step in [Vec3::ZERO, Vec3::new(0.2, 0.1, 0.0)] {
        let (eye, toward) = (Vec3::new(3.0, 3.5, 8.0), Vec3::new(0.2, -1.0, -1.0));
        stage.look(eye, toward);
        stage.points(frame);
        let before = *stage.edit(stage.camera).get::<GlobalTransform>().unwrap();
        stage.look(eye + step, toward);
        let (points, vectors) = (stage.points(frame), stage.motion_vectors());
        let (world, size) = (stage.app.world(), Stage::SIZE.as_vec2());
        let seconds = (world.resource::<WelterState>().tick() - 1) as f32 / 60.0
            + world.resource::<Time<Fixed>>().overstep().as_secs_f32();
        let (camera, placed) = (world.get::<Camera>(stage.camera).unwrap(), world.get(stage.camera).unwrap());
        let (mut worst, mut longest) = (0.0_f32, 0.0_f32);
        for ((_, point), vector) in points.into_iter().zip(vectors) {
            let point = point.unwrap();
            let rest = (0..20).fold(point.xz(), |rest, _| point.xz() - offset(rest, seconds).xz());
            let earlier = point - offset(rest, seconds) + offset(rest, seconds - 0.07) - current * 0.07;
            let expected = camera.world_to_viewport(placed, point).unwrap()
                - camera.world_to_viewport(&before, earlier).unwrap();
            (worst, longest) = (worst.max(expected.distance(vector * size)), longest.max(expected.length()));
        }
        println!("motion vectors of up to {longest:.1} px are out by {worst:.3} px at worst");
        assert!(worst < 0.5 && longest > 4.0);
    }

    for water in [water, kinds()[4].1.clone()] {
        for animate in [true, false] {
            stage.set_water(&water.clone().with_animate(animate));
            stage.points(frame);
            let drawn = stage.points(frame).iter().filter(|(_, point)| point.is_some()).count();
            let moving = stage.motion_vectors().iter().filter(|vector| vector.length() > 1e-6).count();
            assert!(drawn > 2000 && moving == if animate { drawn } else { 0 }, "{moving} of {drawn}");
        }
    }
}

#[test]
fn no_water_is_drawn_inside_an_open_hull_and_it_floats_just_the_same() {
    let run = |exclude: bool| {
        let mut stage = Stage::with(default(), |app| _ = app.add_plugins(JoltPlugin::default()));
        stage.set_water(&welter::Water::ocean(SeaState::SLIGHT));
        let (shape, half) = (Shape::cuboid(2.0, 1.0, 4.0), Vec3::new(1.0, 0.5, 2.0));
        let turned = Transform::default()
            .with_rotation(Quat::from_rotation_y(0.7))
            .with_scale(Vec3::new(1.5, 1.0, 1.0));
        let hull = stage
            .app
            .world_mut()
            .spawn((JoltBody::DYNAMIC, JoltCollider::new(shape.clone()), Hull::new(0.0, 0.5), turned))
            .id();
        if exclude {
            stage.edit(hull).insert(WaterExclusion(shape));
        }
        stage.look(Vec3::new(1.0, 6.0, 4.0), Vec3::new(-1.0, -6.0, -4.0));
        let mut counts = [0; 2];
        for _ in 0..4 {
            offscreen::run_ticks(&mut stage.app, 30, 60).unwrap();
            let points = stage.points(Duration::from_millis(9));
            let inverse = stage.edit(hull).get::<GlobalTransform>().unwrap().affine().inverse();
            for outside in points
                .iter()
                .filter_map(|&(_, point)| Some((inverse.transform_point3(point?).abs() - half).max_element()))
            {
                counts[0] += usize::from(outside < -1e-3);
                counts[1] += usize::from((0.0..0.1).contains(&outside));
            }
        }
        (
            counts,
            stage.edit(hull).get::<JoltLink>().unwrap().pose(),
            stage.state().waters().compartments().count(),
        )
    };
    let (open, dry) = (run(false), run(true));
    assert!(open.0[0] > 20_000 && dry.0 == [0, open.0[1]], "{open:?} against {dry:?}");
    assert_eq!((open.1, open.2, dry.2), (dry.1, 0, 1));
}

fn slab(stage: &mut Stage, size: Vec3, place: Vec3, color: Color, unlit: bool) -> Entity {
    let world = stage.app.world_mut();
    let mesh = world.resource_mut::<Assets<Mesh>>().add(Cuboid::from_size(size));
    let material =
        world.resource_mut::<Assets<StandardMaterial>>().add(StandardMaterial { unlit, ..color.into() });
    world.spawn((Mesh3d(mesh), MeshMaterial3d(material), Transform::from_translation(place))).id()
}

fn changed(a: &[Vec3], b: &[Vec3]) -> usize {
    a.iter().zip(b).filter(|(a, b)| !a.abs_diff_eq(**b, 0.02)).count()
}

#[test]
fn refraction_bends_the_bed_and_pulls_in_nothing_from_above_the_water() {
    let mut stage = Stage::new(default());
    // This tier mirrors nothing of the scene, and with no light the water adds no colour of its own.
    stage.app.insert_resource(Budget::pinned(Tier::Performance)).insert_resource(GlobalAmbientLight::NONE);
    stage.edit(stage.ocean).insert(WaterLook::TROPICAL.with_foam(0.0).with_chop(3.0));
    stage.look(Vec3::new(0.0, 3.0, 3.0), Vec3::new(0.0, -1.0, -1.0));
    slab(&mut stage, Vec3::new(0.4, 0.1, 20.0), Vec3::new(1.5, -2.0, 0.0), Color::srgb(0.0, 1.0, 0.0), true);
    slab(&mut stage, Vec3::new(30.0, 0.1, 30.0), Vec3::Y * -2.1, Color::BLACK, true);
    // One is nearer than the water beside it in the picture, and the other only just over it.
    for place in [Vec3::new(-0.3, 1.5, 1.5), Vec3::new(-1.0, 0.3, -1.0)] {
        slab(&mut stage, Vec3::splat(0.3), place, Color::srgb(1.0, 0.0, 0.0), true);
    }
    let mut pictures = Vec::new();
    for sea in [SeaState::STILL, SeaState::CALM] {
        stage.set_water(&welter::Water::ocean(sea));
        let (colors, points) = (stage.colors(), stage.points(Duration::ZERO));
        let red: Vec<_> = colors
            .iter()
            .zip(points)
            .filter(|(color, _)| color.x > color.y + 0.05)
            .map(|(_, (_, point))| point.unwrap().y)
            .collect();
        assert!(red.len() > 500 && red.iter().all(|&height| height > 0.149));
        pictures.push(colors);
    }
    assert!(changed(&pictures[0], &pictures[1]) > 1000);
}

#[test]
fn the_bed_loses_its_red_with_depth_sooner_in_murkier_water_and_has_caustics() {
    let mut stage = Stage::new(default());
    sun(&mut stage);
    stage.set_water(&welter::Water::ocean(SeaState::STILL));
    stage.edit(stage.camera).insert(from_above(4.0));
    stage.look(Vec3::Y * 5.0, Vec3::NEG_Y);
    let bed = slab(&mut stage, Vec3::new(30.0, 0.02, 30.0), Vec3::ZERO, Color::srgb(0.6, 0.6, 0.6), false);
    let mut picture = |look: WaterLook, depth: f32| {
        stage.edit(stage.ocean).insert(look);
        stage.edit(bed).insert(Transform::from_xyz(0.0, -depth, 0.0));
        stage.colors()
    };
    let [shallow, deep] = [0.4, 2.5].map(|depth| mean(&picture(WaterLook::TROPICAL, depth)));
    assert!(deep.x < 0.7 * shallow.x && deep.z > 0.8 * shallow.z, "{shallow} and {deep}");
    let shown = [WaterLook::TROPICAL, WaterLook::COASTAL, WaterLook::MURKY]
        .map(|look| mean(&picture(look, 2.0)).distance(mean(&picture(look, 90.0))));
    assert!(shown[0] > shown[1] + 0.03 && shown[1] > 0.05 && shown[2] < 0.01, "{shown:?}");

    let spread = |colors: Vec<Vec3>| colors.iter().map(|color| color.y).fold(0.0, f32::max) - mean(&colors).y;
    let [with, without] =
        [1.0, 0.0].map(|caustics| spread(picture(WaterLook::TROPICAL.with_caustics(caustics), 1.0)));
    assert!(with > 0.1 && without < 0.03, "{with} against {without}");
}

#[test]
fn foam_lies_on_a_storm_s_crests_and_along_a_shore_and_not_on_a_calm_sea() {
    let mut stage = Stage::new(default());
    sun(&mut stage);
    stage.edit(stage.camera).insert(from_above(90.0));
    stage.look(Vec3::Y * 30.0, Vec3::NEG_Y);
    let foam = |stage: &mut Stage, sea: SeaState| {
        stage.set_water(&welter::Water::ocean(sea));
        let [with, without] = [1.0, 0.0].map(|foam| {
            stage.edit(stage.ocean).insert(WaterLook::OCEAN.with_foam(foam));
            stage.colors()
        });
        let pixels = with.iter().zip(without).zip(stage.points(Duration::ZERO));
        pixels
            .filter(|((with, without), _)| with.x > without.x + 0.2)
            .map(|(_, (_, point))| point.unwrap())
            .collect::<Vec<_>>()
    };
    assert!(foam(&mut stage, SeaState::CALM).is_empty());
    let caps = foam(&mut stage, SeaState::STORM);
    assert!(
        (300..12_000).contains(&caps.len()) && mean(&caps).y > 1.0,
        "{} pixels at {}",
        caps.len(),
        mean(&caps)
    );

    stage.edit(stage.camera).insert(from_above(9.0));
    let beach = slab(&mut stage, Vec3::new(40.0, 0.02, 40.0), Vec3::ZERO, Color::srgb(0.2, 0.2, 0.2), false);
    stage.edit(beach).insert(Transform::default().with_rotation(Quat::from_rotation_z(0.3)));
    let line = foam(&mut stage, SeaState::SLIGHT);
    assert!(line.len() > 300 && line.iter().all(|point| point.x.abs() < 1.5), "{}", line.len());
}

#[test]
fn under_water_distance_is_coloured_the_surface_shows_and_the_waterline_is_clean() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(ClearColor(Color::srgb(1.0, 0.0, 0.0)));
    sun(&mut stage);
    let is_sky = |color: &Vec3| color.x > color.y && color.x > color.z;
    for (name, water) in [("ocean", welter::Water::default()), kinds()[4].clone()] {
        stage.set_water(&water.with_animate(false));
        let place = Vec3::new(9.5, 0.0, 0.5);
        let height =
            stage.app.world().resource::<WelterState>().waters().sample(place).unwrap().unwrap().height;
        stage.look(place.with_y(height - 1.0), Vec3::new(1.0, -0.6, 0.0));
        assert!(stage.colors().iter().all(|color| color.z > color.x && color.y > 0.1), "{name}");
        stage.look(place.with_y(height - 0.5), Vec3::Y);
        assert!(
            stage.colors().iter().filter(|color| is_sky(color)).count() > 40_000,
            "{name}: no sky overhead"
        );

        // Half in: each ray that starts under the surface, and heads down, must be in the water.
        for toward in [Vec3::X, Vec3::NEG_Z, Vec3::new(-1.0, 0.0, 0.4)] {
            stage.look(place.with_y(height), toward.normalize() - Vec3::Y * 0.05);
            let (colors, points) = (stage.colors(), stage.points(Duration::ZERO));
            let waters = stage.app.world().resource::<WelterState>().waters();
            let under = colors.iter().zip(points).filter(|(_, (ray, _))| {
                waters.sample(ray.origin).unwrap().unwrap().depth > 0.002 && ray.direction.y < 0.0
            });
            let (count, leaks) = under
                .fold((0, 0), |(count, leaks), (color, _)| (count + 1, leaks + usize::from(is_sky(color))));
            assert!(
                count > 5000 && leaks == 0 && colors.iter().any(is_sky),
                "{name}, toward {toward}: {leaks} of {count} at {height}"
            );
        }
    }

    // A cabin below the waterline is dry.
    stage.set_water(&welter::Water::default());
    stage.app.world_mut().spawn((WaterExclusion(Shape::sphere(1.0)), Transform::from_xyz(0.0, -5.0, 0.0)));
    stage.look(Vec3::Y * -5.0, Vec3::NEG_Y);
    assert!(stage.colors().iter().all(is_sky));
}

#[test]
fn a_river_s_pattern_moves_downstream_at_the_river_s_speed() {
    let mut stage = Stage::new(default());
    sun(&mut stage);
    stage.set_water(&welter::Water::river(
        [[-20.0, 3.0], [20.0, -3.0]].map(|[x, y]| RiverPoint::new(Vec3::new(x, y, 0.0), 12.0, 2.0)),
    ));
    stage.edit(stage.camera).insert(from_above(9.6));
    stage.look(Vec3::Y * 10.0, Vec3::NEG_Y);
    let before = stage.colors();
    offscreen::frame(&mut stage.app, 12 * TICK).unwrap();
    let after = stage.colors();
    let mismatch = |shift: i32| {
        (1000..48_000).map(|n: i32| before[n as usize].distance(after[(n + shift) as usize])).sum::<f32>()
    };
    // 2 m/s for 0.2 s, at 20 pixels a metre.
    assert_eq!((-15..=15).min_by(|&a, &b| mismatch(a).total_cmp(&mismatch(b))), Some(8));
}

#[test]
fn it_reflects_the_environment_map_most_at_a_grazing_angle_and_takes_distance_fog() {
    use bevy::render::render_resource::{
        Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
    };
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance)).insert_resource(GlobalAmbientLight::NONE);
    stage.set_water(&welter::Water::ocean(SeaState::STILL));
    let size = Extent3d { width: 1, height: 1, depth_or_array_layers: 6 };
    let mut red =
        Image::new_fill(size, TextureDimension::D2, &[255, 0, 0, 255], TextureFormat::Rgba8Unorm, default());
    red.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    let red = stage.app.world_mut().resource_mut::<Assets<Image>>().add(red);
    stage.edit(stage.camera).insert(EnvironmentMapLight {
        diffuse_map: red.clone(),
        specular_map: red,
        intensity: 800.0,
        ..default()
    });
    stage.look(Vec3::Y * 3.0, Vec3::new(0.0, -0.45, -1.0));
    let rows = |stage: &mut Stage| {
        let colors = stage.colors();
        [mean(&colors[..256]), mean(&colors[191 * 256..])]
    };
    let [far, near] = rows(&mut stage);
    assert!(far.x > 2.0 * near.x && near.x > 0.05 && far.y < 0.3 * far.x, "{far} and {near}");
    stage.edit(stage.camera).insert(DistanceFog {
        color: Color::srgb(0.0, 1.0, 0.0),
        falloff: FogFalloff::Linear { start: 8.0, end: 30.0 },
        ..default()
    });
    let [fogged, clear] = rows(&mut stage);
    assert!(fogged.y > 2.0 * fogged.x && clear.abs_diff_eq(near, 0.01), "{fogged} and {clear}");
}

#[test]
fn the_horizon_does_not_shimmer_and_a_low_sun_shines_through_crests() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    let light = sun(&mut stage);
    stage.edit(stage.ocean).insert(WaterLook::OCEAN.with_foam(0.0));
    stage.set_water(&welter::Water::default());
    stage.look(Vec3::Y * 6.0, Vec3::NEG_Z);
    let before = stage.colors();
    // A tenth of a pixel aside, and a frame on.
    stage.look(Vec3::Y * 6.0, Vec3::new(0.0004, 0.0004, -1.0));
    offscreen::frame(&mut stage.app, TICK).unwrap();
    let far = 97 * 256..106 * 256;
    let flicker = changed(&before[far.clone()], &stage.colors()[far]);
    assert!(flicker < 9 * 256 / 50, "{flicker} pixels");

    // A crest runs along Z at the origin, and the camera faces its near side.
    stage.set_water(
        &welter::Water::ocean(SeaState::from_waves([Wave::new(Vec2::X, 20.0, 1.6).with_phase(0.05)]))
            .with_animate(false),
    );
    stage.look(Vec3::new(9.0, 2.0, 0.0), Vec3::new(-1.0, -0.15, 0.0));
    let [against, behind] = [1.0, -1.0].map(|side| {
        stage.edit(light).insert(Transform::default().looking_to(Vec3::new(side, -0.3, 0.5), Vec3::Y));
        let (colors, points) = (stage.colors(), stage.points(Duration::ZERO));
        let face = colors
            .into_iter()
            .zip(points)
            .filter(|(_, (_, point))| point.is_some_and(|at| at.x > -1.0 && (0.3..1.2).contains(&at.y)));
        mean(&face.map(|(color, _)| color).collect::<Vec<_>>())
    });
    assert!(against.y / against.z > behind.y / behind.z + 0.05, "{against} and {behind}");
}

#[test]
fn a_drained_pool_is_not_drawn() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    stage.look(Vec3::Y * 5.0, Vec3::NEG_Y);
    for (level, drawn) in [(-1.9, true), (-2.1, false), (0.0, true)] {
        stage.set_water(&welter::Water::lake(Region::circle(3.0), 2.0).with_level(level));
        stage.colors();
        assert_eq!(stage.points(Duration::ZERO).iter().any(|(_, point)| point.is_some()), drawn);
    }
}

#[derive(Asset, bevy::render::render_resource::AsBindGroup, Clone, TypePath)]
struct Paint {
    #[uniform(100)]
    color: LinearRgba,
}

const PAINT: Handle<Shader> = bevy::asset::uuid_handle!("0b0c4a55-0f0e-4c47-8f0a-5c1d2e3f4a5b");

impl bevy::pbr::MaterialExtension for Paint {
    fn fragment_shader() -> bevy::shader::ShaderRef {
        PAINT.into()
    }
}

#[test]
fn a_game_s_own_material_draws_the_same_surface_until_it_is_taken_away() {
    let mut stage = Stage::with(default(), |app| _ = app.add_plugins(WaterStylePlugin::<Paint>::default()));
    let source = "#import welter::water::Surface
        @group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> color: vec4<f32>;
        @fragment fn fragment(surface: Surface) -> @location(0) vec4<f32> { return color; }";
    stage
        .app
        .world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&PAINT, Shader::from_wgsl(source, "paint"))
        .unwrap();
    sun(&mut stage);
    stage.set_water(&welter::Water::default());
    stage.look(Vec3::Y * 6.0, Vec3::new(0.0, -1.0, -1.0));
    let plain = (stage.colors(), stage.points(Duration::ZERO));
    for color in [LinearRgba::RED, LinearRgba::GREEN] {
        stage.edit(stage.ocean).insert(WaterStyle(Paint { color }));
        assert!(stage.colors().iter().all(|drawn| drawn.abs_diff_eq(color.to_vec3(), 0.01)));
        assert!(stage.points(Duration::ZERO) == plain.1);
    }
    stage.edit(stage.ocean).remove::<WaterStyle<Paint>>();
    assert!(stage.colors() == plain.0);
}
