//! Listeners, and the noises that they hear.

use bevy::prelude::*;
use welter::{HearingEvent, Id, Noise, Subsystem};

use super::kernel::{
    Actors, AddToTick, EntityMap, ErrorLog, Group, IdOwners, Parked, Placements, Registry, TickOrder,
    WantsId, WelterId, WelterState, WelterSystems, forward, owns,
};

/// The actors have been set by then, so a listener's ears can go at its head.
const ORDER: TickOrder = TickOrder { rank: 710, name: "sound" };

/// Lets an entity hear noises, for each of which it gets a [`Heard`].
///
/// On an actor, the ears are at its head. On anything else they are at the entity's position, and serve the actor above it, if any.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias("Ears", "Listener"))]
pub struct Hearing(pub welter::Hearing);

impl Hearing {
    forward! { Hearing:
        const fn with_threshold(self, threshold: f32);
        const fn with_range(self, range: f32);
    }
}

/// A listener has heard a noise.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
#[doc(alias("NoiseHeard", "Stimulus"))]
pub struct Heard {
    /// The entity with the [`Hearing`].
    pub listener: Entity,
    /// The entity that made the noise, if one did.
    pub source: Option<Entity>,
    /// The noise, how loud it was, and where it came from.
    #[deref]
    pub event: HearingEvent,
}

/// The entity of each listener.
#[derive(Resource, Default, Deref, DerefMut)]
struct Listeners(EntityMap);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SoundInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Hearing>().rolled_back().in_group(Group::NeedsSolids);
}

/// Keeps the listeners in step with [`Hearing`], and sends [`Heard`].
#[derive(Clone, Copy, Debug, Default)]
pub struct HearingPlugin;

impl Plugin for HearingPlugin {
    fn build(&self, app: &mut App) {
        let in_use = |listeners: Query<(), With<Hearing>>, state: Res<WelterState>| {
            !listeners.is_empty() || state.sounds().listener_count() > 0
        };
        let reconcile = (find_listeners, reconcile_listeners.run_if(owns(Subsystem::Sound))).chain();
        app.init_resource::<Listeners>()
            .add_message::<Heard>()
            .run_only_if(SoundInUse, in_use)
            .add_to_tick(ORDER, WelterSystems::Reconcile, reconcile.in_set(SoundInUse))
            .add_to_tick(ORDER, WelterSystems::Publish, send_heard.in_set(SoundInUse));
    }
}

fn find_listeners(
    mut by_id: ResMut<Listeners>,
    listeners: Query<(Entity, &WelterId), (With<Hearing>, Without<Parked>)>,
    actors: Actors,
    mut list: Local<Vec<(Id, Id, Entity)>>,
) {
    by_id.refill(actors.representatives(listeners.iter(), &mut list));
}

fn reconcile_listeners(
    (mut state, by_id): (ResMut<WelterState>, Res<Listeners>),
    listeners: Query<&Hearing>,
    (actors, placements, mut errors): (Actors, Placements, ErrorLog),
) {
    state.sounds_mut().retain(|id| by_id.entity(id).is_some());
    for (entity, id, hearing) in
        by_id.iter().filter_map(|(entity, id)| Some((entity, id, listeners.get(entity).ok()?)))
    {
        let head = actors.actor_of(entity).and_then(|actor| Some(state.perception().get(actor).ok()?.head()));
        let ears = head.unwrap_or_else(|| placements.of(entity).pose.position);
        errors.check(entity, state.sounds_mut().set_listener(id, hearing, ears));
    }
}

fn send_heard(
    (state, by_id, owners): (Res<WelterState>, Res<Listeners>, Res<IdOwners>),
    mut heard: MessageWriter<Heard>,
) {
    for &event in state.sounds().events() {
        let source = event.noise.source.and_then(|id| owners.entity(id));
        heard.write_batch(by_id.entity(event.listener).map(|listener| Heard { listener, source, event }));
    }
}

/// Makes a noise at an entity, whose source is the actor that the entity is a part of.
pub(super) fn make_noise_at(
    In((entity, loudness)): In<(Entity, f32)>,
    state: Option<ResMut<WelterState>>,
    ids: Query<Option<&WelterId>>,
    (actors, placements, mut errors): (Actors, Placements, ErrorLog),
) {
    let (Some(mut state), Ok(own)) = (state, ids.get(entity)) else { return };
    let mut noise = Noise::new(placements.of(entity).pose.position, loudness);
    noise.source = actors.owner_of(entity).or(own.map(|id| id.0));
    errors.check(entity, state.sounds_mut().make(&noise));
}
