//! An explosion acts on every system, and a shot splashes.

use glam::Vec3;

use super::blast_cover::WALLS;
use super::systems::Environment;
use crate::base::{Id, MAX_DISTANCE};
use crate::fire::FireOrder;
use crate::geometry::{Passes, SolidFilter, Stops};
use crate::impact::{Explosion, Shot, Splash};
use crate::math::{Checksum, random};
use crate::smoke::{PuffKind, PuffSpawn, Smoke};

/// An explosion that has sunk up to the first number of metres into the ground goes off the second number over it.
const DEEPEST: f32 = 0.5;
const CLEARANCE: f32 = 0.1;
/// It keeps this many metres from a wall.
const WALL_GAP: f32 = 0.005;
/// One that is more than this many metres under water has no fireball.
const SHALLOW: f32 = 0.3;
/// Its column of spray is this many times as high as its radius, at the most.
const COLUMN: f32 = 1.6;
/// How fast the air first leaves it, in m/s, and how long the smoke that was there takes to come back.
const AIR_SPEED: f32 = 40.0;
const REFILL_SECONDS: f32 = 0.5;
/// A column of spray takes the water that is within this share of its height.
const DRAWN_FROM: f32 = 0.2;
const RINGS: u32 = 6;
const PUFFS: u32 = 12;
/// A shot flies this many metres, and may have gone this far past the surface.
const SHOT_RANGE: f32 = 2000.0;
const OVERSHOOT: f32 = 1.0;

impl Environment {
    pub(super) fn step_impacts(&mut self) {
        self.impacts.begin_step(self.clock.step_seconds());
        for index in 0..self.impacts.pending.len() {
            let mut explosion = self.impacts.pending[index];
            explosion.position = self.clear_of_walls(&explosion);
            self.impacts.explosions.push(explosion);
            self.list_hits(index);
            self.detonate(explosion);
        }
        for index in 0..self.impacts.shots.len() {
            self.land_shot(self.impacts.shots[index]);
        }
        self.impacts.pending.clear();
        self.impacts.shots.clear();
    }

    /// Where an explosion goes off that lies on or just in the ground or a wall. A ray ignores the solid that it starts in, so from
    /// there the wall would shield nothing.
    fn clear_of_walls(&self, &Explosion { position, source, .. }: &Explosion) -> Vec3 {
        let walls = WALLS.with_ignore([source, None]);
        let ground = self.solids.surface_over(position - Vec3::Y * 0.01, &walls);
        let ground = ground.filter(|it| it.point.y < position.y + DEEPEST);
        let mut point = ground.map_or(position, |it| position.with_y(it.point.y + CLEARANCE));
        if self.solids.touches(point, &walls.with_padding(WALL_GAP)) == Ok(true)
            && let Some((depth, way)) = self.solids.way_out(point, &walls.with_padding(WALL_GAP))
        {
            point += way * depth;
        }
        point.clamp(Vec3::splat(-MAX_DISTANCE), Vec3::splat(MAX_DISTANCE))
    }

    fn detonate(&mut self, explosion @ Explosion { position, radius, .. }: Explosion) {
        let (ball, walls) = (explosion.fireball_radius(), WALLS.with_ignore([explosion.source, None]));
        let water =
            self.waters.sample(position).ok().flatten().filter(|_| self.couplings.water_meets_explosions);
        let water = water.filter(|it| !self.solids.enters(position, position.with_y(it.height), &walls));
        if let Some(water) = water {
            let share =
                1.0 - if water.depth > 0.0 { water.depth / (1.5 * radius) } else { -water.depth / ball };
            self.throw_spray(water.water, position.with_y(water.height), COLUMN * radius * share);
        }
        self.sound_blast(position, 0.5 * radius);
        if self.couplings.water_meets_explosions && self.waters.covers(position + Vec3::Y * SHALLOW) {
            return;
        }
        self.impacts.add_fireball(explosion);
        self.winds.blast(position, radius, AIR_SPEED).ok();
        self.smokes.clear_at(position, 0.5 * radius, REFILL_SECONDS).ok();
        if explosion.ignites {
            self.fires.order(FireOrder::IgniteAt(position, ball)).ok();
        }
        let smoke = Smoke {
            amount: 1.1 * ball * ball,
            life: 3.0 + 2.5 * ball.sqrt(),
            radius: [(0.45 * ball).min(40.0), (1.25 * ball).min(100.0)],
            scatter: 0.9 * ball.sqrt(),
            rise: 1.3 * ball.sqrt(),
            drift: 0.6,
            ..Smoke::chimney()
        };
        let first = Checksum::of((self.clock.tick(), position)).to_bits() as u32;
        for seed in (0..PUFFS).map(|n| first.wrapping_add(n)) {
            let way = Vec3::from([0, 1, 2].map(|axis| random([seed, axis]))) - Vec3::new(0.5, -0.1, 0.5);
            let spawn =
                PuffSpawn::new((Id::NOBODY, seed), PuffKind::Soot, [position, position + 0.6 * way * ball]);
            // A puff starts with no wind, or the blast would throw it far from the fireball.
            self.smokes.spawn_puff(&smoke, spawn, &self.solids, |_| Vec3::ZERO);
        }
    }

    fn land_shot(&mut self, Shot { position, velocity, mass }: Shot) {
        let (way, speed) =
            velocity.try_normalize().map_or((Vec3::NEG_Y, 0.0), |way| (way, velocity.length()));
        let Ok(Some(hit)) = self.waters.first_hit(position - way * OVERSHOOT, position + way * SHOT_RANGE)
        else {
            return;
        };
        if !self.solids.enters(
            position,
            hit.point,
            &SolidFilter::new(Stops::BLOOD).passing(Passes::Characters),
        ) {
            self.throw_spray(hit.water, hit.point, Splash::height_of(mass, speed));
        }
    }

    /// About what share of a cylinder under a point of a surface is that water. Its radius and its depth are both `reach`.
    fn share_of_water(&self, water: Id, position: Vec3, reach: f32) -> f32 {
        let sample = |point| self.waters.sample(point).ok().flatten().filter(|it| it.water == water);
        let bed = SolidFilter::new(Stops::WAVES).passing(Passes::ActorsAndBodies);
        let floor = self.solids.entry(position, position - Vec3::Y * reach, &bed);
        let depths = [floor.map(|it| position.y - it.point.y), sample(position).and_then(|it| it.bed_depth)];
        let depth = depths.into_iter().flatten().fold(reach, f32::min);
        // Each ring is half as wide as the last and is tried at four points. What is left in the middle is taken to be water.
        let (mut area, mut radius) = (0.0, 1.0);
        for _ in 0..RINGS {
            let ways = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter();
            let wet = ways.filter(|&way| sample(position + way * (0.75 * radius * reach)).is_some()).count();
            (area, radius) = (area + 0.75 * radius * radius * wet as f32 / 4.0, 0.5 * radius);
        }
        (area + radius * radius) * depth / reach.max(1.0e-6)
    }

    fn throw_spray(&mut self, water: Id, position: Vec3, height: f32) {
        if height > 0.0 {
            let height = height * libm::cbrtf(self.share_of_water(water, position, DRAWN_FROM * height));
            self.impacts.splashes.push(Splash { water, position, height, tick: self.clock.tick() });
            self.sound_spray(position, height);
        }
    }
}
