//! What characters suffer from heat, smoke and water.

use bevy::prelude::*;
use welter::{ExposureEvent, Id, Subsystem};

use super::kernel::{
    Actors, AddToTick, AfterLoad, Bodies, ColliderBox, EntityMap, ErrorLog, Group, Placements, Registry,
    TickOrder, WantsId, WelterId, WelterState, WelterSystems, owns, write_component,
};

/// The actors have been set by then, so a character's feet and head are known.
const ORDER: TickOrder = TickOrder { rank: 740, name: "exposure" };
/// The mouth of a character that has no shape is this many metres over its position.
const USUAL_HEAD_HEIGHT: f32 = 1.6;
/// That of a collider is at this share of its height.
const HEAD_SHARE: f32 = 0.9;

/// Measures what a character suffers, in an [`ElementExposure`] and with [`ExposureChanged`].
///
/// Its feet and its head are those of the actor that it is a part of, or else of its collider. With neither, it stands on the
/// entity's position, and has its head at 1.6 m.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
#[doc(alias("Health", "Breath", "Drowning", "Damage"))]
pub struct ElementSensor {
    /// How far its head is over its feet, in metres, if that is not to follow from its shape. Lower it for one who crawls.
    pub head_height: Option<f32>,
}

impl ElementSensor {
    /// Sets [`head_height`](Self::head_height).
    #[must_use]
    pub const fn with_head_height(self, head_height: f32) -> Self {
        Self { head_height: Some(head_height) }
    }
}

/// What an entity with an [`ElementSensor`] has suffered, as of the last tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ElementExposure(welter::Exposure);

/// A character has begun or ceased to be hot, to choke, to be soaked or to be under water.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
pub struct ExposureChanged {
    /// The entity with the [`ElementSensor`].
    pub entity: Entity,
    /// What began or ended.
    #[deref]
    pub event: ExposureEvent,
}

/// The entity of each character.
#[derive(Resource, Default, Deref, DerefMut)]
struct Characters(EntityMap);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ExposureInUse;

pub(super) fn register(registry: &mut Registry) {
    registry.component::<ElementSensor>().rolled_back().in_group(Group::NeedsSolids).in_group(Group::Bearer);
    registry.component::<ElementExposure>().in_group(Group::Published).removed_if::<Without<ElementSensor>>();
}

/// Keeps game state in step with [`ElementSensor`], writes [`ElementExposure`] and sends [`ExposureChanged`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ExposurePlugin;

impl Plugin for ExposurePlugin {
    fn build(&self, app: &mut App) {
        let in_use = |sensors: Query<(), With<ElementSensor>>, state: Res<WelterState>| {
            !sensors.is_empty() || state.exposures().character_count() > 0
        };
        let reconcile = (find_characters, reconcile_characters.run_if(owns(Subsystem::Exposure))).chain();
        let publish = (write_exposures, send_changes).chain();
        app.init_resource::<Characters>()
            .add_message::<ExposureChanged>()
            .add_systems(AfterLoad, (find_characters, write_exposures).chain())
            .run_only_if(ExposureInUse, in_use)
            .add_to_tick(ORDER, WelterSystems::Reconcile, reconcile.in_set(ExposureInUse))
            .add_to_tick(ORDER, WelterSystems::Publish, publish.in_set(ExposureInUse));
    }
}

fn find_characters(
    mut by_id: ResMut<Characters>,
    sensors: Query<(Entity, &WelterId), With<ElementSensor>>,
    actors: Actors,
    mut list: Local<Vec<(Id, Id, Entity)>>,
) {
    by_id.refill(actors.representatives(sensors.iter(), &mut list));
}

/// The feet and the head of an entity that is no actor.
fn stature(entity: Entity, bodies: &Bodies, placements: &Placements) -> [Vec3; 2] {
    let measured = bodies.of(entity).and_then(|body| {
        let pose = placements.of(body).pose;
        let span = |boxes: &[ColliderBox]| {
            let up = pose.basis().mul_transpose_vec3(Vec3::Y);
            (body == entity || ColliderBox::is_character(boxes))
                .then(|| ColliderBox::feet_and_head(boxes, up))
        };
        let [feet, top] = bodies.measure(body, span)??;
        Some([feet, feet + HEAD_SHARE * (top - feet)].map(|height| pose.position + Vec3::Y * height))
    });
    measured.unwrap_or_else(|| {
        [0.0, USUAL_HEAD_HEIGHT].map(|height| placements.of(entity).pose.position + Vec3::Y * height)
    })
}

fn reconcile_characters(
    (mut state, by_id): (ResMut<WelterState>, Res<Characters>),
    sensors: Query<&ElementSensor>,
    (bodies, placements, mut errors): (Bodies, Placements, ErrorLog),
) {
    state.exposures_mut().retain(|id| by_id.entity(id).is_some());
    for (entity, id) in by_id.iter() {
        let actor = state.perception().get(id).map(|actor| [actor.pose.position, actor.head()]);
        let [feet, head] = actor.unwrap_or_else(|_| stature(entity, &bodies, &placements));
        let chosen = sensors.get(entity).ok().and_then(|sensor| sensor.head_height);
        let head = chosen.map_or(head, |height| feet + Vec3::Y * height);
        errors.check(entity, state.exposures_mut().set(id, feet, head));
    }
}

fn write_exposures(
    mut commands: Commands,
    (state, by_id): (Res<WelterState>, Res<Characters>),
    mut written: Query<&mut ElementExposure>,
) {
    for (entity, id) in by_id.iter() {
        let new = state.exposures().get(id).ok().map(|&exposure| ElementExposure(exposure));
        write_component(&mut commands, entity, written.get_mut(entity).ok(), new);
    }
}

fn send_changes(
    (state, by_id): (Res<WelterState>, Res<Characters>),
    mut sent: MessageWriter<ExposureChanged>,
) {
    let events = state.exposures().events().iter();
    sent.write_batch(
        events.filter_map(|&event| Some(ExposureChanged { entity: by_id.entity(event.id)?, event })),
    );
}
