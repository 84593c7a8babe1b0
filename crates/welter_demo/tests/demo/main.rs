//! The demo as a user runs it, and real frames on whatever GPU or software driver there is.

#![expect(clippy::disallowed_methods, reason = "expected values are not game state")]

mod alone;
mod blood;
mod budget;
mod checks;
mod coast;
mod command_line;
mod compositing;
#[path = "../../../welter/tests/counting/mod.rs"]
mod counting;
mod couplings;
mod determinism;
mod drawn;
mod dungeon;
mod faults;
mod fire;
mod float;
mod fog;
mod galleon;
mod gauges;
mod harbour;
mod house;
mod layout;
mod levels;
#[path = "../../../bevy_welter/tests/bevy_welter/log.rs"]
#[expect(dead_code, reason = "the other crate's tests use the rest")]
mod log;
mod manor;
mod manual;
mod meter;
mod old_saves;
mod particles;
mod placed;
mod ripples;
mod rollback;
mod rough;
mod saves;
mod secrets;
mod ships;
mod skirmish;
mod smoke;
mod soak;
mod stage;
mod stress;
mod surface;
mod wgsl;
mod wildfire;
#[path = "../../../bevy_welter/src/metering/wrap.rs"]
mod wrap;

use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;

/// A new, empty folder that goes when it is dropped.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("welter-test-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let path = std::env::temp_dir().join(name);
        std::fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    /// Runs the demo here, with no display.
    fn run<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Output {
        let mut demo = Command::new(env!("CARGO_BIN_EXE_welter-demo"));
        demo.args(args).current_dir(&self.0).env_remove("DISPLAY").output().unwrap()
    }

    fn report<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Value {
        let output = self.run(args.into_iter().chain(["--report", "report.json"]));
        let log = String::from_utf8_lossy(&output.stderr);
        // Speed is for the benchmarks to judge.
        let is_warning = |line: &str| line.contains("WARN") && !line.contains("`cpu_milliseconds`");
        assert!(output.status.success() && !log.contains("ERROR") && !log.lines().any(is_warning), "{log}");
        self.saved_report()
    }

    fn saved_report(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.0.join("report.json")).unwrap()).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn numbers<const N: usize>(value: &Value) -> [f32; N] {
    std::array::from_fn(|index| number(&value[index]))
}
