//! Lists of neighbours, packed into one vector.

use std::marker::PhantomData;
use std::ops::Index;

use crate::base::Handle;

/// A list of values for each key.
#[derive(Clone, Debug)]
pub struct Adjacency<K, V = K> {
    /// Where each list starts in `values`, and where the last one ends.
    starts: Vec<u32>,
    values: Vec<V>,
    key: PhantomData<fn(K)>,
}

impl<K: Handle, V: Copy> Adjacency<K, V> {
    /// Groups `pairs` by their keys, which are below `len`. Each list keeps the order of `pairs`.
    pub fn new(len: usize, pairs: impl DoubleEndedIterator<Item = (K, V)> + Clone) -> Self {
        let mut starts = vec![0; len + 1];
        pairs.clone().for_each(|(key, _)| starts[key.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut values = pairs.clone().next().map_or_else(Vec::new, |(_, filler)| vec![filler; total as usize]);
        for (key, value) in pairs.rev() {
            starts[key.index()] -= 1;
            values[starts[key.index()] as usize] = value;
        }
        Self { starts, values, key: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }
}

impl<K: Handle, V> Index<K> for Adjacency<K, V> {
    type Output = [V];

    #[inline]
    fn index(&self, key: K) -> &[V] {
        &self.values[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
