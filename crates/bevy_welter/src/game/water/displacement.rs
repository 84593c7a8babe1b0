//! Measures what each body or sensor displaces.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{Displacement, Shape};

use super::boats::Hull;
use super::components::{Buoyancy, NoBuoyancy, WaterSensor};
use super::fittings::{Fitted, Lent, sensed_body};
use crate::game::kernel::{
    Bodies, Changes, DynamicBodyShape, ErrorLog, Parked, Placements, ShapeCache, sound_parts,
};

/// Which component a displacement was made from, and at what scale (as bits, so that NaN equals itself).
#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Colliders,
    Override([u32; 3]),
    Sensor([u32; 3]),
    /// A sensor that has the shape of this body's colliders.
    SensedBody(Entity),
    /// The colliders of a kinematic body with a `Hull`. It is a sensor too.
    KinematicHull,
}

/// What a body or sensor displaces, as Welter has measured it.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Clone, Debug)]
#[type_path = "bevy_welter::game::floaters"]
#[doc(alias = "Volume")]
pub struct ComputedDisplacement {
    origin: Origin,
    displacement: Option<Displacement>,
    /// The measured hull, if the entity has a `Hull`. This is `Some(None)` if the hull was refused.
    hull: Option<Option<welter::Hull>>,
}

impl ComputedDisplacement {
    /// Gives the displacement, or `None` if the shape was refused.
    pub fn get(&self) -> Option<&Displacement> {
        self.displacement.as_ref()
    }

    /// The mass and ballast of a body with a [`Hull`].
    pub fn hull(&self) -> Option<&welter::Hull> {
        self.hull.as_ref()?.as_ref()
    }

    /// Whether water pushes this entity.
    pub(crate) fn is_body(&self) -> bool {
        self.displacement.is_some() && !self.is_sensor()
    }

    pub(super) fn is_sensor(&self) -> bool {
        self.displacement.is_some() && !matches!(self.origin, Origin::Colliders | Origin::Override(_))
    }

    /// Whether compartments ride on this entity, as on a body that floats or on a ship that the game moves.
    pub(super) fn is_carrier(&self) -> bool {
        self.is_body() || self.hull().is_some()
    }

    /// The entity in whose frame the displacement is, if that is not the one that has it.
    pub(super) fn sensed_body(&self) -> Option<Entity> {
        if let Origin::SensedBody(body) = self.origin { Some(body) } else { None }
    }
}

/// What may be a sensor.
pub(super) type Sensing = Or<(With<WaterSensor>, With<Hull>, With<Lent<Hull>>)>;

#[derive(QueryData)]
pub(super) struct Floater {
    entity: Entity,
    body: Option<Ref<'static, DynamicBodyShape>>,
    buoyancy: Fitted<Buoyancy>,
    sensor: Option<Ref<'static, WaterSensor>>,
    hull: Fitted<Hull>,
    opt_out: Fitted<NoBuoyancy>,
    computed: Option<&'static ComputedDisplacement>,
}

/// The components that an entity's displacement is to be made from.
struct Source<'a> {
    origin: Origin,
    shape: &'a Shape,
    hull: Option<&'a Hull>,
    is_changed: bool,
}

impl FloaterItem<'_, '_> {
    /// A body's own shape comes first, then its colliders, then a kinematic ship, and then a sensor.
    fn source<'a>(&'a self, placements: &Placements, bodies: &'a Bodies) -> Option<Source<'a>> {
        let scale = || placements.of(self.entity).scale.to_array().map(f32::to_bits);
        self.body_source(scale).or_else(|| self.kinematic_source(bodies)).or_else(|| {
            let sensor = self.sensor.as_ref()?;
            let (origin, (shape, is_changed)) = match sensed_body(self.entity, sensor, bodies, placements) {
                Some(body) => (Origin::SensedBody(body), bodies.shape(body)?),
                None => (Origin::Sensor(scale()), (&sensor.shape, sensor.is_changed())),
            };
            Some(Source { origin, shape, hull: None, is_changed })
        })
    }

    fn kinematic_source<'a>(&'a self, bodies: &'a Bodies) -> Option<Source<'a>> {
        let hull = self.hull.get().filter(|_| self.body.is_none() && bodies.is_moving(self.entity))?;
        let (shape, is_changed) = bodies.shape(self.entity)?;
        let is_changed = is_changed || self.hull.is_changed();
        Some(Source { origin: Origin::KinematicHull, shape, hull: Some(hull), is_changed })
    }

    fn body_source(&self, scale: impl Fn() -> [u32; 3]) -> Option<Source<'_>> {
        let body = self.body.as_ref().filter(|_| self.opt_out.get().is_none())?;
        let own = self.buoyancy.get().and_then(|own| own.shape.as_ref());
        let (origin, shape, is_changed) = match own {
            Some(shape) => (Origin::Override(scale()), shape, self.buoyancy.is_changed()),
            None => (Origin::Colliders, body.0.as_ref()?, body.is_changed()),
        };
        let is_changed = is_changed || self.hull.is_changed();
        Some(Source { origin, shape, hull: self.hull.get(), is_changed })
    }
}

impl Source<'_> {
    fn was_measured_as(&self, computed: &ComputedDisplacement) -> bool {
        !self.is_changed && computed.origin == self.origin && computed.hull.is_some() == self.hull.is_some()
    }

    fn scaled_shape(&self) -> Shape {
        match self.origin {
            Origin::Colliders | Origin::SensedBody(_) | Origin::KinematicHull => self.shape.clone(),
            Origin::Override(bits) | Origin::Sensor(bits) => {
                self.shape.clone().scaled(bits.map(f32::from_bits).into())
            }
        }
    }

    fn measure(
        &self,
        floater: &FloaterItem,
        scale: Vec3,
        (cache, hulls): (&mut ShapeCache<Displacement>, &mut Vec<welter::Hull>),
        errors: &mut ErrorLog,
    ) -> ComputedDisplacement {
        let (shape, earlier) = (self.scaled_shape(), floater.computed.and_then(ComputedDisplacement::get));
        // The waterline need not cut each part, so the parts are not tried as hulls of their own.
        let hull = self.hull.map(|hull| {
            let model = errors.check_shape(floater.entity, sound_parts(&shape))?;
            let earlier = Vec::from_iter(
                floater.computed.and_then(ComputedDisplacement::hull).into_iter().chain(&*hulls),
            );
            errors.check(floater.entity, hull.measure(&earlier, &model, scale))
        });
        hulls.extend(hull.iter().flatten().find(|&hull| !hulls.contains(hull)).cloned());
        let build = |shape: &Shape| {
            earlier.map_or_else(|| Displacement::new(shape), |earlier| earlier.rebuilt(shape))
        };
        let displacement = match &hull {
            Some(Some(hull)) => Some(hull.displacement.clone()),
            _ => errors.check_shape(floater.entity, cache.build(&shape, build)),
        };
        ComputedDisplacement { origin: self.origin, displacement, hull }
    }
}

/// Keeps each [`ComputedDisplacement`] in step with the component that it comes from. A shape that is not the colliders' has
/// a scale whose changes no list shows, so its entity is looked at in every tick.
pub(super) fn measure_floaters(
    (mut commands, mut errors): (Commands, ErrorLog),
    floaters: Query<
        Floater,
        (Or<(With<DynamicBodyShape>, Sensing, With<ComputedDisplacement>)>, Without<Parked>),
    >,
    scaled: Query<Entity, (Or<(With<Buoyancy>, With<Lent<Buoyancy>>, With<WaterSensor>)>, Without<Parked>)>,
    (placements, bodies): (Placements, Bodies),
    (mut changes, mut due): (ResMut<Changes<ComputedDisplacement>>, Local<Vec<Entity>>),
) {
    if changes.take(&mut due) {
        due.extend(floaters.iter().map(|floater| floater.entity));
    } else {
        due.retain(|&entity| !scaled.contains(entity));
        due.sort_unstable();
        due.dedup();
        due.extend(scaled);
    }
    let (mut cache, mut hulls) = (ShapeCache::new(), Vec::new());
    for floater in floaters.iter_many(&*due) {
        match (floater.source(&placements, &bodies), floater.computed) {
            (None, None) => {}
            (None, Some(_)) => _ = commands.entity(floater.entity).try_remove::<ComputedDisplacement>(),
            (Some(source), Some(computed)) if source.was_measured_as(computed) => {}
            (Some(source), _) => {
                let scale = placements.of(floater.entity).scale;
                commands.entity(floater.entity).try_insert(source.measure(
                    &floater,
                    scale,
                    (&mut cache, &mut hulls),
                    &mut errors,
                ));
            }
        }
    }
}
