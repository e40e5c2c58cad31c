// Which item an invocation has, as crates/gpu/src/kernel.rs dispatches them.

const WORKGROUPS_ACROSS = 1024u;

fn item_of(invocation: vec3u) -> u32 {
    return invocation.y * (64u * WORKGROUPS_ACROSS) + invocation.x;
}
