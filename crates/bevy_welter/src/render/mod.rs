//! What is only seen. It reads game state once a frame, and never writes to it.

// Each layer imports only those listed before it:
//
// 1. `setup` and `gpu`: plumbing that knows of no effect.
// 2. `budget`, `warm_up` and `recovery`.
// 3. `kernel`: the services that effects share, and with which they register.
// 4. `particles`: the pool that other effects emit into.
// 5. `blood`, `fire`, `fog`, `rain`, `smoke` and `water`, none of which imports another.

#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "nothing here is game state")]

mod blood;
mod budget;
mod fire;
mod fog;
mod gpu;
mod kernel;
mod particles;
mod rain;
mod recovery;
mod setup;
mod smoke;
mod warm_up;
mod water;

pub use blood::{BloodLook, BloodRenderPlugin};
pub use budget::{Budget, BudgetLine, BudgetPlugin, BudgetUse, FrameBusyTime, OverBudget, TierChanged};
#[cfg(feature = "panel")]
pub use budget::{BudgetPanel, BudgetPanelPlugin};
pub use fire::{FireLight, FireLook, FireRenderPlugin, FlameFlipbook};
pub use fog::{FogEnabled, FogInState, FogOfWar, FogOfWarPlugin, FogSystems, LastSeen, Minimap};
#[cfg(feature = "gizmos")]
pub use fog::{SightGizmoPlugin, SightGizmos};
pub use kernel::{AlwaysShown, EffectCutoff, FogFans};
pub use particles::{Burst, Flipbook, ParticlePlugin, Particles};
pub use rain::{RainLook, RainRenderPlugin};
pub use recovery::DeviceRecoveryPlugin;
#[cfg(feature = "test-support")]
pub use smoke::SmokeGridTextures;
pub use smoke::{SmokeFocus, SmokeGrids, SmokeLook, SmokeRenderPlugin};
pub use warm_up::{Readiness, WarmUpPlugin, effects_are_ready};
#[cfg(feature = "test-support")]
pub use water::RippleGrids;
pub use water::{
    NoSplashes, RippleFocus, Ripples, Splat, WaterLook, WaterRenderPlugin, WaterStyle, WaterStylePlugin,
};

pub use crate::game::WaterExclusion;

#[cfg(test)]
mod tests {
    use bevy::reflect::TypePath;

    use super::*;

    /// Scene files name a type by its path, so moving one to another module must not change that.
    #[test]
    fn reflected_types_keep_the_paths_that_scene_files_hold() {
        for (path, released) in [
            (BloodLook::type_path(), "blood::BloodLook"),
            (Budget::type_path(), "budget::Budget"),
            (BudgetLine::type_path(), "budget::lines::BudgetLine"),
            (FireLight::type_path(), "fire::lights::FireLight"),
            (FireLook::type_path(), "fire::look::FireLook"),
            (FlameFlipbook::type_path(), "fire::look::FlameFlipbook"),
            (FogEnabled::type_path(), "fog::FogEnabled"),
            (FogFans::type_path(), "fog::fans::FogFans"),
            (FogOfWar::type_path(), "fog::FogOfWar"),
            (FrameBusyTime::type_path(), "budget::governor::FrameBusyTime"),
            (NoSplashes::type_path(), "water::splashes::NoSplashes"),
            (OverBudget::type_path(), "budget::lines::OverBudget"),
            (Readiness::type_path(), "warm_up::Readiness"),
            (RippleFocus::type_path(), "water::ripples::RippleFocus"),
            (SmokeFocus::type_path(), "smoke::grids::SmokeFocus"),
            (SmokeLook::type_path(), "smoke::SmokeLook"),
            (TierChanged::type_path(), "budget::TierChanged"),
            (WaterExclusion::type_path(), "water::exclusion::WaterExclusion"),
            (WaterLook::type_path(), "water::look::WaterLook"),
        ] {
            assert_eq!(path, format!("bevy_welter::render::{released}"));
        }
    }
}
