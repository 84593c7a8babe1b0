//! Finds the points near a place, among points that all move in every tick.
//!
//! The index is a sorted list that is rebuilt whole. It ignores height.

use glam::Vec3;

use crate::base::clear_and_reserve;

/// Points are sorted into strips of this width along Z, in metres, and by X inside each.
const STRIP_WIDTH: f32 = 24.0;
/// What reaches farther than this many metres is kept apart, so that it does not widen the search among all the rest.
const USUAL_REACH: f32 = 64.0;

/// Packs a strip and an X into one number that sorts by both. Flipping the bits makes negative numbers sort
/// first.
fn key(strip: i32, x: f32) -> u64 {
    let bits = (x + 0.0).to_bits();
    u64::from(strip.cast_unsigned() ^ 1 << 31) << 32 | u64::from(if x < 0.0 { !bits } else { bits | 1 << 31 })
}

fn strip_of(z: f32) -> i32 {
    libm::floorf(z / STRIP_WIDTH) as i32
}

#[derive(Debug)]
pub(crate) struct StripIndex<T> {
    /// The items as they were added, and in the order of their keys.
    added: Vec<T>,
    sorted: Vec<T>,
    /// Each item's key and its index in `added`.
    order: Vec<(u64, usize)>,
    /// Each strip that has an item, and where it starts in `order`.
    strips: Vec<(i32, usize)>,
}

impl<T> Default for StripIndex<T> {
    fn default() -> Self {
        Self { added: Vec::new(), sorted: Vec::new(), order: Vec::new(), strips: Vec::new() }
    }
}

impl<T: Copy> StripIndex<T> {
    /// Empties the index, and keeps room for this many items.
    pub fn clear(&mut self, room: usize) {
        clear_and_reserve(&mut self.added, room);
        clear_and_reserve(&mut self.sorted, room);
        clear_and_reserve(&mut self.order, room);
        clear_and_reserve(&mut self.strips, room);
    }

    /// Adds an item, which is found after the next [`sort`](Self::sort).
    #[inline]
    pub fn add(&mut self, point: Vec3, item: T) {
        self.order.push((key(strip_of(point.z), point.x), self.added.len()));
        self.added.push(item);
    }

    pub fn sort(&mut self) {
        self.order.sort_unstable_by_key(|entry| entry.0);
        self.sorted.extend(self.order.iter().map(|entry| self.added[entry.1]));
        for (place, &(key, _)) in self.order.iter().enumerate() {
            let strip = ((key >> 32) as u32 ^ 1 << 31).cast_signed();
            if self.strips.last().is_none_or(|last| last.0 != strip) {
                self.strips.push((strip, place));
            }
        }
    }

    /// The items, strip by strip.
    pub fn items(&self) -> &[T] {
        &self.sorted
    }

    /// Offers every item within `range` of a point, and some others, in no stated order.
    #[inline]
    pub fn around<'a>(&'a self, point: Vec3, range: f32, mut visit: impl FnMut(&'a T)) {
        if self.strips.is_empty() {
            return;
        }
        let range = range + 1.0e-3 + 1.0e-6 * (range + point.abs().max_element());
        let (first, last) = (strip_of(point.z - range), strip_of(point.z + range));
        let strips = &self.strips[self.strips.partition_point(|strip| strip.0 < first)..];
        for (n, &(strip, start)) in strips.iter().enumerate().take_while(|(_, strip)| strip.0 <= last) {
            let row = &self.order[start..strips.get(n + 1).map_or(self.order.len(), |next| next.1)];
            let (low, high) = (key(strip, point.x - range), key(strip, point.x + range));
            let skipped = row.partition_point(|entry| entry.0 < low);
            let inside = row[skipped..].iter().zip(&self.sorted[start + skipped..]);
            inside.take_while(|(entry, _)| entry.0 <= high).for_each(|(_, item)| visit(item));
        }
    }
}

/// An index of points that each have a reach of their own, such as eyes or radars.
#[derive(Debug)]
pub(crate) struct ReachIndex<T> {
    /// Those of the usual reach and the others, each with the greatest reach among them.
    classes: [(StripIndex<T>, f32); 2],
}

impl<T> Default for ReachIndex<T> {
    fn default() -> Self {
        Self { classes: Default::default() }
    }
}

impl<T: Copy> ReachIndex<T> {
    /// Replaces the items. Each comes after its place and its reach.
    pub fn refill(&mut self, room: usize, items: impl Iterator<Item = (Vec3, f32, T)>) {
        self.clear(room);
        items.for_each(|(point, reach, item)| self.add(point, reach, item));
        self.sort();
    }

    /// Empties the index, and keeps room for this many items.
    pub fn clear(&mut self, room: usize) {
        for (index, most) in &mut self.classes {
            index.clear(room);
            *most = 0.0;
        }
    }

    /// Adds an item, which is found after the next [`sort`](Self::sort).
    #[inline]
    pub fn add(&mut self, point: Vec3, reach: f32, item: T) {
        let (index, most) = &mut self.classes[usize::from(reach > USUAL_REACH)];
        index.add(point, item);
        *most = most.max(reach);
    }

    pub fn sort(&mut self) {
        self.classes.iter_mut().for_each(|(index, _)| index.sort());
    }

    /// Offers every item whose reach, times `factor`, comes within `margin` of a point, and some others, in no stated order.
    #[inline]
    pub fn reaching<'a>(&'a self, point: Vec3, [factor, margin]: [f32; 2], mut visit: impl FnMut(&'a T)) {
        self.classes.iter().for_each(|(index, most)| index.around(point, most * factor + margin, &mut visit));
    }
}
