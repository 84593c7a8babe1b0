//! Looks up the entity behind a fire in game state, and where this frame draws it.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{FirePlume, FireShape, Id, Pose};

use crate::game::{BuiltFireShape, Fire, FireEntities};
use crate::render::kernel::{Poses, layer_bits};

/// A burning thing or patch, as this frame shows it.
pub struct VisibleFire<'a> {
    /// A fire that came from a server may have no entity, and then it has no pose either.
    pub entity: Option<Entity>,
    pub pose: Option<Pose>,
    /// The shape of a flammable thing. A plain `Fire` has none.
    pub shape: Option<&'a FireShape>,
    /// The first 64 render layers.
    pub layers: u64,
}

impl VisibleFire<'_> {
    /// The middle of a thing's fuel in this frame, which may fall between ticks.
    pub fn center(&self, plume: &FirePlume) -> Vec3 {
        match (self.pose, self.shape) {
            (Some(pose), Some(shape)) => pose.transform_point(shape.center()),
            (Some(pose), None) => pose.position + Vec3::Y * plume.half_size().y,
            (None, _) => plume.center(),
        }
    }
}

#[derive(SystemParam)]
pub struct BurningEntities<'w, 's> {
    by_id: Res<'w, FireEntities>,
    poses: Poses<'w, 's>,
    entities: Query<
        'w,
        's,
        (
            Option<&'static BuiltFireShape>,
            Option<&'static RenderLayers>,
            Option<&'static InheritedVisibility>,
            Has<Fire>,
        ),
    >,
}

impl BurningEntities<'_, '_> {
    /// Gives `None` for a fire whose entity is gone or hidden, as by the fog of war.
    pub fn visible(&self, id: Id) -> Option<VisibleFire<'_>> {
        let Some(entity) = self.by_id.entity(id) else {
            return Some(VisibleFire {
                entity: None,
                pose: None,
                shape: None,
                layers: layer_bits(&default()),
            });
        };
        let (built, layers, visible, is_source) = self.entities.get(entity).ok()?;
        let layers = layer_bits(layers.unwrap_or_default());
        (layers != 0 && visible.is_none_or(|visible| visible.get())).then_some(VisibleFire {
            entity: Some(entity),
            pose: Some(self.poses.of(entity)?),
            shape: built.filter(|_| !is_source).and_then(|built| built.shape.as_ref()),
            layers,
        })
    }
}
