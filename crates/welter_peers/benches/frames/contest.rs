//! Times one effect of ours beside a peer's, and checks that the two draw the same.

use std::path::Path;

use welter_demo::bench::{Row, Samples};

use crate::stage::{Picture, Stage};

pub struct Contest {
    pub name: &'static str,
    pub work: &'static str,
    pub peer: &'static str,
    pub goal_ratio: Option<f64>,
    /// Sets up the camera, lights and scenery that both sides have.
    pub view: fn(&mut Stage),
    pub ours: fn(&mut Stage),
    pub theirs: fn(&mut Stage),
    /// Asserts what else must be true of our side, after the timing.
    pub check: fn(&mut Stage),
}

impl Contest {
    /// Three apps take turns to draw: ours, the peer's, and one with neither plugin, whose median is subtracted.
    pub fn run(&self, rounds: usize, picture_folder: Option<&Path>) -> Row {
        let mut stages = [self.ours, self.theirs, |_| {}].map(|add_effect| {
            let mut stage = Stage::new();
            (self.view)(&mut stage);
            add_effect(&mut stage);
            stage.run_up();
            stage
        });
        let mut times = <[Samples; 3]>::default();
        for _ in 0..rounds {
            for (stage, times) in stages.iter_mut().zip(&mut times) {
                // Some work is done in every other frame, so a sample is the mean of two.
                times.time(|| (stage.frame(), stage.frame()));
            }
        }
        let bare = times[2].median();
        let [ours, theirs] = [0, 1].map(|side| times[side].map(|time| 0.5 * (time - bare)));
        assert!(
            ours.median().min(theirs.median()) > 0.0,
            "the machine is too noisy to tell what an effect adds"
        );

        self.compare_pictures(stages.each_mut().map(Stage::picture), picture_folder);
        (self.check)(&mut stages[0]);
        let row = Row::new(self.name, (self.work, &ours), (self.peer, &theirs));
        self.goal_ratio.into_iter().fold(row, Row::with_goal_ratio)
    }

    fn compare_pictures(&self, [ours, theirs, bare]: [Picture; 3], folder: Option<&Path>) {
        if let Some(folder) = folder {
            ours.save(&folder.join(format!("{}-ours.png", self.name)));
            theirs.save(&folder.join(format!("{}-peer.png", self.name)));
        }
        let (we_cover, they_cover) = (ours.share_unlike(&bare), theirs.share_unlike(&bare));
        assert!(
            we_cover > 0.05 && (we_cover / they_cover - 1.0).abs() < 0.1,
            "in {} ours covers {we_cover:.3} of the picture, and the peer's {they_cover:.3}",
            self.name
        );
    }
}
