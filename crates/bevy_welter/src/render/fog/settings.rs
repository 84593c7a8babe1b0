//! What a game asks of the fog of war.

use bevy::prelude::*;
use welter::{Fan, FogStyle};

use crate::render::kernel::FogFans;
use crate::render::setup::remove_derived;

/// Shows a 3D camera the world as a viewer's team knows it: under fog, and without the actors that
/// the team does not see.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(FogFans)]
#[component(on_remove = remove_derived::<FogFans>)]
#[non_exhaustive]
#[type_path = "bevy_welter::render::fog"]
#[doc(alias("field of view", "FOV", "vision", "shroud"))]
pub struct FogOfWar {
    /// An entity with [`Sight`](crate::game::Sight). If it is despawned, its team's view goes on.
    #[entities]
    pub viewer: Entity,
    /// How the fog looks.
    pub style: FogStyle,
    /// Rays in each viewer's fan: 96 to 256. The default is 192, or 128 on Android and iOS.
    pub rays: usize,
    /// Whether the team's [`TeamGrid`](crate::game::TeamGrid) is drawn, if it has one.
    pub shows_grid: bool,
}

impl FogOfWar {
    /// The most viewers that get a fan. Others clear the fog cell by cell: through the team's grid, or else through one that the camera keeps.
    pub const MAX_VIEWERS: usize = 16;

    /// The restrained fog of this viewer's team.
    pub const fn of(viewer: Entity) -> Self {
        let mobile = cfg!(any(target_os = "android", target_os = "ios"));
        let rays = if mobile { Fan::MOBILE_RAYS } else { Fan::DESKTOP_RAYS };
        Self { viewer, style: FogStyle::RESTRAINED, rays, shows_grid: true }
    }

    /// Sets [`style`](Self::style).
    #[must_use]
    pub const fn with_style(self, style: FogStyle) -> Self {
        Self { style, ..self }
    }

    /// Sets [`rays`](Self::rays).
    #[must_use]
    pub const fn with_rays(self, rays: usize) -> Self {
        Self { rays, ..self }
    }
}

/// The one switch for drawing fog. Unseen actors stay hidden while it is off, so a menu gives nothing away.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_welter::render::fog"]
pub struct FogEnabled(pub bool);

impl Default for FogEnabled {
    fn default() -> Self {
        Self(true)
    }
}
