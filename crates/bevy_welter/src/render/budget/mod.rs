//! How much the picture may cost, the tier in force, and how much of its budget is used.

mod governor;
mod lines;
#[cfg(feature = "panel")]
mod panel;
mod quality;
mod screen;
mod settings;
mod usage;

use bevy::camera::CameraUpdateSystems;
use bevy::prelude::*;
use bevy::time::TimeSystems;

pub use self::governor::FrameBusyTime;
pub use self::lines::OverBudget;
#[cfg(feature = "panel")]
pub use self::panel::{BudgetPanel, BudgetPanelPlugin};
pub use self::quality::{Quality, QualityPlugin};
pub use self::screen::{ReadsScene, mesh_bytes};
pub use self::settings::{Budget, TierChanged};
pub use self::usage::{BudgetLine, BudgetUse, ClaimSimulations, CountUse};
use crate::metering::AddMetered;
use crate::render::setup::add_once;

/// Governs the [`Budget`], keeps [`BudgetUse`], and reports what goes over.
#[derive(Clone, Copy, Debug, Default)]
pub struct BudgetPlugin;

impl Plugin for BudgetPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, QualityPlugin);
        let judge =
            (screen::count_textures, lines::read_lines, lines::judge_lines, lines::publish_lines).chain();
        app.init_resource::<FrameBusyTime>()
            .add_plugins(lines::plugin)
            .add_systems(crate::game::AfterLoad, lines::adopt_refusals)
            .add_metered(First, governor::govern.after(TimeSystems).before(quality::begin_frame))
            .add_metered(PostUpdate, judge.after(CountUse).after(CameraUpdateSystems));
    }
}
