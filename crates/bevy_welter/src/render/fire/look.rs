//! How fire looks.

use bevy::prelude::*;

/// How all fires are drawn. The four strengths are 1 by default, and 0 turns one off.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("flame", "heat distortion", "sparks"))]
pub struct FireLook {
    /// The strength of the flames. At 1 their cores are several times white, whatever the exposure, so that they bloom.
    pub brightness: f32,
    /// The strength of the light that fires cast. Like the flames' it does not depend on the camera's exposure.
    pub light: f32,
    /// The strength of the heat haze.
    pub haze: f32,
    /// The strength of the showers of embers.
    pub embers: f32,
    /// How many of the fire lights cast shadows even in the open. Each draws the scene six more times. The default is none.
    /// A light that has a wall or a ceiling in reach casts them in any case.
    pub shadows: usize,
    /// Whether the `StandardMaterial`s of what burns are swapped for darker copies.
    pub charring: bool,
    /// Your own flames, in place of the generated ones.
    pub flipbook: Option<FlameFlipbook>,
}

impl Default for FireLook {
    fn default() -> Self {
        Self {
            brightness: 1.0,
            light: 1.0,
            haze: 1.0,
            embers: 1.0,
            shadows: 0,
            charring: true,
            flipbook: None,
        }
    }
}

/// A looping animation of one upright flame, with its frames in rows from the top left of an image.
///
/// An image with one channel holds temperature, and gets Welter's colours. Any other has its own, with
/// straight alpha.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[non_exhaustive]
#[doc(alias("sprite sheet", "texture atlas"))]
pub struct FlameFlipbook {
    /// Until it has loaded, the generated flames are drawn.
    pub image: Handle<Image>,
    /// The number of columns and rows of frames in the flipbook.
    pub frames: UVec2,
}

impl FlameFlipbook {
    /// A flipbook whose image has this many columns and rows of frames.
    pub const fn new(image: Handle<Image>, columns: u32, rows: u32) -> Self {
        Self { image, frames: UVec2::new(columns, rows) }
    }
}

/// Gives one of a [`FireLook`]'s strengths, or its default if it makes no sense.
pub(super) fn strength(name: &str, value: f32) -> f32 {
    if (0.0..=1.0e3).contains(&value) {
        return value;
    }
    error_once!("Welter takes 1 for `FireLook::{name}`, which is {value} but must be from 0 to 1000");
    1.0
}
