//! The game's puffs as this frame shows them.

use bevy::math::DVec3;
use bevy::prelude::*;
use welter::{Id, Puff, PuffKind, SolidFilter, Solids, Stops, random};

use super::SmokeLook;
use crate::game::{FireEntities, SmokeEntities};
use crate::render::cover::{DrawnPuff, Glows, Header, MAX_WALLS};
use crate::render::frame::Frame;
use crate::render::gpu::four;
use crate::render::watcher::Watchers;

/// A puff's billows reach this many times its radius. The shader has the same number.
pub(super) const BULGE: f32 = 1.2;
const PALE: Vec3 = Vec3::new(0.72, 0.73, 0.75);
const SOOTY: Vec3 = Vec3::new(0.15, 0.143, 0.137);
const STEAM: Vec3 = Vec3::new(0.93, 0.95, 0.97);
/// Besides the new ones, this many puffs look for walls in a frame, each at most once in `PROBE_SECONDS`.
const PROBES: usize = 24;
const PROBE_SECONDS: f32 = 0.15;
/// An eye is indoors under a solid this many metres up.
const ROOF: f32 = 8.0;
/// A wall that holds no puff back.
const OPEN: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[derive(Resource)]
pub(super) struct Puffs {
    /// In the game's order.
    pub list: Vec<DrawnPuff>,
    /// Beside each, its number and source, and its age when it last looked for walls. After a load a number may be
    /// another puff's.
    known: Vec<((u64, Id), f32)>,
    pub header: Header,
    origin: DVec3,
    next_probe: usize,
}

impl Default for Puffs {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            known: Vec::new(),
            header: bytemuck::Zeroable::zeroed(),
            origin: DVec3::ZERO,
            next_probe: 0,
        }
    }
}

/// The rules ask the solids at every point, which a shader cannot. So a puff is cut by the nearest few surfaces
/// that reach right across it, and a post or the wall beside a doorway does not cut it. For an eye that is
/// `indoors`, so does any surface that hides the whole puff from it.
fn find_walls(puff: &Puff, solids: &Solids, indoors: Option<Vec3>) -> [[f32; 4]; MAX_WALLS] {
    let (reach, mut walls) = (BULGE * puff.radius + 0.3, [(f32::MAX, OPEN); MAX_WALLS]);
    let cast = |offset: Vec3| {
        solids.first_entry(puff.position, puff.position + offset, &puff.filter()).ok().flatten()
    };
    let to_eye = indoors.map(|eye| ((eye - puff.position).clamp_length_max(4.0 * reach), Some(eye)));
    let around = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| (way * 1.5 * reach, None));
    for (way, eye) in to_eye.into_iter().chain(around) {
        let Some(entry) = cast(way) else { continue };
        let gap = (puff.position - entry.point).dot(entry.normal);
        if gap > reach || walls.iter().any(|(_, wall)| Vec3::from_slice(wall).dot(entry.normal) > 0.98) {
            continue;
        }
        let width = 0.55 * (reach * reach - gap * gap).sqrt();
        let (across, up) = eye.map_or(entry.normal, |_| way.normalize()).any_orthonormal_pair();
        let is_met = |side: Vec3| match eye {
            Some(eye) => {
                solids.is_blocked(eye, puff.position + side * 0.7 * puff.radius, &puff.filter()) == Ok(true)
            }
            None => cast(side * width - entry.normal * (gap + 0.2)).is_some(),
        };
        // The floor comes last, since the depth buffer mostly does its work.
        let rank = if eye.is_some() { -1.0 } else { gap + reach * entry.normal.y.max(0.0) };
        if let Some(place) = walls.iter().position(|&(other, _)| rank < other)
            && [Vec3::ZERO, across, up, -across, -up].into_iter().all(is_met)
        {
            walls[place..].rotate_right(1);
            walls[place] = (rank, four(entry.normal, 0.01 - entry.normal.dot(entry.point)));
        }
    }
    walls.map(|(_, wall)| wall)
}

pub(super) fn list_puffs(
    mut puffs: ResMut<Puffs>,
    (frame, glows, watchers): (Frame, Res<Glows>, Watchers),
    (looks, smokes, fires): (Query<&SmokeLook>, Res<SmokeEntities>, Res<FireEntities>),
    suns: Query<(&DirectionalLight, &GlobalTransform)>,
) {
    let (Puffs { list, known, header, origin, next_probe }, game) = (&mut *puffs, frame.state.smokes());
    let (shift, lead) = (
        (frame.state.origin() - std::mem::replace(origin, frame.state.origin())).as_vec3(),
        frame.lead_seconds(),
    );
    // Both lists are in the order of the puffs' numbers, so one pass drops those that have gone.
    let (mut kept, mut old) = (0, 0);
    for puff in game.puffs() {
        old += known[old..].iter().take_while(|&&((number, _), _)| number < puff.number).count();
        if known.get(old).is_none_or(|&(name, _)| name != (puff.number, puff.source)) {
            break;
        }
        (list[kept], known[kept]) = (list[old], known[old]);
        (kept, old) = (kept + 1, old + 1);
    }
    list.truncate(kept);
    known.truncate(kept);
    if game.puffs().is_empty() {
        return;
    }
    list.reserve(game.capacity().saturating_sub(kept));
    known.reserve(game.capacity().saturating_sub(kept));

    for puff in &game.puffs()[kept..] {
        let (entity, plain) = match puff.kind {
            PuffKind::Soot => (fires.entity(puff.source), SOOTY),
            PuffKind::Steam => (None, STEAM),
            _ => (smokes.entity(puff.source), PALE),
        };
        let own =
            entity.and_then(|entity| looks.get(entity).ok()).map(|look| look.color.to_linear().to_vec3());
        let color =
            own.filter(|color| color.is_finite()).map_or(plain, |color| color.clamp(Vec3::ZERO, Vec3::ONE));
        list.push(DrawnPuff { color, seed: random(puff.number), ..bytemuck::Zeroable::zeroed() });
        known.push(((puff.number, puff.source), f32::NEG_INFINITY));
    }
    let is_roofed = |eye: &Vec3| {
        frame.state.solids().is_blocked(*eye, *eye + Vec3::Y * ROOF, &SolidFilter::new(Stops::SMOKE))
            == Ok(true)
    };
    let indoors = watchers.first().map(|watcher| watcher.eye()).filter(is_roofed);
    let (count, first) = (list.len(), *next_probe);
    for (index, ((drawn, (_, probed)), puff)) in
        list.iter_mut().zip(known.iter_mut()).zip(game.puffs()).enumerate()
    {
        let has_turn =
            (index + count - first % count) % count < PROBES && (puff.age - *probed).abs() > PROBE_SECONDS;
        let position = puff.position + puff.velocity * lead;
        let has_crossed =
            || drawn.walls.iter().any(|wall| Vec3::from_slice(wall).dot(puff.position) + wall[3] < 0.0);
        if index >= kept || has_turn || shift != Vec3::ZERO || has_crossed() {
            (drawn.walls, *probed) = (find_walls(puff, frame.state.solids(), indoors), puff.age);
        }
        *drawn = DrawnPuff {
            position,
            radius: puff.radius,
            density: puff.density,
            velocity: puff.velocity,
            lift: puff.rise * (-0.7 * puff.age).exp(),
            holes: puff.holes.into(),
            age: (puff.age + lead).max(0.0),
            share: 1.0,
            ..*drawn
        };
    }
    *next_probe = (first + PROBES) % count;

    let sun = suns.iter().max_by(|a, b| a.0.illuminance.total_cmp(&b.0.illuminance));
    header.sun =
        sun.map_or(Vec3::Y, |(_, placed)| placed.affine().matrix3.z_axis.normalize_or(Vec3::Y.into()).into());
    header.holes =
        std::array::from_fn(|n| game.holes().get(n).map_or([0.0; 4], |it| four(it.position, it.radius())));
    header.glows = glows.0;
}
