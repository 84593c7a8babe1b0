//! The water that spurts in through a hole, pours through a door or a hatch, or runs from a tap.

use bevy::prelude::*;
use welter::OpeningKind;

use super::column::WHITE;
use super::drawn::DrawnWater;
use super::enclosures::Enclosed;
use super::ripples::MakeSplats;
use crate::game::{IdOwners, Opening, Pump, WelterId, WelterState};
use crate::render::kernel::{AddEffect, CameraViews, Fogs, Poses};
use crate::render::particles::{Burst, EmitParticles, Flipbook, Particles};

/// A jet is drawn within this many metres of a camera, if it carries more than the second number of m³/s.
const REACH: f32 = 40.0;
const LEAST_FLOW: f32 = 2.0e-5;
/// The share of an opening that its jet fills, and the speed of a tap's, in m/s.
const CONTRACTION: f32 = 0.6;
const TAP_SPEED: f32 = 1.0;
/// A jet makes this many sheets and this many drops in a second, or up to three times that if it is wide.
const RATES: [f32; 2] = [110.0, 160.0];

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
                (inward, (9.81 * flow / (door.open * door.size.x)).cbrt())
            }
        };
        let (speed, fall) = (speed.clamp(0.5, 12.0), start.y - flooding.level);
        let width = (flow / speed).sqrt();
        if fall < -0.3 * width {
            continue;
        }
        let count = |rate: f32| {
            (rate * (1.0 + 4.0 * width).min(3.0) * time.delta_secs()
                + welter::random((id, [time.elapsed_secs(), rate]))) as u32
        };
        let sheets = Burst {
            velocity: water.current + way * speed,
            spread: Vec3::splat(0.06 * speed),
            seconds: 0.5 + (0.4 * fall.max(0.0)).sqrt() + 0.2 * (way.y * speed).max(0.0),
            size: [1.1 * width.min(0.5), 0.06 + 2.6 * width.min(0.4)],
            drag: 0.0,
            wind: 0.0,
            streak: 0.05,
            color: WHITE.with_alpha(0.55),
            flipbook: Flipbook::Spray,
            hidden: Some(fogs.hide_entity(Some(entity), false, (start, width))),
            ..Burst::new(start + way * (0.05 + 0.5 * width), count(RATES[0]))
                .with_ring(0.3 * width, 0.0)
                .with_floor(flooding.level - 0.05)
        };
        let drops = Burst {
            count: count(RATES[1]),
            spread: Vec3::splat(0.16 * speed),
            size: [(0.2 * width).clamp(0.006, 0.025); 2],
            streak: 0.02,
            color: WHITE.with_alpha(0.8),
            flipbook: Flipbook::Drop,
            ..sheets
        };
        [sheets, drops].into_iter().filter(|burst| burst.count > 0).for_each(|burst| particles.emit(burst));
    }
}
