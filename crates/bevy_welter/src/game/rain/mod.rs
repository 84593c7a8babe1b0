//! The rain.

use bevy::prelude::*;
use welter::Subsystem;

use super::kernel::{AddToTick, Registry, TickOrder, WelterState, WelterSystems, forward, owns};

const ORDER: TickOrder = TickOrder { rank: 310, name: "rain" };

/// The rain that falls everywhere. None falls until you set it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// # let mut app = App::new();
/// app.insert_resource(Rain::HEAVY);
/// ```
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[doc(alias("Weather", "Precipitation", "Storm"))]
pub struct Rain(pub welter::Rain);

impl Rain {
    /// See [`welter::Rain::NONE`].
    pub const NONE: Self = Self(welter::Rain::NONE);
    /// See [`welter::Rain::LIGHT`].
    pub const LIGHT: Self = Self(welter::Rain::LIGHT);
    /// See [`welter::Rain::MODERATE`].
    pub const MODERATE: Self = Self(welter::Rain::MODERATE);
    /// See [`welter::Rain::HEAVY`].
    pub const HEAVY: Self = Self(welter::Rain::HEAVY);
    /// See [`welter::Rain::DOWNPOUR`].
    pub const DOWNPOUR: Self = Self(welter::Rain::DOWNPOUR);

    forward! { Rain:
        const fn new(rate: f32);
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.settings(Subsystem::Rain, |env| Rain(*env.weather().rain()));
}

/// Keeps the rain in step with [`Rain`].
#[derive(Clone, Copy, Debug, Default)]
pub struct RainPlugin;

impl Plugin for RainPlugin {
    fn build(&self, app: &mut App) {
        let differs = |rain: Res<Rain>, state: Res<WelterState>| rain.0 != *state.weather().rain();
        let reconcile = reconcile_rain.run_if(differs).run_if(owns(Subsystem::Rain));
        app.init_resource::<Rain>().add_to_tick(ORDER, WelterSystems::Reconcile, reconcile);
    }
}

fn reconcile_rain(mut state: ResMut<WelterState>, rain: Res<Rain>) {
    if let Err(error) = state.weather_mut().set_rain(&rain) {
        error_once!("Welter keeps the old `Rain`: {error}");
    }
}
