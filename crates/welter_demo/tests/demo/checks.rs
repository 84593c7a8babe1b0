//! Many checks in one app, since each app compiles its shaders anew. All that fail are reported together.

use std::fmt::Debug;

use bevy::prelude::*;
use welter_demo::offscreen;

use crate::stage::{Stage, colors};

#[derive(Deref, DerefMut)]
pub struct Checks {
    #[deref]
    stage: Stage,
    failed: Vec<String>,
}

impl Checks {
    pub fn on(stage: Stage) -> Self {
        Self { stage, failed: Vec::new() }
    }

    pub fn check<T: Debug>(&mut self, name: &str, found: T, is_right: impl FnOnce(&T) -> bool) {
        println!("{name}: {found:?}");
        if !is_right(&found) {
            self.failed.push(format!("{name}: {found:?}"));
        }
    }

    /// Checks that each of these uses of GPU memory holds some.
    pub fn check_drawn(&mut self, uses: &str) {
        let held: Vec<_> = self.used().gpu_memory.lines().map(|line| line.0).collect();
        self.check("what is drawn", held, |held| uses.split(' ').all(|name| held.contains(&name)));
    }

    /// To look at the pictures, name a folder in `WELTER_TEST_PICTURES`.
    pub fn picture(&mut self, name: &str) -> Vec<Vec3> {
        let picture = offscreen::capture(&mut self.app).unwrap();
        if let Some(folder) = std::env::var_os("WELTER_TEST_PICTURES") {
            offscreen::save(picture.clone(), &std::path::Path::new(&folder).join(format!("{name}.png")))
                .unwrap();
        }
        colors(&picture)
    }
}

impl Drop for Checks {
    fn drop(&mut self) {
        assert!(self.failed.is_empty() || std::thread::panicking(), "{:#?}", self.failed);
    }
}
