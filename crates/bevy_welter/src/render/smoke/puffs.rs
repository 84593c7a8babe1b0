//! Lists the game's puffs as this frame shows them.

use bevy::math::DVec3;
use bevy::prelude::*;
use welter::{Id, Puff, random};

use super::look::PuffColors;
use super::walls;
use crate::game::WelterState;
use crate::render::kernel::{CameraViews, FireGlows, Frame, GpuPuff, GpuSphere, SmokeHeader};

/// Besides the new ones, this many puffs look for walls in a frame.
const PROBES_PER_FRAME: usize = 24;
/// A puff's turn to look for walls comes at most once in this many seconds.
const PROBE_SECONDS: f32 = 0.15;

/// What is remembered of a puff between frames, besides its [`GpuPuff`].
#[derive(Clone, Copy)]
struct CachedPuff {
    /// The puff's number and its source. After a load, a number alone may belong to another puff.
    key: (u64, Id),
    /// The puff's age when it last looked for walls, or `None` if it never has.
    probed: Option<f32>,
}

#[derive(Resource, Default)]
pub struct Puffs {
    /// The puffs in the game's order.
    pub list: Vec<GpuPuff>,
    /// One entry for each puff in the list.
    cached: Vec<CachedPuff>,
    pub header: SmokeHeader,
    origin: DVec3,
    /// The index of the first puff whose turn it is to look for walls.
    next_probe: usize,
}

impl Puffs {
    /// Both lists are in the order of the puffs' numbers, so one pass drops those that have gone.
    fn drop_gone(&mut self, puffs: &[Puff]) {
        let (Self { list, cached, .. }, mut kept, mut old) = (self, 0, 0);
        for puff in puffs {
            old += cached[old..].iter().take_while(|it| it.key.0 < puff.number).count();
            if cached.get(old).is_none_or(|it| it.key != (puff.number, puff.source)) {
                break;
            }
            (list[kept], cached[kept]) = (list[old], cached[old]);
            (kept, old) = (kept + 1, old + 1);
        }
        list.truncate(kept);
        cached.truncate(kept);
    }

    /// Appends the puffs that are not listed yet. A puff keeps the colour that it is born with.
    fn add_new(&mut self, smokes: &welter::Smokes, colors: &PuffColors) {
        let room = smokes.capacity().saturating_sub(self.list.len());
        self.list.reserve(room);
        self.cached.reserve(room);
        for puff in &smokes.puffs()[self.list.len()..] {
            self.list.push(GpuPuff { color: colors.of(puff), seed: random(puff.number), ..default() });
            self.cached.push(CachedPuff { key: (puff.number, puff.source), probed: None });
        }
    }

    /// Finds walls for the puffs that are new or have drifted through one, and for a few others in turn.
    fn probe_walls(&mut self, state: &welter::Environment, indoors: Option<Vec3>, has_origin_moved: bool) {
        let (count, first) = (self.list.len(), self.next_probe);
        for (index, puff) in state.smokes().puffs().iter().enumerate() {
            let (drawn, probed) = (&mut self.list[index], &mut self.cached[index].probed);
            let has_turn = (index + count - first % count) % count < PROBES_PER_FRAME;
            let is_due = probed.is_none_or(|age| has_turn && (puff.age - age).abs() > PROBE_SECONDS);
            if is_due || has_origin_moved || walls::is_behind(&drawn.walls, puff.position) {
                (drawn.walls, *probed) = (walls::find(puff, state.solids(), indoors), Some(puff.age));
            }
        }
        self.next_probe = (first + PROBES_PER_FRAME) % count;
    }

    /// Copies the puffs' state, moved on by the `lead` from the tick to this frame.
    fn interpolate(&mut self, puffs: &[Puff], lead: f32) {
        for (drawn, puff) in self.list.iter_mut().zip(puffs) {
            *drawn = GpuPuff {
                position: puff.position + puff.velocity * lead,
                radius: puff.radius,
                density: puff.density,
                velocity: puff.velocity,
                lift: puff.rise * (-0.7 * puff.age).exp(),
                holes: puff.holes,
                age: (puff.age + lead).max(0.0),
                share: 1.0,
                ..*drawn
            };
        }
    }
}

pub fn list_puffs(mut puffs: ResMut<Puffs>, frame: Frame, cameras: CameraViews, colors: PuffColors) {
    let (state, smokes) = (&frame.state, frame.state.smokes());
    let has_origin_moved = std::mem::replace(&mut puffs.origin, state.origin()) != state.origin();
    puffs.drop_gone(smokes.puffs());
    if !smokes.puffs().is_empty() {
        let indoors =
            cameras.primary().map(|view| view.eye()).filter(|&eye| walls::is_indoors(eye, state.solids()));
        puffs.add_new(smokes, &colors);
        puffs.probe_walls(state, indoors, has_origin_moved);
        puffs.interpolate(smokes.puffs(), frame.lead_seconds());
    }
}

/// Gathers what all puffs share: the sun, the fires that light them, and the holes that blasts have cut.
pub fn update_header(
    mut puffs: ResMut<Puffs>,
    (state, glows): (Res<WelterState>, Res<FireGlows>),
    suns: Query<(&DirectionalLight, &GlobalTransform)>,
) {
    let sun = suns.iter().max_by(|a, b| a.0.illuminance.total_cmp(&b.0.illuminance));
    let hole = |n: usize| {
        state.smokes().holes().get(n).map(|it| GpuSphere { center: it.position, radius: it.radius() })
    };
    puffs.header = SmokeHeader {
        sun: sun.map_or(Vec3::Y, |(_, it)| it.affine().matrix3.z_axis.normalize_or(Vec3::Y.into()).into()),
        holes: std::array::from_fn(|n| hole(n).unwrap_or_default()),
        glows: glows.0,
        ..default()
    };
}
