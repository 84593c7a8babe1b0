//! The water that spurts in through a hole, pours through a door or a hatch, or runs from a tap.

use std::f32::consts::TAU;

use bevy::prelude::*;
use welter::{Checksum, OpeningKind, SolidFilter, Stops, random};

use super::column::WHITE;
use super::drawn::DrawnWater;
use super::enclosures::Enclosed;
use super::ripples::MakeSplats;
use crate::game::{IdOwners, Opening, Pump, WelterId, WelterState};
use crate::render::kernel::{AddEffect, CameraViews, Fogs, Poses};
use crate::render::particles::{Burst, EmitParticles, Flipbook, GRAVITY, Particles};

/// A jet is drawn within this many metres of a camera, if it carries more than the second number of m³/s.
const REACH: f32 = 40.0;
const LEAST_FLOW: f32 = 2.0e-5;
/// The share of an opening that its jet fills, and the speed of a tap's, in m/s.
const CONTRACTION: f32 = 0.6;
const TAP_SPEED: f32 = 1.0;
/// In a second a jet makes this many particles for its body, for each strand and for its froth, or up to three times that if it is wide.
const RATES: [f32; 3] = [50.0, 45.0, 45.0];
const STRANDS: u32 = 4;
/// The colour of water with little air in it.
const CLEAR: LinearRgba = LinearRgba::rgb(0.3, 0.46, 0.48);

pub(super) fn plugin(app: &mut App) {
    let in_use = any_with_component::<DrawnWater>.and_then(resource_exists::<Particles>);
    app.add_effect(PostUpdate, emit_jets.after(MakeSplats).before(EmitParticles).run_if(in_use));
}

fn emit_jets(
    (state, owners, time): (Res<WelterState>, Res<IdOwners>, Res<Time>),
    (fittings, shapes): (Query<(Entity, &WelterId, AnyOf<(&Opening, &Pump)>)>, Query<Enclosed>),
    (cameras, fogs, poses): (CameraViews, Fogs, Poses),
    mut particles: ResMut<Particles>,
) {
    let waters = state.waters();
    for (entity, &WelterId(id), (opening, _)) in &fittings {
        let Some(flow) = waters.flow(id).ok().filter(|flow| flow.abs() > LEAST_FLOW) else { continue };
        let is_near =
            |pose: &welter::Pose| cameras.main().any(|view| view.eye().distance(pose.position) < REACH);
        let Some(pose) = poses.of(entity).filter(is_near) else { continue };
        let Some(into) = waters.sides(id).ok().and_then(|sides| sides[usize::from(flow < 0.0)]) else {
            continue;
        };
        let (Ok(water), Ok(flooding)) = (waters.get(into), waters.flooding(into)) else { continue };
        let Some(shape) = shapes.iter_many(owners.entity(into)).find(|shape| shape.is_shown()) else {
            continue;
        };
        let Some(place) = shape.world_from_parts(&poses) else { continue };

        let (mut start, flow) = (pose.position, flow.abs());
        let outward = shape.enclosure.outward(place.inverse().transform_point3(start));
        let inward = -place.transform_vector3(outward).normalize_or_zero();
        let (way, speed) = match opening {
            None => (Vec3::NEG_Y, TAP_SPEED),
            Some(hole) if hole.kind == OpeningKind::Hole => {
                (inward, flow / (CONTRACTION * hole.open * hole.size.element_product()))
            }
            // Water that does not fill a door or a hatch comes over its sill, as over a weir.
            Some(door) => {
                start.y -= 0.45 * door.size.y * f32::from(door.kind == OpeningKind::Door);
                (inward, (GRAVITY * flow / (door.open * door.size.x)).cbrt())
            }
        };
        let (speed, fall) = (speed.clamp(0.5, 12.0), start.y - flooding.level);
        let width = (flow / speed).sqrt();
        if fall < -0.3 * width {
            continue;
        }
        // The way is cut short at the first wall. The particles meet none themselves, since a ship's would not stay where they were.
        let rise = way.y * speed;
        let flight = (rise + (rise * rise + 2.0 * GRAVITY * fall.max(0.1)).sqrt()) / GRAVITY;
        let (start, filter) = (start + way * 0.05, SolidFilter::new(Stops::BLOOD));
        let wall = state.solids().first_entry(start, start + way * speed * flight, &filter).ok().flatten();
        let jet = Jet {
            start,
            velocity: way * speed,
            width,
            seconds: wall.map_or(flight, |wall| wall.point.distance(start) / speed),
            lands: wall.is_none(),
            seed: Checksum::of((id, time.elapsed_secs())),
        };
        let base = Burst {
            velocity: water.current,
            drag: 0.0,
            wind: 0.0,
            hidden: Some(fogs.hide_entity(Some(entity), false, (start, width))),
            meets_walls: false,
            ..Burst::new(start, 0).with_floor(flooding.level - 0.05)
        };
        jet.bursts(base, time.delta_secs()).filter(|it| it.count > 0).for_each(|burst| particles.emit(burst));
    }
}

/// One jet in one frame.
struct Jet {
    start: Vec3,
    /// Its velocity as seen from its compartment.
    velocity: Vec3,
    width: f32,
    /// How long its water flies, and whether that ends in the water below.
    seconds: f32,
    lands: bool,
    seed: Checksum,
}

impl Jet {
    /// Gives its clear body, the white strands in that, and the splash where it lands, for a frame of `step` seconds.
    fn bursts(&self, base: Burst, step: f32) -> impl Iterator<Item = Burst> {
        let &Self { start, velocity, width, seconds, seed, .. } = self;
        let (speed, (across, up)) =
            (velocity.length(), velocity.normalize_or(Vec3::Y).any_orthonormal_pair());
        let count =
            move |rate: f32| (rate * (1.0 + 4.0 * width).min(3.0) * step + random((seed, rate))) as u32;
        let body = Burst {
            count: count(RATES[0]),
            velocity: base.velocity + velocity,
            spread: Vec3::splat(0.04 * speed),
            seconds: seconds * if self.lands { 1.6 } else { 1.0 },
            size: [0.8 * width.min(0.6), 0.03 + 0.9 * width.min(0.6)],
            streak: 0.12,
            color: CLEAR.with_alpha(0.22),
            flipbook: Flipbook::Drop,
            ..base
        };
        // Each strand starts somewhere else in the opening, and a little along, so that frames do not show as beads.
        let strands = (0..STRANDS).map(move |n| {
            let [turn, out, along] = [0, 1, 2].map(|axis| random((seed, [n, axis])));
            let (sin, cos) = (turn * TAU).sin_cos();
            Burst {
                position: start
                    + (across * cos + up * sin) * 0.5 * width * out.sqrt()
                    + velocity * step * along,
                count: count(RATES[1] + n as f32),
                spread: Vec3::splat(0.09 * speed),
                size: [0.12, 0.07].map(|share| (share * width).clamp(0.004, 0.06)),
                streak: 0.1,
                color: WHITE.with_alpha(0.45),
                ..body
            }
        });
        let froth = Burst {
            position: (start + velocity * seconds).with_y(base.floor + 0.1),
            count: count(RATES[2]) * u32::from(self.lands),
            velocity: base.velocity + 0.2 * velocity.with_y(0.0) + Vec3::Y * 0.25 * GRAVITY * seconds,
            spread: Vec3::Y * 0.2 * GRAVITY * seconds,
            seconds: 0.1 + 1.2 * seconds.min(0.8),
            size: [0.4 * width.min(0.5), 0.04 + 1.1 * width.min(0.5)],
            color: WHITE.with_alpha(0.3),
            flipbook: Flipbook::Spray,
            ..base.with_ring(0.5 * width, 0.2 + 1.5 * width)
        };
        let drops = Burst {
            count: 3 * froth.count,
            velocity: froth.velocity + Vec3::Y * 0.1 * GRAVITY * seconds,
            size: [(0.1 * width).clamp(0.005, 0.025); 2],
            streak: 0.025,
            color: WHITE.with_alpha(0.7),
            flipbook: Flipbook::Drop,
            ..froth
        };
        [body].into_iter().chain(strands).chain([froth, drops])
    }
}
