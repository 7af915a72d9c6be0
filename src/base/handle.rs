//! Dense typed indices, and the vector that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A dense index with a type of its own.
pub trait Handle: Copy + Eq {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a [`Handle`]. It takes four bytes, and so does an `Option` of it.
macro_rules! handle {
    ($(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(std::num::NonZeroU32);

        impl $crate::base::Handle for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}#{}", stringify!($name), $crate::base::Handle::index(*self))
            }
        }
    };
}
pub(crate) use handle;

handle! {
    /// A SPIR-V id. It is a handle within one module, and gets its number or name only when the module is written.
    pub Id
}

/// A vector indexed by handles.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<K, V>(Vec<V>, PhantomData<fn(K)>);

impl<K: Handle, V> Table<K, V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Vec::with_capacity(capacity).into()
    }

    pub fn filled(len: usize, value: V) -> Self
    where
        V: Clone,
    {
        vec![value; len].into()
    }

    #[inline]
    pub fn push(&mut self, value: V) -> K {
        let key = K::new(self.0.len());
        self.0.push(value);
        key
    }

    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional);
    }

    pub fn resize(&mut self, len: usize, value: V)
    where
        V: Clone,
    {
        self.0.resize(len, value);
    }

    /// The values that stay move up, and so get other keys.
    pub fn retain_keys(&mut self, mut keep: impl FnMut(K) -> bool) {
        let mut keys = self.keys();
        self.0.retain(|_| keys.next().is_some_and(&mut keep));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, key: K) -> Option<&V> {
        self.0.get(key.index())
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone + use<K, V> {
        (0..self.0.len()).map(K::new)
    }

    pub fn values(&self) -> std::slice::Iter<'_, V> {
        self.0.iter()
    }

    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, V> {
        self.0.iter_mut()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> {
        self.keys().zip(&self.0)
    }

    pub fn into_vec(self) -> Vec<V> {
        self.0
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<K, V> From<Vec<V>> for Table<K, V> {
    fn from(values: Vec<V>) -> Self {
        Self(values, PhantomData)
    }
}

impl<K, V> FromIterator<V> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<K: Handle, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.0[key.index()]
    }
}

impl<K: Handle, V> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.0[key.index()]
    }
}
