//! Holds every kind of collider, in every form, against the engine's own ray casts and mass.

use bevy::prelude::*;
use welter::{Pose, Shape, Stops};

use super::adapter::Change;
use super::report::Outcome;
use super::shapes::{Inside, draw, every_kind};
use super::stage::{Stage, Verdict, require, require_near};
use crate::physics::backend::BodyKind;

const RAY_COUNT: usize = 300;
/// Rays start this far from the body, in metres, and go twice as far.
const RAY_START: f32 = 12.0;
/// Two hits agree if they are this close, in metres.
const HIT_TOLERANCE: f32 = 0.02;
/// A ray that grazes a shape can go either way, so this many may differ.
const GRAZING_RAYS: usize = 3;
/// A case in which fewer rays than this hit has shown nothing.
const FEWEST_HITS: usize = 20;

/// A volume and a mass agree if they are within this share of each other.
const MASS_TOLERANCE: f32 = 0.005;
const DENSITY: f32 = 500.0;

/// A moving body's velocity and spin. Each takes its surface well over [`HIT_TOLERANCE`] in a tick.
const VELOCITY: Vec3 = Vec3::new(4.0, 0.0, 1.0);
const SPIN: Vec3 = Vec3::new(0.0, 2.0, 0.5);

const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// How a collider hangs on its body.
struct Form {
    name: &'static str,
    body_scale: Vec3,
    /// If the collider is on a grandchild, this is the scale of the entity between the two.
    middle_scale: Option<Vec3>,
    is_moving: bool,
}

impl Form {
    const fn own(name: &'static str, body_scale: Vec3) -> Self {
        Self { name, body_scale, middle_scale: None, is_moving: false }
    }

    const fn nested(name: &'static str, body_scale: Vec3, middle_scale: Vec3) -> Self {
        Self { name, body_scale, middle_scale: Some(middle_scale), is_moving: false }
    }

    /// Spawns the body with its collider, and gives its entity.
    fn spawn(&self, stage: &mut Stage, kind: BodyKind, shape: &Shape) -> Verdict<Entity> {
        let placed = |n: usize, scale: Vec3| {
            let rotation = Pose::IDENTITY.turned(draw(n, 8)).rotation;
            Transform { translation: 0.5 * draw(n, 7), rotation, scale }
        };
        let body = stage.spawn_body(kind, placed(0, self.body_scale))?;
        let collider = self.middle_scale.map_or(body, |scale| {
            let middle = stage.spawn_child(body, placed(1, scale));
            stage.spawn_child(middle, placed(2, Vec3::ONE))
        });
        stage.add_collider(collider, shape, DENSITY).map(|_| body)
    }
}

const FORMS: [Form; 7] = [
    Form::own("plain", Vec3::ONE),
    Form::own("scaled", Vec3::splat(1.3)),
    Form::own("stretched", Vec3::new(1.4, 0.8, 1.1)),
    Form::own("mirrored", MIRROR),
    Form::nested("nested", Vec3::splat(1.5), Vec3::splat(0.8)),
    Form::nested("nested-mirrored", Vec3::ONE, MIRROR),
    Form { is_moving: true, ..Form::nested("moving", Vec3::ONE, Vec3::ONE) },
];

const BODIES: [(&str, BodyKind); 3] =
    [("static", BodyKind::Static), ("kinematic", BodyKind::Kinematic), ("dynamic", BodyKind::Dynamic)];

pub(super) fn for_each_case(visit: &mut impl FnMut(String, &dyn Fn(&mut Stage) -> Verdict)) {
    let kinds = match every_kind() {
        Ok(kinds) => kinds,
        Err(error) => return visit("shapes".to_owned(), &|_| Err(Outcome::Failed(error.to_string()))),
    };
    for (name, shape, inside) in &kinds {
        for form in &FORMS {
            for (body, kind) in BODIES {
                visit(format!("rays/{name}/{}/{body}", form.name), &|stage| {
                    rays_agree(stage, shape, form, kind)
                });
            }
            if !form.is_moving {
                visit(format!("mass/{name}/{}", form.name), &|stage| {
                    mass_agrees(stage, shape, *inside, form)
                });
            }
        }
    }
}

/// Gives rays from all round that pass near the origin.
fn rays() -> impl Iterator<Item = Ray3d> {
    (0..RAY_COUNT).filter_map(|n| {
        let from = draw(n, 5).normalize() * RAY_START;
        Some(Ray3d::new(from, Dir3::new(draw(n, 6) * 2.0 - from).ok()?))
    })
}

fn engine_hits(stage: &mut Stage) -> Verdict<Vec<Option<f32>>> {
    rays().map(|ray| Ok(stage.adapter.cast_ray(stage.app.world_mut(), ray, 2.0 * RAY_START)?)).collect()
}

/// Runs a tick, in which a moving body that the game drives goes a step further.
fn advance(stage: &mut Stage, body: Entity, is_driven: bool) {
    if let Some(mut transform) = stage.app.world_mut().get_mut::<Transform>(body).filter(|_| is_driven) {
        let pose = Pose::new(transform.translation + VELOCITY / 60.0, transform.rotation).turned(SPIN / 60.0);
        (transform.translation, transform.rotation) = (pose.position, pose.rotation);
    }
    stage.app.update();
}

fn rays_agree(stage: &mut Stage, shape: &Shape, form: &Form, kind: BodyKind) -> Verdict {
    let body = form.spawn(stage, kind, shape)?;
    stage.run(0.05);
    let is_driven = form.is_moving && kind != BodyKind::Dynamic;
    if form.is_moving && !is_driven {
        stage.change(body, Change::Velocity { linear: VELOCITY, angular: SPIN })?;
    }
    (0..4).for_each(|_| advance(stage, body, is_driven));

    // Welter places its solids before the engine's step, so they may match the engine at either end of a tick.
    let before = engine_hits(stage)?;
    advance(stage, body, is_driven);
    let after = engine_hits(stage)?;
    let ours: Vec<_> = rays().map(|ray| stage.first_hit(ray, 2.0 * RAY_START, Stops::SIGHT)).collect();
    let differences = |theirs: &[Option<f32>]| {
        let differs = |(ours, theirs): &(&Option<f32>, &Option<f32>)| match (ours, theirs) {
            (Some(ours), Some(theirs)) => (ours - theirs).abs() > HIT_TOLERANCE,
            _ => ours.is_some() != theirs.is_some(),
        };
        ours.iter().zip(theirs).filter(differs).count()
    };
    let (differing, hits) = (differences(&before).min(differences(&after)), after.iter().flatten().count());
    let our_hits = ours.iter().flatten().count();
    require(
        differing <= GRAZING_RAYS && hits >= FEWEST_HITS,
        format!(
            "{differing} of {RAY_COUNT} rays differ, of which {hits} hit in the engine and {our_hits} in Welter"
        ),
    )
}

fn mass_agrees(stage: &mut Stage, shape: &Shape, inside: Inside, form: &Form) -> Verdict {
    let body = form.spawn(stage, BodyKind::Dynamic, shape)?;
    if let Inside::None = inside {
        stage.attach(body, &Shape::cuboid(1.0, 1.0, 1.0), DENSITY, Vec3::ZERO)?;
    }
    stage.run(0.05);
    let (volume, weighed) = (stage.volume(body), stage.state(body).mass / DENSITY);
    let Inside::Open(hull) = inside else {
        require(weighed > 0.0, "the engine gives the body no mass")?;
        return require_near("the volume in m³", volume, weighed, MASS_TOLERANCE * weighed);
    };
    let hull = hull * (form.body_scale * form.middle_scale.unwrap_or(Vec3::ONE)).element_product().abs();
    require_near("the volume in m³", volume, hull, MASS_TOLERANCE * hull)?;
    require(weighed <= hull * (1.0 + MASS_TOLERANCE), format!("the engine weighs {weighed} m³ of {hull}"))
}
