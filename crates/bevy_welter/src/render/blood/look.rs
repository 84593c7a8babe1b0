//! How blood looks.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

/// How blood is drawn. None of it changes game state.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_welter::render::blood"]
#[doc(alias("gore", "decal", "splatter"))]
#[non_exhaustive]
pub struct BloodLook {
    /// While this is off, no blood is drawn, and nothing is held on the GPU for it.
    pub enabled: bool,
    /// The colour of fresh blood.
    pub wet: Color,
    /// The colour of dry blood.
    pub dry: Color,
    /// How far a drawn surface may lie from its solid's and still take its marks, in metres. The default is 0.02.
    /// Whatever lies flatter than this on a mark is stained too.
    pub depth: f32,
    /// Cameras that share one of these layers draw the blood.
    pub layers: RenderLayers,
}

impl Default for BloodLook {
    fn default() -> Self {
        Self {
            enabled: true,
            wet: Color::linear_rgb(0.115, 0.0015, 0.002),
            dry: Color::linear_rgb(0.05, 0.016, 0.009),
            depth: 0.02,
            layers: default(),
        }
    }
}

/// The numbers of a [`BloodLook`] that are safe to give a shader. The colours are linear.
pub(super) struct CheckedLook {
    pub wet: Vec3,
    pub dry: Vec3,
    pub depth: f32,
}

impl BloodLook {
    /// Gives the defaults, and logs an error, if any number makes no sense.
    pub(super) fn checked(&self) -> CheckedLook {
        let [wet, dry] = [self.wet, self.dry].map(|color| color.to_linear().to_vec3());
        if wet.is_finite() && dry.is_finite() && (1.0e-3..=1.0).contains(&self.depth) {
            // A surface sends back no more light than it gets, and a huge number would overflow the picture.
            let [wet, dry] = [wet, dry].map(|color| color.clamp(Vec3::ZERO, Vec3::ONE));
            return CheckedLook { wet, dry, depth: self.depth };
        }
        error_once!(
            "Welter takes the default `BloodLook`: colours must be finite, and `depth` from 0.001 to 1"
        );
        Self::default().checked()
    }
}
