//! Strongly connected components, by Kosaraju's two searches.

/// The edges of a directed graph, by where they start.
struct Edges {
    starts: Vec<usize>,
    ends: Vec<usize>,
}

impl Edges {
    fn new(count: usize, edges: impl Iterator<Item = [usize; 2]> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        edges.clone().for_each(|[from, _]| starts[from] += 1);
        (1..=count).for_each(|node| starts[node] += starts[node - 1]);
        let mut ends = vec![0; starts[count]];
        for [from, to] in edges {
            starts[from] -= 1;
            ends[starts[from]] = to;
        }
        Self { starts, ends }
    }

    /// Adds the unseen nodes that can be reached from one, each after all those that it led to.
    fn explore(&self, from: usize, seen: &mut [bool], finished: &mut Vec<usize>) {
        let mut stack = Vec::new();
        if !std::mem::replace(&mut seen[from], true) {
            stack.push((from, self.starts[from]));
        }
        while let Some((node, edge)) = stack.pop() {
            if edge == self.starts[node + 1] {
                finished.push(node);
                continue;
            }
            stack.push((node, edge + 1));
            let next = self.ends[edge];
            if !std::mem::replace(&mut seen[next], true) {
                stack.push((next, self.starts[next]));
            }
        }
    }
}

/// The set of most worth in which every node leads to every other. It is empty if there is no cycle.
pub(super) fn best_component(
    count: usize,
    edges: impl Iterator<Item = [usize; 2]> + Clone,
    worth: impl Fn(usize) -> f32,
) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; count], Vec::new());
    let forward = Edges::new(count, edges.clone());
    (0..count).for_each(|node| forward.explore(node, &mut seen, &mut order));
    seen.fill(false);
    let (backward, mut best) = (Edges::new(count, edges.map(|[a, b]| [b, a])), (-1.0, Vec::new()));
    for &node in order.iter().rev() {
        let mut component = Vec::new();
        backward.explore(node, &mut seen, &mut component);
        let total = component.iter().map(|&node| worth(node)).sum();
        if component.len() > 1 && total > best.0 {
            best = (total, component);
        }
    }
    best.1
}
