use base64::Engine;
use inbetween_core::{Deformer, Lens, LightKind, Part, Skinning};
use inbetween_formats::Picture;

use super::*;

/// In centimetres with Z up. A square's top corners follow a bone at its middle, which turns a
/// quarter about Z in the take's one second, while a shape pushes the first corner out.
pub(crate) fn scene() -> String {
    let picture = Picture { width: 1, height: 1, pixels: vec![[255, 0, 0, 255]] }.to_png();
    let picture = base64::engine::general_purpose::STANDARD.encode(picture);
    let curve = |id: u32, to: u32| {
        format!(
            "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{\nKeyTime: *2 {{\na: 46186158000,92372316000\n}}
            KeyValueFloat: *2 {{\na: 0,{to}\n}}\nKeyAttrFlags: *1 {{\na: 4\n}}
            KeyAttrDataFloat: *4 {{\na: 0,0,0,0\n}}\nKeyAttrRefCount: *1 {{\na: 2\n}}\n}}"
        )
    };
    let (turning, swelling) = (curve(32, 90), curve(34, 100));
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
P: "UpAxis", "int", "Integer", "",2
P: "UpAxisSign", "int", "Integer", "",1
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1
P: "CoordAxis", "int", "Integer", "",0
P: "CoordAxisSign", "int", "Integer", "",1
P: "UnitScaleFactor", "double", "Number", "",1
P: "TimeMode", "enum", "", "",11
}}
}}
Objects: {{
Geometry: 1, "Geometry::Square", "Mesh" {{
Vertices: *12 {{
a: 0,0,0,100,0,0,100,0,100,0,0,100
}}
PolygonVertexIndex: *4 {{
a: 0,1,2,-4
}}
}}
Model: 2, "Model::Flag", "Mesh" {{
}}
Model: 3, "Model::Bone", "LimbNode" {{
Properties70: {{
P: "Lcl Translation", "Lcl Translation", "", "A",0,0,50
}}
}}
NodeAttribute: 4, "NodeAttribute::", "LimbNode" {{
}}
Deformer: 5, "Deformer::", "Skin" {{
}}
Deformer: 6, "SubDeformer::", "Cluster" {{
Indexes: *2 {{
a: 2,3
}}
Weights: *2 {{
a: 1,1
}}
Transform: *16 {{
a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,-50,1
}}
TransformLink: *16 {{
a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,50,1
}}
}}
Deformer: 7, "Deformer::", "BlendShape" {{
}}
Deformer: 8, "SubDeformer::Push", "BlendShapeChannel" {{
DeformPercent: 0
FullWeights: *1 {{
a: 100
}}
}}
Geometry: 9, "Geometry::Push", "Shape" {{
Indexes: *1 {{
a: 0
}}
Vertices: *3 {{
a: 0,-20,0
}}
}}
Material: 10, "Material::Cloth", "" {{
ShadingModel: "lambert"
}}
Texture: 11, "Texture::Red", "" {{
RelativeFilename: "maps\red.png"
}}
Video: 12, "Video::Red", "Clip" {{
RelativeFilename: "maps\red.png"
Content: , "{picture}"
}}
Model: 13, "Model::Eye", "Camera" {{
}}
NodeAttribute: 14, "NodeAttribute::", "Camera" {{
Properties70: {{
P: "ApertureMode", "enum", "", "",2
P: "FieldOfView", "FieldOfView", "", "A",40
}}
}}
Model: 15, "Model::Lamp", "Light" {{
}}
NodeAttribute: 16, "NodeAttribute::", "Light" {{
Properties70: {{
P: "LightType", "enum", "", "",2
P: "Intensity", "Number", "", "A",250
P: "OuterAngle", "Number", "", "A",60
}}
}}
AnimationStack: 20, "AnimStack::Wave", "" {{
Properties70: {{
P: "LocalStart", "KTime", "Time", "",46186158000
P: "LocalStop", "KTime", "Time", "",92372316000
}}
}}
AnimationLayer: 21, "AnimLayer::", "" {{
}}
AnimationCurveNode: 31, "AnimCurveNode::R", "" {{
}}
{turning}
AnimationCurveNode: 33, "AnimCurveNode::DeformPercent", "" {{
}}
{swelling}
}}
Connections: {{
{}
C: "OP",11,10, "DiffuseColor"
C: "OP",31,3, "Lcl Rotation"
C: "OP",32,31, "d|Z"
C: "OP",33,8, "DeformPercent"
C: "OP",34,33, "d|DeformPercent"
}}
"#,
        "2,0 3,0 13,0 15,0 1,2 4,3 5,1 6,5 3,6 7,1 8,7 9,8 10,2 12,11 14,13 16,15 21,20 31,21 33,21"
            .split(' ')
            .map(|pair| format!("C: \"OO\",{pair}\n"))
            .collect::<String>()
    )
}

#[track_caller]
fn assert_corners(document: &Document, frame: i64, expected: [[f32; 3]; 4]) {
    let (pose, parts) = (pose(document, Some(frame)), Part::of_scene(document, 0));
    let found = Deformer::new(document, &pose, &parts[0], Skinning::Linear).positions();
    let has = |&corner: &[f32; 3]| found.iter().any(|it| it.abs_diff_eq(corner.into(), 1e-4));
    assert!(found.len() == 4 && expected.iter().all(has), "{found:?}");
}

#[test]
fn a_take_starts_at_zero_and_moves_the_skin_and_the_shapes() {
    let Opened { document, axes, .. } = open("a.fbx", scene());
    assert_eq!(axes, Some(Axes { unit: Unit::CENTIMETRE, up: Up::Z }));
    let clip = &document.clips[0];
    assert_eq!((&*clip.name, clip.duration(), clip.rate), ("Wave", 1.0, Some(24.0)));
    assert_eq!(document.meshes[0].target_names, ["Push"]);
    let half = 0.5f32.sqrt();
    assert_corners(
        &document,
        12,
        [[0.0, 0.0, 0.1], [1.0, 0.0, 0.0], [half, 1.0, -half], [0.0, 1.0, 0.0]],
    );
}

#[test]
fn an_in_between_shape_gives_way_to_the_full_one() {
    let halfway = "Geometry: 40, \"Geometry::Half\", \"Shape\" {\nIndexes: *1 {\na: 0\n}\nVertices: *3 {\na: -30,0,0\n}\n}\nMaterial: 10";
    let text = scene()
        .replace("FullWeights: *1 {\na: 100", "FullWeights: *2 {\na: 50,100")
        .replace("Material: 10", halfway)
        .replace("C: \"OO\",9,8", "C: \"OO\",40,8\nC: \"OO\",9,8");
    let document = open("a.fbx", text).document;
    assert_eq!(document.meshes[0].target_names, ["Half", "Push"]);
    for (frame, expected) in [(6, [0.5, 0.0]), (12, [1.0, 0.0]), (18, [0.5, 0.5]), (24, [0.0, 1.0])]
    {
        let found =
            glam::Vec2::from_slice(&pose(&document, Some(frame)).weights[node(&document, "Flag")]);
        assert!(found.abs_diff_eq(expected.into(), 1e-4), "frame {frame}: {found}");
    }
}

#[test]
fn bones_that_move_no_mesh_are_a_skeleton() {
    let document = open("a.fbx", scene().replace("C: \"OO\",1,2\n", "")).document;
    assert!(document.meshes.is_empty() && document.clips.len() == 1);
    assert_eq!(document.skins[0].joints, [node(&document, "Bone")]);
}

#[test]
fn hints_overrule_what_the_file_says() {
    let hints = Hints { unit: Some(Unit::MILLIMETRE), up: Some(Up::Y), ..Hints::default() };
    let document = try_among(&[("a.fbx", scene().as_bytes())], &hints).unwrap().document;
    assert_corners(&document, 0, [[0.0; 3], [0.1, 0.0, 0.0], [0.1, 0.0, 0.1], [0.0, 0.0, 0.1]]);
    let upright = scene().replace("\"\",2\nP: \"UpAxisSign", "\"\",1\nP: \"UpAxisSign");
    let upright = upright.replace("1\nP: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1", "2");
    let hints = Hints { up: Some(Up::Z), ..Hints::default() };
    assert_at(&open("a.fbx", &upright).document, "Bone", None, [0.0, 0.0, 0.5]);
    let document = try_among(&[("a.fbx", upright.as_bytes())], &hints).unwrap().document;
    assert_at(&document, "Bone", None, [0.0, 0.5, 0.0]);
}

#[test]
fn textures_cameras_and_lights_come_along() {
    let document = open("a.fbx", scene()).document;
    let picture = Picture::decode(document.images[0].bytes.as_ref().unwrap()).unwrap();
    assert_eq!((&*document.materials[0].name, picture.pixels), ("Cloth", vec![[255, 0, 0, 255]]));
    let Lens::Perspective { vertical_fov, .. } = document.cameras[0].lens else { panic!() };
    assert!((vertical_fov.to_degrees() - 40.0).abs() < 1e-3);
    let light = &document.lights[0];
    assert_eq!(
        (light.kind, light.intensity, light.outer_cone.to_degrees().round()),
        (LightKind::Spot, 2.5, 30.0)
    );
    // In FBX a camera looks along its +X and a light along its -Y, which is +Z once Y is up.
    let facing =
        |name| pose(&document, None).worlds[node(&document, name)].transform_vector3(Vec3::NEG_Z);
    assert!(facing("Eye").abs_diff_eq(Vec3::X, 1e-5) && facing("Lamp").abs_diff_eq(Vec3::Z, 1e-5));
}

#[test]
fn a_texture_that_is_not_embedded_is_found_beside_the_file_or_missed_with_a_notice() {
    let text = scene().replace("Content:", "Comment:");
    let picture = Picture { width: 1, height: 1, pixels: vec![[9; 4]] }.to_png();
    let found = try_among(&[("a.fbx", text.as_bytes()), ("red.png", &picture)], &Hints::default());
    assert_eq!(found.unwrap().document.images.len(), 1);
    assert!(says(&open("a.fbx", text), "a texture is missing: \"red.png\""));
}
