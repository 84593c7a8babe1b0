//! How fire creeps over the parts of a large thing.
//!
//! A part that is not alight gains on catching at the rate of its fastest burning neighbour. Only the blocks that burn are visited,
//! so the cost follows the size of the fire and not that of the thing.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::combustible::{Combustible, INITIAL_INTENSITY};
use super::damping::grow;
use super::flame_height::CUBE_AREA;
use super::front::TOO_WET;
use super::heat::BEAT;
use super::parts::{Part, Parts};
use super::plume::OrientedBox;
use super::thermal::Thermal;
use super::{Burn, FirePlume, Flame, Surroundings};
use crate::base::{CachedDigest, Result, check_range, check_vector, clone_in_place, require};
use crate::geometry::{Bounds, Passes, Rainfall, SolidFilter, Solids, Stops};
use crate::math::{Checksum, Hashable};

/// In still air fire creeps sideways by this many metres in the time that its fuel takes to warm, which is 0.1 m/s over wood.
const SIDEWAYS: f32 = 0.5;
/// It is this many times as fast straight up, and straight down.
const UPWARD: f32 = 4.0;
const DOWNWARD: f32 = 0.4;
/// Each m/s of wind from behind adds this share of the speed.
const WIND_GAIN: f32 = 0.5;
/// Fire always reaches the next part within this share of its own burning time.
const LONGEST_WAIT: f32 = 0.7;
/// Fire creeps along a surface within this many metres of it.
const CLEARANCE: f32 = 0.04;
/// A thing reads the wind again at one block in this many, in each beat.
const WIND_TURNS: usize = 8;
/// A thing that is all ablaze takes up to this many beats at once, but no more than burn the second number's share of its fuel.
const LONGEST_STRIDE: f32 = 10.0;
const STRIDE_SHARE: f32 = 0.02;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct PartState {
    pub thermal: Thermal,
    /// The share of its fuel that is gone.
    pub burnt: f32,
    /// How far its flames have grown, up to 1. It is 0 while it has none.
    pub grown: f32,
    /// How far fire has come toward it, up to 1.
    approach: f32,
}

impl PartState {
    pub fn can_catch(&self) -> bool {
        self.grown == 0.0 && self.burnt < 1.0
    }

    pub fn soak(&mut self, now: f64) {
        (self.thermal, self.grown, self.approach) = (Thermal::cold(1.0, now), 0.0, 0.0);
    }

    fn intensity(&self, thing: &Combustible) -> Option<f32> {
        (self.grown > 0.0).then(|| thing.dying_down(self.burnt).min(self.grown))
    }

    pub fn state(&self, thing: &Combustible, now: f64) -> Burn {
        let wetness =
            if thing.is_submerged { 1.0 } else { self.thermal.wetness(&thing.desc.settings, now).min(1.0) };
        Burn { intensity: self.intensity(thing), burnt: self.burnt, wetness }
    }
}

/// The burning parts of one block.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct BlockFlame {
    pub block: usize,
    bounds: Bounds,
    /// Their area in m², and their mean intensity.
    area: f32,
    intensity: f32,
    wind: Option<Vec3>,
    /// Whether the rain reaches it. That is looked at whenever the wind is.
    #[serde(default)]
    is_rained_on: bool,
}

/// The state of a large thing's parts. A thing has none until something happens to only some of them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Creep {
    pub parts: Vec<PartState>,
    /// They are in the order of their blocks.
    pub flames: Vec<BlockFlame>,
    /// The height of its flames, in metres.
    height: f32,
    /// All its flames as one.
    whole: Option<BlockFlame>,
    /// Whether no part is left that could catch, and no flame is still growing.
    pub is_ablaze: bool,
    #[serde(skip)]
    pub digest: CachedDigest,
}

clone_in_place!(Creep { parts, flames, height, whole, is_ablaze, digest });

impl Creep {
    /// Gives each part the state that its thing has as a whole.
    pub fn start(&mut self, thing: &Combustible, shape: &Parts) {
        let (burnt, grown) =
            (thing.burnt_share(), thing.lit.map_or(0.0, |lit| lit.grown.max(INITIAL_INTENSITY)));
        self.parts
            .resize(shape.list.len(), PartState { thermal: thing.thermal, burnt, grown, approach: 0.0 });
        self.list_flames(shape);
    }

    /// Gives each part of a new shape the state of the part of the old that is nearest.
    pub fn reshaped(&self, [old, new]: [&Parts; 2]) -> Self {
        let parts = new.list.iter().map(|part| self.parts[old.nearest(part.bounds.center())]).collect();
        let mut creep = Self { parts, ..Self::default() };
        creep.list_flames(new);
        creep
    }

    fn list_flames(&mut self, shape: &Parts) {
        self.flames.reserve_exact(shape.blocks.len());
        (0..shape.list.len()).for_each(|part| self.list_flame(part, shape));
    }

    fn list_flame(&mut self, part: usize, shape: &Parts) {
        let block = shape.block_of(part);
        if self.parts[part].grown > 0.0
            && let Err(place) = self.flames.binary_search_by_key(&block, |it| it.block)
        {
            self.flames.insert(
                place,
                BlockFlame {
                    block,
                    bounds: Bounds::EMPTY,
                    area: 0.0,
                    intensity: 0.0,
                    wind: None,
                    is_rained_on: false,
                },
            );
        }
    }

    /// Lights a part, unless it has no fuel. Call [`sum_up`](Self::sum_up) afterwards.
    pub fn light(&mut self, part: usize, shape: &Parts) {
        let state = &mut self.parts[part];
        if state.can_catch() {
            *state = PartState {
                thermal: Thermal::cold(0.0, 0.0),
                grown: INITIAL_INTENSITY,
                approach: 0.0,
                ..*state
            };
            self.list_flame(part, shape);
        }
    }

    /// Says how much of a part is burnt and how far its flames have grown. Call [`sum_up`](Self::sum_up) afterwards.
    pub fn set_part(&mut self, part: usize, [burnt, grown]: [f32; 2], shape: &Parts) {
        (self.parts[part].burnt, self.parts[part].grown, self.is_ablaze) = (burnt, grown, false);
        self.list_flame(part, shape);
    }

    /// Brings the flames up to date with the parts. It gives the share of the fuel that is gone, and the greatest intensity.
    pub fn sum_up(&mut self, thing: &Combustible, shape: &Parts) -> (f32, Option<f32>) {
        let (mut fiercest, mut all, mut area) = (None::<f32>, Bounds::EMPTY, 0.0);
        self.flames.retain_mut(|flame| {
            (flame.bounds, flame.area, flame.intensity) = (Bounds::EMPTY, 0.0, 0.0);
            for index in shape.blocks[flame.block].parts.clone() {
                let (part, Some(intensity)) = (&shape.list[index], self.parts[index].intensity(thing)) else {
                    continue;
                };
                (flame.bounds, flame.area) = (flame.bounds.union(part.bounds), flame.area + part.area);
                flame.intensity += intensity * part.area;
                fiercest = Some(fiercest.unwrap_or(0.0).max(intensity));
            }
            (all, area, flame.intensity) =
                (all.union(flame.bounds), area + flame.area, (flame.intensity / flame.area).min(1.0));
            flame.area > 0.0
        });
        self.whole = self.flames.iter().copied().reduce(|all, next| {
            let area = all.area + next.area;
            let intensity = (all.intensity * all.area + next.intensity * next.area) / area;
            BlockFlame { bounds: all.bounds.union(next.bounds), area, intensity: intensity.min(1.0), ..all }
        });
        self.is_ablaze &= self.has_all_caught();
        if fiercest.is_some() {
            self.height = flame_height(&thing.desc.settings.flame, area, &thing.place_box(all), shape);
        }
        let left: f32 =
            self.parts.iter().zip(&shape.list).map(|(state, part)| (1.0 - state.burnt) * part.area).sum();
        ((1.0 - left / shape.area).max(0.0).min(if left > 0.0 { 0.999_99 } else { 1.0 }), fiercest)
    }

    fn has_all_caught(&self) -> bool {
        !self.parts.iter().any(PartState::can_catch)
    }

    /// How many beats a thing is to take at once in this beat, which is 0 while it waits for its next stride. A building that is all
    /// ablaze only uses up fuel, so it need not go through its parts in every beat.
    pub fn beats_due(&self, thing: &Combustible, world: &Surroundings) -> u32 {
        let is_drowning = |rain: Rainfall| thing.desc.settings.flame.damping(rain.rate) >= 1.0;
        if !self.is_ablaze || world.rain.is_some_and(is_drowning) || (world.may_flood)(thing.obb.bounds()) {
            return 1;
        }
        let stride = (STRIDE_SHARE * thing.fuel() / BEAT).clamp(1.0, LONGEST_STRIDE) as u32;
        let turn = thing.lit.map_or(0, |lit| (lit.seconds / f64::from(BEAT)) as u64);
        stride * u32::from(turn.wrapping_add(Checksum::of(thing.id).to_bits()).is_multiple_of(stride.into()))
    }

    /// Lets the fire burn and creep for some beats. `quench` is given the plume of each block in which water puts out a part.
    pub fn beat(
        &mut self,
        (thing, shape): (&Combustible, &Parts),
        beats: u32,
        world: &Surroundings,
        mut quench: impl FnMut(FirePlume),
    ) {
        let (now, seconds) = (world.clock.seconds(), BEAT * beats as f32);
        let turn = thing.lit.map_or(0, |lit| (lit.seconds / f64::from(seconds)) as usize);
        let (may_flood, spent) = ((world.may_flood)(thing.obb.bounds()), seconds / thing.fuel());
        let (is_whole, growth_rate, mut is_steady) = (self.has_all_caught(), thing.growth_rate(), true);
        let is_under = |part: usize| {
            may_flood && thing.is_point_under(thing.place(shape.list[part].bounds.center()), world.underwater)
        };
        // Each part that fire creeps toward, the share of its way that this beat makes, and the part that it comes from.
        let mut gains = SmallVec::<[(u16, f32, u16); 512]>::new();
        for index in 0..self.flames.len() {
            let flame = &mut self.flames[index];
            let is_fresh = !(turn + index).is_multiple_of(WIND_TURNS);
            let wind = flame
                .wind
                .filter(|_| is_fresh)
                .unwrap_or_else(|| (world.apparent_wind)(thing.place(flame.bounds.center())));
            if flame.wind.replace(wind.clamp_length_max(1.0e3)).is_none() || !is_fresh {
                let mut alight =
                    shape.blocks[flame.block].parts.clone().filter(|&part| self.parts[part].grown > 0.0);
                flame.is_rained_on = world.rain.is_some_and(|rain| {
                    alight.any(|part| is_part_rained_on(thing, &shape.list[part], &rain, world.air.solids))
                });
            }
            let (flame, mut is_quenched) = (*flame, false);
            let rain = world.rain.filter(|_| flame.is_rained_on);
            let damping = rain.map_or(0.0, |rain| thing.desc.settings.flame.damping(rain.rate));
            let wetness = world.rain.map_or(0.0, |rain| thing.rain_on_part(flame.is_rained_on, &rain));
            let dryness = (1.0 - wetness / TOO_WET).max(0.0);
            for part in shape.blocks[flame.block].parts.clone() {
                if self.parts[part].grown == 0.0 {
                    continue;
                } else if is_under(part) {
                    self.parts[part].soak(now);
                    is_quenched = true;
                    continue;
                }
                let neighbours =
                    (!is_whole && !world.is_replica).then(|| shape.neighbours(part)).into_iter().flatten();
                let next = neighbours.filter(|&next| self.parts[next].can_catch());
                gains.extend(next.map(|next| {
                    let way = thing.obb.basis
                        * (shape.list[next].bounds.center() - shape.list[part].bounds.center());
                    (next as u16, BEAT * dryness * creep_rate(thing, way, wind), part as u16)
                }));
                let state = &mut self.parts[part];
                state.burnt += spent;
                match grow(state.grown, growth_rate, damping, seconds) {
                    Some(grown) => {
                        (is_steady, state.grown) = (is_steady && (grown <= state.grown || beats > 1), grown)
                    }
                    None => (is_quenched, ()) = (true, state.soak(now)),
                }
                if state.burnt > 1.0 - 1.0e-4 {
                    (state.burnt, state.grown) = (1.0, 0.0);
                }
            }
            is_quenched.then(|| self.plume(thing, &flame)).flatten().into_iter().for_each(&mut quench);
        }
        self.is_ablaze = is_whole && is_steady;
        gains.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
        for gains in gains.chunk_by(|a, b| a.0 == b.0) {
            let (part, gain) = (usize::from(gains[0].0), gains[0].1);
            let state = &mut self.parts[part];
            state.approach +=
                gain * (1.0 - state.thermal.wetness(&thing.desc.settings, now) / TOO_WET).max(0.0);
            if state.approach >= 1.0 {
                state.approach = 0.0;
                if is_under(part) {
                    state.soak(now);
                } else if gains.iter().any(|gain| is_open(thing, shape, [gain.2.into(), part], world)) {
                    self.light(part, shape);
                }
            }
        }
    }

    /// The flame of one block.
    #[inline]
    pub fn plume(&self, thing: &Combustible, flame: &BlockFlame) -> Option<FirePlume> {
        let (lit, own) = (thing.lit?, &thing.desc.settings.flame);
        let reach = own.reach * (self.height / own.height).max(0.5);
        let lean = flame.wind.map_or(Vec3::Y, FirePlume::lean);
        Some(FirePlume {
            id: thing.id,
            cell: None,
            part: Some(flame.block as u32),
            flame: Flame::new(own.heat, self.height, reach, own.smoke * (flame.area / CUBE_AREA).sqrt()),
            intensity: flame.intensity,
            seconds: lit.seconds,
            rise: lean * (self.height * (0.4 + 0.6 * flame.intensity)),
            obb: thing.place_box(flame.bounds),
            has_parts: true,
            travelled: lit.travelled,
            most_power: own.power(flame.area),
        })
    }

    /// All its flames as one.
    pub fn whole_plume(&self, thing: &Combustible) -> Option<FirePlume> {
        self.plume(thing, self.whole.as_ref()?)
    }

    pub fn check(&self, shape: &Parts) -> Result<()> {
        let is_sound =
            self.parts.len() == shape.list.len() && self.flames.is_sorted_by(|a, b| a.block < b.block);
        require("parts", is_sound && self.flames.iter().all(|flame| flame.block < shape.blocks.len()))?;
        check_range("height", self.height, if self.flames.is_empty() { 0.0 } else { 1.0e-3 }..=1.0e3)?;
        for BlockFlame { bounds, area, intensity, wind, .. } in self.flames.iter().chain(&self.whole) {
            bounds.check().and(check_vector("wind", wind.unwrap_or_default(), 2.0e3))?;
            check_range("area", *area, 1.0e-20..=1.0e16).and(check_range(
                "intensity",
                *intensity,
                0.0..=1.0,
            ))?;
        }
        self.parts.iter().try_for_each(|part| {
            [part.burnt, part.grown, part.approach]
                .into_iter()
                .try_for_each(|it| check_range("part", it, 0.0..=1.0))?;
            part.thermal.check()
        })
    }
}

/// Whether the rain wets a face of a part. The thing's other parts may cover it.
pub(super) fn is_part_rained_on(thing: &Combustible, part: &Part, rain: &Rainfall, solids: &Solids) -> bool {
    let faces = &part.spots[..1 + usize::from(part.spots[0] != part.spots[1])];
    let is_wet = |&spot: &Vec3| {
        let (point, outward) = (thing.place(spot), spot - spot.max(part.bounds.low).min(part.bounds.high));
        rain.reaches(point, None, solids) || rain.runs_down(point, thing.obb.basis * outward, solids)
    };
    thing.rain_point().is_some() && faces.iter().any(is_wet)
}

/// The height of the flames of this many m² that burn in a box. A long fire is a row of fires that are as wide as they are high.
fn flame_height(flame: &Flame, area: f32, obb: &OrientedBox, shape: &Parts) -> f32 {
    let (length, size) = (2.0 * obb.half.max_element(), 2.0 * obb.bounds().half());
    let middle = 2.0 * (obb.half.element_sum() - obb.half.max_element() - obb.half.min_element());
    let share = (middle.max(size.y).max(1.0) / length).min(1.0);
    // Parts that burn far apart are not one fire, and each has at least its own flame.
    let own = area.min(shape.area / shape.list.len() as f32);
    flame.height_of(area * share, obb.plan_area() * share).max(flame.height_of(own, 0.25 * own))
}

/// The share of a way that fire creeps in a second.
#[inline]
fn creep_rate(thing: &Combustible, way: Vec3, wind: Vec3) -> f32 {
    let (way, length) = way.normalize_and_length();
    let sloped = 1.0 + (if way.y > 0.0 { UPWARD } else { DOWNWARD } - 1.0) * way.y * way.y;
    let rate = SIDEWAYS / thing.desc.settings.warm_seconds * sloped / length.max(1.0e-3);
    rate.max(1.0 / (LONGEST_WAIT * thing.fuel().max(1.0e-3))) * (1.0 + WIND_GAIN * wind.dot(way).max(0.0))
}

/// Whether fire can creep from one part to the next, over either of their faces. A wall that stands on a floor stops it.
fn is_open(thing: &Combustible, shape: &Parts, ends: [usize; 2], world: &Surroundings) -> bool {
    let [from, to] = ends.map(|part| shape.list[part].bounds);
    let (both, own) = (from.union(to), thing.obb.bounds().grown(0.02));
    let thinnest = both.half().min_position();
    let filter =
        SolidFilter::new(Stops::HEAT).with_ignore([Some(thing.id), None]).passing(Passes::LooseThings);
    [both.low[thinnest] - CLEARANCE, both.high[thinnest] + CLEARANCE].into_iter().any(|side| {
        let line = [from, to].map(|bounds| {
            let mut point = bounds.center();
            point[thinnest] = side;
            thing.place(point)
        });
        // A solid that lies within the thing's box is taken to be a piece of it.
        !world.air.solids.any_span(line, &filter, |_, bounds, _| !own.contains(bounds))
    })
}

impl Hashable for Creep {
    fn add_to(&self, sum: &mut Checksum) {
        let parts =
            self.parts.iter().enumerate().map(|(index, PartState { thermal, burnt, grown, approach })| {
                Checksum::of((
                    (index, thermal.updated_at),
                    [thermal.warmth, thermal.wetness, *burnt, *grown, *approach],
                ))
                .to_bits()
            });
        let flames = self
            .flames
            .iter()
            .map(|flame| Checksum::of((flame.block, (flame.wind, flame.is_rained_on))).to_bits());
        sum.add((self.digest.get_or_sum(parts.chain(flames)), self.is_ablaze));
    }
}
