//! Shows the budget on screen.

use std::fmt::Write;

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;

use super::lines::LineMonitors;
use super::settings::Budget;
use super::usage::BudgetUse;

/// The text that lists each line that is in use. Hide, move or restyle it as any other.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[require(Text)]
pub struct BudgetPanel;

/// Spawns a [`BudgetPanel`] in the top right corner. With Bevy's `RenderDiagnosticsPlugin`, on a GPU that has
/// timestamps, it also lists the time of each of Welter's passes.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("debug overlay", "HUD"))]
pub struct BudgetPanelPlugin;

impl Plugin for BudgetPanelPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().spawn((
            BudgetPanel,
            TextFont::from_font_size(13.0),
            BackgroundColor(Color::BLACK.with_alpha(0.7)),
            Node {
                position_type: PositionType::Absolute,
                top: px(8),
                right: px(8),
                padding: UiRect::all(px(8)),
                ..default()
            },
        ));
        app.add_systems(Update, write_panel.run_if(resource_exists::<LineMonitors>));
    }
}

fn write_panel(
    panels: Query<(&mut Text, &Visibility), With<BudgetPanel>>,
    (budget, used, store): (Res<Budget>, Res<BudgetUse>, Res<DiagnosticsStore>),
    (time, mut waited): (Res<Time<Real>>, Local<f32>),
) -> Result {
    // Figures that change in every frame cannot be read.
    *waited += time.delta_secs();
    if *waited < 0.25 && !time.delta().is_zero() {
        return Ok(());
    }
    *waited = 0.0;
    for (mut text, _) in panels.into_iter().filter(|(_, shown)| **shown != Visibility::Hidden) {
        let (text, by) = (&mut text.0, if budget.is_pinned { "pinned" } else { "governed" });
        text.clear();
        write!(text, "{} tier, {by}", budget.tier.min(budget.cap).name())?;
        for line in used.lines.iter().filter(|line| line.used > 0.0 || line.refused > 0) {
            let (name, unit, digits) = match line.name {
                "cpu_milliseconds" => ("CPU ms a tick", 1.0, 2),
                "gpu_bytes" => ("GPU MB", 1.0e6, 1),
                name => (name.trim_start_matches("max_"), 1.0, 0),
            };
            let verdict = if used.exceeded.contains(&line.name) { "OVER" } else { "" };
            write!(
                text,
                "\n{name:20}{:7.digits$} / {:<8.digits$}{verdict}",
                line.used / unit,
                line.limit / unit
            )?;
        }
        write!(text, "\n{:20}{:7.2}", "CPU ms drawing", used.drawing_milliseconds)?;
        for pass in store.iter() {
            let name = pass
                .path()
                .as_str()
                .strip_prefix("render/welter_")
                .and_then(|it| it.strip_suffix("/elapsed_gpu"));
            if let Some((name, time)) = name.zip(pass.smoothed()) {
                write!(text, "\n{name:20}{time:7.2} GPU ms")?;
            }
        }
    }
    Ok(())
}
