//! Each fogged camera's data on the GPU: made once, and written in place every frame.

use bevy::asset::embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, RenderApp, RenderStartup};
use welter::{Exploration, Fan, FogStyle, TeamGrid, Tick};

use super::{FogFans, FogOfWar, FogSystems, fans, pass};
use crate::game::{Team, WelterState};
use crate::render::gpu::{Counted, DataTexture, ExtractEffects, Gpu, let_depth_be_read};
use crate::render::idle::AddEffect;

const FANS_SIZE: UVec2 = UVec2::new(*Fan::RAYS.end() as u32, FogOfWar::MAX_VIEWERS as u32);

/// The WGSL struct `Fog`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct FogUniform {
    /// To the world, less the camera's position.
    offset_from_clip: [f32; 16],
    viewport: [f32; 4],
    /// Each viewer's X and Z less the camera's, and its range.
    viewers: [[f32; 4]; FogOfWar::MAX_VIEWERS],
    /// The grid's corner less the camera's position, and its size.
    grid: [f32; 4],
    color: [f32; 3],
    opacity: f32,
    /// The middle weight first.
    weights: [f32; 3],
    unexplored_opacity: f32,
    clear_share: f32,
    wall_strength: f32,
    wall_softness: f32,
    spread: f32,
    spread_from: f32,
    rays: u32,
    viewer_count: u32,
    crowded: u32,
}

pub(super) struct Overlay {
    pub uniform: Counted<Buffer>,
    pub fans: DataTexture,
    /// With the tick and the team that it shows.
    pub grid: Option<(DataTexture, Option<(Tick, Option<Team>)>)>,
    pub drawn: bool,
    pub binding: Option<pass::Binding>,
}

/// By the camera's entity in the main world.
#[derive(Resource, Default)]
pub(super) struct Overlays(pub EntityHashMap<Overlay>);

pub(super) fn plugin(app: &mut App) {
    crate::render::add_once(app, crate::render::gpu::GpuPlugin);
    embedded_asset!(app, "overlay.wgsl");
    app.add_effect(PostUpdate, equip_cameras.in_set(FogSystems).after(fans::follow_viewers));
    app.sub_app_mut(RenderApp)
        .init_resource::<Overlays>()
        // This runs again with a new device, to which the old resources are no use.
        .add_systems(RenderStartup, |mut overlays: ResMut<Overlays>| overlays.0.clear())
        .add_effect(ExtractSchedule, extract_overlays.in_set(ExtractEffects));
    pass::add_to(app.sub_app_mut(RenderApp));
}

fn equip_cameras(cameras: Query<&mut Camera3d, With<FogOfWar>>) {
    let_depth_be_read(cameras);
}

fn grid_shown<'a>(state: &'a WelterState, fog: &FogOfWar, fans: &FogFans) -> Option<&'a TeamGrid> {
    state.perception().grid(fans.team.filter(|_| fog.shows_grid)?.into())
}

fn extract_overlays(
    state: Extract<Res<WelterState>>,
    cameras: Extract<Query<(Entity, &Camera, &GlobalTransform, &FogOfWar, &FogFans), With<Camera3d>>>,
    mut overlays: ResMut<Overlays>,
    (device, queue): (Gpu, Res<RenderQueue>),
    mut texels: Local<Vec<[u8; 2]>>,
) {
    overlays.0.retain(|&camera, _| cameras.contains(camera));
    for (entity, camera, placed, fog, fans) in &cameras {
        let overlay = overlays.0.entry(entity).or_insert_with(|| Overlay {
            uniform: device.uniform_buffer::<FogUniform>("welter_fog_uniform"),
            fans: DataTexture::new(&device, "welter_fog_fans", FANS_SIZE, TextureFormat::R32Float),
            grid: None,
            drawn: false,
            binding: None,
        });
        let grid = grid_shown(&state, fog, fans);
        let grid_size = grid.map(|grid| grid.settings().cells);
        if overlay.grid.as_ref().map(|(texture, _)| texture.size()) != grid_size {
            let make =
                |size| (DataTexture::new(&device, "welter_fog_grid", size, TextureFormat::Rg8Unorm), None);
            (overlay.grid, overlay.binding) = (grid_size.map(make), None);
        }
        overlay.drawn = fans.drawn && camera.is_active;
        if !overlay.drawn {
            continue;
        }

        let mut hits = [[0.0; FANS_SIZE.x as usize]; FogOfWar::MAX_VIEWERS];
        for (row, (_, fan)) in hits.iter_mut().zip(fans.iter()) {
            row.iter_mut().zip(fan.hits()).for_each(|(texel, hit)| *texel = hit);
        }
        overlay.fans.write(&queue, bytemuck::cast_slice(hits.as_flattened()));
        queue.write_buffer(
            &overlay.uniform,
            0,
            bytemuck::bytes_of(&FogUniform::new(camera, placed, fog, fans, grid)),
        );
        if let (Some(grid), Some((texture, shown))) = (grid, &mut overlay.grid)
            && shown.replace((state.tick(), fans.team)) != Some((state.tick(), fans.team))
        {
            texels.clear();
            let levels = [Exploration::Explored, Exploration::Visible];
            texels.extend(grid.cells().map(|cell| levels.map(|level| u8::MAX * u8::from(cell >= level))));
            texture.write(&queue, texels.as_flattened());
        }
    }
}

impl FogUniform {
    fn new(
        camera: &Camera,
        placed: &GlobalTransform,
        fog: &FogOfWar,
        fans: &FogFans,
        grid: Option<&TeamGrid>,
    ) -> Self {
        let (style, eye) = (fog.style, placed.translation());
        let viewport = camera.physical_viewport_rect().unwrap_or_default().as_rect();
        let mut viewers = [[0.0; 4]; FogOfWar::MAX_VIEWERS];
        for (slot, (_, fan)) in viewers.iter_mut().zip(fans.iter()) {
            *slot = [fan.eye().x - eye.x, fan.eye().z - eye.z, fan.range(), 0.0];
        }
        let area = |grid: &TeamGrid| {
            let (corner, size) =
                (grid.settings().corner - eye, grid.settings().cells.as_vec2() * grid.settings().cell_size);
            [corner.x, corner.z, size.x, size.y]
        };
        let ([red, green, blue], [.., middle, near, far]) = (style.color, FogStyle::WEIGHTS);
        let mut turn = placed.to_matrix();
        turn.w_axis = [0.0, 0.0, 0.0, 1.0].into();
        Self {
            offset_from_clip: (turn * camera.clip_from_view().inverse()).to_cols_array(),
            viewport: [viewport.min.x, viewport.min.y, viewport.width(), viewport.height()],
            viewers,
            grid: grid.map(area).unwrap_or_default(),
            color: Color::srgb_u8(red, green, blue).to_linear().to_f32_array_no_alpha(),
            opacity: style.opacity,
            weights: [middle, near, far],
            unexplored_opacity: style.unexplored_opacity,
            clear_share: style.clear_share,
            wall_strength: style.wall_strength,
            wall_softness: style.wall_softness,
            spread: style.spread,
            spread_from: FogStyle::SPREAD_FROM,
            rays: Fan::new(fog.rays).rays() as u32,
            viewer_count: fans.iter().len() as u32,
            crowded: fans.crowded.into(),
        }
    }
}
