//! Bakes waters' depth maps from the solids.

use bevy::prelude::*;
use welter::{Checksum, DepthBaker, DepthMap};

use super::components::Water;
use crate::game::kernel::{ErrorLog, Placements, WelterState};

/// On a [`Water`]: bakes its depth map from the solids around it, so that its waves die down toward the shore.
///
/// It is baked again when the water moves, and otherwise only where a solid comes, goes or changes. Moving
/// colliders are left out; take [`Stops::WAVES`](welter::Stops::WAVES) from any other that is no ground,
/// such as a pier or a door. A map that the water has of its own comes first.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::shore"]
#[doc(alias("Coast", "Bathymetry", "Shallows"))]
pub struct Shore {
    /// The area around the water's position, in metres along its X and Z.
    pub size: Vec2,
    /// The distance between the map's values, in metres.
    pub spacing: f32,
}

impl Shore {
    /// An area with 256 cells along its longer side.
    pub fn new(x: f32, z: f32) -> Self {
        Self { size: Vec2::new(x, z), spacing: x.max(z) / 256.0 }
    }

    /// Sets [`spacing`](Self::spacing).
    #[must_use]
    pub const fn with_spacing(self, spacing: f32) -> Self {
        Self { spacing, ..self }
    }
}

/// The map that was baked for a [`Shore`]. It is only a cache, since it follows from game state and the components alone.
#[derive(Component, Clone)]
pub(super) struct BakedDepthMap {
    /// It is `None` if the [`Shore`] was refused.
    baker: Option<DepthBaker>,
    /// A digest of the water's place and the [`Shore`].
    request: Checksum,
}

impl BakedDepthMap {
    pub fn map(&self) -> Option<&DepthMap> {
        self.baker.as_ref().map(DepthBaker::map)
    }
}

pub(super) fn bake_depth_maps(
    mut commands: Commands,
    state: Res<WelterState>,
    waters: Query<
        (Entity, &Water, Option<&Shore>, Option<&mut BakedDepthMap>),
        Or<(With<Shore>, With<BakedDepthMap>)>,
    >,
    placements: Placements,
    mut errors: ErrorLog,
) {
    for (entity, water, shore, baked) in waters {
        let Some(shore) = shore.filter(|_| water.depth_map.is_none()) else {
            if baked.is_some() {
                commands.entity(entity).try_remove::<BakedDepthMap>();
            }
            continue;
        };
        let water = water.carried(placements.of(entity).pose);
        let request = Checksum::of(((water.position, water.direction), (shore.size, shore.spacing)));
        match baked {
            Some(mut old) if old.request == request => {
                old.baker.iter_mut().for_each(|baker| _ = baker.update(state.solids()));
            }
            _ => {
                let baker = DepthBaker::new(state.solids(), &water, shore.size, shore.spacing);
                commands
                    .entity(entity)
                    .try_insert(BakedDepthMap { baker: errors.check(entity, baker), request });
            }
        }
    }
}
