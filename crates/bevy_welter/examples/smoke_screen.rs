//! A grenade hides a thief from a guard, a blast opens the screen for a moment, and at last it thins away. No window
//! and no physics.
//!
//! `cargo run -p bevy_welter --example smoke_screen`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

const GUARDS: Team = Team(1);
/// The thief is as far beyond the screen as the guard is before it.
const SCREEN: Vec3 = Vec3::new(8.0, 0.0, 0.0);
const EYE: Vec3 = Vec3::new(0.0, 1.18, 0.0);

#[derive(Component)]
struct Thief;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WelterPlugins::default()))
        // One tick a frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.world_mut().spawn((Sight::new(18.0), GUARDS));
    app.world_mut().spawn((Thief, Team(0), Transform::from_translation(2.0 * SCREEN)));
    assert!(is_seen_after(&mut app, 1.0)?);

    println!("A grenade lands between them");
    app.world_mut().spawn((Smoke::grenade(), Transform::from_translation(SCREEN)));
    assert!(!is_seen_after(&mut app, 3.0)?);

    println!("A blast clears a hole, which then refills");
    app.world_mut().commands().blast(SCREEN + EYE, 7.0);
    app.world_mut().flush();
    assert!(is_seen_after(&mut app, 0.25)?);
    assert!(!is_seen_after(&mut app, 6.0)?);

    println!("The grenade runs out");
    assert!(is_seen_after(&mut app, 20.0)?);
    Ok(())
}

fn is_seen_after(app: &mut App, seconds: f32) -> Result<bool> {
    // Bevy's fixed schedule runs 64 times a second.
    (0..(64.0 * seconds) as u32).for_each(|_| app.update());
    Ok(app.world_mut().run_system_cached(look)?)
}

fn look(welter: Welter, thief: Single<(&Transform, &SeenBy), With<Thief>>) -> bool {
    let (at, seen_by) = *thief;
    let (light, is_seen) = (welter.transmittance(EYE, at.translation + EYE), seen_by.contains(GUARDS));
    let thief = if is_seen { "seen" } else { "hidden" };
    println!("  {:.0}% of the light gets through, and the thief is {thief}", 100.0 * light);
    is_seen
}
