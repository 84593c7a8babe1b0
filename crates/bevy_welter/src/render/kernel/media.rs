//! What lies between a camera and its effects: water, volumetric fog and the atmosphere. `effect_view.wgsl` describes the fields.

use bevy::ecs::system::SystemParam;
use bevy::light::{FogVolume, Skybox, VolumetricFog, VolumetricLight};
use bevy::math::Affine3A;
use bevy::pbr::AtmosphereSettings;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;

use super::cameras::CameraViewItem;

/// The most waters, and the most volumes of fog, that dim one camera's effects. The nearest are kept.
pub const MAX_VOLUMES: usize = 4;
/// Stands for no cutoff, in metres.
const NO_CUTOFF: f32 = 1.0e9;

/// On a camera: it draws no flames, smoke, particles, droplets or water above a height. Use it with a cutaway view, in which
/// the storeys above the player are hidden.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn show_ground_floor(mut commands: Commands, camera: Single<Entity, With<Camera3d>>) {
///     commands.entity(*camera).insert(EffectCutoff::above(2.9));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_welter::render"]
#[non_exhaustive]
#[doc(alias("cutaway", "clip plane", "floor", "storey"))]
pub struct EffectCutoff {
    /// The world Y above which nothing is drawn, in metres.
    pub height: f32,
}

impl EffectCutoff {
    /// Cuts off what is above this world Y.
    pub const fn above(height: f32) -> Self {
        Self { height }
    }
}

/// The WGSL struct `WaterVolume`.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct WaterVolume {
    pub low: Vec3,
    pub level: f32,
    pub high: Vec3,
    pub roughness: f32,
    pub absorption: Vec3,
}

/// The WGSL struct `FogVolume`.
#[derive(ShaderType, Clone, Copy, Default)]
struct GpuFogVolume {
    bounds: GpuBox,
    scattered: Vec3,
    asymmetry: f32,
    extinction: f32,
    ambient_extinction: f32,
}

/// The WGSL struct `Box`.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct GpuBox {
    rows: [Vec4; 3],
}

impl GpuBox {
    /// Takes the map from the cube -1..1 to the world.
    pub fn new(world_from_box: &Affine3A, eye: Vec3) -> Self {
        let inverse = (Affine3A::from_translation(-eye) * *world_from_box).inverse();
        Self { rows: [0, 1, 2].map(|axis| inverse.matrix3.row(axis).extend(inverse.translation[axis])) }
    }
}

/// The WGSL struct `Media`.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct Media {
    waters: [WaterVolume; MAX_VOLUMES],
    fogs: [GpuFogVolume; MAX_VOLUMES],
    pub lens_surface: Vec4,
    pub lens_absorption: Vec3,
    pub cutoff: f32,
    fog_ambient: Vec3,
    aerial_distance: f32,
    pub(super) haze_tint: f32,
    sky_from_world: Mat3,
    pub sky_brightness: f32,
    water_count: u32,
    fog_count: u32,
    pub rain: Vec2,
}

impl Media {
    pub fn waters(&self) -> &[WaterVolume] {
        &self.waters[..self.water_count as usize]
    }

    /// Adds a water that is in view. If there are too many, it may take the place of a farther one.
    pub fn add_water(&mut self, water: WaterVolume, eye: Vec3) {
        let distance = |water: &WaterVolume| eye.clamp(water.low, water.high).distance(eye);
        if let Some(free) = self.waters.get_mut(self.water_count as usize) {
            (*free, self.water_count) = (water, self.water_count + 1);
        } else if let Some(farthest) =
            self.waters.iter_mut().max_by(|a, b| distance(a).total_cmp(&distance(b)))
            && distance(&water) < distance(farthest)
        {
            *farthest = water;
        }
    }

    pub fn is_submerged(&self) -> bool {
        self.lens_surface != Vec4::W
    }
}

/// Reads the cameras' skies and Bevy's own media from the main world.
#[derive(SystemParam)]
pub struct MediaSources<'w, 's> {
    cameras: Query<
        'w,
        's,
        (
            Option<&'static EffectCutoff>,
            Option<&'static Skybox>,
            Option<&'static AtmosphereSettings>,
            Option<&'static VolumetricFog>,
        ),
    >,
    volumes: Query<'w, 's, (&'static FogVolume, &'static GlobalTransform)>,
    lights: Query<'w, 's, (), With<VolumetricLight>>,
}

impl MediaSources<'_, '_> {
    /// Gives a camera's media, but for its waters, and its skybox's image.
    pub fn of(&self, view: &CameraViewItem) -> (Media, Option<AssetId<Image>>) {
        let (cutoff, skybox, atmosphere, fog) = self.cameras.get(view.entity).unwrap_or_default();
        let cutoff = cutoff.map_or(NO_CUTOFF, |cutoff| cutoff.height.clamp(-NO_CUTOFF, NO_CUTOFF));
        if cutoff.is_nan() {
            error_once!("Welter ignores an `EffectCutoff` whose `height` is not a number");
        }
        let mut media = Media {
            lens_surface: Vec4::W,
            cutoff: cutoff.min(NO_CUTOFF),
            aerial_distance: atmosphere.map_or(1.0, |settings| settings.aerial_view_lut_max_distance),
            sky_from_world: Mat3::from_quat(skybox.map_or(Quat::IDENTITY, |sky| sky.rotation.inverse())),
            sky_brightness: skybox.map_or(0.0, |sky| sky.brightness),
            ..default()
        };
        // Bevy draws no volumetric fog while no light is volumetric.
        if let Some(fog) = fog.filter(|_| !self.lights.is_empty()) {
            media.fog_ambient = fog.ambient_color.to_linear().to_vec3() * fog.ambient_intensity;
            self.add_fog_volumes(&mut media, view);
        }
        (media, skybox.and_then(|sky| Some(sky.image.as_ref()?.id())))
    }

    fn add_fog_volumes(&self, media: &mut Media, view: &CameraViewItem) {
        let mut distances = [f32::INFINITY; MAX_VOLUMES];
        for (volume, transform) in &self.volumes {
            let (center, radius) =
                (transform.translation(), transform.affine().transform_vector3(Vec3::splat(0.5)).length());
            let distance = center.distance(view.eye()) - radius;
            let is_seen =
                view.sees(center, 1.8 * radius) && transform.affine().matrix3.determinant().is_normal();
            let Some(place) = distances.iter().position(|&other| is_seen && distance < other) else {
                continue;
            };
            distances[place..].rotate_right(1);
            media.fogs[place..].rotate_right(1);
            let ambient_extinction = volume.absorption + volume.scattering;
            let extinction = ambient_extinction * volume.density_factor;
            let tint = volume.fog_color.to_linear().to_vec3() * volume.light_tint.to_linear().to_vec3();
            // Bevy takes the light to have come through the volume's whole radius.
            let light = volume.light_intensity * (-extinction * radius).exp();
            distances[place] = distance;
            media.fogs[place] = GpuFogVolume {
                bounds: GpuBox::new(
                    &(transform.affine() * Affine3A::from_scale(Vec3::splat(0.5))),
                    view.eye(),
                ),
                scattered: tint * light * volume.scattering * volume.density_factor,
                asymmetry: volume.scattering_asymmetry,
                extinction,
                ambient_extinction,
            };
            media.fog_count = (media.fog_count + 1).min(MAX_VOLUMES as u32);
        }
    }
}
