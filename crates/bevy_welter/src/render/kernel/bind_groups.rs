//! Keeps the bind groups that effects have drawn with lately.

use std::hash::{BuildHasher, Hash, Hasher};

use bevy::platform::collections::HashMap;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

use super::activity::AddEffect;
use super::smoke_buffer::SmokeBuffer;
use crate::render::gpu::{Binding, Gpu, bind_group, tiling_sampler};

/// A bind group that has not been used for this many frames is dropped, which frees what only it held.
const IDLE_FRAMES: u32 = 4;

#[derive(Resource)]
pub struct BindGroupCache {
    /// The bind groups, by layout and a hash of what is bound, each with the frames since its last use.
    groups: HashMap<(BindGroupLayoutId, u64), (BindGroup, u32)>,
    /// A trilinear sampler that repeats.
    pub sampler: Sampler,
    /// What is bound for a view with no smoke, and the frames since its last use.
    no_smoke: Option<(SmokeBuffer, u32)>,
}

impl FromWorld for BindGroupCache {
    fn from_world(world: &mut World) -> Self {
        Self { groups: default(), sampler: tiling_sampler(world.resource::<RenderDevice>()), no_smoke: None }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<BindGroupCache>()
        .add_effect(Render, evict.in_set(RenderSystems::Cleanup));
}

fn evict(mut cache: ResMut<BindGroupCache>) {
    let is_recent = |idle: &mut u32| {
        *idle += 1;
        *idle <= IDLE_FRAMES
    };
    cache.groups.retain(|_, (_, idle)| is_recent(idle));
    cache.no_smoke.take_if(|(_, idle)| !is_recent(idle));
}

impl BindGroupCache {
    /// Finds or creates the group that has these bindings.
    pub fn get<'a>(
        &mut self,
        gpu: &Gpu,
        (label, layout): (&'static str, &BindGroupLayout),
        bindings: impl Iterator<Item = Binding<'a>> + Clone,
    ) -> BindGroup {
        let mut hasher = FixedHasher.build_hasher();
        bindings.clone().for_each(|binding| binding.hash(&mut hasher));
        let create = || (bind_group(gpu, label, layout, bindings), 0);
        let (group, idle) = self.groups.entry((layout.id(), hasher.finish())).or_insert_with(create);
        *idle = 0;
        group.clone()
    }

    pub(super) fn no_smoke(&mut self, gpu: &Gpu) -> Buffer {
        let (buffer, idle) = self.no_smoke.get_or_insert_with(|| (SmokeBuffer::for_view(gpu, 0), 0));
        *idle = 0;
        buffer.buffer().clone()
    }
}
