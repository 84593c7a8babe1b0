//! Checks that a [`PhysicsBackend`](super::PhysicsBackend) tells Welter the truth about its engine. It needs the feature
//! `conformance`, which belongs among a crate's dev-dependencies.
//!
//! Implement [`Adapter`], which lets the suite build scenes in the engine and ask it questions, and call [`run`] in a test. The
//! engine is the oracle: Welter's hits are held against the engine's own ray casts, and its volumes against the engine's mass.
//!
//! | Cases | Check |
//! |---|---|
//! | `rays/SHAPE/FORM/BODY` | Welter's solids are hit where the engine's rays hit the collider |
//! | `mass/SHAPE/FORM` | A dynamic body displaces the volume that the engine weighs |
//! | `floating/…` | Bodies settle at the draught that their density gives |
//! | `children/…` | Child colliders count as they come, move and go, and each is a solid of its own |
//! | `switches/…` | Sensors, disabling, layers, locked axes, a mass, a gravity scale, a new kind of body and a paused clock |
//! | `parking/…` | Bodies stop outside the zone and go on inside it, with their joints whole and the game's changes kept |
//!
//! | Part of a name | Is one of |
//! |---|---|
//! | `SHAPE` | `cuboid`, `sphere`, `capsule`, `cylinder`, `cone`, `hull`, `rounded`, `compound`, `triangle`, `closed-mesh`, `open-mesh`, `heightfield`, `voxels`, `half-space` |
//! | `FORM` | `plain`, `scaled`, `stretched` and `mirrored` on the body's own entity, and `nested`, `nested-mirrored` and `moving` on a grandchild |
//! | `BODY` | `static`, `kinematic`, `dynamic` |
//!
//! # Example
//!
//! ```no_run
//! use bevy_welter::physics::conformance::{self, Adapter};
//!
//! fn check(adapter: &impl Adapter) {
//!     // This engine has no voxels, and moves no half-space.
//!     conformance::run(adapter).assert_conforms(&["*/voxels", "rays/half-space/*/dynamic", "mass/half-space"]);
//! }
//! ```
//!
//! The example `custom_engine` has a whole adapter, in `adapter.rs`.

mod adapter;
mod children;
mod floating;
mod geometry;
mod parking;
mod report;
mod shapes;
mod stage;
mod switches;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use self::adapter::{Adapter, BodyState, Change, ColliderDesc, Supported, Unsupported};
pub use self::report::{Case, Outcome, Report};
use self::stage::{Stage, Verdict};

/// Runs every case, and reports how each went. A case that panics counts as failed, and the rest still run.
pub fn run(adapter: &dyn Adapter) -> Report {
    run_matching(adapter, "*")
}

/// Runs the cases whose names match a pattern, such as `rays/cone` or `mass/*/mirrored`. See [`Case::matches`].
pub fn run_matching(adapter: &dyn Adapter, pattern: &str) -> Report {
    let (mut cases, mut spare) = (Vec::new(), None);
    let mut try_case = |name: String, check: &dyn Fn(&mut Stage) -> Verdict| {
        if report::matches(&name, pattern) {
            cases.push(Case { name, outcome: outcome_of(adapter, &mut spare, check) });
        }
    };
    geometry::for_each_case(&mut try_case);
    // These cases change the water, the clock or the zone, so their apps are not used again.
    for (name, check) in [floating::CASES, children::CASES, switches::CASES, parking::CASES].concat() {
        try_case(name.to_owned(), &|stage| {
            stage.is_reusable = false;
            check(stage)
        });
    }
    Report { cases }
}

/// Runs one case. An app takes longer to make than most cases take to run, so one that is still sound is kept in `spare`.
fn outcome_of<'a>(
    adapter: &'a dyn Adapter,
    spare: &mut Option<Stage<'a>>,
    check: &dyn Fn(&mut Stage) -> Verdict,
) -> Outcome {
    let attempt = catch_unwind(AssertUnwindSafe(|| {
        let mut stage = spare.take().unwrap_or_else(|| Stage::new(adapter));
        let outcome = check(&mut stage).err().unwrap_or(Outcome::Passed);
        if stage.is_reusable && !matches!(outcome, Outcome::Failed(_)) {
            stage.clear();
            *spare = Some(stage);
        }
        outcome
    }));
    attempt.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Outcome::Failed(format!("it panicked: {}", message.unwrap_or("no message")))
    })
}
