//! Looks up the entity behind a fire in game state, and where this frame draws it.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{FirePlume, FireShape, Id, Pose};

use crate::game::{BuiltFireShape, Fire, FireEntities};
use crate::render::kernel::{Fogs, HiddenFrom, Origin, Poses, layer_bits};

/// A burning thing or patch, as this frame shows it.
pub struct VisibleFire<'a> {
    /// A fire that came from a server may have no entity, and then it has no pose either.
    pub entity: Option<Entity>,
    pub pose: Option<Pose>,
    /// The shape of a flammable thing. A plain `Fire` has none.
    pub shape: Option<&'a FireShape>,
    /// The first 64 render layers.
    pub layers: u64,
    /// Whether it is a plain `Fire`, which burns for as long as the game leaves it.
    is_source: bool,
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
    pub fogs: Fogs<'w, 's>,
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
                is_source: false,
            });
        };
        let (built, layers, visible, is_source) = self.entities.get(entity).ok()?;
        let layers = layer_bits(layers.unwrap_or_default());
        (layers != 0 && visible.is_none_or(|visible| visible.get())).then_some(VisibleFire {
            entity: Some(entity),
            pose: Some(self.poses.of(entity)?),
            shape: built.filter(|_| !is_source).and_then(|built| built.shape.as_ref()),
            layers,
            is_source,
        })
    }

    /// Gives the cameras that must not show one of a fire's flames.
    pub fn hidden_from(&self, fire: &VisibleFire, plume: &FirePlume) -> HiddenFrom {
        let ball =
            (plume.center() + 0.5 * plume.rise, plume.cell.map_or(plume.half_size().length(), |_| 0.0));
        self.fogs.hide_entity(fire.entity, fire.is_source, ball)
    }

    /// Whether every camera shows what a patch has burnt.
    pub fn is_scenery(&self, id: Id) -> bool {
        self.by_id.entity(id).is_some_and(|entity| self.fogs.origin(entity, false) == Origin::Scenery)
    }
}
