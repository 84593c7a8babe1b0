//! What a game says about water, and about what is in it.

use bevy::prelude::*;
use welter::{Region, RiverPoint, SeaState, Shape, WaterDrag};

use crate::game::kernel::{WantsId, forward};

/// A body of water. It lies in the entity's frame, whose position and heading carry it; tilt, scale and mirroring do not.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn brew_storm(mut water: Single<&mut Water>) {
///     water.blend_seconds = 30.0;
///     water.sea = SeaState::STORM;
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[type_path = "bevy_welter::game::water"]
#[doc(alias("Ocean", "Sea", "Lake", "River", "Waves"))]
pub struct Water(pub welter::Water);

impl Water {
    forward! { Water:
        const fn ocean(sea: SeaState);
        fn lake(outline: Region, depth: f32);
        fn river(path: impl IntoIterator<Item = RiverPoint>);
        fn with_position(self, position: Vec3);
        fn with_sea(self, sea: SeaState);
        fn with_level(self, level: f32);
        fn with_density(self, density: f32);
        fn with_current(self, current: Vec3);
        fn with_blend_seconds(self, blend_seconds: f32);
        fn with_dry(self, regions: impl IntoIterator<Item = Region>);
        fn with_depth_map(self, map: welter::DepthMap);
        fn with_visibility(self, visibility: f32);
        fn with_animate(self, animate: bool);
    }
}

/// Changes how a dynamic body floats. Without it a body displaces its colliders, with the default drag.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::floaters"]
#[doc(alias("Floater", "Floating", "Buoyant"))]
pub struct Buoyancy {
    /// What it displaces in place of its colliders, in its own frame. The entity's scale applies.
    pub shape: Option<Shape>,
    /// How the water resists it.
    pub drag: WaterDrag,
}

impl Buoyancy {
    /// Sets [`shape`](Self::shape).
    #[must_use]
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Sets [`drag`](Self::drag).
    #[must_use]
    pub fn with_drag(self, drag: WaterDrag) -> Self {
        Self { drag, ..self }
    }
}

/// Water leaves this body alone. Add a [`WaterSensor`] if the game still needs to know that it is wet.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_welter::game::floaters"]
pub struct NoBuoyancy;

/// Gives [`InWater`](crate::game::InWater) and its messages to something that water does not push, such as
/// a character. A body that floats has them already, and its sensor is ignored.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::floaters"]
#[doc(alias("Trigger", "Swimming"))]
pub struct WaterSensor {
    /// The sensor's shape, in the entity's frame. The entity's scale applies.
    pub shape: Shape,
    /// Tells a shape that was set to the default's value from one that was never set.
    #[reflect(default)]
    is_default: bool,
}

impl WaterSensor {
    const USUAL_SHAPE: Shape = Shape::capsule(0.3, 1.2);

    /// A sensor of this shape.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, is_default: false }
    }

    /// Whether the sensor takes the shape of its body's colliders, where there are any.
    pub(super) fn fits_body(&self) -> bool {
        self.is_default && self.shape == Self::USUAL_SHAPE
    }
}

impl Default for WaterSensor {
    /// A sensor in the shape of the colliders of the moving body that it is on. With none, it is a capsule 1.8 m tall, centred
    /// on the entity.
    fn default() -> Self {
        Self { shape: Self::USUAL_SHAPE, is_default: true }
    }
}
