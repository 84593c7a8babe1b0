//! Lists the tongues of flame. They stand on their fuel, so they keep to its shape and motion and go out with it.

use bevy::prelude::*;
use welter::{FirePlume, FireShape, Pose, random};

use super::hearths::{Burners, Shown};
use crate::render::budget::Quality;
use crate::render::frame::Frame;
use crate::render::particles::Particles;
use crate::render::poses::TELEPORT_SPEED;

/// A flame one metre high plays its flipbook this often in a second. Flames pulse as the inverse root of
/// their size (Cetegen and Ahmed, 1993).
const LOOPS: f32 = 0.85;

/// The WGSL struct `Tongue`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Tongue {
    pub foot: Vec3,
    pub height: f32,
    lean: Vec3,
    width: f32,
    phase: f32,
    heat: f32,
    pub brightness: f32,
    mirror: f32,
}

/// Each with its render layers.
#[derive(Resource, Default, Deref)]
pub(super) struct Tongues(Vec<(Tongue, u64)>);

/// On a thing that has burnt: where it was in the last frame, and its smoothed velocity.
#[derive(Component, Clone, Copy)]
pub(super) struct Wake(Vec3, Vec3);

/// The most that one camera draws. The nearest are kept.
pub(super) fn limit(quality: &Quality) -> usize {
    quality.particles as usize / 8
}

struct Maker<'a> {
    list: &'a mut Vec<(Tongue, u64)>,
    plume: &'a FirePlume,
    lean: Vec3,
    seconds: f64,
    layers: u64,
}

impl Maker<'_> {
    fn draw(&self, number: u32, what: u32) -> f32 {
        random((self.plume.id, [self.plume.cell.unwrap_or_default(), number, what]))
    }

    /// `size` is its share of the flame's full height, and `grown` how much of that it has now.
    fn add(&mut self, number: u32, foot: Vec3, size: f32, slimness: f32, grown: f32) {
        let (full, grown) = (size * self.plume.flame.height, grown.clamp(0.0, 1.0));
        let rate = LOOPS * (0.85 + 0.3 * self.draw(number, 0)) / full.max(0.25).sqrt();
        let height = full * grown * (0.45 + 0.55 * self.plume.intensity);
        let tongue = Tongue {
            foot,
            height,
            lean: self.lean,
            width: height / slimness,
            phase: (self.seconds * f64::from(rate) + f64::from(self.draw(number, 1))).rem_euclid(1.0) as f32,
            heat: (0.7 + 0.3 * self.plume.intensity) * (0.88 + 0.12 * self.draw(number, 2)),
            brightness: 1.0,
            mirror: (self.draw(number, 3) - 0.5).signum(),
        };
        if height > 0.01 {
            self.list.push((tongue, self.layers));
        }
    }

    fn on_cell(&mut self) {
        let (half, intensity) = (self.plume.half_size(), self.plume.intensity);
        for number in 0..2 {
            let [x, z, size] = [4, 5, 6].map(|what| self.draw(number, what));
            let foot = self.plume.center() + half * Vec3::new(2.0 * x - 1.0, -1.0, 2.0 * z - 1.0);
            let size = if number == 0 { 0.8 + 1.1 * size * size } else { 0.5 + 0.4 * size };
            self.add(number, foot, size, 1.35, 1.6 * intensity);
        }
    }

    fn on_bed(&mut self, middle: Vec3) {
        let (radius, height) = (self.plume.half_size().x, self.plume.flame.height);
        let ring = (4.0 + 8.0 * radius).min(16.0) as u32;
        self.add(0, middle, 1.45, (height / (1.7 * radius)).clamp(1.3, 2.0), 1.0);
        for number in 1..=ring {
            let out =
                Vec2::from_angle(2.4 * number as f32) * radius * 0.8 * (number as f32 / ring as f32).sqrt();
            let size = 1.15 - 0.6 * out.length() / radius + 0.2 * self.draw(number, 4);
            self.add(number, middle + Vec3::new(out.x, 0.0, out.y), size, 1.7, 1.0);
        }
    }

    fn on_shape(&mut self, shape: &FireShape, pose: Pose, center: Vec3) {
        let half = self.plume.half_size();
        let count =
            (6.0 + 16.0 * shape.radius() / self.plume.flame.height.sqrt()).min(FireShape::SPOTS as f32);
        for (spot, number) in shape.spots().iter().zip(0..count as u32) {
            let foot = pose.transform_point(*spot);
            // Flames gather as they climb, so the highest are the tallest.
            let level = (0.5 + 0.5 * (foot.y - center.y) / half.y.max(0.05)).clamp(0.0, 1.0);
            let size = (0.5 + 0.6 * level * level) * (0.75 + 0.5 * self.draw(number, 4));
            let grown = 2.5 * (1.4 * self.plume.intensity - number as f32 / count);
            self.add(number, foot - Vec3::Y * 0.08 * self.plume.flame.height, size, 1.55, grown);
        }
    }
}

pub(super) fn list_tongues(
    mut commands: Commands,
    (mut tongues, particles): (ResMut<Tongues>, Option<ResMut<Particles>>),
    (frame, burners, time, quality): (Frame, Burners, Res<Time>, Res<Quality>),
    mut wakes: Query<&mut Wake>,
) {
    let (list, fires, seconds) = (&mut tongues.0, frame.state.fires(), frame.seconds());
    list.clear();
    for (id, patch) in fires.patches().filter(|&(id, _)| !frame.state.zone().is_parked(id)) {
        let Some(Shown { layers, .. }) = burners.shown(id) else { continue };
        for plume in patch.plumes() {
            let lean = plume.rise / (plume.flame.height * (0.4 + 0.6 * plume.intensity));
            Maker { list, plume: &plume, lean, seconds, layers }.on_cell();
        }
    }
    for plume in fires.thing_plumes() {
        let Some(shown) = burners.shown(plume.id) else { continue };
        let (center, mut velocity) = (shown.center(&plume), Vec3::ZERO);
        match shown.entity.map(|entity| wakes.get_mut(entity).map_err(|_| entity)) {
            Some(Ok(mut wake)) if time.delta_secs() > 0.0 => {
                let moved =
                    Some((center - wake.0) / time.delta_secs()).filter(|it| it.length() < TELEPORT_SPEED);
                velocity = wake.1.lerp(moved.unwrap_or(wake.1), 1.0 - (-10.0 * time.delta_secs()).exp());
                *wake = Wake(center, velocity);
            }
            Some(Ok(wake)) => velocity = wake.1,
            Some(Err(entity)) => _ = commands.entity(entity).try_insert(Wake(center, velocity)),
            None => {}
        }
        let lean = FirePlume::lean(frame.state.winds().at(center).unwrap_or_default() - velocity);
        let mut maker = Maker { list, plume: &plume, lean, seconds, layers: shown.layers };
        match shown.shape().zip(shown.pose) {
            Some((shape, pose)) => maker.on_shape(shape, pose, center),
            None => maker.on_bed(center - Vec3::Y * plume.half_size().y),
        }
    }

    if let Some(mut particles) = particles {
        particles.unpooled += list.len().min(limit(&quality)) as u32;
    }
}
