//! Many short lists in one array.

use std::ops::Index;

#[derive(Clone, Debug, Default)]
pub struct Lists<T> {
    /// Where each list starts, and then where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// `count` lists, from pairs of a list's number and an item. Items keep their order.
    pub fn gather(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(list, _)| starts[list as usize + 2] += 1);
        (2..starts.len()).for_each(|list| starts[list] += starts[list - 1]);
        let mut items = vec![T::default(); starts[count + 1] as usize];
        pairs.for_each(|(list, item)| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// The same with each list in order, and no item twice in one.
    pub(crate) fn deduplicated(mut self) -> Self
    where
        T: Ord,
    {
        let mut items = Vec::with_capacity(self.items.len() / 2);
        for list in 1..self.starts.len() {
            let span = self.starts[list - 1] as usize..self.starts[list] as usize;
            self.starts[list - 1] = items.len() as u32;
            self.items[span.clone()].sort_unstable();
            items.extend(self.items[span].chunk_by(T::eq).map(|same| same[0]));
        }
        self.starts.last_mut().into_iter().for_each(|end| *end = items.len() as u32);
        Self { starts: self.starts, items }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}
