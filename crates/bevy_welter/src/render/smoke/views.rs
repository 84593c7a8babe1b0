//! What each camera holds for its smoke: its puffs in order, their light, and the small picture of them.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use welter::Tier;

use super::billows;
use super::grids::{MAX_GRIDS, SmokeGrids};
use super::puffs::{BULGE, Puffs};
use crate::game::WelterState;
use crate::render::budget::Quality;
use crate::render::cover::{Cover, Covers, DrawnPuff, Header};
use crate::render::gpu::{DataTexture, ExtractEffects, Gpu, let_depth_be_read};
use crate::render::idle::{AddEffect, LetGo, reset};
use crate::render::particles::Particles;
use crate::render::watcher::Watchers;

/// Each puff has two texels of light, in rows of this many puffs.
pub(super) const PUFFS_PER_ROW: u32 = 64;

pub(super) struct View {
    pub picture: DataTexture,
    pub light: DataTexture,
    /// The grids in sight from far to near, each with the count of puffs that are behind it.
    pub grids: [Option<(u32, usize)>; MAX_GRIDS],
    /// Until this camera can draw a grid, its particles keep all of their smoke.
    pub can_march: bool,
}

#[derive(Resource, Default)]
pub(super) struct Views {
    pub billows: Option<DataTexture>,
    /// By main-world camera.
    pub all: EntityHashMap<View>,
    sorted: Vec<(f32, u32)>,
    packed: Vec<DrawnPuff>,
}

/// How many pixels make a side of one texel, and the sizes of the picture and the light.
fn sizes(camera: &Camera, tier: Tier, puffs: usize) -> Option<(u32, [UVec2; 2])> {
    let size = camera.physical_viewport_size().filter(|size| size.min_element() > 0)?;
    let coarseness = size.min_element().div_ceil(if tier == Tier::Performance { 270 } else { 540 }).max(2);
    let light = UVec2::new(2 * PUFFS_PER_ROW, (puffs as u32).div_ceil(PUFFS_PER_ROW));
    Some((coarseness, [size.map(|side| side.div_ceil(coarseness)), light]))
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Views>()
        .add_effect(ExtractSchedule, extract_views.in_set(ExtractEffects))
        .add_effect(ExtractSchedule, (reset::<Views>, reset::<Covers>).in_set(LetGo));
}

pub(super) fn equip_cameras(state: Res<WelterState>, cameras: Query<&mut Camera3d>) {
    if !state.smokes().puffs().is_empty() {
        let_depth_be_read(cameras);
    }
}

pub(super) fn extract_views(
    (puffs, grids, particles): (
        Extract<Res<Puffs>>,
        Extract<Res<SmokeGrids>>,
        Extract<Option<Res<Particles>>>,
    ),
    (state, quality, watchers): (Extract<Res<WelterState>>, Extract<Res<Quality>>, Extract<Watchers>),
    (mut views, mut covers): (ResMut<Views>, ResMut<Covers>),
    (device, queue): (Gpu, Res<RenderQueue>),
) {
    let (Views { billows, all, sorted, packed }, capacity) = (&mut *views, state.smokes().capacity());
    all.retain(|&camera, _| watchers.contains(camera));
    covers.views.retain(|&camera, (cover, count)| {
        *count = 0;
        watchers.contains(camera) && cover.0.size() == Cover::bytes(capacity)
    });
    if puffs.list.is_empty() {
        return;
    }
    billows.get_or_insert_with(|| {
        let texture = DataTexture::volume(&device, "welter_smoke", billows::SIDE, TextureFormat::R8Unorm);
        texture.write(&queue, &billows::TEXELS);
        texture
    });
    let layers = particles.as_ref().map(|particles| &particles.layers);
    for watcher in watchers
        .active()
        .filter(|it| it.layers().intersects(Option::<&RenderLayers>::unwrap_or_default(layers)))
    {
        let seen =
            puffs.list.iter().zip(0..).filter(|(puff, _)| watcher.sees(puff.position, BULGE * puff.radius));
        sorted.clear();
        sorted.extend(seen.map(|(puff, index)| (watcher.order(puff.position), index)));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (Some((coarseness, wanted)), false) =
            (sizes(watcher.camera, quality.tier, capacity), sorted.is_empty())
        else {
            continue;
        };
        let make = || {
            let [picture, light] = wanted.map(|size| DataTexture::canvas(&device, "welter_smoke", size));
            View { picture, light, grids: default(), can_march: false }
        };
        let view = all.entry(watcher.entity).or_insert_with(make);
        if [view.picture.size(), view.light.size()] != wanted {
            *view = View { can_march: view.can_march, ..make() };
        }
        packed.clear();
        packed.extend(sorted.iter().map(|&(_, index)| puffs.list[index as usize]).map(|puff| DrawnPuff {
            color: puff.color * watcher.clearness(puff.position),
            share: if view.can_march { puff.share } else { 1.0 },
            ..puff
        }));
        let boxes = grids.boxes().map(|it| it.filter(|_| view.can_march));
        view.grids = std::array::from_fn(|slot| {
            let (center, _) = boxes[slot].filter(|&(center, half)| watcher.sees(center, 1.74 * half))?;
            Some((sorted.partition_point(|&(order, _)| order < watcher.order(center)) as u32, slot))
        });
        view.grids.sort_unstable();
        let grid_brightness = grids.means(|puff| watcher.clearness(puff.position));
        let (cover, count) = covers
            .views
            .entry(watcher.entity)
            .or_insert_with(|| (Cover::new(&device, "welter_smoke", capacity), 0));
        cover.write(
            &queue,
            &Header { grid_brightness, coarseness: coarseness as f32, ..puffs.header },
            packed,
        );
        *count = packed.len() as u32;
    }
}
