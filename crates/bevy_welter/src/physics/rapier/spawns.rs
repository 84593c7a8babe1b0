//! Remembers how new bodies set out, where Rapier steps them before a tick has seen them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use welter::Pose;

use super::bodies::{BodyKey, BodyLink, Contexts};

/// The pose and the velocity of each dynamic body that has been made since the last tick.
#[derive(Resource, Default, Deref)]
pub(super) struct Spawns(BTreeMap<BodyKey, (Pose, Vec3)>);

pub(super) fn note_spawns(
    mut spawns: ResMut<Spawns>,
    contexts: Contexts,
    spawned: Query<BodyLink, Added<RapierRigidBodyHandle>>,
) {
    let bodies = spawned.iter().filter_map(|link| contexts.find(&link)).filter(|(_, body)| body.is_dynamic());
    spawns
        .0
        .extend(bodies.map(|(key, it)| (key, (Pose::new(it.translation(), *it.rotation()), it.linvel()))));
}

pub(super) fn forget_spawns(mut spawns: ResMut<Spawns>) {
    spawns.0.clear();
}
