//! How the battle stands, and what a save holds of it.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::units::{self, Kind, Unit};
use crate::actors::{GUARDS, PLAYERS};
use crate::saves::{Slot, despawn_all};

/// How the battle stands, as far as the player can tell.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Battle {
    /// The team that has won, if one has. The player's is 0.
    pub winner: Option<u8>,
    /// How many enemies the player sees.
    pub visible_enemies: usize,
    /// How many more are on the radar.
    pub blips: usize,
    /// How many buildings the player remembers and does not see.
    pub remembered: usize,
    /// The first tick at which the player may scan again.
    pub next_scan: u64,
}

pub(super) fn judge(mut battle: ResMut<Battle>, welter: Welter, units: Query<(&Team, &Unit)>) {
    let has_keep = |side: Team| units.iter().any(|(&team, unit)| team == side && unit.kind == Kind::Keep);
    *battle = Battle {
        winner: [(PLAYERS, GUARDS), (GUARDS, PLAYERS)]
            .into_iter()
            .find(|sides| !has_keep(sides.1))
            .map(|sides| sides.0.0),
        visible_enemies: welter.visible_enemies(PLAYERS).count(),
        blips: welter.blips(PLAYERS).count(),
        remembered: welter.memories(PLAYERS).count(),
        ..*battle
    };
}

#[derive(Serialize, Deserialize)]
struct SavedUnit {
    slot: Slot,
    team: u8,
    pose: Pose,
    unit: Unit,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    battle: Battle,
    units: Vec<SavedUnit>,
}

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let (battle, mut units) =
            (*world.get_resource()?, world.query::<(&Slot, &Team, &Transform, &Unit)>());
        let saved = |(&slot, team, at, &unit): (&Slot, &Team, &Transform, &Unit)| SavedUnit {
            slot,
            team: team.0,
            pose: Pose::new(at.translation, at.rotation),
            unit,
        };
        Some(Self { battle, units: units.iter(world).map(saved).collect() })
    }

    pub fn restore(&self, world: &mut World) {
        world.insert_resource(self.battle);
        despawn_all::<Unit>(world);
        for &SavedUnit { slot, team, pose, unit } in &self.units {
            let placed = Transform::from_translation(pose.position).with_rotation(pose.rotation);
            units::spawn(&mut world.commands(), (slot, Team(team)), unit, placed);
        }
        world.flush();
    }
}
