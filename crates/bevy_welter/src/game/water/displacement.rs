//! Measures what each body or sensor displaces.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{Displacement, Shape};

use super::boats::Hull;
use super::components::{Buoyancy, NoBuoyancy, WaterSensor};
use crate::game::kernel::{DynamicBodyShape, ErrorLog, Parked, Placements, ShapeCache, sound_parts};

/// Which component a displacement was made from, and at what scale (as bits, so that NaN equals itself).
#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Colliders,
    Override([u32; 3]),
    Sensor([u32; 3]),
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
        self.displacement.is_some() && matches!(self.origin, Origin::Sensor(_))
    }
}

#[derive(QueryData)]
pub(super) struct Floater {
    entity: Entity,
    body: Option<Ref<'static, DynamicBodyShape>>,
    buoyancy: Option<Ref<'static, Buoyancy>>,
    sensor: Option<Ref<'static, WaterSensor>>,
    hull: Option<Ref<'static, Hull>>,
    has_opted_out: Has<NoBuoyancy>,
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
    /// A body's own shape comes first, then its colliders, and then a sensor.
    fn source(&self, placements: &Placements) -> Option<Source<'_>> {
        let scale = || placements.of(self.entity).scale.to_array().map(f32::to_bits);
        self.body_source(scale).or_else(|| {
            let sensor = self.sensor.as_ref()?;
            let (origin, is_changed) = (Origin::Sensor(scale()), sensor.is_changed());
            Some(Source { origin, shape: &sensor.shape, hull: None, is_changed })
        })
    }

    fn body_source(&self, scale: impl Fn() -> [u32; 3]) -> Option<Source<'_>> {
        let body = self.body.as_ref().filter(|_| !self.has_opted_out)?;
        let own = self.buoyancy.as_ref().and_then(|own| Some((own.shape.as_ref()?, own.is_changed())));
        let (origin, shape, is_changed) = match own {
            Some((shape, is_changed)) => (Origin::Override(scale()), shape, is_changed),
            None => (Origin::Colliders, body.0.as_ref()?, body.is_changed()),
        };
        let is_changed = is_changed || self.hull.as_ref().is_some_and(Ref::is_changed);
        Some(Source { origin, shape, hull: self.hull.as_deref(), is_changed })
    }
}

impl Source<'_> {
    fn was_measured_as(&self, computed: &ComputedDisplacement) -> bool {
        !self.is_changed && computed.origin == self.origin && computed.hull.is_some() == self.hull.is_some()
    }

    fn scaled_shape(&self) -> Shape {
        match self.origin {
            Origin::Colliders => self.shape.clone(),
            Origin::Override(bits) | Origin::Sensor(bits) => {
                self.shape.clone().scaled(bits.map(f32::from_bits).into())
            }
        }
    }

    fn measure(
        &self,
        floater: &FloaterItem,
        scale: Vec3,
        cache: &mut ShapeCache<Displacement>,
        errors: &mut ErrorLog,
    ) -> ComputedDisplacement {
        let (shape, earlier) = (self.scaled_shape(), floater.computed.and_then(ComputedDisplacement::get));
        // The waterline need not cut each part, so the parts are not tried as hulls of their own.
        let hull = self.hull.map(|hull| {
            let model = errors.check_shape(floater.entity, sound_parts(&shape))?;
            errors.check(floater.entity, hull.measure(&model, scale))
        });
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

/// Keeps each [`ComputedDisplacement`] in step with the component that it comes from.
pub(super) fn measure_floaters(
    mut commands: Commands,
    floaters: Query<
        Floater,
        (Or<(With<DynamicBodyShape>, With<WaterSensor>, With<ComputedDisplacement>)>, Without<Parked>),
    >,
    placements: Placements,
    mut errors: ErrorLog,
) {
    let mut cache = ShapeCache::new();
    for floater in &floaters {
        match (floater.source(&placements), floater.computed) {
            (None, None) => {}
            (None, Some(_)) => _ = commands.entity(floater.entity).try_remove::<ComputedDisplacement>(),
            (Some(source), Some(computed)) if source.was_measured_as(computed) => {}
            (Some(source), _) => {
                let scale = placements.of(floater.entity).scale;
                commands.entity(floater.entity).try_insert(source.measure(
                    &floater,
                    scale,
                    &mut cache,
                    &mut errors,
                ));
            }
        }
    }
}
