//! Wounds, and the blood that they leave.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Stain};

use super::forward::forward;
use super::ids::{EntityMap, WantsId};
use super::placement::Placements;
use super::sight::IsActor;
use super::solids::{Obstacle, SolidEntities};
use super::tick::{Source, TickSchedule};
use super::{ErrorLog, Parked, Solid, WelterCommands, WelterId, WelterState, WelterSystems};
use crate::metering::AddMetered;

/// The numbers that all blood goes by.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct BloodSettings(pub welter::BloodSettings);

/// Bleeds from its first tick, at a point and in a direction of the entity's frame. That may be a bone's. Its blood
/// passes through the actor that it is a part of, or its own solid. Welter removes it once it has clotted; until
/// then a new one only moves it, so use [`wound`](super::WelterEntityCommands::wound) for a second hit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
pub struct Wound(pub welter::Wound);

impl Wound {
    forward! { Wound:
        const fn cut(point: Vec3, direction: Vec3);
        const fn shot(point: Vec3, direction: Vec3);
        const fn severance(point: Vec3, direction: Vec3);
        const fn with_area(self, area: f32);
        const fn with_severity(self, severity: f32);
    }
}

/// On a child that [`wound`](super::WelterEntityCommands::wound) made, which is despawned once its [`Wound`] has clotted
/// or been refused, or the body is disabled.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct WoundCarrier;

/// A droplet landed, or blood that ran came to rest.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
pub struct Stained {
    /// The solid's, or `None` for the ground plane.
    pub entity: Option<Entity>,
    /// Where, and in what shape.
    #[deref]
    pub stain: Stain,
}

/// The settings may have changed since the last tick.
pub(super) fn pass_on_settings(world: &mut World) {
    if let Some(&settings) = world.get_resource::<BloodSettings>() {
        world.resource_mut::<WelterState>().blood_mut().set_settings(&settings).ok();
    }
}

pub(super) fn attach_wound(
    In((body, wound)): In<(Entity, Wound)>,
    mut commands: Commands,
    placements: Placements,
) {
    let placement = placements.of(body);
    let mut inside = wound.carried(placement.pose.inverse());
    // A bone that is scaled to nothing has all its points in one place.
    inside.point =
        Vec3::select(placement.scale.cmpeq(Vec3::ZERO), Vec3::ZERO, inside.point / placement.scale);
    inside.direction = placement.mirror(inside.direction);
    if let Ok(mut body) = commands.get_entity(body) {
        body.with_child((Wound(inside), WoundCarrier));
    }
}

pub(super) fn spatter_from(In((body, wound)): In<(Entity, Wound)>, mut commands: Commands, bodies: Bodies) {
    commands.spatter(Wound(wound.with_body(wound.body.or(bodies.of(body)))));
}

#[derive(SystemParam)]
pub(super) struct Bodies<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    carriers: Query<'w, 's, &'static ChildOf, With<WoundCarrier>>,
    disabled: Query<'w, 's, (), With<Disabled>>,
    actors: Query<'w, 's, &'static WelterId, IsActor>,
    solids: Query<'w, 's, &'static WelterId, Or<(With<Solid>, With<Obstacle>)>>,
}

impl Bodies<'_, '_> {
    /// The actor that a wounded entity is a part of, or else its own solid. An ancestor's may be the deck under it.
    fn of(&self, entity: Entity) -> Option<Id> {
        let entity = self.carriers.get(entity).map_or(entity, ChildOf::parent);
        let mut line = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        line.find_map(|it| self.actors.get(it).ok()).or(self.solids.get(entity).ok()).map(|id| id.0)
    }
}

/// Keeps blood in step with [`Wound`]s and [`BloodSettings`]. While nothing bleeds, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct BloodPlugin;

impl Plugin for BloodPlugin {
    fn build(&self, app: &mut App) {
        let bleeds = |wounds: Query<(), With<Wound>>,
                      state: Res<WelterState>,
                      settings: Res<BloodSettings>| {
            !wounds.is_empty() || state.blood().wound_count() > 0 || *state.blood().settings() != settings.0
        };
        let has_news =
            |state: Res<WelterState>| state.blood().wound_count() + state.blood().stains().len() > 0;
        let schedule = TickSchedule::of(app).0;
        app.init_resource::<BloodSettings>()
            .init_resource::<SolidEntities>()
            .add_message::<Stained>()
            .add_metered(
                schedule,
                (
                    reconcile_wounds.run_if(bleeds).in_set(Source::Blood(WelterSystems::Reconcile)),
                    publish.run_if(has_news).in_set(Source::Blood(WelterSystems::Publish)),
                ),
            );
    }
}

fn reconcile_wounds(
    mut commands: Commands,
    (mut state, settings): (ResMut<WelterState>, Res<BloodSettings>),
    (wounds, bodies): (Query<(Entity, &WelterId, &Wound), Without<Parked>>, Bodies),
    (placements, mut errors): (Placements, ErrorLog),
    mut roster: Local<EntityMap>,
) {
    let blood = state.blood_mut();
    if let Err(error) = blood.set_settings(&settings) {
        error_once!("Welter keeps the old `BloodSettings`: {error}");
    }
    roster.refill(wounds.iter().map(|(entity, id, _)| (entity, id.0)));
    blood.retain_active(|id| roster.entity(id).is_some());
    for (entity, id, wound) in wounds.iter_many(roster.entities()) {
        let (placement, mut wound) =
            (placements.of(entity), wound.with_body(wound.body.or(bodies.of(entity))));
        wound.point *= placement.scale;
        wound.direction = placement.mirror(wound.direction);
        errors.check(entity, blood.set_wound(id.0, &wound.carried(placement.pose)));
        // The game knows nothing of a carrier, so it would never clear one away.
        if let Ok(body) = bodies.carriers.get(entity)
            && (blood.flow(id.0).is_err() || bodies.disabled.contains(body.parent()))
        {
            blood.remove(id.0).ok();
            commands.entity(entity).try_despawn();
        }
    }
}

fn publish(
    mut commands: Commands,
    (mut state, solids): (ResMut<WelterState>, Res<SolidEntities>),
    wounds: Query<(Entity, &WelterId, Has<WoundCarrier>), (With<Wound>, Without<Parked>)>,
    mut stained: MessageWriter<Stained>,
) {
    let entity_of = |solid: Option<Id>| solids.entity(solid?);
    stained.write_batch(
        state.blood().stains().iter().map(|&stain| Stained { entity: entity_of(stain.solid), stain }),
    );
    for (entity, id, is_carrier) in &wounds {
        if state.blood().flow(id.0) == Ok(0.0) {
            state.blood_mut().remove(id.0).ok();
            let mut entity = commands.entity(entity);
            if is_carrier { entity.try_despawn() } else { _ = entity.try_remove::<Wound>() }
        }
    }
}
