//! Says what the colliders on each collision layer stop.

use bevy::prelude::*;
use welter::Stops;

use super::backend::ColliderInfo;

/// What the colliders on some collision layers stop. Without an entry here a collider stops everything, unless it can collide
/// with nothing, or is on a small moving body.
///
/// A collider on several of these layers stops only what they all do. One that is on every layer, as some engines have it by
/// default, counts as on none of them. A [`Solid`](crate::game::Solid) on the collider can take more away.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// const INVISIBLE_WALLS: u32 = 1 << 3;
/// const WINDOWS: u32 = 1 << 4;
/// # let mut app = App::new();
/// app.insert_resource(LayerStops::default().with(INVISIBLE_WALLS, Stops::NOTHING).with(WINDOWS, Stops::GLASS));
/// ```
#[derive(Resource, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[doc(alias("CollisionLayers", "CollisionGroups", "LayerMask"))]
pub struct LayerStops([Option<Stops>; u32::BITS as usize]);

/// The numbers of the layers whose bits are set.
fn layers_in(mask: u32) -> impl Iterator<Item = usize> {
    (0..u32::BITS - mask.leading_zeros())
        .filter(move |layer| mask >> layer & 1 == 1)
        .map(|layer| layer as usize)
}

impl LayerStops {
    /// Says what the layers in a mask stop. With Avian a layer's mask is its `to_bits()`.
    pub fn set(&mut self, layers: u32, stops: Stops) {
        layers_in(layers).for_each(|layer| self.0[layer] = Some(stops));
    }

    /// The same as [`set`](Self::set), for chaining.
    #[must_use]
    pub fn with(mut self, layers: u32, stops: Stops) -> Self {
        self.set(layers, stops);
        self
    }

    /// What a collider's layers stop, or `None` if none of them has an entry.
    pub(super) fn mapped(&self, collider: &ColliderInfo) -> Option<Stops> {
        let chosen = if collider.memberships == u32::MAX { 0 } else { collider.memberships };
        layers_in(chosen).filter_map(|layer| self.0[layer]).reduce(|a, b| a & b)
    }
}
