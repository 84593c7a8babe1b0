//! The water component, and the plugin that ties water to game state.

use bevy::prelude::*;
use welter::{Region, RiverPoint, SeaState, Subsystem};

use super::forward::forward;
use super::ids::{EntityMap, WantsId, call_roll};
use super::mirrored::owns;
use super::placement::Placements;
use super::reconnect::AfterLoad;
use super::shore::{self, Baked};
use super::tick::{Source, TickSchedule};
use super::{
    EnteredWater, ErrorLog, ExitedWater, InWater, Mirrored, WelterId, WelterState, WelterSystems, floaters,
    wetness,
};
use crate::metering::AddMetered;

/// A body of water. It lies in the entity's frame, whose position and heading carry it; tilt, scale and mirroring do not.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn brew_storm(mut water: Single<&mut Water>) {
///     water.blend_seconds = 30.0;
///     water.sea = SeaState::STORM;
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
pub struct Water(pub welter::Water);

impl Water {
    forward! { Water:
        const fn ocean(sea: SeaState);
        fn lake(outline: Region, depth: f32);
        fn river(path: impl IntoIterator<Item = RiverPoint>);
        fn with_position(self, position: Vec3);
        fn with_sea(self, sea: SeaState);
        fn with_level(self, level: f32);
        fn with_density(self, density: f32);
        fn with_current(self, current: Vec3);
        fn with_blend_seconds(self, blend_seconds: f32);
        fn with_dry(self, regions: impl IntoIterator<Item = Region>);
        fn with_depth_map(self, map: welter::DepthMap);
        fn with_animate(self, animate: bool);
    }
}

/// Systems that run only while there is water, and for the tick in which the last one goes.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WaterInUse;

#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct WaterEntities(EntityMap);

/// Waters, buoyancy and water sensors. While no [`Water`] exists none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaterPlugin;

impl Plugin for WaterPlugin {
    fn build(&self, app: &mut App) {
        // What was parked in the last water dries only once it is resumed.
        let in_use = |users: Query<(), Or<(With<Water>, With<InWater>)>>, state: Res<WelterState>| {
            !users.is_empty() || state.waters().water_count() > 0
        };
        let schedule = TickSchedule::of(app).0;
        app.init_resource::<WaterEntities>()
            .init_resource::<floaters::FloaterEntities>()
            .add_message::<EnteredWater>()
            .add_message::<ExitedWater>()
            .configure_sets(schedule, WaterInUse.after(WelterSystems::Identify).run_if(in_use))
            .add_metered(
                schedule,
                (
                    (
                        (shore::bake, reconcile_waters).chain().run_if(owns(Subsystem::Water)),
                        floaters::measure,
                        floaters::reconcile.run_if(owns(Subsystem::Buoyancy)),
                    )
                        .chain()
                        .in_set(Source::Game(WelterSystems::Reconcile)),
                    floaters::report_sensors
                        .run_if(owns(Subsystem::Buoyancy))
                        .in_set(Source::Game(WelterSystems::Report)),
                    (
                        wetness::send_crossings,
                        wetness::write_in_water::<wetness::MayBeWet>,
                        floaters::forget_without_water,
                    )
                        .chain()
                        .in_set(Source::Game(WelterSystems::Publish)),
                )
                    .in_set(WaterInUse),
            )
            .add_systems(
                AfterLoad,
                (
                    stand_in_for_waters,
                    call_roll::<WaterEntities, With<Water>>,
                    call_roll::<floaters::FloaterEntities, With<floaters::ComputedDisplacement>>,
                    wetness::write_in_water::<()>,
                )
                    .chain(),
            );
    }
}

fn reconcile_waters(
    mut state: ResMut<WelterState>,
    mut roster: ResMut<WaterEntities>,
    waters: Query<(Entity, &WelterId, &Water, Option<&Baked>)>,
    placements: Placements,
    mut errors: ErrorLog,
) {
    roster.refill(waters.iter().map(|(entity, id, ..)| (entity, id.0)));
    state.waters_mut().retain(|id| roster.entity(id).is_some());
    for (entity, id, water, baked) in waters.iter_many(roster.entities()) {
        let mut carried = water.carried(placements.of(entity).pose);
        carried.depth_map = carried.depth_map.or_else(|| baked?.map.clone());
        errors.check(entity, state.waters_mut().set_with_sea(id.0, carried, &water.sea));
    }
}

/// On an entity that Welter made, to draw a mirrored water that has none of the game's.
#[derive(Component)]
struct StandIn;

fn stand_in_for_waters(
    mut commands: Commands,
    (state, mirrored): (Res<WelterState>, Res<Mirrored>),
    (own, stand_ins): (
        Query<&WelterId, (With<Water>, Without<StandIn>)>,
        Query<(Entity, &WelterId, &mut Water), With<StandIn>>,
    ),
) {
    let is_due = |id| mirrored.0.contains(&Subsystem::Water) && own.iter().all(|other| other.0 != id);
    for (id, water) in state.waters().iter().filter(|&(id, _)| is_due(id)) {
        if stand_ins.iter().all(|(_, other, _)| other.0 != id) {
            commands.spawn((StandIn, WelterId(id), Water(water.clone())));
        }
    }
    for (entity, id, mut shown) in stand_ins {
        match state.waters().get(id.0).ok().filter(|_| is_due(id.0)) {
            Some(water) if shown.0 != *water => shown.0.clone_from(water),
            Some(_) => {}
            None => commands.entity(entity).try_despawn(),
        }
    }
}
