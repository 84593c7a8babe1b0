//! Times whole frames off screen, and again with the water hidden if there is any.

use std::time::{Duration, Instant};

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_welter::prelude::*;

use crate::bench::Samples;
use crate::offscreen;

/// Frames that are drawn before any is timed.
const WARM_UP_FRAMES: u32 = 4;

/// Prints the median times of `frames` frames each way, and of each pass where the GPU has timestamps.
pub fn print(app: &mut App, frames: u32) -> Result<(), String> {
    println!("Medians of {frames} frames on {}:", app.world().resource::<RenderAdapterInfo>().name);
    let has_water = app.world().resource::<crate::scenes::Scene>().water.is_some();
    let ways = [("water drawn ", Visibility::Inherited), ("water hidden", Visibility::Hidden)];
    for &(name, visibility) in if has_water { &ways[..] } else { &[("", Visibility::Inherited)] } {
        let world = app.world_mut();
        world
            .query_filtered::<&mut Visibility, With<Water>>()
            .iter_mut(world)
            .for_each(|mut shown| *shown = visibility);
        let mut times = std::collections::BTreeMap::<String, Samples>::new();
        for frame in 0..WARM_UP_FRAMES + frames {
            app.world_mut()
                .resource_mut::<DiagnosticsStore>()
                .iter_mut()
                .for_each(|line| line.clear_history());
            let start = Instant::now();
            offscreen::frame(app, Duration::from_secs(1) / 60)?;
            let whole = ("whole frame, CPU and GPU in turn", 1.0e3 * start.elapsed().as_secs_f64());
            let passes = app.world().resource::<DiagnosticsStore>().iter().filter_map(|line| {
                let pass = line.path().as_str().strip_prefix("render/")?.strip_suffix("/elapsed_gpu")?;
                Some((pass, line.value()?)).filter(|_| pass.contains("welter"))
            });
            for (what, time) in passes.chain([whole]).filter(|_| frame >= WARM_UP_FRAMES) {
                times.entry(what.into()).or_default().push(time);
            }
        }
        for (what, times) in times {
            println!("  {name} {:>44}  {what}", times.describe_milliseconds());
        }
    }
    Ok(())
}
