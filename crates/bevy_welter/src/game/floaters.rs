//! Which entities float or sense water, and with what shape.

use bevy::prelude::*;
use welter::{BodyMotion, Displacement, Shape, WaterDrag};

use super::ids::{EntityMap, WantsId};
use super::placement::Placements;
use super::recent::Recent;
use super::{Boat, ErrorLog, Hull, Parked, WelterId, WelterState};

/// Changes how a dynamic body floats. Without it a body displaces its colliders, with the default drag.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Buoyancy {
    /// What it displaces in place of its colliders, in its own frame. The entity's scale applies.
    pub shape: Option<Shape>,
    /// How the water resists it.
    pub drag: WaterDrag,
}

impl Buoyancy {
    /// Sets [`shape`](Self::shape).
    #[must_use]
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Sets [`drag`](Self::drag).
    #[must_use]
    pub fn with_drag(self, drag: WaterDrag) -> Self {
        Self { drag, ..self }
    }
}

/// Water leaves this body alone. Add a [`WaterSensor`] if the game still needs to know that it is wet.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct NoBuoyancy;

/// Gives [`InWater`](super::InWater) and its messages to something that water does not push, such as
/// a character. A body that floats has them already, and its sensor is ignored.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
pub struct WaterSensor {
    /// In the entity's frame. The entity's scale applies.
    pub shape: Shape,
}

impl WaterSensor {
    /// A sensor of this shape.
    pub const fn new(shape: Shape) -> Self {
        Self { shape }
    }
}

impl Default for WaterSensor {
    /// A capsule 1.8 m tall, centred on the entity.
    fn default() -> Self {
        Self::new(Shape::capsule(0.3, 1.2))
    }
}

/// Put on a dynamic body by its physics plugin: its colliders as one shape, if any has a volume.
#[derive(Component, Debug)]
pub(crate) struct Floatable(pub Option<Shape>);

/// Which component a displacement was made from, and at what scale (as bits, so that NaN equals itself).
#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Colliders,
    Override([u32; 3]),
    Sensor([u32; 3]),
}

/// What a body or sensor displaces, as Welter has measured it.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Clone, Debug)]
pub struct ComputedDisplacement {
    origin: Origin,
    displacement: Option<Displacement>,
    /// `Some(None)` if the hull was refused.
    hull: Option<Option<welter::Hull>>,
}

impl ComputedDisplacement {
    /// `None` if the shape was refused.
    pub fn get(&self) -> Option<&Displacement> {
        self.displacement.as_ref()
    }

    /// The mass and ballast of a body with a [`Hull`].
    pub fn hull(&self) -> Option<&welter::Hull> {
        self.hull.as_ref()?.as_ref()
    }

    /// Whether water pushes this entity.
    #[cfg(any(feature = "avian", feature = "jolt"))]
    pub(crate) fn is_body(&self) -> bool {
        self.displacement.is_some() && !self.is_sensor()
    }

    fn is_sensor(&self) -> bool {
        self.displacement.is_some() && matches!(self.origin, Origin::Sensor(_))
    }
}

#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct FloaterEntities(EntityMap);

/// Keeps each [`ComputedDisplacement`] in step with the component that it comes from.
pub(super) fn measure(
    mut commands: Commands,
    entities: Query<
        (Entity, Option<Ref<Floatable>>, Option<Ref<Buoyancy>>, Option<Ref<WaterSensor>>, Has<NoBuoyancy>),
        (Or<(With<Floatable>, With<WaterSensor>, With<ComputedDisplacement>)>, Without<Parked>),
    >,
    (computed, hulls): (Query<&ComputedDisplacement>, Query<Ref<Hull>>),
    placements: Placements,
    mut errors: ErrorLog,
) {
    let mut recent = Recent::new();
    for (entity, body, buoyancy, sensor, opted_out) in &entities {
        let scale = || placements.of(entity).scale.to_array().map(f32::to_bits);
        let from_body = body.as_ref().filter(|_| !opted_out).and_then(|body| {
            let custom =
                buoyancy.as_ref().and_then(|custom| Some((custom.shape.as_ref()?, custom.is_changed())));
            let own = || Some((Origin::Colliders, (body.0.as_ref()?, body.is_changed())));
            custom.map(|custom| (Origin::Override(scale()), custom)).or_else(own)
        });
        let from_sensor =
            || sensor.as_ref().map(|sensor| (Origin::Sensor(scale()), (&sensor.shape, sensor.is_changed())));
        let earlier = computed.get(entity).ok();
        let old = earlier.map(|computed| computed.origin);

        let hull = hulls.get(entity).ok().filter(|_| from_body.is_some());
        let refitted = hull.as_ref().is_some_and(Ref::is_changed)
            || earlier.is_some_and(|earlier| earlier.hull.is_some() != hull.is_some());
        match from_body.or_else(from_sensor) {
            None if old.is_some() => _ = commands.entity(entity).try_remove::<ComputedDisplacement>(),
            Some((origin, (shape, changed))) if changed || refitted || old != Some(origin) => {
                let shape = match origin {
                    Origin::Colliders => shape.clone(),
                    Origin::Override(bits) | Origin::Sensor(bits) => {
                        shape.clone().scaled(bits.map(f32::from_bits).into())
                    }
                };
                let earlier = earlier.and_then(ComputedDisplacement::get);
                let hull =
                    hull.map(|hull| errors.check(entity, hull.measure(&shape, placements.of(entity).scale)));
                let build = |shape: &Shape| {
                    earlier.map_or_else(|| Displacement::new(shape), |earlier| earlier.rebuilt(shape))
                };
                let displacement = match &hull {
                    Some(Some(hull)) => Some(hull.displacement.clone()),
                    _ => errors.check(entity, recent.build(&shape, build)),
                };
                commands.entity(entity).try_insert(ComputedDisplacement { origin, displacement, hull });
            }
            _ => {}
        }
    }
}

pub(super) fn reconcile(
    mut state: ResMut<WelterState>,
    mut roster: ResMut<FloaterEntities>,
    floaters: Query<
        (Entity, &WelterId, &ComputedDisplacement, Option<&Buoyancy>, Option<&Boat>),
        Without<Parked>,
    >,
    placements: Placements,
    mut errors: ErrorLog,
) {
    let sound = floaters.iter().filter(|(_, _, computed, ..)| computed.get().is_some());
    roster.refill(sound.map(|(entity, id, ..)| (entity, id.0)));
    let batch = state.buoyancy_mut();
    batch.retain_active(|id| roster.entity(id).is_some());
    for (entity, id, computed, buoyancy, boat) in floaters.iter_many(roster.entities()) {
        if let Some(displacement) = computed.get() {
            let plain = if boat.is_some() || computed.hull().is_some() {
                WaterDrag::HULL
            } else {
                WaterDrag::DEFAULT
            };
            let boat = boat.map(|&Boat(mut boat)| {
                boat.propeller *= placements.of(entity).scale;
                boat
            });
            let set = batch.set(id.0, displacement, buoyancy.map_or(plain, |buoyancy| buoyancy.drag));
            errors.check(entity, set.and_then(|()| batch.set_boat(id.0, boat.as_ref())));
        }
    }
}

pub(super) fn report_sensors(
    mut state: ResMut<WelterState>,
    sensors: Query<(Entity, &WelterId, &ComputedDisplacement), (With<WaterSensor>, Without<Parked>)>,
    placements: Placements,
    mut errors: ErrorLog,
) {
    for (entity, id, _) in sensors.iter().filter(|(.., computed)| computed.is_sensor()) {
        let result = state.buoyancy_mut().report(id.0, &BodyMotion::sensor(placements.of(entity).pose));
        errors.check_report(&mut state, entity, id.0, result);
    }
}

/// With no water the systems stop running, so the bodies' poses would go stale.
pub(super) fn forget_without_water(mut state: ResMut<WelterState>) {
    if state.waters().iter().next().is_none() {
        state.buoyancy_mut().retain(|_| false);
    }
}
