//! The components of a water that is being drawn.

use bevy::camera::visibility::NoAutoAabb;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use welter::{DepthMap, Extent, Id, Tier};

use super::look::WaterLook;
use super::sky_cover::SkyCover;

/// The most cameras that can be in one water at once.
pub const MAX_SUBMERGED: usize = 4;

/// On a water that is being drawn. It is replaced whenever something that the water's material binds is replaced,
/// and that change makes a new material.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
#[require(WaterLook, SubmergedCameras, SkyCover, NoAutoAabb, NotShadowCaster)]
pub struct DrawnWater {
    pub id: Id,
    pub inner: Option<InnerWater>,
    pub tier: Tier,
    /// The mesh that is drawn. The entity's `Mesh3d` is only its [proxy](super::proxy).
    pub mesh: Handle<Mesh>,
    /// The side and the layers of the ripples' texture.
    pub ripple_size: [u32; 2],
    pub map: Option<DepthMap>,
    /// A river's extent, and the bytes of its mesh.
    pub river: Option<(Extent, u64)>,
    /// The speed at which a river's patterns scroll, in m/s.
    pub pace: f32,
}

/// What is known of a drawn water that is in a compartment.
#[derive(Clone, Copy, PartialEq)]
pub struct InnerWater {
    /// The compartment's entity.
    pub entity: Entity,
    pub is_closed: bool,
    pub is_aboard: bool,
}

/// The owner of what is in no volume, which is every water but those in compartments.
pub const OUTER: u32 = 0;

/// The number by which the shaders know an entity's volumes, and the water in them.
pub fn owner_of(compartment: Entity) -> u32 {
    compartment.index_u32() + 1
}

impl DrawnWater {
    pub fn owner(&self) -> u32 {
        self.inner.map_or(OUTER, |inner| owner_of(inner.entity))
    }
}

/// The WGSL struct `SubmergedCamera`, which describes the fields.
#[derive(ShaderType, Clone, Copy, Default, bytemuck::Zeroable)]
pub struct SubmergedCamera {
    pub eye: Vec3,
    pub state: u32,
    pub slope: Vec2,
    pub height: f32,
    pub is_river: u32,
}

impl SubmergedCamera {
    /// The values of `state`, besides 0 for an entry that is not in use.
    pub const IN_THIS_WATER: u32 = 1;
    pub const IN_OTHER_WATER: u32 = 2;
}

/// The cameras that are at or under a water's surface. A camera that is under one water is not shown any other, whose
/// surface may run on beneath the first.
#[derive(Component, Default)]
pub struct SubmergedCameras(pub [SubmergedCamera; MAX_SUBMERGED]);

/// The corners of a world box that a surface stays in. An ocean's reaches past any world's edge.
pub fn bounds(surface: &welter::Surface) -> [Vec3; 2] {
    const ENDLESS: f32 = 1.0e7;
    let corner =
        |side: f32| Vec3::new(side * ENDLESS, surface.level() + side * surface.reach(), side * ENDLESS);
    surface.bounds().unwrap_or([-1.0, 1.0].map(corner))
}
