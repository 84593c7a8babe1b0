//! What a fogged camera's team perceives. The fog's plugin fills it in, and the effects keep to it.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use welter::{Fan, FogGrid, FogStyle, Id, Scan, Sight, Teams};

use super::fog_cells::FogCells;
use crate::game::Team;

/// A scan's edge fades in from this share of its radius.
pub const SCAN_CLEAR_SHARE: f32 = 0.9;
/// A surface is looked at this many metres in front of it.
const CLEARANCE: f32 = 0.05;

/// The set in `PostUpdate` that fills in [`FogFans`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Perceive;

/// The cameras that must not show something, as a bit for each [slot](FogFans::slot). On a light, it lights none of their pictures.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HiddenFrom(pub u8);

impl HiddenFrom {
    pub const NONE: Self = Self(0);
    /// The slot of the cameras that have no fog. They show what any fogged camera does.
    pub const UNFOGGED: usize = 7;

    pub fn has(self, slot: usize) -> bool {
        self.0 >> slot & 1 == 1
    }

    /// Whether no camera shows it.
    pub fn is_all(self) -> bool {
        self.has(Self::UNFOGGED)
    }
}

/// How a camera treats an entity of an actor that its team does not see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unseen {
    /// It is still as the team last saw it, so its meshes are drawn.
    Remembered,
    Hidden,
}

/// On a fogged camera: its viewers' fans in this frame. The camera's own viewer always has one, and
/// then its nearest allies.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(opaque, Clone, Debug, Default)]
#[type_path = "bevy_welter::render::fog::fans"]
#[doc(alias("visibility polygon", "line of sight"))]
pub struct FogFans {
    pub(in crate::render) fans: Vec<(Entity, Fan)>,
    /// The viewer's team, which is remembered after the viewer is despawned, and that team's allies.
    pub(in crate::render) team: Option<Team>,
    pub(in crate::render) allies: Teams,
    /// The viewer's actor.
    pub(in crate::render) own: Option<Id>,
    /// The allied viewers that got no fan, in order. The grid clears the fog for them.
    pub(in crate::render) others: Vec<Id>,
    /// Their grid, if the team has none of its own.
    pub(in crate::render) own_grid: Option<Box<FogGrid>>,
    pub(in crate::render) cells: Option<FogCells>,
    /// Whether what the grid has not explored is under thicker fog.
    pub(in crate::render) shows_explored: bool,
    /// The allies' scans.
    pub(in crate::render) scans: Vec<Scan>,
    /// The centre and the radius of a clear spot around each unit that the team sees outside its fans, such as one that is on fire.
    pub(in crate::render) spots: Vec<Vec4>,
    /// The style that the fog is drawn in, or `None` while it is not drawn.
    pub(in crate::render) style: Option<FogStyle>,
    pub(in crate::render) unseen: EntityHashMap<Unseen>,
    /// The camera's bit in a [`HiddenFrom`]. Past the seventh, cameras share one, and show only what all of them may.
    pub(in crate::render) slot: Option<usize>,
}

impl FogFans {
    /// Each viewer and its fan.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, &Fan)> {
        self.fans.iter().map(|(viewer, fan)| (*viewer, fan))
    }

    /// Whether the team perceives a point: it is in a viewer's range and sight, or under a scan. Show your own effects by it.
    pub fn perceives(&self, point: Vec3) -> bool {
        self.iter().any(|(_, fan)| fan.shows(point)) || self.is_lit_otherwise(point)
    }

    /// Whether the team perceives some of a ball of smoke or flame. Smoke hides neither.
    pub(in crate::render) fn perceives_ball(&self, center: Vec3, radius: f32) -> bool {
        let nearest = |fan: &Fan| center + (fan.eye() - center).clamp_length_max(radius);
        self.iter().any(|(_, fan)| fan.shows_through_smoke(nearest(fan))) || self.is_lit_otherwise(center)
    }

    /// Whether the team perceives a surface. As for the fog, that holds for a floor if someone who stood on it would be seen.
    pub(in crate::render) fn perceives_surface(&self, point: Vec3, normal: Vec3) -> bool {
        let is_stood_on = || {
            self.iter().any(|(_, fan)| FogStyle::HEIGHTS.iter().any(|&up| fan.shows(point + Vec3::Y * up)))
        };
        self.perceives(point + normal * CLEARANCE) || (normal.y > 0.5 && is_stood_on())
    }

    /// The centre and the radius of each circle in which the fog is clear at every height. Those that matter most come first.
    pub(in crate::render) fn clearings(&self) -> impl Iterator<Item = Vec4> {
        self.scans.iter().rev().map(|scan| scan.center.extend(scan.radius)).chain(self.spots.iter().copied())
    }

    fn is_lit_otherwise(&self, point: Vec3) -> bool {
        self.scans.iter().any(|scan| scan.covers(point)) || self.exploration(point)[1]
    }

    /// Whether a point counts as explored, and whether a viewer that has no fan sees it.
    fn exploration(&self, point: Vec3) -> [bool; 2] {
        let [is_explored, is_visible] = self.cells.as_ref().map_or([true, false], |cells| cells.at(point));
        [is_explored || !self.shows_explored, is_visible && !self.others.is_empty()]
    }

    pub(in crate::render) fn hides(&self, entity: Entity) -> bool {
        self.unseen.get(&entity) == Some(&Unseen::Hidden)
    }

    /// The fog's opacity at a point of the ground.
    pub(super) fn opacity(&self, point: Vec3) -> f32 {
        self.opacity_by(point, |style, fan| style.opacity(fan, point))
    }

    /// The fog's opacity at a point in the air. That is clear over clear ground, however high it is.
    pub(super) fn air_opacity(&self, point: Vec3) -> f32 {
        self.opacity_by(point, |style, fan| {
            match style.opacity(fan, point.with_y(fan.eye().y - Sight::EYE_HEIGHT)) {
                0.0 => 0.0,
                level => level.min(style.opacity(fan, point - Vec3::Y * Sight::EYE_HEIGHT)),
            }
        })
    }

    fn opacity_by(&self, point: Vec3, of_fan: impl Fn(&FogStyle, &Fan) -> f32) -> f32 {
        let (Some(style), [is_explored, false]) = (self.style, self.exploration(point)) else { return 0.0 };
        let mut whole = style;
        whole.opacity = 1.0;
        let edge = |circle: Vec4| {
            f32::inverse_lerp(SCAN_CLEAR_SHARE, 1.0, point.xz().distance(circle.xz()) / circle.w)
        };
        let scanned = self.clearings().map(edge).fold(1.0, f32::min).max(0.0);
        let least =
            self.iter().fold(
                scanned,
                |least, (_, fan)| if least > 0.0 { least.min(of_fan(&whole, fan)) } else { least },
            );
        least * if is_explored { style.opacity } else { style.unexplored_opacity }
    }
}
