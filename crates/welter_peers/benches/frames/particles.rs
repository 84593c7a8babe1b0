//! A fountain of 100,000 soft dots under gravity and drag.

use bevy::asset::RenderAssetUsages;
use bevy::camera::Exposure;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_hanabi::prelude::*;
use bevy_welter::prelude::*;

use crate::Stage;
use crate::contest::Contest;
use crate::stage::FPS;

/// Lit particles take the shader that all of a game's get while any spray or splash is alive. The peer cannot light its own.
pub const LIT: Contest = Contest {
    name: "particle_frame",
    work: "A fountain of 100,000 lit, textured drops",
    peer: "bevy_hanabi 0.19, textured but unlit",
    goal_ratio: Some(1.2),
    view,
    ours: |stage| ours(stage, 0.0),
    theirs: |stage| theirs(stage, bevy_hanabi::AlphaMode::Blend),
    check: |stage| assert!(brightness_kept_in_the_dark(stage) < 0.5, "the particles are not lit"),
};

/// While every particle is a glowing dot, as sparks are, a cheaper shader draws them.
pub const SPARKS: Contest = Contest {
    name: "particle_frame_sparks",
    work: "A fountain of 100,000 glowing dots",
    peer: "bevy_hanabi 0.19",
    ours: |stage| ours(stage, 1.0),
    theirs: |stage| theirs(stage, bevy_hanabi::AlphaMode::Add),
    check: |stage| assert!(brightness_kept_in_the_dark(stage) > 0.9, "the particles do not glow"),
    ..LIT
};

/// A particle lives from 60% of `SECONDS` to all of it, so this many a second keep 100,000 alive.
const RATE: u32 = 62_520;
const SECONDS: f32 = 2.0;
const VELOCITY: Vec3 = Vec3::new(0.0, 12.0, 0.0);
const SPREAD: Vec3 = Vec3::new(9.0, 4.0, 6.0);
const DRAG: f32 = 0.3;
/// A particle's size is from half of this to one and a half times it.
const SIZE: f32 = 0.1;
const COLOR: LinearRgba = LinearRgba::rgb(0.4, 0.16, 0.04);

fn view(stage: &mut Stage) {
    stage.run_up_frames += SECONDS as u32 * FPS;
    let world = stage
        .app
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight::NONE)
        .world_mut();
    // With MSAA only the peer would blend into every sample.
    world.entity_mut(stage.camera).insert((Transform::from_xyz(0.0, 4.0, 24.0), Msaa::Off));
    // Under this light a matt surface shows its own colour, so a lit particle is as bright as an unlit one.
    let illuminance = std::f32::consts::PI / Exposure::default().exposure();
    world.spawn((
        DirectionalLight { illuminance, ..default() },
        Transform::default().looking_to(Vec3::NEG_Y, Vec3::Z),
    ));
}

/// Puts the light out, and gives the share of the picture's brightness that is left.
fn brightness_kept_in_the_dark(stage: &mut Stage) -> f64 {
    let lit = stage.picture().brightness();
    let world = stage.app.world_mut();
    assert!(world.resource::<Particles>().in_use() >= 100_000);
    world.query::<&mut DirectionalLight>().single_mut(world).unwrap().illuminance = 0.0;
    stage.frame();
    stage.picture().brightness() as f64 / lit as f64
}

fn ours(stage: &mut Stage, glow: f32) {
    let mut burst = Burst::new(Vec3::ZERO, RATE / FPS).with_velocity(VELOCITY, SPREAD);
    (burst.seconds, burst.size, burst.drag, burst.color, burst.glow) =
        (SECONDS, [SIZE; 2], DRAG, COLOR, glow);
    stage.app.add_plugins(WelterPlugins::default()).insert_resource(Budget::pinned(Tier::High)).add_systems(
        Update,
        move |mut particles: ResMut<Particles>| {
            assert_eq!(particles.replaced(), 0);
            particles.emit(burst);
        },
    );
}

/// The peer has one effect with no more room than it needs. Like Welter, it does not sort its particles.
fn theirs(stage: &mut Stage, alpha_mode: bevy_hanabi::AlphaMode) {
    let writer = ExprWriter::new();
    let set = |attribute, value: WriterExpr| SetAttributeModifier::new(attribute, value.expr());
    let starts = [
        set(Attribute::POSITION, writer.lit(Vec3::ZERO)),
        set(Attribute::VELOCITY, writer.lit(VELOCITY - SPREAD).uniform(writer.lit(VELOCITY + SPREAD))),
        set(Attribute::AGE, writer.lit(0.0)),
        set(Attribute::LIFETIME, writer.lit(0.6 * SECONDS).uniform(writer.lit(SECONDS))),
        set(Attribute::SIZE, writer.lit(0.5 * SIZE).uniform(writer.lit(1.5 * SIZE))),
    ];
    let (gravity, drag) = (
        AccelModifier::new(writer.lit(Vec3::NEG_Y * 9.81).expr()),
        LinearDragModifier::new(writer.lit(DRAG).expr()),
    );
    let (texture_slot, mut module) = (writer.lit(0_u32).expr(), writer.finish());
    module.add_texture_slot("dot");
    let effect = EffectAsset::new(102_400, SpawnerSettings::rate((RATE as f32).into()), module);
    let fading = bevy_hanabi::Gradient::from_keys(
        [(0.0, 1.0), (0.6, 1.0), (1.0, 0.0)].map(|(age, alpha)| (age, COLOR.with_alpha(alpha).to_vec4())),
    );
    let effect = (starts.into_iter().fold(effect, EffectAsset::init))
        .with_alpha_mode(alpha_mode)
        .update(gravity)
        .update(drag)
        .render(ColorOverLifetimeModifier::new(fading))
        .render(ParticleTextureModifier {
            texture_slot,
            sample_mapping: ImageSampleMapping::ModulateOpacityFromR,
        })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane));

    let world = stage.app.add_plugins(HanabiPlugin).world_mut();
    let images = vec![world.resource_mut::<Assets<Image>>().add(dot_texture())];
    let effect = world.resource_mut::<Assets<EffectAsset>>().add(effect);
    world.spawn((ParticleEffect::new(effect), EffectMaterial { images }));
}

/// Paints the soft dot that Welter's `Flipbook::Drop` shows.
fn dot_texture() -> Image {
    let texel = |n: u32| {
        let body = (1.0
            - ((Vec2::new((n % 64) as f32, (n / 64) as f32) + 0.5) / 32.0 - 1.0).length_squared())
        .max(0.0);
        (255.0 * 1.8 * body * body) as u8
    };
    let size = Extent3d { width: 64, height: 64, depth_or_array_layers: 1 };
    Image::new(
        size,
        TextureDimension::D2,
        (0..64 * 64).map(texel).collect(),
        TextureFormat::R8Unorm,
        RenderAssetUsages::all(),
    )
}
