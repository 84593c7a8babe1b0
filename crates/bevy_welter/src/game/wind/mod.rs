//! The wind, its volumes, and the bodies that it pushes.

use bevy::prelude::*;
use welter::Subsystem;

use super::kernel::{
    AddToTick, EntityMap, ErrorLog, Placements, Registry, TickOrder, Told, WantsId, WelterId, WelterState,
    WelterSystems, forward, owns,
};

const ORDER: TickOrder = TickOrder { rank: 300, name: "wind" };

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
#[doc(alias("Gust", "Weather"))]
pub struct Wind(pub welter::Wind);

impl Wind {
    /// Still air, with no wind at all. See [`welter::Wind::CALM`].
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
#[doc(alias("WindZone", "Fan", "Updraft"))]
pub struct WindVolume(pub welter::WindVolume);

impl WindVolume {
    forward! { WindVolume:
        const fn fan(radius: f32, length: f32, speed: f32);
        const fn updraught(radius: f32, height: f32, speed: f32);
        const fn shelter(radius: f32);
    }
}

/// Lets the wind push a dynamic body. On a descendant of the body, such as a flag, it pushes there. Scale does not apply.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(ComputedWindLoad, WantsId)]
#[doc(alias("AirDrag", "AirResistance"))]
pub struct Windage(pub welter::Windage);

impl Windage {
    forward! { Windage:
        const fn new(area: f32);
    }
}

/// A sail on a dynamic body, or on a descendant such as a mast, in whose frame its `center` then lies. With a
/// [`Boat`](crate::game::Boat)'s keel and rudder it can tack, and it takes that one's bow. Scale does not apply.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(ComputedWindLoad, WantsId)]
pub struct Sail(pub welter::Sail);

impl Sail {
    forward! { Sail:
        const fn new(area: f32, center: Vec3);
        const fn square(area: f32, center: Vec3);
        const fn with_bow(self, bow: Vec3);
    }
}

/// What the wind did in the last tick to an entity with [`Windage`] or a [`Sail`], and where its boom is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ComputedWindLoad(pub(crate) welter::WindLoad);

pub(super) fn register(registry: &mut Registry) {
    registry.settings(Subsystem::Wind, |env| Wind(*env.winds().wind()));
    registry.component::<WindVolume>().rolled_back();
    registry.component::<Windage>().rolled_back();
    registry.component::<Sail>().rolled_back();
    registry.component::<ComputedWindLoad>().rolled_back().removed_if::<(Without<Windage>, Without<Sail>)>();
}

/// Keeps the wind and its volumes in step with [`Wind`] and [`WindVolume`].
#[derive(Clone, Copy, Debug, Default)]
pub struct WindPlugin;

impl Plugin for WindPlugin {
    fn build(&self, app: &mut App) {
        let reconcile = reconcile_winds.run_if(owns(Subsystem::Wind));
        app.init_resource::<Wind>().add_to_tick(ORDER, WelterSystems::Reconcile, reconcile);
    }
}

fn reconcile_winds(
    (mut state, wind): (ResMut<WelterState>, Res<Wind>),
    volumes: Query<(Entity, &WelterId, &WindVolume)>,
    (placements, told, mut errors): (Placements, Told, ErrorLog),
    mut by_id: Local<EntityMap>,
) {
    let winds = state.winds_mut();
    if let Err(error) = winds.set_wind(&wind) {
        error_once!("Welter keeps the old `Wind`: {error}");
    }
    by_id.refill(volumes.iter().map(|(entity, id, _)| (entity, id.0)));
    winds.retain(|id| by_id.entity(id).is_some() || told.has_made(id));
    for (entity, id, volume) in volumes.iter_many(by_id.entities()) {
        let (placement, mut volume) = (placements.of(entity), volume.0);
        [volume.position, volume.axis, volume.velocity] =
            [volume.position, volume.axis, volume.velocity].map(|vector| placement.mirror(vector));
        errors.check(entity, winds.set_volume(id.0, &volume.carried(placement.pose)));
    }
}
