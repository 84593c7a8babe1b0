//! Adds Welter's plugins, and applies the command line's settings for them.

use bevy::app::PluginGroupBuilder;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render;

use super::Output;
use crate::{Args, TICK_RATE};

pub(super) fn add(app: &mut App, args: &Args, output: Output) {
    let budget = match (args.tier, output) {
        (None, Output::Window) => Budget::default(),
        (tier, _) => Budget::pinned(tier.unwrap_or_default()),
    };
    app.add_plugins(plugins(args, output))
        .insert_resource(Time::<Fixed>::from_hz(TICK_RATE))
        .insert_resource(Rain::new(args.rain.unwrap_or_default().into()))
        .insert_resource(budget);
    // A tick's systems run one after another, so handing them from core to core only empties caches.
    app.edit_schedule(FixedPostUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    if let Some(mut look) = app.world_mut().get_resource_mut::<BloodLook>() {
        look.enabled = !args.no_blood;
    }
}

fn plugins(args: &Args, output: Output) -> PluginGroupBuilder {
    let settings = welter::Settings::default().with_simd(args.simd.unwrap_or_default());
    let welter = WelterPlugins::default().with_settings(settings).build();
    match output {
        Output::Image => welter.disable::<render::WarmUpPlugin>(),
        Output::BareImage => welter
            .disable::<render::WarmUpPlugin>()
            .disable::<render::ParticlePlugin>()
            .disable::<render::WaterRenderPlugin>()
            .disable::<render::FireRenderPlugin>()
            .disable::<render::SmokeRenderPlugin>()
            .disable::<render::BloodRenderPlugin>()
            .disable::<render::RainRenderPlugin>()
            .disable::<render::FogOfWarPlugin>(),
        Output::Window | Output::WarmImage | Output::None => welter,
    }
}
