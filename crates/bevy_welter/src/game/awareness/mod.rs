//! What viewers come to suspect.

use bevy::prelude::*;
use welter::{AlertEvent, Id, Subsystem};

use super::kernel::{
    Actors, AddToTick, AfterLoad, EntityMap, ErrorLog, Group, IdOwners, Parked, ParkedEntities, Registry,
    TickOrder, WantsId, WelterId, WelterState, WelterSystems, forward, owns, write_component,
};

const ORDER: TickOrder = TickOrder { rank: 720, name: "awareness" };

/// Lets an actor grow suspicious of what it sees with its [`Sight`](crate::game::Sight), hears with its
/// [`Hearing`](crate::game::Hearing), and smells. It gets a [`Suspicion`], and an [`AlertnessChanged`] at each threshold.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(WantsId)]
#[doc(alias("DetectionMeter", "Vigilance", "AIPerception"))]
pub struct Awareness(pub welter::Awareness);

impl Awareness {
    forward! { Awareness:
        const fn with_fill_seconds(self, fill_seconds: f32);
        const fn with_drain_seconds(self, drain_seconds: f32);
        const fn with_scent_gain(self, scent_gain: f32);
    }
}

/// On an entity with [`Awareness`] while it suspects anything: the strongest of its suspicions.
/// [`Welter::suspicions`](crate::game::Welter::suspicions) gives them all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspicion {
    /// The enemy that is suspected. It is `None` for blood, for a noise that no actor made, and once the enemy is despawned.
    #[entities]
    pub target: Option<Entity>,
    /// How sure the viewer is, why, and where to search.
    #[deref]
    pub state: welter::Suspicion,
}

impl Suspicion {
    pub(crate) fn new(&state: &welter::Suspicion, owners: &IdOwners) -> Self {
        Self { target: state.target.and_then(|id| owners.entity(id)), state }
    }
}

/// A viewer's alertness to one target has risen or fallen.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
#[doc(alias("Alarm", "Alerted"))]
pub struct AlertnessChanged {
    /// The entity with the [`Awareness`].
    pub viewer: Entity,
    /// See [`Suspicion::target`].
    pub target: Option<Entity>,
    /// The alertness until now, and the suspicion.
    #[deref]
    pub event: AlertEvent,
}

/// The entity with the [`Awareness`] of each actor that is not parked.
#[derive(Resource, Default, Deref, DerefMut)]
struct Viewers(EntityMap);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct AwarenessInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.component::<Awareness>().rolled_back();
    registry.component::<Suspicion>().in_group(Group::Published).removed_if::<Without<Awareness>>();
}

/// Keeps game state in step with [`Awareness`], writes [`Suspicion`] and sends [`AlertnessChanged`].
#[derive(Clone, Copy, Debug, Default)]
pub struct AwarenessPlugin;

impl Plugin for AwarenessPlugin {
    fn build(&self, app: &mut App) {
        let in_use = |viewers: Query<(), With<Awareness>>, state: Res<WelterState>| {
            !viewers.is_empty() || state.suspicions().viewer_count() > 0
        };
        let reconcile = (find_viewers, reconcile_viewers.run_if(owns(Subsystem::Awareness))).chain();
        app.init_resource::<Viewers>()
            .add_message::<AlertnessChanged>()
            .add_systems(AfterLoad, (find_viewers, write_suspicions).chain())
            .run_only_if(AwarenessInUse, in_use)
            .add_to_tick(ORDER, WelterSystems::Reconcile, reconcile.in_set(AwarenessInUse))
            .add_to_tick(
                ORDER,
                WelterSystems::Publish,
                (write_suspicions, send_changes).chain().in_set(AwarenessInUse),
            );
    }
}

fn find_viewers(
    mut by_id: ResMut<Viewers>,
    viewers: Query<(Entity, &WelterId), (With<Awareness>, Without<Parked>)>,
    actors: Actors,
    mut list: Local<Vec<(Id, Id, Entity)>>,
) {
    by_id.refill(actors.representatives(viewers.iter(), &mut list));
}

fn reconcile_viewers(
    (mut state, by_id, parked): (ResMut<WelterState>, Res<Viewers>, Res<ParkedEntities>),
    viewers: Query<&Awareness>,
    mut errors: ErrorLog,
) {
    state.suspicions_mut().retain(|id| by_id.entity(id).is_some() || parked.contains_key(&id));
    for (entity, id, awareness) in
        by_id.iter().filter_map(|(entity, id)| Some((entity, id, viewers.get(entity).ok()?)))
    {
        if state.perception().get(id).is_err() {
            errors.log(
                entity,
                "awareness",
                &"its `Awareness` needs an actor of its own: give it a `Sight` or a `Team`",
            );
        }
        errors.check(entity, state.suspicions_mut().set(id, awareness));
    }
}

fn write_suspicions(
    mut commands: Commands,
    (state, by_id, owners): (Res<WelterState>, Res<Viewers>, Res<IdOwners>),
    mut written: Query<Option<&mut Suspicion>>,
) {
    for (entity, id) in by_id.iter() {
        let new = state.suspicions().strongest(id).map(|strongest| Suspicion::new(strongest, &owners));
        written.get_mut(entity).into_iter().for_each(|old| write_component(&mut commands, entity, old, new));
    }
}

fn send_changes(
    (state, by_id, owners): (Res<WelterState>, Res<Viewers>, Res<IdOwners>),
    mut changes: MessageWriter<AlertnessChanged>,
) {
    for &event in state.suspicions().events() {
        let target = Suspicion::new(&event.suspicion, &owners).target;
        changes.write_batch(by_id.entity(event.viewer).map(|viewer| AlertnessChanged {
            viewer,
            target,
            event,
        }));
    }
}
