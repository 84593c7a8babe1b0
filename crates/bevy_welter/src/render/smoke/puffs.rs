//! Lists the game's puffs as this frame shows them.

use bevy::math::DVec3;
use bevy::prelude::*;
use welter::{Id, Puff, random};

use super::layers::DrawnLayers;
use super::look::PuffColors;
use super::secrecy::{PuffSecrecy, PuffViewers};
use crate::game::WelterState;
use crate::render::kernel::{FireGlows, Frame, GpuHole, GpuPuff, HiddenFrom, Prober, SmokeHeader};

/// A drawn puff's billows reach this many times its radius.
pub const BULGE: f32 = 1.2;
/// Besides those for new puffs, this many rays look for walls in a frame.
const RAYS_PER_FRAME: i32 = 300;
/// A puff's turn to look for walls comes at most once in this many seconds.
const PROBE_SECONDS: f32 = 0.15;
/// A puff looks for walls this many times as far as it reaches.
const ROOM_TO_GROW: f32 = 1.4;

/// What is remembered of a puff between frames, besides its [`GpuPuff`].
#[derive(Clone, Copy)]
struct CachedPuff {
    /// The puff's number and its source. After a load, a number alone may belong to another puff.
    key: (u64, Id),
    /// The puff's age and position when it last looked for walls, and how far it looked. It is `None` if it never has.
    probed: Option<(f32, Vec3, f32)>,
}

#[derive(Resource, Default)]
pub struct Puffs {
    /// The puffs in the game's order.
    pub list: Vec<GpuPuff>,
    /// These two have an entry for each puff in the list.
    cached: Vec<CachedPuff>,
    pub secrecies: Vec<PuffSecrecy>,
    pub layers: DrawnLayers,
    /// The game's time, from a start that keeps it precise.
    pub seconds: f32,
    pub header: SmokeHeader,
    origin: DVec3,
    /// The index of the first puff whose turn it is to look for walls.
    next_probe: usize,
}

impl Puffs {
    /// The centre and the radius of a sphere around each puff and each layer.
    pub fn spheres(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let puffs = self.list.iter().map(|puff| (puff.position, BULGE * puff.radius));
        puffs.chain(self.layers.iter().map(|layer| layer.sphere()))
    }

    /// Both lists are in the order of the puffs' numbers, so one pass drops those that have gone.
    fn drop_gone(&mut self, puffs: &[Puff]) {
        let (Self { list, cached, secrecies, .. }, mut kept, mut old) = (self, 0, 0);
        for puff in puffs {
            old += cached[old..].iter().take_while(|it| it.key.0 < puff.number).count();
            if cached.get(old).is_none_or(|it| it.key != (puff.number, puff.source)) {
                break;
            }
            (list[kept], cached[kept], secrecies[kept]) = (list[old], cached[old], secrecies[old]);
            (kept, old) = (kept + 1, old + 1);
        }
        list.truncate(kept);
        cached.truncate(kept);
        secrecies.truncate(kept);
    }

    /// Appends the puffs that are not listed yet. A puff keeps the colour that it is born with.
    fn add_new(&mut self, smokes: &welter::Smokes, colors: &PuffColors, viewers: &PuffViewers) {
        let room = smokes.capacity().saturating_sub(self.list.len());
        self.list.reserve(room);
        self.cached.reserve(room);
        self.secrecies.reserve(room);
        for puff in &smokes.puffs()[self.list.len()..] {
            self.list.push(GpuPuff { color: colors.of(puff), seed: random(puff.number), ..default() });
            self.cached.push(CachedPuff { key: (puff.number, puff.source), probed: None });
            self.secrecies.push(viewers.secrecy_of(puff));
        }
    }

    /// Finds walls for a few puffs in turn, and for all that are new, have drifted through one or have outgrown their search.
    fn probe_walls(&mut self, state: &welter::Environment, has_origin_moved: bool) {
        let (puffs, mut prober) = (state.smokes().puffs(), Prober::new(state.solids(), RAYS_PER_FRAME));
        let first = self.next_probe % puffs.len();
        for index in (first..puffs.len()).chain(0..first) {
            let (puff, walls, probed) =
                (&puffs[index], &mut self.list[index].walls, &mut self.cached[index].probed);
            let has_turn = !prober.is_spent();
            let is_due = probed.is_none_or(|(age, place, reach)| {
                (has_turn && (puff.age - age).abs() > PROBE_SECONDS)
                    || place.distance(puff.position) + BULGE * puff.radius > reach
                    || walls.separate(place, puff.position)
            });
            if is_due || has_origin_moved {
                let reach = ROOM_TO_GROW * (BULGE * puff.radius + 0.5);
                *walls = prober.find(puff.position, reach, &puff.filter(), walls);
                *probed = Some((puff.age, puff.position, reach));
            }
            self.next_probe = if has_turn { index + 1 } else { self.next_probe };
        }
    }

    /// Copies the puffs' state, moved on by the `lead` from the tick to this frame. All cameras share the grids, so a puff that is
    /// hidden from some has no share to give to one.
    fn interpolate(&mut self, puffs: &[Puff], lead: f32) {
        for ((drawn, secrecy), puff) in self.list.iter_mut().zip(&self.secrecies).zip(puffs) {
            *drawn = GpuPuff {
                position: puff.position + puff.velocity * lead,
                radius: puff.radius,
                density: puff.density,
                velocity: puff.velocity,
                lift: puff.rise * (-0.7 * puff.age).exp(),
                holes: puff.holes,
                age: (puff.age + lead).max(0.0),
                share: secrecy.is_public().into(),
                ..*drawn
            };
        }
    }
}

pub fn list_puffs(
    mut puffs: ResMut<Puffs>,
    (frame, time): (Frame, Res<Time>),
    (colors, mut viewers): (PuffColors, PuffViewers),
) {
    let (state, smokes) = (&frame.state, frame.state.smokes());
    let has_origin_moved = std::mem::replace(&mut puffs.origin, state.origin()) != state.origin();
    puffs.layers.update(smokes, (&colors, &viewers), time.delta_secs());
    puffs.seconds = (frame.seconds() % 3600.0) as f32;
    puffs.drop_gone(smokes.puffs());
    if !smokes.puffs().is_empty() {
        puffs.add_new(smokes, &colors, &viewers);
        viewers.update(smokes.puffs(), &mut puffs.secrecies);
        puffs.probe_walls(state, has_origin_moved);
        puffs.interpolate(smokes.puffs(), frame.lead_seconds());
    }
}

/// Gathers what all puffs share: the sun, the fires that light them, and the holes that blasts and bullets have cut.
pub fn update_header(
    mut puffs: ResMut<Puffs>,
    (state, glows): (Res<WelterState>, Res<FireGlows>),
    suns: Query<(&DirectionalLight, &GlobalTransform)>,
) {
    let sun = suns.iter().max_by(|a, b| a.0.illuminance.total_cmp(&b.0.illuminance));
    let hole = |n: usize| {
        state.smokes().holes().get(n).map(|it| GpuHole {
            start: it.position,
            radius: it.radius(),
            axis: it.axis,
        })
    };
    puffs.header = SmokeHeader {
        sun: sun.map_or(Vec3::Y, |(_, it)| it.affine().matrix3.z_axis.normalize_or(Vec3::Y.into()).into()),
        holes: std::array::from_fn(|n| hole(n).unwrap_or_default()),
        glows: glows.shown(|hidden| hidden == HiddenFrom::NONE),
        ..default()
    };
}
