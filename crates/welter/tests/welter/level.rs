//! A level to look around in.

use welter::glam::Vec3;
use welter::{Actor, Environment, Id, Look, Pose, Settings, Shape, Sight, Solid, SolidShape, Team, Wind};

use crate::{draw, draw_vector};

pub const PLAYERS: Team = Team(0);
pub const ENEMIES: Team = Team(1);

#[derive(Clone, Default)]
pub struct Level(pub Environment);

impl Level {
    pub fn at_rate(hertz: f32) -> Self {
        Self(Environment::new(Settings::default().with_tick_rate(hertz)).unwrap())
    }

    pub fn blowing(mut self, wind: Wind) -> Self {
        self.0.winds_mut().set_wind(&wind).unwrap();
        self
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds * self.0.clock().rate()).round() as u32).for_each(|_| self.0.step());
    }

    pub fn solid(&mut self, shape: &Shape, pose: Pose) -> Id {
        let id = self.0.new_id();
        self.0.solids_mut().set(id, &Solid::new(&SolidShape::new(shape).unwrap(), pose)).unwrap();
        id
    }

    /// A box that stands on the floor, from one corner to the other.
    pub fn block(&mut self, [x0, z0]: [f32; 2], [x1, z1]: [f32; 2], height: f32) -> Id {
        self.solid(
            &Shape::cuboid(x1 - x0, height, z1 - z0),
            Pose::at(0.5 * Vec3::new(x0 + x1, height, z0 + z1)),
        )
    }

    /// A long, high wall across the X axis, with its near face at `x`.
    pub fn wall(&mut self, x: f32) -> Id {
        self.block([x, -30.0], [x + 0.5, 30.0], 3.0)
    }

    pub fn change_solid(&mut self, id: Id, change: impl FnOnce(&mut Solid)) {
        let mut solid = self.0.solids().get(id).unwrap().clone();
        change(&mut solid);
        self.0.solids_mut().set(id, &solid).unwrap();
    }

    pub fn actor(&mut self, team: Team, sight: Sight, [x, z]: [f32; 2]) -> Id {
        let (id, actor) = (self.0.new_id(), Actor::new(Pose::at(Vec3::new(x, 0.0, z))));
        self.0.perception_mut().set(id, &actor.with_team(team).with_sight(sight)).unwrap();
        id
    }

    pub fn player(&mut self, place: [f32; 2]) -> Id {
        self.actor(PLAYERS, Sight::new(14.0), place)
    }

    pub fn enemy(&mut self, place: [f32; 2]) -> Id {
        self.actor(ENEMIES, Sight::new(18.0), place)
    }

    pub fn change_actor(&mut self, id: Id, change: impl FnOnce(&mut Actor)) {
        let mut actor = *self.0.perception().get(id).unwrap();
        change(&mut actor);
        self.0.perception_mut().set(id, &actor).unwrap();
    }

    /// Moves an actor, and steps.
    pub fn walk(&mut self, id: Id, [x, z]: [f32; 2]) {
        self.change_actor(id, |actor| actor.pose.position = Vec3::new(x, 0.0, z));
        self.0.step();
    }

    /// Steps and looks. What the tick found must be what the query says.
    pub fn look(&mut self, viewer: Id, target: Id) -> Look {
        self.0.step();
        let look = self.0.look(viewer, target).unwrap();
        assert_eq!(
            (look.visible, look.reason.is_none()),
            (self.0.perception().sees(viewer, target), look.visible)
        );
        look
    }

    /// Within range, line of sight clear, and visible.
    pub fn answers(&mut self, viewer: Id, target: Id) -> [bool; 3] {
        let look = self.look(viewer, target);
        [look.within_range, look.line_of_sight_clear, look.visible]
    }
}

/// A shape of any kind, and a pose for it within `reach` of the origin.
pub fn clutter(n: usize, reach: f32) -> (Shape, Pose) {
    let size = draw_vector(n, 0).abs() * 2.0 + 0.1;
    let corners = |count: usize| (0..count).map(move |corner| draw_vector(n, 10 + corner as u32) * size);
    let shape = match n % 8 {
        0 => Shape::Cuboid { size },
        1 => Shape::cylinder(size.x, size.y),
        2 => Shape::sphere(size.x),
        3 => Shape::capsule(0.5 * size.x, size.y),
        4 => Shape::convex_hull(corners(9)),
        5 => Shape::mesh(corners(12), (0..4).map(|n| [3 * n, 3 * n + 1, 3 * n + 2])),
        6 => Shape::cone(1.0, 1.0).scaled(size),
        _ => Shape::compound(
            corners(3).map(|at| (Pose::at(at).turned(at), Shape::Cuboid { size: 0.5 * size })),
        ),
    };
    let tilt = if draw(n, 1) > 0.0 { 3.0 * draw_vector(n, 2) } else { Vec3::ZERO };
    (shape, Pose::at(draw_vector(n, 1) * Vec3::new(reach, 2.0, reach)).turned(tilt))
}
