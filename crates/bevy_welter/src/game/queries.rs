//! Questions that a game's rules ask.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Environment, Surface, SurfaceSample};

use super::WelterState;

/// Reads this tick's game state from any system, with no latency.
///
/// Each answer is `None` where there is no water, and for a point that is not finite.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn ride(welter: Welter, mut gulls: Query<&mut Transform>) {
///     for mut gull in &mut gulls {
///         if let Some(height) = welter.water_height(gull.translation) {
///             gull.translation.y = height;
///         }
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct Welter<'w> {
    state: Res<'w, WelterState>,
}

impl Welter<'_> {
    /// The world Y of the water's surface over or under a point, in metres.
    pub fn water_height(&self, point: Vec3) -> Option<f32> {
        self.water_surface(point)?.height(point.xz()).ok()
    }

    /// The height, normal and velocity of the surface over or under a point.
    pub fn water_sample(&self, point: Vec3) -> Option<SurfaceSample> {
        self.water_surface(point)?.sample(point.xz()).ok()
    }

    /// The surface over or under a point, for batches of queries and for the flow at depth.
    pub fn water_surface(&self, point: Vec3) -> Option<&Surface> {
        self.state.waters().at(point).ok().flatten().map(|(_, surface)| surface)
    }

    /// All game state: the tick, the checksum and the rest.
    pub fn environment(&self) -> &Environment {
        &self.state
    }
}
