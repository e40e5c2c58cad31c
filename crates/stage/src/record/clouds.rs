//! One frame of the simulations as a PLY file.

use std::path::Path;

use inbetween_formats::{Cloud, CloudPoint};
use inbetween_scene::encoded;
use inbetween_sim::Simulated;

use super::{RecordError, Take};
use crate::Stage;

pub(super) fn write(
    stage: &Stage,
    take: &Take,
    simulated: &Simulated,
    path: &Path,
) -> Result<(), RecordError> {
    let mut cloud = Cloud::default();
    cloud.comments.push(format!("time {:.5} s", simulated.time));
    super::scenery::add(stage, take, simulated, &mut cloud)?;
    for swarm in simulated.swarms.iter().filter(|swarm| take.wants(stage, swarm.node)) {
        cloud.comments.push(format!(
            "node {} {}",
            swarm.node,
            stage.document.node_label(swarm.node)
        ));
        cloud.points.extend(swarm.read(&stage.gpu)?.into_iter().map(|(id, particle)| {
            let [red, green, blue, alpha] = particle.color().to_array();
            CloudPoint {
                position: particle.position,
                velocity: particle.velocity,
                color: [encoded(red), encoded(green), encoded(blue), (alpha * 255.0).round() as u8],
                size: particle.size,
                id: id as u32,
                age: particle.age,
                node: swarm.node as u32,
            }
        }));
    }
    Ok(cloud.save(path)?)
}
