//! The wind, its volumes, and the bodies that it pushes.

use bevy::prelude::*;

use super::forward::forward;
use super::ids::{EntityMap, WantsId};
use super::placement::Placements;
use super::tick::{Source, TickSchedule};
use super::{ErrorLog, WelterId, WelterState, WelterSystems};
use crate::metering::AddMetered;

/// The wind that blows everywhere. It is calm until you set it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// # let mut app = App::new();
/// app.insert_resource(Wind::new(Vec3::new(4.0, 0.0, 1.0)));
/// ```
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct Wind(pub welter::Wind);

impl Wind {
    /// See [`welter::Wind::CALM`].
    pub const CALM: Self = Self(welter::Wind::CALM);

    forward! { Wind:
        const fn new(velocity: Vec3);
        const fn with_gustiness(self, gustiness: f32);
    }
}

/// Air that moves differently around an entity, which carries, turns and mirrors it. It is not stretched.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
pub struct WindVolume(pub welter::WindVolume);

impl WindVolume {
    forward! { WindVolume:
        const fn fan(radius: f32, length: f32, speed: f32);
        const fn updraught(radius: f32, height: f32, speed: f32);
        const fn shelter(radius: f32);
    }
}

/// Lets the wind push a dynamic body. Scale does not apply.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(ComputedWindLoad)]
pub struct Windage(pub welter::Windage);

impl Windage {
    forward! { Windage:
        const fn new(area: f32);
    }
}

/// A sail on a dynamic body. With a [`Boat`](super::Boat)'s keel and rudder it can tack. Scale does not apply.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(ComputedWindLoad)]
pub struct Sail(pub welter::Sail);

impl Sail {
    forward! { Sail:
        const fn new(area: f32, center: Vec3);
    }
}

/// What the wind did in the last tick to a body with [`Windage`] or a [`Sail`], and where its boom is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ComputedWindLoad(welter::WindLoad);

/// A body that has opted in, as its physics plugin sees it.
#[cfg(any(feature = "avian", feature = "jolt"))]
#[derive(bevy::ecs::query::QueryData)]
#[query_data(mutable)]
pub(crate) struct Rigging {
    entity: Entity,
    windage: Option<&'static Windage>,
    sail: Option<&'static Sail>,
    computed: &'static mut ComputedWindLoad,
}

#[cfg(any(feature = "avian", feature = "jolt"))]
impl RiggingItem<'_, '_> {
    /// This tick's load, unless it is nil. `body` is `None` if the engine does not move it.
    pub fn load(
        &mut self,
        state: &WelterState,
        body: Option<&welter::BodyMotion>,
        errors: &mut ErrorLog,
    ) -> Option<welter::WindLoad> {
        let (windage, sail) = (self.windage.map(|it| &it.0), self.sail.map(|it| &it.0));
        let load = body.and_then(|body| errors.check(self.entity, state.winds().load(body, windage, sail)));
        let load = load.unwrap_or_default();
        self.computed.set_if_neq(ComputedWindLoad(load));
        (load.force != Vec3::ZERO).then_some(load)
    }
}

/// Keeps the wind and its volumes in step with [`Wind`] and [`WindVolume`].
#[derive(Clone, Copy, Debug, Default)]
pub struct WindPlugin;

impl Plugin for WindPlugin {
    fn build(&self, app: &mut App) {
        let schedule = TickSchedule::of(app).0;
        let reconcile = reconcile_winds.in_set(Source::Air(WelterSystems::Reconcile));
        app.init_resource::<Wind>().add_metered(schedule, reconcile);
    }
}

fn reconcile_winds(
    (mut state, wind): (ResMut<WelterState>, Res<Wind>),
    volumes: Query<(Entity, &WelterId, &WindVolume)>,
    (placements, mut errors): (Placements, ErrorLog),
    mut roster: Local<EntityMap>,
) {
    let winds = state.winds_mut();
    if let Err(error) = winds.set_wind(&wind) {
        error_once!("Welter keeps the old `Wind`: {error}");
    }
    roster.refill(volumes.iter().map(|(entity, id, _)| (entity, id.0)));
    winds.retain(|id| roster.entity(id).is_some());
    for (entity, id, volume) in volumes.iter_many(roster.entities()) {
        let (placement, mut volume) = (placements.of(entity), volume.0);
        [volume.position, volume.axis, volume.velocity] =
            [volume.position, volume.axis, volume.velocity].map(|vector| placement.mirror(vector));
        errors.check(entity, winds.set_volume(id.0, &volume.carried(placement.pose)));
    }
}
