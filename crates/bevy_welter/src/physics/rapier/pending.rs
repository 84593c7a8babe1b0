//! Keeps what the ticks have done to each body since Rapier last stepped.
//!
//! The buoyancy solver expects a body to move at the velocity that it was given for exactly one tick. Rapier's steps begin and
//! end elsewhere. So each push is noted with its time within the coming step, and the next tick is told where that leaves the
//! body. With `t` counted from where Rapier stands, a body that is at `x` with the velocity `v` then follows
//!
//! ```text
//! x + shift + (v + kick) t + (acceleration + gravity + load) t² / 2
//! ```
//!
//! from the last push on. If Rapier steps once for each tick, `t` and `shift` are always zero.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::bodies::{BodyKey, Contexts, gravity_on};
use super::clock::StepClock;
use super::twist::Twist;

/// How far each step moves a body's load toward what it had in that step. A lake's bed takes away whatever velocity a tick gives
/// a wreck. If that counted in full, the next tick would answer it with a larger one, and the wreck would never come to rest.
const LOAD_RESPONSE: f32 = 0.25;

/// What one body is owed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pending {
    pub shift: Twist,
    pub kick: Twist,
    /// The acceleration that water and wind give the body. It lasts until the next tick, however many steps that is.
    pub acceleration: Twist,
    /// The acceleration that the body had in the last few steps from all but gravity and Welter: contacts, joints and the game's forces.
    pub load: Twist,
    /// The gravity that the water's push cancels, if the water pushed the body in the last tick.
    pub afloat_in: Option<Vec3>,
    /// Whether the ticks see the body ahead of Rapier. A dry body is not, or it could be seen in water behind a wall.
    pub is_followed: bool,
    /// Whether the body has to be awake in the next step.
    pub wakes: bool,
    /// How many enabled colliders the body had in the last step.
    pub collider_count: Option<usize>,
}

impl Pending {
    /// The time at which a tick meets this body, given the clock's lead.
    pub fn time(&self, lead: f32) -> f32 {
        if self.is_followed { lead } else { 0.0 }
    }

    /// How far a body that Rapier has at `velocity` will have moved by `time`, and its velocity then.
    pub fn predict(&self, velocity: Twist, gravity: Vec3, time: f32) -> (Twist, Twist) {
        let (velocity, gain) =
            (velocity + self.kick, (self.acceleration + self.load + Twist::linear(gravity)) * time);
        (self.shift + (velocity + gain * 0.5) * time, velocity + gain)
    }

    /// Makes the water's push cancel the gravity that the body has now, which the game may have changed since.
    pub fn follow_gravity(&mut self, gravity: Vec3) {
        if let Some(cancelled) = &mut self.afloat_in {
            self.acceleration.linear += std::mem::replace(cancelled, gravity) - gravity;
        }
    }

    /// Takes in the load that the body had in a step.
    pub fn follow_load(&mut self, load: Twist) {
        self.load += (load - self.load) * LOAD_RESPONSE;
    }

    /// Changes the body's velocity at `time`.
    pub fn add_velocity(&mut self, change: Twist, time: f32) {
        self.kick += change;
        self.shift += change * -time;
    }

    /// Changes the body's acceleration from `time` on.
    pub fn add_acceleration(&mut self, change: Twist, time: f32) {
        self.acceleration += change;
        self.kick += change * -time;
        self.shift += change * (0.5 * time * time);
    }
}

/// The bodies that water or wind acts on.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct PendingPushes(BTreeMap<BodyKey, Pending>);

impl PendingPushes {
    /// Cancels a body's weight until the next tick, unless a tick has dealt with the body already.
    pub fn support(&mut self, key: BodyKey, gravity: Vec3) {
        self.entry(key).or_insert(Pending { acceleration: Twist::linear(-gravity), ..default() });
    }
}

/// Ends the last tick's accelerations at this tick's time. They last through a pause, so that no step after it lacks its lift.
pub(super) fn end_last_pushes(mut pushes: ResMut<PendingPushes>, clock: Res<StepClock>, contexts: Contexts) {
    for (key, pending) in pushes.iter_mut().filter(|_| clock.is_running()) {
        if let Some((context, body)) = contexts.active(key.context).zip(contexts.body(*key)) {
            pending.follow_gravity(gravity_on(body, context.config));
            pending.add_acceleration(-pending.acceleration, pending.time(clock.lead(context.overrun)));
            pending.afloat_in = None;
        }
    }
}
