//! What bodies and shots do to the drawn water: splashes as they enter, and wakes and spray as they move.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::column::{self, WHITE};
use super::drawn::DrawnWater;
use super::ripples::{MakeSplats, RippleFocus, Ripples, Splat};
use crate::game::{Boat, ComputedDisplacement, EnteredWater, InWater, Splashed, WelterId, WelterState};
use crate::render::kernel::{
    AddEffect, CameraViewItem, CameraViews, Fogs, HiddenFrom, Poses, TELEPORT_SPEED,
};
use crate::render::particles::{Burst, EmitParticles, Flipbook, Particles};

/// Slower than these, in m/s, a body enters with no splash, and moves with no spray or no ripple.
const SPLASH_SPEED: f32 = 1.2;
const SPRAY_SPEED: f32 = 2.5;
const RIPPLE_SPEED: f32 = 0.04;
/// A faster entry, in m/s, splashes no more than this one.
const FASTEST: f32 = 20.0;
/// A splash is made within this many of its radii from a camera.
const VISIBLE_RADII: f32 = 400.0;
/// Entries of one body within this many seconds of game time make one splash, since a rollback replays them.
const SAME_ENTRY_SECONDS: f32 = 0.25;
/// An entry that has splashed is remembered for this many real seconds.
const REMEMBERED_SECONDS: f64 = 2.0;
/// A wake is plain to see within this many metres of where it is made.
const WAKE_REACH: f32 = 10.0;
/// Between these speeds of entry, in m/s, a body begins to throw up a column as a shot does.
const SHOT_SPEEDS: [f32; 2] = [10.0, 25.0];

/// This body or sensor makes no splash, spray, ripple or foam.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[doc(alias("wake", "spray"))]
pub struct NoSplashes;

pub(super) fn plugin(app: &mut App) {
    let in_use = any_with_component::<DrawnWater>.and_then(resource_exists::<Messages<EnteredWater>>);
    let shots = splash_shots.run_if(resource_exists::<Messages<Splashed>>);
    app.add_effect(
        PostUpdate,
        (splash, shots, leave_wakes).chain().in_set(MakeSplats).before(EmitParticles).run_if(in_use),
    );
}

#[derive(SystemParam)]
struct Effects<'w, 's> {
    ripples: ResMut<'w, Ripples>,
    particles: Option<ResMut<'w, Particles>>,
    bodies: Query<
        'w,
        's,
        (&'static ComputedDisplacement, &'static GlobalTransform, Option<&'static RenderLayers>),
        Without<NoSplashes>,
    >,
    waters: Query<'w, 's, (&'static WelterId, Option<&'static InheritedVisibility>)>,
    state: Res<'w, WelterState>,
    /// The velocity of the water at hand, if that is aboard a vessel. The ripples are those of the sea outside, so it makes none.
    aboard: Local<'s, Option<Vec3>>,
    poses: Poses<'w, 's>,
    cameras: CameraViews<'w, 's>,
    fogs: Fogs<'w, 's>,
    /// The cameras that must not show what the body at hand does.
    hidden: Local<'s, HiddenFrom>,
    foci: Query<'w, 's, &'static GlobalTransform, With<RippleFocus>>,
}

/// A body as the water meets it: a level capsule.
struct Footprint {
    /// The offset from the line's middle to one end.
    along: Vec3,
    radius: f32,
    /// Half the body's height.
    height: f32,
}

impl Effects<'_, '_> {
    /// Takes up a water, and gives its settings unless it is hidden.
    fn turn_to(&mut self, water: Entity) -> Option<&welter::Water> {
        let (id, _) = self.waters.get(water).ok().filter(|(_, shown)| shown.is_none_or(|it| it.get()))?;
        let (settings, space) = (self.state.waters().get(id.0).ok()?, self.state.waters().compartment(id.0));
        *self.aboard = space.is_ok_and(|it| it.body.is_some()).then_some(settings.current);
        Some(settings)
    }

    /// Gives `None` for a body that must leave no trace, such as one that is hidden in the fog of war.
    fn footprint(&mut self, body: Entity, water: Entity) -> Option<Footprint> {
        self.turn_to(water).filter(|water| water.animate)?;
        let (computed, place, layers) = self.bodies.get(body).ok()?;
        layers.unwrap_or_default().iter().next()?;
        let (half, turn) = (computed.get()?.half_size(), self.poses.of(body)?.rotation);
        *self.hidden = self.fogs.hide_entity(Some(body), false, (place.translation(), half.length()));
        if self.hidden.is_all() {
            return None;
        }
        let mut axes = Vec3::AXES.map(|axis| turn * (axis * half));
        let height = axes.iter().map(|axis| axis.y.abs()).sum();
        axes.sort_unstable_by(|a, b| b.xz().length_squared().total_cmp(&a.xz().length_squared()));
        let radius = axes[1].xz().length().max(0.02);
        Some(Footprint {
            along: axes[0].with_y(0.0).normalize_or_zero() * (axes[0].xz().length() - radius),
            radius,
            height,
        })
    }

    /// All cameras share the ripples, so none is made in the view of a camera that must not show it.
    fn splat(&mut self, splat: Splat) {
        let is_given_away = |view: CameraViewItem| {
            !view.shows(*self.hidden) && view.sees(splat.ends[0], splat.radius + WAKE_REACH)
        };
        if self.aboard.is_none()
            && (*self.hidden == HiddenFrom::NONE || !self.cameras.active().any(is_given_away))
        {
            self.ripples.splat(splat);
        }
    }

    /// Particles are drawn over the fog of war, so they are thinned by it here.
    fn emit(&mut self, mut burst: Burst, radius: f32) {
        let is_near = |place: Vec3| place.distance(burst.position) < VISIBLE_RADII * radius;
        let near = self.cameras.main_active().filter(|view| is_near(view.eye()));
        // A focus shows nothing itself, so its view is clear only while no camera is near.
        let focused = || f32::from(self.foci.iter().any(|focus| is_near(focus.translation())));
        burst.color.alpha *=
            near.map(|view| view.fog_visibility(burst.position)).reduce(f32::max).unwrap_or_else(focused);
        if let Some(particles) = self.particles.as_mut().filter(|_| burst.color.alpha > 0.01) {
            particles.emit(burst);
        }
    }

    /// Throws water up and out from a ring: drops, the sheets that they tear from, and mist.
    fn throw(&mut self, place: Vec3, radius: f32, velocity: Vec3, outward: f32, amount: f32) {
        let (speed, flight) = (velocity.y, 0.3 + 0.3 * velocity.y);
        let ring = Burst::new(place, 0).with_ring(radius, outward);
        let base =
            Burst { starts_in_the_open: true, hidden: Some(*self.hidden), ..ring.with_floor(place.y - 0.15) };
        let count = |share: f32| (share * amount + welter::random([place.x, place.z, share])) as u32;
        let drops = Burst {
            count: count(9.0),
            velocity,
            spread: Vec3::new(0.22, 0.75, 0.22) * speed,
            seconds: 1.3 * flight,
            size: [0.025 + 0.008 * speed.min(6.0); 2],
            streak: 0.025,
            color: WHITE.with_alpha(0.85),
            ..base
        };
        let sheets = Burst {
            count: count(2.5),
            velocity: velocity * Vec3::new(1.0, 0.7, 1.0),
            spread: Vec3::new(0.08, 0.6, 0.08) * speed,
            seconds: flight,
            size: [0.2 + 0.35 * radius, 0.4 + 0.6 * radius + 0.1 * speed],
            streak: 0.16,
            color: WHITE.with_alpha(0.8),
            flipbook: Flipbook::Spray,
            ..base
        };
        let mist = Burst {
            count: count(0.25),
            gravity: 0.1,
            drag: 2.5,
            seconds: 1.8 * flight,
            size: [sheets.size[0], 2.2 * sheets.size[1]],
            streak: 0.0,
            color: WHITE.with_alpha(0.16),
            flipbook: Flipbook::Puff,
            ..sheets
        };
        [mist, sheets, drops]
            .into_iter()
            .filter(|burst| burst.count > 0)
            .for_each(|burst| self.emit(burst, radius.max(0.2)));
    }

    fn raise_column(&mut self, place: Vec3, height: f32) {
        self.splat(column::splat(place, height));
        for burst in column::bursts(place, height) {
            self.emit(Burst { hidden: Some(*self.hidden), ..burst }, (0.3 * height).max(0.2));
        }
    }

    /// Makes the ripple of a body of `mass` kg that enters the water, and if it is fast, throws water up along its length.
    fn splash(&mut self, entry: &EnteredWater, mass: f32) {
        let Some(Footprint { along, radius, .. }) = self.footprint(entry.entity, entry.water) else {
            return;
        };
        let speed = entry.speed.min(entry.velocity.y.abs() + 0.3 * entry.velocity.xz().length()).min(FASTEST);
        let splat =
            Splat::new(entry.position - along, 1.2 * radius, 0.35 * speed).with_end(entry.position + along);
        self.splat(splat.with_foam((0.25 * (speed - SPLASH_SPEED)).clamp(0.0, 1.3)));
        // What skims in at a shallow angle gives the water less of its energy.
        let blow = entry.speed.min(entry.velocity.y.abs() + 0.7 * entry.velocity.xz().length());
        let share = f32::inverse_lerp(SHOT_SPEEDS[0], SHOT_SPEEDS[1], blow).min(1.0);
        if share > 0.0 && mass > 0.0 {
            self.raise_column(entry.position, share * welter::Splash::height_of(mass, blow));
        }
        if speed > SPLASH_SPEED {
            let places = (along.length() / radius).min(2.0) as i32;
            let vessel = self.aboard.unwrap_or_default().with_y(0.0);
            let velocity = vessel
                + 0.25 * (entry.velocity - vessel).with_y(0.0).clamp_length_max(FASTEST)
                + Vec3::Y * 0.6 * speed * (radius / (radius + 0.15));
            for step in -places..=places {
                let place = entry.position + along * step as f32 / places.max(1) as f32;
                self.throw(
                    place,
                    radius,
                    velocity,
                    0.17 * speed,
                    (10.0 * radius * (speed - SPLASH_SPEED)).min(120.0),
                );
            }
        }
    }

    /// Leaves foam behind a propeller that is driving and in the water.
    fn churn(&mut self, body: Entity, boat: &Boat, level: f32, radius: f32, seconds: f32) {
        let Ok((_, transform, _)) = self.bodies.get(body) else { return };
        let (propeller, thrust) = (transform.transform_point(boat.propeller), boat.throttle.abs().min(1.0));
        if thrust > 0.0 && propeller.y < level + 0.2 {
            self.splat(Splat::new(propeller, 0.75 * radius, 0.0).with_foam(3.0 * thrust * seconds));
        }
    }

    /// Throws spray from both sides of the bow of a body that moves through the water at `speed`.
    fn spray(&mut self, wet: &InWater, (along, radius): (Vec3, f32), speed: f32, seconds: f32) {
        // A ship sails into her own spray, which must not show in her hold.
        let is_below = |eye: Vec3| {
            let waters = self.state.waters();
            let space = waters.compartment_at(eye).ok().flatten().and_then(|id| waters.compartment(id).ok());
            space.is_some_and(|space| space.kind == welter::CompartmentKind::Closed)
        };
        if self.aboard.is_none() && self.cameras.main().map(|view| is_below(view.eye())).min() == Some(true) {
            return;
        }
        let ahead = (wet.velocity - wet.flow).with_y(0.0).normalize();
        let bow = wet.surface + along * along.dot(ahead).signum() * 0.75;
        let amount = 30.0 * (speed - SPRAY_SPEED).min(5.0) * radius * seconds;
        for side in [ahead.cross(Vec3::Y), Vec3::Y.cross(ahead)] {
            let velocity = wet.flow + speed * (0.7 * ahead + 0.45 * side + 0.26 * Vec3::Y);
            // The footprint may be narrower than the hull, and no spray starts in her hold.
            let is_outside = |place: &Vec3| {
                self.aboard.is_some()
                    || self.state.waters().compartment_at(*place - 0.25 * radius * side) == Ok(None)
            };
            if let Some(place) =
                [1.05, 1.3, 1.6].map(|out| bow + out * radius * side).into_iter().find(is_outside)
            {
                self.throw(place, 0.15 * radius, velocity, 0.2, amount);
            }
        }
    }
}

fn splash(
    (mut entries, mut effects): (MessageReader<EnteredWater>, Effects),
    (state, time): (Res<WelterState>, Res<Time<Real>>),
    mut shown: Local<Vec<(welter::Id, welter::Tick, f64)>>,
) {
    let (now, ticks) = (time.elapsed_secs_f64(), (SAME_ENTRY_SECONDS * state.clock().rate()) as u64);
    shown.retain(|&(.., when)| now - when < REMEMBERED_SECONDS);
    let room = state.buoyancy().body_count().min(1024).saturating_sub(shown.len());
    shown.reserve(room);
    for entry in entries.read() {
        if shown.iter().any(|&(body, tick, _)| body == entry.body && tick.abs_diff(entry.tick) <= ticks) {
            continue;
        }
        shown.push((entry.body, entry.tick, now));
        effects.splash(entry, state.buoyancy().mass(entry.body).unwrap_or_default());
    }
}

/// A rollback sends a splash again, so the last ones are remembered.
fn splash_shots(
    (mut splashes, mut effects): (MessageReader<Splashed>, Effects),
    time: Res<Time<Real>>,
    mut shown: Local<Vec<(welter::Splash, f64)>>,
) {
    let now = time.elapsed_secs_f64();
    shown.retain(|&(_, when)| now - when < REMEMBERED_SECONDS);
    for &Splashed { entity, splash } in splashes.read() {
        let is_visible = effects.turn_to(entity).is_some();
        if is_visible && shown.iter().all(|&(other, _)| other != splash) {
            shown.push((splash, now));
            *effects.hidden = effects.fogs.hide_entity(None, false, (splash.position, 0.5 * splash.height));
            effects.raise_column(splash.position, splash.height);
        }
    }
}

fn leave_wakes(
    wet: Query<(Entity, &InWater, Option<&Boat>), Without<crate::game::Parked>>,
    state: Res<WelterState>,
    mut effects: Effects,
) {
    for (entity, wet, boat) in wet.iter().filter(|(_, wet, _)| wet.submerged > 0.0) {
        let Some(seconds) = effects.ripples.seconds_due_at(wet.surface, state.origin()) else { continue };
        let Some(Footprint { along, radius, height }) = effects.footprint(entity, wet.water) else {
            continue;
        };
        let through = wet.velocity - wet.flow;
        // What is wholly under stirs the surface less the deeper it is.
        let nearness = (1.0 - (wet.depth - 2.0 * height).max(0.0) / (2.0 * radius)).clamp(0.0, 1.0);
        let (speed, way) = (through.length() * nearness, through.xz().length() * nearness);
        if speed < RIPPLE_SPEED || through.length() > TELEPORT_SPEED {
            continue;
        }
        let push = (6.0 * way.min(4.0) - 6.0 * through.y * nearness) * (0.3 + radius).min(1.0);
        let splat = Splat::new(wet.surface - along, radius, push * seconds).with_end(wet.surface + along);
        effects.splat(splat.with_foam((0.55 * speed - 0.08).clamp(0.0, 0.8) * seconds));

        if let Some(boat) = boat {
            effects.churn(entity, boat, wet.surface.y, radius, seconds);
        }
        if way > SPRAY_SPEED && wet.submerged < 1.0 {
            effects.spray(wet, (along, radius), way, seconds);
        }
    }
}
