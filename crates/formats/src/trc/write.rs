//! Writing markers, or else the places of joints, as TRC in millimetres.

use crate::{Export, capture::put};

/// The text, and what it holds.
pub(crate) fn write(export: &Export, file: &str) -> Result<(String, String), String> {
    let document = export.document;
    let is_measured =
        |&node: &usize| document.nodes[node].marker && !document.nodes[node].name.ends_with(".fit");
    let markers = Vec::from_iter(document.scene_nodes(export.scene).filter(is_measured));
    let (nodes, what) =
        if markers.is_empty() { (export.joints(), "joints") } else { (markers, "markers") };
    if nodes.is_empty() {
        return Err("the scene has no markers, no skeleton and nothing that moves".into());
    }
    let (rate, frames, count) = (export.rate.0, export.frames(), nodes.len());
    let mut text = format!(
        "PathFileType\t4\t(X/Y/Z)\t{}\n\
         DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames\n\
         {rate}\t{rate}\t{frames}\t{count}\tmm\t{rate}\t1\t{frames}\nFrame#\tTime",
        file.replace(char::is_control, " ")
    );
    text.extend(export.names(&nodes).iter().map(|name| format!("\t{name}\t\t")));
    text += "\n\t";
    text.extend((1..=count).map(|number| format!("\tX{number}\tY{number}\tZ{number}")));
    text += "\n\n";
    let mut frame = 0u32;
    export.play(&nodes, |pose| {
        text += &format!("{}\t{:.6}", frame + 1, f64::from(frame) / rate);
        for &node in &nodes {
            if pose.hidden[node] && document.nodes[node].marker {
                text += "\t\t\t";
            } else {
                let place = pose.worlds[node].translation * 1000.0;
                place.to_array().into_iter().for_each(|it| put(&mut text, '\t', it));
            }
        }
        text.push('\n');
        frame += 1;
    })?;
    Ok((text, format!("{count} {what} in millimetres")))
}
