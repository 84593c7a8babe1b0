//! Wounds, and the droplets that they shed.
//!
//! A wound throws a cone of droplets when it is made and at each heartbeat, and drips as it moves. Every
//! random draw is a hash of the wound's id and a count, so the droplets are the same at any tick rate.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec3};
use serde::{Deserialize, Serialize};

use super::{BloodSettings, Droplet};
use crate::base::{Error, Id, Result, check_count, check_point, check_range, check_vector};
use crate::math::{Checksum, Hashable, Pose, Real, random};

/// A wound that seems to move faster than this, in m/s, has been put somewhere else, and leaves no trail on
/// the way.
pub(super) const TELEPORT_SPEED: f32 = 60.0;
/// A hit's droplets leave over this many seconds.
pub(super) const HIT_SPURT_SECONDS: f32 = 0.04;
/// A heartbeat's droplets leave over this many seconds.
const BEAT_SPURT_SECONDS: f32 = 0.18;

/// What made a wound. The kind sets how hard the blood is thrown, and how fine it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum WoundKind {
    /// A short spray, and then weak pulses.
    Cut,
    /// A fast, fine spray, and then weak pulses.
    Shot,
    /// Heavy drops, thrown as far by each pulse as by the hit.
    Severance,
}

impl WoundKind {
    /// Gives three numbers: the share of the range that the hit throws blood, the share that a heartbeat
    /// does, and the exponent that skews droplets toward the small.
    const fn spray_profile(self) -> [f32; 3] {
        match self {
            Self::Cut => [0.55, 0.22, 1.3],
            Self::Shot => [1.0, 0.15, 1.9],
            Self::Severance => [0.7, 0.7, 0.85],
        }
    }
}

/// Where blood leaves a body.
#[doc(alias("bleeding", "injury"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Wound {
    /// What made the wound.
    pub kind: WoundKind,
    /// Where the wound is, in metres.
    pub point: Vec3,
    /// The direction of the middle of the spray. It may have any length but 0.
    pub direction: Vec3,
    /// The wound's area, in m². The number of droplets grows with it.
    pub area: f32,
    /// How badly the wound bleeds, from 0 to 1.
    pub severity: f32,
    /// The solid or actor that bleeds. The wound's droplets pass through it.
    pub body: Option<Id>,
}

impl Wound {
    /// A cut of 0.02 m².
    pub const fn cut(point: Vec3, direction: Vec3) -> Self {
        Self { kind: WoundKind::Cut, point, direction, area: 0.02, severity: 1.0, body: None }
    }

    /// A shot's wound of 0.03 m².
    pub const fn shot(point: Vec3, direction: Vec3) -> Self {
        Self { kind: WoundKind::Shot, area: 0.03, ..Self::cut(point, direction) }
    }

    /// A severance of 0.05 m².
    pub const fn severance(point: Vec3, direction: Vec3) -> Self {
        Self { kind: WoundKind::Severance, area: 0.05, ..Self::cut(point, direction) }
    }

    /// Sets [`area`](Self::area).
    #[must_use]
    pub const fn with_area(self, area: f32) -> Self {
        Self { area, ..self }
    }

    /// Sets [`severity`](Self::severity).
    #[must_use]
    pub const fn with_severity(self, severity: f32) -> Self {
        Self { severity, ..self }
    }

    /// Sets [`body`](Self::body).
    #[must_use]
    pub const fn with_body(self, body: Option<Id>) -> Self {
        Self { body, ..self }
    }

    /// The same wound, carried by something at `pose`.
    #[must_use]
    pub fn carried(self, pose: Pose) -> Self {
        Self { point: pose.transform_point(self.point), direction: pose.basis() * self.direction, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_point("point", self.point).and(check_vector("direction", self.direction, 1.0e9))?;
        if self.direction.try_normalize().is_none() {
            return Err(Error::Invalid { field: "direction", problem: "must have a length" });
        }
        check_range("area", self.area, 0.0..=1.0e3).and(check_range("severity", self.severity, 0.0..=1.0))
    }

    /// Gives the droplets of one pulse, which began at the game time `began`. The hit itself is pulse 0.
    pub(super) fn pulse(
        self,
        key: Checksum,
        (pulse, began): (u32, f64),
        flow: f32,
        settings: &BloodSettings,
    ) -> impl Iterator<Item = Droplet> {
        let full =
            (settings.droplets_per_area * self.area * self.severity).min(settings.max_pulse_droplets as f32);
        let ([hit, beat, skew], [least, most]) = (self.kind.spray_profile(), settings.diameters);
        let (force, spurt) = if pulse == 0 { (hit, HIT_SPURT_SECONDS) } else { (beat, BEAT_SPURT_SECONDS) };
        let axis = self.direction.normalize();
        let (across, up) = axis.any_orthonormal_pair();
        (0..(full * flow + 0.5) as u32).map(move |number| {
            let key = Checksum::of((key, [pulse, number]));
            let [size, tilt, turn, effort, delay] = [0, 1, 2, 3, 4].map(|what: u32| random((key, what)));
            // Diameters are spread evenly on a log scale, and then skewed toward the small.
            let size = libm::powf(size, skew);
            let diameter = (least * libm::powf(most / least, size)).min(most);
            // The power on `tilt` puts more droplets near the axis than an even cone would have.
            let ((out, ahead), (sin, cos)) =
                ((settings.cone / TAU * libm::powf(tilt, 0.7)).sin_cos_turns(), turn.sin_cos_turns());
            // Linear drag stops a droplet after a distance of its speed over its drag rate, so the speed
            // follows from the range wanted.
            let range =
                settings.range * force * (0.5 + 0.5 * flow) * (1.0 - 0.4 * size) * (0.7 + 0.3 * effort);
            let velocity =
                (axis * ahead + (across * cos + up * sin) * out) * (range * Droplet::drag_of(diameter));
            Droplet::new(self.point, velocity, diameter, key, began + f64::from(spurt * delay))
                .out_of(self.body, true)
        })
    }
}

/// A wound, and how far its bleeding has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct WoundState {
    pub wound: Wound,
    /// Where the wound was in the last step.
    pub last_point: Vec3,
    /// How many seconds the wound has bled.
    pub age: f64,
    pulses: u32,
    drips: u32,
    /// How many metres the wound has moved since its last drip.
    moved: f32,
}

/// One tick of a wound's bleeding.
#[derive(Clone, Copy)]
struct TickSpan {
    /// The wound's key for random draws.
    key: Checksum,
    /// The game time at the start of the tick, in seconds.
    now: f64,
    /// The tick's length, in seconds.
    step: f64,
    /// How long the wound had bled at the start of the tick, in seconds.
    age: f64,
    /// Where the wound was at the start of the tick.
    from: Vec3,
    /// The velocity of the deck under it, in m/s.
    deck: Vec3,
}

impl WoundState {
    pub fn new(wound: Wound) -> Self {
        Self { wound, last_point: wound.point, age: 0.0, pulses: 0, drips: 0, moved: 0.0 }
    }

    /// Makes it as old as `age`, with its hit behind it.
    pub fn skip_to(&mut self, age: f64) {
        (self.age, self.pulses) = (age, 1);
    }

    pub fn check(&self) -> Result<()> {
        self.wound.check().and(check_point("point", self.last_point))?;
        check_range("age", self.age as f32, 0.0..=1.0e15).and(check_range(
            "moved",
            self.moved,
            0.0..=f32::MAX,
        ))?;
        check_count("pulses", self.pulses as usize, 0..=1 << 30)
    }

    /// Bleeds through the tick that starts at `now`, while the wound moves in a straight line from its last
    /// point to its new one. Each pulse and drip leaves at its own moment and place on that line, so the tick
    /// rate does not show.
    pub fn bleed(
        &mut self,
        id: Id,
        (now, step): (f64, f64),
        (settings, deck): (&BloodSettings, &dyn Fn(Vec3) -> Vec3),
        mut shed: impl FnMut(Droplet),
    ) {
        let (wound, age) = (self.wound, self.age);
        let from = std::mem::replace(&mut self.last_point, wound.point);
        let from = if from.distance(wound.point) > TELEPORT_SPEED * step as f32 { wound.point } else { from };
        self.age += step;
        if settings.flow(age as f32) == 0.0 && self.pulses > 0 {
            return;
        }
        let span = TickSpan {
            key: Checksum::of(id),
            now,
            step,
            age,
            from,
            deck: if from == wound.point { Vec3::ZERO } else { deck(wound.point) },
        };
        self.shed_pulse(span, settings, &mut shed);
        self.shed_drips(span, settings, shed);
    }

    /// Sheds the droplets of the hit or the heartbeat that falls in this tick, if one does.
    fn shed_pulse(&mut self, span: TickSpan, settings: &BloodSettings, mut shed: impl FnMut(Droplet)) {
        let (wound, TickSpan { key, now, step, age, from, deck }) = (self.wound, span);
        // `beat` is the wound's age at its first heartbeat since the start of this tick.
        let period = 60.0 / f64::from(settings.heart_rate);
        let beat = libm::ceil((age - 1.0e-9) / period) * period;
        if beat < self.age - 1.0e-9 {
            let point = from.lerp(wound.point, ((beat - age) / step) as f32);
            let flow = if self.pulses == 0 { 1.0 } else { settings.flow(beat as f32) };
            // The hit itself is given its speed by a `Throw`.
            let motion =
                if self.pulses == 0 { [Vec3::ZERO; 2] } else { [(wound.point - from) / step as f32, deck] };
            for mut droplet in
                (Wound { point, ..wound }).pulse(key, (self.pulses, now + beat - age), flow, settings)
            {
                droplet.set_motion(motion, now + beat - age);
                shed(droplet);
            }
            self.pulses += 1;
        }
    }

    /// Lets a drop fall for each `drip_spacing` that the wound has moved over its ground.
    fn shed_drips(&mut self, span: TickSpan, settings: &BloodSettings, mut shed: impl FnMut(Droplet)) {
        let (wound, TickSpan { key, now, step, age, from, deck }) = (self.wound, span);
        let length = (from + deck * step as f32).distance(wound.point);
        self.moved = self.moved.min(settings.drip_spacing) + length;
        while length > 0.0 && self.moved >= settings.drip_spacing {
            self.moved -= settings.drip_spacing;
            // `share` is how far along this tick's move the drop falls.
            let (share, key) = (1.0 - self.moved / length, Checksum::of((key, [u32::MAX, self.drips])));
            let (late, draw) = (f64::from(share) * step, |what: u32| random((key, what)));
            let flow = settings.flow((age + late) as f32) * wound.severity;
            if flow > 0.0 && wound.area > 0.0 {
                let [least, most] = settings.diameters;
                let diameter = least.lerp(most, (0.15 + 0.3 * draw(0)) * (0.4 + 0.6 * flow));
                let sway = Vec3::new(draw(1) - 0.5, 0.0, draw(2) - 0.5) * 0.3;
                let mut drip = Droplet::new(from.lerp(wound.point, share), sway, diameter, key, now + late);
                drip.set_motion([deck; 2], now + late);
                shed(drip.out_of(wound.body, false));
            }
            self.drips = self.drips.wrapping_add(1);
        }
    }
}

impl Hashable for WoundState {
    fn add_to(&self, sum: &mut Checksum) {
        let Wound { kind, point, direction, area, severity, body } = self.wound;
        sum.add((([point, direction, self.last_point], [area, severity, self.moved]), (body, self.age)));
        sum.add([kind as u32, self.pulses, self.drips]);
    }
}
