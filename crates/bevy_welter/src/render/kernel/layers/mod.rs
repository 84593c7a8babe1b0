//! Draws a camera's transparent things in depth order with its water, its fog of war and its blended effects.
//!
//! Bevy sorts transmissive and blended meshes by their middles and draws them in two passes, which leaves no place between them
//! for a volume of smoke. So where that order would be wrong, the things are split into a few layers, and each is drawn with
//! Bevy's own passes at another point of the frame. A thing's boxes stand for it in Welter's shaders, which compare depths for
//! each pixel:
//!
//! | A layer | Is drawn |
//! |---|---|
//! | With effects behind it | After the part of the effects that is behind its boxes, and before the rest |
//! | Behind a water's surface | After the water, against the depth from before that, and is then faded by the water on the way to its boxes |
//! | Partly or wholly clear of the fog of war | After that fog, and is then faded by the fog at its boxes |
//! | In that fog, before clear ground | Under the fog, and is faded by what that lacks |

mod compose;
mod passes;
mod phases;
mod pieces;
mod plan;
mod things;

use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::core_pipeline::oit::resolve::node::oit_resolve;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::pbr::{Transmissive3d, main_transmissive_pass_3d};
use bevy::prelude::*;
use bevy::render::render_phase::sort_phase_system;
use bevy::render::{Render, RenderApp, RenderSystems};

use self::compose::{Point, compose, is_due};
pub use self::passes::copy_picture;
use super::activity::AddEffect;
use super::draw_order::DrawStage;
use super::effect_view::extract_views;
use crate::render::gpu::ExtractEffects;

/// The sets in `Core3d` that draw the layers of one [`Point`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct DrawLayers(Point);

pub(super) fn plugin(app: &mut App) {
    passes::plugin(app);
    let plan = plan::plan_layers
        .in_set(RenderSystems::PhaseSort)
        .after(sort_phase_system::<Transmissive3d>)
        .after(sort_phase_system::<Transparent3d>);
    let hold_back = (phases::hold_back::<Transmissive3d>, phases::hold_back::<Transparent3d>);
    let give_back = (phases::give_back::<Transmissive3d>, phases::give_back::<Transparent3d>);
    let render = app.sub_app_mut(RenderApp);
    render
        .init_resource::<things::Things>()
        .init_resource::<phases::HeldItems<Transmissive3d>>()
        .init_resource::<phases::HeldItems<Transparent3d>>()
        .add_effect(ExtractSchedule, things::extract_things.after(extract_views).before(ExtractEffects))
        .add_effect(Render, plan)
        .add_effect(Core3d, hold_back.in_set(Core3dSystems::MainPass).before(main_transmissive_pass_3d))
        .add_effect(Core3d, give_back.in_set(Core3dSystems::PostProcess))
        .configure_sets(
            Core3d,
            (
                DrawLayers(Point::MainPass).in_set(Core3dSystems::MainPass).after(oit_resolve),
                DrawLayers(Point::BeforeTaa)
                    .after(DrawStage::Overlay)
                    .before(Core3dSystems::EarlyPostProcess),
                DrawLayers(Point::AfterTaa)
                    .after(Core3dSystems::EarlyPostProcess)
                    .before(Core3dSystems::PostProcess),
            ),
        );
    for point in [Point::MainPass, Point::BeforeTaa, Point::AfterTaa] {
        // The passes that earlier systems have recorded are handed in first. These systems are not metered, since they run
        // Bevy's passes, and effects that meter themselves.
        let draw = (ApplyDeferred, move |world: &mut World| compose(world, point)).chain();
        render.add_systems(Core3d, draw.run_if(is_due(point)).in_set(DrawLayers(point)));
    }
}
