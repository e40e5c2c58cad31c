//! Small symmetric positive definite systems. A matrix is its lower triangle, a row at a time.

/// Where a row starts, which is also the length of a matrix with so many rows.
pub fn start(row: usize) -> usize {
    row * (row + 1) / 2
}

/// Leaves the solution in `right`, and the factor in `lower`.
pub fn solve(lower: &mut [f64], right: &mut [f64]) {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for row in 0..right.len() {
        let (done, own) = lower.split_at_mut(start(row));
        for column in 0..row {
            let other = &done[start(column)..];
            own[column] = (own[column] - dot(&own[..column], other)) / other[column];
        }
        own[row] = (own[row] - dot(&own[..row], own)).max(1e-18).sqrt();
        right[row] = (right[row] - dot(&own[..row], right)) / own[row];
    }
    for row in (0..right.len()).rev() {
        let own = &lower[start(row)..];
        right[row] /= own[row];
        (0..row).for_each(|column| right[column] -= own[column] * right[row]);
    }
}
