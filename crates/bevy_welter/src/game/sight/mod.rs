//! Who sees whom.

mod components;
mod orders;
mod publish;

use bevy::prelude::*;
use welter::Actor;

pub use self::components::{Sight, SightSettings, Sightable, Team, TeamGrid};
#[cfg(feature = "ggrs")]
pub(crate) use self::orders::Orders;
pub(super) use self::orders::{Order, give};
pub use self::publish::{GainedSight, LockedTarget, LostSight, SeenBy};
use super::ids::{EntityMap, call_roll};
use super::placement::Placements;
use super::reconnect::AfterLoad;
use super::tick::{Source, TickSchedule};
use super::zone::ParkedEntities;
use super::{ErrorLog, Parked, WelterId, WelterState, WelterSystems};
use crate::metering::AddMetered;

/// Matches what can be seen.
pub(crate) type IsActor = Or<(With<Sight>, With<Team>, With<Sightable>)>;

#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct ActorEntities(EntityMap);

impl ActorEntities {
    /// A parked actor can still be revealed.
    pub fn find(&self, id: welter::Id, parked: &ParkedEntities) -> Option<Entity> {
        self.entity(id).or_else(|| parked.entity(id))
    }
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SightInUse;

/// Works out each tick who sees whom. While there is no actor and no grid, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct SightPlugin;

impl Plugin for SightPlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Identify, Publish, Reconcile};
        let in_use = |users: Query<(), Or<(IsActor, With<TeamGrid>, With<orders::Orders>)>>,
                      state: Res<WelterState>| {
            let perception = state.perception();
            !users.is_empty()
                || perception.actor_count() > 0
                || teams().any(|team| perception.grid(team).is_some())
        };
        let schedule = TickSchedule::of(app).0;
        app.init_resource::<SightSettings>()
            .init_resource::<ActorEntities>()
            .add_message::<GainedSight>()
            .add_message::<LostSight>()
            .add_systems(
                AfterLoad,
                (call_roll::<ActorEntities, IsActor>, publish::write_components::<true>).chain(),
            )
            .configure_sets(schedule, SightInUse.after(Identify).run_if(in_use))
            .add_metered(
                schedule,
                (
                    (reconcile_settings, reconcile_actors, orders::carry_out)
                        .chain()
                        .in_set(Source::Sight(Reconcile)),
                    (publish::write_components::<false>, publish::send_changes)
                        .chain()
                        .in_set(Source::Sight(Publish)),
                )
                    .in_set(SightInUse),
            );
    }
}

fn teams() -> impl Iterator<Item = welter::Team> {
    (0..welter::Team::COUNT as u8).map(welter::Team)
}

fn reconcile_settings(
    mut state: ResMut<WelterState>,
    settings: Res<SightSettings>,
    grids: Query<(Entity, &WelterId, &TeamGrid)>,
    placements: Placements,
    mut errors: ErrorLog,
) {
    let perception = state.perception_mut();
    *perception.alliances_mut() = settings.alliances;
    if let Err(error) = perception.set_padding(settings.padding) {
        error_once!("Welter keeps the old padding of `SightSettings`: {error}");
    }
    for team in teams().filter(|&team| !grids.iter().any(|(.., grid)| team == grid.team.into())) {
        perception.set_grid(team, None).ok();
    }
    for (entity, id, grid) in &grids {
        if grids.iter().any(|(_, other_id, other)| other.team == grid.team && other_id < id) {
            errors.log(entity, "grid", &"its `team` has a grid already");
            continue;
        }
        let mut settings = grid.settings;
        settings.corner += placements.of(entity).pose.position;
        // After an origin shift the two corners have been rounded differently, and are still the same one.
        if let Some(old) = perception.grid(grid.team.into()).map(|grid| grid.settings().corner)
            && old.abs_diff_eq(settings.corner, 0.1 * settings.cell_size)
        {
            settings.corner = old;
        }
        errors.check(entity, perception.set_grid(grid.team.into(), Some(&settings)));
    }
}

fn reconcile_actors(
    mut state: ResMut<WelterState>,
    mut roster: ResMut<ActorEntities>,
    actors: Query<
        (Entity, &WelterId, Option<&Sight>, Option<&Team>, Option<&Sightable>),
        (IsActor, Without<Parked>),
    >,
    placements: Placements,
    mut errors: ErrorLog,
) {
    roster.refill(actors.iter().map(|(entity, id, ..)| (entity, id.0)));
    let perception = state.perception_mut();
    perception.retain_active(|id| roster.entity(id).is_some());
    for (entity, id, sight, team, sightable) in actors.iter_many(roster.entities()) {
        let mut actor = Actor::new(placements.of(entity).pose);
        (actor.sight, actor.team) = (sight.map(|sight| sight.0), team.map(|&team| team.into()));
        actor.height = sightable
            .map_or(sight.map_or(actor.height, |sight| sight.eye_height), |sightable| sightable.height);
        errors.check(entity, perception.set(id.0, &actor));
    }
}
