//! Fires as wholes, ranked by how much they matter to the view. Lights, haze and embers go by these.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{FirePlume, FireShape, Id, Pose};

use crate::game::{BuiltFireShape, FireEntities, WelterState};
use crate::render::cover::Glows;
use crate::render::gpu::four;
use crate::render::poses::Poses;
use crate::render::watcher::Watchers;

/// Burning ground is gathered into squares of this side, in metres.
const BLOCK: f32 = 5.0;
/// A fire that is out of view counts this much, for the light that it throws into it.
const UNSEEN: f32 = 0.1;

/// A burning thing, or the burning cells in one square of a patch.
#[derive(Clone, Copy)]
pub(super) struct Hearth {
    pub key: (Id, [u32; 2]),
    /// The middle of the top of its fuel.
    pub position: Vec3,
    /// Of its fuel, and of its flames at their fiercest, in metres.
    pub radius: f32,
    pub height: f32,
    pub rise: Vec3,
    /// The area of flame that it shows, in m². A campfire's is about 0.7.
    pub power: f32,
    /// Its first 64 render layers.
    pub layers: u64,
    pub rank: f32,
}

/// The one that matters most is first.
#[derive(Resource, Default, Deref)]
pub(super) struct Hearths(Vec<Hearth>);

pub(super) fn layer_bits(layers: &RenderLayers) -> u64 {
    layers.bits().first().copied().unwrap_or_default()
}

/// Something that burns, as this frame shows it.
pub(super) struct Shown<'a> {
    /// A server's fire may have none.
    pub entity: Option<Entity>,
    pub pose: Option<Pose>,
    pub kindling: Option<&'a BuiltFireShape>,
    pub layers: u64,
}

#[derive(SystemParam)]
pub(super) struct Burners<'w, 's> {
    roster: Res<'w, FireEntities>,
    poses: Poses<'w, 's>,
    entities: Query<
        'w,
        's,
        (
            Option<&'static BuiltFireShape>,
            Option<&'static RenderLayers>,
            Option<&'static InheritedVisibility>,
            Has<crate::game::Fire>,
        ),
    >,
}

impl Burners<'_, '_> {
    /// `None` for one that is gone or hidden, as by the fog of war.
    pub fn shown(&self, id: Id) -> Option<Shown<'_>> {
        let Some(entity) = self.roster.entity(id) else {
            return Some(Shown { entity: None, pose: None, kindling: None, layers: layer_bits(&default()) });
        };
        let (kindling, layers, visible, is_source) = self.entities.get(entity).ok()?;
        let (layers, kindling) = (layer_bits(layers.unwrap_or_default()), kindling.filter(|_| !is_source));
        (layers != 0 && visible.is_none_or(|visible| visible.get())).then_some(Shown {
            entity: Some(entity),
            pose: Some(self.poses.of(entity)?),
            kindling,
            layers,
        })
    }
}

impl Shown<'_> {
    /// The middle of a thing's fuel in this frame, which may fall between ticks.
    pub fn center(&self, plume: &FirePlume) -> Vec3 {
        match (self.pose, self.shape()) {
            (Some(pose), Some(shape)) => pose.transform_point(shape.center()),
            (Some(pose), None) => pose.position + Vec3::Y * plume.half_size().y,
            (None, _) => plume.center(),
        }
    }

    pub fn shape(&self) -> Option<&FireShape> {
        self.kindling?.shape.as_ref()
    }
}

pub(super) fn find_hearths(
    (mut hearths, mut glows, mut used): (ResMut<Hearths>, ResMut<Glows>, ResMut<crate::render::BudgetUse>),
    (state, burners, watchers): (Res<WelterState>, Burners, Watchers),
) {
    let hearths = &mut hearths.0;
    hearths.clear();
    let hearth = |plume: &FirePlume, block: [u32; 2], center: Vec3, layers: u64| {
        let (half, height) = (plume.half_size(), plume.flame.height);
        let radius = half.x.max(half.z);
        let power = 2.0 * radius * height * plume.intensity * if plume.cell.is_some() { radius } else { 1.0 };
        Hearth {
            key: (plume.id, block),
            position: center + Vec3::Y * half.y,
            radius,
            height,
            rise: plume.rise,
            power,
            layers,
            rank: 0.0,
        }
    };
    for (id, patch) in state.fires().patches().filter(|&(id, _)| !state.zone().is_parked(id)) {
        let (Some(shown), cells) = (burners.shown(id), BLOCK / patch.fuel().cell_size) else { continue };
        let block = |plume: &FirePlume| (patch.grid_place(plume.center()) / cells).as_uvec2().to_array();
        hearths
            .extend(patch.plumes().map(|plume| hearth(&plume, block(&plume), plume.center(), shown.layers)));
    }
    hearths.sort_unstable_by_key(|hearth| hearth.key);
    hearths.dedup_by(|cell, block| {
        if cell.key == block.key {
            block.power += cell.power;
            block.position = block.position.lerp(cell.position, cell.power / block.power.max(1.0e-6));
            block.radius = (0.5 * block.power.sqrt()).clamp(cell.radius, cell.radius.max(0.4 * BLOCK));
        }
        cell.key == block.key
    });
    for plume in state.fires().thing_plumes() {
        hearths.extend(
            burners.shown(plume.id).map(|shown| hearth(&plume, [0; 2], shown.center(&plume), shown.layers)),
        );
    }

    for watcher in watchers.likely() {
        for hearth in hearths.iter_mut().filter(|hearth| hearth.layers & layer_bits(watcher.layers()) != 0) {
            let seen =
                if watcher.sees(hearth.position, hearth.height + 2.0 * hearth.radius) { 1.0 } else { UNSEEN };
            used.shows_effects |= seen == 1.0 && watcher.draws();
            hearth.rank =
                hearth.rank.max(seen * hearth.power / (4.0 + watcher.remoteness(hearth.position).powi(2)));
        }
    }
    hearths.retain(|hearth| hearth.rank > 0.0);
    hearths.sort_unstable_by(|a, b| b.rank.total_cmp(&a.rank).then(a.key.cmp(&b.key)));
    let glow = |hearth: &Hearth| four(hearth.position + 0.4 * hearth.rise, 1.1 * hearth.power.sqrt());
    glows.0 = std::array::from_fn(|index| hearths.get(index).map_or([0.0; 4], glow));
}
