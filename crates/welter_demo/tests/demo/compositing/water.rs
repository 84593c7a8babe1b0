//! Water under glass, under a roof and under the game's own sky, and what is seen through it.

use bevy::camera::Hdr;
use bevy::ecs::system::RunSystemOnce;
use bevy::light::atmosphere::ScatteringMedium;
use bevy::light::{LightProbe, Skybox};
use bevy::pbr::{AtmosphereMode, AtmosphereSettings};
use bevy::picking::mesh_picking::ray_cast::{MeshRayCast, MeshRayCastSettings};
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{blended, difference, even_sky, glass};
use crate::drawn::sun;
use crate::stage::Stage;

const MIDDLE: Vec2 = Vec2::new(128.0, 96.0);

/// A calm, clear ocean over a bed at this depth.
fn sea(stage: Stage, depth: f32, bed: Color) -> Stage {
    let mut stage = stage.plain();
    stage.edit(stage.camera).insert(Hdr);
    stage.ocean = stage.spawn((Water::ocean(SeaState::STILL), WaterLook::TROPICAL));
    stage.block(Vec3::new(400.0, 1.0, 400.0), Vec3::NEG_Y * (depth + 0.5), Stage::unlit(bed));
    stage.run(0.1);
    stage
}

#[test]
fn a_clear_pane_shows_the_sea_as_it_is_beside_the_pane() {
    let mut stage = sea(Stage::new(default()), 30.0, Color::srgb(1.0, 0.0, 0.0));
    sun(&mut stage);
    stage.look(Vec3::Y * 6.0, Vec3::new(0.0, -1.0, -0.3));
    let bare = stage.picture().around(MIDDLE, 8);
    stage.block(Vec3::new(2.0, 0.02, 3.0), Vec3::new(0.0, 3.0, -1.0), glass(LinearRgba::WHITE));
    let through = stage.picture().around(MIDDLE, 8);
    assert!(bare.z > 2.0 * bare.x && difference(bare, through) < 0.03, "{bare} and {through}");
}

#[test]
fn a_window_in_a_dry_hull_shows_the_sea_and_the_hull_stays_dry() {
    let mut stage = sea(Stage::new(default()), 30.0, Color::srgb(1.0, 0.0, 0.0));
    sun(&mut stage);
    stage.spawn((WaterExclusion(Shape::cuboid(4.0, 4.0, 4.0)), Transform::default()));
    stage.block(
        Vec3::new(2.0, 0.1, 4.0),
        Vec3::new(-1.0, -1.95, 0.0),
        Stage::unlit(Color::linear_rgb(0.5, 0.5, 0.5)),
    );
    for material in [glass(LinearRgba::WHITE), blended(LinearRgba::WHITE.with_alpha(0.01), AlphaMode::Blend)]
    {
        let pane = stage.block(Vec3::new(2.0, 0.02, 4.0), Vec3::new(1.0, -1.9, 0.0), material);
        for eye in [Vec3::Y * 3.0, Vec3::NEG_Y * 0.6] {
            stage.look(eye, Vec3::NEG_Y);
            let picture = stage.picture();
            let [floor, window] =
                [-0.4, 0.4].map(|x| picture.around(stage.pixel(Vec3::new(x, -1.9, 0.0)), 3));
            assert!(difference(floor, Vec3::splat(0.5)) < 0.01, "from {eye}: {floor}");
            assert!(window.z > 0.02 && window.z > 2.0 * window.x, "from {eye}: {window}");
        }
        stage.edit(pane).despawn();
    }
}

#[test]
fn a_blended_thing_or_a_bubble_under_water_is_seen_as_an_opaque_one_is_from_above_and_below() {
    let mut stage = sea(Stage::new(default()), 30.0, Color::BLACK);
    let mut look = WaterLook::TROPICAL;
    (look.foam, look.caustics) = (0.0, 0.0);
    stage.edit(stage.ocean).insert(look);
    let white = LinearRgba::rgb(0.8, 0.8, 0.8);
    for msaa in [Msaa::Off, Msaa::Sample4] {
        stage.edit(stage.camera).insert(msaa);
        for (eye, depth) in [
            (Vec3::new(0.0, 6.0, 3.0), 1.0),
            (Vec3::new(0.0, 6.0, 3.0), 4.0),
            (Vec3::new(0.0, -1.0, 4.0), 3.0),
        ] {
            let place = Vec3::NEG_Y * depth;
            stage.look(eye, place - eye);
            let empty = stage.picture().around(MIDDLE, 2);
            let [opaque, blend] = [AlphaMode::Opaque, AlphaMode::Blend].map(|mode| {
                let thing = stage.block(Vec3::new(1.5, 0.02, 1.5), place, blended(white, mode));
                let color = stage.picture().around(MIDDLE, 2);
                stage.edit(thing).despawn();
                color
            });
            let mut bubble = Burst::new(place, 1);
            (bubble.size, bubble.gravity, bubble.seconds, bubble.color, bubble.glow) =
                ([2.5; 2], 0.0, 0.2, white, 1.0);
            stage.app.world_mut().resource_mut::<Particles>().emit(bubble);
            stage.frames(1, std::time::Duration::ZERO);
            let bubble = stage.picture().around(MIDDLE, 0);
            stage.run(0.5);
            let case = format!("{msaa:?} from {eye} at {depth} m: {empty} {opaque} {blend} {bubble}");
            assert!(opaque.x < 0.8 * opaque.z && difference(opaque, empty) > 0.2, "{case}");
            assert!(difference(opaque, blend) < 0.04 && difference(opaque, bubble) < 0.08, "{case}");
        }
    }
}

#[test]
fn far_sea_and_far_land_are_lost_in_one_haze_and_the_sea_reflects_that_sky() {
    let device = Stage::on_device(|it| it.features |= wgpu::Features::FLOAT32_FILTERABLE);
    let mut stage = sea(device, 50.0, Color::BLACK);
    let light = sun(&mut stage);
    stage.block(Vec3::new(4.0e4, 2.0, 8.0e4), Vec3::X * 2.0e4, Color::srgb(0.1, 0.3, 0.05).into());
    let far = Projection::from(PerspectiveProjection { far: 1.0e5, ..default() });
    // Bevy's table of transmittance underflows along so much dense air.
    let marched = AtmosphereSettings { rendering_method: AtmosphereMode::Raymarched, ..default() };
    stage.edit(stage.camera).insert((marched, far));
    let dense = stage.atmosphere(ScatteringMedium::default().with_density_multiplier(20.0));
    stage.look(Vec3::Y * 600.0, Vec3::new(0.0, -0.1, -1.0));
    let picture = stage.picture();
    let [water, land] =
        [-1.0, 1.0].map(|side| picture.around(stage.pixel(Vec3::new(side * 900.0, 0.0, -2.0e4)), 1));
    assert!(land.length() > 0.05 && difference(water, land) < 0.04, "{water} and {land}");

    // At sunset the sky is red on one side, and so is the water there. Only blue and green come out of the water itself.
    stage.edit(dense).despawn();
    stage.edit(stage.camera).insert(AtmosphereSettings::default());
    stage.atmosphere(default());
    stage.edit(light).insert(Transform::default().looking_to(Vec3::new(1.0, -0.03, 0.5), Vec3::Y));
    stage.edit(light).get_mut::<DirectionalLight>().unwrap().illuminance = 1.0e4;
    for way in [Vec3::new(-1.0, 0.0, -0.1), Vec3::new(-0.3, 0.0, 1.0)] {
        stage.look(Vec3::new(-500.0, 2.0, 0.0), way);
        let picture = stage.picture();
        let [sky, mirrored] = [-22.0, 22.0].map(|down| picture.around(MIDDLE + Vec2::Y * down, 2));
        let share = mirrored / sky;
        assert!((0.25..0.9).contains(&share.x) && share.max_element() < 1.1, "{sky} and {mirrored}");
    }
}

#[test]
fn shallow_water_is_lost_in_distance_fog_as_the_land_is() {
    let mut stage = sea(Stage::new(default()), 0.6, Color::srgb(0.8, 0.7, 0.5));
    sun(&mut stage);
    let fog = DistanceFog {
        color: Color::linear_rgb(0.3, 0.3, 0.3),
        falloff: FogFalloff::Exponential { density: 0.5 },
        ..default()
    };
    stage.edit(stage.camera).insert(fog);
    stage.look(Vec3::Y * 12.0, Vec3::new(0.0, -1.0, -0.5));
    let worst =
        stage.picture().0.into_iter().map(|color| difference(color, Vec3::splat(0.3))).fold(0.0, f32::max);
    assert!(worst < 0.02, "{worst}");
}

#[test]
fn a_high_bridge_leaves_the_sky_on_the_water_under_it() {
    let mut stage = sea(Stage::new(default()), 50.0, Color::BLACK);
    stage.app.insert_resource(GlobalAmbientLight::NONE);
    let light = sun(&mut stage);
    stage.edit(light).get_mut::<DirectionalLight>().unwrap().shadow_maps_enabled = false;
    stage.look(Vec3::Y * 2.0, Vec3::NEG_Z);
    let (picture, under) = (stage.picture(), stage.pixel(Vec3::NEG_Z * 20.0));
    let open = picture.around(under, 2);
    stage.block(Vec3::new(200.0, 1.0, 14.0), Vec3::new(0.0, 40.0, -20.0), Color::WHITE.into());
    stage.frames(4, std::time::Duration::ZERO);
    let bridged = stage.picture().around(under, 2);
    assert!(open.z > 0.1 && difference(open, bridged) < 0.03, "{open} and {bridged}");
}

#[test]
fn water_reflects_a_skybox_and_keeps_its_sky_beside_a_reflection_probe() {
    let mut stage = sea(Stage::new(default()), 50.0, Color::BLACK);
    sun(&mut stage);
    stage.look(Vec3::Y * 2.0, Vec3::NEG_Z);
    let grazing = MIDDLE + Vec2::Y * 16.0;
    let plain = stage.picture().around(grazing, 3);

    let map = even_sky(&mut stage, [0, 255, 0, 255]);
    let probe =
        EnvironmentMapLight { diffuse_map: map.clone(), specular_map: map, intensity: 500.0, ..default() };
    let probe = stage.spawn((LightProbe::default(), probe, Transform::from_xyz(0.0, 4.0, -9.0)));
    let beside_probe = stage.picture().around(grazing, 3);
    assert!(plain.z > 0.2 && difference(plain, beside_probe) < 0.02, "{plain} and {beside_probe}");
    stage.edit(probe).despawn();

    let image = Some(even_sky(&mut stage, [255, 0, 0, 255]));
    stage.edit(stage.camera).insert(Skybox { image, brightness: 800.0, ..default() });
    let picture = stage.picture();
    let (sky, water) = (picture.around(MIDDLE - Vec2::Y * 16.0, 3), picture.around(grazing, 3));
    assert!((0.35..0.8).contains(&(water.x / sky.x)) && water.x > 2.0 * water.z, "{sky} and {water}");
}

#[test]
fn a_flooded_cellar_is_as_dark_as_the_room_from_above_and_below() {
    let mut stage = Stage::new(default()).plain();
    stage.edit(stage.camera).insert(Hdr);
    stage.app.insert_resource(GlobalAmbientLight::NONE);
    sun(&mut stage);
    let ceiling = stage.room(Vec3::new(8.0, 4.0, 8.0));
    for water in [Water::lake(Region::rectangle(8.0, 8.0), 2.0), Water::ocean(SeaState::STILL)] {
        let water = stage.spawn((water, Transform::from_xyz(0.0, 2.0, 0.0)));
        stage.run(0.1);
        for eye in [Vec3::new(0.0, 2.6, 3.5), Vec3::new(0.0, 1.0, 3.5)] {
            stage.look(eye, Vec3::new(0.0, 2.0, -1.0) - eye);
            let [open, sealed] = [Visibility::Hidden, Visibility::Visible].map(|shown| {
                stage.edit(ceiling).insert(shown);
                stage.picture().around(MIDDLE + Vec2::Y * 20.0, 60)
            });
            assert!(open.z > 0.03 && sealed.max_element() < 0.002, "from {eye}: {open} and {sealed}");
        }
        stage.edit(water).despawn();
    }
}

#[test]
fn flames_and_smoke_show_in_the_water_on_the_tiers_that_mirror_the_scene() {
    let mut stage = sea(Stage::new(default()), 50.0, Color::BLACK);
    let mut look = FireLook::default();
    (look.light, look.embers) = (0.0, 0.0);
    stage.app.insert_resource(look).insert_resource(GlobalAmbientLight { brightness: 800.0, ..default() });
    stage.look(Vec3::new(0.0, 1.0, 14.0), Vec3::NEG_Z);
    let images = [Vec3::new(-3.0, -1.2, 0.0), Vec3::new(3.0, -1.6, 0.0)];
    stage.frames(1, std::time::Duration::ZERO);
    let pixels = images.map(|image| stage.pixel(image));
    let before = stage.picture();
    stage.spawn((Fire::bonfire(), Transform::from_xyz(-3.0, 0.4, 0.0)));
    stage.spawn((
        Smoke::grenade(),
        SmokeLook::new(Color::linear_rgb(0.9, 0.0, 0.0)),
        Transform::from_xyz(3.0, 1.0, 0.0),
    ));
    stage.run(1.5);
    for (tier, mirrors) in [(Tier::High, true), (Tier::Performance, false)] {
        stage.app.insert_resource(Budget::pinned(tier));
        let picture = stage.picture();
        let redder = pixels
            .map(|pixel| (picture.around(pixel, 3) - before.around(pixel, 3)).dot(Vec3::new(1.0, 0.0, -1.0)));
        assert_eq!(redder.map(|by| by > 0.05), [mirrors; 2], "{tier:?}: {redder:?}");
    }
}

#[test]
fn a_ray_cast_against_meshes_hits_the_surface_and_nothing_over_it() {
    let mut stage = Stage::new(default()).plain();
    let hook = Region::polygon(
        [(0.0, 0.0), (8.0, 0.0), (8.0, 2.0), (2.0, 2.0), (2.0, 8.0), (0.0, 8.0)].map(Vec2::from),
    );
    let lake = stage.spawn((
        Water::lake(hook, 2.0),
        Transform::from_xyz(3.0, 1.5, 0.0).with_rotation(Quat::from_rotation_y(0.4)),
    ));
    stage.run(0.1);
    let cast = |stage: &mut Stage, local: Vec3| {
        let point = stage.edit(lake).get::<Transform>().unwrap().transform_point(local);
        stage.look(point + Vec3::new(1.0, 9.0, 2.0), Vec3::new(-1.0, -9.0, -2.0));
        stage.frames(2, std::time::Duration::ZERO);
        let ray = Ray3d::new(point + Vec3::Y * 9.0, Dir3::NEG_Y);
        let hit = move |mut meshes: MeshRayCast| {
            meshes.cast_ray(ray, &MeshRayCastSettings::default()).first().map(|it| (it.0, it.1.point.y))
        };
        stage.app.world_mut().run_system_once(hit).unwrap()
    };
    for (local, is_wet) in [
        (Vec3::new(7.0, 0.0, 1.0), true),
        (Vec3::new(1.0, 0.0, 7.0), true),
        (Vec3::new(5.0, 0.0, 5.0), false),
    ] {
        let hit = cast(&mut stage, local);
        assert_eq!(
            hit.map(|(entity, y)| (entity, (y - 1.5).abs() < 0.001)),
            is_wet.then_some((lake, true)),
            "{local}"
        );
    }
    stage.edit(lake).get_mut::<Water>().unwrap().level = 0.5;
    stage.run(0.1);
    assert!((cast(&mut stage, Vec3::new(1.0, 0.0, 1.0)).unwrap().1 - 2.0).abs() < 0.011);
}
