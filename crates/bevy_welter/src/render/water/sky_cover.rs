//! Says where a water is open to the sky.
//!
//! A grid holds the ceilings and the walls of the meshes that are drawn over the water. Daylight spreads under the ceilings from
//! the open cells, as far as the walls let it.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;

/// The cells along a side of the grid.
pub const SIDE: usize = 64;
pub const CELLS: usize = SIDE * SIDE;
/// The least and the greatest side of the grid, in metres. It has a margin round a water that fits in it.
const SIZES: [f32; 2] = [16.0, 96.0];
const MARGIN: f32 = 4.0;
/// Daylight is gone this many metres in under a ceiling, or this many times its height if that is more.
const DAYLIGHT_REACH: [f32; 2] = [8.0, 3.0];

/// The bits of a cell's mark: the height of its lowest ceiling in whole metres, which is 0 for none, and whether it has a wall.
pub const CEILING: u8 = 127;
pub const WALL: u8 = 128;

/// The WGSL struct `SkyCover`, which describes the fields.
#[derive(ShaderType, bytemuck::Zeroable)]
pub struct SkyUniform {
    cells: [UVec4; CELLS / 16],
    corner: Vec2,
    cell: f32,
    beyond: f32,
}

impl SkyUniform {
    /// The cover of a water that sees no sky anywhere.
    pub fn roofed() -> Self {
        Self { cell: 1.0, ..bytemuck::Zeroable::zeroed() }
    }
}

/// Where a grid lies, in coordinates that a shift of the origin does not change.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Window {
    pub corner: DVec2,
    pub cell: f32,
}

impl Window {
    /// Fits a grid round a water's box, or puts it at the part that is nearest to the eye.
    pub fn new([low, high]: [Vec3; 2], eye: Vec3, origin: DVec3) -> Self {
        let size = ((high - low).xz().max_element() + 2.0 * MARGIN).clamp(SIZES[0], SIZES[1]);
        let slack = (0.5 * ((high - low).xz() + 2.0 * MARGIN - size)).max(Vec2::ZERO);
        let middle = low.midpoint(high).xz();
        // The grid moves in steps of eight cells, so that it seldom does.
        let step = f64::from(size) / 8.0;
        let snapped = (((eye.xz().as_dvec2() + origin.xz()) / step).round() * step - origin.xz()).as_vec2();
        let center = snapped.clamp(middle - slack, middle + slack);
        Self { corner: (center - 0.5 * size).as_dvec2() + origin.xz(), cell: size / SIDE as f32 }
    }
}

/// On a drawn water: how open to the sky it is in each cell.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub struct SkyCover {
    /// The grid as of the last survey, and the frame in which that ended. There is none before the first.
    pub surveyed: Option<(Window, u32)>,
    marks: Box<[u8; CELLS]>,
    /// Each cell's daylight, if any has a ceiling.
    light: Box<[u8; CELLS]>,
    has_ceiling: bool,
}

impl Default for SkyCover {
    fn default() -> Self {
        Self { surveyed: None, marks: Box::new([0; CELLS]), light: Box::new([0; CELLS]), has_ceiling: false }
    }
}

fn neighbours(cell: usize) -> impl Iterator<Item = usize> {
    let (x, z) = (cell % SIDE, cell / SIDE);
    let steps = [(x > 0, -1), (x + 1 < SIDE, 1), (z > 0, -(SIDE as isize)), (z + 1 < SIDE, SIDE as isize)];
    steps.into_iter().filter(|step| step.0).map(move |step| cell.wrapping_add_signed(step.1))
}

impl SkyCover {
    pub fn uniform(&self, origin: DVec3) -> SkyUniform {
        let Some((window, _)) = self.surveyed.filter(|_| self.has_ceiling) else {
            return bytemuck::Zeroable::zeroed();
        };
        let rim = (0..SIDE).flat_map(|n| [n, CELLS - 1 - n, n * SIDE, CELLS - 1 - n * SIDE]);
        SkyUniform {
            cells: bytemuck::pod_read_unaligned(&self.light[..]),
            corner: (window.corner - origin.xz()).as_vec2(),
            cell: window.cell,
            beyond: rim.map(|cell| f32::from(self.light[cell] > 0)).sum::<f32>() / (4 * SIDE) as f32,
        }
    }

    /// Takes the marks of a survey that has ended.
    pub fn finish(&mut self, window: Window, marks: &[u8; CELLS], frame: u32) {
        let is_same = self.surveyed.replace((window, frame)).is_some_and(|old| old.0.cell == window.cell);
        if !is_same || *self.marks != *marks {
            *self.marks = *marks;
            self.has_ceiling = marks.iter().any(|mark| mark & CEILING != 0);
            if self.has_ceiling {
                self.spread_daylight(window.cell);
            }
        }
    }

    /// The shader takes the lower half of the range for darkness, so that no light is filtered through a wall.
    fn spread_daylight(&mut self, cell_size: f32) {
        let (marks, light) = (&self.marks, &mut self.light);
        let loss = |height: u8| {
            (128.0 * cell_size / DAYLIGHT_REACH[0].max(DAYLIGHT_REACH[1] * f32::from(height))).ceil() as u8
        };
        light
            .iter_mut()
            .zip(marks.iter())
            .for_each(|(light, &mark)| *light = if mark == 0 { u8::MAX } else { 0 });
        // Sweeping forth and back twice takes the light round a corner or two.
        for cell in (0..CELLS)
            .chain((0..CELLS).rev())
            .cycle()
            .take(4 * CELLS)
            .filter(|&cell| (1..WALL).contains(&marks[cell]))
        {
            light[cell] = neighbours(cell)
                .map(|other| light[other])
                .max()
                .unwrap_or(0)
                .saturating_sub(loss(marks[cell]));
        }
        for cell in (0..CELLS).filter(|&cell| marks[cell] & WALL != 0) {
            let beside = neighbours(cell).filter(|&other| marks[other] & WALL == 0).map(|other| light[other]);
            light[cell] = beside.min().unwrap_or(if marks[cell] == WALL { u8::MAX } else { 0 });
        }
    }
}
