//! The structs of `overlay.wgsl`, which describes their fields.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use welter::{Fan, FogStyle};

use super::settings::FogOfWar;
use crate::render::kernel::FogFans;

/// The most scans and spots that clear one camera's fog.
pub const MAX_SCANS: usize = 128;
/// A camera that is within this many metres of a viewer's eye looks through it.
const FIRST_PERSON: f32 = 0.5;

/// The WGSL struct `Viewer`.
#[derive(ShaderType, Clone, Copy, Default)]
struct GpuViewer {
    eye: Vec3,
    range: f32,
    forward: Vec3,
    cosine: f32,
    is_camera: u32,
}

impl GpuViewer {
    fn new(fan: &Fan, camera: Vec3, is_perspective: bool) -> Self {
        let (eye, (forward, cosine)) = (fan.eye() - camera, fan.cone().unwrap_or((Vec3::ZERO, -1.0)));
        Self {
            eye,
            range: fan.range(),
            forward,
            cosine,
            is_camera: (is_perspective && eye.length() < FIRST_PERSON).into(),
        }
    }
}

/// The WGSL struct `Fog`.
#[derive(ShaderType)]
pub struct FogUniform {
    offset_from_clip: Mat4,
    viewers: [GpuViewer; FogOfWar::MAX_VIEWERS],
    scans: [Vec4; MAX_SCANS],
    grid_corner: Vec3,
    grid_height: f32,
    color: Vec3,
    opacity: f32,
    weights: Vec3,
    unexplored_opacity: f32,
    cell_size: f32,
    clear_share: f32,
    wall_strength: f32,
    wall_softness: f32,
    spread: f32,
    rays: u32,
    viewer_count: u32,
    scan_count: u32,
    is_crowded: u32,
}

impl FogUniform {
    pub fn new(camera: &Camera, transform: &GlobalTransform, style: &FogStyle, fans: &FogFans) -> Self {
        let (eye, grid) = (transform.translation(), fans.cells.as_ref().map(|cells| cells.settings));
        let is_perspective = camera.clip_from_view().w_axis.w == 0.0;
        let mut viewers = fans.iter().map(|(_, fan)| GpuViewer::new(fan, eye, is_perspective));
        let mut scans = fans.clearings().map(|circle| circle - eye.extend(0.0));
        let ([red, green, blue], [.., middle, near, far]) = (style.color, FogStyle::WEIGHTS);
        let mut offset_from_view = transform.to_matrix();
        offset_from_view.w_axis = Vec4::W;
        Self {
            offset_from_clip: offset_from_view * camera.clip_from_view().inverse(),
            viewers: std::array::from_fn(|_| viewers.next().unwrap_or_default()),
            scans: std::array::from_fn(|_| scans.next().unwrap_or_default()),
            grid_corner: grid.map_or(Vec3::ZERO, |grid| grid.corner - eye),
            grid_height: grid.map_or(1.0, |grid| grid.height),
            cell_size: grid.map_or(1.0, |grid| grid.cell_size),
            color: Color::srgb_u8(red, green, blue).to_linear().to_vec3(),
            opacity: style.opacity,
            weights: Vec3::new(middle, near, far),
            unexplored_opacity: if fans.shows_explored { style.unexplored_opacity } else { style.opacity },
            clear_share: style.clear_share,
            wall_strength: style.wall_strength,
            wall_softness: style.wall_softness,
            spread: style.spread,
            rays: fans.iter().next().map_or(1, |(_, fan)| fan.rays() as u32),
            viewer_count: fans.iter().len() as u32,
            scan_count: fans.clearings().count().min(MAX_SCANS) as u32,
            is_crowded: (!fans.others.is_empty()).into(),
        }
    }
}
