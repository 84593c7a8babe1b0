//! Adds blood to the pools of what is yet to land. A full pool is thinned in the regions that have most.

use glam::Vec3;

use super::rivulet::Rivulet;
use super::{BloodSettings, Droplet};
use crate::base::{Scratch, clone_in_place};
use crate::geometry::{Crowds, Member, kept_of};
use crate::math::random;

/// A droplet gives its blood to another only if the two left from within this many metres of each other.
const SAME_SPRAY: f32 = 1.0;

/// Blood that has been poured: its point, its radius and its age.
pub(super) type Pour = (Vec3, [f32; 2]);

#[derive(Debug)]
pub(super) struct Capacity {
    pub max_droplets: usize,
    /// How many droplets, rivulets and pours have been merged or dropped.
    pub refused: u64,
    pub crowds: Scratch<Crowds>,
}

clone_in_place!(Capacity { max_droplets, refused, crowds });

impl Capacity {
    pub fn new(max_droplets: usize) -> Self {
        Self { max_droplets, refused: 0, crowds: Scratch::default() }
    }

    /// In a crowd, spray becomes fewer and larger droplets. Drips go last, so that trails go on.
    pub fn add_droplet(&mut self, droplets: &mut Vec<Droplet>, droplet: Droplet, settings: &BloodSettings) {
        let worth = |_, it: &Droplet| random(it.seed) + f32::from(!it.is_spray);
        let enlarge_next = |droplets: &mut [Droplet], gone: usize, others: &[Member]| {
            let (own, place) = (droplets[gone], others.partition_point(|other| other.index < gone));
            let mut beside = others.iter().skip(place.saturating_sub(1)).take(2).rev();
            if let Some(heir) =
                beside.find(|other| droplets[other.index].start.distance(own.start) < SAME_SPRAY)
            {
                let [a, b] = [own, droplets[heir.index]].map(|it| settings.stain_radius(it.diameter));
                droplets[heir.index].diameter = settings.diameter((a * a + b * b).sqrt());
            }
        };
        self.add(droplets, droplet, self.max_droplets, (|it| it.position, worth), enlarge_next);
    }

    /// In a crowd, those that have run longest stop.
    pub fn add_rivulet(&mut self, rivulets: &mut Vec<Rivulet>, rivulet: Rivulet) {
        self.add(rivulets, rivulet, self.max_droplets / 4, (|it| it.position, |_, _| 0.0), |_, _, _| {});
    }

    /// In a crowd, the smallest are left out.
    pub fn add_pour(&mut self, pours: &mut Vec<Pour>, pour: Pour) {
        self.add(pours, pour, self.max_droplets, (|it| it.0, |_, &(_, [radius, _])| radius), |_, _, _| {});
    }

    fn add<T>(
        &mut self,
        list: &mut Vec<T>,
        item: T,
        capacity: usize,
        (place, worth): (impl Fn(&T) -> Vec3, impl Fn(usize, &T) -> f32),
        bequeath: impl FnMut(&mut [T], usize, &[Member]),
    ) {
        if list.len() == capacity {
            self.crowds.mark_least((list, kept_of(capacity)), (place, worth), bequeath);
            self.refused += self.crowds.remove_marked(list).max(1);
        }
        if capacity > 0 {
            list.push(item);
        }
    }
}
