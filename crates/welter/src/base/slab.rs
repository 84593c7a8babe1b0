//! Storage in which each item keeps its slot, cut into pages that snapshots share.
//!
//! A change copies one page at most, and a page that has been emptied is given back.

use super::{CachedDigest, CopyOnWrite, TrackedVec, clone_in_place};

const PAGE: usize = u32::BITS as usize;
/// A slab of no more pages than this keeps them all, so that items which come and go cause no allocation.
const KEPT_PAGES: usize = 64;

#[derive(Debug)]
struct Page<T> {
    items: Option<CopyOnWrite<[Option<T>; PAGE]>>,
    /// One bit for each slot that is in use.
    used: u32,
    digest: CachedDigest,
}

clone_in_place!(Page<T> { items, used, digest });

impl<T: Clone> Page<T> {
    fn items_mut(&mut self) -> &mut [Option<T>; PAGE] {
        self.digest = CachedDigest::default();
        self.items.get_or_insert_with(|| CopyOnWrite::new([const { None }; PAGE])).make_mut()
    }
}

#[derive(Debug)]
pub(crate) struct Slab<T> {
    pages: TrackedVec<Page<T>, true>,
    /// The pages that have a free slot. The last is filled first.
    open: Vec<u32>,
}

clone_in_place!(Slab<T> { pages, open });

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { pages: TrackedVec::default(), open: Vec::new() }
    }
}

impl<T: Clone> Slab<T> {
    #[inline]
    pub fn at(&self, slot: usize) -> &T {
        let items = self.pages[slot / PAGE].items.as_ref();
        items.and_then(|items| items[slot % PAGE].as_ref()).expect("the slot is in use")
    }

    #[inline]
    pub fn at_mut(&mut self, slot: usize) -> &mut T {
        self.pages[slot / PAGE].items_mut()[slot % PAGE].as_mut().expect("the slot is in use")
    }

    /// Adds an item, and gives its slot.
    pub fn insert(&mut self, item: T) -> usize {
        if self.open.is_empty() {
            self.open.reserve(self.pages.len() + 1);
            self.open.push(self.pages.len() as u32);
            self.pages.push(Page { items: None, used: 0, digest: CachedDigest::default() });
        }
        let number = self.open[self.open.len() - 1] as usize;
        let page = &mut self.pages[number];
        let place = page.used.trailing_ones() as usize;
        page.items_mut()[place] = Some(item);
        page.used |= 1 << place;
        if page.used == u32::MAX {
            self.open.pop();
        }
        number * PAGE + place
    }

    pub fn remove(&mut self, slot: usize) -> T {
        let (number, is_large) = ((slot / PAGE) as u32, self.is_large());
        let page = &mut self.pages[slot / PAGE];
        let item = page.items_mut()[slot % PAGE].take().expect("the slot is in use");
        let was_full = page.used == u32::MAX;
        page.used &= !(1 << (slot % PAGE));
        if was_full {
            // The page that is being filled stays last, so that new items lie together.
            self.open.insert(self.open.len().saturating_sub(1), number);
        } else if page.used == 0 && is_large && self.open.last() != Some(&number) {
            page.items = None;
        }
        item
    }

    /// Whether the slab has grown so far that it is worth replacing once it is empty.
    pub fn is_large(&self) -> bool {
        self.pages.len() > KEPT_PAGES
    }

    pub fn has_pages(&self) -> bool {
        !self.pages.is_empty()
    }

    pub fn for_each_mut(&mut self, mut visit: impl FnMut(&mut T)) {
        for page in self.pages.edit_all().iter_mut().filter(|page| page.used != 0) {
            page.items_mut().iter_mut().flatten().for_each(&mut visit);
        }
    }

    /// The sum of the items' digests. Only the pages that have changed since the last call are read, so `of` must be the same
    /// function in every call.
    pub fn digest(&self, of: impl Fn(&T) -> u64) -> u64 {
        let of_page = |page: &Page<T>| {
            page.digest.get_or_sum(page.items.iter().flat_map(|items| items.iter().flatten()).map(&of))
        };
        self.pages.iter().map(of_page).fold(0, u64::wrapping_add)
    }
}
