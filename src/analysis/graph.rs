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

    /// Without a list so far, and with room for `len` lists of so many values in all.
    pub fn with_capacity(len: usize, values: usize) -> Self {
        let mut starts = Vec::with_capacity(len + 1);
        starts.push(0);
        Self { starts, values: Vec::with_capacity(values), key: PhantomData }
    }

    /// Adds a value to the list that is open.
    #[inline]
    pub fn push(&mut self, value: V) {
        self.values.push(value);
    }

    /// Makes the open list that of the next key.
    #[inline]
    pub fn close_list(&mut self) {
        self.starts.push(self.values.len() as u32);
    }

    /// How many values all lists have together.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }
}

impl<K: Handle> Adjacency<K> {
    /// The graph with each edge turned round. Each list is in the order of the keys.
    pub fn reversed(&self) -> Self {
        let mut starts = vec![0; self.starts.len() + 1];
        self.values.iter().for_each(|to| starts[to.index() + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each start is one place late, and filling its list moves it on to the start of the next.
        let mut values = self.values.clone();
        for (from, list) in self.starts.windows(2).enumerate() {
            for to in &self.values[list[0] as usize..list[1] as usize] {
                let next = &mut starts[to.index() + 1];
                values[*next as usize] = K::new(from);
                *next += 1;
            }
        }
        starts.pop();
        Self { starts, values, key: PhantomData }
    }
}

impl<K: Handle, V> Index<K> for Adjacency<K, V> {
    type Output = [V];

    #[inline]
    fn index(&self, key: K) -> &[V] {
        &self.values[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
