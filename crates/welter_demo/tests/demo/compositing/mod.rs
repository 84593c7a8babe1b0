//! Effects among a game's own glass, haze, walls and cameras. The oracle is a plain Bevy mesh in the effect's place.

mod cameras;
mod devices;
mod explosions;
mod rain;
mod table;
mod walls;
mod water;

use std::time::Duration;

use bevy::asset::RenderAssetUsages;
use bevy::camera::Hdr;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::Atmosphere;
use bevy::light::atmosphere::ScatteringMedium;
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use bevy_welter::prelude::*;
use welter_demo::offscreen;

use crate::stage::Stage;

/// A picture in linear colour.
struct Picture(Vec<Vec3>);

impl Picture {
    /// The mean colour of the square that reaches `reach` pixels from one.
    fn around(&self, pixel: Vec2, reach: i32) -> Vec3 {
        let offsets = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        let sum: Vec3 =
            offsets.map(|offset| self.0[(pixel.as_ivec2() + offset).dot(IVec2::new(1, 256)) as usize]).sum();
        sum / (2 * reach + 1).pow(2) as f32
    }

    /// How many pixels differ from another picture's by more than `gap`.
    fn unlike(&self, other: &Self, gap: f32) -> usize {
        self.0.iter().zip(&other.0).filter(|(a, b)| !a.abs_diff_eq(**b, gap)).count()
    }
}

impl Stage {
    /// No water and no tone mapping, so that colours can be reckoned with.
    fn plain(mut self) -> Self {
        self.edit(self.ocean).despawn();
        self.edit(self.camera).insert((Tonemapping::None, DebandDither::Disabled));
        self
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn picture(&mut self) -> Picture {
        let image = offscreen::capture(&mut self.app).unwrap();
        let linear = |color: Vec3| Color::srgb(color.x, color.y, color.z).to_linear().to_vec3();
        Picture(crate::stage::colors(&image).into_iter().map(linear).collect())
    }

    /// The pixel that shows a point.
    fn pixel(&self, point: Vec3) -> Vec2 {
        let camera = self.app.world().entity(self.camera);
        camera.get::<Camera>().unwrap().world_to_viewport(camera.get().unwrap(), point).unwrap()
    }

    /// Bevy panics if a camera is off in the first frame in which it has an atmosphere, so one is drawn here.
    fn atmosphere(&mut self, medium: ScatteringMedium) -> Entity {
        let medium = self.app.world_mut().resource_mut::<Assets<ScatteringMedium>>().add(medium);
        let atmosphere = self.spawn(Atmosphere::earth(medium));
        self.frames(1, Duration::ZERO);
        atmosphere
    }

    /// A block that is drawn and is a solid.
    fn wall(&mut self, size: Vec3, center: Vec3) -> Entity {
        let wall = self.block(size, center, Color::srgb(0.6, 0.6, 0.6).into());
        self.edit(wall).insert(Solid::new(Shape::Cuboid { size })).id()
    }

    /// A sealed room whose floor is at 0, with walls 0.2 m thick. It gives the ceiling.
    fn room(&mut self, inside: Vec3) -> Entity {
        let mut last = Entity::PLACEHOLDER;
        for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y, Vec3::Y] {
            let size = Vec3::select(way.cmpeq(Vec3::ZERO), inside + 0.4, Vec3::splat(0.2));
            last = self.wall(size, 0.5 * inside.y * Vec3::Y + way * (0.5 * inside + 0.1));
        }
        last
    }
}

fn even_sky(stage: &mut Stage, color: [u8; 4]) -> Handle<Image> {
    let size = Extent3d { width: 4, height: 4, depth_or_array_layers: 6 };
    let mut image = Image::new_fill(
        size,
        TextureDimension::D2,
        &color,
        TextureFormat::Rgba8Unorm,
        RenderAssetUsages::default(),
    );
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    stage.app.world_mut().resource_mut::<Assets<Image>>().add(image)
}

fn smokeless_bonfire() -> Fire {
    let mut fire = Fire::bonfire();
    fire.flame.smoke = 0.0;
    fire
}

fn blended(color: LinearRgba, alpha_mode: AlphaMode) -> StandardMaterial {
    StandardMaterial { alpha_mode, ..Stage::unlit(color.into()) }
}

/// Glass that neither reflects nor bends.
fn glass(tint: LinearRgba) -> StandardMaterial {
    StandardMaterial {
        specular_transmission: 1.0,
        perceptual_roughness: 0.0,
        reflectance: 0.0,
        ior: 1.0,
        ..Color::from(tint).into()
    }
}

/// The greatest difference of two colours on a display, from 0 to 1.
fn difference(a: Vec3, b: Vec3) -> f32 {
    let [a, b] = [a, b].map(|it| Srgba::from(LinearRgba::from_vec3(it)).to_vec3());
    (a - b).abs().max_element()
}

fn stage() -> Stage {
    let mut stage = Stage::new(default()).plain();
    stage.edit(stage.camera).insert(Hdr);
    stage.app.insert_resource(GlobalAmbientLight { brightness: 200.0, ..default() });
    stage
}

/// Runs with the cameras on, so that particles fly.
fn watch(stage: &mut Stage, seconds: f32) {
    stage.frames((15.0 * seconds) as u32, Duration::from_secs(1) / 15);
}

fn flame_pixels(picture: &Picture) -> impl Iterator<Item = Vec2> {
    let is_flame = |color: &Vec3| color.x > 0.9 && color.z < 0.3 * color.x;
    (0..)
        .zip(&picture.0)
        .filter(move |(_, color)| is_flame(color))
        .map(|(n, _)| Vec2::new((n % 256) as f32, (n / 256) as f32))
}
