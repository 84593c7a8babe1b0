//! Collects what Welter logs, from every thread.

use std::fmt::Debug;
use std::sync::{Mutex, Once};
use std::thread::{self, ThreadId};

use bevy::log::tracing::{Event, Subscriber, field::Field, subscriber};
use bevy::log::tracing_subscriber::{Layer, Registry, layer::Context, prelude::*};

static LINES: Mutex<Vec<(ThreadId, String)>> = Mutex::new(Vec::new());

struct Collector;

impl<S: Subscriber> Layer<S> for Collector {
    fn on_event(&self, event: &Event, _: Context<S>) {
        if event.metadata().target().starts_with("bevy_welter") {
            event.record(&mut |_: &Field, value: &dyn Debug| {
                LINES.lock().unwrap().push((thread::current().id(), format!("{value:?}")));
            });
        }
    }
}

pub fn start() {
    static START: Once = Once::new();
    START.call_once(|| subscriber::set_global_default(Registry::default().with(Collector)).unwrap());
}

/// Frees the lines. Only a test that has the process to itself may.
pub fn forget() {
    *LINES.lock().unwrap() = Vec::new();
}

/// The lines that hold `text`, with the thread that logged each.
pub fn lines_with(text: &str) -> Vec<(ThreadId, String)> {
    LINES.lock().unwrap().iter().filter(|(_, line)| line.contains(text)).cloned().collect()
}

/// Checks that there is one line about the entities of this name for each of the `problems`, and no other.
#[track_caller]
pub fn assert_names_once<const N: usize>(name: &str, problems: [&str; N]) {
    let lines = lines_with(name);
    let is_logged = |problem: &&str| lines.iter().any(|line| line.1.contains(problem));
    assert!(lines.len() == N && problems.iter().all(is_logged), "{lines:?}");
}
