//! Short ways to put the elements in a level, and to ask what came of them.

use welter::glam::{Vec2, Vec3};
use welter::{
    Actor, Couplings, Exposure, Fire, GroundFuel, Hearing, Id, Noise, Pose, Rain, Region, SeaState, Shape,
    Sight, Team, Water,
};

use crate::level::Level;

pub const WATER: Id = Id::from_key(900);

/// Two empty levels: one with the default couplings, and one with a switch off.
pub fn on_and_off(switch: fn(&mut Couplings) -> &mut bool) -> [Level; 2] {
    [false, true].map(|is_off| Level::default().without(switch, is_off))
}

impl Level {
    pub fn with_water(mut self, water: Water) -> Self {
        self.0.waters_mut().set(WATER, &water).unwrap();
        self
    }

    pub fn at_sea(self) -> Self {
        self.with_water(Water::ocean(SeaState::STILL))
    }

    /// A lake at height 0 with a solid bed.
    pub fn with_lake(mut self, depth: f32) -> Self {
        self.slab(Pose::IDENTITY, [-60.0, -depth - 1.0, -60.0], [60.0, -depth, 60.0]);
        self.with_water(Water::lake(Region::circle(50.0), depth))
    }

    pub fn raining(mut self, rain: Rain) -> Self {
        self.rain(rain);
        self
    }

    pub fn rain(&mut self, rain: Rain) {
        self.0.weather_mut().set_rain(&rain).unwrap();
    }

    /// A roof with no walls, 6 m square and 3 m up.
    pub fn canopy(&mut self, x: f32) -> Id {
        self.slab(Pose::at(Vec3::X * x), [-3.0, 3.0, -3.0], [3.0, 3.2, 3.0])
    }

    /// A square of terrain, whose height is given for each X and Z.
    pub fn terrain(&mut self, side: f32, columns: usize, height: impl Fn(Vec2) -> f32) -> Id {
        let place = |n: usize| {
            (Vec2::new((n % columns) as f32, (n / columns) as f32) / (columns - 1) as f32 - 0.5) * side
        };
        let heights: Vec<_> = (0..columns * columns).map(|n| height(place(n))).collect();
        self.solid(&Shape::height_field(&heights, columns, Vec2::splat(side)).unwrap(), Pose::IDENTITY)
    }

    pub fn fire(&mut self, fire: Fire, place: impl Into<Vec3>) -> Id {
        let id = self.0.new_id();
        self.0.fires_mut().set_source(id, &fire, place.into()).map(|()| id).unwrap()
    }

    pub fn patch(&mut self, fuel: &GroundFuel, place: impl Into<Vec3>) -> Id {
        let id = self.0.new_id();
        self.0.fires_mut().set_patch(id, fuel, Pose::at(place.into())).map(|()| id).unwrap()
    }

    pub fn scorched_area(&self, patch: Id) -> f32 {
        self.0.fires().patch(patch).unwrap().scorched_area()
    }

    /// A character whose head is 1.6 m over his feet.
    pub fn character(&mut self, feet: impl Into<Vec3>) -> Id {
        let id = self.0.new_id();
        self.put_character(id, feet);
        id
    }

    pub fn put_character(&mut self, id: Id, feet: impl Into<Vec3>) {
        let feet = feet.into();
        self.0.exposures_mut().set(id, feet, feet + Vec3::Y * 1.6).unwrap();
    }

    pub fn exposure(&self, id: Id) -> Exposure {
        *self.0.exposures().get(id).unwrap()
    }

    /// An actor who sees 200 m.
    pub fn lookout(&mut self, team: u8, feet: impl Into<Vec3>) -> Id {
        let (id, actor) = (self.0.new_id(), Actor::new(Pose::at(feet.into())));
        self.0.perception_mut().set(id, &actor.with_team(Team(team)).with_sight(Sight::new(200.0))).unwrap();
        id
    }

    pub fn heat(&self, point: impl Into<Vec3>) -> f32 {
        self.0.heat(point.into()).unwrap()
    }

    /// Steps, and gives the decibels with which a noise reaches an ear, if it is heard.
    pub fn loudness(&mut self, ear: impl Into<Vec3>, noise: Noise) -> Option<f32> {
        let listener = Id::from_key(901);
        self.0.sounds_mut().set_listener(listener, &Hearing::default(), ear.into()).unwrap();
        self.0.sounds_mut().make(&noise).unwrap();
        self.0.step();
        self.0.sounds().heard_by(listener).first().map(|heard| heard.level)
    }

    /// Runs until something holds, and gives the seconds that took, or infinity if it was more than `most`.
    pub fn seconds_until(&mut self, most: f32, holds: impl Fn(&Self) -> bool) -> f32 {
        let rate = self.0.clock().rate();
        (1..=(most * rate) as u32)
            .find(|_| (self.0.step(), holds(self)).1)
            .map_or(f32::INFINITY, |ticks| ticks as f32 / rate)
    }

    /// The middles of the flames, in no stated order.
    pub fn flames(&self) -> Vec<Vec3> {
        self.0.fires().plumes().map(|plume| plume.center()).collect()
    }

    /// The m² of view that all the puffs would block.
    pub fn smoke_amount(&self) -> f32 {
        self.0.smokes().puffs().iter().map(|puff| puff.amount()).sum()
    }
}

/// The least and the greatest coordinates of some points, of which there must be one.
pub fn extent(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    let boxes = points.into_iter().map(|point| [point; 2]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).expect("there is no point")
}
