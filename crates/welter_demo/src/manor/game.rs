//! How the heist stands, and what a save holds of it.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::guards::Guard;
use super::house::{GOBLET, WAY_OUT};
use super::thief::{Intent, Thief};
use crate::actors::heading;
use crate::saves::Slot;

/// The thief takes the goblet, leaves and is seized within this many metres.
const REACH: f32 = 1.4;

/// How a heist ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The thief left with the goblet.
    Won,
    /// A guard seized the thief.
    Lost,
}

/// How the heist stands.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Heist {
    /// How it ended, if it has.
    pub outcome: Option<Outcome>,
    /// Whether the thief has the goblet.
    pub has_goblet: bool,
    /// The highest alertness of any guard.
    pub alertness: Alertness,
    /// The highest that has been so far.
    pub worst_alertness: Alertness,
    /// The step that an off-screen run's script is at, and the ticks that it has spent on that.
    pub script: (usize, u32),
}

pub(super) fn judge(
    mut heist: ResMut<Heist>,
    thief: Single<&Transform, With<Thief>>,
    guards: Query<(&Transform, &Suspicion)>,
) {
    let is_near = |place: Vec3| place.distance(thief.translation) < REACH;
    heist.has_goblet |= is_near(GOBLET);
    heist.alertness = guards.iter().map(|(_, suspicion)| suspicion.alertness).max().unwrap_or_default();
    heist.worst_alertness = heist.worst_alertness.max(heist.alertness);
    if guards
        .iter()
        .any(|(at, suspicion)| suspicion.alertness == Alertness::Alerted && is_near(at.translation))
    {
        heist.outcome = Some(Outcome::Lost);
    } else if heist.has_goblet && is_near(WAY_OUT) {
        heist.outcome = Some(Outcome::Won);
    }
}

#[derive(Serialize, Deserialize)]
struct SavedEntity {
    slot: Slot,
    pose: Pose,
    thief: Option<Thief>,
    guard: Option<Guard>,
    lamp: Option<welter::Lamp>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    heist: Heist,
    entities: Vec<SavedEntity>,
}

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let heist = *world.get_resource()?;
        let mut entities = world.query::<(EntityRef, &Slot, &Transform)>();
        let entities = entities.iter(world).map(|(entity, &slot, at)| SavedEntity {
            slot,
            pose: Pose::new(at.translation, at.rotation),
            thief: entity.get().copied(),
            guard: entity.get().copied(),
            lamp: entity.get::<Lamp>().map(|lamp| lamp.0),
        });
        Some(Self { heist, entities: entities.collect() })
    }

    pub fn restore(&self, world: &mut World) {
        world.insert_resource(self.heist);
        for SavedEntity { slot, pose, thief, guard, lamp } in &self.entities {
            let Some((entity, _)) = world.query::<(Entity, &Slot)>().iter(world).find(|it| it.1 == slot)
            else {
                continue;
            };
            let (mut entity, placed) = (
                world.entity_mut(entity),
                Transform::from_translation(pose.position).with_rotation(pose.rotation),
            );
            entity.insert(placed);
            guard.iter().for_each(|&guard| _ = entity.insert(guard));
            lamp.iter().for_each(|&lamp| _ = entity.insert(Lamp(lamp)));
            if let Some(thief) = *thief {
                entity.insert(thief);
                world.insert_resource(Intent { gaze: heading(&placed).extend(0.0).xzy(), ..default() });
            }
        }
    }
}
