//! The app that a case plays in, and the checks that cases share.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use welter::{SeaState, Shape, SolidFilter, Stops};

use super::adapter::{Adapter, BodyState, Change, ColliderDesc, Unsupported};
use super::report::Outcome;
use crate::game::{ComputedDisplacement, InWater, Sight, Water, WelterState};
use crate::physics::backend::BodyKind;

const TICK_RATE: f32 = 60.0;
/// A floating body is given this long to come to rest, in seconds.
const SETTLING_SECONDS: f32 = 10.0;
/// The sea lies this far down until a case asks for it, in metres. Welter measures bodies only while there is water.
const DRAINED_LEVEL: f32 = -1000.0;

/// The box that most cases float. It holds 4 m³ and lies flat, so at 300 kg/m³ its centre rests 0.2 m over the water.
pub(super) const PONTOON: Shape = Shape::cuboid(2.0, 1.0, 2.0);

/// A step of a case. An error ends the case with that outcome.
pub(super) type Verdict<T = ()> = Result<T, Outcome>;

/// Cases, each with its name.
pub(super) type Cases = &'static [(&'static str, fn(&mut Stage) -> Verdict)];

impl From<Unsupported> for Outcome {
    fn from(Unsupported(reason): Unsupported) -> Self {
        Self::Skipped(reason)
    }
}

pub(super) fn require(holds: bool, problem: impl Into<String>) -> Verdict {
    if holds { Ok(()) } else { Err(Outcome::Failed(problem.into())) }
}

pub(super) fn require_near(what: &str, value: f32, expected: f32, tolerance: f32) -> Verdict {
    let is_near = (value - expected).abs() <= tolerance;
    require(is_near, format!("{what} is {value}, and should be within {tolerance} of {expected}"))
}

pub(super) struct Stage<'a> {
    pub adapter: &'a dyn Adapter,
    pub app: App,
    /// Whether despawning the bodies is enough to make it ready for another case.
    pub is_reusable: bool,
    ocean: Entity,
    bodies: Vec<(Entity, BodyKind)>,
}

impl<'a> Stage<'a> {
    pub fn new(adapter: &'a dyn Adapter) -> Self {
        let mut app = adapter.app();
        app.insert_resource(Time::<Fixed>::from_hz(TICK_RATE.into()))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.finish();
        app.cleanup();
        // No time passes in the first frame.
        app.update();
        // Welter keeps solids only while something needs them.
        app.world_mut().spawn(Sight::new(1.0));
        let sea = Water::ocean(SeaState::STILL).with_level(DRAINED_LEVEL).with_blend_seconds(0.0);
        let ocean = app.world_mut().spawn(sea).id();
        Self { adapter, app, is_reusable: true, ocean, bodies: Vec::new() }
    }

    pub fn clear(&mut self) {
        for (body, _) in self.bodies.drain(..) {
            self.app.world_mut().despawn(body);
        }
        self.app.update();
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds * TICK_RATE).round() as u32).for_each(|_| self.app.update());
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn has<C: Component>(&self, entity: Entity) -> bool {
        self.app.world().get::<C>(entity).is_some()
    }

    pub fn move_to(&mut self, entity: Entity, place: Vec3) {
        self.entity(entity).entry::<Transform>().or_default().get_mut().translation = place;
    }

    /// Brings the sea up to this level, with this current.
    pub fn flood(&mut self, level: f32, current: Vec3) {
        let sea = Water::ocean(SeaState::STILL).with_level(level).with_current(current);
        self.entity(self.ocean).insert(sea.with_blend_seconds(0.0));
    }

    /// Spawns a body that has no collider yet.
    pub fn spawn_body(&mut self, kind: BodyKind, transform: Transform) -> Verdict<Entity> {
        let mut entity = self.app.world_mut().spawn(transform);
        self.bodies.push((entity.id(), kind));
        self.adapter.insert_body(&mut entity, kind)?;
        Ok(entity.id())
    }

    pub fn spawn_child(&mut self, parent: Entity, transform: Transform) -> Entity {
        self.app.world_mut().spawn((transform, ChildOf(parent))).id()
    }

    /// Gives a collider to a body or to one of its descendants.
    pub fn add_collider(&mut self, entity: Entity, shape: &Shape, density: f32) -> Verdict<Entity> {
        let world = self.app.world();
        let lineage = || std::iter::successors(Some(entity), |&it| world.get(it).map(ChildOf::parent));
        let scale = lineage().filter_map(|it| world.get::<Transform>(it)).map(|it| it.scale).product();
        let root = lineage().last();
        let body = self.bodies.iter().find(|body| Some(body.0) == root).map_or(BodyKind::Static, |it| it.1);
        let desc =
            ColliderDesc { shape: shape.clone(), density, body, is_child: root != Some(entity), scale };
        self.adapter.insert_collider(&mut self.app.world_mut().entity_mut(entity), &desc)?;
        Ok(entity)
    }

    /// Spawns a body with one collider on its own entity.
    pub fn spawn(&mut self, kind: BodyKind, shape: &Shape, density: f32, place: Vec3) -> Verdict<Entity> {
        let body = self.spawn_body(kind, Transform::from_translation(place))?;
        self.add_collider(body, shape, density)
    }

    /// Gives a body a collider on a new child.
    pub fn attach(&mut self, body: Entity, shape: &Shape, density: f32, place: Vec3) -> Verdict<Entity> {
        let child = self.spawn_child(body, Transform::from_translation(place));
        self.add_collider(child, shape, density)
    }

    /// Puts a [`PONTOON`] of 300 kg/m³ at rest on still water.
    pub fn launch(&mut self, x: f32) -> Verdict<Entity> {
        self.flood(0.0, Vec3::ZERO);
        let body = self.spawn(BodyKind::Dynamic, &PONTOON, 300.0, Vec3::new(x, 0.2, 0.0))?;
        self.run(0.1);
        Ok(body)
    }

    pub fn change(&mut self, entity: Entity, change: Change) -> Verdict {
        Ok(self.adapter.change(self.app.world_mut(), entity, change)?)
    }

    pub fn throw(&mut self, body: Entity, linear: Vec3) -> Verdict {
        self.change(body, Change::Velocity { linear, angular: Vec3::ZERO })
    }

    pub fn state(&mut self, body: Entity) -> BodyState {
        self.adapter.body_state(self.app.world_mut(), body)
    }

    pub fn position(&mut self, body: Entity) -> Vec3 {
        self.state(body).pose.position
    }

    /// The volume that Welter has measured for a body, in m³.
    pub fn volume(&self, body: Entity) -> f32 {
        let measured = self.app.world().get(body).and_then(ComputedDisplacement::get);
        measured.map_or(0.0, welter::Displacement::volume)
    }

    pub fn submerged(&self, body: Entity) -> f32 {
        self.app.world().get::<InWater>(body).map_or(0.0, |wet| wet.submerged)
    }

    /// Lets a body settle, and checks the height of its origin.
    pub fn require_rests_at(&mut self, body: Entity, height: f32) -> Verdict {
        self.run(SETTLING_SECONDS);
        require_near("the height at rest", self.position(body).y, height, 0.01)
    }

    /// The distance along a ray to the first of Welter's solids that stops `stops`.
    pub fn first_hit(&self, ray: Ray3d, reach: f32, stops: Stops) -> Option<f32> {
        let solids = self.app.world().resource::<WelterState>().solids();
        Some(solids.first_hit(ray.origin, ray.get_point(reach), &SolidFilter::new(stops)).ok()??.distance)
    }

    /// Runs a few ticks, and checks whether a solid stops `stops` on the upright line through `x` on the X axis.
    pub fn require_blocks(&mut self, x: f32, stops: Stops, should_block: bool, what: &str) -> Verdict {
        self.run(0.05);
        let blocks = self.first_hit(Ray3d::new(Vec3::new(x, 10.0, 0.0), Dir3::NEG_Y), 20.0, stops).is_some();
        require(
            blocks == should_block,
            format!("{what} {}", if blocks { "blocks" } else { "does not block" }),
        )
    }
}
