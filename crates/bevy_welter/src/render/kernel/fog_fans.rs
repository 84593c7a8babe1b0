//! What a camera's fog of war hides. The fog's plugin fills it in, and effects that are drawn over the fog dim
//! themselves by it.

use bevy::prelude::*;
use welter::{Fan, FogStyle};

use crate::game::Team;

/// On a fogged camera: its viewers' fans in this frame. The camera's own viewer always has one, and
/// then its nearest allies.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(opaque, Clone, Debug, Default)]
#[type_path = "bevy_welter::render::fog::fans"]
#[doc(alias("visibility polygon", "line of sight"))]
pub struct FogFans {
    pub(in crate::render) fans: Vec<(Entity, Fan)>,
    /// The viewer's team, which is remembered after the viewer is despawned.
    pub(in crate::render) team: Option<Team>,
    /// Whether some allied viewers got no fan.
    pub(in crate::render) is_crowded: bool,
    /// The style that the fog is drawn in, or `None` while it is not drawn.
    pub(in crate::render) style: Option<FogStyle>,
}

impl FogFans {
    /// Each viewer and its fan.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, &Fan)> {
        self.fans.iter().map(|(viewer, fan)| (*viewer, fan))
    }

    /// The fog's opacity at a point.
    pub(super) fn opacity(&self, point: Vec3) -> f32 {
        self.style.map_or(0.0, |style| style.team_opacity(self.fans.iter().map(|(_, fan)| fan), point))
    }
}
