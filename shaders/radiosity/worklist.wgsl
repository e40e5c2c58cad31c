// The items that still need work, so that those that are done hold up no others. Their order varies,
// and has no effect on any result.

struct Worklist {
    count: atomic<u32>,
    items: array<u32>,
}

@group(1) @binding(4) var<storage, read_write> worklist: Worklist;

fn list(item: u32) {
    worklist.items[atomicAdd(&worklist.count, 1u)] = item;
}

fn listed(place: u32) -> u32 {
    return worklist.items[place];
}
