//! Game state: components in, components and messages out. It needs no renderer.
//!
//! Each tick makes [`WelterState`] match the components, steps it, and writes the results back; [`WelterSystems`] names
//! those parts. Ask questions with [`Welter`], and give orders with [`WelterCommands`] and [`WelterEntityCommands`].
//!
//! | Plugin | You add | Welter adds |
//! |---|---|---|
//! | [`WaterPlugin`] | [`Water`], [`Buoyancy`], [`WaterSensor`], [`Boat`], [`Hull`], [`Shore`], [`WaterExclusion`], [`Compartment`], [`Opening`], [`Pump`] | [`InWater`], [`Flooding`] |
//! | [`SolidPlugin`] | [`Solid`], or a physics engine's colliders | |
//! | [`WindPlugin`] | [`Wind`], [`WindVolume`], [`Windage`], [`Sail`] | [`ComputedWindLoad`] |
//! | [`RainPlugin`] | [`Rain`] | |
//! | [`FirePlugin`] | [`Fire`], [`Flammable`], [`GroundFuel`] | [`OnFire`], [`Burnt`] |
//! | [`SmokePlugin`] | [`Smoke`] | |
//! | [`BloodPlugin`] | [`Wound`] | |
//! | [`SightPlugin`] | [`Sight`], [`Team`], [`Sightable`], [`Stance`], [`TeamGrid`], [`Cloaked`], [`Detector`], [`Radar`] | [`SeenBy`], [`LockedTarget`] |
//! | [`LampPlugin`] | [`Lighting`], [`Lamp`] | |
//! | [`HearingPlugin`] | [`Hearing`] | |
//! | [`AwarenessPlugin`] | [`Awareness`] | [`Suspicion`] |
//! | [`ImpactPlugin`] | [`WelterCommands::explode`], [`WelterCommands::splash`] | |
//! | [`ExposurePlugin`] | [`ElementSensor`] | [`ElementExposure`] |
//! | [`ZonePlugin`] | [`ZoneAnchor`] | [`Parked`] |
//! | `LevelPlugin`, with the feature `mesh` | `LevelFromMeshes` | [`Solid`], [`Water`], [`Flammable`], [`GroundFuel`] |

// The kernel holds what all systems share, and imports none of them.
mod kernel;

// Each system imports the kernel, and no other system.
mod awareness;
mod blood;
mod exposure;
mod fire;
mod impact;
mod light;
mod rain;
mod sight;
mod smoke;
mod solids;
mod sound;
mod water;
mod wind;
mod zone;

// The modules below each span all of Welter's systems.
mod commands;
#[cfg(feature = "mesh")]
mod level;
#[cfg(feature = "mesh")]
mod mesh;
mod queries;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use welter::Settings;

pub use self::commands::{StateCommands, WelterCommands, WelterEntityCommands};
pub use self::queries::Welter;
#[cfg(feature = "mesh")]
pub use self::{level::*, mesh::shape_from_mesh};
// A glob keeps each item's own visibility, so what is `pub(crate)` stays inside the crate.
pub use self::{
    awareness::*, blood::*, exposure::*, fire::*, impact::*, kernel::*, light::*, rain::*, sight::*,
    smoke::*, solids::*, sound::*, water::*, wind::*, zone::*,
};

/// Each system says how its components are rolled back, cleaned up and loaded. That holds even if its plugin is left out,
/// since other plugins read some of them: a [`Team`] makes an actor for blood too, and a physics engine reads a [`Sail`].
const SYSTEMS: &[fn(&mut Registry)] = &[
    water::register,
    solids::register,
    wind::register,
    rain::register,
    fire::register,
    smoke::register,
    blood::register,
    light::register,
    sight::register,
    sound::register,
    awareness::register,
    exposure::register,
    zone::register,
    #[cfg(feature = "mesh")]
    level::register,
];

/// Owns [`WelterState`], and steps it once per run of a schedule. Every other plugin needs it, and comes after it.
#[derive(Clone, Debug)]
#[doc(alias = "CorePlugin")]
pub struct TickPlugin {
    schedule: InternedScheduleLabel,
    settings: Settings,
}

impl TickPlugin {
    /// Makes the plugin, which steps game state with these settings in `schedule`. See
    /// [`WelterPlugins`](crate::WelterPlugins).
    pub fn new(schedule: impl ScheduleLabel, settings: Settings) -> Self {
        Self { schedule: schedule.intern(), settings }
    }
}

impl Plugin for TickPlugin {
    fn build(&self, app: &mut App) {
        build_kernel(app, TickSchedule(self.schedule), self.settings, SYSTEMS);
    }

    fn finish(&self, app: &mut App) {
        choose_executor(app);
    }
}
