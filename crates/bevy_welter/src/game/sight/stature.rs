//! Works out where an actor's feet and eyes are, and what must be in view for it to be seen.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Actor, Pose};

use super::characters::Character;
use super::components::{Sight, Sightable, Stance, Team};
use super::sensors::{Cloaked, Detector, Radar};
use crate::game::kernel::{Bodies, ColliderBox, PartOfActor, Placements};

/// A child that is under this share of its body's height is a model that stands at the feet, and not an eye.
const FEET_SHARE: f32 = 0.1;

/// On an entity with a [`Sight`] whose eye is not where the component alone says: the eye's height over the entity.
#[derive(Component, Clone, Copy, PartialEq)]
pub(crate) struct EyeOffset(pub f32);

#[derive(QueryData)]
pub(super) struct ActorData {
    pub entity: Entity,
    character: Option<&'static Character>,
    part: Option<&'static PartOfActor>,
}

impl ActorDataItem<'_, '_> {
    /// Whether game state knows this entity as an actor. A character's other entities are read through the one that it does.
    pub fn is_known(&self) -> bool {
        self.part.is_none_or(|part| part.is_extra_eyes)
    }
}

/// Reads actors from their entities.
#[derive(SystemParam)]
pub(super) struct ActorReader<'w, 's> {
    components: Query<'w, 's, (Option<&'static Sight>, Option<&'static Team>, Option<&'static Sightable>)>,
    characters: Query<'w, 's, &'static Character>,
    stances: Query<'w, 's, &'static Stance>,
    sensors: Query<
        'w,
        's,
        (Has<Cloaked>, Option<&'static Detector>, Option<&'static Radar>),
        Or<(With<Cloaked>, With<Detector>, With<Radar>)>,
    >,
    bodies: Bodies<'w, 's>,
    placements: Placements<'w, 's>,
}

/// A body's place, and its heights over that.
struct Stature {
    root: Entity,
    pose: Pose,
    feet: f32,
    /// How tall the body is, if it has a collider.
    height: Option<f32>,
    /// The share of that height which its stance leaves it.
    share: f32,
}

impl Stature {
    /// The height of the eyes over the feet, where nothing else says.
    fn usual_eye_height(&self) -> f32 {
        self.height.map_or(welter::Sight::EYE_HEIGHT, |height| Actor::HEAD_SHARE * height)
    }

    /// Gives an actor its height and its size, from those that the game has chosen, if any.
    fn shape(&self, actor: &mut Actor, height: Option<f32>, size: Option<Vec3>) {
        let size = size.or_else(|| {
            // The core takes an actor that is looked at from the default height for a man, whose head is higher.
            let head = height.or(self.height.map(|_| self.usual_eye_height()));
            let is_default = head.unwrap_or(welter::Sight::EYE_HEIGHT) == welter::Sight::EYE_HEIGHT;
            let whole = head.map_or(Actor::SIZE.y, |head| head / Actor::HEAD_SHARE);
            (is_default && (head.is_some() || self.share < 1.0)).then_some(Actor::SIZE.with_y(whole))
        });
        actor.height = self.share * height.unwrap_or(self.usual_eye_height());
        actor.size = size.map(|size| size.with_y(self.share * size.y));
    }
}

impl ActorReader<'_, '_> {
    /// The way from a character's root to one of its entities.
    fn offset(&self, entity: Entity, stature: &Stature) -> (Vec3, Quat) {
        let pose = if entity == stature.root { stature.pose } else { self.placements.of(entity).pose };
        (pose.position - stature.pose.position, pose.rotation)
    }

    fn stature(&self, [root, lead]: [Entity; 2], sightable: Option<(Entity, &Sightable)>) -> Stature {
        let pose = self.placements.of(root).pose;
        let ends = self.bodies.measure(root, |boxes| ColliderBox::feet_and_head(boxes, pose.basis().row(1)));
        let share = self.stances.iter_many([lead, root]).next().map_or(1.0, |stance| stance.share());
        let mut stature =
            Stature { share, root, pose, feet: ends.map_or(0.0, |[feet, _]| feet), height: None };
        if let Some((entity, &Sightable { feet: Some(feet), .. })) = sightable {
            stature.feet = self.offset(entity, &stature).0.y + feet;
        }
        let given = sightable.and_then(|(_, sightable)| sightable.size).map(|size| size.y);
        Stature { height: given.or(ends.map(|[_, head]| head - stature.feet)), ..stature }
    }

    /// Gives an actor its sight, and returns the eye's height over the entity that has the [`Sight`].
    fn place_eye(
        &self,
        actor: &mut Actor,
        (entity, &Sight(mut sight)): (Entity, &Sight),
        stature: &Stature,
    ) -> f32 {
        let (offset, rotation) = self.offset(entity, stature);
        let over_feet = offset.y - stature.feet;
        let is_at_eye =
            offset != Vec3::ZERO && stature.height.is_none_or(|height| over_feet > FEET_SHARE * height);
        sight.eye_height = match sight.chosen_eye_height() {
            Some(height) if is_at_eye => over_feet + height,
            Some(height) => (over_feet + height) * stature.share,
            None if is_at_eye => over_feet,
            None => stature.usual_eye_height() * stature.share,
        };
        (actor.sight, actor.pose.rotation, actor.eye_offset) = (Some(sight), rotation, offset.with_y(0.0));
        sight.eye_height - over_feet
    }

    /// Gives an actor, and the entity of its [`Sight`] with the [`EyeOffset`] that this needs, if it needs one.
    pub fn read(&self, data: &ActorDataItem) -> (Actor, Option<(Entity, Option<EyeOffset>)>) {
        let lead = data.part.map_or(data.entity, |part| part.actor);
        let character = data.character.or_else(|| self.characters.get(data.part?.actor).ok());
        let eyes = data.character.map_or(Some(data.entity), |it| it.eyes);
        let sight = eyes.and_then(|entity| Some((entity, self.components.get(entity).ok()?.0?)));
        let sightable = character.map_or(Some(lead), |it| it.sightable);
        let sightable = sightable.and_then(|entity| Some((entity, self.components.get(entity).ok()?.2?)));

        let stature = self.stature([character.map_or(lead, |it| it.root), lead], sightable);
        let mut actor = Actor::new(stature.pose);
        actor.pose.position.y += stature.feet;
        actor.team = self.components.get(lead).ok().and_then(|(_, team, _)| Some((*team?).into()));
        actor.part_of = data.part.map(|part| part.id);
        if data.part.is_none() {
            actor.is_remembered = sightable.is_some_and(|(_, it)| it.stays_shown);
            let parts = character.into_iter().flat_map(|it| &it.parts);
            for (is_cloaked, detector, radar) in self.sensors.iter_many(parts.chain([&lead])) {
                actor.is_cloaked |= is_cloaked;
                actor.detector_range = detector.map_or(actor.detector_range, |it| it.range);
                actor.radar_range = radar.map_or(actor.radar_range, |it| it.range);
            }
        }
        let eye = sight.map(|sight| {
            let offset = self.place_eye(&mut actor, sight, &stature);
            (sight.0, (offset != sight.1.eye_height).then_some(EyeOffset(offset)))
        });
        let over_feet = |entity, height: f32| self.offset(entity, &stature).0.y - stature.feet + height;
        let chosen = sightable.map(|(entity, it)| it.chosen_height().map(|height| over_feet(entity, height)));
        let of_eye = sight.and_then(|(entity, it)| Some(over_feet(entity, it.chosen_eye_height()?)));
        stature.shape(&mut actor, chosen.unwrap_or(of_eye), sightable.and_then(|(_, it)| it.size));
        (actor, eye)
    }
}
