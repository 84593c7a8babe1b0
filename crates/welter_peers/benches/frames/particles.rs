//! A fountain of 100,000 soft, glowing dots under gravity and drag.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_hanabi::prelude::*;
use bevy_welter::prelude::*;

use crate::Stage;
use crate::stage::FPS;

/// Each lives from 60% of `SECONDS` to all of it, so this many a second keep 100,000 alive.
const RATE: u32 = 62_520;
const SECONDS: f32 = 2.0;
const VELOCITY: Vec3 = Vec3::new(0.0, 12.0, 0.0);
const SPREAD: Vec3 = Vec3::new(9.0, 4.0, 6.0);
const DRAG: f32 = 0.3;
/// Each is from half of this to one and a half times it.
const SIZE: f32 = 0.1;
const COLOR: LinearRgba = LinearRgba::rgb(0.4, 0.16, 0.04);

/// With MSAA only the peer would blend into every sample.
pub fn view(stage: &mut Stage) {
    stage.run_up_frames += SECONDS as u32 * FPS;
    let place = Transform::from_xyz(0.0, 4.0, 24.0);
    stage
        .app
        .insert_resource(ClearColor(Color::BLACK))
        .world_mut()
        .entity_mut(stage.camera)
        .insert((place, Msaa::Off));
}

pub fn ours(stage: &mut Stage) {
    let mut burst = Burst::new(Vec3::ZERO, RATE / FPS).with_velocity(VELOCITY, SPREAD);
    (burst.seconds, burst.size, burst.drag, burst.color, burst.glow) = (SECONDS, [SIZE; 2], DRAG, COLOR, 1.0);
    stage.app.add_plugins(WelterPlugins::default()).insert_resource(Budget::pinned(Tier::High)).add_systems(
        Update,
        move |mut particles: ResMut<Particles>| {
            assert_eq!(particles.replaced(), 0);
            particles.emit(burst);
        },
    );
}

/// One effect with no more room than it needs, which adds, and so needs no sorting.
pub fn theirs(stage: &mut Stage) {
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
        .with_alpha_mode(bevy_hanabi::AlphaMode::Add)
        .update(gravity)
        .update(drag)
        .render(ColorOverLifetimeModifier::new(fading))
        .render(ParticleTextureModifier {
            texture_slot,
            sample_mapping: ImageSampleMapping::ModulateOpacityFromR,
        })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane));

    let texel = |n: u32| {
        let body = (1.0
            - ((Vec2::new((n % 64) as f32, (n / 64) as f32) + 0.5) / 32.0 - 1.0).length_squared())
        .max(0.0);
        (255.0 * 1.8 * body * body) as u8
    };
    let size = Extent3d { width: 64, height: 64, depth_or_array_layers: 1 };
    let dot = Image::new(
        size,
        TextureDimension::D2,
        (0..64 * 64).map(texel).collect(),
        TextureFormat::R8Unorm,
        RenderAssetUsages::all(),
    );
    let world = stage.app.add_plugins(HanabiPlugin).world_mut();
    let images = vec![world.resource_mut::<Assets<Image>>().add(dot)];
    let effect = world.resource_mut::<Assets<EffectAsset>>().add(effect);
    world.spawn((ParticleEffect::new(effect), EffectMaterial { images }));
}
