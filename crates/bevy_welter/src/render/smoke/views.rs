//! What each camera holds for its smoke: its puffs in order, their light, and the low-resolution picture of them.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::{Extract, RenderApp};
use welter::Tier;

use super::grids::{MAX_GRIDS, SmokeGrids};
use super::layers::MAX_LAYERS;
use super::puffs::{BULGE, Puffs};
use crate::game::WelterState;
use crate::render::budget::Quality;
use crate::render::gpu::{ExtractEffects, Gpu, GpuTexture};
use crate::render::kernel::{
    AddEffect, CameraViewItem, CameraViews, EffectViews, FireGlows, GpuPuff, SmokeBuffer, SmokeHeader,
    ViewSmokeBuffers,
};
use crate::render::particles::Particles;

/// The light texture has two texels for each puff, in rows of this many puffs.
pub const PUFFS_PER_ROW: u32 = 64;

pub struct SmokeView {
    pub picture: GpuTexture,
    pub light: GpuTexture,
    /// The grids in view from far to near, each as the count of puffs that are behind it, and its slot.
    pub grids: [Option<(u32, usize)>; MAX_GRIDS],
    /// Whether the pipeline that ray-marches a grid is ready. Until it is, the billboards keep all of their smoke.
    pub can_march: bool,
    pub has_layers: bool,
}

#[derive(Resource, Default)]
pub struct SmokeViews {
    /// The views by main-world camera.
    pub all: EntityHashMap<SmokeView>,
    /// Scratch space for sorting: each visible puff's sort key and index. The layers are counted after the puffs.
    sorted: Vec<(f32, u32)>,
}

pub fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<SmokeViews>()
        .add_effect(ExtractSchedule, extract_views.in_set(ExtractEffects));
}

/// Gives the pixels along one texel of a camera's smoke, and the sizes of its picture and its light texture.
fn resolution(camera: &Camera, tier: Tier, puffs: usize) -> Option<(u32, [UVec2; 2])> {
    let size = camera.physical_viewport_size().filter(|size| size.min_element() > 0)?;
    let pixels = size.min_element().div_ceil(if tier == Tier::Performance { 270 } else { 540 }).max(2);
    let light = UVec2::new(2 * PUFFS_PER_ROW, (puffs as u32).div_ceil(PUFFS_PER_ROW));
    Some((pixels, [size.map(|side| side.div_ceil(pixels)), light]))
}

/// Fills `sorted` with the puffs and the layers that are in view, from far to near.
fn sort_visible(view: &CameraViewItem, puffs: &Puffs, sorted: &mut Vec<(f32, u32)>) {
    let secrecies = puffs.secrecies.iter().chain(puffs.layers.iter().map(|layer| &layer.secrecy));
    let visible = puffs.spheres().zip(secrecies).zip(0..).filter(|&(((center, radius), secrecy), _)| {
        secrecy.shown_in(view.slot()) > 0.0 && view.sees(center, radius)
    });
    sorted.clear();
    sorted.extend(visible.map(|(((center, _), _), index)| (view.sort_key(center), index)));
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let is_layer = |index: u32| index as usize >= puffs.list.len();
    let mut layers = sorted.iter().filter(|it| is_layer(it.1)).count();
    sorted.retain(|&(_, index)| {
        let is_spare = is_layer(index) && layers > MAX_LAYERS;
        layers -= usize::from(is_spare);
        !is_spare
    });
}

impl SmokeView {
    fn new(gpu: &Gpu, sizes: [UVec2; 2], can_march: bool) -> Self {
        let [picture, light] = sizes.map(|size| GpuTexture::offscreen(gpu, "welter_smoke", size));
        Self { picture, light, grids: default(), can_march, has_layers: false }
    }

    fn resize(&mut self, gpu: &Gpu, sizes: [UVec2; 2]) {
        if [self.picture.size(), self.light.size()] != sizes {
            *self = Self::new(gpu, sizes, self.can_march);
        }
    }

    /// Finds where each grid that is in view belongs among the sorted puffs.
    fn sort_grids(&mut self, view: &CameraViewItem, grids: &SmokeGrids, sorted: &[(f32, u32)]) {
        let boxes = grids.visible_boxes().map(|it| it.filter(|_| self.can_march));
        self.grids = std::array::from_fn(|slot| {
            // A cube's corners are just under 1.74 half sides from its centre.
            let (center, _) = boxes[slot].filter(|&(center, half)| view.sees(center, 1.74 * half))?;
            Some((sorted.partition_point(|&(key, _)| key < view.sort_key(center)) as u32, slot))
        });
        self.grids.sort_unstable();
    }
}

fn extract_views(
    (puffs, glows, grids, particles): (
        Extract<Res<Puffs>>,
        Extract<Res<FireGlows>>,
        Extract<Res<SmokeGrids>>,
        Extract<Option<Res<Particles>>>,
    ),
    (state, quality, cameras): (Extract<Res<WelterState>>, Extract<Res<Quality>>, Extract<CameraViews>),
    (mut views, mut buffers, mut effects): (
        ResMut<SmokeViews>,
        ResMut<ViewSmokeBuffers>,
        ResMut<EffectViews>,
    ),
    gpu: Gpu,
) {
    let SmokeViews { all, sorted } = &mut *views;
    let capacity = state.smokes().capacity() + if puffs.layers.is_empty() { 0 } else { MAX_LAYERS };
    let layer_at =
        |index: u32| (index as usize).checked_sub(puffs.list.len()).map(|index| &puffs.layers[index]);
    all.retain(|&camera, _| cameras.contains(camera));
    buffers.0.retain(|&camera, buffer| {
        buffer.clear();
        cameras.contains(camera) && buffer.capacity() == capacity
    });
    let layers = particles.as_ref().map(|particles| &particles.layers).unwrap_or_default();
    for view in cameras.active().filter(|view| view.layers().intersects(layers)) {
        sort_visible(&view, &puffs, sorted);
        let resolution = resolution(view.camera, quality.tier, capacity).filter(|_| !sorted.is_empty());
        let Some((pixels_per_texel, sizes)) = resolution else { continue };
        let smoke = all.entry(view.entity).or_insert_with(|| SmokeView::new(&gpu, sizes, false));
        smoke.resize(&gpu, sizes);
        smoke.sort_grids(&view, &grids, sorted);
        smoke.has_layers = sorted.iter().any(|&(_, index)| layer_at(index).is_some());

        if let Some(effects) = effects.get_mut(&view.entity) {
            for &(_, index) in sorted.iter() {
                match (layer_at(index), puffs.list.get(index as usize)) {
                    (Some(layer), _) => effects.add_box(layer.corners()),
                    (_, puff) => puff
                        .into_iter()
                        .for_each(|puff| effects.add_sphere(puff.position, BULGE * puff.radius)),
                }
            }
        }

        let header = SmokeHeader {
            grid_brightness: grids.means(|puff| view.air_visibility(puff.position)).into(),
            glows: glows.shown(|hidden| view.shows(hidden)),
            pixels_per_texel: pixels_per_texel as f32,
            ..puffs.header
        };
        let visible = sorted.iter().map(|&(_, index)| {
            let (puff, secrecy) = layer_at(index).map_or_else(
                || (puffs.list[index as usize], puffs.secrecies[index as usize]),
                |layer| (layer.on_gpu(puffs.seconds), layer.secrecy),
            );
            GpuPuff {
                color: puff.color * view.air_visibility(puff.position),
                density: puff.density * secrecy.shown_in(view.slot()),
                share: if smoke.can_march && secrecy.is_public() { puff.share } else { 1.0 },
                ..puff
            }
        });
        let buffer = buffers.0.entry(view.entity).or_insert_with(|| SmokeBuffer::for_view(&gpu, capacity));
        buffer.write(&gpu, header, visible);
    }
}
