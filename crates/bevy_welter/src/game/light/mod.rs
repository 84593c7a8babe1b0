//! The light that the game's rules count.

use bevy::prelude::*;
use welter::Subsystem;

use super::kernel::{
    AddToTick, EntityMap, ErrorLog, Group, Placements, Registry, TickOrder, Told, WantsId, WelterId,
    WelterState, WelterSystems, forward, owns,
};

const ORDER: TickOrder = TickOrder { rank: 650, name: "light" };

/// The light of the whole world, as the rules count it. While this resource exists, darkness shortens sight.
///
/// Bevy's own lights are never read, so an artist can change them without retuning the guards.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// # let mut app = App::new();
/// app.insert_resource(Lighting::MOONLIGHT);
/// ```
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[doc(alias("Darkness", "Night", "Sun"))]
pub struct Lighting(pub welter::Lighting);

impl Lighting {
    /// See [`welter::Lighting::DARK`].
    pub const DARK: Self = Self(welter::Lighting::DARK);
    /// See [`welter::Lighting::MOONLIGHT`].
    pub const MOONLIGHT: Self = Self(welter::Lighting::MOONLIGHT);
    /// See [`welter::Lighting::DAY`].
    pub const DAY: Self = Self(welter::Lighting::DAY);

    forward! { Lighting:
        const fn with_ambient(self, ambient: f32);
        const fn with_sun(self, sun: f32, sun_direction: Vec3);
    }
}

/// A light that the rules count, at the entity's position. It draws nothing: add a `PointLight` or a `SpotLight` for that.
/// A fire needs none.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias("Lantern", "Searchlight", "LightSource"))]
pub struct Lamp(pub welter::Lamp);

impl Lamp {
    forward! { Lamp:
        fn new(lumens: f32);
        const fn with_range(self, range: f32);
        const fn with_cone(self, half_angle: f32);
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.optional_settings(Subsystem::Light, |env| env.lights().lighting().copied().map(Lighting));
    registry.component::<Lamp>().rolled_back().in_group(Group::NeedsSolids);
}

/// Keeps the light that the rules count in step with [`Lighting`] and [`Lamp`].
#[derive(Clone, Copy, Debug, Default)]
pub struct LampPlugin;

impl Plugin for LampPlugin {
    fn build(&self, app: &mut App) {
        let in_use =
            |lamps: Query<(), With<Lamp>>, lighting: Option<Res<Lighting>>, state: Res<WelterState>| {
                let lights = state.lights();
                !lamps.is_empty()
                    || lights.lamp_count() > 0
                    || lighting.map(|it| it.0).as_ref() != lights.lighting()
            };
        app.add_to_tick(
            ORDER,
            WelterSystems::Reconcile,
            reconcile_lights.run_if(owns(Subsystem::Light)).run_if(in_use),
        );
    }
}

fn reconcile_lights(
    (mut state, lighting): (ResMut<WelterState>, Option<Res<Lighting>>),
    lamps: Query<(Entity, &WelterId, &Lamp)>,
    (placements, told, mut errors): (Placements, Told, ErrorLog),
    mut by_id: Local<EntityMap>,
) {
    let lights = state.lights_mut();
    if let Err(error) = lights.set_lighting(lighting.map(|it| it.0).as_ref()) {
        error_once!("Welter keeps the old `Lighting`: {error}");
    }
    by_id.refill(lamps.iter().map(|(entity, id, _)| (entity, id.0)));
    lights.retain(|id| by_id.entity(id).is_some() || told.has_made(id));
    for (entity, id, lamp) in lamps.iter_many(by_id.entities()) {
        errors.check(entity, lights.set_lamp(id.0, lamp, placements.of(entity).pose));
    }
}
