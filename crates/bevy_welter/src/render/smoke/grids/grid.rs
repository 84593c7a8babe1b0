//! The CPU's side of one smoke grid: where it is, which puffs it has taken over, and when it steps.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;

use super::obstacles::Obstacles;
use crate::render::kernel::GpuPuff;

/// The most puffs in one grid. Later ones stay billboards.
pub const MAX_PUFFS: usize = 128;
/// The side of a grid's box, in metres.
pub const SIZE: f32 = 11.0;
/// A grid takes over from the billboards, or hands back to them, in this many seconds.
const FADE_SECONDS: f32 = 1.0;
/// A grid steps at most once in a frame, and at most once in this many seconds.
const MIN_STEP: f32 = 1.0 / 31.0;
/// A longer step counts as this many seconds.
const MAX_STEP: f32 = 0.1;
/// A grid's age and drift start again after this many seconds. The jump in its fine detail is the price of keeping
/// them precise as `f32`.
const MAX_AGE: f32 = 3600.0;

/// The WGSL struct `Grid`, which describes the fields.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct GridUniform {
    pub corner: Vec3,
    pub cell: f32,
    drift: Vec3,
    pub side: f32,
    color: Vec3,
    pub seconds: f32,
    pub fade: f32,
    age: f32,
    pub wind_share: f32,
}

#[derive(Default)]
pub struct Grid {
    /// Whether the grid has been given to a source of smoke.
    pub is_placed: bool,
    pub uniform: GridUniform,
    pub obstacles: Obstacles,
    /// The grid's shares of the puffs in it.
    pub puffs: Vec<GpuPuff>,
    /// The seconds since the last step, or `None` before the first.
    waited: Option<f32>,
    /// Whether the grid steps in this frame.
    pub is_due: bool,
}

impl Grid {
    pub fn center(&self) -> Vec3 {
        self.uniform.corner + 0.5 * SIZE
    }

    /// How far inside the box a point is, in metres. It is negative outside.
    pub fn depth_of(&self, point: Vec3) -> f32 {
        0.5 * SIZE - (point - self.center()).abs().max_element()
    }

    /// Whether the grid is placed and has taken its first step.
    pub fn is_running(&self) -> bool {
        self.is_placed && self.waited.is_some()
    }

    pub fn is_visible(&self) -> bool {
        self.is_placed && self.uniform.fade > 0.0
    }

    /// Places the box downwind of a new puff, and mostly above it.
    pub fn place(&mut self, puff: &GpuPuff, wind: Vec3, side: u32) {
        let ahead = (0.7 * wind * puff.lift.clamp(0.15, 1.0)).with_y(0.0).clamp_length_max(0.25 * SIZE);
        let corner = puff.position + ahead - Vec3::new(0.5, 0.2, 0.5) * SIZE;
        self.uniform = GridUniform {
            corner,
            cell: SIZE / side as f32,
            side: side as f32,
            color: puff.color,
            ..default()
        };
        (self.is_placed, self.waited) = (true, None);
        self.obstacles.reset(side);
        self.puffs.clear();
        self.puffs.reserve(MAX_PUFFS);
    }

    /// Hides the grid, and has its next step start the simulation afresh.
    pub fn restart(&mut self) {
        (self.uniform.fade, self.waited) = (0.0, None);
    }

    /// Fades the grid in, or out if it `is_leaving`. One that has faded out gives up its place.
    pub fn fade(&mut self, seconds: f32, is_leaving: bool) {
        let step = seconds / FADE_SECONDS;
        self.uniform.fade = (self.uniform.fade + if is_leaving { -step } else { step }).clamp(0.0, 1.0);
        self.is_placed = !(is_leaving && self.uniform.fade == 0.0);
    }

    /// Takes a share of each puff: the whole of one that lies well inside the box, and none of one that touches a side.
    pub fn take_over(&mut self, puffs: &mut [GpuPuff]) {
        self.puffs.clear();
        for puff in puffs {
            // A low puff is tested a little higher up, since what is under the box is mostly under the ground too.
            let raised = puff
                .position
                .with_y(puff.position.y.max(self.center().y.min(puff.position.y + 0.5 * puff.radius)));
            let inside =
                SmoothStepCurve.sample_clamped((self.depth_of(raised) - 0.8 * puff.radius) / (0.1 * SIZE));
            if inside * puff.share > 0.0 && self.puffs.len() < MAX_PUFFS {
                self.puffs.push(GpuPuff { share: inside * puff.share, ..*puff });
                puff.share *= 1.0 - inside * self.uniform.fade;
            }
        }
    }

    /// The mean of something over the grid's puffs, weighted by how much of the view each one covers.
    pub fn mean(&self, of: impl Fn(&GpuPuff) -> Vec3) -> Option<Vec3> {
        let weight = |puff: &GpuPuff| puff.share * puff.density * puff.radius * puff.radius;
        let whole = self.puffs.iter().map(weight).sum::<f32>();
        (whole > 0.0).then(|| self.puffs.iter().map(|puff| of(puff) * weight(puff)).sum::<Vec3>() / whole)
    }

    /// Lets a frame's time pass, and decides whether the grid steps in this frame.
    pub fn advance(&mut self, seconds: f32) {
        let waited = self.waited.map(|waited| waited + seconds);
        self.is_due = waited.is_none_or(|waited| waited >= MIN_STEP);
        self.waited = if self.is_due { Some(0.0) } else { waited };
        self.uniform.seconds = waited.unwrap_or(0.0).min(MAX_STEP);
        let velocity = self.mean(|puff| puff.velocity + Vec3::Y * 0.15);
        self.uniform.drift += velocity.unwrap_or_default() * seconds;
        self.uniform.color = self.mean(|puff| puff.color).unwrap_or(self.uniform.color);
        self.uniform.age += seconds;
        if self.uniform.age > MAX_AGE {
            (self.uniform.age, self.uniform.drift) = (0.0, Vec3::ZERO);
        }
    }
}
