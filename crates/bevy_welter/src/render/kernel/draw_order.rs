//! Puts each effect's draw in its place among Bevy's passes and the other effects'.

use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::ecs::system::ScheduleSystem;
use bevy::pbr::main_transmissive_pass_3d;
use bevy::prelude::*;
use bevy::render::RenderApp;

use super::activity::AddEffect;
use super::pipelines::{PipelineDesc, WarmUpPipelines};

/// When an effect is drawn: a stage of the frame, and a rank in that stage. A lower rank is drawn first, and the
/// built-in effects leave gaps between theirs.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DrawOrder {
    /// On the opaque scene, before water and anything transparent.
    Decal(u16),
    /// At the end of the main pass, over everything in it.
    AfterTransparent(u16),
    /// After TAA and before bloom. Nothing drawn here enters TAA's history, so nothing leaves a trail.
    PostTaa(u16),
}

/// The places that have been taken so far.
#[derive(Resource, Default)]
struct DrawOrders(Vec<DrawOrder>);

/// Adds a system that draws with an `EffectPass` for each camera, and has the warm-up compile its pipelines.
pub fn add_draw<M>(
    app: &mut App,
    order: DrawOrder,
    pipelines: &[&'static PipelineDesc],
    system: impl IntoScheduleConfigs<ScheduleSystem, M>,
) {
    let render = app.sub_app_mut(RenderApp);
    render.world_mut().resource_mut::<WarmUpPipelines>().0.extend(pipelines);

    let mut set = match order {
        DrawOrder::Decal(_) => {
            order.in_set(Core3dSystems::MainPass).after(main_opaque_pass_3d).before(main_transmissive_pass_3d)
        }
        DrawOrder::AfterTransparent(_) => {
            order.in_set(Core3dSystems::MainPass).after(main_transparent_pass_3d)
        }
        DrawOrder::PostTaa(_) => {
            order.after(Core3dSystems::EarlyPostProcess).before(Core3dSystems::PostProcess)
        }
    };
    let mut taken = render.world_mut().get_resource_or_init::<DrawOrders>();
    for &other in &taken.0 {
        assert_ne!(other, order, "two effects would be drawn in no fixed order");
        set = if other < order { set.after(other) } else { set.before(other) };
    }
    taken.0.push(order);
    render.configure_sets(Core3d, set).add_effect(Core3d, system.in_set(order));
}
