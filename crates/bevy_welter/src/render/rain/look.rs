//! How rain looks.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

/// How the [`Rain`](crate::game::Rain) is drawn. Its haze is not here, since that is how far the rules let one see.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RainLook {
    /// How strongly the streaks and the splashes show, from 0 to 4. It is 1 by default.
    pub drops: f32,
    /// How dark and glossy wet surfaces are, from 0 to 2. It is 1 by default.
    pub wetness: f32,
    /// Cameras that share one of these layers draw the rain.
    pub layers: RenderLayers,
}

impl Default for RainLook {
    fn default() -> Self {
        Self { drops: 1.0, wetness: 1.0, layers: default() }
    }
}

impl RainLook {
    /// The two strengths. One that makes no sense is logged once, and taken for 1.
    pub(super) fn strengths(&self) -> [f32; 2] {
        [("drops", self.drops, 4.0), ("wetness", self.wetness, 2.0)].map(|(name, value, most)| {
            if (0.0..=most).contains(&value) {
                return value;
            }
            error_once!(
                "Welter takes 1 for `RainLook::{name}`, which is {value} but must be from 0 to {most}"
            );
            1.0
        })
    }
}
