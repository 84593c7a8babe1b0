//! What the harbour's rules remember.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use super::Progress;
use super::missiles::Missile;
use super::script::Cue;
use crate::actors::Cast;
use crate::saves::despawn_all;

#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    progress: Progress,
    cue: Cue,
    boat: welter::Boat,
    cast: Cast,
    missiles: Vec<(Missile, Option<WelterId>)>,
}

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let progress = *world.get_resource()?;
        let mut missiles = world.query::<(&Missile, Option<&WelterId>)>();
        let missiles = missiles.iter(world).map(|(&missile, id)| (missile, id.copied())).collect();
        let boat = world.query::<&Boat>().single(world).ok()?.0;
        Some(Self { progress, cue: *world.resource(), boat, cast: Cast::of(world), missiles })
    }

    pub fn restore(&self, world: &mut World) {
        world.insert_resource(self.progress);
        world.insert_resource(self.cue);
        world.query::<&mut Boat>().iter_mut(world).for_each(|mut boat| boat.0 = self.boat);
        self.cast.restore(world);
        despawn_all::<Missile>(world);
        for &(missile, id) in &self.missiles {
            let mut entity = world.spawn_empty();
            id.into_iter().for_each(|id| _ = entity.insert(id));
            missile.equip(&mut entity);
        }
    }
}
