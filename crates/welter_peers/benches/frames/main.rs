//! The frame time that an effect adds, beside what a peer's adds to the same view on the same device.

mod particles;
#[path = "../../../welter_demo/benches/bench/rows.rs"]
mod rows;
mod stage;
mod water;

use std::path::PathBuf;
use std::process::ExitCode;

use bevy::prelude::*;
use clap::Parser;

use self::rows::{Row, Times};
use self::stage::Stage;

/// Times an ocean and a fountain of particles at 1920×1080. It fails if one misses its goal.
#[derive(Parser)]
#[command(name = "scripts/bench --peers", bin_name = "scripts/bench --peers")]
struct Args {
    /// The benchmarks to run [default: all]
    #[arg(value_parser = ["water_frame", "water_frame_high", "particle_frame"])]
    names: Vec<String>,
    /// Write the results here too
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Save each side's picture in this folder
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let args = Args::parse();
    App::new().add_plugins(bevy::log::LogPlugin { level: bevy::log::Level::WARN, ..default() });
    let (aqua, hanabi) = ("bevy-aqua 0.1", "bevy_hanabi 0.19");
    let contests: [(_, [fn(&mut Stage); 3]); 3] = [
        (("water_frame", aqua, 1.5), [water::view, water::ours, water::theirs]),
        (("water_frame_high", aqua, 0.0), [water::view, water::our_best, water::theirs]),
        (("particle_frame", hanabi, 1.2), [particles::view, particles::ours, particles::theirs]),
    ];
    let chosen = contests
        .into_iter()
        .filter(|(row, _)| args.names.is_empty() || args.names.iter().any(|name| name == row.0));
    let rows: Vec<_> = chosen.map(|(row, [view, sides @ ..])| compare(&args, row, view, sides)).collect();
    rows::report(&rows, args.json)
}

/// Three apps take turns to draw: ours, the peer's, and one with neither plugin.
fn compare(
    args: &Args,
    (name, peer, goal): (&'static str, &str, f64),
    view: fn(&mut Stage),
    sides: [fn(&mut Stage); 2],
) -> Row {
    let mut stages = [sides[0], sides[1], |_| {}].map(|side| {
        let mut stage = Stage::new();
        view(&mut stage);
        side(&mut stage);
        stage.run_up();
        stage
    });
    let (adapter, is_software) = stages[0].adapter();
    let ([rounds, pairs], mut times) =
        (if is_software { [3, 1] } else { [30, 10] }, [(); 3].map(|()| Times::default()));
    for _ in 0..rounds {
        for (stage, times) in stages.iter_mut().zip(&mut times) {
            // Some work is done in every other frame.
            (0..pairs).for_each(|_| times.add(|| (0..2).for_each(|_| stage.frame())));
        }
    }
    let [ours, theirs, bare] = times.map(|times| 0.5 * times.median());
    assert!(ours > bare && theirs > bare, "the machine is too noisy to tell what an effect adds");

    let pictures = stages.each_mut().map(|stage| stage.picture().try_into_dynamic().unwrap().to_rgb8());
    for (picture, side) in pictures.iter().zip(["ours", "peer"]) {
        args.pictures
            .iter()
            .for_each(|folder| picture.save(folder.join(format!("{name}-{side}.png"))).unwrap());
    }
    let [we_cover, they_cover] = [0, 1].map(|side| {
        let pairs = pictures[side].pixels().zip(pictures[2].pixels());
        pairs.filter(|(a, b)| (0..3).any(|n| a[n].abs_diff(b[n]) > 8)).count() as f64
            / pictures[2].pixels().len() as f64
    });
    println!(
        "{name}: a bare frame takes {:.2} ms; ours covers {we_cover:.3} of it, and the peer's {they_cover:.3}",
        bare / 1.0e6
    );
    assert!(we_cover > 0.05 && (we_cover / they_cover - 1.0).abs() < 0.1, "the two draw different things");
    let peer = format!("{peer} on {adapter}{}", if is_software { ", a software driver" } else { "" }).leak();
    Row { name, ours_ns: ours - bare, peer, peer_ns: theirs - bare, goal: (goal, None) }
}
