//! Fires, flammable things and ground fuel.

mod components;
mod orders;
mod publish;
mod reconcile;

use bevy::prelude::*;
use welter::Id;

pub use self::components::{Fire, Flammable, FlammableShape, GroundFuel};
#[cfg(feature = "ggrs")]
pub(crate) use self::orders::Orders;
pub(super) use self::orders::give;
pub use self::publish::{Burnt, BurntOut, Extinguished, Ignited, OnFire};
pub(crate) use self::reconcile::BuiltFireShape;
#[cfg(feature = "avian")]
pub(crate) use self::reconcile::Fixture;
pub(super) use self::reconcile::Nested;
use super::ids::EntityMap;
use super::reconnect::AfterLoad;
use super::tick::{Source, TickSchedule};
use super::{WelterId, WelterState, WelterSystems};
use crate::metering::AddMetered;

/// Matches what burns or can burn.
pub(crate) type CanBurn = Or<(With<Fire>, With<Flammable>, With<GroundFuel>)>;

#[derive(Resource, Default)]
pub(crate) struct FireEntities {
    things: EntityMap,
    patches: EntityMap,
    /// The things that were set in this tick.
    set: EntityMap,
    /// Whether it was filled outside a tick, or a thing came unseen, so that game state may have things that it has not.
    is_unchecked: bool,
}

impl FireEntities {
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.things.entity(id).or_else(|| self.patches.entity(id))
    }
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct FireInUse;

/// Spreads fire. While nothing can burn, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct FirePlugin;

impl Plugin for FirePlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Identify, Publish, Reconcile};
        let in_use = |users: Query<(), Or<(CanBurn, With<OnFire>, With<orders::Orders>)>>,
                      state: Res<WelterState>| {
            !users.is_empty() || state.fires().thing_count() + state.fires().patches().count() > 0
        };
        let schedule = TickSchedule::of(app).0;
        app.init_resource::<FireEntities>()
            .add_message::<Ignited>()
            .add_message::<Extinguished>()
            .add_message::<BurntOut>()
            .add_observer(reconcile::reshape)
            .add_observer(reconcile::note_parked_thing)
            .add_systems(
                AfterLoad,
                (call_rolls, reconcile::kindle_things, publish::write_components::<true>).chain(),
            )
            .configure_sets(schedule, FireInUse.after(Identify).run_if(in_use))
            .add_metered(
                schedule,
                (
                    (
                        reconcile::drop_patches,
                        reconcile::reconcile_things,
                        reconcile::set_patches,
                        orders::carry_out,
                    )
                        .chain()
                        .in_set(Source::Fire(Reconcile)),
                    (publish::write_components::<false>, publish::send_changes)
                        .chain()
                        .in_set(Source::Fire(Publish)),
                )
                    .in_set(FireInUse),
            );
    }
}

fn call_rolls(mut roster: ResMut<FireEntities>, all: Query<(Entity, &WelterId, Has<GroundFuel>), CanBurn>) {
    let members =
        |patches: bool| all.iter().filter(move |it| it.2 == patches).map(|(entity, id, _)| (entity, id.0));
    roster.things.refill(members(false));
    roster.patches.refill(members(true));
    roster.is_unchecked = true;
}
