//! Tells the game who is seen.

use bevy::prelude::*;
use welter::{SightChange, SightEvent, Teams};

use super::characters::Character;
use super::components::{IsActor, Team};
use super::reconcile::ActorEntities;
use crate::game::kernel::{
    Parked, ParkedEntities, PartOfActor, WelterId, WelterState, viewer_id, write_component,
};

/// On every actor, and on the body that a child acts for: which teams see it. Filter health bars, sounds and replication by it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Visibility")]
pub struct SeenBy {
    /// The teams that see it in this tick. Its own team and their allies always do.
    pub now: Teams,
    /// The teams that have seen it in any tick so far.
    pub ever: Teams,
}

impl SeenBy {
    /// Whether a team sees it in this tick.
    pub fn contains(&self, team: Team) -> bool {
        self.now.contains(team.into())
    }
}

/// On a viewer while it is locked on a target. It goes in the tick in which sight is lost.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "LockOn")]
pub struct LockedTarget {
    /// The target.
    #[entities]
    pub target: Entity,
}

macro_rules! sight_message {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        #[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
        #[non_exhaustive]
        pub struct $name {
            /// The team whose sight changed.
            pub team: Team,
            /// The actor that it sees, or no longer sees.
            pub target: Entity,
            /// The tick and the position.
            #[deref]
            pub event: SightEvent,
        }
    };
}

sight_message! {
    /// A team has come to see an actor that is not its ally.
    #[doc(alias("Spotted", "Detected"))]
    GainedSight
}

sight_message! {
    /// A team no longer sees an actor. One that is despawned sends none.
    LostSight
}

/// Updates [`SeenBy`] and [`LockedTarget`]. A parked actor's are updated only when it is revealed or gains a part, after a rewind, or
/// with `ALL`.
pub(super) fn write_components<const ALL: bool>(
    mut commands: Commands,
    (state, by_id, parked): (Res<WelterState>, Res<ActorEntities>, Res<ParkedEntities>),
    actors: Query<(Entity, &WelterId, Option<&Character>)>,
    mut written: Query<(Option<&mut SeenBy>, Option<&mut LockedTarget>, Option<&PartOfActor>, &WelterId)>,
    (active, resting): (
        Query<Entity, (Or<(IsActor, With<SeenBy>)>, Without<PartOfActor>, Without<Parked>)>,
        Query<Entity, (IsActor, Without<PartOfActor>, With<Parked>)>,
    ),
    new_parts: Query<&PartOfActor, Or<(Changed<PartOfActor>, Without<SeenBy>)>>,
    mut last: Local<welter::Tick>,
) {
    let perception = state.perception();
    let revealed = perception.events().iter().filter_map(|event| parked.entity(event.target));
    let joined = new_parts.iter().map(|part| part.actor);
    let rewound =
        (std::mem::replace(&mut *last, state.tick()) + 1 != state.tick() || ALL).then(|| resting.iter());
    let due = active.iter().chain(revealed).chain(joined).chain(rewound.into_iter().flatten());
    for (lead, &WelterId(id), character) in actors.iter_many(due) {
        for &entity in std::iter::once(&lead).chain(character.iter().flat_map(|it| &it.parts)) {
            let Ok((seen_by, locked, part, own)) = written.get_mut(entity) else { continue };
            let whole = perception.get(own.0).map_or(id, |actor| actor.part_of.unwrap_or(own.0));
            let teams = perception.seen_by(whole).ok().zip(perception.ever_seen_by(whole).ok());
            write_component(&mut commands, entity, seen_by, teams.map(|(now, ever)| SeenBy { now, ever }));
            let target = perception.locked(viewer_id(own, part)).ok().flatten();
            let target = target.and_then(|target| by_id.find(target, &parked));
            write_component(&mut commands, entity, locked, target.map(|target| LockedTarget { target }));
        }
    }
}

pub(super) fn send_changes(
    (state, by_id, parked): (Res<WelterState>, Res<ActorEntities>, Res<ParkedEntities>),
    mut gained: MessageWriter<GainedSight>,
    mut lost: MessageWriter<LostSight>,
) {
    for &event in state.perception().events() {
        let (team, Some(target)) = (Team(event.team.0), by_id.find(event.target, &parked)) else { continue };
        match event.change {
            SightChange::Gained => _ = gained.write(GainedSight { team, target, event }),
            SightChange::Lost => _ = lost.write(LostSight { team, target, event }),
        }
    }
}
