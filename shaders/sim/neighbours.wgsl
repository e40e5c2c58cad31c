// Searching the neighbour grid. The importer binds `grid`, `starts` and `sorted`.

const ROWS = 9u;

// Places in `sorted`: those from `first` up to `end`, each taken through `wrapped`.
struct Row {
    first: u32,
    end: u32,
}

fn listed_count() -> u32 {
    return starts[grid.mask + 1u];
}

// One of the nine rows of three cells round a key. Between them they hold every point within a
// cell's width, once, and some others.
fn row_near(key: u32, row: u32, listed: u32) -> Row {
    let first = (key - 1u + (row % 3u - 1u) * grid.steps.x + (row / 3u - 1u) * grid.steps.y) & grid.mask;
    let end = (first + 3u) & grid.mask;
    return Row(starts[first], starts[end] + select(0u, listed, end < first));
}

fn wrapped(place: u32, listed: u32) -> u32 {
    return min(place, place - listed);
}
