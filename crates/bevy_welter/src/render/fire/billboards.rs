//! Lists the billboards that flames are drawn with. They stand on their fuel, so they keep to its shape and motion and
//! go out with it.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use welter::{Environment, FirePlume, FireShape, Pose, random};

use super::burning::BurningEntities;
use super::emitters::{block_of, cluster_of};
use super::enclosures::FireEnclosures;
use crate::render::budget::Quality;
use crate::render::kernel::{Frame, HiddenFrom, TELEPORT_SPEED};
use crate::render::particles::Particles;

/// A flame one metre high plays its flipbook this often in a second. Flames pulse as the inverse root of
/// their size (Cetegen and Ahmed, 1993).
const LOOPS: f32 = 0.85;

/// The WGSL struct `Billboard`, which describes the fields.
#[derive(ShaderType, Clone, Copy)]
pub struct FlameBillboard {
    pub foot: Vec3,
    pub height: f32,
    pub lean: Vec3,
    pub width: f32,
    pub phase: f32,
    pub heat: f32,
    pub brightness: f32,
    pub mirror: f32,
    pub outward: f32,
    pub walls: u32,
}

/// This frame's billboards, each with its first 64 render layers and the cameras that must not show it.
#[derive(Resource, Default, Deref)]
pub struct FlameBillboards(Vec<(FlameBillboard, u64, HiddenFrom)>);

/// On a thing that has burnt: its motion, which makes its flames trail behind it.
#[derive(Component, Clone, Copy)]
pub struct FlameMotion {
    last_center: Vec3,
    velocity: Vec3,
}

impl FlameMotion {
    /// Takes in this frame's position, and gives the smoothed velocity.
    fn update(&mut self, center: Vec3, seconds: f32) -> Vec3 {
        if seconds > 0.0 {
            let moved = Some((center - self.last_center) / seconds).filter(|it| it.length() < TELEPORT_SPEED);
            self.velocity = self.velocity.lerp(moved.unwrap_or(self.velocity), 1.0 - (-10.0 * seconds).exp());
            self.last_center = center;
        }
        self.velocity
    }
}

/// The most billboards that one camera draws. The nearest are kept.
pub(super) fn limit(quality: &Quality) -> usize {
    quality.particles as usize / 8
}

/// Adds one plume's billboards to the list.
struct BillboardBuilder<'a> {
    list: &'a mut Vec<(FlameBillboard, u64, HiddenFrom)>,
    plume: &'a FirePlume,
    lean: Vec3,
    seconds: f64,
    layers: u64,
    hidden: HiddenFrom,
    /// The range of the fire's walls.
    walls: u32,
}

impl BillboardBuilder<'_> {
    fn random(&self, number: u32, what: u32) -> f32 {
        random((self.plume.id, [self.plume.cell.unwrap_or_default(), number, what]))
    }

    /// Adds a billboard. `size` is its share of the flame's full height, and `grown` how much of that it has now.
    fn add(&mut self, number: u32, foot: Vec3, size: f32, slimness: f32, grown: f32) {
        let (full, grown) = (size * self.plume.flame.height, grown.max(0.0));
        // A large thing's flames change their height as its fire grows, and a rate that did so would make the phase jump.
        let paced = if self.plume.part.is_some() { size } else { full };
        let rate = LOOPS * (0.85 + 0.3 * self.random(number, 0)) / paced.max(0.25).sqrt();
        let height = full * grown * (0.45 + 0.55 * self.plume.intensity);
        let billboard = FlameBillboard {
            foot,
            height,
            lean: self.lean,
            width: height / slimness,
            phase: (self.seconds * f64::from(rate) + f64::from(self.random(number, 1))).rem_euclid(1.0)
                as f32,
            heat: (0.7 + 0.3 * self.plume.intensity) * (0.88 + 0.12 * self.random(number, 2)),
            brightness: 1.0,
            mirror: (self.random(number, 3) - 0.5).signum(),
            outward: 2.4 * number as f32,
            walls: self.walls,
        };
        if height > 0.01 && !self.hidden.is_all() {
            self.list.push((billboard, self.layers, self.hidden));
        }
    }

    /// Stands two billboards on a cell of burning ground. A flame that stands for a square of cells gets more and larger ones.
    fn on_cells(&mut self, cell_size: f32) {
        let (half, intensity) = (self.plume.half_size(), self.plume.intensity);
        let side = (2.0 * half.x / cell_size).round().max(1.0);
        let scale = side.sqrt().sqrt();
        for number in 0..6 * side as u32 - 4 {
            let [x, z, size] = [4, 5, 6].map(|what| self.random(number, what));
            let foot = self.plume.center() + half * Vec3::new(2.0 * x - 1.0, -1.0, 2.0 * z - 1.0);
            let size = if number % 2 == 0 { 0.8 + 1.1 * size * size } else { 0.5 + 0.4 * size };
            self.add(number, foot, size * scale, 1.35, (1.6 * intensity).min(1.0));
        }
    }

    /// Stands a tall billboard in the middle of a round fire, and smaller ones on a spiral around it.
    fn on_bed(&mut self, middle: Vec3) {
        let (radius, height) = (self.plume.half_size().x, self.plume.flame.height);
        let ring = (4.0 + 8.0 * radius).min(16.0) as u32;
        self.add(0, middle, 1.45, (height / (1.7 * radius)).clamp(1.3, 2.0), 1.0);
        for number in 1..=ring {
            let out =
                Vec2::from_angle(2.4 * number as f32) * radius * 0.8 * (number as f32 / ring as f32).sqrt();
            let size = 1.15 - 0.6 * out.length() / radius + 0.2 * self.random(number, 4);
            self.add(number, middle + Vec3::new(out.x, 0.0, out.y), size, 1.7, 1.0);
        }
    }

    /// Stands billboards on a burning thing's surface. More of them grow as its fire does.
    fn on_shape(&mut self, shape: &FireShape, pose: Pose, center: Vec3) {
        let half = self.plume.half_size();
        let count =
            (6.0 + 16.0 * shape.radius() / self.plume.flame.height.sqrt()).min(FireShape::SPOTS as f32);
        for (spot, number) in shape.spots().iter().zip(0..count as u32) {
            let foot = pose.transform_point(*spot);
            // Flames gather as they climb, so the highest are the tallest.
            let level = (0.5 + 0.5 * (foot.y - center.y) / half.y.max(0.05)).clamp(0.0, 1.0);
            let size = (0.5 + 0.6 * level * level) * (0.75 + 0.5 * self.random(number, 4));
            let grown = 2.5 * (1.4 * self.plume.intensity - number as f32 / count);
            let grown = grown.min(1.0);
            self.add(number, foot - Vec3::Y * 0.08 * self.plume.flame.height, size, 1.55, grown);
        }
    }

    /// Stands a billboard on each face of each part that burns, in one stretch of a large thing.
    fn on_parts(&mut self, state: &Environment, pose: Pose) {
        // Each part's own flame is at least as high as it takes to cover the part.
        let least = (0.9 / self.plume.flame.height).max(1.0);
        for (number, spot, intensity) in state.fires().flame_spots(self.plume, state.solids()) {
            let [size, low] = [4, 5].map(|what| self.random(number, what));
            // On an upright face the flames start at any height, so that they make no rows.
            let foot = pose.transform_point(spot)
                + Vec3::Y * (low - 0.6) * (0.7 * self.plume.half_size().y).min(0.45);
            self.add(
                number,
                foot,
                0.5 + 0.55 * size * size,
                1.7,
                least * (0.25 + 0.75 * intensity).min(4.0 * intensity),
            );
        }
    }
}

pub(super) fn list_billboards(
    mut commands: Commands,
    (mut billboards, particles): (ResMut<FlameBillboards>, Option<ResMut<Particles>>),
    (frame, burning, time, quality): (Frame, BurningEntities, Res<Time>, Res<Quality>),
    (mut motions, enclosures): (Query<&mut FlameMotion>, Res<FireEnclosures>),
) {
    let (list, fires, seconds) = (&mut billboards.0, frame.state.fires(), frame.seconds());
    list.clear();
    for (id, patch) in fires.patches().filter(|&(id, _)| !frame.state.zone().is_parked(id)) {
        let Some(fire) = burning.visible(id) else { continue };
        for plume in patch.plumes() {
            let lean = plume.rise / (plume.flame.height * (0.4 + 0.6 * plume.intensity));
            let walls = if enclosures.list.is_empty() {
                0
            } else {
                enclosures.range_of((id, block_of(patch, &plume)))
            };
            let hidden = burning.hidden_from(&fire, &plume);
            BillboardBuilder { list, plume: &plume, lean, seconds, layers: fire.layers, hidden, walls }
                .on_cells(patch.fuel().cell_size);
        }
    }
    // The last thing's velocity, and the lean of its last cluster. A thing's flames come together.
    let (mut motion, mut leaning) = (None, None);
    for plume in fires.thing_flames() {
        let Some(fire) = burning.visible(plume.id) else { continue };
        let (cluster, center) =
            (cluster_of(fires, &plume), plume.part.map_or(fire.center(&plume), |_| plume.center()));
        if motion.is_none_or(|(id, _)| id != plume.id) {
            let middle = fire.center(&plume);
            let velocity = fire.entity.map_or(Vec3::ZERO, |entity| match motions.get_mut(entity) {
                Ok(mut motion) => motion.update(middle, time.delta_secs()),
                Err(_) => {
                    commands
                        .entity(entity)
                        .try_insert(FlameMotion { last_center: middle, velocity: Vec3::ZERO });
                    Vec3::ZERO
                }
            });
            motion = Some((plume.id, velocity));
        }
        let (key, velocity) = ((plume.id, cluster), motion.map_or(Vec3::ZERO, |it| it.1));
        let known = leaning.filter(|&(other, _)| other == key).map(|it| it.1);
        let lean = known.unwrap_or_else(|| {
            FirePlume::lean(frame.state.air_velocity(center).unwrap_or_default() - velocity)
        });
        leaning = Some((key, lean));
        let (walls, hidden) = (enclosures.range_of(key), burning.hidden_from(&fire, &plume));
        let mut builder =
            BillboardBuilder { list, plume: &plume, lean, seconds, layers: fire.layers, hidden, walls };
        match fire.shape.zip(fire.pose) {
            Some((_, pose)) if plume.part.is_some() => builder.on_parts(&frame.state, pose),
            Some((shape, pose)) => builder.on_shape(shape, pose, center),
            None => builder.on_bed(center - Vec3::Y * plume.half_size().y),
        }
    }

    if let Some(mut particles) = particles {
        particles.unpooled += list.len().min(limit(&quality)) as u32;
    }
}
