//! The structs of `overlay.wgsl`, which describes their fields.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use welter::{Fan, FogStyle, TeamGrid};

use super::settings::FogOfWar;
use crate::render::kernel::FogFans;

/// The WGSL struct `Viewer`.
#[derive(ShaderType, Clone, Copy, Default)]
struct GpuViewer {
    position: Vec2,
    range: f32,
}

/// The WGSL struct `Fog`.
#[derive(ShaderType)]
pub struct FogUniform {
    offset_from_clip: Mat4,
    viewers: [GpuViewer; FogOfWar::MAX_VIEWERS],
    grid_corner: Vec2,
    grid_size: Vec2,
    color: Vec3,
    opacity: f32,
    weights: Vec3,
    unexplored_opacity: f32,
    clear_share: f32,
    wall_strength: f32,
    wall_softness: f32,
    spread: f32,
    spread_from: f32,
    rays: u32,
    viewer_count: u32,
    is_crowded: u32,
}

impl FogUniform {
    pub fn new(
        camera: &Camera,
        transform: &GlobalTransform,
        fog: &FogOfWar,
        fans: &FogFans,
        grid: Option<&TeamGrid>,
    ) -> Self {
        let (style, eye, grid) = (fog.style, transform.translation(), grid.map(TeamGrid::settings));
        let mut viewers = [GpuViewer::default(); FogOfWar::MAX_VIEWERS];
        for (slot, (_, fan)) in viewers.iter_mut().zip(fans.iter()) {
            *slot = GpuViewer { position: (fan.eye() - eye).xz(), range: fan.range() };
        }
        let ([red, green, blue], [.., middle, near, far]) = (style.color, FogStyle::WEIGHTS);
        let mut offset_from_view = transform.to_matrix();
        offset_from_view.w_axis = Vec4::W;
        Self {
            offset_from_clip: offset_from_view * camera.clip_from_view().inverse(),
            viewers,
            grid_corner: grid.map_or(Vec2::ZERO, |grid| (grid.corner - eye).xz()),
            grid_size: grid.map_or(Vec2::ZERO, |grid| grid.cells.as_vec2() * grid.cell_size),
            color: Color::srgb_u8(red, green, blue).to_linear().to_vec3(),
            opacity: style.opacity,
            weights: Vec3::new(middle, near, far),
            unexplored_opacity: style.unexplored_opacity,
            clear_share: style.clear_share,
            wall_strength: style.wall_strength,
            wall_softness: style.wall_softness,
            spread: style.spread,
            spread_from: FogStyle::SPREAD_FROM,
            rays: Fan::new(fog.rays).rays() as u32,
            viewer_count: fans.iter().len() as u32,
            is_crowded: fans.is_crowded.into(),
        }
    }
}
