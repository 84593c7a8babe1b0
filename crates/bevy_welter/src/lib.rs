//! Water, fire, smoke, wind, rain, blood and senses for Bevy that the game's rules can read: bodies that float on the drawn waves
//! through Avian, Jolt or Rapier, fire that spreads, smoke that hides, blood to track, and a fog of war that shows who sees whom.
//!
//! ```no_run
//! # #[cfg(feature = "avian")] {
//! use avian3d::prelude::*;
//! use bevy::prelude::*;
//! use bevy_welter::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, PhysicsPlugins::default(), WelterPlugins::default()))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn(Water::ocean(SeaState::MODERATE));
//!         // Lighter than water, so it floats. It needs no component of ours.
//!         commands.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), ColliderDensity(600.0)));
//!         commands.spawn((DirectionalLight::default(), Transform::default().looking_to(-Vec3::ONE, Vec3::Y)));
//!         commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 3.0, 9.0)));
//!     })
//!     .run();
//! # }
//! ```
//!
//! What affects the game lives in [`game`], runs on the CPU in fixed ticks, and needs only
//! `MinimalPlugins`. [`physics`] ties it to Avian, Jolt, Rapier or an engine of your own.
//! What is only seen lives in `render`, and never writes to game state. Every position and size is in
//! metres, every time in seconds and every angle in radians.
//!
//! | Feature | Gives |
//! |---|---|
//! | `render` (default) | drawn water, fire, smoke, rain, blood, particles, the fog of war, and the budget |
//! | `avian` | buoyancy for ordinary Avian bodies, and solids from its colliders |
//! | `jolt` | `JoltPlugin`: a Jolt world run from components, with buoyancy |
//! | `rapier` | buoyancy for ordinary bevy_rapier bodies, and solids from its colliders |
//! | `conformance` | `physics::conformance`: checks a physics backend against its engine |
//! | `ggrs` | `WelterGgrsPlugin`: rollback under bevy_ggrs |
//! | `replicon` | `WelterRepliconPlugin`: a server and its clients under bevy_replicon |
//! | `gizmos` | `SightGizmoPlugin` |
//! | `panel` | `BudgetPanelPlugin` |
//! | `mesh` (part of `render`) | `LevelFromMeshes`, which makes solids, water and fuel from a scene, and `shape_from_mesh` |
//!
//! # Why does my body...
//!
//! - **sit on top of the water like a balloon?** Avian's and Rapier's default density is 1 kg/m³. Wood is about 600.
//! - **jitter against the waves?** The water is drawn between ticks. Give the body Avian's
//!   `TransformInterpolation`.
//! - **fall straight through?** Only dynamic bodies with a solid collider float. If a size or a
//!   setting makes no sense, the log names the entity and the field, once.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

pub mod game;
#[cfg(feature = "ggrs")]
pub mod ggrs;
mod metering;
pub mod physics;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "replicon")]
pub mod replicon;

use bevy::app::PluginGroupBuilder;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
pub use welter;

/// What most games use.
pub mod prelude {
    pub use welter::{
        Alertness, DepthMap, Explosion, ExposureChange, Flame, FogStyle, FuelMask, GridSettings, HeightField,
        Noise, Region, RiverPoint, Save, SeaState, Shape, Stops, Subsystem, Tier, WaterDrag, Wave,
    };

    pub use crate::WelterPlugins;
    pub use crate::game::{
        AlertnessChanged, Audience, Awareness, BloodSettings, Boat, Buoyancy, Burnt, BurntOut, Cloaked,
        Compartment, ComputedWindLoad, Couplings, Detector, ElementExposure, ElementSensor, EnteredWater,
        ExitedWater, Exploded, ExplosionHit, ExposureChanged, Extinguished, Fire, Flammable, FlammableShape,
        Flooding, GainedSight, GroundFuel, Heard, Hearing, Hull, Ignited, InWater, LagCompensation, Lamp,
        Lighting, LockedTarget, LostSight, Mirrored, NoBuoyancy, OnFire, Opening, Parked, Pump, Radar, Rain,
        Sail, SeenBy, Shore, Sight, SightSettings, Sightable, Smoke, Solid, Splashed, Stained, Stance,
        StateCommands, Suspicion, Team, TeamGrid, Water, WaterExclusion, WaterSensor, Welter, WelterCommands,
        WelterEntityCommands, WelterId, WelterState, WelterSystems, Wind, WindVolume, Windage, Wound,
        ZoneAnchor,
    };
    #[cfg(feature = "mesh")]
    pub use crate::game::{LevelFromMeshes, MeshRole, shape_from_mesh};
    #[cfg(feature = "ggrs")]
    pub use crate::ggrs::WelterGgrsPlugin;
    pub use crate::physics::LayerStops;
    #[cfg(feature = "jolt")]
    pub use crate::physics::jolt::{JoltBody, JoltCollider, JoltLink, JoltPlugin, JoltSystems, JoltWorld};
    #[cfg(feature = "render")]
    pub use crate::render::{
        AlwaysShown, BloodLook, Budget, BudgetUse, Burst, EffectCutoff, FireLook, FlameFlipbook, Flipbook,
        FogEnabled, FogInState, FogOfWar, Minimap, NoSplashes, OverBudget, Particles, RainLook, Readiness,
        RippleFocus, Ripples, SmokeFocus, SmokeLook, Splat, TierChanged, WaterLook, WaterStyle,
        WaterStylePlugin, effects_are_ready,
    };
    #[cfg(feature = "replicon")]
    pub use crate::replicon::WelterRepliconPlugin;
}

/// Welter's plugins. Any but [`TickPlugin`](game::TickPlugin) can be left out.
///
/// Add them after Bevy's own. The drawing plugins do nothing in an app without a renderer.
#[derive(Clone, Debug)]
pub struct WelterPlugins {
    schedule: InternedScheduleLabel,
    settings: welter::Settings,
}

impl WelterPlugins {
    /// Ticks in `schedule`, which must be the one that steps physics. The default is `FixedPostUpdate`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), settings: default() }
    }

    /// Sets the capacities and the first tick. In one of Bevy's fixed schedules the tick rate
    /// follows `Time<Fixed>`; in any other it is the one given here.
    #[must_use]
    pub fn with_settings(self, settings: welter::Settings) -> Self {
        Self { settings, ..self }
    }
}

impl Default for WelterPlugins {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl PluginGroup for WelterPlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(game::TickPlugin::new(self.schedule, self.settings))
            .add(game::WaterPlugin)
            .add(game::SolidPlugin)
            .add(game::WindPlugin)
            .add(game::RainPlugin)
            .add(game::FirePlugin)
            .add(game::SmokePlugin)
            .add(game::BloodPlugin)
            .add(game::LampPlugin)
            .add(game::SightPlugin)
            .add(game::HearingPlugin)
            .add(game::AwarenessPlugin)
            .add(game::ImpactPlugin)
            .add(game::ExposurePlugin)
            .add(game::ZonePlugin);
        #[cfg(feature = "mesh")]
        let group = group.add(game::LevelPlugin);
        #[cfg(feature = "avian")]
        let group = group.add(physics::avian::AvianPlugin);
        #[cfg(feature = "rapier")]
        let group = group.add(physics::rapier::RapierPlugin);
        #[cfg(feature = "render")]
        let group = group
            .add(render::BudgetPlugin)
            .add(render::ParticlePlugin)
            .add(render::WaterRenderPlugin)
            .add(render::FireRenderPlugin)
            .add(render::SmokeRenderPlugin)
            .add(render::BloodRenderPlugin)
            .add(render::RainRenderPlugin)
            .add(render::FogOfWarPlugin)
            .add(render::WarmUpPlugin)
            .add(render::DeviceRecoveryPlugin);
        group
    }
}
