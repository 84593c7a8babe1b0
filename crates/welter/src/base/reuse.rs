//! Copies that reuse the memory of what they overwrite, so that a snapshot and a rewind allocate nothing.

/// Implements `Clone` with a `clone_from` that copies field by field, and so reuses each field's memory. The
/// derived `clone_from` does not, and nor does a tuple's, so fields that are lists of pairs are named after
/// `pairs`.
macro_rules! clone_in_place {
    ($name:ident $(<$($item:ident $(: $bound:path)?),*>)? { $($field:ident),* $(; pairs $($list:ident),*)? }) => {
        impl$(<$($item: Clone $(+ $bound)?),*>)? Clone for $name$(<$($item),*>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)* $($($list: self.$list.clone(),)*)? }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
                $($(crate::base::clone_pairs(&mut self.$list, &source.$list);)*)?
            }
        }
    };
}

pub(crate) use clone_in_place;

/// Makes `target` equal to `source`, reusing the memory of the values that it has.
pub(crate) fn clone_pairs<K: Copy, V: Clone>(target: &mut Vec<(K, V)>, source: &[(K, V)]) {
    target.truncate(source.len());
    for (own, other) in target.iter_mut().zip(source) {
        own.0 = other.0;
        own.1.clone_from(&other.1);
    }
    target.extend_from_slice(&source[target.len()..]);
}
