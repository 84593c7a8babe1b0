//! Lists fires as wholes, ranked by how much they matter to the view. Lights, haze and embers are given out by rank.

use bevy::prelude::*;
use welter::{FirePlume, Fireball, Fires, Id, Patch};

use super::burning::{BurningEntities, VisibleFire};
use crate::game::WelterState;
use crate::render::budget::BudgetUse;
use crate::render::kernel::{CameraViewItem, CameraViews, FireGlows, GpuSphere, HiddenFrom, layer_bits};

/// Burning ground is gathered into square blocks of this side, in metres.
const BLOCK: f32 = 5.0;
/// The flames of a large thing are gathered into cubes of this side.
const CLUSTER: f32 = 3.0;
/// A fire that is out of view counts this much, for the light that it throws into the view.
const UNSEEN_WEIGHT: f32 = 0.1;
/// The rank of a fire that only a minimap or an inset can see. It gets what no other fire wants.
const LEAST_RANK: f32 = f32::MIN_POSITIVE;

/// Names an emitter from frame to frame: a fire's id, and for a patch or a large thing the place in it.
pub type EmitterKey = (Id, [u32; 2]);

/// The block of a patch that a burning cell lies in.
pub fn block_of(patch: &Patch, cell: &FirePlume) -> [u32; 2] {
    (patch.grid_place(cell.center()) / (BLOCK / patch.fuel().cell_size)).as_uvec2().to_array()
}

/// The cluster that one of a thing's flames lies in.
pub fn cluster_of(fires: &Fires, plume: &FirePlume) -> [u32; 2] {
    let place = (fires.block_center(plume).unwrap_or_default() / CLUSTER).round().as_ivec3();
    let [x, y, z] = place.to_array().map(i32::cast_unsigned);
    [x, y << 16 ^ z & 0xffff]
}

/// The middle of the fuel of one of a thing's flames, in this frame. It is `None` if all of that lies against other solids.
fn center_of(state: &welter::Environment, fire: &VisibleFire, plume: &FirePlume) -> Option<Vec3> {
    let Some(pose) = fire.pose.filter(|_| plume.part.is_some()) else { return Some(fire.center(plume)) };
    let sum = state
        .fires()
        .flame_spots(plume, state.solids())
        .map(|(_, spot, _)| spot.extend(1.0))
        .reduce(|a, b| a + b)?;
    Some(pose.transform_point(sum.truncate() / sum.w))
}

/// A small thing that burns, one cluster of a large one, the burning cells in one block of a patch, or a fireball.
#[derive(Clone, Copy)]
pub struct FireEmitter {
    pub key: EmitterKey,
    /// The middle of the top of the fuel.
    pub position: Vec3,
    /// The middle of the fuel.
    pub center: Vec3,
    /// The radius of the fuel, in metres.
    pub radius: f32,
    /// How far from its position any of its fuel may lie, in metres.
    spread: f32,
    /// The height of the flames at their fiercest, in metres.
    pub height: f32,
    /// The offset from the fuel to the flames' tip.
    pub rise: Vec3,
    /// The area of flame that shows, in m². A campfire's is about 0.7.
    pub power: f32,
    /// The first 64 render layers.
    pub layers: u64,
    pub hidden: HiddenFrom,
    pub rank: f32,
    /// Whether it is a fireball, whose light comes on at once.
    pub is_flash: bool,
}

impl FireEmitter {
    fn new(plume: &FirePlume, block: [u32; 2], center: Vec3, (layers, hidden): (u64, HiddenFrom)) -> Self {
        let (half, height) = (plume.half_size(), plume.flame.height);
        let radius = half.x.max(half.z);
        let power = 2.0 * radius * height * plume.intensity * if plume.cell.is_some() { radius } else { 1.0 };
        // A stretch of a wall is lit from its middle, since its top may be in a ceiling.
        let position = center + Vec3::Y * if plume.part.is_some() { 0.0 } else { half.y };
        let spread = (half + Vec3::Y * half.y).length();
        Self {
            key: (plume.id, block),
            position,
            center,
            radius,
            spread,
            height,
            rise: plume.rise,
            power,
            layers,
            hidden,
            rank: 0.0,
            is_flash: false,
        }
    }

    fn of_fireball(fireball: &Fireball, burning: &BurningEntities) -> Self {
        let (center, radius) = (fireball.explosion.position, fireball.explosion.fireball_radius());
        Self {
            key: (
                fireball.explosion.source.unwrap_or(Id::from_key(0)),
                [center.x, center.z].map(|it| !it.to_bits()),
            ),
            position: center,
            center,
            radius,
            spread: 0.0,
            height: radius,
            rise: Vec3::Y * radius,
            power: 7.0 * radius * radius * fireball.intensity().powi(2),
            layers: layer_bits(&default()),
            hidden: burning.fogs.hide_entity(None, false, (center, radius)),
            rank: 0.0,
            is_flash: true,
        }
    }

    /// Takes in another flame with the same key, and moves to the power-weighted mean of the two.
    fn absorb(&mut self, cell: &Self) {
        self.power += cell.power;
        self.hidden.0 &= cell.hidden.0;
        self.position = self.position.lerp(cell.position, cell.power / self.power.max(1.0e-6));
        (self.center, self.spread) = (self.position, BLOCK + cell.spread);
        self.radius = (0.5 * self.power.sqrt()).clamp(cell.radius, cell.radius.max(0.4 * BLOCK));
    }

    /// The radius of a sphere around its position that its flames and its haze stay in.
    pub fn reach(&self) -> f32 {
        2.0 * self.height + self.spread
    }

    pub fn is_shown_by(&self, view: &CameraViewItem) -> bool {
        view.has_any_layer(self.layers) && view.shows(self.hidden)
    }

    /// The sphere in which this fire lights the smoke.
    fn glow(&self) -> (GpuSphere, HiddenFrom) {
        (GpuSphere { center: self.position + 0.4 * self.rise, radius: 1.1 * self.power.sqrt() }, self.hidden)
    }
}

/// This frame's emitters, with the one that matters most first.
#[derive(Resource, Default, Deref)]
pub struct FireEmitters(Vec<FireEmitter>);

impl FireEmitters {
    /// Replaces the list with one emitter for each cell of burning ground.
    fn list_patches(&mut self, state: &welter::Environment, burning: &BurningEntities) {
        self.0.clear();
        for (id, patch) in state.fires().patches().filter(|&(id, _)| !state.zone().is_parked(id)) {
            let Some(fire) = burning.visible(id) else { continue };
            let cell = |it| {
                FireEmitter::new(
                    &it,
                    block_of(patch, &it),
                    it.center(),
                    (fire.layers, burning.hidden_from(&fire, &it)),
                )
            };
            self.0.extend(patch.plumes().map(cell).filter(|cell| !cell.hidden.is_all()));
        }
    }

    fn add_things(&mut self, state: &welter::Environment, burning: &BurningEntities) {
        self.0.extend(state.fires().thing_flames().filter_map(|plume| {
            let fire = burning.visible(plume.id)?;
            let (cluster, center) = (cluster_of(state.fires(), &plume), center_of(state, &fire, &plume)?);
            let hidden = burning.hidden_from(&fire, &plume);
            (plume.part.is_none() || !hidden.is_all())
                .then(|| FireEmitter::new(&plume, cluster, center, (fire.layers, hidden)))
        }));
        let fireballs = state.impacts().fireballs().iter().filter(|it| it.intensity() > 0.0);
        self.0.extend(fireballs.map(|it| FireEmitter::of_fireball(it, burning)));
    }

    /// Makes one emitter of those that have the same key.
    fn gather(&mut self) {
        self.0.sort_unstable_by_key(|emitter| emitter.key);
        self.0.dedup_by(|cell, block| {
            if cell.key == block.key {
                block.absorb(cell);
            }
            cell.key == block.key
        });
    }

    /// Sorts the emitters by their power over the square of their distance from a main camera, and drops those that are on
    /// no camera's layers. It gives whether any is in view.
    fn rank(&mut self, cameras: &CameraViews) -> bool {
        let mut is_any_in_view = false;
        for view in cameras.active_or_all() {
            let on_layers = self.0.iter_mut().filter(|emitter| emitter.is_shown_by(&view));
            on_layers.for_each(|emitter| emitter.rank = LEAST_RANK);
        }
        for view in cameras.main() {
            for emitter in self.0.iter_mut().filter(|emitter| emitter.is_shown_by(&view)) {
                let is_in_view = view.sees(emitter.position, emitter.height + 2.0 * emitter.radius);
                is_any_in_view |= is_in_view && view.is_drawing();
                let power = emitter.power * if is_in_view { 1.0 } else { UNSEEN_WEIGHT };
                emitter.rank =
                    emitter.rank.max(power / (4.0 + view.apparent_distance(emitter.position).powi(2)));
            }
        }
        self.0.retain(|emitter| emitter.rank > 0.0);
        self.0.sort_unstable_by(|a, b| b.rank.total_cmp(&a.rank).then(a.key.cmp(&b.key)));
        is_any_in_view
    }
}

pub fn find_emitters(
    (mut emitters, mut glows, mut used): (ResMut<FireEmitters>, ResMut<FireGlows>, ResMut<BudgetUse>),
    (state, burning, cameras): (Res<WelterState>, BurningEntities, CameraViews),
) {
    emitters.list_patches(&state, &burning);
    emitters.add_things(&state, &burning);
    emitters.gather();
    used.shows_effects |= emitters.rank(&cameras);
    glows.0 = std::array::from_fn(|index| emitters.get(index).map(FireEmitter::glow).unwrap_or_default());
}
