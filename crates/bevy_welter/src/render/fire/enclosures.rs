//! Keeps the walls and ceilings around each fire, which its flames end at.

use bevy::math::DVec3;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::{SolidFilter, Stops};

use super::emitters::{EmitterKey, FireEmitter, FireEmitters};
use crate::game::WelterState;
use crate::render::kernel::{Prober, Wall, Walls};

/// The most walls of all fires together, which is what a uniform buffer holds. The fires that matter most to the view come first.
pub const MAX_FIRE_WALLS: usize = 1300;
/// This many rays in a frame look for the walls of new fires, and this many look again for the others.
const NEW_RAYS: i32 = 8000;
const RAYS_PER_FRAME: i32 = 300;
/// A fire's walls are looked for again after this many frames, or once it has moved this many metres.
const FRESH_FRAMES: u32 = 12;
const LEAST_MOVE: f32 = 0.1;

struct Enclosure {
    walls: Walls,
    center: Vec3,
    /// The frames in which the walls were found, and in which the fire was last seen.
    found: u32,
    seen: u32,
    /// What [`FireEnclosures::range_of`] gives.
    range: u32,
}

#[derive(Resource, Default)]
pub struct FireEnclosures {
    by_key: HashMap<EmitterKey, Enclosure>,
    /// The walls of this frame's fires that have any.
    pub list: Vec<Wall>,
    frame: u32,
    /// The rank at which the search for fresh walls goes on.
    next: usize,
    origin: DVec3,
}

/// The solids that stop a fire's heat, but for the burning thing itself.
pub fn heat_filter(emitter: &FireEmitter) -> SolidFilter {
    SolidFilter::new(Stops::HEAT).with_ignore([Some(emitter.key.0), None])
}

/// The point from which a fire's walls are looked for. It is raised off the ground that the fire may lie on.
pub fn source_of(emitter: &FireEmitter) -> Vec3 {
    emitter.center + Vec3::Y * 0.05
}

impl FireEnclosures {
    /// The start of a fire's walls in the [`list`](Self::list) in the high 16 bits, and their count in the low ones.
    pub fn range_of(&self, key: EmitterKey) -> u32 {
        self.by_key.get(&key).map_or(0, |it| it.range)
    }

    pub fn walls_of(&self, key: EmitterKey) -> Walls {
        self.by_key.get(&key).map_or_else(default, |it| it.walls)
    }

    fn probe(&mut self, emitter: &FireEmitter, prober: &mut Prober) {
        let old = self.walls_of(emitter.key);
        let walls = prober.find(source_of(emitter), emitter.reach(), &heat_filter(emitter), &old);
        let (center, found) = (emitter.center, self.frame);
        self.by_key.insert(emitter.key, Enclosure { walls, center, found, seen: found, range: 0 });
    }

    fn is_stale(&self, emitter: &FireEmitter) -> bool {
        self.by_key.get(&emitter.key).is_some_and(|it| {
            self.frame.wrapping_sub(it.found) >= FRESH_FRAMES
                || it.center.distance(emitter.center) > LEAST_MOVE
        })
    }
}

pub fn find_enclosures(
    enclosures: ResMut<FireEnclosures>,
    emitters: Res<FireEmitters>,
    state: Res<WelterState>,
) {
    let it = enclosures.into_inner();
    it.frame = it.frame.wrapping_add(1);
    if std::mem::replace(&mut it.origin, state.origin()) != state.origin() {
        it.by_key.clear();
    }
    let [mut for_new, mut for_old] =
        [NEW_RAYS, RAYS_PER_FRAME].map(|rays| Prober::new(state.solids(), rays).without_floors());
    let first = it.next.min(emitters.len());
    for (rank, emitter) in
        emitters.iter().enumerate().skip(first).chain(emitters.iter().enumerate().take(first))
    {
        if !for_old.is_spent() && it.is_stale(emitter) {
            it.probe(emitter, &mut for_old);
            it.next = rank + 1;
        }
    }
    it.list.clear();
    for emitter in emitters.iter() {
        if !for_new.is_spent() && !it.by_key.contains_key(&emitter.key) {
            it.probe(emitter, &mut for_new);
        }
        if let Some(enclosure) = it.by_key.get_mut(&emitter.key) {
            let first = it.list.len();
            it.list.extend(enclosure.walls.iter().take(MAX_FIRE_WALLS - first));
            (enclosure.seen, enclosure.range) = (it.frame, (first << 16 | (it.list.len() - first)) as u32);
        }
    }
    let frame = it.frame;
    it.by_key.retain(|_, enclosure| enclosure.seen == frame);
}
