//! Keeps the solid world in step with components and colliders.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Checksum, Id, Shape, SolidShape, Stops};

use super::fire::CanBurn;
use super::ids::{EntityMap, WantsId, call_roll};
use super::placement::Placements;
use super::recent::Recent;
use super::reconnect::AfterLoad;
use super::sight::IsActor;
use super::tick::{Source, TickSchedule};
use super::{ErrorLog, Shore, Sight, Smoke, WelterId, WelterState, WelterSystems, Wound};
use crate::metering::AddMetered;

/// Makes an entity a solid, or changes the solid that its static or kinematic collider is already.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// # fn level(mut commands: Commands) {
/// commands.spawn((Solid::new(Shape::cuboid(8.0, 3.0, 0.4)), Transform::from_xyz(0.0, 1.5, -5.0)));
/// // On an entity with a collider:
/// commands.spawn(Solid::default().with_stops(Stops::GLASS));
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
pub struct Solid {
    /// In the entity's frame; its scale applies. `None` takes the collider's shape.
    pub shape: Option<Shape>,
    /// What it stops.
    pub stops: Stops,
    /// While this is off it stops nothing, like an open gate. The physics engine is not told.
    pub enabled: bool,
}

impl Solid {
    /// A solid of this shape that stops everything.
    pub fn new(shape: Shape) -> Self {
        Self { shape: Some(shape), ..default() }
    }

    /// Sets [`stops`](Self::stops).
    #[must_use]
    pub fn with_stops(self, stops: Stops) -> Self {
        Self { stops, ..self }
    }
}

impl Default for Solid {
    fn default() -> Self {
        Self { shape: None, stops: Stops::ALL, enabled: true }
    }
}

/// Put on a static or kinematic collider by its physics plugin.
#[derive(Component, Debug)]
pub(crate) struct Obstacle {
    /// With the scale applied.
    pub shape: Shape,
    pub is_kinematic: bool,
}

/// What change detection cannot see, because it is a removal or lies on another entity.
#[derive(Clone, Copy, PartialEq)]
struct Situation {
    id: Id,
    owner: Option<Id>,
    ancestors: usize,
    /// Whether it has a [`Solid`], and an [`Obstacle`].
    has: [bool; 2],
}

#[derive(Component)]
pub(super) struct Built {
    situation: Situation,
    /// The shape and scale that it was built from.
    source: (Shape, Vec3),
    shape: Option<SolidShape>,
}

/// Systems that run only while something needs solids.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SolidsInUse;

/// A level has many solids and few change, so only those that may have are set again. `left` tells
/// when game state has been replaced or edited since, in which case all are.
#[derive(Resource, Default)]
struct Reconciled {
    left: Checksum,
    /// A digest of the ids and entities that there were, in any order.
    members: u64,
    due: EntityMap,
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct SolidEntities(EntityMap);

/// Makes solids from [`Solid`] components, and from static and kinematic colliders. None of its
/// systems run until there is a [`Sight`], a [`Shore`], [`Smoke`], blood or something that can burn.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolidPlugin;

impl Plugin for SolidPlugin {
    fn build(&self, app: &mut App) {
        let in_use = |users: Query<(), Or<(With<Sight>, With<Shore>, With<Smoke>, With<Wound>, CanBurn)>>,
                      state: Res<WelterState>| {
            !users.is_empty() || state.solids().solid_count() > 0 || state.blood().is_moving()
        };
        let schedule = TickSchedule::of(app).0;
        app.init_resource::<Reconciled>()
            .init_resource::<SolidEntities>()
            .add_systems(
                AfterLoad,
                (call_roll::<SolidEntities, Or<(With<Solid>, With<Obstacle>)>>, forget_reconciled),
            )
            .configure_sets(schedule, SolidsInUse.after(WelterSystems::Identify).run_if(in_use))
            .add_metered(
                schedule,
                reconcile_solids.in_set(Source::Solids(WelterSystems::Reconcile)).in_set(SolidsInUse),
            );
    }
}

/// The roster has been filled without asking which solids have shapes.
fn forget_reconciled(mut reconciled: ResMut<Reconciled>) {
    reconciled.members = 0;
}

#[derive(SystemParam)]
struct Lineage<'w, 's> {
    placements: Placements<'w, 's>,
    parents: Query<'w, 's, &'static ChildOf>,
    actors: Query<'w, 's, &'static WelterId, IsActor>,
}

impl Lineage<'_, '_> {
    /// Also says whether the entity or an ancestor has moved.
    fn situation(&self, entity: Entity, id: Id, has: [bool; 2]) -> (Situation, bool) {
        let (ancestors, moved) = self.placements.lineage(entity);
        let mut line = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let owner = line.find_map(|entity| self.actors.get(entity).ok()).map(|id| id.0);
        (Situation { id, owner, ancestors, has }, moved)
    }
}

fn reconcile_solids(
    mut commands: Commands,
    (mut state, mut reconciled, mut all): (ResMut<WelterState>, ResMut<Reconciled>, ResMut<SolidEntities>),
    entities: Query<
        (Entity, &WelterId, Option<Ref<Solid>>, Option<Ref<Obstacle>>, Option<&Built>),
        Or<(With<Solid>, With<Obstacle>)>,
    >,
    lineage: Lineage,
    mut errors: ErrorLog,
) {
    let Reconciled { left, members, due } = &mut *reconciled;
    let shaped = || {
        entities.iter().filter(|(_, _, solid, obstacle, _)| {
            obstacle.is_some() || solid.as_ref().is_some_and(|solid| solid.shape.is_some())
        })
    };
    let digest = |entity: Entity, id: &WelterId| {
        Checksum::of(id.0.to_bits() ^ entity.to_bits().rotate_left(29)).to_bits()
    };
    let (now, count) = shaped()
        .fold((0_u64, 0), |(sum, count), (entity, id, ..)| (sum.wrapping_add(digest(entity, id)), count + 1));
    let (everything, came_or_went) =
        (*left != state.solids().checksum(), std::mem::replace(members, now) != now);
    let some_missing = came_or_went || state.solids().solid_count() < count;
    let changed = shaped().filter(|(entity, id, solid, obstacle, built)| {
        let (situation, moved) = lineage.situation(*entity, id.0, [solid.is_some(), obstacle.is_some()]);
        let edited =
            solid.as_ref().is_some_and(Ref::is_changed) || obstacle.as_ref().is_some_and(Ref::is_changed);
        // One that was refused may fit now.
        let is_missing = some_missing && state.solids().get(id.0).is_err();
        everything || is_missing || moved || edited || built.is_none_or(|built| built.situation != situation)
    });
    due.refill(changed.map(|(entity, id, ..)| (entity, id.0)));

    let solids = state.solids_mut();
    if everything || came_or_went {
        all.refill(shaped().map(|(entity, id, ..)| (entity, id.0)));
        solids.retain(|id| all.entity(id).is_some());
    }
    let mut recent = Recent::new();
    for (entity, id, solid, obstacle, built) in entities.iter_many(due.entities()) {
        let ((situation, _), placement) = (
            lineage.situation(entity, id.0, [solid.is_some(), obstacle.is_some()]),
            lineage.placements.of(entity),
        );
        let own = solid.as_ref().and_then(|solid| solid.shape.as_ref());
        let Some((shape, scale)) =
            own.map(|own| (own, placement.scale)).or(obstacle.as_ref().map(|it| (&it.shape, Vec3::ONE)))
        else {
            continue;
        };
        let kept = built.filter(|built| built.source.1 == scale && built.source.0.is_copy_of(shape));
        let source = (shape.clone(), scale);
        let shape = kept.map_or_else(
            || errors.check(entity, recent.build(&shape.clone().scaled(scale), SolidShape::new)),
            |kept| kept.shape.clone(),
        );
        if kept.is_none_or(|kept| kept.situation != situation) {
            commands.entity(entity).try_insert(Built { situation, source, shape: shape.clone() });
        }
        let Some(shape) = shape else {
            solids.remove(id.0).ok();
            continue;
        };
        let (stops, enabled) = solid.map_or((Stops::ALL, true), |solid| (solid.stops, solid.enabled));
        let stops =
            if obstacle.is_some_and(|it| it.is_kinematic) { stops.without(Stops::WAVES) } else { stops };
        let solid = welter::Solid::new(&shape, placement.pose).with_stops(stops).with_enabled(enabled);
        errors.check(entity, solids.set(id.0, &solid.with_owner(situation.owner)));
    }
    *left = solids.checksum();
}
