//! One compartment as it is placed in the world, and the water that it holds.

use std::sync::Arc;

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::interior::{Interior, SKIN};
use super::settings::{Compartment, CompartmentKind, Flooding};
use crate::base::{Id, MAX_SAVED_DISTANCE, Result, check_range, check_vector, clone_in_place};
use crate::geometry::{Bounds, Region};
use crate::math::{Checksum, Hashable, Pose, SimdLevel};
use crate::water::instance::WaterInstance;
use crate::water::{Surface, Water};

/// Less water than this many m³ has no surface.
const DAMP: f64 = 1.0e-6;
/// The level is found in at most this many steps, to within this share of the volume.
const LEVEL_STEPS: u32 = 24;
const LEVEL_TOLERANCE: f32 = 2.0e-4;
/// What lies in the water is woken once that has moved by this many metres.
const STIR: f32 = 0.001;

/// The state of a compartment's water. Heights are over the compartment's centre.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Flood {
    pub volume: f64,
    /// The volume that bodies take up under its level, in m³.
    pub displaced: f32,
    /// The level, or in a full compartment the head of its pressure.
    pub height: f32,
    /// The area of the surface, and the centre of all that is under it.
    pub area: f32,
    pub center: Vec3,
    /// Whether it is full, and more presses to get in.
    pub is_pressed: bool,
    /// Whether the water outside stands over its rim.
    pub is_drowned: bool,
    pub inflow: f32,
    /// Whether the volume has changed since its body last felt the weight.
    pub has_changed: bool,
    /// The middle of the surface when what lies in it was last woken.
    pub stirred_at: Vec3,
    /// The outer water that it last came from, with that water's density and visibility.
    pub source: Option<Id>,
    pub density: f32,
    pub visibility: Option<f32>,
    pub velocity: Vec3,
}

impl Flood {
    pub const NONE: Self = Self {
        volume: 0.0,
        displaced: 0.0,
        height: 0.0,
        area: 0.0,
        center: Vec3::ZERO,
        is_pressed: false,
        is_drowned: false,
        inflow: 0.0,
        has_changed: false,
        stirred_at: Vec3::ZERO,
        source: None,
        density: 1000.0,
        visibility: None,
        velocity: Vec3::ZERO,
    };

    pub fn check(&self) -> Result<()> {
        let sizes = [self.volume as f32, self.displaced];
        sizes.into_iter().try_for_each(|size| check_range("volume", size, 0.0..=1.0e20))?;
        check_vector("flood", Vec3::new(self.height, self.area, self.inflow), 1.0e20)?;
        [self.center, self.stirred_at, self.velocity]
            .into_iter()
            .try_for_each(|it| check_vector("flood", it, MAX_SAVED_DISTANCE))?;
        self.visibility.map_or(Ok(()), |it| check_range("visibility", it, 0.01..=1.0e4))?;
        check_range("density", self.density, crate::water::DENSITIES)
    }
}

/// A compartment's water as the queries meet it: a still lake round the compartment's centre.
#[derive(Debug)]
pub(in crate::water) struct InnerWater {
    pub settings: Water,
    pub surface: Surface,
}

clone_in_place!(InnerWater { settings, surface });

#[derive(Debug)]
pub(in crate::water) struct Space {
    pub(in crate::water) settings: Compartment,
    pub(super) interior: Arc<Interior>,
    /// Whether Welter has made it for the hollow of its body.
    pub(super) is_implied: bool,
    /// Its pose in the world. It has none until its body has been reported.
    pub(super) pose: Option<Pose>,
    pub(super) flood: Flood,
    /// These follow from the pose: its axes, its centre, and the heights of its floor and its top over that.
    pub(super) basis: Mat3,
    pub(super) center: Vec3,
    pub(super) span: [f32; 2],
    water: Option<Box<InnerWater>>,
}

clone_in_place!(Space { settings, interior, is_implied, pose, flood, basis, center, span, water });

impl Space {
    /// It takes its shape from `like`, if that has the same.
    pub(super) fn new(settings: &Compartment, like: Option<&Self>) -> Result<Self> {
        let holds_water = settings.kind != CompartmentKind::Dry;
        let interior = match like.filter(|other| other.has_shape_of(settings)) {
            Some(other) => other.interior.clone(),
            None => Arc::new(Interior::new(&settings.shape.clone().scaled(settings.scale), holds_water)?),
        };
        let lake = || -> Result<Box<InnerWater>> {
            let radius = interior.bounds.half().length() + SKIN;
            let settings = Water::lake(Region::circle(radius), radius);
            let surface = Surface::flat(WaterInstance::new(&settings, None)?, SimdLevel::SCALAR);
            Ok(Box::new(InnerWater { settings, surface }))
        };
        let volume = if holds_water { f64::from(settings.fill * interior.capacity) } else { 0.0 };
        Ok(Self {
            settings: settings.clone(),
            water: holds_water.then(lake).transpose()?,
            interior,
            is_implied: false,
            pose: None,
            flood: Flood { volume, has_changed: true, ..Flood::NONE },
            basis: Mat3::IDENTITY,
            center: Vec3::ZERO,
            span: [0.0; 2],
        })
    }

    pub(super) fn has_shape_of(&self, other: &Compartment) -> bool {
        let own = &self.settings;
        (own.kind, own.scale) == (other.kind, other.scale) && own.shape == other.shape
    }

    pub(super) fn place(&mut self, pose: Pose) {
        (self.pose, self.basis) = (Some(pose), pose.basis());
        self.center = pose.position + self.basis * self.interior.bounds.center();
        self.span = self.interior.span(&self.basis);
    }

    /// The box around it in the world.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.center, self.basis.abs() * (self.interior.bounds.half() + SKIN)).padded()
    }

    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.basis.mul_transpose_vec3(point - self.center) + self.interior.bounds.center()
    }

    pub(super) fn world(&self, point: Vec3) -> Vec3 {
        self.center + self.basis * (point - self.interior.bounds.center())
    }

    pub fn capacity(&self) -> f32 {
        self.interior.capacity
    }

    pub fn can_flood(&self) -> bool {
        self.water.is_some()
    }

    /// Its water, if it holds any.
    #[inline]
    pub fn water(&self) -> Option<&InnerWater> {
        self.water.as_deref().filter(|_| self.flood.volume > DAMP && self.pose.is_some())
    }

    /// Its water, which may have run dry.
    pub fn last_water(&self) -> Option<&InnerWater> {
        self.water.as_deref()
    }

    /// The world Y of its water's surface, if it holds any.
    #[inline]
    pub fn level(&self) -> Option<f32> {
        self.water().map(|water| water.surface.level())
    }

    /// The world Y that drives water out of it. For a dry one that is its floor.
    pub(super) fn head(&self) -> f32 {
        self.center.y + if self.flood.volume > 0.0 { self.flood.height } else { self.span[0] }
    }

    /// How much more water fits, in m³. It is negative if bodies have just pushed the level over its top.
    pub(super) fn room(&self) -> f64 {
        f64::from(self.capacity() - self.flood.displaced) - self.flood.volume
    }

    /// Adds water, or takes it away, and gives how much. An open compartment takes any amount, and spills it in the next step.
    pub(super) fn pour(&mut self, volume: f64) -> f64 {
        let room = if self.settings.kind == CompartmentKind::Open { f64::MAX } else { self.room().max(0.0) };
        let poured = if self.can_flood() { volume.clamp(-self.flood.volume, room) } else { 0.0 };
        self.add(poured);
        self.flood.is_pressed = (self.flood.is_pressed || poured > 0.0) && self.room() <= 0.0;
        poured
    }

    pub(super) fn add(&mut self, volume: f64) {
        self.flood.volume = (self.flood.volume + volume).max(0.0);
        self.flood.has_changed |= volume != 0.0;
    }

    /// Finds the level at which its water and the bodies in that fit, by Newton's method within a bracket.
    pub(super) fn settle(&mut self) {
        let ([mut low, mut high], flood) = (self.span, &mut self.flood);
        let wanted = flood.volume as f32 + flood.displaced;
        if flood.volume <= 0.0 {
            (flood.height, flood.area, flood.is_pressed) = (low, 0.0, false);
        } else if flood.is_pressed || wanted >= self.interior.capacity {
            flood.height = if flood.is_pressed { flood.height.max(high) } else { high };
            (flood.center, flood.area) = (self.interior.under(&self.basis, high + SKIN).center, 0.0);
        } else {
            for _ in 0..LEVEL_STEPS {
                if flood.height <= low || flood.height >= high {
                    flood.height = low.midpoint(high);
                }
                let found = self.interior.under(&self.basis, flood.height);
                let lack = wanted - found.volume;
                *(if lack > 0.0 { &mut low } else { &mut high }) = flood.height;
                (flood.center, flood.area) = (found.center, found.area);
                flood.height = (flood.height + lack / found.area.max(1.0e-12)).clamp(low, high);
                if lack.abs() <= LEVEL_TOLERANCE * wanted {
                    break;
                }
            }
        }
        self.show();
    }

    /// Brings the water that queries meet up to date.
    pub(super) fn show(&mut self) {
        let (Some(InnerWater { settings, surface }), flood) = (self.water.as_deref_mut(), &self.flood) else {
            return;
        };
        let spills = self.settings.kind == CompartmentKind::Open && !flood.is_drowned;
        settings.level = if spills { flood.height.min(self.span[1]) } else { flood.height };
        (settings.position, settings.current) = (self.center, flood.velocity);
        (settings.density, settings.visibility) = (flood.density, flood.visibility);
        surface.instance.move_to(settings);
        surface.instance.current = flood.velocity;
    }

    pub(super) fn set_time(&mut self, seconds: f64) {
        self.water.iter_mut().for_each(|water| water.surface.seconds = seconds);
    }

    /// Whether its water has moved enough, since the last time that this was so, to wake what lies in it or over it.
    pub(super) fn take_stir(&mut self) -> bool {
        let middle = self.center.with_y(self.head());
        let is_stirred = (self.flood.volume > 0.0 || self.flood.has_changed)
            && middle.distance_squared(self.flood.stirred_at) > STIR * STIR;
        if is_stirred {
            self.flood.stirred_at = middle;
        }
        is_stirred
    }

    pub(super) fn flooding(&self) -> Flooding {
        let floor = self.center.y + self.span[0];
        let level = self.level().unwrap_or(floor);
        let (volume, inflow) = (self.flood.volume as f32, self.flood.inflow);
        Flooding { volume, capacity: self.capacity(), level, depth: level - floor, inflow }
    }
}

impl Hashable for Space {
    fn add_to(&self, sum: &mut Checksum) {
        let (Compartment { kind, pose, body, .. }, flood) = (&self.settings, &self.flood);
        sum.add(((self.interior.digest, *kind as u32), ((pose, body), self.pose)));
        sum.add((
            (flood.volume, [flood.displaced, flood.height, flood.area, flood.density]),
            flood.visibility,
        ));
        sum.add([flood.center, flood.stirred_at, flood.velocity]);
        sum.add([self.is_implied, flood.is_pressed, flood.is_drowned, flood.has_changed]);
    }
}
