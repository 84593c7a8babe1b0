//! Crosses each effect with each kind of camera, and with each kind of material or medium in front of it or behind it.
//!
//! The effects stand in a row. Beside each, on another render layer, is an unlit mesh that is given the colour which the effect
//! has on that camera. Whatever is then put into the scene must change the two alike.

use bevy::anti_alias::fxaa::Fxaa;
use bevy::anti_alias::smaa::Smaa;
use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Exposure, Hdr, MainPassResolutionOverride, SubCameraView, Viewport};
use bevy::core_pipeline::oit::OrderIndependentTransparencySettings;
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::light::atmosphere::ScatteringMedium;
use bevy::light::{FogVolume, NotShadowCaster, VolumetricFog, VolumetricLight};
use bevy::pbr::{AtmosphereSettings, DefaultOpaqueRendererMethod};
use bevy::post_process::dof::DepthOfField;
use bevy::post_process::motion_blur::MotionBlur;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::sync_world::RenderEntity;
use bevy_welter::prelude::*;

use super::{Picture, blended, difference, even_sky, glass, smokeless_bonfire};
use crate::stage::Stage;

const EFFECTS: [&str; 5] = ["water", "flames", "smoke", "particles", "droplets"];
const EYE: Vec3 = Vec3::new(0.0, 12.0, 16.0);
const GREEN: LinearRgba = LinearRgba::new(0.1, 0.5, 0.2, 0.6);
/// Without HDR, Bevy's glass is NaN over a true black.
const DARK: Color = Color::linear_rgb(0.001, 0.001, 0.001);
/// An effect and its mesh may differ by this much on a display.
const TOLERANCE: f32 = 0.06;

/// What is put into the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Veil {
    InFront(Option<AlphaMode>),
    Behind(Option<AlphaMode>),
    /// A pane in front of the effects, which reaches so far past them that its middle is behind them.
    Slanted,
    DistanceFog,
    VolumetricFog,
    Atmosphere,
}

/// With no mode a pane is transmissive.
const MATERIALS: [Veil; 8] = [
    Veil::InFront(Some(AlphaMode::Blend)),
    Veil::InFront(Some(AlphaMode::Add)),
    Veil::InFront(Some(AlphaMode::Multiply)),
    Veil::InFront(None),
    Veil::Behind(Some(AlphaMode::Blend)),
    Veil::Behind(Some(AlphaMode::Add)),
    Veil::Behind(None),
    Veil::Slanted,
];
const MEDIA: [Veil; 3] = [Veil::DistanceFog, Veil::VolumetricFog, Veil::Atmosphere];

fn place_of(effect: usize) -> Vec3 {
    Vec3::X * 3.6 * (effect as f32 - 2.0)
}

struct Table {
    stage: Stage,
    backdrop: Entity,
    oracles: [Entity; 5],
    sun: Entity,
    /// The share of the viewport's sides that the main pass fills.
    scale: f32,
    failures: Vec<String>,
}

impl Table {
    fn new(set_up: impl FnOnce(&mut Stage)) -> Self {
        let mut stage = Stage::on_device(|it| it.features |= wgpu::Features::FLOAT32_FILTERABLE).plain();
        let mut look = FireLook::default();
        (look.brightness, look.light, look.haze, look.embers) = (0.12, 0.0, 0.0, 0.0);
        stage.app.insert_resource(look);
        stage.look(EYE, -EYE);
        // The water then mirrors the same sky with an atmosphere as without.
        let black = even_sky(&mut stage, [0, 0, 0, 255]);
        let sky = EnvironmentMapLight { diffuse_map: black.clone(), specular_map: black, ..default() };
        stage.edit(stage.camera).insert(sky);
        set_up(&mut stage);
        let sun = crate::drawn::sun(&mut stage);
        stage
            .edit(sun)
            .insert((RenderLayers::from_layers(&[0, 1]), Transform::default().looking_to(-EYE, Vec3::Y)));
        stage.edit(sun).get_mut::<DirectionalLight>().unwrap().illuminance = 200.0;
        // An atmosphere dims the sun, and so would darken the effects as it does not the unlit meshes.
        stage.app.insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() });
        let backdrop = Self::pane(&mut stage, -3.0, Stage::unlit(DARK));
        let oracles = [0, 1, 2, 3, 4].map(|effect| {
            let oracle = Self::pane(&mut stage, 0.0, default());
            let place = Transform::from_translation(place_of(effect)).looking_to(-EYE, Vec3::Y);
            stage
                .edit(oracle)
                .insert((RenderLayers::layer(1), place.with_scale(Vec3::new(0.06, 0.06, 1.0))))
                .id()
        });
        Self::add_effects(&mut stage);
        Self { stage, backdrop, oracles, sun, scale: 1.0, failures: Vec::new() }
    }

    fn add_effects(stage: &mut Stage) {
        let at = |effect| Transform::from_translation(place_of(effect));
        let murky = WaterLook::new(Color::linear_rgb(0.1, 0.2, 0.4), 0.1);
        stage.spawn((Water::lake(Region::circle(1.4), 1.0), murky, at(0)));
        stage.spawn((smokeless_bonfire(), at(1).with_translation(place_of(1) - Vec3::Y * 0.8)));
        let mut smoke = Smoke::grenade();
        (smoke.radius, smoke.rise, smoke.scatter, smoke.amount) = ([0.9, 1.1], 0.0, 0.0, 20.0);
        stage.spawn((smoke, at(2).with_translation(place_of(2) - Vec3::Y * 0.2)));
        stage.run(1.5);
        for _ in 0..6 {
            stage.app.world_mut().commands().spatter(Wound::severance(place_of(4), EYE));
        }
        let mut burst = Burst::new(place_of(3), 8);
        (burst.size, burst.gravity, burst.seconds, burst.color) =
            ([2.0; 2], 0.0, 100.0, LinearRgba::rgb(0.6, 0.2, 0.5));
        stage.run(0.05);
        stage.app.world_mut().resource_mut::<Particles>().emit(burst);
        stage.frames(2, std::time::Duration::from_millis(1));
    }

    /// A pane that fills the view, this many metres nearer to the camera than the effects.
    fn pane(stage: &mut Stage, nearer: f32, material: StandardMaterial) -> Entity {
        let pane = stage.block(Vec3::new(40.0, 40.0, 0.01), Vec3::ZERO, material);
        let place = Transform::from_translation(EYE.normalize() * nearer).looking_to(-EYE, Vec3::Y);
        stage.edit(pane).insert((place, NotShadowCaster, RenderLayers::from_layers(&[0, 1]))).id()
    }

    fn paint(&mut self, mesh: Entity, material: StandardMaterial) {
        let material = self.stage.app.world_mut().resource_mut::<Assets<StandardMaterial>>().add(material);
        self.stage.edit(mesh).insert(MeshMaterial3d(material));
    }

    /// The colour at each effect's place, on the effects' layer 0 or the meshes' layer 1.
    fn colors(&mut self, layer: usize) -> [Vec3; 5] {
        self.stage.edit(self.stage.camera).insert(RenderLayers::layer(layer));
        let picture: Picture = self.stage.picture();
        [0, 1, 2, 3, 4].map(|effect| picture.around(self.stage.pixel(place_of(effect)) * self.scale, 1))
    }

    fn add(&mut self, veil: Veil) -> Entity {
        let (camera, stage) = (self.stage.camera, &mut self.stage);
        let material =
            |mode: Option<AlphaMode>| mode.map_or(glass(GREEN.with_alpha(1.0)), |mode| blended(GREEN, mode));
        match veil {
            Veil::InFront(mode) => Self::pane(stage, 4.0, material(mode)),
            Veil::Behind(mode) => {
                let material =
                    StandardMaterial { emissive: LinearRgba::rgb(0.0, 0.3, 0.1), ..material(mode) };
                Self::pane(stage, -2.5, material)
            }
            Veil::Slanted => {
                let pane = Self::pane(stage, 0.0, material(Some(AlphaMode::Blend)));
                let place = Transform::from_xyz(0.0, 3.0, -10.0).looking_to(Vec3::NEG_Y, Vec3::Z);
                stage.edit(pane).insert(place).id()
            }
            Veil::DistanceFog => {
                let falloff = FogFalloff::Exponential { density: 0.04 };
                stage.edit(camera).insert(DistanceFog {
                    color: GREEN.with_alpha(1.0).into(),
                    falloff,
                    ..default()
                });
                stage.spawn(())
            }
            Veil::VolumetricFog => {
                stage.edit(camera).insert(VolumetricFog { ambient_intensity: 0.0, ..default() });
                stage.edit(self.sun).insert(VolumetricLight);
                let fog = FogVolume {
                    density_factor: 0.08,
                    scattering_asymmetry: 0.0,
                    light_intensity: 300.0,
                    ..default()
                };
                stage.spawn((fog, Transform::from_scale(Vec3::splat(24.0))))
            }
            Veil::Atmosphere => {
                // On a planet this small, the effects are tens of kilometres off.
                stage
                    .edit(camera)
                    .insert(AtmosphereSettings { aerial_view_lut_max_distance: 1.0e5, ..default() });
                let planet = stage.atmosphere(ScatteringMedium::default().with_density_multiplier(4.0));
                let place = Transform::from_xyz(0.0, -6365.0, 0.0).with_scale(Vec3::splat(0.001));
                stage.edit(planet).insert(place).id()
            }
        }
    }

    fn remove(&mut self, veil: Entity) {
        self.stage.edit(veil).despawn();
        self.stage.edit(self.sun).remove::<VolumetricLight>();
        self.stage.edit(self.stage.camera).remove::<(DistanceFog, VolumetricFog, AtmosphereSettings)>();
    }

    /// Gives the camera some features, and tries each veil.
    fn cross(&mut self, name: &str, features: impl Bundle, veils: &[Veil]) {
        self.stage.edit(self.stage.camera).insert(features);
        let on_black = self.colors(0);
        self.paint(self.backdrop, Stage::unlit(LinearRgba::GREEN.with_green(0.5).into()));
        let on_green = self.colors(0);
        self.paint(self.backdrop, Stage::unlit(DARK));
        for (effect, color) in on_black.iter().enumerate().filter(|(_, color)| color.max_element() < 0.02) {
            self.failures.push(format!("{name}: there is no {}, but {color}", EFFECTS[effect]));
        }
        for &veil in veils {
            for (effect, oracle) in self.oracles.into_iter().enumerate() {
                // What is behind shows through an effect as far as the backdrop does.
                let alpha = (1.0 - 2.0 * (on_green[effect].y - on_black[effect].y)).clamp(0.05, 1.0);
                let material = match veil {
                    Veil::Behind(_) => blended(
                        LinearRgba::from_vec3(on_black[effect] / alpha).with_alpha(alpha),
                        AlphaMode::Blend,
                    ),
                    _ => Stage::unlit(LinearRgba::from_vec3(on_black[effect]).into()),
                };
                self.paint(oracle, material);
            }
            let added = self.add(veil);
            let (effects, meshes) = (self.colors(0), self.colors(1));
            self.remove(added);
            for effect in (0..5).filter(|&effect| difference(effects[effect], meshes[effect]) > TOLERANCE) {
                let (own, mesh) = (effects[effect], meshes[effect]);
                self.failures
                    .push(format!("{name}, {veil:?}: {} {own:.3}, its mesh {mesh:.3}", EFFECTS[effect]));
            }
            if (0..5).all(|effect| difference(on_black[effect], meshes[effect]) < 2.0 * TOLERANCE) {
                self.failures.push(format!("{name}, {veil:?} changes no mesh, and so tests nothing"));
            }
        }
    }

    fn finish(self) {
        assert!(self.failures.is_empty(), "{}", self.failures.join("\n"));
    }
}

#[test]
fn each_effect_is_like_a_mesh_on_forward_cameras() {
    let mut table = Table::new(|_| {});
    table.cross("no HDR", (), &MATERIALS);
    table.cross("FXAA", Fxaa::default(), &MATERIALS[..4]);
    table.stage.edit(table.stage.camera).remove::<Fxaa>();
    table.cross("SMAA and another exposure", (Smaa::default(), Exposure { ev100: 10.5 }), &MATERIALS[..4]);
    table.stage.edit(table.stage.camera).remove::<Smaa>().insert(Exposure::default());

    let viewport =
        Viewport { physical_position: UVec2::new(40, 30), physical_size: UVec2::new(200, 100), ..default() };
    let sub_view = SubCameraView {
        full_size: UVec2::new(200, 150),
        offset: Vec2::new(0.0, 10.0),
        size: UVec2::new(200, 100),
    };
    let camera = Camera { viewport: Some(viewport), sub_camera_view: Some(sub_view), ..default() };
    table.cross("a viewport and a sub-view", camera, &MATERIALS);

    let near_clip_plane = Vec3::new(0.3, -0.4, -1.0).normalize().extend(-2.0);
    let mirror = Projection::from(PerspectiveProjection { near_clip_plane, ..default() });
    table.cross("a mirror's slanted near plane", (Camera::default(), mirror), &MATERIALS);
    table.cross("orthographic", crate::drawn::from_above(16.0), &MATERIALS);

    let gpu_camera = table.stage.edit(table.stage.camera).get::<RenderEntity>().unwrap().id();
    let lowered = MainPassResolutionOverride(Stage::SIZE * 3 / 4);
    table.stage.app.sub_app_mut(RenderApp).world_mut().entity_mut(gpu_camera).insert(lowered);
    table.scale = 0.75;
    // Bevy itself draws transmissive materials at the full size here.
    let blends: Vec<_> =
        MATERIALS.into_iter().filter(|it| !matches!(it, Veil::InFront(None) | Veil::Behind(None))).collect();
    table.cross("a lowered main pass", Projection::default(), &blends);
    table.finish();
}

#[test]
fn each_effect_is_like_a_mesh_with_msaa_and_in_every_medium() {
    let mut table = Table::new(|_| {});
    table.cross("HDR and MSAA", (Hdr, Msaa::Sample4), &[&MATERIALS[..], &MEDIA].concat());
    table.finish();
}

#[test]
fn each_effect_is_like_a_mesh_with_order_independent_transparency() {
    let mut table = Table::new(|_| {});
    table.cross("OIT", (Hdr, OrderIndependentTransparencySettings::default()), &MATERIALS);
    table.finish();
}

#[test]
fn each_effect_is_like_a_mesh_with_taa_deferred_shading_and_a_lens() {
    let mut table =
        Table::new(|stage| _ = stage.app.insert_resource(DefaultOpaqueRendererMethod::deferred()));
    let deferred = (Hdr, DepthPrepass, DeferredPrepass, TemporalAntiAliasing::default());
    table.cross("deferred with TAA", deferred, &[&MATERIALS[..], &[Veil::VolumetricFog]].concat());
    let lens = (DepthOfField { focal_distance: EYE.length(), ..default() }, MotionBlur::default());
    table.cross("depth of field and motion blur", lens, &MATERIALS[..4]);
    table.finish();
}
