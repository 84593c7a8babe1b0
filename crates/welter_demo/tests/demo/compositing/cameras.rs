//! Second cameras, occlusion culling, TAA's trail, the fog of war, and a game's own materials.

use std::time::Duration;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::camera::{Hdr, RenderTarget, Viewport};
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::{FogVolume, VolumetricFog, VolumetricLight};
use bevy::prelude::*;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::TextureFormat;
use bevy::render::settings::WgpuSettingsPriority;
use bevy_welter::prelude::*;
use bevy_welter::render::FireLight;
use welter_demo::offscreen;

use super::{blended, difference};
use crate::drawn::{from_above, sun};
use crate::stage::Stage;

fn second_camera(stage: &mut Stage, camera: Camera, rest: impl Bundle) -> Entity {
    let target = stage.edit(stage.camera).get::<RenderTarget>().unwrap().clone();
    let second = stage.spawn((Camera3d::default(), camera, target));
    stage.edit(second).insert(rest).id()
}

#[test]
fn a_rear_view_that_differs_in_hdr_or_msaa_is_drawn_too() {
    let mut stage = Stage::new(default());
    sun(&mut stage);
    stage.look(Vec3::Y * 5.0, Vec3::NEG_ONE);
    stage.run(0.1);
    let (inset, outside) = (Vec2::new(50.0, 40.0), Vec2::new(180.0, 140.0));
    let alone = stage.picture();
    assert!(
        !stage.edit(stage.camera).contains::<DepthPrepass>(),
        "a prepass changes how some materials look"
    );
    let viewport = Some(Viewport {
        physical_position: UVec2::splat(10),
        physical_size: UVec2::new(80, 60),
        ..default()
    });
    let back = Transform::from_xyz(0.0, 5.0, 0.0).looking_to(Vec3::new(1.0, -1.0, 1.0), Vec3::Y);
    for (has_hdr, msaa) in [(true, Msaa::Off), (false, Msaa::Sample4)] {
        let rear = second_camera(
            &mut stage,
            Camera { order: 1, viewport: viewport.clone(), ..default() },
            (back, msaa),
        );
        if has_hdr {
            stage.edit(rear).insert(Hdr);
        }
        let both = stage.picture();
        let sea = both.around(inset, 8);
        assert!(sea.z > 0.02 && sea.z > 1.3 * sea.x, "{has_hdr} {msaa:?}: {sea}");
        assert!(difference(both.around(outside, 8), alone.around(outside, 8)) < 0.01, "{has_hdr} {msaa:?}");
        stage.edit(rear).despawn();
    }
}

#[test]
fn occlusion_culling_leaves_the_sea_when_a_tower_hides_the_origin() {
    let mut stage = Stage::on_device(|it| it.priority = WgpuSettingsPriority::Functionality);
    sun(&mut stage);
    stage.block(Vec3::new(6.0, 40.0, 6.0), Vec3::Z * 10.0, Color::WHITE.into());
    stage.edit(stage.camera).insert(DepthPrepass);
    stage.look(Vec3::new(0.0, 4.0, 40.0), Vec3::new(0.0, -0.1, -1.0));
    stage.run(0.1);
    let plain = stage.picture();
    stage.edit(stage.camera).insert(OcclusionCulling);
    stage.frames(3, Duration::ZERO);
    assert!(plain.around(Vec2::new(40.0, 150.0), 8).z > 0.02);
    assert_eq!(stage.picture().unlike(&plain, 0.01), 0);
}

#[test]
fn a_weapon_camera_draws_no_effect_again_and_a_minimap_takes_no_light() {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    stage.show_everything();
    let alone = stage.picture();
    let over = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    let place = *stage.edit(stage.camera).get::<Transform>().unwrap();
    second_camera(&mut stage, over, (place, Msaa::Off, Tonemapping::None, RenderLayers::layer(1)));
    assert_eq!(stage.picture().unlike(&alone, 0.01), 0);

    // Larger fires burn right under a minimap, which is drawn first.
    let image = Image::new_target_texture(128, 128, TextureFormat::Rgba8UnormSrgb, None);
    let image = RenderTarget::from(stage.app.world_mut().resource_mut::<Assets<Image>>().add(image));
    let place = Transform::from_xyz(500.0, 9.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::Z);
    stage.spawn((
        Camera3d::default(),
        Camera { order: -1, ..default() },
        image,
        Msaa::Off,
        from_above(4.0),
        place,
    ));
    (0..3).for_each(|n| _ = stage.spawn((Fire::bonfire(), Transform::from_xyz(499.0 + n as f32, 3.0, 0.0))));
    stage.spawn((Fire::campfire(), Transform::from_xyz(3.0, 1.0, 2.0)));
    stage.run(2.0);
    let world = stage.app.world_mut();
    let lights: Vec<_> = world
        .query_filtered::<&Transform, With<FireLight>>()
        .iter(world)
        .map(|it| it.translation.x)
        .collect();
    assert!(lights.len() == 2 && lights.iter().all(|x| x.abs() < 10.0), "{lights:?}");
}

#[test]
fn an_effect_behind_glass_leaves_no_trail_under_taa() {
    let mut stage = Stage::new(default()).flat();
    stage.edit(stage.camera).insert((Hdr, TemporalAntiAliasing::default()));
    // On fine stripes TAA keeps whatever is in its history.
    for n in -20..20 {
        stage.block(
            Vec3::new(0.05, 4.0, 0.1),
            Vec3::new(0.1 * n as f32, 0.0, -2.0),
            Stage::unlit(Color::WHITE),
        );
    }
    stage.block(
        Vec3::new(8.0, 8.0, 0.02),
        Vec3::Z * 3.0,
        blended(LinearRgba::new(0.0, 0.0, 0.3, 0.3), AlphaMode::Blend),
    );
    // Until its shader has loaded, the pool starts nothing.
    stage.colors();
    let mut spark = Burst::new(Vec3::ZERO, 4);
    (spark.size, spark.gravity, spark.seconds, spark.color, spark.glow) =
        ([2.0; 2], 0.0, 0.5, LinearRgba::RED, 1.0);
    stage.app.world_mut().resource_mut::<Particles>().emit(spark);
    stage.frames(12, Duration::from_millis(5));
    let redness = |stage: &mut Stage, time| {
        let colors = crate::stage::colors(&offscreen::capture_frame(&mut stage.app, time).unwrap());
        colors.iter().map(|color| color.x - color.y).fold(0.0, f32::max)
    };
    assert!(redness(&mut stage, Duration::ZERO) > 0.3);
    stage.frames(12, Duration::ZERO);
    stage.app.world_mut().resource_mut::<Particles>().layers = RenderLayers::none();
    assert!(redness(&mut stage, Duration::ZERO) < 0.005);
}

#[test]
fn the_fog_of_war_is_over_volumetric_fog_and_under_a_pane_in_the_clear() {
    let mut stage = Stage::new(default()).plain();
    stage.block(
        Vec3::new(200.0, 1.0, 200.0),
        Vec3::NEG_Y * 0.5,
        Stage::unlit(Color::linear_rgb(0.3, 0.3, 0.3)),
    );
    let viewer = stage.spawn((Sight::new(10.0), Team(0), Transform::default()));
    stage.edit(stage.camera).insert((Hdr, FogOfWar::of(viewer).with_style(FogStyle::DARKNESS)));
    // The line through the sign meets the ground far outside the viewer's range.
    let (sign, far) = (Vec3::new(0.0, 3.5, -1.0), Vec3::new(8.0, 0.0, -25.0));
    stage.look(Vec3::new(0.0, 5.0, 9.0), sign - Vec3::new(0.0, 5.0, 9.0));
    stage.run(0.2);
    let [opaque, blend] = [AlphaMode::Opaque, AlphaMode::Blend].map(|mode| {
        let pane = stage.block(Vec3::new(1.0, 1.0, 0.02), sign, blended(LinearRgba::RED, mode));
        let color = stage.picture().around(stage.pixel(sign), 2);
        stage.edit(pane).despawn();
        color
    });
    assert!(opaque.x > 0.9 && difference(opaque, blend) < 0.02, "{opaque} and {blend}");

    let fogged = stage.picture().around(stage.pixel(far), 2);
    let light = sun(&mut stage);
    stage.edit(light).insert(VolumetricLight);
    stage.edit(stage.camera).insert(VolumetricFog::default());
    stage.spawn((
        FogVolume { density_factor: 0.03, light_intensity: 60.0, ..default() },
        Transform::from_scale(Vec3::splat(60.0)),
    ));
    let picture = stage.picture();
    let (glowing, hidden) = (picture.around(stage.pixel(Vec3::ZERO), 2), picture.around(stage.pixel(far), 2));
    assert!(glowing.x > 0.4 && hidden.x < fogged.x + 0.15 * glowing.x, "{glowing}, {hidden} and {fogged}");
}

#[test]
fn a_pane_takes_the_fog_of_war_that_it_stands_in_and_not_that_of_the_ground_behind_it() {
    let mut stage = Stage::new(default()).plain();
    stage.block(
        Vec3::new(200.0, 1.0, 200.0),
        Vec3::NEG_Y * 0.5,
        Stage::unlit(Color::linear_rgb(0.0, 0.3, 0.0)),
    );
    let viewer = stage.spawn((Sight::new(10.0), Team(0), Transform::default()));
    stage.edit(stage.camera).insert(FogOfWar::of(viewer).with_style(FogStyle::DARKNESS));
    let red = blended(LinearRgba::RED, AlphaMode::Blend);
    // The first pane is in the fog before clear ground. The second reaches from the clear into the fog, before fogged ground.
    let panes = [(Vec3::new(0.0, 4.0, 14.0), 1.0, false), (Vec3::new(0.0, 6.0, 0.0), 26.0, true)];
    for (msaa, (place, width, is_clear)) in
        [Msaa::Off, Msaa::Sample4].into_iter().flat_map(|msaa| panes.map(|pane| (msaa, pane)))
    {
        stage.edit(stage.camera).insert(msaa);
        stage.look(Vec3::new(0.0, 8.0, 28.0), Vec3::new(0.0, -4.0, -28.0));
        stage.run(0.2);
        let pane = stage.block(Vec3::new(width, 1.0, 0.02), place, red.clone());
        let picture = stage.picture();
        let [middle, end] =
            [0.0, 0.45].map(|share| picture.around(stage.pixel(place + Vec3::X * width * share), 0));
        assert!(
            if is_clear { middle.x > 0.95 } else { middle.x < 0.02 && middle.y > 0.25 },
            "{msaa:?}: {middle}"
        );
        assert!(end.x < 0.02, "{msaa:?}: {end}");
        stage.edit(pane).despawn();
    }
}

#[test]
fn panes_that_are_one_mesh_are_each_in_order_from_their_first_frame() {
    let mut stage = Stage::new(default()).flat();
    stage.run(0.1);
    // The left pane is in front of its spark, and the right one behind. Their turn is baked into the mesh.
    let pane = |x, z| {
        Mesh::from(Rectangle::new(3.0, 3.0))
            .rotated_by(Quat::from_rotation_y(0.7))
            .translated_by(Vec3::new(x, 0.0, z))
    };
    let mut both = pane(-3.0, 0.5);
    both.merge(&pane(3.0, -0.5)).unwrap();
    let mesh = Mesh3d(stage.app.world_mut().resource_mut::<Assets<Mesh>>().add(both));
    for x in [-3.0, 3.0] {
        let mut spark = Burst::new(Vec3::X * x, 4);
        (spark.size, spark.gravity, spark.seconds, spark.color, spark.glow) =
            ([0.8; 2], 0.0, 100.0, LinearRgba::RED, 1.0);
        stage.app.world_mut().resource_mut::<Particles>().emit(spark);
    }
    // This has the pipelines compiled, and is gone before the panes come.
    let first = stage.block(Vec3::ONE, Vec3::Y * 3.0, blended(LinearRgba::BLUE, AlphaMode::Blend));
    let material = stage.edit(first).get::<MeshMaterial3d<StandardMaterial>>().unwrap().clone();
    stage.edit(first).insert(mesh.clone());
    stage.frames(2, Duration::ZERO);
    stage.edit(first).despawn();
    stage.frames(2, Duration::ZERO);

    stage.spawn((mesh, material, NoFrustumCulling));
    let colors = crate::stage::colors(&offscreen::capture_frame(&mut stage.app, Duration::ZERO).unwrap());
    let [covered, open] = [-3.0, 3.0].map(|x| Stage::at(&colors, x, 0.0));
    assert!(covered.x < 0.01 && covered.z > 0.9 && open.x > 0.9, "{covered} and {open}");
}
