//! Saves a camp while it burns, and loads it into a new app. It needs no window.
//!
//! The level has keys, so it is spawned as ever. What was spawned in play is stored with its id, beside Welter's state.
//!
//! `cargo run -p bevy_welter --example save_game`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;
use bevy_welter::welter::{from_record, to_record};

#[derive(Component)]
struct Dropped;

fn main() -> Result {
    let path = std::env::temp_dir().join(format!("camp-{}.welter", std::process::id()));
    let mut first = camp();
    first.world_mut().spawn((Dropped, Fire::campfire(), Transform::from_xyz(1.0, 0.0, 0.0)));
    (0..600).for_each(|_| first.update());

    let world = first.world_mut();
    let mut dropped = world.query_filtered::<(&WelterId, &Transform), With<Dropped>>();
    let dropped: Vec<_> = dropped.iter(world).map(|(&id, at)| (id, at.translation)).collect();
    Save::new(world.resource::<WelterState>()).with_extra(to_record(&dropped)?).write(&path)?;

    // Everything that can fail comes first, so that a bad file leaves the game as it was.
    let save = Save::open(&path)?;
    let dropped: Vec<(WelterId, Vec3)> = from_record(save.extra())?;
    let mut second = camp();
    for (id, place) in dropped {
        second.world_mut().spawn((id, Dropped, Fire::campfire(), Transform::from_translation(place)));
    }
    second.world_mut().load_state(save);
    std::fs::remove_file(path)?;

    let world = second.world_mut();
    let burnt = world.query_filtered::<&Burnt, (With<Flammable>, With<OnFire>)>().single(world)?;
    println!("The crate burns on, with {:.0}% of it gone", 100.0 * burnt.share);
    let [first, second] = [first, second].map(|mut app| {
        (0..300).for_each(|_| app.update());
        app.world().resource::<WelterState>().checksum()
    });
    assert_eq!(first, second);
    println!("Both games come to {first}");
    Ok(())
}

fn camp() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    // No time passes in the first frame.
    app.update();
    app.world_mut().spawn((WelterId::from_key(1), Flammable::WOOD, Transform::from_xyz(0.0, 0.5, 0.0)));
    app
}
