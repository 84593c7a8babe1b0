//! A fair-weather sky, as the backdrop and as the light that the water reflects.

use bevy::prelude::*;
use bevy::render::render_resource::{TextureViewDescriptor, TextureViewDimension};

use super::texture::{noise, paint};

/// What a texel of 1 stands for, in cd/m².
pub const BRIGHTNESS: f32 = 1000.0;

const ZENITH: Vec3 = Vec3::new(0.07, 0.2, 0.52);
const HORIZON: Vec3 = Vec3::new(0.56, 0.76, 0.95);
const SEA: Vec3 = Vec3::new(0.04, 0.13, 0.2);

/// The direction to the sun.
pub fn sun() -> Vec3 {
    Vec3::new(-0.8, 0.65, 0.05).normalize()
}

pub fn haze() -> Color {
    LinearRgba::from_vec3(1.3 * HORIZON * Vec3::new(0.8, 0.92, 1.0)).into()
}

pub fn radiance() -> Image {
    cube(512, |direction| {
        if direction.y < 0.0 {
            return SEA.lerp(HORIZON, (6.0 * direction.y).exp());
        }
        let toward_sun = direction.dot(sun()).max(0.0);
        let glow = Vec3::new(1.0, 0.9, 0.7) * (0.25 * toward_sun.powi(8) + 1.5 * toward_sun.powi(200));
        let clear = ZENITH.lerp(HORIZON, (-6.5 * direction.y).exp()) + glow;

        // Clouds lie on a dome, and are darker where more cloud stands between them and the sun.
        let spot = 1.7 * direction.xz() / (direction.y + 0.16);
        let density = noise(spot, 1024, 5);
        let cover = ((density - 0.55) / 0.2).clamp(0.0, 1.0) * (14.0 * direction.y).min(1.0);
        if cover == 0.0 {
            return clear;
        }
        let lit = (0.6 + 5.0 * (density - noise(spot + 0.12 * sun().xz(), 1024, 5))).clamp(0.0, 1.0);
        clear.lerp(Vec3::new(0.6, 0.68, 0.8).lerp(Vec3::splat(1.3), lit), cover * cover * (3.0 - 2.0 * cover))
    })
}

/// The light that falls on a surface facing each way.
pub fn irradiance() -> Image {
    cube(16, |normal| SEA.lerp(ZENITH.lerp(Vec3::splat(1.0), 0.45), 0.55 + 0.45 * normal.y))
}

fn cube(side: u32, color: impl Fn(Vec3) -> Vec3) -> Image {
    let mut image = paint(side, 6, |face, place| {
        let Vec2 { x: u, y: v } = 2.0 * place - 1.0;
        let faces = [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]];
        // Cube maps are left-handed, and Bevy flips Z to sample them.
        color((Vec3::from(faces[face as usize]) * Vec3::new(1.0, 1.0, -1.0)).normalize())
    });
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    image
}
