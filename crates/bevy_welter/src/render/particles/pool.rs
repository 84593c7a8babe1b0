//! The CPU's side of the pool: which slots of the ring buffer are in use, and until when.

use std::collections::VecDeque;

use bevy::camera::visibility::RenderLayers;
use bevy::math::DVec3;
use bevy::prelude::*;

use super::burst::Burst;
use super::enclosures::{Enclosures, RAYS_PER_FRAME};
use super::layout::{GpuBurst, JobHeader};
use crate::render::kernel::{Fogs, Prober, wind_share};

/// A longer frame counts as this many seconds.
const MAX_STEP: f32 = 1.0 / 15.0;
/// The most batches that are tracked apart. Later frames' particles are merged into the last one.
const MAX_BATCHES: usize = 1024;

/// The particles that were born in one frame.
#[derive(Clone, Copy)]
struct Batch {
    count: u32,
    /// When the last of them dies.
    death: f64,
    /// The corners of a box that they stay in, in coordinates that a shift of the origin does not change.
    bounds: [DVec3; 2],
}

impl Batch {
    const EMPTY: Self = Self { count: 0, death: 0.0, bounds: [DVec3::MAX, DVec3::MIN] };

    fn merge(self, other: Self) -> Self {
        let bounds = [self.bounds[0].min(other.bounds[0]), self.bounds[1].max(other.bounds[1])];
        Self { count: self.count + other.count, death: self.death.max(other.death), bounds }
    }
}

/// Takes bursts of particles. The tier sets how many can live at once; when the pool is full, new particles
/// replace the oldest. While none can be in view they cost no GPU time, and new bursts are dropped.
#[derive(Resource)]
#[doc(alias("particle system", "VFX", "sparks"))]
pub struct Particles {
    /// Cameras that share one of these layers draw the particles.
    pub layers: RenderLayers,
    /// Effects that draw billboards of their own add their count here in each frame. Those have no slots, but count
    /// against the tier's limit.
    pub(in crate::render) unpooled: u32,
    pending: Vec<Burst>,
    /// The live particles, oldest first.
    batches: VecDeque<Batch>,
    /// How many slots there are, which is 0 until the first burst.
    pub(super) capacity: u32,
    /// How many slots the tier allows.
    allowed: u32,
    /// How many of the oldest particles are from before a drop of tier. Nothing replaces them.
    finishing: u32,
    /// The slot that became the first when the capacity last changed.
    pub(super) moved_from: u32,
    /// Whether the particles are updated in this frame, and whether they were in the last.
    pub(super) is_running: bool,
    was_running: bool,
    pub(super) is_in_view: bool,
    /// Whether some entity keeps the particles running in this frame even if every camera is off.
    pub(super) has_focus: bool,
    /// What the GPU is to do in this frame.
    pub(super) job: JobHeader,
    pub(super) bursts: Vec<GpuBurst>,
    pub(super) enclosures: Enclosures,
    seconds: f64,
    /// When the last particle that is not a glowing dot dies.
    lit_until: f64,
    origin: DVec3,
    replaced: u64,
    refused: u64,
}

impl std::fmt::Debug for Particles {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Particles")
            .field("layers", &self.layers)
            .field("in_use", &self.in_use())
            .finish_non_exhaustive()
    }
}

impl Particles {
    /// The most bursts in a frame. Later ones are refused and counted.
    pub const MAX_BURSTS: usize = 256;

    /// Starts some particles in this frame.
    pub fn emit(&mut self, burst: Burst) {
        if !burst.is_valid() {
            warn_once!("Welter skips a burst of particles whose numbers make no sense: {burst:?}");
            self.refused += 1;
        } else if self.pending.len() == Self::MAX_BURSTS {
            self.refused += 1;
        } else if burst.count > 0 {
            self.pending.push(burst);
        }
    }

    /// How many slots are updated and drawn. At 0 the pool costs no GPU time.
    pub fn in_use(&self) -> u32 {
        self.job.live
    }

    /// How many particles have lost their slots because the pool was full.
    pub fn replaced(&self) -> u64 {
        self.replaced
    }

    /// How many bursts have been turned away.
    pub fn refused(&self) -> u64 {
        self.refused
    }

    pub(super) fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Decides which cameras may show each new burst, and drops those that none may.
    pub(super) fn hide_pending(&mut self, fogs: &Fogs) {
        self.pending.retain_mut(|burst| {
            let Burst { position, radius, is_always_shown, .. } = *burst;
            let by_place =
                || fogs.hide_unless(|fog| is_always_shown || fog.perceives_ball(position, radius.abs()));
            !burst.hidden.get_or_insert_with(by_place).is_all()
        });
    }

    pub(super) fn has_only_sparks(&self) -> bool {
        self.seconds > self.lit_until
    }

    pub(super) fn is_winding_down(&self) -> bool {
        self.finishing > 0
    }

    fn free_oldest(&mut self, count: u32) {
        self.batches[0].count -= count;
        self.batches.pop_front_if(|batch| batch.count == 0);
        (self.job.first, self.job.live) = ((self.job.first + count) % self.capacity, self.job.live - count);
        self.finishing = self.finishing.saturating_sub(count);
    }

    /// Applies the tier's limit. The pool grows at once, and shrinks when the live particles fit.
    pub(super) fn allow(&mut self, allowed: u32) {
        if std::mem::replace(&mut self.allowed, allowed) > allowed {
            self.finishing = self.job.live;
        }
        if allowed != self.capacity
            && self.job.live <= allowed
            && (self.capacity > 0 || !self.pending.is_empty())
        {
            (self.capacity, self.moved_from) = (allowed, std::mem::take(&mut self.job.first));
        }
    }

    /// The pool runs while it is in view, or while it has a focus and every camera is off. Otherwise new
    /// bursts are dropped.
    pub(super) fn decide_running(&mut self, is_in_view: bool, are_cameras_off: bool) {
        let has_focus = std::mem::take(&mut self.has_focus);
        let is_running = is_in_view || (has_focus && are_cameras_off);
        self.is_in_view = is_in_view;
        self.was_running = std::mem::replace(&mut self.is_running, is_running);
        if !is_running {
            self.pending.clear();
        }
    }

    /// Makes this frame's job. `unpooled` is how much of the allowance flames, smoke and blood take in this frame.
    pub(super) fn advance(&mut self, seconds: f32, unpooled: u32, state: &welter::Environment) {
        self.advance_clock(seconds, state.origin());
        while let Some(&Batch { count, .. }) = self.batches.front().filter(|batch| batch.death < self.seconds)
        {
            self.free_oldest(count);
        }
        let room = self.room(unpooled);
        let born = self.take_pending(room, state);
        self.replace_oldest(born.count, room);
        self.add_batch(born);
    }

    /// If the last frame's job did not run, its time and its shift of the origin are carried into this one.
    fn advance_clock(&mut self, seconds: f32, origin: DVec3) {
        let (job, shift) = (&mut self.job, (origin - std::mem::replace(&mut self.origin, origin)).as_vec3());
        self.enclosures.shift(shift);
        let is_owed = !self.was_running && job.live > 0;
        (job.shift, job.skipped) =
            if is_owed { (job.shift + shift, job.skipped + job.seconds) } else { (shift, 0.0) };
        job.seconds = seconds.min(MAX_STEP);
        job.last_step = if seconds > 0.0 { job.seconds } else { job.last_step };
        self.seconds += f64::from(job.seconds);
    }

    /// The most particles that can be born in this frame. While a higher tier's are finishing, only free slots count.
    fn room(&self, unpooled: u32) -> u32 {
        let room = self.allowed.saturating_sub(unpooled);
        if self.finishing == 0 {
            return room;
        }
        room.saturating_sub(self.job.live - self.finishing).min(self.capacity - self.job.live)
    }

    /// Turns the pending bursts into the job's, cut down to `room` particles in all.
    fn take_pending(&mut self, room: u32, state: &welter::Environment) -> Batch {
        let (mut born, mut prober) = (Batch::EMPTY, Prober::new(state.solids(), RAYS_PER_FRAME));
        self.bursts.clear();
        for mut burst in self.pending.drain(..) {
            burst.wind *= if burst.wind == 0.0 { 0.0 } else { wind_share(state.winds(), burst.position) };
            let (count, (center, radius)) =
                (burst.count.min(room - born.count), burst.bounding_sphere(state.winds()));
            self.replaced += u64::from(burst.count - count);
            let bounds = [-radius, radius].map(|side| self.origin + (center + side).as_dvec3());
            let death = self.seconds + f64::from(burst.seconds);
            born = born.merge(Batch { count, death, bounds });
            if !burst.is_sparks() {
                self.lit_until = self.lit_until.max(death);
            }
            let find = || self.enclosures.around((center, radius), [self.seconds, death], &mut prober);
            let walls = burst.meets_walls.then(find).flatten();
            self.bursts.push(GpuBurst::new(&burst, born.count, walls));
        }
        self.job.burst_count = self.bursts.len() as u32;
        born
    }

    /// Frees the oldest slots until the new particles fit.
    fn replace_oldest(&mut self, born: u32, room: u32) {
        while self.finishing == 0 && self.job.live + born > room {
            let count = self.batches[0].count.min(self.job.live + born - room);
            self.replaced += u64::from(count);
            self.free_oldest(count);
        }
    }

    fn add_batch(&mut self, born: Batch) {
        let is_full = self.batches.len() == MAX_BATCHES;
        match self.batches.back_mut() {
            _ if born.count == 0 => {}
            Some(last) if is_full => *last = last.merge(born),
            _ => self.batches.push_back(born),
        }
        self.job.born = born.count;
        self.job.live += born.count;
        self.job.seed = self.job.seed.wrapping_add(born.count);
    }

    /// Boxes around all the particles that live or are about to.
    pub(super) fn bounds(&self, state: &welter::Environment) -> impl Iterator<Item = [Vec3; 2]> {
        let living =
            self.batches.iter().map(|batch| batch.bounds.map(|corner| (corner - state.origin()).as_vec3()));
        let spheres = self.pending.iter().map(|burst| burst.bounding_sphere(state.winds()));
        spheres.map(|(center, radius)| [center - radius, center + radius]).chain(living)
    }
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            layers: default(),
            unpooled: 0,
            pending: Vec::with_capacity(Self::MAX_BURSTS),
            batches: VecDeque::with_capacity(MAX_BATCHES),
            capacity: 0,
            allowed: 0,
            finishing: 0,
            moved_from: 0,
            is_running: false,
            was_running: false,
            is_in_view: false,
            has_focus: false,
            job: default(),
            bursts: Vec::with_capacity(Self::MAX_BURSTS),
            enclosures: default(),
            seconds: 0.0,
            lit_until: -1.0,
            origin: DVec3::ZERO,
            replaced: 0,
            refused: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_list_grows_however_many_frames_and_particles_come() {
        let (mut particles, state) = (Particles::default(), welter::Environment::default());
        let room = |particles: &Particles| {
            (particles.pending.capacity(), particles.batches.capacity(), particles.bursts.capacity())
        };
        let before = room(&particles);
        for frame in 0..3 * MAX_BATCHES {
            let (bursts, count) =
                if frame < 2 * MAX_BATCHES { (1, 1) } else { (2 * Particles::MAX_BURSTS, 100) };
            (0..bursts)
                .for_each(|_| particles.emit(Burst { seconds: 1000.0, ..Burst::new(Vec3::ZERO, count) }));
            particles.allow(16_384);
            particles.decide_running(true, false);
            particles.advance(0.01, 0, &state);
            assert_eq!(particles.batches.iter().map(|batch| batch.count).sum::<u32>(), particles.in_use());
        }
        assert_eq!((room(&particles), particles.in_use()), (before, 16_384));
    }
}
