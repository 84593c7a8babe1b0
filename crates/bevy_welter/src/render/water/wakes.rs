//! Picks the nodes of the vessels' wakes that a water draws. Its vertex shader sums their waves and their foam.

use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bytemuck::Zeroable;
use welter::WakeNode;

use super::drawn::DrawnWater;
use super::splashes::NoSplashes;
use crate::game::IdOwners;
use crate::render::kernel::{CameraViews, Fogs, Frame, HiddenFrom};

/// The most nodes that one water draws. They are tested in groups of the second number.
pub const MAX_NODES: usize = 192;
pub const GROUP: usize = 8;
/// A trail of foam widens by this share of the beam for each root of a second.
const SPREADING: f32 = 0.16;
/// A vessel begins to leave foam at the first speed, in m/s, and leaves the most from the second.
const FOAM_SPEEDS: [f32; 2] = [0.8, 7.0];

/// The WGSL struct `WakeNode`, which describes the fields.
#[derive(ShaderType, Zeroable, Clone, Copy)]
struct GpuNode {
    position: Vec2,
    before: Vec2,
    direction: Vec2,
    gaps: Vec2,
    speed: f32,
    age: f32,
    amplitude: f32,
    length: f32,
    beam: f32,
    foam: f32,
    ring_radius: f32,
    ring_width: f32,
}

/// The WGSL struct `Wakes`.
#[derive(ShaderType, Zeroable)]
pub struct WakeUniform {
    nodes: [GpuNode; MAX_NODES],
    groups: [Vec4; MAX_NODES / GROUP],
    count: u32,
    spreading: f32,
}

/// On a drawn water that has had a wake: this frame's nodes, each with its distance from the nearest camera and its place in the list.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub struct DrawnWakes(Vec<(f32, u32, GpuNode)>);

impl GpuNode {
    fn new(node: &WakeNode, has_foam: bool) -> Self {
        let WakeNode {
            positions: [position, before], direction, speed, age, amplitude, length, beam, ..
        } = *node;
        let (_, ring_radius, ring_width) = node.ring();
        let share = f32::inverse_lerp(FOAM_SPEEDS[0], FOAM_SPEEDS[1], speed).clamp(0.0, 1.0);
        let (foam, gaps) = (f32::from(has_foam) * (share * node.remaining).sqrt(), node.gaps.into());
        Self {
            position,
            before,
            direction,
            gaps,
            speed,
            age,
            amplitude,
            length,
            beam,
            foam,
            ring_radius,
            ring_width,
        }
    }

    /// The ground plan of its waves and its foam.
    fn plan(&self) -> Rect {
        let trail = Rect::from_corners(self.position, self.before)
            .inflate(self.beam * (1.0 + 2.0 * SPREADING * (self.age + self.gaps.x).max(0.0).sqrt()));
        let ring = Rect::from_center_half_size(
            self.position + self.direction * self.ring_radius,
            Vec2::splat(self.ring_radius.abs() + self.ring_width),
        );
        if self.amplitude > 0.0 { trail.union(ring) } else { trail }
    }
}

impl DrawnWakes {
    pub fn uniform(&self) -> WakeUniform {
        let mut uniform = WakeUniform::zeroed();
        (uniform.count, uniform.spreading) = (self.0.len() as u32, SPREADING);
        uniform.nodes.iter_mut().zip(&self.0).for_each(|(slot, node)| *slot = node.2);
        for (slot, group) in uniform.groups.iter_mut().zip(self.0.chunks(GROUP)) {
            let plan = group.iter().fold(Rect::EMPTY, |all, node| all.union(node.2.plan()));
            *slot = Vec4::from((plan.min, plan.max));
        }
        uniform
    }
}

pub(super) fn choose_nodes(
    mut commands: Commands,
    waters: Query<(Entity, &DrawnWater, Option<&mut DrawnWakes>)>,
    (frame, owners, quiet): (Frame, Res<IdOwners>, Query<(), With<NoSplashes>>),
    (cameras, fogs): (CameraViews, Fogs),
) {
    for (entity, water, drawn) in waters {
        let Ok(surface) = frame.state.waters().surface(water.id) else { continue };
        let Some(mut drawn) = drawn.filter(|_| water.inner.is_none()) else {
            if !surface.wakes().is_empty() {
                commands.entity(entity).try_insert(DrawnWakes(Vec::with_capacity(4 * MAX_NODES)));
            }
            continue;
        };
        let is_moving = frame.state.waters().get(water.id).is_ok_and(|it| it.animate);
        let (seconds, nodes) =
            (surface.seconds() + f64::from(frame.lead_seconds() * f32::from(is_moving)), &mut drawn.0);
        nodes.clear();
        for wake in surface.wakes() {
            let vessel = owners.entity(wake.body());
            let has_foam = vessel.is_none_or(|vessel| !quiet.contains(vessel));
            for node in wake.nodes(seconds, surface.current().xz()).map(|node| GpuNode::new(&node, has_foam))
            {
                let (plan, lift) = (node.plan(), |point: Vec2| Vec3::new(point.x, surface.level(), point.y));
                let (center, radius) = (lift(plan.center()), plan.half_size().length() + surface.reach());
                // All cameras share the nodes, so none is drawn in the view of a camera that must not show it.
                let hidden = fogs.hide_entity(vessel, false, (lift(node.position), node.beam));
                let seen_by = || cameras.active().filter(|view| view.sees(center, radius));
                if seen_by().next().is_some()
                    && (hidden == HiddenFrom::NONE || seen_by().all(|view| view.shows(hidden)))
                {
                    let away = |eye: Vec3| {
                        eye.distance(lift(eye.xz().clamp(plan.min, plan.max))) + 0.2 * eye.distance(center)
                    };
                    let distance =
                        cameras.main_active().map(|view| away(view.eye())).fold(f32::MAX, f32::min);
                    nodes.push((distance, nodes.len() as u32, node));
                }
            }
        }
        if nodes.len() > MAX_NODES {
            nodes.select_nth_unstable_by(MAX_NODES, |a, b| a.0.total_cmp(&b.0));
            nodes.truncate(MAX_NODES);
            nodes.sort_unstable_by_key(|node| node.1);
        }
    }
}
