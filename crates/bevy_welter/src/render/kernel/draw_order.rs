//! Puts each effect's draw in its place among Bevy's passes and the other effects'.

use bevy::core_pipeline::core_3d::main_opaque_pass_3d;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::ecs::schedule::graph::Direction;
use bevy::ecs::schedule::{InternedSystemSet, NodeId, ScheduleGraph, ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy::render::RenderApp;

use super::activity::AddEffect;
use super::pipelines::{PipelineDesc, WarmUpPipelines};

/// When an effect is drawn: a stage of the frame, and a rank in that stage. A lower rank is drawn first, and the
/// built-in effects leave gaps between theirs.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DrawOrder {
    /// Right after the opaque scene. Bevy's atmosphere, glass and volumetric fog then treat it as a part of that.
    Surface(u16),
    /// Over the main pass and its volumetric fog, before TAA.
    Overlay(u16),
    /// In depth order with the transparent things, after TAA and before bloom. Nothing drawn here enters TAA's history, so
    /// nothing leaves a trail. The system runs once for each of the view's layers, and its shaders keep to that layer's depths.
    Blended(u16),
    /// After each layer of transparent things that the fog of war must fade. The picture from before the layer is in the camera's
    /// spare texture.
    AfterFoggedLayer(u16),
}

/// The sets in `Core3d` that hold all draws of the first two stages.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum DrawStage {
    Surface,
    Overlay,
}

/// Draws the [`DrawOrder::Blended`] effects for one layer of one view.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DrawBlended;

/// Draws the [`DrawOrder::AfterFoggedLayer`] effects.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FadeByFog;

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

    let (label, mut set) = match order {
        DrawOrder::Surface(_) => (Core3d.intern(), order.in_set(DrawStage::Surface)),
        DrawOrder::Overlay(_) => (Core3d.intern(), order.in_set(DrawStage::Overlay)),
        DrawOrder::Blended(_) => (DrawBlended.intern(), order.into_configs()),
        DrawOrder::AfterFoggedLayer(_) => (FadeByFog.intern(), order.into_configs()),
    };
    let mut taken = render.world_mut().get_resource_or_init::<DrawOrders>();
    for &other in
        taken.0.iter().filter(|&other| std::mem::discriminant(other) == std::mem::discriminant(&order))
    {
        assert_ne!(other, order, "two effects would be drawn in no fixed order");
        set = if other < order { set.after(other) } else { set.before(other) };
    }
    taken.0.push(order);
    render.configure_sets(label, set).add_effect(label, system.in_set(order));
}

/// Puts the surfaces first of all that follows the opaque pass, and the overlays last of all that precedes TAA. Bevy does not
/// export the systems of its atmosphere and its volumetric fog, so they are found by what they are ordered against.
pub(super) fn order_against_bevy(app: &mut App) {
    let render = app.sub_app_mut(RenderApp);
    for label in [DrawBlended.intern(), FadeByFog.intern()] {
        render.edit_schedule(label, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    }
    render.edit_schedule(Core3d, |schedule| {
        let mut surface = DrawStage::Surface.in_set(Core3dSystems::MainPass).after(main_opaque_pass_3d);
        for later in
            neighbours(schedule.graph(), main_opaque_pass_3d.into_system_set().intern(), Direction::Outgoing)
        {
            surface = surface.before(later);
        }
        let mut overlay =
            DrawStage::Overlay.after(Core3dSystems::MainPass).before(Core3dSystems::EarlyPostProcess);
        for earlier in
            neighbours(schedule.graph(), Core3dSystems::EarlyPostProcess.intern(), Direction::Incoming)
        {
            overlay = overlay.after(earlier);
        }
        schedule.configure_sets((surface, overlay));
    });
}

/// The sets that name the systems which are ordered directly after or before a set.
fn neighbours(graph: &ScheduleGraph, set: InternedSystemSet, direction: Direction) -> Vec<InternedSystemSet> {
    let own_set = |system: &dyn System<In = (), Out = ()>| system.default_system_sets().first().copied();
    // A system that was added twice cannot be named.
    let is_single = |set: &InternedSystemSet| {
        graph.systems.iter().filter(|(_, system, _)| own_set(&***system) == Some(*set)).count() == 1
    };
    let key = graph.system_sets.get_key(set).map(NodeId::Set);
    let nodes = key.into_iter().flat_map(|key| graph.dependency().graph().neighbors_directed(key, direction));
    nodes.filter_map(|node| own_set(graph.systems.get(node.as_system()?)?)).filter(is_single).collect()
}
