//! A fair-weather sky, as the backdrop and as the light that the water reflects.

use bevy::prelude::*;
use bevy::render::render_resource::{TextureViewDescriptor, TextureViewDimension};

use super::texture::paint;
use crate::args::TimeOfDay;
use crate::noise::{noise, smoothstep};

/// What a texel of 1 stands for, in cd/m².
pub const BRIGHTNESS: f32 = 1000.0;

/// The sky at one time of day. Its colours are linear.
#[derive(Resource, Clone, Copy)]
pub struct Sky {
    /// The direction to the sun, its colour, and its illuminance in lux.
    pub sun: Vec3,
    pub sunlight: Vec3,
    pub illuminance: f32,
    zenith: Vec3,
    /// The horizon's colours away from the sun, and toward it.
    horizon: [Vec3; 2],
    /// The clouds' colours in shade, and in the sun.
    clouds: [Vec3; 2],
}

impl Sky {
    pub fn at(hour: TimeOfDay) -> Self {
        match hour {
            TimeOfDay::Noon => Self {
                sun: Vec3::new(-0.8, 0.85, 0.2).normalize(),
                sunlight: Vec3::new(1.0, 0.9, 0.74),
                illuminance: 3400.0,
                zenith: Vec3::new(0.07, 0.2, 0.52),
                horizon: [Vec3::new(0.56, 0.76, 0.95); 2],
                clouds: [Vec3::new(0.6, 0.68, 0.8), Vec3::splat(1.3)],
            },
            TimeOfDay::Sunset => Self {
                sun: Vec3::new(-1.0, 0.11, -0.12).normalize(),
                sunlight: Vec3::new(1.0, 0.42, 0.14),
                illuminance: 2200.0,
                zenith: Vec3::new(0.035, 0.065, 0.17),
                horizon: [Vec3::new(0.26, 0.2, 0.27), Vec3::new(1.15, 0.4, 0.11)],
                clouds: [Vec3::new(0.13, 0.1, 0.17), Vec3::new(0.85, 0.36, 0.2)],
            },
            TimeOfDay::Dusk => Self {
                sun: Vec3::new(-0.9, 0.24, 0.3).normalize(),
                sunlight: Vec3::new(1.0, 0.45, 0.2),
                illuminance: 1000.0,
                zenith: Vec3::new(0.07, 0.13, 0.3),
                horizon: [Vec3::new(0.27, 0.24, 0.33), Vec3::new(0.95, 0.4, 0.15)],
                clouds: [Vec3::new(0.12, 0.11, 0.18), Vec3::new(0.55, 0.34, 0.3)],
            },
            TimeOfDay::Night => Self {
                sun: Vec3::new(0.5, 0.6, -0.5).normalize(),
                sunlight: Vec3::new(0.1, 0.14, 0.24),
                illuminance: 1500.0,
                zenith: Vec3::new(0.012, 0.024, 0.06),
                horizon: [Vec3::new(0.03, 0.048, 0.09); 2],
                clouds: [Vec3::new(0.006, 0.009, 0.016), Vec3::new(0.06, 0.08, 0.12)],
            },
        }
    }

    fn horizon(&self, direction: Vec3) -> Vec3 {
        self.horizon[0].lerp(self.horizon[1], (0.5 + 0.5 * direction.dot(self.sun)).powi(3))
    }

    fn sea(&self) -> Vec3 {
        0.2 * self.zenith + 0.06 * self.horizon[0]
    }

    pub fn haze(&self) -> Color {
        LinearRgba::from_vec3(1.3 * self.horizon(self.sun.cross(Vec3::Y)) * Vec3::new(0.8, 0.92, 1.0)).into()
    }

    /// The moon's light is bluer than it is red.
    pub fn is_night(&self) -> bool {
        self.sunlight.z > self.sunlight.x
    }

    /// Stands in for the diffuse environment map on a camera that has none.
    pub fn ambient_light(&self) -> AmbientLight {
        AmbientLight {
            color: LinearRgba::from_vec3(0.6 * self.light_from_above(Vec3::Y)).into(),
            brightness: BRIGHTNESS,
            ..default()
        }
    }

    fn light_from_above(&self, normal: Vec3) -> Vec3 {
        0.55 * self.zenith + 0.2 * self.horizon(normal) + 0.2 * self.clouds[1]
    }

    pub fn backdrop(&self) -> Image {
        self.radiance(512, 12.0)
    }

    /// Paints the specular environment map. It is small, so that its plain mips are about as blurred as roughness would make them.
    /// It leaves out the sun's disc, whose glint comes from the directional light.
    pub fn reflection(&self) -> Image {
        self.radiance(64, 0.0)
    }

    fn radiance(&self, side: u32, disc: f32) -> Image {
        cube(side, |direction| {
            if direction.y < 0.0 {
                return self.sea().lerp(self.horizon(direction), (6.0 * direction.y).exp());
            }
            let toward_sun = direction.dot(self.sun).max(0.0);
            let glow = 0.25 * toward_sun.powi(8)
                + 1.5 * toward_sun.powi(200)
                + disc * smoothstep(0.999_8, 0.999_92, toward_sun);
            let clear =
                self.zenith.lerp(self.horizon(direction), (-6.0 * direction.y).exp()) + self.sunlight * glow;

            // Clouds lie on a dome, and are darker where more cloud stands between them and the sun.
            let spot = 1.7 * direction.xz() / (direction.y + 0.16);
            let density = noise(spot, 1024, 5);
            let cover = smoothstep(0.55, 0.75, density) * smoothstep(0.0, 0.1, direction.y);
            if cover == 0.0 {
                return clear;
            }
            let lit = (0.6 + 5.0 * (density - noise(spot + 0.12 * self.sun.xz(), 1024, 5))).clamp(0.0, 1.0);
            clear.lerp(self.clouds[0].lerp(self.clouds[1], lit), cover)
        })
    }

    /// Paints the diffuse environment map: the light that falls on a surface facing each way.
    pub fn irradiance(&self) -> Image {
        cube(16, |normal| self.sea().lerp(self.light_from_above(normal), 0.55 + 0.45 * normal.y))
    }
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
