//! The frame time that an effect adds, beside what a peer's adds to the same view on the same device.

mod contest;
mod particles;
mod stage;
mod water;

use std::path::PathBuf;
use std::process::ExitCode;

use bevy::prelude::*;
use clap::Parser;
use welter_demo::bench::{Options, Suite, cpu_name};

use self::stage::Stage;

/// Times an ocean and a fountain of particles at 1920×1080. It fails if one falls behind its recorded ratio.
#[derive(Parser)]
#[command(name = "scripts/bench --peers", bin_name = "scripts/bench --peers")]
struct Args {
    #[command(flatten)]
    options: Options,
    /// Save each side's picture in this folder
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<PathBuf>,
}

fn main() -> ExitCode {
    let Args { options, pictures } = Args::parse();
    App::new().add_plugins(bevy::log::LogPlugin { level: bevy::log::Level::WARN, ..default() });
    let (adapter, is_software) = Stage::new().adapter();
    // A software driver takes seconds over a frame, so it is given few.
    let rounds = match (options.quick, is_software) {
        (true, _) => 1,
        (false, true) => 5,
        (false, false) => 500,
    };
    let machine =
        if is_software { format!("the software driver {adapter}, on {}", cpu_name()) } else { adapter };
    // A software driver's ratios vary by a third between runs, and say little of a GPU's.
    let suite = Suite { name: "drawing", machine, margin: 0.6, margin_elsewhere: 0.3 };
    let contests =
        [water::PERFORMANCE, water::HIGH, particles::LIT, particles::SPARKS].map(|it| (it.name, it));
    suite.run(&options, &contests, |contest| vec![contest.run(rounds, pictures.as_deref())])
}
