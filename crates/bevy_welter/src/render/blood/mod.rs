//! Draws the game's blood: one instanced draw for all that has landed, and one for all that flies.

mod droplets;
mod marks;
mod walls;

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferUsages};
use bevy::render::renderer::RenderQueue;

use super::budget::{BudgetUse, CountUse};
use super::gpu::{Counted, Gpu, PainterPlugin, let_depth_be_read};
use super::particles::{EmitParticles, Particles};
use super::watcher::{WatcherItem, Watchers};
use crate::game::{SolidEntities, WelterState};
use crate::render::idle::{AddEffect, LetGo, reset};

/// How blood is drawn. None of it changes game state.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BloodLook {
    /// While this is off none is drawn, and nothing is held on the GPU for it.
    pub enabled: bool,
    /// Its colour when fresh.
    pub wet: Color,
    /// Its colour when dry.
    pub dry: Color,
    /// How far a drawn surface may lie from its solid's and still take its marks, in metres. The default is 0.02.
    /// Whatever lies flatter than this on a mark is stained too.
    pub depth: f32,
    /// Cameras that share one of these layers draw it.
    pub layers: RenderLayers,
}

impl Default for BloodLook {
    fn default() -> Self {
        Self {
            enabled: true,
            wet: Color::linear_rgb(0.115, 0.0015, 0.002),
            dry: Color::linear_rgb(0.05, 0.016, 0.009),
            depth: 0.02,
            layers: default(),
        }
    }
}

impl BloodLook {
    /// Its wet and its dry colour, and its depth. Those that make no sense give way to the defaults.
    pub(super) fn numbers(&self) -> (Vec3, Vec3, f32) {
        let [wet, dry] = [self.wet, self.dry].map(|color| color.to_linear().to_vec3());
        if wet.is_finite() && dry.is_finite() && (1.0e-3..=1.0).contains(&self.depth) {
            // A surface sends back no more light than it gets, and a huge number would overflow the picture.
            return (wet.clamp(Vec3::ZERO, Vec3::ONE), dry.clamp(Vec3::ZERO, Vec3::ONE), self.depth);
        }
        error_once!(
            "Welter takes the default `BloodLook`: colours must be finite, and `depth` from 0.001 to 1"
        );
        Self::default().numbers()
    }
}

/// Draws blood as [`BloodLook`] says. It holds nothing on the GPU until there is some, and draws nothing in an app
/// without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct BloodRenderPlugin;

impl Plugin for BloodRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<BloodLook>();
        if !super::has_renderer(app) {
            return;
        }
        super::add_once(app, PainterPlugin);
        app.init_resource::<SolidEntities>()
            .init_resource::<InUse>()
            .add_plugins((marks::plugin, droplets::plugin))
            .add_effect(PostUpdate, prepare.in_set(CountUse).before(EmitParticles))
            .add_effect(Last, reset::<InUse>.in_set(LetGo));
    }
}

/// Whether blood is drawn, and there has been some since it last was not.
#[derive(Resource, Default)]
struct InUse(bool);

fn sees_marks(watcher: &WatcherItem, blood: &welter::Blood, look: &BloodLook) -> bool {
    // A mark's fringe, and a tick's motion of its solid, reach a little farther.
    let is_seen =
        |plot: &welter::Plot| !plot.is_empty() && watcher.sees(plot.pose.position, plot.reach() + 1.5);
    watcher.layers().intersects(&look.layers) && blood.plots().iter().any(is_seen)
}

fn prepare(
    (state, look): (Res<WelterState>, Res<BloodLook>),
    (mut in_use, mut used, particles): (ResMut<InUse>, ResMut<BudgetUse>, Option<ResMut<Particles>>),
    mut cameras: ParamSet<(Watchers, Query<&mut Camera3d>)>,
) {
    let blood = state.blood();
    in_use.0 = look.enabled && (in_use.0 || blood.is_moving() || !blood.marks().is_empty());
    if in_use.0 {
        used.shows_effects |= cameras.p0().active().any(|watcher| sees_marks(&watcher, blood, &look));
        let_depth_be_read(cameras.p1());
        particles.into_iter().for_each(|mut particles| particles.unpooled += blood.droplets().len() as u32);
    }
}

/// A list of fixed capacity, and its copy on the GPU.
struct Mirror<T> {
    items: Vec<T>,
    capacity: usize,
    buffer: Counted<Buffer>,
}

impl<T: bytemuck::Pod> Mirror<T> {
    fn new(device: &Gpu, label: &'static str, capacity: usize) -> Self {
        let size = (capacity.max(1) * size_of::<T>()) as u64;
        let buffer = device.buffer(label, size, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        Self { items: Vec::with_capacity(capacity), capacity, buffer }
    }

    /// Sends the items from this one on.
    fn send(&self, queue: &RenderQueue, first: usize) {
        if first < self.items.len() {
            queue.write_buffer(
                &self.buffer,
                (first * size_of::<T>()) as u64,
                bytemuck::cast_slice(&self.items[first..]),
            );
        }
    }
}
